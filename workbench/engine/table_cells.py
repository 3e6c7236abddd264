"""Where cases fall in many small tables at once, without a step of Python for each table.

`codes` have shape (variables, rows), with -1 for missing.
"""

from collections.abc import Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from workbench.arrays import Array, Floats, Integers
from workbench.engine.kernel import inlined, kernel

_ROWS_AT_ONCE = 1024


class Tables(NamedTuple):
    """Table i is over `members[firsts[i]:firsts[i + 1]]`, in C order, and its cells begin at `starts[i]`."""

    sizes: Integers
    members: Integers
    firsts: Integers
    starts: Integers

    @classmethod
    def of(cls, sizes: Sequence[int], tables: Sequence[Sequence[int]]) -> "Tables":
        states = np.array(sizes, dtype=np.int64)
        members = np.array(list(chain.from_iterable(tables)), dtype=np.int64)
        firsts = np.array([0, *accumulate(map(len, tables))], dtype=np.int64)
        starts = np.zeros(len(firsts), dtype=np.int64)
        starts[1:] = np.multiply.reduceat(states[members], firsts[:-1]).cumsum()
        return cls(states, members, firsts, starts)

    def cells(self, codes: Integers) -> Integers:
        """Of shape (rows, tables). A missing cell is in its variable's last state."""
        cells = np.empty((codes.shape[1], len(self.starts) - 1), dtype=np.int32)
        _list(self, _packed(codes), cells)
        return cells

    def counts(self, codes: Integers, missing_is_a_state: bool = False) -> Floats:
        """Unless missing is the last state, a table counts the rows in which all of its variables are known."""
        counts = np.zeros(self.starts[-1])
        _count(self, _packed(codes), missing_is_a_state, counts)
        return counts

    def add_weights(self, codes: Integers, weights: Floats, scores: Floats) -> None:
        """Adds to each row's `scores` the line of `weights` for each of its `cells`."""
        _add_weights(self, _packed(codes), weights, scores)


def _packed(codes: Integers) -> Integers:
    return np.ascontiguousarray(codes, dtype=np.int16)


@inlined
def _locate(tables: Tables, table: int, codes: Array, first: int, cells: Array, lowest: Array) -> int:
    """For the rows from `first`: their cells within the table, and their lowest codes. Gives how many rows that is."""
    rows = min(_ROWS_AT_ONCE, codes.shape[1] - first)
    for row in range(rows):
        cells[row] = lowest[row] = 0
    for place in range(tables.firsts[table], tables.firsts[table + 1]):
        own = codes[tables.members[place], first : first + rows]
        size = tables.sizes[tables.members[place]]
        for row in range(rows):
            cells[row] = cells[row] * size + own[row] + size * (own[row] < 0)
            lowest[row] = min(lowest[row], own[row])
    return rows


@kernel
def _list(tables: Tables, codes: Array, found: Array) -> None:
    cells = np.empty(_ROWS_AT_ONCE, dtype=np.uint32)
    lowest = np.empty(_ROWS_AT_ONCE, dtype=np.int16)
    for first in range(0, codes.shape[1], _ROWS_AT_ONCE):
        for table in range(len(tables.starts) - 1):
            for row in range(_locate(tables, table, codes, first, cells, lowest)):
                found[first + row, table] = tables.starts[table] + cells[row]


@kernel
def _count(tables: Tables, codes: Array, missing_is_a_state: bool, counts: Floats) -> None:
    cells = np.empty(_ROWS_AT_ONCE, dtype=np.uint32)
    lowest = np.empty(_ROWS_AT_ONCE, dtype=np.int16)
    for first in range(0, codes.shape[1], _ROWS_AT_ONCE):
        for table in range(len(tables.starts) - 1):
            own = counts[tables.starts[table] :]
            for row in range(_locate(tables, table, codes, first, cells, lowest)):
                own[cells[row]] += missing_is_a_state | (lowest[row] >= 0)


@kernel
def _add_weights(tables: Tables, codes: Array, weights: Floats, scores: Floats) -> None:
    cells = np.empty(_ROWS_AT_ONCE, dtype=np.uint32)
    lowest = np.empty(_ROWS_AT_ONCE, dtype=np.int16)
    for first in range(0, codes.shape[1], _ROWS_AT_ONCE):
        for table in range(len(tables.starts) - 1):
            own = weights[tables.starts[table] :]
            rows = _locate(tables, table, codes, first, cells, lowest)
            for column in range(weights.shape[1]):
                for row in range(rows):
                    scores[first + row, column] += own[cells[row], column]
