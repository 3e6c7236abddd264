"""A junction tree that carries probabilities and expected utilities apart, and in which tables can be swapped."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from workbench.arrays import Array, Floats
from workbench.engine.decisions.diagram import Diagram
from workbench.engine.networks.exact.triangulation import eliminate
from workbench.engine.networks.structure import Structure
from workbench.engine.progress import Progress
from workbench.limits import check_memory

Message: TypeAlias = tuple[Array, Array | None]
"""Weights, and the utility to be expected in each cell, if there is any on that side of the tree."""
_BYTES_A_CELL = 40
_TINY = float(np.finfo(float).tiny)
_ALL = slice(None)
_einsum: Callable[..., Array] = np.einsum
"""numpy's annotations lack the form that takes lists of axes."""


class ExpectationTree:
    """Each variable has a bucket, whose axes are in the order of elimination. Messages all point to one bucket, the
    focus, so a table there can change and leave them valid. Moving the focus remakes those along its way.

    A forbidden utility counts 1 on the imaginary axis, where it can neither swamp the real ones nor meet 0 × inf.
    `needed` has each decision's parents, and `self.needed` has them in the order of its policy's axes.
    """

    def __init__(self, diagram: Diagram, needed: Mapping[int, Sequence[int]], progress: Progress) -> None:
        self.diagram = diagram
        self._progress = progress
        sizes = diagram.sizes
        self._parents = parents = [tuple(needed.get(node, above)) for node, above in enumerate(diagram.parents)]
        findings = diagram.findings
        self._rescales = bool(findings)
        kept = Structure(sizes, tuple(parents)).ancestral([*diagram.utilities, *findings, *diagram.decisions])
        self._kept = set(kept)
        structure = Structure(sizes, tuple([above if at in self._kept else () for at, above in enumerate(parents)]))
        order = [node for node in eliminate(structure, progress).order if sizes[node] > 1 and node in self._kept]
        self._places = places = {node: place for place, node in enumerate(order)}
        self._families = {
            node: [places[member] for member in (*parents[node], node) if sizes[member] > 1] for node in kept
        }
        self._homes = {node: min(family, default=len(order)) for node, family in self._families.items()}
        self._grow(len(order))
        self.cells = sum([math.prod([sizes[order[place]] for place in scope]) for scope in self._scopes])
        check_memory(
            _BYTES_A_CELL * self.cells, "Solving this diagram", "Use limited memory, or give its nodes fewer parents."
        )
        self.needed = {decision: tuple(sorted(above, key=places.__getitem__)) for decision, above in needed.items()}
        for decision, above in self.needed.items():
            self._families[decision] = [places[member] for member in (decision, *above)]
        self._weights: list[dict[int, Array]] = [{} for _ in self._scopes]
        self._utilities: list[dict[int, Array]] = [{} for _ in self._scopes]
        self._inboxes: list[dict[int, Message]] = [{} for _ in self._scopes]
        self._routes: dict[tuple[int, int], tuple[list[int], tuple[Any, ...]]] = {}
        self._layouts = {node: self._layout(node) for node in kept}
        for node in kept:
            self._store(node, self._uniform(node) if node in needed else diagram.tables[node])
        self._focus = self._homes[diagram.decisions[-1]] if diagram.decisions else len(order)
        self._collect()

    def set_table(self, node: int, table: Floats) -> None:
        if node in self._kept:
            self._move(self._homes[node])
            self._store(node, table)

    def set_policy(self, decision: int, choices: Array | None) -> None:
        """`choices` has an axis for each of its `needed` nodes. None chooses at random."""
        if choices is None:
            self.set_table(decision, self._uniform(decision))
        else:
            self.set_table(decision, np.equal.outer(np.arange(self.diagram.sizes[decision]), choices).astype(float))

    def prospects(self, decision: int) -> tuple[Floats, Floats]:
        """How much weight each situation has, and the total utility to expect there, with the options on axis 0.

        An option that risks what is forbidden more than it must is worth -inf.
        """
        home = self._homes[decision]
        self._move(home)
        scope = self._scopes[home]
        weights, utilities = self._marginal(home, [scope.index(place) for place in self._families[decision]], decision)
        shape = tuple([self.diagram.sizes[member] for member in (decision, *self.needed[decision])])
        if utilities is None:
            utilities = np.zeros(shape)
        elif utilities.dtype.kind == "c":
            utilities = np.where(utilities.imag > utilities.imag.min(axis=0) * (1 + 1e-9), -np.inf, utilities.real)
        return _spread(weights[0], shape[1:]), _spread(utilities, shape)

    def expected_utility(self) -> float:
        """NaN if the findings are impossible, and -inf if what is forbidden can happen."""
        weight, utility = self._marginal(self._focus, [])
        if not weight > 0:
            return math.nan
        return 0.0 if utility is None else -math.inf if utility.imag > 0 else float(utility.real)

    def _grow(self, root: int) -> None:
        """A last bucket of no variables joins the parts of the diagram, whose utilities add up."""
        scopes: list[set[int]] = [set() for _ in range(root + 1)]
        for node, family in self._families.items():
            scopes[self._homes[node]].update(family)
        self._scopes: list[list[int]] = []
        self._above: list[int] = []
        for scope in scopes:
            self._scopes.append(axes := sorted(scope))
            self._above.append(axes[1] if len(axes) > 1 else root)
            scopes[self._above[-1]].update(axes[1:])

    def _collect(self) -> None:
        way = [self._focus]
        while way[-1] != self._above[way[-1]]:
            way.append(self._above[way[-1]])
        on_the_way = set(way)
        for bucket, above in enumerate(self._above):
            if bucket not in on_the_way:
                self._send(bucket, above)
        for bucket in way[-2::-1] if len(way) > 1 else ():
            self._send(self._above[bucket], bucket)

    def _uniform(self, decision: int) -> Floats:
        options = self.diagram.sizes[decision]
        return np.full([options] + [1] * len(self.needed[decision]), 1 / options)

    def _layout(self, node: int) -> tuple[list[int], tuple[Any, ...]]:
        family = self._families[node]
        widening = [_ALL if place in family else None for place in self._scopes[self._homes[node]]]
        return sorted(range(len(family)), key=family.__getitem__), (*widening, ...)

    def _store(self, node: int, table: Array) -> None:
        axes, widening = self._layouts[node]
        if self.diagram.sizes[node] == 1:
            table = table[..., 0]
        is_utility = node in self.diagram.utilities
        if is_utility and table.min() == -np.inf:
            table = np.where(np.isinf(table), 1j, table)
        (self._utilities if is_utility else self._weights)[self._homes[node]][node] = table.transpose(axes)[widening]

    def _move(self, target: int) -> None:
        way_down = []
        focus, self._focus = self._focus, target
        while focus != target:
            if focus < target:
                self._send(focus, self._above[focus])
                focus = self._above[focus]
            else:
                way_down.append(target)
                target = self._above[target]
        for bucket in reversed(way_down):
            self._send(self._above[bucket], bucket)

    def _send(self, source: int, target: int) -> None:
        self._progress.check()
        if (route := self._routes.get((source, target))) is None:
            own, other = self._scopes[source], self._scopes[target]
            shared = [axis for axis, place in enumerate(own) if place in other]
            route = self._routes[source, target] = shared, (*[_ALL if place in own else None for place in other], ...)
        self._inboxes[source].pop(target, None)
        weights, utilities = self._marginal(source, route[0])
        if self._rescales:
            weights = weights / max(weights.max(), _TINY)
        self._inboxes[target][source] = weights[route[1]], None if utilities is None else utilities[route[1]]

    def _marginal(self, bucket: int, onto: list[int], leaving_out: int = -1) -> Message:
        """The largest table is summed against the product of the others, so that the whole bucket is seldom built."""
        factors = [table for node, table in self._weights[bucket].items() if node != leaving_out]
        terms = list(self._utilities[bucket].values())
        for weights, utilities in self._inboxes[bucket].values():
            factors.append(weights)
            if utilities is not None:
                terms.append(utilities)
        axes = list(range(len(self._scopes[bucket])))
        factors.sort(key=_size)
        largest = factors.pop() if factors else np.ones([1] * len(axes))
        rest = None
        for factor in factors:
            rest = factor if rest is None else rest * factor
        total = sum(terms[1:], terms[0]) if terms else None
        if len(onto) == len(axes):
            weights = largest if rest is None else largest * rest
            return weights.transpose(onto), None if total is None else total.transpose(onto)
        weights = _einsum(largest, axes, onto) if rest is None else _einsum(largest, axes, rest, axes, onto)
        if total is None:
            return weights, None
        weighted = _einsum(largest, axes, total if rest is None else total * rest, axes, onto)
        return weights, weighted / np.maximum(weights, _TINY)


def _size(table: Array) -> int:
    return table.size


def _spread(table: Array, shape: tuple[int, ...]) -> Floats:
    return table if table.shape == shape else np.broadcast_to(table, shape)
