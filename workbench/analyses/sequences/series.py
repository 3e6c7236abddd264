"""The values along a timeline, and the datasets and plots that are made along one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from workbench import limits
from workbench.analyses.sequences.timeline import Timeline
from workbench.analyses.settings import REQUIRED, Settings, option
from workbench.arrays import Floats, Integers
from workbench.errors import InputError
from workbench.models.figures.figure import Axis
from workbench.models.result import Table
from workbench.models.tables.column import Column, recoded
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.row_set import RowSet
from workbench.wording import counted, unused_name

PREVIEW_STEPS = 1500
_USUAL_HORIZON = 10
_LARGEST_VALUE = 1e50
_MOST_LISTED_STEPS = 60


class ColumnSettings(Settings):
    columns: tuple[str, ...] = option(REQUIRED, "Columns", "What was measured at each step.", columns=())


class ForecastSettings(Settings):
    forecast: int | None = option(
        None, "Steps to forecast",
        f"How far past the end to look. Automatic is {_USUAL_HORIZON} steps or a whole season, for a single sequence.",
        ge=0, le=100_000, blank="Automatic",
    )  # fmt: skip
    confidence: float = option(
        0.95, "Intervals", "The share of outcomes that a band or an interval should hold.",
        ge=0.01, le=0.999999, percent=True, advanced=True,
    )  # fmt: skip

    def horizon(self, timeline: Timeline, period: float = 0) -> int:
        usual = max(_USUAL_HORIZON, round(period)) if len(timeline.firsts) == 1 else 0
        horizon = usual if self.forecast is None else self.forecast
        limits.SEQUENCE_STEPS.check(horizon * len(timeline.firsts), "The forecast", "Forecast fewer steps.")
        return horizon


@dataclass(frozen=True, eq=False)
class Series:
    """`values` has shape (columns, steps), NaN in gaps. With `categories`, they are numbers of those labels."""

    timeline: Timeline
    names: tuple[str, ...]
    values: Floats
    categories: tuple[tuple[str, ...], ...] = ()

    def head(self, steps: int) -> "Series":
        return replace(self, timeline=self.timeline.head(steps), values=self.values[:, :steps].copy())

    @cached_property
    def observed_steps(self) -> int:
        return int(np.count_nonzero(~np.isnan(self.values).all(axis=0)))

    def gaps_note(self) -> str:
        gaps = int(np.count_nonzero(np.isnan(self.values)))
        return f" Gaps ({counted(gaps, 'value')}) are assumed to be missing at random." if gaps else ""

    def row_ids(self) -> Integers:
        ids, rows = self.timeline.table.row_ids(), self.timeline.rows
        return ids if rows is None else ids[rows[rows >= 0]]

    @cached_property
    def x(self) -> Floats:
        """Where each step lies on a plot: at its time, unless several sequences lie end to end."""
        clock = self.timeline.clock
        return clock.places(clock.ticks) if clock and self._is_timed else np.arange(1.0, len(self.timeline) + 1)

    @property
    def _is_timed(self) -> bool:
        return self.timeline.clock is not None and len(self.timeline.firsts) == 1

    def x_ahead(self, horizon: int) -> Floats:
        clock, ahead = self.timeline.clock, np.arange(1, horizon + 1)
        return clock.places(clock.ticks[-1] + clock.step * ahead) if clock and self._is_timed else self.x[-1] + ahead

    def x_axis(self, horizon: int) -> Axis:
        first, last = float(self.x[0]), float(self.x_ahead(horizon)[-1] if horizon else self.x[-1])
        ends = (first, last) if last > first else None
        if (clock := self.timeline.clock) and self._is_timed:
            is_whole = clock.step >= 1 and clock.step % 1 == 0
            style: Any = "date" if clock.column.kind == "date" else "whole" if is_whole else "number"
            return Axis(clock.column.name, style=style, limits=ends)
        return Axis(
            "Step" if len(self.timeline.firsts) == 1 else "Step (sequences end to end)", style="whole", limits=ends
        )

    def dataset(self, purpose: str, made: Sequence[Column], trained_on: RowSet | None) -> Dataset:
        """The steps with these new columns. Other columns come along if no skipped time had to be added."""
        table, rows = self.timeline.table, self.timeline.rows
        if rows is None or rows.min() >= 0:
            base = table if rows is None else table.take(rows)
        else:
            base = self._with_skipped_times(rows)
        columns = _named_apart([*base.columns, *(replace(column, trained_on=trained_on) for column in made)])
        return Dataset(
            f"{table.name} {purpose}", columns, origin=base.origin, positions=base.positions, settled=base.settled
        )

    def _with_skipped_times(self, rows: Integers) -> Dataset:
        timeline, table = self.timeline, self.timeline.table
        assert timeline.clock is not None
        latest_rows = rows[np.maximum.accumulate(np.arange(len(rows)) * (rows >= 0))]
        columns = [] if timeline.sequence is None else [timeline.sequence.take(latest_rows)]
        columns += [timeline.clock.as_column(timeline.clock.ticks), *self.columns_of(self.values)]
        # Skipped times take ids below the table's own, which no row has.
        positions = np.where(rows >= 0, table.row_ids()[rows] - table.origin, -np.cumsum(rows < 0, dtype=np.int64))
        return Dataset(table.name, tuple(columns), origin=table.origin, positions=positions)

    def columns_of(self, values: Floats) -> list[Column]:
        return value_columns(self.names, self.categories, values)

    def forecast_dataset(self, horizon: int, made: Sequence[Column]) -> Dataset:
        timeline = self.timeline
        lasts, ahead = np.repeat(timeline.lasts, horizon), np.tile(np.arange(1.0, horizon + 1), len(timeline.lasts))
        columns = [] if timeline.sequence is None else [timeline.sequence.take(timeline.row_of(lasts))]
        if clock := timeline.clock:
            columns.append(clock.as_column(clock.ticks[lasts] + clock.step * ahead))
        columns += [Column.of_numbers("Steps ahead", ahead), *made]
        return Dataset(f"{timeline.table.name} forecast", _named_apart(columns))

    def forecast_tables(self, forecast: Dataset | None) -> list[Table]:
        """The first steps of a single sequence's forecast, to be read in the result itself."""
        if forecast is None or len(self.timeline.firsts) > 1:
            return []
        steps = min(forecast.rows, _MOST_LISTED_STEPS)
        title = "Forecast" + f" (the first {steps} of {forecast.rows:,} steps)" * (steps < forecast.rows)
        rows = tuple(tuple(column.shown(step) for column in forecast.columns) for step in range(steps))
        return [Table(title, tuple(forecast.names), rows)]


