"""Which finding moved a target, by how much, and which findings conflict."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.explain.case import Case, TargetStateSettings
from workbench.analyses.explain.charts import bars, densities, ranking
from workbench.analyses.networks.infer import NetworkInputs
from workbench.analyses.networks.number_inference import moments_of, number_beliefs, solve
from workbench.arrays import Floats
from workbench.engine.networks.exact import propagation
from workbench.engine.networks.explain.influence import FindingEffect, effects_by_subsets, finding_effects
from workbench.engine.progress import Progress
from workbench.models.figures.figure import Axis, Figure, Rule
from workbench.models.result import Result, Table
from workbench.wording import from_logarithm, listed, number, percent

_NOTABLE_CONFLICT = math.log(1.5)
_NO_EFFECT = 1e-12


class _Followed(NamedTuple):
    """The figure that the findings move: a state's probability, or a number's mean. Shifts are shown times `unit`."""

    subject: str
    place: int
    shown: Callable[[float], str]
    unit: float
    shift_name: str


def run(inputs: NetworkInputs, settings: TargetStateSettings, progress: Progress) -> Result:
    case = Case(inputs.network, settings, progress)
    target = case.target(settings)
    node = case.network.nodes[target]
    if node.is_number:
        followed = _Followed(f"the mean of {node.label}", 0, number, 1, "Shift")
    else:
        _, state, subject = case.target_state(settings)
        followed = _Followed(f"P({subject})", state, percent, 100, "Shift (points)")
    subject, place, shown, unit, _ = followed
    if case.query.mixed.numbers:
        infer = partial(_given_only, case, target, progress)
        found = list(case.query.described)
        now, before = (float(infer(some)[1][place]) for some in (found, []))
        effects, conflict = effects_by_subsets(infer, found, progress)
    else:
        now, before = (float(beliefs.posteriors[target][place]) for beliefs in (case.beliefs, case.infer({})))
        effects, conflict = finding_effects(case.infer, case.findings, target, progress)
    shifts = {at: now - float(effect.without[place]) for at, effect in effects.items()}
    order = sorted(effects, key=lambda at: (-round(abs(shifts[at]), 12), -abs(effects[at].alone[place] - before)))
    described = case.query.labelled
    values = {
        "target_state": None if node.is_number else node.states[place],
        "findings": {
            case.network.names[at]: {
                "shift": shifts[at],
                "without": float(effects[at].without[place]),
                "alone": float(effects[at].alone[place]),
                "conflict": effects[at].conflict,
            }
            for at in order
        },
        "conflict": conflict,
    }
    if not order:
        detail = "Add a finding, which is something that you have observed, to see how it moves this belief."
        headline = f"With no findings, {subject} is {shown(now)}."
        return Result(headline, case.given(detail), (_belief(case, target, progress),), values=values)

    rows = tuple(
        (
            described[at],
            round(unit * shifts[at], 10),
            now - shifts[at],
            float(effects[at].alone[place]),
            listed((described[other] for other in _opponents(effects[at])), 3),
        )
        for at in order
    )
    headings = ("Finding", followed.shift_name, "Without it", "With it alone", "Conflicts with")
    first = order[0]
    change = f"{subject} from {shown(before)} to {shown(now)}."
    most = f"{described[first]} matters most: without it the belief would be {shown(now - shifts[first])}."
    if abs(shifts[first]) <= _NO_EFFECT:
        most = "Taking any one of them away would not change it."
    percentages = () if node.is_number else headings[2:4]
    return Result(
        f"The findings take {change} {most}" if len(order) > 1 else f"The finding {described[first]} takes {change}",
        _conflict_sentence(effects, conflict, described),
        (_figure(followed, [described[at] for at in order], np.array([shifts[at] for at in order])),),
        (Table(f"Findings and {subject}", headings, rows, dict.fromkeys(percentages, "percent"), 0),),
        case.warnings,
        values,
    )


def _given_only(case: Case, target: int, progress: Progress, findings: Sequence[int]) -> tuple[float, Floats]:
    """The log density of these findings, and the target's probabilities or its mean and standard deviation."""
    solved = solve(case.query.with_only({case.network.names[at] for at in findings}), progress)
    node = case.network.nodes[target]
    if node.is_number:
        return solved.log_probability, np.array(moments_of(solved.shapes[node.name], node.scale))
    beliefs = solved.propagator.beliefs(solved.factored.tables, solved.factored.findings, progress)
    return solved.log_probability, beliefs.posteriors[target]


def _belief(case: Case, target: int, progress: Progress) -> Figure:
    node = case.network.nodes[target]
    if node.is_number:
        return densities(node, {"": number_beliefs(case.query, case.shapes, progress)[node.name]})
    axis = Axis("Probability", style="percent", limits=(0, 1))
    return ranking(node.label, node.states, axis, bars(case.beliefs.posteriors[target]))


def _opponents(effect: FindingEffect) -> list[int]:
    against = [other for other, conflict in effect.pair_conflicts.items() if conflict > _NOTABLE_CONFLICT]
    return sorted(against, key=effect.pair_conflicts.__getitem__, reverse=True)


def _conflict_sentence(effects: Mapping[int, FindingEffect], conflict: float, described: Mapping[int, str]) -> str:
    odd = max(effects, key=lambda node: effects[node].conflict)
    if effects[odd].conflict > _NOTABLE_CONFLICT:
        opponents = listed((described[other] for other in _opponents(effects[odd])), 3) or "the other findings"
        return (
            f"{described[odd]} conflicts with {opponents}: the other findings make it "
            f"{from_logarithm(effects[odd].conflict)} times less likely. Check it, or the case is a rare one."
        )
    if len(effects) == 1:
        return "A single finding has nothing to conflict with."
    if conflict < -_NOTABLE_CONFLICT:
        return f"The findings agree: together they are {from_logarithm(-conflict)} times as likely as if unrelated."
    return "No finding is made much less likely by the others."


def _figure(followed: _Followed, names: list[str], shifts: np.ndarray) -> Figure:
    raising = bars(np.where(shifts > 0, followed.unit * shifts, np.nan), "Raises it", 0)
    lowering = bars(np.where(shifts < 0, followed.unit * shifts, np.nan), "Lowers it", 1)
    axis = Axis("Shift, given the other findings" + (" (percentage points)" if followed.unit > 1 else ""))
    layers = (layer for layer in (raising, lowering) if len(layer.ends))
    return ranking(f"What each finding adds to {followed.subject}", names, axis, *layers, Rule(0, vertical=True))


FINDINGS = Analysis("findings", "What each finding contributes", run, propagation.warm_up)
