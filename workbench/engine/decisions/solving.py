"""The best strategy: one sweep where the graph allows it, and otherwise a search (Lauritzen and Nilsson, 2001)."""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import TypeAlias

import numpy as np

from workbench.arrays import Array, Flags, Floats
from workbench.engine.decisions.diagram import Diagram
from workbench.engine.decisions.expectation_tree import ExpectationTree
from workbench.engine.decisions.relevance import relevance
from workbench.engine.progress import Progress
from workbench.limits import OverBudgetError

Choices: TypeAlias = Mapping[int, Array]
"""For each decision, its option in every situation."""
_ROUNDING = 1e-12
_RESTARTS = 12
# Work is counted in cells, so that the search is the same on every machine.
_CELLS_WORTH_A_NODE = 2_000
_MOST_CELLS_SEARCHED = 100_000_000
_MOST_POLICY_CELLS_FOR_A_CEILING = 2_000_000


@dataclass(frozen=True, eq=False)
class Policy:
    """A situation is a combination of the states of the nodes that it is `given`, each of which has an axis.

    `utilities` has the options on a first axis, and `chances` says how often the strategy meets each situation. In
    one that is `possible` only if earlier decisions stray, the utilities are with those taken at random.
    """

    given: tuple[int, ...]
    choices: Array
    utilities: Floats
    chances: Floats
    possible: Flags
    slack: float

    @cached_property
    def are_best(self) -> Flags:
        """Like `utilities`. More than one option is best in a tie."""
        return _are_best(self.utilities, self.slack)

    def always(self) -> Floats:
        """What to expect of taking each option whatever is seen, if later decisions keep their policies."""
        met = self.chances > 0
        return np.asarray(self.utilities[:, met] @ self.chances[met])


@dataclass(frozen=True, eq=False)
class Strategy:
    """It is `exact` if none is better. Otherwise none is above the `ceiling`, where that could be worked out."""

    expected_utility: float
    policies: Mapping[int, Policy]
    exact: bool = True
    ceiling: float | None = None


