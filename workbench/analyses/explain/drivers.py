"""Which nodes move a target, how much and which way."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.explain.case import Case, TargetStateSettings
from workbench.analyses.explain.charts import bars, ranking
from workbench.analyses.networks.infer import NetworkInputs
from workbench.analyses.networks.number_inference import moments_of, solve
from workbench.analyses.networks.query import pose
from workbench.engine.networks.exact import propagation
from workbench.engine.progress import Progress
from workbench.models.figures.figure import Axis, Figure, Rule
from workbench.models.networks.findings import AtValue, Finding, InState
from workbench.models.networks.network import Network
from workbench.models.result import Result, Style, Table
from workbench.wording import number, percent

_LOW_AND_HIGH = np.array([0.05, 0.95])
_NEGLIGIBLE = 1e-12
_ROUNDING = 1e-9


class _Driver(NamedTuple):
    """The target is at its `lowest` when the node is `lowest_when`. A cause is upstream of the target."""

    node: str
    lowest: float
    lowest_when: str
    highest: float
    highest_when: str
    is_cause: bool


class _Target:
    """The probability of one state, or a number's mean."""

    def __init__(self, case: Case, settings: TargetStateSettings, progress: Progress) -> None:
        self._case = case
        self._progress = progress
        self.at = case.target(settings)
        self.node = case.network.nodes[self.at]
        self.show: Callable[[float], str] = number if self.node.is_number else percent
        if self.node.is_number:
            self.words = f"the average of “{self.node.label}”"
            self.now = moments_of(case.shapes[self.node.name], self.node.scale)[0]
            return
        _, self._state, named = case.target_state(settings)
        self.words = f"the chance of “{named}”"
        self.now = float(case.beliefs.posteriors[self.at][self._state])
        only = (np.arange(len(self.node.states)) == self._state).astype(float)
        self._given_it = case.infer({**case.findings, self.at: only}).posteriors if self.now else None

    def by_state(self, at: int) -> dict[str, float]:
        """For each state that the node can be in."""
        node = self._case.network.nodes[at]
        chances = self._case.beliefs.posteriors[at]
        possible = np.flatnonzero(chances > _NEGLIGIBLE).tolist()
        if self.node.is_number:
            return {node.states[state]: self._with(node.name, InState(node.states[state])) for state in possible}
        if self._given_it is None:
            return {node.states[state]: 0.0 for state in possible}
        # By Bayes' rule, so that one propagation serves every node.
        return {node.states[state]: float(self.now * self._given_it[at][state] / chances[state]) for state in possible}

    def by_value(self, name: str) -> dict[str, float]:
        """For a low and a high value of a number."""
        values = self._case.network[name].scale.unscaled(self._case.shapes[name].quantiles(_LOW_AND_HIGH))
        return {number(value, 3): self._with(name, AtValue(value)) for value in values.tolist()}

    def _with(self, name: str, finding: Finding) -> float:
        case = self._case
        solved = solve(pose(case.network, case.scenario.with_finding(name, finding)), self._progress)
        if self.node.is_number:
            return moments_of(solved.shapes[self.node.name], self.node.scale)[0]
        beliefs = solved.propagator.beliefs(solved.factored.tables, solved.factored.findings, self._progress)
        return float(beliefs.posteriors[self.at][self._state])


def run(inputs: NetworkInputs, settings: TargetStateSettings, progress: Progress) -> Result:
    network = inputs.network
    case = Case(network, settings, progress)
    target = _Target(case, settings, progress)
    drivers = sorted(_drivers(case, target, progress), key=lambda each: (not each.is_cause, each.lowest - each.highest))
    values = {"now": target.now, "drivers": [each._asdict() for each in drivers]}
    if not drivers:
        return Result(f"Nothing that is still unknown moves {target.words}.", case.given(""), values=values)
    first = drivers[0]
    headline = (
        f"“{network[first.node].label}” is the {'cause' if first.is_cause else 'sign'} that matters most. It takes "
        f"{target.words} from {target.show(target.now)} up to {target.show(first.highest)} when it is "
        f"{first.highest_when}, and down to {target.show(first.lowest)} when it is {first.lowest_when}."
    )
    detail = (
        "Each bar is what you would believe on learning that one thing. Causes have a path of arcs to the target, and "
        "come first; signs only tell of it. To see what changing a cause would do, set it on the network."
        + " Numbers are taken at their 5th and 95th percentiles."
        * any(network[each.node].is_number for each in drivers)
    )
    figures = (_figure(network, target, drivers),)
    return Result(headline, case.given(detail), figures, (_table(network, target, drivers),), case.warnings, values)


def _drivers(case: Case, target: _Target, progress: Progress) -> Iterator[_Driver]:
    network = case.network
    causes = _upstream(case, target.node.name)
    others = [at for at in (*case.open_nodes(), *map(network.index.__getitem__, case.shapes)) if at != target.at]
    for done, at in enumerate(others):
        progress.report(done / len(others))
        node = network.nodes[at]
        outcomes = target.by_value(node.name) if node.is_number else target.by_state(at)
        low = min(outcomes, key=outcomes.__getitem__)
        high = max(outcomes, key=outcomes.__getitem__)
        if outcomes[high] - outcomes[low] > _ROUNDING * abs(outcomes[high]):
            yield _Driver(node.name, outcomes[low], low, outcomes[high], high, node.name in causes)


def _upstream(case: Case, name: str) -> set[str]:
    """An intervention cuts the arcs into its node."""
    found: set[str] = set()
    waiting = [name]
    while waiting:
        child = waiting.pop()
        parents = set() if child in case.scenario.interventions else set(case.network[child].parent_names) - found
        found |= parents
        waiting += parents
    return found


def _figure(network: Network, target: _Target, drivers: list[_Driver]) -> Figure:
    names = [
        f"{network[each.node].label}{'' if each.is_cause else ' (sign)'}: {each.lowest_when} → {each.highest_when}"
        for each in drivers
    ]
    down = bars([each.lowest for each in drivers], "lowers it", 0, target.now)
    up = bars([each.highest for each in drivers], "raises it", 1, target.now)
    axis = Axis(target.words[4:5].upper() + target.words[5:], style="number" if target.node.is_number else "percent")
    return ranking(f"What moves {target.node.label}", names, axis, down, up, Rule(target.now, "now", vertical=True))


def _table(network: Network, target: _Target, drivers: list[_Driver]) -> Table:
    rows = tuple(
        (network[node].label, "cause" if is_cause else "sign", lowest, lowest_when, highest, highest_when)
        for node, lowest, lowest_when, highest, highest_when, is_cause in drivers
    )
    style: Style = "plain" if target.node.is_number else "percent"
    headings = ("Node", "Kind", "Down to", "Lowest when", "Up to", "Highest when")
    return Table("Drivers", headings, rows, {"Down to": style, "Up to": style}, 0)


DRIVERS = Analysis("drivers", "Drivers", run, propagation.warm_up)
