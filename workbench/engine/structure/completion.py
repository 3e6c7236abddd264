"""Fills in missing cells by drawing them from a network, so that any family can be scored on every row."""

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.engine.networks.learning.counting import table_entries
from workbench.engine.networks.structure import Structure
from workbench.engine.progress import Progress

_ROWS_WANTED, _MOST_COPIES = 20_000, 20


class Completion:
    """`codes` holds `copies` of the cases side by side, each with draws of its own. A small table gets more copies.

    The draws come from Gibbs sampling, which carries on from where the last network left it.
    """

    def __init__(
        self, codes: Integers, sizes: tuple[int, ...], random: np.random.Generator, progress: Progress
    ) -> None:
        self.copies = int(np.clip(_ROWS_WANTED // codes.shape[1], 1, _MOST_COPIES))
        self.codes, self._random = np.tile(codes, self.copies), random
        self._missing: list[Integers] = []
        for column, size in zip(self.codes, sizes, strict=True):
            progress.check()
            self._missing.append(rows := np.flatnonzero(column < 0))
            seen = column[column >= 0]
            column[rows] = random.choice(seen if len(seen) else size, len(rows))

    def redraw(self, structure: Structure, tables: Floats, sweeps: int, progress: Progress) -> None:
        log_tables = np.log(np.maximum(tables, 1e-300))
        for _ in range(sweeps):
            for node in structure.topological_order:
                progress.check()
                if len(self._missing[node]):
                    self._redraw_node(structure, log_tables, node)

    def _redraw_node(self, structure: Structure, log_tables: Floats, node: int) -> None:
        rows, states = self._missing[node], np.arange(structure.sizes[node])[:, None]
        self.codes[node, rows] = 0
        chances = np.zeros((len(states), len(rows)))
        for owner in (node, *structure.children[node]):
            stride = structure.strides(structure.family(owner))[node]
            chances += structure.table(log_tables, owner).ravel()[
                table_entries(structure, owner, self.codes, rows) + stride * states
            ]
        chances = np.exp(chances - chances.max(axis=0)).cumsum(axis=0)
        self.codes[node, rows] = (self._random.random(len(rows)) * chances[-1] > chances[:-1]).sum(axis=0)