class Solver:
    """Plans once. A table can then be changed, and the diagram solved again."""

    def __init__(self, diagram: Diagram, progress: Progress) -> None:
        found = relevance(diagram)
        self._diagram = diagram
        self._progress = progress
        self._entangled = found.entangled
        self._tree = ExpectationTree(diagram, found.needed, progress)
        self._have_policies: set[int] = set()
        self.cost = self._tree.cells + _CELLS_WORTH_A_NODE * len(diagram.sizes)
        self._slack = _ROUNDING * self._tree.least_amount

    def set_table(self, node: int, table: Floats) -> None:
        self._diagram = replace(self._diagram, tables={**self._diagram.tables, node: table})
        self._tree.set_table(node, table)

    def expected_utility(self) -> float:
        """Of the best strategy found."""
        return self._search()[0] if self._entangled else self._sweep({})[0]

    def strategy(self) -> Strategy:
        """Its expected utility is NaN if the findings are impossible, and -inf if nothing avoids what is forbidden."""
        _, chosen, exact, ceiling = self._search() if self._entangled else (0.0, {}, True, None)
        value, choices, prospects = self._sweep(chosen, at_random=True)
        policies = {}
        for decision in self._diagram.decisions if math.isfinite(value) else ():
            weights, utilities = self._tree.prospects(decision)
            possible, astray = prospects[decision]
            choice = choices[decision]
            if not weights.all():
                utilities = np.where(weights > 0, utilities, astray)
                choice = np.where(weights > 0, choice, _are_best(astray, self._slack).argmax(axis=0))
            policies[decision] = self._policy(decision, choice, utilities, weights, possible)
        return Strategy(value, policies, exact, ceiling)

    def options(self, strategy: Strategy) -> tuple[Floats, bool]:
        """What to expect of always taking each option of the first decision, and whether those are surely the most."""
        diagram = self._diagram
        first = diagram.decisions[0]
        if not self._entangled:
            return strategy.policies[first].always(), True
        parents = tuple(() if node == first else above for node, above in enumerate(diagram.parents))
        rest = replace(diagram, parents=parents, decisions=diagram.decisions[1:])
        found = [
            Solver(replace(rest, tables={**diagram.tables, first: certain}), self._progress).strategy()
            for certain in np.eye(diagram.sizes[first])
        ]
        return np.array([other.expected_utility for other in found]), all(other.exact for other in found)

    def first_policy(self) -> Policy | None:
        """Spares the work on the others. None where there is no strategy."""
        first = self._diagram.decisions[0]
        if self._entangled:
            return self.strategy().policies.get(first)
        value, choices, prospects = self._sweep({})
        weights, utilities = prospects[first]
        return self._policy(first, choices[first], utilities, weights, weights) if math.isfinite(value) else None

    def _policy(self, decision: int, choices: Array, utilities: Floats, weights: Floats, possible: Floats) -> Policy:
        return Policy(
            self._tree.needed[decision], choices, utilities, weights / weights.sum(), possible > 0, self._slack
        )

    def _sweep(self, held: Choices, at_random: bool = False) -> tuple[float, Choices, dict[int, tuple[Floats, Floats]]]:
        """Last to first, each decision that is not `held` does its best while those before it are still random.

        With `at_random`, the held ones too are random until their turn, so that every situation has its prospects.
        """
        tree = self._tree
        for decision in self._diagram.decisions:
            if decision in held and not at_random:
                tree.set_policy(decision, held[decision])
            elif decision in self._have_policies:
                tree.set_policy(decision, None)
        choices = dict(held)
        prospects = {}
        for decision in reversed(self._diagram.decisions):
            if decision in held and not at_random:
                continue
            prospects[decision] = tree.prospects(decision)
            if decision not in held:
                choices[decision] = _are_best(prospects[decision][1], self._slack).argmax(axis=0)
            tree.set_policy(decision, choices[decision])
        self._have_policies = set(choices)
        return tree.expected_utility(), choices, prospects

    def _improved(self, choices: Choices) -> tuple[float, Choices]:
        """From the policies that are in the tree, improves one at a time until none gains."""
        choices = dict(choices)
        value = self._tree.expected_utility()
        while True:
            for decision in reversed(self._diagram.decisions):
                weights, utilities = self._tree.prospects(decision)
                best = _are_best(utilities, self._slack).argmax(axis=0)
                choices[decision] = np.where(weights > 0, best, choices[decision])
                self._tree.set_policy(decision, choices[decision])
            before, value = value, self._tree.expected_utility()
            if not self._is_above(value, before):
                return value, choices

    def _search(self) -> tuple[float, Choices, bool, float | None]:
        """Once the entangled policies are given, a sweep finds the best of the others."""
        sizes = self._diagram.sizes
        shapes = {node: [sizes[seen] for seen in self._tree.needed[node]] for node in self._entangled}
        log_count = sum(math.prod(shape) * math.log(sizes[node]) for node, shape in shapes.items())
        is_exhaustive = log_count <= math.log(_MOST_CELLS_SEARCHED / self.cost)
        best, chosen = self._improved(self._sweep({})[1])
        ceiling = self._ceiling()
        random = np.random.default_rng(0)
        restarts = (
            {node: random.integers(sizes[node], size=shape) for node, shape in shapes.items()}
            for _ in range(min(_RESTARTS, _MOST_CELLS_SEARCHED // self.cost))
        )
        for held in self._every(shapes) if is_exhaustive else restarts:
            if math.isnan(best) or (ceiling is not None and not self._is_above(ceiling, best)):
                break
            value, choices, _ = self._sweep(held)
            if not is_exhaustive:
                value, choices = self._improved(choices)
            if self._is_above(value, best):
                best, chosen = value, choices
        exact = is_exhaustive or (ceiling is not None and not self._is_above(ceiling, best))
        return best, chosen, exact, None if exact else ceiling

    def _every(self, shapes: Mapping[int, list[int]]) -> Iterator[Choices]:
        sizes = self._diagram.sizes
        policies = [
            [np.array(choices).reshape(shape) for choices in product(range(sizes[node]), repeat=math.prod(shape))]
            for node, shape in shapes.items()
        ]
        return (dict(zip(shapes, chosen, strict=True)) for chosen in product(*policies))

    def _ceiling(self) -> float | None:
        """Remembering can never hurt."""
        with suppress(OverBudgetError):
            remembering = replace(self._diagram, full_memory=True)
            needed = relevance(remembering).needed
            sizes = remembering.sizes
            cells = sum(math.prod(sizes[seen] for seen in (node, *above)) for node, above in needed.items())
            if cells <= _MOST_POLICY_CELLS_FOR_A_CEILING:
                return Solver(remembering, self._progress).expected_utility()
        return None

    def _is_above(self, value: float, other: float) -> bool:
        return value - _ROUNDING * abs(value) - self._slack > other


def _are_best(utilities: Floats, slack: float) -> Flags:
    best = utilities.max(axis=0)
    return np.asarray(utilities >= best - (_ROUNDING * np.abs(best) + slack))


def warm_up() -> None:
    tables = {1: np.array([[0.0], [1.0]])}
    Solver(Diagram((2, 1), ((), (0,)), tables, (0,), frozenset({1}), True), Progress()).strategy()
