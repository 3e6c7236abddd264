"""Lays a table's rows out as steps: sequence after sequence, in time order, with skipped times as gaps."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from workbench import limits
from workbench.analyses.sequences.clock import OFF_STEP, Clock, clock_of, clock_with
from workbench.analyses.sequences.ordering import Ordering, ordering_of
from workbench.analyses.settings import Settings, option
from workbench.analyses.tables.role_choices import NONE
from workbench.arrays import Array, Flags, Integers
from workbench.errors import InputError
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.roles.times import MOST_STEPS_A_ROW
from workbench.models.temporal.step_length import StepLength
from workbench.wording import counted, quoted

_MOST_REPEATS = 0.05
"""The share of a found time's rows that may repeat a time, as slips, if it is to set the steps."""
_MOSTLY = 0.9
_ROWS_INSTEAD = "To take the rows as they stand, set “Steps” to row order (--spacing rows)."
_EVENTS_INSTEAD = "If each row is simply the next event, set “Steps” to one a row."


class OrderSettings(Settings):
    time: str | None = option(
        None,
        "Time",
        "The column to order the rows by, or none.",
        columns=("number", "date"),
        blank="The table's Time, if any",
        metavar="COLUMN",
        role="time",
    )
    sequence: str | None = option(
        None,
        "Separate sequences by",
        "A column that says which sequence, such as which customer, a row belongs to, or none.",
        columns=(),
        blank="The table's Subject, if any",
        metavar="COLUMN",
        role="subject",
    )
    spacing: Literal["regular", "events", "rows"] = option(
        "regular", "Steps", "With regular times, a skipped time is a gap; with events, the time only gives the order.",
        choices={"regular": "Regular times, with gaps", "events": "One a row (events)", "rows": "Row order, no time"},
    )  # fmt: skip


@dataclass(frozen=True, eq=False)
class Timeline:
    """`rows` has each step's row, or -1 for a skipped time; it is None if the rows are the steps as they stand."""

    table: Dataset
    rows: Integers | None
    opens: Flags
    sequence: Column | None = None
    clock: Clock | None = None
    warnings: tuple[str, ...] = ()
    found_time: str = ""
    is_even: bool = True
    repeats: int = 0

    def __len__(self) -> int:
        return len(self.opens)

    @cached_property
    def firsts(self) -> Integers:
        return np.flatnonzero(self.opens)

    @cached_property
    def lasts(self) -> Integers:
        return np.append(self.firsts[1:], len(self)) - 1

    def row_of(self, steps: Integers) -> Integers:
        return steps if self.rows is None else self.rows[steps]

    def taken_rows(self) -> Integers:
        return self.row_of(np.arange(len(self)))

    def spread(self, cells: Array, gap: float) -> Array:
        """A column's cells, one for each step."""
        return cells[: len(self)] if self.rows is None else np.append(cells, np.array(gap, cells.dtype))[self.rows]

    def head(self, steps: int) -> "Timeline":
        clock = self.clock and replace(self.clock, ticks=self.clock.ticks[:steps])
        return replace(
            self, rows=None if self.rows is None else self.rows[:steps], opens=self.opens[:steps], clock=clock
        )

    def spacing(self) -> str:
        """What a step stands for, as a sentence."""
        if self.clock is None:
            return "Each row is a step, with no gaps between them."
        return f"Each step adds {self.clock.step_text()} to “{self.clock.column.name}”."

    def summary(self) -> str:
        sequences = f" in {counted(len(self.firsts), 'sequence')}" if len(self.firsts) > 1 else ""
        return counted(len(self), "step") + sequences + f" with “{self.found_time}” as the time" * bool(self.found_time)