def value_columns(names: Sequence[str], categories: Sequence[Sequence[str]], values: Floats) -> list[Column]:
    if not categories:
        return [Column.of_numbers(name, column) for name, column in zip(names, values, strict=True)]
    return list(map(Column.of_categories, names, np.nan_to_num(values, nan=-1), categories))


def _named_apart(columns: Sequence[Column]) -> tuple[Column, ...]:
    named: list[Column] = []
    for column in columns:
        name = unused_name(column.name, (other.name for other in named))
        named.append(column if name == column.name else replace(column, name=name))
    return tuple(named)


def chosen_columns(table: Dataset, names: Sequence[str], field: str = "columns") -> list[Column]:
    if not names:
        raise InputError("Choose at least one column.", field)
    columns = list({(column := table.column(name, field)).name: column for name in names}.values())
    limits.SEQUENCE_COLUMNS.check(len(columns), "The choice of columns", "Choose fewer.")
    return columns


def number_series(timeline: Timeline, columns: Sequence[Column], counts: bool = False) -> Series:
    for column in columns:
        if column.kind != "number":
            raise InputError(f"“{column.name}” does not hold numbers. Choose number columns.", "columns")
        column.refuse_limits("columns")
        _refuse(
            column, np.abs(column.values) > _LARGEST_VALUE, "is too large to work with. Correct or empty that cell."
        )
        if counts:
            problem = "is not a count. Poisson emissions need whole numbers from 0 up; choose Gaussian instead."
            _refuse(column, (column.values < 0) | (np.floor(column.values) < column.values), problem)
    values = np.array([timeline.spread(column.values, np.nan) for column in columns])
    return Series(timeline, tuple(column.name for column in columns), values)


def _refuse(column: Column, bad: np.ndarray, problem: str) -> None:
    if bad.any():
        row = int(bad.argmax())
        raise InputError(f"{column.cell(row)} in data row {row + 1:,} of “{column.name}” {problem}", "columns")


def step_codes(timeline: Timeline, column: Column) -> tuple[Integers, tuple[str, ...]]:
    """Each step's category, -1 in a gap, among the categories that occur."""
    codes, labels = column.categories()
    codes = timeline.spread(codes, -1)
    occurs = np.bincount(codes[codes >= 0], minlength=len(labels)) > 0
    limits.SEQUENCE_CATEGORIES.check(occurs.sum(), f"“{column.name}”", "Group its values, or choose another column.")
    kept = tuple(label for label, present in zip(labels, occurs, strict=True) if present)
    return recoded(codes, np.cumsum(occurs) - 1), kept


def category_series(timeline: Timeline, columns: Sequence[Column]) -> Series:
    codes, categories = zip(*(step_codes(timeline, column) for column in columns), strict=True)
    values = np.array([np.where(column < 0, np.nan, column) for column in codes])
    return Series(timeline, tuple(column.name for column in columns), values, categories)


def check_varies(series: Series) -> None:
    for name, column in zip(series.names, series.values, strict=True):
        if np.isnan(column).all():
            raise InputError(f"“{name}” is empty. Choose another column.", "columns")
        if np.nanmin(column) == np.nanmax(column):
            raise InputError(f"“{name}” never changes, so there is nothing to learn. Choose another column.", "columns")
        if np.nanmax(column) - np.nanmin(column) < 1 / _LARGEST_VALUE:
            raise InputError(f"The values of “{name}” are too small to work with. Use a smaller unit.", "columns")
