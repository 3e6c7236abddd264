"""A junction tree that carries probabilities and expected utilities apart, and in which tables can be swapped."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from workbench.arrays import Array, Floats
from workbench.engine.decisions import message_kernels
from workbench.engine.decisions.cliques import cliques_of
from workbench.engine.decisions.diagram import Diagram
from workbench.engine.progress import Progress
from workbench.limits import check_memory

_BYTES_A_CELL = 40
_CELLS_BETWEEN_CHECKS = 2_000_000


class ExpectationTree:
    """Messages all point to one clique, the focus, so a table there can change and leave them valid. Moving the focus
    remakes those along its way.

    What is forbidden is counted in a channel of its own, where it can neither swamp the utilities nor meet 0 × inf.
    `needed` has each decision's parents. Its policy has the options on axis 0, and then those.
    """

    def __init__(self, diagram: Diagram, needed: Mapping[int, tuple[int, ...]], progress: Progress) -> None:
        self.diagram = diagram
        self.needed = needed
        self._progress = progress
        sizes = diagram.sizes
        scopes, self._above, self._homes = cliques_of(diagram, needed, progress)
        clique_cells = [math.prod([sizes[node] for node in scope]) for scope in scopes]
        self.cells = sum(clique_cells)
        check_memory(
            _BYTES_A_CELL * self.cells, "Solving this diagram", "Use limited memory, or give its nodes fewer parents."
        )
        self._steps_between_checks = max(1, _CELLS_BETWEEN_CHECKS // max(clique_cells))
        amounts = np.concatenate([[0.0], *(diagram.tables[node] for node in diagram.utilities)], axis=None)
        self.least_amount = float(np.abs(amounts[amounts != 0]).min(initial=1e100))
        self._channels = 2 if amounts.min() == -np.inf else 1
        self._lay_out(scopes)
        for node in self._homes:
            self._store(node, 1 / sizes[node] if node in needed else diagram.tables[node])
        self._focus = root = len(scopes) - 1
        first = self._homes[diagram.decisions[-1]] if diagram.decisions else root
        way_down = self._way(root, first)
        made_later = {clique for _, clique in way_down}
        self._send([step for step in enumerate(self._above[:root]) if step[0] not in made_later] + way_down)
        self._focus = first

    def set_table(self, node: int, table: Floats | float) -> None:
        if node in self._homes:
            self._move(self._homes[node])
            self._store(node, table)

    def set_policy(self, decision: int, choices: Array | None) -> None:
        """`choices` has an axis for each of its `needed` nodes. None chooses at random."""
        options = self.diagram.sizes[decision]
        self.set_table(decision, 1 / options if choices is None else np.equal.outer(np.arange(options), choices))

    def prospects(self, decision: int) -> tuple[Floats, Floats]:
        """How much weight each situation has, and the total utility to expect there, with the options on axis 0.

        An option that risks what is forbidden more than it must is worth -inf.
        """
        self._move(self._homes[decision])
        found = self._marginal(self._slot_of[decision], self._views[decision].shape)
        if self._channels == 2:
            found[1][found[2] > found[2].min(axis=0) * (1 + 1e-9)] = -np.inf
        return found[0, 0, ...], found[1]

    def expected_utility(self) -> float:
        """NaN if the findings are impossible, and -inf if what is forbidden can happen."""
        weight, utility, *risks = self._marginal(self._slot_of_nothing, ()).tolist()
        return math.nan if not weight else -math.inf if any(risks) else utility

    def _lay_out(self, scopes: Sequence[Sequence[int]]) -> None:
        """A slot for each clique's message, which the last has no use for, and then one for each node's table."""
        diagram = self.diagram
        sizes = diagram.sizes
        members: list[int] = []
        slots: list[int] = []
        held = [[clique] for clique in range(len(scopes))]
        end = 0
        for clique, (scope, above) in enumerate(zip(scopes, self._above, strict=True)):
            shared = [node for node in scope if node in scopes[above]]
            cells = math.prod([sizes[node] for node in shared])
            slots += len(members), len(shared), end, end + cells, cells
            members += shared
            end += (1 + self._channels) * cells
            held[above].append(clique)
        self._slot_of_nothing = len(scopes) - 1
        held[-1] = held[-1][1:-1]
        self._slot_of = {node: slot for slot, node in enumerate(self._homes, len(scopes))}
        places = {}
        for node, home in self._homes.items():
            family = (node, *self.needed[node]) if node in self.needed else (*diagram.parents[node], node)
            shape = [sizes[member] for member in family]
            cells = math.prod(shape)
            is_utility = node in diagram.utilities
            slots += len(members), len(family), -1 if is_utility else end, end if is_utility else -1, cells
            members += family
            held[home].append(self._slot_of[node])
            places[node] = end, (end := end + cells * (self._channels if is_utility else 1)), shape
        cliques: list[int] = []
        for clique, (scope, own) in enumerate(zip(scopes, held, strict=True)):
            cliques += len(members), len(scope), len(members) + len(scope), len(own), clique
            members += scope
            members += own
        values = np.empty(end)
        self._views = {
            node: values[start:stop].reshape([-1, *shape] if node in diagram.utilities else shape)
            for node, (start, stop, shape) in places.items()
        }
        rows = (np.array(flat, dtype=np.int64).reshape(-1, 5) for flat in (slots, cliques))
        lists = (np.array(flat, dtype=np.int64) for flat in (members, sizes))
        self._tree: tuple[Floats, Array, Array, Array, Array, int]
        self._tree = values, next(rows), next(rows), next(lists), next(lists), self._channels

    def _store(self, node: int, table: Array | float) -> None:
        if self._channels == 2 and node in self.diagram.utilities:
            table = np.stack([np.where(np.isinf(table), 0, table), np.isinf(table)])
        self._views[node][...] = table

    def _way(self, start: int, end: int) -> list[tuple[int, int]]:
        way_up = []
        way_down = []
        while start != end:
            if start < end:
                way_up.append((start, start := self._above[start]))
            else:
                way_down.append((self._above[end], end))
                end = self._above[end]
        return way_up + way_down[::-1]

    def _move(self, target: int) -> None:
        self._send(self._way(self._focus, target))
        self._focus = target

    def _send(self, way: list[tuple[int, int]]) -> None:
        for start in range(0, len(way), self._steps_between_checks):
            self._progress.check()
            message_kernels.send(*self._tree, np.array(way[start : start + self._steps_between_checks], dtype=np.int64))

    def _marginal(self, slot: int, shape: tuple[int, ...]) -> Floats:
        found = np.empty((1 + self._channels, *shape))
        message_kernels.marginal(*self._tree, self._focus, slot, found.ravel())
        return found
