"""Compares a column with a value that the user typed."""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.arrays import Flags, Floats
from workbench.errors import InputError
from workbench.models.matching import match_names
from workbench.models.tables import arrow
from workbench.models.tables.cells.kinds import interpret
from workbench.models.tables.cells.spelled import Conventions, flags
from workbench.models.tables.censoring import Bounds
from workbench.models.tables.column import Column
from workbench.models.tables.limit_arithmetic import COMPARISONS
from workbench.typed_numbers import typed_number
from workbench.wording import counted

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
    number = reading(value, column.unit)
    return None if number is None or number.is_limit().any() else float(number.lower[0])


def day_number(text: str) -> float | None:
    """None unless the text is a date that can be read in one way only."""
    column, remarks = interpret("", pa.chunked_array([arrow.strings([text])]), Conventions())
    return float(magnitudes(column)[0]) if column.kind == "date" and not remarks.questions else None


def equal_to(column: Column, value: str) -> Flags:
    if column.kind == "text":
        cells = pc.utf8_lower(pc.utf8_trim_whitespace(column.as_text()))
        return flags(pc.equal(cells, arrow.string(value.strip().lower())))
    if column.limits is not None:
        return _same_reading(column.limits, reading(value, column.unit))
    wanted = magnitude(column, value)
    return np.zeros(len(column), dtype=bool) if wanted is None else magnitudes(column) == wanted


def _same_reading(limits: Bounds, wanted: Bounds | None) -> Flags:
    if wanted is None:
        return np.zeros(len(limits), dtype=bool)
    same_lower = np.isclose(limits.lower, wanted.lower, rtol=0, atol=0, equal_nan=True)
    return same_lower & np.isclose(limits.upper, wanted.upper, rtol=0, atol=0, equal_nan=True)


def reading(text: str, unit: str = "") -> Bounds | None:
    """One row: a number or a limit as it would be read in a file. It may have this `unit`, but no other."""
    with suppress(ValueError):
        return Bounds.exactly(np.array([float(typed_number(text.replace(unit, "")))]))
    # The plain number beside it shows that a letter such as U is no unit.
    for cells in ([text, "0"], [text]):
        column = interpret("", pa.chunked_array([arrow.strings(cells)]), Conventions(), "number")[0]
        if not column.is_missing()[0] and column.unit in ("", unit):
            return column.as_bounds().take(slice(1))
    return None


def compared(column: Column, compare: np.ufunc, value: str) -> Floats | None:
    """1 for yes, 0 for no and NaN where it is not known; None if the value is not of the column's kind."""
    if column.limits is None:
        wanted = magnitude(column, value)
        return None if wanted is None else np.where(column.is_missing(), np.nan, compare(magnitudes(column), wanted))
    if (limit := reading(value, column.unit)) is None:
        return None
    if not limit.is_limit().any():
        return COMPARISONS[compare](column.stated_bounds(), limit)
    # A limit or a band names its cells, as a state does.
    same = equal_to(column, value)
    if compare in (np.equal, np.not_equal):
        return np.where(column.is_missing(), np.nan, compare(same, True))
    return np.where(same, compare(0, 0), COMPARISONS[compare](column.stated_bounds(), limit))


def open_note(columns: Iterable[Column], unknown: Flags) -> str:
    """A sentence, with a space before it, if limits in these columns may be why an answer is `unknown`."""
    for column in columns:
        if (rows := unknown & column.is_limit()).any():
            count = counted(int(rows.sum()), "row")
            return f" A limit leaves the answer open in {count}, from {column.first_cell(rows)} on."
    return ""


def containing(column: Column, text: str) -> Flags:
    """Rows whose cell, as shown, has the text in it, in any case."""
    if column.kind == "category":
        return np.array([*(text.casefold() in state.casefold() for state in column.states), False])[column.values]
    if column.kind != "text" and column.limits is None and set(text.lower()) - set("0123456789+-.:etinf"):
        return np.zeros(len(column), dtype=bool)
    return flags(pc.match_substring(column.as_text(), text, ignore_case=True))
