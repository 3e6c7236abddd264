"""The regular step of a column of times."""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array, Flags, Floats
from workbench.models.tables.column import Column
from workbench.wording import counted, number

OFF_STEP = 0.02
"""By what share an interval may miss the step and still count as regular."""
_DAY = 86_400_000
_DURATIONS = (("week", 7 * _DAY), ("day", _DAY), ("hour", 3_600_000), ("minute", 60_000), ("second", 1000))
_USUAL_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class Clock:
    """Each step's time in ticks: the column's numbers, milliseconds, or months if `day_of_month` is set."""

    column: Column
    ticks: Floats
    step: float
    day_of_month: int | None = None

    def as_column(self, ticks: Floats) -> Column:
        if self.column.kind == "number":
            return Column.of_numbers(self.column.name, ticks)
        if self.day_of_month is None:
            return Column.of_dates(self.column.name, ticks.round().astype(np.int64))
        months = ticks.round().astype(np.int64).astype("datetime64[M]")
        last_days = (months + 1).astype("datetime64[D]") - 1
        return Column.of_dates(
            self.column.name, np.minimum(months.astype(last_days.dtype) + self.day_of_month, last_days)
        )

    def places(self, ticks: Floats) -> Floats:
        """On a plot's axis."""
        return ticks if self.column.kind == "number" else self.as_column(ticks).values.astype(np.int64) / 1000

    def step_text(self) -> str:
        if self.column.kind == "number":
            return number(self.step)
        if self.day_of_month is not None:
            return counted(self.step, "month") if self.step % 12 else counted(self.step / 12, "year")
        unit, size = next((entry for entry in _DURATIONS if self.step % entry[1] == 0), ("millisecond", 1))
        return counted(self.step / size, unit)


def clock_of(time: Column, times: Array, opens: Flags) -> Clock:
    """The step is the shortest interval that is common, or else the median one."""
    day = _day_of_month(times) if time.kind == "date" else None
    ticks = (times if day is None else times.astype("datetime64[M]")).astype(float)
    intervals = np.diff(ticks)[~opens[1:]]
    intervals = np.sort(intervals[intervals > 0])
    if not len(intervals):
        return Clock(time, ticks, 1.0 if time.kind == "number" or day is not None else _DAY, day)
    reach = int(_USUAL_SHARE * len(intervals))
    common = intervals[reach:] <= intervals[: len(intervals) - reach] * (1 + OFF_STEP)
    step = intervals[common.argmax() + reach // 2] if common.any() else intervals[len(intervals) // 2]
    return Clock(time, ticks, float(f"{step:.12g}"), day)


def _day_of_month(dates: Array) -> int | None:
    """Days after the first, if the dates all fall on one day of the month, or on the last of a month too short."""
    months = dates.astype("datetime64[M]")
    days = (dates - months).astype("timedelta64[ms]").astype(np.int64) / _DAY
    lengths = ((months + 1).astype("datetime64[D]") - months).astype(np.int64)
    day = int(days.max())
    return day if (days == np.minimum(day, lengths - 1)).all() else None