def lay_out(
    table: Dataset, settings: OrderSettings, modelled: Iterable[Column], length: StepLength | None = None
) -> Timeline:
    """A column that is `modelled` is taken for the time or the subject only if the user says so.

    A step is as long as the table suggests, unless a `length` is given for its kind of time.
    """
    if not table.rows:
        raise InputError(f"“{table.name}” has no rows. Choose another table.")
    limits.SEQUENCE_STEPS.check(table.rows, f"“{table.name}”", "Use fewer rows.")
    if settings.time not in (None, NONE) and settings.spacing == "rows":
        raise InputError("Row order uses no time. Leave “Time” automatic, or choose other steps.", "spacing")
    time = NONE if settings.spacing == "rows" else settings.time
    ordering = ordering_of(table, [column.name for column in modelled], settings.sequence, time)
    if length and ordering.time and (ordering.time.kind == "number") == (length.unit == "numbers"):
        timeline = _along(table, ordering.time, ordering.sequence, settings, length=length)
    elif ordering.is_time_found or ordering.suspects:
        timeline = _along_found_time(table, ordering, settings)
    else:
        timeline = _along(table, ordering.time, ordering.sequence, settings)
    return replace(timeline, warnings=(*ordering.notes, *timeline.warnings))


def _along_found_time(table: Dataset, ordering: Ordering, settings: OrderSettings) -> Timeline:
    """It sets the steps if it is regular and leaves few gaps. Otherwise it only puts the rows in order."""
    time = ordering.time
    plain = _along(table, None, ordering.sequence, settings)
    if time is not None:
        ordered = _along(table, time, ordering.sequence, settings.model_copy(update={"spacing": "events"}))
        timeline = ordered
        if settings.spacing == "regular" and ordered.repeats <= _MOST_REPEATS * table.rows:
            with suppress(InputError):
                regular = _along(table, time, ordering.sequence, settings, MOST_STEPS_A_ROW * table.rows)
                timeline = regular if regular.is_even else ordered
        is_reordered = not np.array_equal(
            ordered.taken_rows(), plain.taken_rows()[~time.is_missing()[plain.taken_rows()]]
        )
        is_stepped = timeline is not ordered or settings.spacing == "events"
        # Rows with no time are kept, in row order, only if they could account for every gap.
        has_other_gaps = np.count_nonzero(timeline.taken_rows() < 0) > time.missing
        if is_reordered or has_other_gaps or (is_stepped and not time.missing):
            is_plain = np.array_equal(timeline.taken_rows(), plain.taken_rows())
            how = "" if is_stepped else " Its steps are uneven, so it only puts the rows in order."
            notes = () if is_plain else (f"“{time.name}” was taken as the time.{how} {_ROWS_INSTEAD}",)
            return replace(timeline, found_time=time.name, warnings=(*notes, *timeline.warnings))
        if ordering.sequence is not None and not time.missing and not ordered.repeats:
            note = (
                f"The steps of “{time.name}” are uneven, so each row counts as one step and a skipped time leaves no "
                "gap. To round the times to even steps, choose it as “Time”."
            )
            return replace(plain, warnings=(*plain.warnings, note))
    note = (
        f"The rows were taken in their order, with no gaps between them, but {quoted(ordering.suspects)} "
        "may hold the time. If so, choose it as “Time”; if not, set “Steps” to row order (--spacing rows)."
    )
    return replace(plain, warnings=(*plain.warnings, note))


def _along(
    table: Dataset,
    time: Column | None,
    sequence: Column | None,
    settings: OrderSettings,
    most_steps: float = np.inf,
    length: StepLength | None = None,
) -> Timeline:
    rows, warnings = _placeable_rows(table, {"time": time, "sequence": sequence})
    owners = np.zeros(len(rows), dtype=np.int8) if sequence is None else _owners(sequence, rows)
    times = np.zeros(len(rows), dtype=np.int8) if time is None else time.values[rows]
    same = owners[1:] == owners[:-1]
    if (owners[1:] < owners[:-1]).any() or (same & (times[1:] < times[:-1])).any():
        # Where the newest rows come first, so do the newest of those that share a time.
        falls = np.count_nonzero(same & (times[1:] < times[:-1]))
        is_newest_first = falls > _MOSTLY * np.count_nonzero(same & (times[1:] != times[:-1]))
        order = np.lexsort((-rows if is_newest_first else rows, times, owners))
        rows, owners, times = rows[order], owners[order], times[order]
    timeline = Timeline(table, rows, np.append(True, owners[1:] != owners[:-1]), sequence, None, warnings)
    if time is not None:
        timeline = _with_repeats_noted(timeline, time, times)
        if settings.spacing == "regular":
            clock = clock_with(length, time, times) if length else clock_of(time, times, timeline.opens)
            timeline = _with_gaps(timeline, clock, most_steps)
    as_they_stand = len(timeline) == table.rows == len(rows) and (rows[1:] > rows[:-1]).all()
    return replace(timeline, rows=None) if as_they_stand else timeline


