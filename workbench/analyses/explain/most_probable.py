"""The one whole case that explains the evidence best."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.explain.case import Case
from workbench.analyses.explain.charts import bars, ranking
from workbench.analyses.networks.evidence import EvidenceSettings
from workbench.analyses.networks.infer import NetworkInputs
from workbench.analyses.networks.number_inference import moments_of, solve
from workbench.analyses.networks.query import pose
from workbench.engine.networks.exact import propagation
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.figures.figure import Axis, Figure
from workbench.models.networks.edits import as_tables
from workbench.models.networks.scenario import Scenario
from workbench.models.result import Result, Table
from workbench.wording import from_logarithm, listed, number, percent

_WHOLE = "This is the likeliest combination of all the nodes, which can differ from each node's own likeliest state."
_INEXACT = (
    "A noisy node has too many parents to be written out as a table, so this case was found over the hidden steps of "
    "its causes as well. Its probability is exact, but a likelier case may exist."
)


def run(inputs: NetworkInputs, settings: EvidenceSettings, progress: Progress) -> Result:
    case = Case(inputs.network, settings, progress)
    states, log_probability, exact = _best_case(case, settings, progress)
    nodes, now, before = case.network.nodes, case.beliefs.posteriors, case.before_the_findings().posteriors
    free = case.open_nodes()
    has_findings = bool(case.scenario.findings)
    free.sort(key=lambda node: round(before[node][states[node]] - now[node][states[node]], 12))
    names = [f"{nodes[node].label} = {nodes[node].states[states[node]]}" for node in free]
    beliefs, priors = ([float(source[node][states[node]]) for node in free] for source in (now, before))
    chance = percent(math.exp(log_probability)) if log_probability > -7 else from_logarithm(log_probability)
    headings = ("Node", "State", "Belief in it alone", "Before the evidence")[: 4 if has_findings else 3]
    rows = tuple(
        (nodes[node].label, nodes[node].states[states[node]], belief, prior)[: len(headings)]
        for node, belief, prior in zip(free, beliefs, priors, strict=True)
    )
    of_states = Table("Most probable explanation", headings, rows, dict.fromkeys(headings[2:], "percent"))
    best = {node.name: node.states[state] for node, state in zip(nodes, states, strict=True) if not node.is_number}
    numbers = _numbers_in(case, {nodes[node].name: best[nodes[node].name] for node in free}, progress)
    return Result(
        f"The most probable explanation has {listed(names, 4)}; its probability is {chance}."
        if free
        else _without_open_states(numbers),
        case.given(_WHOLE + " The states that the evidence raised most come first." * has_findings)
        if free
        else case.given(""),
        (_figure(names, beliefs, priors if has_findings else None),) if free else (),
        (*([of_states] if rows or not numbers.rows else []), *([numbers] if numbers.rows else [])),
        case.warnings if exact else (*case.warnings, _INEXACT),
        {
            "most_probable": best,
            "most_probable_log_probability": log_probability,
            "log_probability": case.log_probability,
        },
    )


def _numbers_in(case: Case, states: Mapping[str, str], progress: Progress) -> Table:
    """The states are found whatever the unknown numbers are. These are the numbers to expect with them."""
    shapes = case.shapes
    if shapes:
        findings = {**case.scenario.findings, **Scenario.observing(states).findings}
        shapes = solve(pose(case.network, replace(case.scenario, findings=findings)), progress).shapes
    nodes = (node for node in case.network.nodes if node.name in shapes)
    rows = tuple((node.label, *moments_of(shapes[node.name], node.scale)) for node in nodes)
    return Table("The numbers in that case", ("Node", "Mean", "Standard deviation"), rows)


def _without_open_states(numbers: Table) -> str:
    if not numbers.rows:
        return "Every node is observed or set, so nothing is left to explain."
    means = (f"{label} = {number(mean)}" for label, mean, _ in numbers.rows if isinstance(mean, float))
    return f"Only numbers are left open. On average {listed(means, 4)}."


def _best_case(case: Case, settings: EvidenceSettings, progress: Progress) -> tuple[list[int], float, bool]:
    """The states, ln P(states | evidence), and whether no likelier case can exist."""
    count, plain = len(case.network.nodes), case
    if len(case.form.structure.sizes) > count:
        with suppress(InputError):
            plain = Case(as_tables(case.network), settings, progress)
    log_joint, found = plain.propagator.most_probable(plain.tables, plain.findings, progress)
    states, exact = [int(state) for state in found[:count]], len(plain.form.structure.sizes) == count
    if not exact:
        whole = {
            node: (np.arange(case.form.structure.sizes[node]) == state) * case.findings.get(node, 1.0)
            for node, state in enumerate(states)
        }
        log_joint = case.infer({**case.findings, **whole}).log_probability
    return states, min(0.0, log_joint - case.beliefs.log_probability), exact


def _figure(names: list[str], beliefs: list[float], priors: list[float] | None) -> Figure:
    layers = [bars(beliefs)]
    if priors is not None:
        layers = [bars(priors, "Before the evidence", "faint", slot=(0, 2)), bars(beliefs, "Now", slot=(1, 2))]
    return ranking("Belief in each state", names, Axis("Probability", style="percent", limits=(0, 1)), *layers)


MOST_PROBABLE = Analysis("most probable", "The most probable explanation", run, propagation.warm_up)
