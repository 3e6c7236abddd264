"""Finds rows that are repeated more often than chance explains, as when a file was appended to itself."""

import math
from collections.abc import Sequence

import numpy as np

from workbench.arrays import Integers
from workbench.models.tables.column import Column
from workbench.models.tables.roles.clues import SAMPLED_ROWS, cell_codes, combined, group_sizes

_FEWEST_REPEATED = 5
_LEAST_SHARE = 0.01
"""Fewer copies than this share of the rows cannot move an error by more than that."""
_TIMES_CHANCE = 10
_FINEST_COLUMNS = 3
"""More columns than this cannot be trusted to vary independently."""
_ROWS_TO_RANK_BY = 1000
_HASHED_COLUMNS = 8
_CLOSELY = 0.8
_BLOCKS = 4
_FEWEST_COLUMNS = 6
_MOST_COPIES = 20
"""A row that occurs this many times as often as the typical repeated one is a common case, such as all zeros."""
_STANDARD_ERRORS = 4


def copy_codes(columns: Sequence[Column]) -> Integers | None:
    """Numbers from 0 up that only a row and its copies share. None if chance explains the rows that are equal."""
    if not columns or len(columns[0]) < 2 * _FEWEST_REPEATED:
        return None
    first = np.arange(min(len(columns[0]), _ROWS_TO_RANK_BY))
    columns = sorted(columns, key=lambda column: -cell_codes(column.take(first))[1])
    if len(columns[0]) > 2 * SAMPLED_ROWS:
        part = _part_with_its_copies(columns)
        if _copy_codes([column.take(part) for column in columns]) is None:
            return None
    return _copy_codes(columns)


def _part_with_its_copies(columns: Sequence[Column]) -> Integers:
    """Some rows, chosen by a hash of their cells, so that a row's copies come with it."""
    keys = np.zeros(len(columns[0]), dtype=np.uint64)
    hashed = [column for column in columns if column.kind != "text"]
    if len(hashed) < _FINEST_COLUMNS:
        hashed = list(columns)
    for column in hashed[:_HASHED_COLUMNS]:
        cells = cell_codes(column)[0] if column.kind == "text" else column.stored
        keys += cells.view(np.uint64) if cells.itemsize == 8 else cells.astype(np.uint64)
        keys ^= keys >> 32
        keys *= 0x9E3779B97F4A7C15
    return np.flatnonzero(keys >> 32 < 2**32 * SAMPLED_ROWS // len(keys))[: 2 * SAMPLED_ROWS]


def _copy_codes(columns: Sequence[Column]) -> Integers | None:
    """The columns that differ most come first, and rows that are known to stand alone are looked at no more."""
    rows = len(columns[0])
    twins = np.arange(rows)
    kinds: Integers = np.zeros(rows, dtype=np.int64)
    for batch in _batches(columns):
        parts = batch if len(twins) == rows else [column.take(twins) for column in batch]
        kinds = combined([kinds, *(cell_codes(column)[0] for column in parts)])
        is_repeated = np.bincount(kinds)[kinds] > 1
        twins = twins[is_repeated]
        kinds = kinds[is_repeated]
        if len(twins) < max(2 * _FEWEST_REPEATED, _LEAST_SHARE * rows):
            return None
    codes = np.arange(rows) + rows
    codes[twins] = kinds
    _, firsts, codes, sizes = np.unique(codes, return_index=True, return_inverse=True, return_counts=True)
    if np.count_nonzero(sizes > 1) < _FEWEST_REPEATED:
        return None
    distinct = [column.take(firsts) for column in columns]
    if not (_are_multiplied(distinct, sizes) or _are_too_exact(distinct, sizes) or _lack_near_misses(distinct, sizes)):
        return None
    is_common = (sizes > _MOST_COPIES * np.median(sizes[sizes > 1]))[codes]
    return np.unique(np.where(is_common, np.arange(rows) + rows, codes), return_inverse=True)[1]


def _batches(columns: Sequence[Column]) -> list[Sequence[Column]]:
    """Each sorts the rows once, so later ones take more columns."""
    return [columns[:2], *(columns[start : start + 16] for start in range(2, len(columns), 16))]


def _are_multiplied(distinct: Sequence[Column], sizes: Integers) -> bool:
    """Independent rows of any kind give k·n(k)² ≤ (k+1)·n(k−1)·n(k+1), where n(k) rows occur k times each."""
    combinations = math.prod(cell_codes(column)[1] for column in distinct[: _FEWEST_COLUMNS * 2])
    # A balanced design also repeats each of its rows equally often.
    if len(distinct) < _FINEST_COLUMNS or combinations <= 2 * len(sizes):
        return False
    having = np.bincount(sizes, minlength=sizes.max() + 2).astype(float)
    margin = _STANDARD_ERRORS * np.sqrt(having) / 2
    most = having + margin + _STANDARD_ERRORS
    least = np.maximum(having - margin, 0)
    times = np.arange(2, len(having) - 1)
    return bool((times * least[2:-1] ** 2 > (times + 1) * most[1:-2] * most[3:]).any())


def _are_too_exact(distinct: Sequence[Column], sizes: Integers) -> bool:
    """Whether measurements or texts are equal far more often than they would be by chance."""
    fine: list[Column] = []
    for column in distinct[:_FINEST_COLUMNS]:
        if column.kind in ("number", "text") and not any(_move_together(column, other) for other in fine):
            fine.append(column)
    if not fine:
        return False
    chance = math.prod(map(_chance_of_equal_cells, fine))
    return _TIMES_CHANCE * chance * len(sizes) ** 2 / 2 <= int(np.count_nonzero(sizes > 1))


def _move_together(first: Column, second: Column) -> bool:
    """As one length does in two units."""
    if "text" in (first.kind, second.kind):
        return first.kind == second.kind
    ranks = [np.argsort(np.argsort(column.stored[:SAMPLED_ROWS])) for column in (first, second)]
    return bool(abs(np.corrcoef(np.array(ranks, dtype=float))[0, 1]) > _CLOSELY)


def _chance_of_equal_cells(column: Column) -> float:
    """Among distinct rows few cells may be equal, so a number's chance is at least that which its digits allow."""
    shared = group_sizes(cell_codes(column)[0].astype(np.int64) + 1)
    seen = float((shared * (shared - 1.0)).sum()) / len(column) ** 2
    if column.kind == "text":
        return seen
    values = np.unique(column.stored[np.isfinite(column.stored)])
    if len(values) < _FEWEST_REPEATED:
        return 1.0
    lower, upper = np.quantile(values, (0.25, 0.75))
    return max(seen, float(np.diff(values).min() / (upper - lower) / 2))


def _lack_near_misses(distinct: Sequence[Column], sizes: Integers) -> bool:
    """Where rows are equal by chance, many more are equal in all but a few columns."""
    if len(distinct) < _FEWEST_COLUMNS or sizes.mean() > _TIMES_CHANCE:
        return False
    blocks = [combined([cell_codes(column)[0] for column in distinct[start::_BLOCKS]]) for start in range(_BLOCKS)]
    near_misses = 0
    for left_out in range(_BLOCKS):
        near_misses += len(sizes) - 1 - int(combined(blocks[:left_out] + blocks[left_out + 1 :]).max())
    return _TIMES_CHANCE * near_misses <= int(np.count_nonzero(sizes > 1))