def _placeable_rows(table: Dataset, keys: dict[str, Column | None]) -> tuple[Integers, tuple[str, ...]]:
    usable, warnings = np.ones(table.rows, dtype=bool), []
    for field, column in keys.items():
        if column is None:
            continue
        lacking = ~np.isfinite(column.stored) if column.kind == "number" else column.is_missing()
        if lost := int(np.count_nonzero(lacking & usable)):
            first = (lacking & usable).argmax() + 1
            warnings.append(f"Left out {counted(lost, 'row')} with no “{column.name}”, from data row {first:,} on.")
        usable &= ~lacking
        if not usable.any():
            raise InputError(f"No row is left with a value in “{column.name}”. Choose another column.", field)
    return np.flatnonzero(usable), tuple(warnings)


def _owners(sequence: Column, rows: Integers) -> Integers:
    """Sequences are numbered in the order in which they first appear."""
    keys = (sequence.spellings()[0] if sequence.kind == "text" else sequence.sort_keys())[rows]
    changes = np.append(True, keys[1:] != keys[:-1])
    _, first_runs, inverse = np.unique(keys[changes], return_index=True, return_inverse=True)
    return first_runs[inverse][np.cumsum(changes) - 1]


def _with_repeats_noted(timeline: Timeline, time: Column, times: Array) -> Timeline:
    repeats = np.flatnonzero((times[1:] == times[:-1]) & ~timeline.opens[1:]) + 1
    if not len(repeats):
        return timeline
    row = int(timeline.row_of(repeats)[0])
    advice = "" if timeline.sequence else " If the table holds several sequences, choose the column that names them."
    warning = (
        f"Duplicate times in {counted(len(repeats), 'row')}, such as {time.cell(row)} in data row {row + 1:,}. "
        f"They were kept as steps of their own.{advice}"
    )
    return replace(timeline, warnings=(*timeline.warnings, warning), repeats=len(repeats))


def _with_gaps(timeline: Timeline, clock: Clock, most_steps: float) -> Timeline:
    exact = np.where(timeline.opens[1:], 1.0, np.diff(clock.ticks) / clock.step)
    strides, name, warnings = np.maximum(1, exact.round()), clock.column.name, list(timeline.warnings)
    if 1 + strides.sum() > most_steps:
        return replace(timeline, is_even=False)
    way_out = f"Look for a mistyped time in “{name}”, whose usual step is {clock.step_text()}. {_EVENTS_INSTEAD}"
    limits.SEQUENCE_STEPS.check(1 + strides.sum(), "With its skipped times, the series", way_out)
    irregular = np.flatnonzero((exact > 0) & (np.abs(exact - strides) > OFF_STEP * strides**0.5)) + 1
    if len(irregular):
        timeline = replace(timeline, is_even=False)
        row = int(timeline.row_of(irregular)[0])
        warnings.append(
            f"Irregular times in {counted(len(irregular), 'row')}, such as {clock.column.cell(row)} in data row "
            f"{row + 1:,}. Intervals were rounded to whole steps of {clock.step_text()}. {_EVENTS_INSTEAD}"
        )
    lengths = np.append(strides, 1).astype(np.intp)
    if (steps := int(lengths.sum())) == len(timeline):
        return replace(timeline, clock=clock, warnings=tuple(warnings))
    skipped = counted(steps - len(timeline), "skipped time")
    warnings.append(f"“{name}” goes in steps of {clock.step_text()}, with {skipped} kept as gaps.")
    places, rows, opens = np.cumsum(lengths) - lengths, np.full(steps, -1), np.zeros(steps, dtype=bool)
    rows[places], opens[places] = timeline.rows, timeline.opens
    ticks = np.repeat(clock.ticks, lengths) + clock.step * (np.arange(steps) - np.repeat(places, lengths))
    return replace(timeline, rows=rows, opens=opens, clock=replace(clock, ticks=ticks), warnings=tuple(warnings))
