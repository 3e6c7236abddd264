"""Recognises, in a table read from a file, the cells that this program filled in before the table was exported.

Whatever fills gaps leaves one of these signs, by which the cells are known again:

- after the table's own columns, `NAME probability` or `NAME sd`, unrounded, and empty where nothing was filled;
- or, first of all, the columns `imputation` and `row`, which number stacked copies and their rows from 1.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from workbench.arrays import Flags, Floats
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.row_set import RowSet
from workbench.wording import counted, quoted

CHANCE_NAME = "{} probability"
SD_NAME = "{} sd"
RANGE_NAME = "{} range"
STACK_NAMES = ("imputation", "row")
_TYPED_DIGITS = 6
"""People and instruments give no more digits than this, and a spreadsheet keeps more."""


def is_wholly_modelled(column: Column) -> bool:
    """Whether a model shaped more of it than its filled cells, as it does a prediction or a choice of cuts."""
    if column.trained_on is None:
        return False
    return column.filled is None or bool(column.intervals) or bool(column.filled.all())


def doubt_columns(table: Dataset) -> set[str]:
    """The names of the columns that only say how sure the filled cells of another are."""
    filled = (column.name for column in table.columns if column.filled is not None)
    names = {pattern.format(name) for name in filled for pattern in (CHANCE_NAME, SD_NAME, RANGE_NAME)}
    return {column.name for column in table.columns if column.name in names and is_wholly_modelled(column)}


def with_fills_recognised(table: Dataset) -> Dataset:
    """Filled cells are marked, and the columns that describe them count as a model's results."""
    marks = _drawn_cells(table)
    describing = []
    places = {name: place for place, name in enumerate(table.names)}
    for column in table.columns:
        if (doubt := _doubt_about(column, table, places)) is not None:
            marks[column.name] = ~doubt.is_missing()
            describing += [name.format(column.name) for name in (CHANCE_NAME, SD_NAME, RANGE_NAME)]
    if not marks:
        return table
    own_rows = RowSet.of(table.row_ids())

    def marked(column: Column) -> Column:
        if column.name in marks:
            return replace(column, filled=marks[column.name], trained_on=own_rows)
        return replace(column, trained_on=own_rows) if column.name in describing else column

    cells = counted(sum(int(filled.sum()) for filled in marks.values()), "cell")
    note = f"This program filled in {cells} of {quoted(marks)} before the table was exported."
    return replace(table, columns=tuple(map(marked, table.columns)), notes=(*table.notes, note))


def _doubt_about(column: Column, table: Dataset, places: Mapping[str, int]) -> Column | None:
    """The column that says how sure each of its filled cells is."""
    for pattern in (CHANCE_NAME, SD_NAME):
        distance = places.get(pattern.format(column.name), 0) - places[column.name]
        doubt = table.columns[places[column.name] + distance]
        if distance <= 0 or doubt.kind != "number" or column.kind not in ("category", "number"):
            continue
        described = ~doubt.is_missing()
        observed = ~described & ~column.is_missing()
        if not described.any() or not observed.any() or column.is_missing()[described].any():
            continue
        numbers = doubt.stored[described]
        if _are_chances(numbers) if pattern == CHANCE_NAME else _are_doubts(column, numbers, described, distance == 1):
            return doubt
    return None


def _are_chances(numbers: Floats) -> bool:
    return bool(((numbers > 0) & (numbers <= 1)).all())


def _are_doubts(column: Column, sds: Floats, described: Flags, is_beside: bool) -> bool:
    """People's own tables also have `weight` and `weight sd`, with gaps, but side by side and typed alike."""
    if column.kind != "number" or (sds < 0).any():
        return False
    fills_stand_out = _are_long(column.stored[described]) and not _are_long(column.stored[~described])
    sds_repeat = 2 * len(np.unique(sds)) <= len(sds)
    return fills_stand_out or (_are_long(sds) and (sds_repeat or not is_beside))


def _are_long(numbers: Floats) -> bool:
    """Whether most have more digits than people type."""
    sizes = np.abs(numbers[np.isfinite(numbers) & (numbers != 0)])
    digits = sizes * 10 ** (_TYPED_DIGITS - 1 - np.floor(np.log10(sizes)))
    return 2 * int(np.count_nonzero(np.abs(digits - digits.round()) > 1e-6)) > len(sizes)


def _drawn_cells(table: Dataset) -> dict[str, Flags]:
    """In stacked imputations, the cells that differ between the copies of a row."""
    if table.names[:2] != STACK_NAMES or not _numbers_copies(table.columns[:2]):
        return {}
    rows = int(table.columns[1].stored[-1])
    marks = {}
    for column in table.columns[2:]:
        if column.kind in ("category", "number"):
            copies = np.nan_to_num(column.stored).reshape(-1, rows)
            if (differs := (copies != copies[0]).any(axis=0)).any():
                marks[column.name] = np.tile(differs, len(copies))
    return marks


def _numbers_copies(counters: Sequence[Column]) -> bool:
    if any(column.kind != "number" for column in counters) or not len(counters[0]):
        return False
    copies, rows = (column.stored for column in counters)
    if not rows[-1] >= 1 or copies[-1] * rows[-1] != len(rows):
        return False
    return np.array_equal((copies - 1) * rows[-1] + rows - 1, np.arange(len(rows)))
