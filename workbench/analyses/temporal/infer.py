"""Beliefs at every step: smoothed, filtered, and forecast past the last finding."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np

from workbench import limits
from workbench.analyses.analysis import Analysis
from workbench.analyses.networks import infer
from workbench.analyses.networks.evidence import weights_text
from workbench.analyses.networks.infer import Inferred, InferSettings, NetworkInputs
from workbench.analyses.networks.query import ImpossibleEvidenceError
from workbench.analyses.settings import option
from workbench.analyses.temporal.findings import Known, Place, name_at, read_known, split_step, table_findings
from workbench.arrays import Floats
from workbench.engine.networks.exact.triangulation import eliminate
from workbench.engine.progress import Progress
from workbench.engine.temporal import passes
from workbench.engine.temporal.plan import Plan
from workbench.limits import OverBudgetError
from workbench.models.networks.beliefs import NetworkBeliefs
from workbench.models.networks.discrete_form import discrete_form
from workbench.models.networks.network import Network
from workbench.models.result import Result
from workbench.models.tables.dataset import Dataset
from workbench.models.temporal.beliefs import BeliefsOverTime
from workbench.models.temporal.form import at_step, temporal_form, unrolled, with_flat_tables
from workbench.models.temporal.nodes import repeats
from workbench.wording import counted, percent, quoted

_WORTH_COMPARING = 2e8
"""Multiplications below which stepping is too quick for unrolling to be worth costing."""
_MOST_FINDINGS_SIFTED = 60
_plans: WeakKeyDictionary[Network, Plan] = WeakKeyDictionary()


class TimeSettings(InferSettings):
    steps: int | None = option(
        None, "Steps", "How many steps a temporal network covers, counting from 0. Name one as NODE@STEP.",
        ge=1, le=limits.TIME_STEPS.most, blank="The network's",
    )  # fmt: skip
    filter: bool = option(False, "Filter", "Each step's beliefs use only the findings up to that step.")
    of: str | None = option(
        None, "Subject", "The subject whose rows of the findings table are used.", metavar="SUBJECT"
    )


@dataclass(frozen=True)
class _Question:
    network: Network
    known: Known
    settings: TimeSettings

    @property
    def steps(self) -> int:
        return len(self.known.codes)


def run(inputs: NetworkInputs, settings: TimeSettings, progress: Progress) -> Result[Inferred]:
    return over_time(inputs, None, settings, progress)


def over_time(
    inputs: NetworkInputs, table: Dataset | None, settings: TimeSettings, progress: Progress
) -> Result[Inferred]:
    network = inputs.network
    tables = temporal_form(network).tables if inputs.tables is None else inputs.tables
    seen, warnings = (None, []) if table is None else table_findings(network, table, settings.of, progress)
    question = _Question(network, read_known(network, settings, seen, settings.steps), settings)
    found = None
    if not settings.interventions:
        try:
            found = _stepped(question, tables, progress)
        except OverBudgetError:
            if not _can_unroll(question):
                raise
    if found is None:
        found = _by_unrolling(question, tables, warnings, progress)
    if settings.nodes:
        found = found.with_only({network.names[split_step(network, name)[0]] for name in settings.nodes})
    count = question.known.count
    given = f"given {counted(count, 'finding')}; {found.evidence_text()}" if count else "with no findings"
    how = "filtered " if settings.filter else ""
    account = (
        f"{'Exact' if found.exact else 'Approximate'} {how}beliefs over {counted(question.steps, 'step')} {given}."
    )
    forecast = _at_the_last_step(question, found)
    return Result(
        forecast or account,
        f"{account if forecast else ''} {_explanation(question)}".strip(),
        warnings=tuple(warnings),
        values={**found.as_values(), "steps": question.steps},
        outputs=Inferred(found),
    )


def _at_the_last_step(question: _Question, found: BeliefsOverTime) -> str:
    """Of the nodes still unknown there, one that was never seen, and of those the one that changes most."""
    network = question.network
    last = question.steps - 1
    seen = question.known.codes >= 0
    names = [name for name in found.series if at_step(name, last) in found.posteriors]
    if not (unknown := [name for name in names if not seen[last, network.index[name]]]):
        return ""

    def interest(name: str) -> tuple[bool, float]:
        return not seen[:, network.index[name]].any(), round(float(np.ptp(found.series[name], axis=0).max()), 9)

    node = network[max(unknown, key=interest)]
    chances = found.series[node.name][last]
    chance = ("" if found.exact else "about ") + percent(float(chances.max()))
    return f"At step {last:,}, “{node.label}” is “{node.states[int(chances.argmax())]}” with probability {chance}."


def _explanation(question: _Question) -> str:
    network = question.network
    known = question.known
    timings = temporal_form(network).template.timings
    sentences = []
    if known.count:
        sentences.append(
            f"Each step's beliefs use {'the findings up to it' if question.settings.filter else 'all the findings'}."
        )
        last = max([*np.flatnonzero(known.codes.max(axis=1) >= 0)[-1:], *(step for step, _ in known.weights)])
        if last < question.steps - 1:
            sentences.append(f"Those after step {last:,} are forecasts.")
    if settled := quoted(f"{name} = {state}" for name, state in question.settings.interventions.items()):
        sentences.append(f"Set from outside: {settled}.")
    if final := quoted(name for name, timing in zip(network.names, timings, strict=True) if timing == "final"):
        sentences.append(f"Depending on the last step alone: {final}.")
    return " ".join(sentences)


def _can_unroll(question: _Question) -> bool:
    nodes = question.network.nodes
    return len(nodes) + (question.steps - 1) * sum(map(repeats, nodes)) <= limits.NETWORK_NODES.most


def _stepped(question: _Question, tables: Floats, progress: Progress) -> BeliefsOverTime | None:
    """None if unrolling is cheaper, as it is for a few steps under many unchanging nodes."""
    network = question.network
    if network not in _plans:
        _plans[network] = Plan(temporal_form(network).template, True, progress)
    plan = _plans[network]
    cost = plan.cost * question.steps
    if cost > _WORTH_COMPARING and _can_unroll(question):
        cells = eliminate(discrete_form(unrolled(network, question.steps)).structure, progress).cells
        if cells * (question.steps if question.settings.filter else 1) < cost / 10:
            return None
    offsets = plan.template.state_offsets

    def answer(known: Known, filters: bool = False) -> tuple[float, Floats]:
        progress.check()
        likelihoods = np.ones((len(known.codes), offsets[-1]))
        for (step, node), weights in known.weights.items():
            likelihoods[step, offsets[node] : offsets[node + 1]] = weights
        return passes.beliefs_over_time(plan, tables, known.codes, likelihoods, filters)

    log_probability, beliefs = answer(question.known, question.settings.filter)
    if math.isinf(log_probability):
        conflict = _conflict(question.known, lambda known: math.isinf(answer(known)[0]))
        error = ImpossibleEvidenceError({name_at(network, place): _in_words(question, place) for place in conflict})
        error.nodes = tuple(network.names[node] for _, node in conflict)
        raise error
    by_node = [beliefs[:, start:stop] for start, stop in pairwise(offsets)]
    return BeliefsOverTime.of(network, log_probability if question.known.count else 0.0, by_node)


def _conflict(known: Known, is_impossible: Callable[[Known], bool]) -> list[Place]:
    """A short stretch of the findings that is impossible in itself, less those in it that play no part."""
    places = known.places
    stop = bisect_left(range(len(places)), True, key=lambda count: is_impossible(known.with_only(places[:count])))
    start = bisect_left(range(stop), True, key=lambda first: not is_impossible(known.with_only(places[first:stop]))) - 1
    places = places[start:stop]
    for place in places[:_MOST_FINDINGS_SIFTED]:
        if is_impossible(known.with_only(rest := [other for other in places if other != place])):
            places = rest
    return places


def _in_words(question: _Question, place: Place) -> str:
    name = name_at(question.network, place)
    code = question.known.codes[place]
    return f"{name} = {question.network.nodes[place[1]].states[code]}" if code >= 0 else f"what is known of {name}"


def _by_unrolling(question: _Question, tables: Floats, warnings: list[str], progress: Progress) -> BeliefsOverTime:
    network = question.network
    known = question.known
    steps = question.steps
    plain = NetworkInputs(unrolled(with_flat_tables(network, tables), steps))
    timings = temporal_form(network).template.timings
    interventions: dict[str, str] = {}
    for key, state in question.settings.interventions.items():
        node, step = split_step(network, key)
        interventions |= {name_at(network, (at, node)): state for at in (range(steps) if step is None else [step])}

    def solved(places: Sequence[Place]) -> NetworkBeliefs:
        seen = (place for place in places if known.codes[place] >= 0)
        settings = InferSettings(
            evidence={name_at(network, place): network.nodes[place[1]].states[known.codes[place]] for place in seen},
            likelihoods={name_at(network, at): weights_text(known.weights[at]) for at in places if at in known.weights},
            interventions=interventions,
            samples=question.settings.samples,
            seed=question.settings.seed,
        )
        result = infer.run(plain, settings, progress)
        warnings.extend(warning for warning in result.warnings if not warnings)
        return result.outputs.beliefs

    places = known.places
    whole = solved(places)
    by_step = [whole] * steps
    if question.settings.filter:
        by_step = [
            solved([at for at in places if at[0] <= step and timings[at[1]] != "final"]) for step in range(steps)
        ]
    by_node = [
        np.array([list(found.posteriors[at_step(node.name, step)].values()) for step, found in enumerate(by_step)])
        if repeats(node)
        else np.array([list(whole.posteriors[node.name].values())])
        for node in network.nodes
    ]
    sampling = next((found.sampling for found in (whole, *by_step) if found.sampling), None)
    return BeliefsOverTime.of(network, whole.log_probability, by_node, sampling)


INFER_OVER_TIME = Analysis("infer", "Beliefs", run, passes.warm_up)
