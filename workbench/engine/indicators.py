"""A matrix with a row for each case and a column for each cell of some small tables: 1 where the case falls.

Models whose score is a sum over such cells spend their time multiplying by it. The tables are therefore merged into a
few larger ones, so that a case is visited once for each of those.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from workbench.arrays import Floats, Integers
from workbench.engine.progress import Progress
from workbench.engine.table_cells import Tables

Members = tuple[int, ...]
_FEWEST_ROWS_TO_MERGE, _ROWS_FOR_A_CELL, _MOST_MERGED_CELLS = 1500, 16, 2048


@dataclass(frozen=True, eq=False)
class Indicators:
    """The matrix is `merged @ spread`: the cases' cells in the merged tables, and what each of those stands for.

    Without `spread`, it is `merged` itself.
    """

    merged: sparse.csr_array
    spread: sparse.csr_array | None = None

    @classmethod
    def of(
        cls, codes: Sequence[Integers], sizes: Sequence[int], tables: Sequence[Members], progress: Progress
    ) -> "Indicators":
        """Each table's cells follow those of the last. `codes` are by variable, and -1 stands for its last state."""
        rows = len(codes[0])
        if rows < _FEWEST_ROWS_TO_MERGE or not tables:
            return cls(_cells(codes, sizes, tables, progress))
        groups = _grouped(tables, sizes, min(rows // _ROWS_FOR_A_CELL, _MOST_MERGED_CELLS))
        starts, columns, widths = _starts(tables, sizes), [], []
        for members, held in groups:
            states = dict(
                zip(members, np.indices([sizes[member] for member in members]).reshape(len(members), -1), strict=True)
            )
            places = [starts[table] + _cell_of(states, sizes, tables[table]) for table in held]
            columns.append(np.transpose(places).ravel())
            widths.append(np.full(len(places[0]), len(held)))
        ends = np.append(0, np.concatenate(widths).cumsum())
        spread = sparse.csr_array((np.ones(ends[-1]), np.concatenate(columns), ends), (len(ends) - 1, starts[-1]))
        return cls(_cells(codes, sizes, [members for members, _ in groups], progress), spread)

    def beside(self, more: sparse.csr_array) -> "Indicators":
        """With these columns at the end."""
        merged = sparse.hstack([self.merged, more], format="csr")
        if self.spread is None:
            return Indicators(merged)
        return Indicators(merged, sparse.block_diag([self.spread, sparse.eye_array(more.shape[1])], format="csr"))

    def scores(self, weights: Floats) -> Floats:
        """The matrix times weights of shape (columns, classes), turned to shape (classes, cases)."""
        return np.ascontiguousarray((self.merged @ (weights if self.spread is None else self.spread @ weights)).T)

    def totals(self, amounts: Floats) -> Floats:
        """For amounts of shape (classes, cases) or (cases,), their sum over the cases in each column."""
        totals = amounts.T
        for matrix in self._transposed:
            totals = matrix @ totals
        return totals

    @cached_property
    def _transposed(self) -> list[sparse.csc_array]:
        return [matrix.T for matrix in (self.merged, self.spread) if matrix is not None]


def _starts(tables: Sequence[Members], sizes: Sequence[int]) -> Integers:
    return np.cumsum([0, *(math.prod(sizes[member] for member in members) for members in tables)])


def _cell_of(codes: Sequence[Integers] | Mapping[int, Integers], sizes: Sequence[int], members: Members) -> Integers:
    shape = [sizes[member] for member in members]
    return np.asarray(np.ravel_multi_index([codes[member] for member in members], shape, mode="wrap"))


def _cells(
    codes: Sequence[Integers], sizes: Sequence[int], tables: Sequence[Members], progress: Progress
) -> sparse.csr_array:
    progress.check()
    layout = Tables.of(sizes, tables)
    cells = layout.cells(np.asarray(codes))
    ends = np.arange(len(cells) + 1, dtype=np.int32 if cells.size < 2**31 else np.int64) * len(tables)
    return sparse.csr_array((np.ones(cells.size), cells.ravel(), ends), (len(cells), layout.starts[-1]))


def _grouped(tables: Sequence[Members], sizes: Sequence[int], most_cells: int) -> list[tuple[Members, list[int]]]:
    """Each merged table's variables, and the tables that it holds. A table joins the one that it enlarges least."""
    variables: list[set[int]] = []
    held: list[list[int]] = []
    holding = defaultdict[int, list[int]](list)

    def growth(group: int, members: Members) -> float:
        factor = math.prod(sizes[member] for member in members if member not in variables[group])
        fits = factor == 1 or factor * math.prod(sizes[member] for member in variables[group]) <= most_cells
        return factor if fits else math.inf

    for table in sorted(range(len(tables)), key=lambda table: -len(tables[table])):
        members = tables[table]
        near = [*(group for member in members for group in holding[member]), *range(len(held))[-1:]]
        cost, group = min(((growth(group, members), group) for group in near), default=(math.inf, 0))
        if math.isinf(cost):
            group = len(held)
            variables.append(set())
            held.append([])
        for member in set(members) - variables[group]:
            holding[member].append(group)
        variables[group].update(members)
        held[group].append(table)
    return [(tuple(sorted(members)), tables_held) for members, tables_held in zip(variables, held, strict=True)]
