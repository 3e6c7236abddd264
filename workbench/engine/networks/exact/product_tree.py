"""A junction tree in its binary form: the network's tables multiplied two at a time, summing out what is finished.

It depends on the graph alone, not on the probabilities. Only the messages are ever stored, never a whole clique.
"""

import heapq
import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations

from workbench.engine.networks.exact.triangulation import eliminate
from workbench.engine.networks.structure import Structure
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.limits import OverBudgetError

WAY_OUT = "Remove arcs that close long loops, or merge states."
_PAIRS_COMPARED_AMONG = 12
_SHORTEST_FAST_ROW = 32
_LARGE_CELLS = 4096


@dataclass(frozen=True, eq=False)
class ProductTree:
    """Factor i is node i's table; then comes the constant `one`; then the message that each of `pairs` makes.

    `scopes` are the factors' variables, less those with one state and those that must be `observed`. The last message
    has none: it is P(evidence).
    """

    structure: Structure
    observed: frozenset[int]
    scopes: list[frozenset[int]]
    pairs: list[tuple[int, int]]

    @property
    def one(self) -> int:
        return len(self.structure.sizes)

    def cells(self, variables: Iterable[int]) -> int:
        return math.prod(map(self.structure.sizes.__getitem__, variables))


def build_product_tree(structure: Structure, observed: frozenset[int], progress: Progress) -> ProductTree:
    """A tree for particular observations is seldom used twice, so its order is not searched for at length."""
    if not structure.sizes:
        raise InputError("The network has no nodes. Add one first.")
    elimination = eliminate(structure, progress, observed, thorough=not observed)
    if math.isinf(elimination.cells):
        raise OverBudgetError(f"Exact inference on this network needs more memory than any machine has. {WAY_OUT}")
    builder = _Builder(structure, observed)
    for variable in elimination.order:
        progress.check()
        builder.sum_out(variable)
    return builder.finish()


class _Builder:
    def __init__(self, structure: Structure, observed: frozenset[int]) -> None:
        sizes = structure.sizes
        scopes = [frozenset(v for v in structure.family(node) if sizes[v] > 1) - observed for node in range(len(sizes))]
        self._tree = ProductTree(structure, observed, [*scopes, frozenset()], [])
        self._scopes, self._cells = self._tree.scopes, self._tree.cells
        self._holders: list[set[int]] = [set() for _ in sizes]
        for factor, scope in enumerate(scopes):
            for variable in scope:
                self._holders[variable].add(factor)

    def sum_out(self, variable: int) -> None:
        holders = self._holders[variable]
        if len(holders) > _PAIRS_COMPARED_AMONG:
            smallest = sorted((self._cells(self._scopes[factor]), factor) for factor in holders)
            while len(smallest) > _PAIRS_COMPARED_AMONG:
                message = self._multiply(heapq.heappop(smallest)[1], heapq.heappop(smallest)[1])
                heapq.heappush(smallest, (self._cells(self._scopes[message]), message))
        while holders:
            pairs = list(combinations(sorted(holders), 2)) or [(self._tree.one, min(holders))]
            message = self._multiply(*(pairs[0] if len(pairs) == 1 else min(pairs, key=self._cost)))
            if not holders:
                self._absorb_early(message)

    def finish(self) -> ProductTree:
        """Multiplies together the numbers that the separate parts of the network come to."""
        used = {self._tree.one, *(factor for pair in self._tree.pairs for factor in pair)}
        numbers = [factor for factor in range(len(self._scopes)) if factor not in used]
        total = numbers.pop() if self._tree.pairs else self._tree.one
        for number in numbers:
            total = self._message(total, number)
        return self._tree

    def _cost(self, pair: tuple[int, int]) -> int:
        return self._cells(self._scopes[pair[0]] | self._scopes[pair[1]])

    def _absorb_early(self, message: int) -> None:
        """A message that fits inside a small factor goes there now, before that factor has grown."""
        scope = self._scopes[message]
        candidates = min(map(self._holders.__getitem__, scope), key=len, default=set[int]())
        if len(candidates) <= _PAIRS_COMPARED_AMONG:
            hosts = [(self._cells(self._scopes[f]), f) for f in candidates if f != message and scope <= self._scopes[f]]
            if hosts and min(hosts)[0] <= _LARGE_CELLS:
                self._multiply(message, min(hosts)[1])

    def _multiply(self, first: int, second: int) -> int:
        if first == self._tree.one:
            return self._message(first, second)
        return self._message(self._reduced(first), self._reduced(second))

    def _reduced(self, factor: int) -> int:
        """Without the variables that no other factor has."""
        has_own = any(len(self._holders[variable]) == 1 for variable in self._scopes[factor])
        return self._message(self._tree.one, factor) if has_own else factor

    def _message(self, first: int, second: int) -> int:
        joint, message = self._scopes[first] | self._scopes[second], len(self._scopes)
        for variable in joint:
            self._holders[variable] -= {first, second}
        kept = {variable for variable in joint if self._holders[variable]}
        if first != self._tree.one and self._cells(joint) > _LARGE_CELLS:
            # The kernels vectorise along the message, so a large product must not shrink to a few numbers at once.
            finished = sorted(joint - kept)
            while self._cells(kept) < _SHORTEST_FAST_ROW:
                kept.add(finished.pop())
        for variable in kept:
            self._holders[variable].add(message)
        self._scopes.append(frozenset(kept))
        self._tree.pairs.append((first, second))
        return message
