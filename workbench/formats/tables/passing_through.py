"""The columns of an analysis's result that it did not change are written as they were read."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.models.tables import arrow
from workbench.models.tables.cells.kinds import MARKS
from workbench.models.tables.cells.spelled import Spelled, flags, matching
from workbench.models.tables.column import Column, with_whole_sources
from workbench.models.tables.dataset import Dataset
from workbench.wording import unused_name

_SAYS_MORE = {"number": r"\s*(?:\+|0\d).*|.*[^\d\s.,'’+eE-].*", "date": r".*:\d\d(?:[.,]\d+)? ?(?:[+-]\d\d:?\d*)\s*"}
"""Spellings that hold more than their value: a unit, a limit, the zeros or plus sign of a code, a time zone."""


def for_text(table: Dataset) -> Dataset:
    """For a format of text, which can hold every cell as it was typed."""
    return replace(table, columns=tuple(_passed(table, every=True))) if table.is_result else table


def for_types(table: Dataset) -> Dataset:
    """For a format with types. A column keeps its kind unless that would lose something that was typed.

    Only those that became text, and those of a declared type, keep `as_read`.
    """
    columns = (
        _passed(table, every=False) if table.is_result else (replace(part, as_read=None) for part in table.columns)
    )
    return replace(table, columns=tuple(columns))


def _passed(table: Dataset, every: bool) -> Iterator[Column]:
    written = set()
    for column in with_whole_sources(table.columns):
        as_read = column.as_read
        if as_read is None:
            yield column
        elif as_read.heading:
            if as_read.heading not in written:
                written.add(as_read.heading)
                yield _text(unused_name(as_read.heading, table.names), as_read.cells)
        elif not _is_text(as_read.cells.type):
            yield _declared(column, as_read.cells)
        elif every or _loses_something(column, Spelled(as_read.cells).encoded()):
            yield _text(column.name, as_read.cells)
        else:
            yield replace(column, as_read=None)


def _is_text(kind: pa.DataType) -> bool:
    return pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_dictionary(kind)


def _text(name: str, cells: pa.ChunkedArray) -> Column:
    return Column(name, "text", flags(cells.is_valid()), typed=cells).read_from(cells)


def _declared(column: Column, cells: pa.ChunkedArray) -> Column:
    """With any codes for missing values back in their cells."""
    if column.missing > cells.null_count and column.kind == "number" and not pa.types.is_temporal(cells.type):
        return Column.of_numbers(column.name, arrow.to_numpy(cells.cast(pa.string()).cast(pa.float64()))).read_from(
            cells
        )
    return column


def _loses_something(column: Column, cells: Spelled) -> bool:
    if column.kind not in _SAYS_MORE:
        typed = cells.typed.cast(pa.string())
        return not flags(pc.or_kleene(typed.is_null(), pc.equal(typed, column.as_text()))).all()
    is_mark = flags(pc.is_in(pc.utf8_trim_whitespace(cells.labels), arrow.strings(["", *MARKS])))
    if (matching(cells.labels, _SAYS_MORE[column.kind]) & ~is_mark).any():
        return True
    # Fewer values than spellings: some were not read, or two were read as one, like the versions 1.1 and 1.10.
    return len(np.unique(column.stored[~column.is_missing()])) < int(np.count_nonzero(~is_mark))
