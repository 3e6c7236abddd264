"""Decides what a column of typed cells holds."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa

from workbench.arrays import Array, Flags
from workbench.models.tables import arrow
from workbench.models.tables.cells.codes import named_as_codes
from workbench.models.tables.cells.dates import (
    NOT_A_DATE,
    dates_of_numbers,
    looks_like_date,
    order_conflict,
    read_dates,
)
from workbench.models.tables.cells.durations import may_hold_durations, read_durations
from workbench.models.tables.cells.labels import MARKS_AMONG_LABELS, read_labels, without_marks
from workbench.models.tables.cells.limits import are_bands, are_labels, looks_like_limit, read_with_limits
from workbench.models.tables.cells.numbers import are_codes, may_hold_numbers, plain_numbers, read_numbers
from workbench.models.tables.cells.periods import holds_periods
from workbench.models.tables.cells.spelled import Conventions, Remarks, Spelled, flags
from workbench.models.tables.censoring import GAP, Bounds
from workbench.models.tables.column import Column, Kind
from workbench.wording import counted

MARKS = (
    *MARKS_AMONG_LABELS,
    *("na", "N/a", "n.a.", "N.A.", "NAN", "null", "Null", "<NA>", "NaT", "\\N", "-", "--", "–", "—", ".", ".."),
    *("#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"),
)
_STRAY_SHARE = 0.05
_FEW_VALUES = 10
_NAME_OF_DATES = re.compile(r"(^|[\W_])(date|day|when|dob)($|[\W_])", re.IGNORECASE)


def interpret(
    name: str, typed: pa.ChunkedArray, given: Conventions, kind: Kind | None = None
) -> tuple[Column, Remarks]:
    """The column keeps its cells as typed, whatever they are read as."""
    cells, remarks = Spelled(typed), Remarks()
    if kind == "date" or (kind is None and (any(map(looks_like_date, cells.sample)) or holds_periods(name, cells))):
        column, remarks = _date_column(name, cells, given, kind is not None)
        if column:
            return column, remarks
    if kind in (None, "number") and (column := _duration_column(name, cells, given, kind is not None, remarks)):
        return column, remarks
    may_be_number = kind == "number" or (
        kind is None and (may_hold_numbers(cells) or any(map(looks_like_limit, cells.sample)))
    )
    number = _number_column(name, cells, given, kind is not None, remarks) if may_be_number else None
    return read_labels(name, cells, kind, given, remarks) if number is None else number, remarks


def retyped(column: Column, kind: Kind, given: Conventions) -> tuple[Column, Remarks]:
    """Reads the cells again as they were typed, so that a change of kind and back loses nothing."""
    typed = column.as_text() if column.typed is None else column.typed
    if kind in ("category", "text") and given.missing is None:
        unread = typed.filter(arrow.from_numpy(column.is_missing()))
        gaps = unread.cast(pa.string()).drop_null().unique().to_pylist()
        given = replace(given, missing=tuple(mark for gap in gaps if (mark := gap.strip()) in MARKS))
    read, remarks = interpret(column.name, typed, given, kind)
    return read.made_from(column), remarks


def with_limits_read(column: Column) -> Column:
    """Text that a typed format declares stays text, unless it is numbers with limits, which have no type there."""
    if column.typed is None or not any(map(looks_like_limit, Spelled(column.typed).sample)):
        return column
    read, remarks = interpret(column.name, column.typed, Conventions())
    if read.limits is None or read.missing != column.missing:
        return column
    return read if read.limits.is_unstated().any() or not remarks.questions else column


def _duration_column(name: str, cells: Spelled, given: Conventions, forced: bool, remarks: Remarks) -> Column | None:
    if not may_hold_durations(cells.sample):
        return None
    tentative = Remarks()
    labels = without_marks(cells.labels, MARKS if given.missing is None else given.missing, tentative)
    lengths = read_durations(name, labels, forced, tentative)
    if lengths is None:
        return None
    strays = np.isnan(lengths) & flags(labels.is_valid())
    if not _accept(name, "number", cells, lengths, strays, given, forced, tentative):
        return None
    remarks.notes += tentative.notes
    remarks.questions += tentative.questions
    remarks.marks = tentative.marks
    return Column(name, "number", cells.for_rows(lengths, np.nan), typed=cells.typed, unit=tentative.unit)


def _number_column(name: str, cells: Spelled, given: Conventions, forced: bool, remarks: Remarks) -> Column | None:
    tentative = Remarks()
    limits = None
    numbers = plain_numbers(cells.labels, given) if given.missing is None else None
    if numbers is None:
        labels = without_marks(cells.labels, MARKS if given.missing is None else given.missing, tentative)
        numbers, limits = read_with_limits(name, cells, labels, given, tentative, forced)
        strays = np.isnan(numbers) & flags(labels.is_valid())
        # Among a few values, a word such as “high” is one more level and no slip.
        has_levels = strays.any() and len(labels) <= _FEW_VALUES
        if limits is not None and not forced and (has_levels or are_labels(limits, labels)):
            return None
        if not _accept(name, "number", cells, numbers, strays, given, forced, tentative):
            remarks.notes += tentative.questions[-1:] if _mostly(cells, numbers, strays) else []
            return None
    may_be_codes = not forced and limits is None and not tentative.unit
    if may_be_codes and not tentative.questions and named_as_codes(name, numbers, len(cells.typed)):
        return _code_column(name, cells, numbers, tentative.marks, remarks)
    if not forced and limits is None and are_codes(name, cells, numbers, given, remarks):
        return None
    if not forced and _NAME_OF_DATES.search(name) and _may_be_serial_dates(numbers[~np.isnan(numbers)]):
        remarks.notes.append(f"“{name}” may hold a spreadsheet's serial dates. If so, set its kind to date.")
    remarks.notes += tentative.notes
    remarks.questions += tentative.questions
    remarks.marks, remarks.decimal = tentative.marks, tentative.decimal
    column = Column(name, "number", cells.for_rows(numbers, np.nan), typed=cells.typed, unit=tentative.unit)
    return column if limits is None else _with_limits(column, cells, limits, given, remarks)


def _code_column(name: str, cells: Spelled, numbers: Array, marks: list[str], remarks: Remarks) -> Column:
    """Read as numbers first, so that 1 and 1.0 are one code and a dash is a gap."""
    codes, states = Column(name, "number", cells.for_rows(numbers, np.nan), typed=cells.typed).categories()
    remarks.notes.append(
        f"“{name}” was read as codes of categories. If its numbers are amounts, set its kind to number."
    )
    remarks.marks = marks
    return replace(Column.of_categories(name, codes, [state.removesuffix(".0") for state in states]), typed=cells.typed)


def _with_limits(column: Column, cells: Spelled, limits: Bounds, given: Conventions, remarks: Remarks) -> Column:
    """`limits` are by label."""
    banded = are_bands(limits)
    # Of the bands 10–20 and 20–30, the second holds 20.
    strict = limits.strict | (
        banded & limits.is_limit() & (limits.lower > -np.inf) & np.isin(limits.upper, limits.lower)
    )
    by_row = Bounds(limits.lower, limits.upper, strict)
    if cells.codes is not None:
        by_row = Bounds.stacked([by_row, GAP]).take(cells.codes.astype(np.intp))
    if (unstated := limits.is_unstated()).any():
        row = cells.first_row(unstated)
        remarks.questions.append(
            f"In “{column.name}”, “{cells.cell(row)}” ({given.place(row)}) was read as beyond a limit that is not "
            "stated. If it means that there is no data, list it among the missing-value marks."
        )
    if not banded and (stated := limits.is_limit() & ~unstated).any():
        row = cells.first_row(stated)
        count = counted(int(cells.counts[stated].sum()), "limit or range", "limits or ranges")
        remarks.notes.append(
            f"“{column.name}” has {count} among its numbers, such as “{cells.cell(row)}” ({given.place(row)})."
        )
    return replace(column, limits=by_row, banded=banded)


def _date_column(name: str, cells: Spelled, given: Conventions, forced: bool) -> tuple[Column | None, Remarks]:
    remarks = Remarks()
    labels = without_marks(cells.labels, MARKS if given.missing is None else given.missing, remarks)
    dates = read_dates(name, cells, labels, given, remarks)
    if forced and np.isnat(dates).all():
        dates = dates_of_numbers(read_numbers(name, cells, labels, given, remarks))
    strays = np.isnat(dates) & flags(labels.is_valid())
    accepted = _accept(name, "date", cells, dates, strays, given, forced, remarks)
    conflict = order_conflict(name, cells, labels, dates, given, remarks.date_order) if strays.any() else None
    if not accepted:
        remarks = Remarks()
        remarks.questions += [f"{conflict} The column was kept as typed; correct the file."] if conflict else []
        return None, remarks
    if conflict:
        unread = counted(int(cells.counts[strays].sum()), "cell")
        remarks.questions[-1] = (
            f"{conflict} Reading them {str(remarks.date_order).replace('-', ' ')} leaves {unread} missing; correct "
            "the file, or set the date order."
        )
    return Column(name, "date", cells.for_rows(dates, NOT_A_DATE), typed=cells.typed), remarks


def _accept(
    name: str,
    kind: Kind,
    cells: Spelled,
    values: Array,
    strays: Flags,
    given: Conventions,
    forced: bool,
    remarks: Remarks,
) -> bool:
    """Whether the cells that are not of this kind are few enough to be slips. Says where they are."""
    read = ~np.isnan(values)
    if not strays.any():
        return forced or bool(read.any()) or set(remarks.marks) <= set(MARKS_AMONG_LABELS)
    bad, good = int(cells.counts[strays].sum()), int(cells.counts[read].sum())
    few = bad == 1 or (bad <= max(2, _STRAY_SHARE * good) and len(np.unique(values[read])) > _FEW_VALUES)
    accepted = forced or (few and good >= 3)
    row = cells.first_row(strays)
    others = f" and {counted(bad - 1, 'other cell')} are not {kind}s" if bad > 1 else f" is not a {kind}"
    outcome = f"{'They count' if bad > 1 else 'It counts'} as missing; correct the file, or set the column's kind."
    remarks.questions.append(
        f"In “{name}”, “{cells.cell(row)}” ({given.place(row)}){others}. "
        + (outcome if accepted else f"The column was kept as typed; set its kind to {kind} to treat them as missing.")
    )
    return accepted


def _mostly(cells: Spelled, values: Array, strays: Flags) -> bool:
    read = ~np.isnan(values)
    return cells.counts[read].sum() > cells.counts[strays].sum() > 0 and len(np.unique(values[read])) > _FEW_VALUES


def _may_be_serial_dates(numbers: Array) -> bool:
    return len(numbers) > 0 and 25_000 < numbers.min() <= numbers.max() < 60_000
