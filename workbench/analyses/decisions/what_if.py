"""What it would be worth to know a node first, and where the best choice flips."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

import numpy as np

from workbench.analyses.decisions.solved import Solved, amount
from workbench.engine.decisions.flips import FlipSearch
from workbench.engine.decisions.solving import Solver
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.decisions.diagram_form import refuse_if_affected, whole_table
from workbench.models.decisions.nodes import is_decision, is_utility
from workbench.models.networks.node import Node
from workbench.models.result import Table
from workbench.wording import number, quoted

_ROUNDING = 1e-11
_MOST_WORK_FOR_FLIPS = 8_000_000
"""Numbers searched, times the cost of solving once."""


@dataclass(frozen=True)
class FlipPoint:
    """Once the `entry` of the `node` moves from `now` past `at`, it is better to `choose` that `when` so."""

    node: str
    entry: str
    now: float
    at: float
    choose: str
    when: str


def knowable(solved: Solved) -> list[str]:
    """The chance nodes that are not known, and could be before the first open decision."""
    form = solved.form
    nodes = enumerate(solved.network.nodes)
    unknown = (place for place, node in nodes if not (is_utility(node) or place in form.settled))
    return [solved.network.names[place] for place in unknown if place not in form.affected]


def information_values(solved: Solved, names: Sequence[str], progress: Progress) -> tuple[dict[str, float], bool]:
    """The gain from each, and whether all those are sure."""
    base = solved.strategy.expected_utility
    gains = {}
    exact = True
    for done, name in enumerate(names):
        progress.report(done / len(names))
        node = solved.network.find(name)
        if is_decision(node) or is_utility(node):
            raise InputError(f"“{node.name}” is not a chance node, so it cannot be found out. Name one.", "information")
        refuse_if_affected(solved.form, node.name, "known")
        told = Solver(solved.form.diagram.knowing(solved.network.index[node.name]), progress).strategy()
        gain = told.expected_utility - base
        gains[node.name] = gain if gain > _ROUNDING * abs(base) else 0.0
        exact &= told.exact
    return gains, exact


def information_table(solved: Solved, gains: dict[str, float]) -> Table:
    ranked = sorted(gains.items(), key=lambda item: -item[1])
    seen = solved.first.parent_names if solved.first else ()
    rows = tuple(
        (_label(solved, solved.network[name]) + " (known already)" * (name in seen and not gain), gain)
        for name, gain in ranked
    )
    return Table("Worth knowing first", ("Node", "Worth up to"), rows)


def flip_points(solved: Solved, names: Sequence[str], progress: Progress) -> tuple[list[FlipPoint], list[str]]:
    """The nearest first, and a warning of any nodes that were too large to search."""
    network = solved.network
    diagram = solved.form.diagram
    if (first := solved.first) is None:
        return [], []
    policy = solved.strategy.policies[diagram.decisions[0]]
    search = FlipSearch(diagram, solved.solver, policy)
    allowance = _MOST_WORK_FOR_FLIPS // solved.solver.cost if len(names) > 1 else math.inf
    ranked = []
    skipped = []
    for done, node in enumerate(map(network.find, names)):
        if is_decision(node):
            raise InputError(f"“{node.name}” is a decision, which has no numbers. Name another node.", "flips")
        if node.name in solved.scenario.interventions:
            continue
        place = network.index[node.name]
        table = whole_table(network, node)
        # The second of two probabilities only mirrors the first.
        entries = [at for at in range(0, table.size, 1 + (table.shape[-1] == 2)) if math.isfinite(table.flat[at])]
        if len(entries) > allowance:
            skipped.append(node.name)
            continue
        allowance -= len(entries)
        for count, entry in enumerate(entries):
            progress.report((done + count / len(entries)) / len(names))
            now = float(table.flat[entry])
            for flip in search.flips(place, table, entry, partial(solved.form.cut, place)):
                seen = [network.nodes[given] for given in policy.given]
                when = _situation(seen, flip.situation)
                point = FlipPoint(
                    node.name, _entry(solved, node, entry), now, flip.value, first.states[flip.option], when
                )
                ranked.append((abs(flip.value - now) / (search.span if is_utility(node) else 1), point))
    warnings = [f"Flip points were not sought in {quoted(skipped)}, to save time. Select or name one of them alone."]
    return [point for _, point in sorted(ranked, key=lambda item: item[0])], warnings if skipped else []


def flip_table(solved: Solved, points: Sequence[FlipPoint]) -> Table:
    def row(point: FlipPoint) -> tuple[str, ...]:
        shown = amount if is_utility(solved.network[point.node]) else partial(number, digits=3)
        side = "above" if point.at > point.now else "below"
        choice = f"{point.choose} when {point.when}" if point.when else point.choose
        return point.entry, shown(point.now), f"{side} {shown(point.at)}", choice

    return Table("Flip points", ("Number", "Now", "Flips", "To"), tuple(map(row, points)))


def flip_values(points: Sequence[FlipPoint]) -> list[dict[str, Any]]:
    return [asdict(point) for point in points]


def _label(solved: Solved, node: Node) -> str:
    """Its name, where other nodes have the same title."""
    return node.name if sum(other.label == node.label for other in solved.network.nodes) > 1 else node.label


def _entry(solved: Solved, node: Node, entry: int) -> str:
    row, state = divmod(entry, len(node.states_if_any) or 1)
    given = _situation([solved.network[name] for name in node.parent_names], row)
    label = _label(solved, node)
    if is_utility(node):
        return f"{label} if {given}" if given else label
    return f"P({label} = {node.states[state]}{given and ' | '}{given})"


def _situation(nodes: Sequence[Node], row: int) -> str:
    states = np.unravel_index(row, [len(node.states) for node in nodes]) if nodes else ()
    return ", ".join(f"{node.label} = {node.states[state]}" for node, state in zip(nodes, states, strict=True))
