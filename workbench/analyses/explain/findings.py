"""Which finding moved a target, by how much, and which findings conflict."""

import math
from collections.abc import Mapping

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.explain.case import Case, TargetStateSettings
from workbench.analyses.explain.charts import bars, ranking
from workbench.analyses.networks.infer import NetworkInputs
from workbench.engine.networks.exact import propagation
from workbench.engine.networks.explain.influence import FindingEffect, finding_effects
from workbench.engine.progress import Progress
from workbench.models.figures.figure import Axis, Figure, Rule
from workbench.models.result import Result, Table
from workbench.wording import from_logarithm, listed, percent

_NOTABLE_CONFLICT = math.log(1.5)
_NO_EFFECT = 1e-12


def run(inputs: NetworkInputs, settings: TargetStateSettings, progress: Progress) -> Result:
    case = Case(inputs.network, settings, progress)
    target, state, subject = case.target_state(settings)
    now, before = (float(beliefs.posteriors[target][state]) for beliefs in (case.beliefs, case.infer({})))
    effects, conflict = finding_effects(case.infer, case.findings, target, progress)
    shifts = {node: now - float(effect.without[state]) for node, effect in effects.items()}
    order = sorted(effects, key=lambda node: (-round(abs(shifts[node]), 12), -abs(effects[node].alone[state] - before)))
    names = case.network.names
    described = case.query.labelled
    values = {
        "target_state": case.network.nodes[target].states[state],
        "findings": {
            names[node]: {
                "shift": shifts[node],
                "without": float(effects[node].without[state]),
                "alone": float(effects[node].alone[state]),
                "conflict": effects[node].conflict,
            }
            for node in order
        },
        "conflict": conflict,
    }
    if not order:
        detail = "Add a finding, which is something that you have observed, to see how it moves this belief."
        chances, axis = case.beliefs.posteriors[target], Axis("Probability", style="percent", limits=(0, 1))
        figure = ranking(case.label(target), case.network.nodes[target].states, axis, bars(chances))
        return Result(
            f"With no findings, P({subject}) is {percent(now)}.", case.given(detail), (figure,), values=values
        )

    rows = tuple(
        (
            described[node], round(100 * shifts[node], 10), now - shifts[node], float(effects[node].alone[state]),
            listed((described[other] for other in _opponents(effects[node])), 3),
        )
        for node in order
    )  # fmt: skip
    headings = ("Finding", "Shift (points)", "Without it", "With it alone", "Conflicts with")
    first = order[0]
    change = f"P({subject}) from {percent(before)} to {percent(now)}."
    most = f"{described[first]} matters most: without it the belief would be {percent(now - shifts[first])}."
    if abs(shifts[first]) <= _NO_EFFECT:
        most = "Taking any one of them away would not change it."
    return Result(
        f"The findings take {change} {most}" if len(order) > 1 else f"The finding {described[first]} takes {change}",
        _conflict_sentence(effects, conflict, described),
        (_figure(subject, [described[node] for node in order], np.array([shifts[node] for node in order])),),
        (Table(f"Findings and P({subject})", headings, rows, dict.fromkeys(headings[2:4], "percent"), 0),),
        values=values,
    )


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


def _figure(subject: str, names: list[str], shifts: np.ndarray) -> Figure:
    raising = bars(np.where(shifts > 0, 100 * shifts, np.nan), "Raises it", 0)
    lowering = bars(np.where(shifts < 0, 100 * shifts, np.nan), "Lowers it", 1)
    axis = Axis("Shift, given the other findings (percentage points)")
    layers = (layer for layer in (raising, lowering) if len(layer.ends))
    return ranking(f"What each finding adds to P({subject})", names, axis, *layers, Rule(0, vertical=True))


FINDINGS = Analysis("findings", "What each finding contributes", run, propagation.warm_up)
