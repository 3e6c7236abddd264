"""Compares a column with a value that the user typed."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.arrays import Flags, Floats
from workbench.errors import InputError
from workbench.models.matching import match_names
from workbench.models.tables import arrow
from workbench.models.tables.cells.kinds import interpret
from workbench.models.tables.cells.spelled import Conventions, flags
from workbench.models.tables.column import Column
from workbench.typed_numbers import typed_number

_MILLISECONDS_A_DAY = 86_400_000


def magnitudes(column: Column) -> Floats:
    """Numbers as they are, dates as days since 1970, and states by their place in the order."""
    if column.kind == "number":
        return column.values
    if column.kind == "text":
        raise InputError(f"“{column.name}” is text, which has no order. Change its kind first.")
    scale = _MILLISECONDS_A_DAY if column.kind == "date" else 1
    return np.where(column.is_missing(), np.nan, column.values.astype(np.int64) / scale)


def magnitude(column: Column, value: str) -> float | None:
    """The typed value on the scale of `magnitudes`, if it is of the column's kind."""
    if column.kind == "category":
        state = match_names([value], column.states).get(value)
        return None if state is None else column.states.index(state)
    if column.kind == "date":
        return day_number(value)
    try:
        return float(typed_number(value))
    except ValueError:
        return None


def day_number(text: str) -> float | None:
    """None unless the text is a date that can be read in one way only."""
    column, remarks = interpret("", pa.chunked_array([arrow.strings([text])]), Conventions())
    return float(magnitudes(column)[0]) if column.kind == "date" and not remarks.questions else None


def equal_to(column: Column, value: str) -> Flags:
    if column.kind == "text":
        cells = pc.utf8_lower(pc.utf8_trim_whitespace(column.as_text()))
        return flags(pc.equal(cells, arrow.string(value.strip().lower())))
    wanted = magnitude(column, value)
    return np.zeros(len(column), dtype=bool) if wanted is None else magnitudes(column) == wanted


def containing(column: Column, text: str) -> Flags:
    """Rows whose cell, as shown, has the text in it, in any case."""
    if column.kind == "category":
        return np.array([*(text.casefold() in state.casefold() for state in column.states), False])[column.values]
    if column.kind != "text" and set(text.lower()) - set("0123456789+-.:etinf"):
        return np.zeros(len(column), dtype=bool)
    return flags(pc.match_substring(column.as_text(), text, ignore_case=True))
