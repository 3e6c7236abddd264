"""Which columns put a table's rows in order: those that the user chose, or else those that its roles name."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from workbench.analyses.tables.role_choices import OpenQuestionError
from workbench.analyses.tables.roles import check_cells, overridden, refuse_counts, role_column
from workbench.analyses.tables.time_columns import is_called_time, may_be_time
from workbench.arrays import Floats
from workbench.models.tables.cells.dates import dates_of_numbers
from workbench.models.tables.cells.periods import month_numbers
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.roles.clues import cell_codes, holds_whole_numbers, present_numbers, words
from workbench.models.tables.roles.role import Role
from workbench.models.tables.roles.series import find_series
from workbench.models.tables.roles.settling import with_entries
from workbench.models.tables.roles.times import find_time

_YEARS = (1600, 2200)


@dataclass(frozen=True, eq=False)
class Ordering:
    """`suspects` may hold the time, though the evidence is too weak to use them or to ask."""

    sequence: Column | None
    time: Column | None = None
    is_time_found: bool = False
    suspects: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


def ordering_of(
    table: Dataset, modelled: Collection[str], sequence_name: str | None, time_name: str | None
) -> Ordering:
    """The names are those of an analysis's own options: a column, `none`, or None for the table's role."""
    table = overridden(overridden(table, "subject", sequence_name, "sequence"), "time", time_name, "time")
    refuse_counts(table, "A sequence", modelled)
    check_cells(table, modelled)
    free = [column for column in table.columns if column.name not in modelled]
    is_settled = any(role.is_settled_by_user for role in table.roles.about("time"))
    time = role_column(table, "time", modelled)
    sequence = role_column(table, "subject", modelled)
    has_own_sequence = sequence_name is not None
    if sequence is None and free and not table.roles.is_declined("subject"):
        sequence = role_column(
            with_entries(table, find_series(free, time if is_settled else None)), "subject", modelled
        )
        has_own_sequence = sequence is not None
    notes: tuple[str, ...] = ()
    if sequence is not None and sequence_name is None:
        way_out = "To treat all rows as one, change “Separate sequences by” (--group none)."
        notes = (f"Each “{sequence.name}” is a sequence of its own. {way_out}",)
    if is_settled:
        return Ordering(sequence, time and _on_calendar(time, free), notes=notes)
    if free and (time is None or has_own_sequence):
        time = next((table.column(role.column) for role in find_time(free, sequence)), None)
    suspects = [column for column in free if column is not sequence and may_be_time(column)]
    if time is not None:
        return Ordering(sequence, _on_calendar(time, free), True, (time.name,), notes)
    if shuffling := [column for column in suspects if _could_reorder(column, sequence)]:
        reason = "the rows are not in that order"
        raise OpenQuestionError(table, [Role("time", column.name, "asked", reason) for column in shuffling[:3]])
    return Ordering(sequence, suspects=tuple(column.name for column in suspects), notes=notes)


def _could_reorder(column: Column, sequence: Column | None) -> bool:
    if not is_called_time(column) or column.missing > len(column) / 2:
        return False
    # Days of the week or of the month come round again.
    if column.kind == "number" and cell_codes(column)[1] < len(column) / 2 and "day" in words(column.name):
        return False
    rows = np.flatnonzero(~column.is_missing())
    owners = np.zeros(len(rows)) if sequence is None else cell_codes(sequence)[0][rows]
    order = np.argsort(owners, kind="stable")
    times = column.stored[rows[order]]
    return bool(((times[1:] < times[:-1]) & (np.diff(owners[order]) == 0)).any())


def _on_calendar(time: Column, others: Collection[Column]) -> Column:
    """Numbers such as 20230131 and 202301 are dates, and so is a year beside its month or quarter."""
    if not holds_whole_numbers(time) or not len(numbers := present_numbers(time)):
        return time
    days = time.stored
    if _are_years(numbers) and (months := _months_among(others)) is not None:
        days = time.stored * 10_000 + months * 100 + 1
    elif _are_years(numbers // 100):
        days = time.stored * 100 + 1
    elif not _are_years(numbers // 10_000):
        return time
    dates = Column.of_dates(time.name, dates_of_numbers(days))
    return dates if dates.missing == time.missing else time


def _are_years(numbers: Floats) -> bool:
    return bool(_YEARS[0] <= numbers.min() and numbers.max() <= _YEARS[1])


def _months_among(columns: Collection[Column]) -> Floats | None:
    """Each row's month of the year, from 1, if no column is finer than that."""
    named = {words(column.name)[0]: column for column in columns if words(column.name)}
    if "day" in named or "week" in named:
        return None
    for unit, months in (("month", 1), ("quarter", 3)):
        if unit in named and named[unit].kind in ("number", "category"):
            codes, labels = named[unit].categories()
            return (np.append(month_numbers(labels), np.nan)[codes] - 1) * months + 1
    return None
