"""The regular step of a column of times. Among dates it is a step of the calendar."""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array, Flags, Floats, Integers
from workbench.models.tables.column import Column
from workbench.models.temporal.step_length import StepLength
from workbench.wording import counted, number

OFF_STEP = 0.02
"""By what share an interval may miss the step and still count as regular."""
_HOUR = 3_600_000
_DAY = 24 * _HOUR
_YEAR = 365.25 * _DAY
_DURATIONS = (("week", 7 * _DAY), ("day", _DAY), ("hour", _HOUR), ("minute", 60_000), ("second", 1000))
_USUAL_SHARE = 0.1
_LAST_DAY = 30
_DAYS_ASTRAY = 6
"""How far apart within their months monthly dates may lie, as first Mondays and last working days do."""


@dataclass(frozen=True, eq=False)
class Clock:
    """Each step's time in ticks: the column's numbers, milliseconds, or months if `day_of_month` is set.

    Months stand for that many days after their first, and `time_of_day` milliseconds.
    """

    column: Column
    ticks: Floats
    step: float
    day_of_month: int | None = None
    time_of_day: int = 0

    @property
    def step_length(self) -> StepLength:
        if self.column.kind == "number":
            return StepLength(self.step, "numbers")
        return StepLength(self.step, "milliseconds" if self.day_of_month is None else "months")

    def as_column(self, ticks: Floats) -> Column:
        if self.column.kind == "number":
            return Column.of_numbers(self.column.name, ticks)
        if self.day_of_month is None:
            return Column.of_dates(self.column.name, ticks.round().astype(np.int64))
        months = ticks.round().astype(np.int64).astype("datetime64[M]")
        last_days = (months + 1).astype("datetime64[D]") - 1
        days = np.minimum(months.astype(last_days.dtype) + self.day_of_month, last_days)
        return Column.of_dates(self.column.name, days + np.timedelta64(self.time_of_day, "ms"))

    def places(self, ticks: Floats) -> Floats:
        """On a plot's axis."""
        return ticks if self.column.kind == "number" else self.as_column(ticks).values.astype(np.int64) / 1000

    def periods(self) -> tuple[float, ...]:
        """The lengths, in steps, of the day, the week and the year, as far as the step can show them."""
        if self.column.kind == "number":
            return ()
        spans = (12,) if self.day_of_month is not None else (_DAY, 7 * _DAY, _YEAR)
        return tuple(period for span in spans if (period := round(span / self.step, 3)) >= 2)

    def span_text(self, steps: float) -> str:
        """So many steps between dates, in the unit of one."""
        if self.day_of_month is not None:
            return f"{steps * self.step:.5g} months"
        unit, size = next((entry for entry in _DURATIONS if self.step % entry[1] == 0), ("millisecond", 1))
        return f"{steps * self.step / size:,.5g} {unit}s"

    def step_text(self) -> str:
        if self.column.kind == "number":
            return number(self.step)
        if self.day_of_month is not None:
            return counted(self.step, "month") if self.step % 12 else counted(self.step / 12, "year")
        unit, size = next((entry for entry in _DURATIONS if self.step % entry[1] == 0), ("millisecond", 1))
        return counted(self.step / size, unit)


def clock_of(time: Column, times: Array, opens: Flags) -> Clock:
    """The step is the shortest interval that is common, or else the median one."""
    ticks = times.astype(float)
    day = None
    time_of_day = 0
    if time.kind == "date" and (daily := _on_whole_days(times.astype("datetime64[ms]").astype(np.int64), opens)):
        days, time_of_day = daily
        dates = days.astype("datetime64[D]")
        day = _day_of_month(dates, opens)
        ticks = (days * _DAY + time_of_day if day is None else dates.astype("datetime64[M]")).astype(float)
    intervals = np.diff(ticks)[~opens[1:]]
    intervals = np.sort(intervals[intervals > 0])
    if not len(intervals):
        return Clock(time, ticks, 1.0 if time.kind == "number" or day is not None else _DAY, day, time_of_day)
    reach = int(_USUAL_SHARE * len(intervals))
    common = intervals[reach:] <= intervals[: len(intervals) - reach] * (1 + OFF_STEP)
    step = intervals[common.argmax() + reach // 2] if common.any() else intervals[len(intervals) // 2]
    return Clock(time, ticks, float(f"{step:.12g}"), day, time_of_day)


def clock_with(length: StepLength, time: Column, times: Array) -> Clock:
    """For a step that is known beforehand."""
    if length.unit == "months":
        return Clock(time, times.astype("datetime64[M]").astype(float), length.size, 0)
    return Clock(time, times.astype(float), length.size)


def _on_whole_days(ticks: Integers, opens: Flags) -> tuple[Integers, int] | None:
    """Days since 1970 and the time of day, if that is the same in all but for the hour of daylight saving."""
    strays = (ticks - ticks[0] + _DAY // 2) % _DAY - _DAY // 2
    if np.ptp(strays) not in (0, _HOUR):
        return None
    if not strays.any():
        return ticks // _DAY, int(ticks[0] % _DAY)
    if (np.diff(ticks)[~opens[1:]] == _HOUR).any():
        return None
    # A time that moves with daylight saving is local time kept in UTC. On the edge of a month, it is local midnight.
    nearest = (ticks - strays + _DAY // 2) // _DAY
    dates = nearest.astype("datetime64[D]")
    if (dates == dates.astype("datetime64[M]")).all():
        return nearest, 0
    winter = ticks - strays + strays.max()
    return winter // _DAY, int(winter[0] % _DAY)


def _day_of_month(dates: Array, opens: Flags) -> int | None:
    """Days after the first, if the dates all fall on or near one day of the month, or the last of one too short."""
    months = dates.astype("datetime64[M]")
    days = (dates - months).astype(np.int64)
    lengths = ((months + 1).astype("datetime64[D]") - months).astype(np.int64)
    day = int(days.max())
    if (days == np.minimum(day, lengths - 1)).all():
        return day
    goes_on = ~opens[1:]
    intervals = np.diff(dates)[goes_on].astype(np.int64)
    if np.ptp(days) > _DAYS_ASTRAY or len(np.unique(intervals)) < 2 or not np.diff(months)[goes_on].astype(int).all():
        return None
    return _LAST_DAY if (days == lengths - 1).mean() > 0.5 else int(np.bincount(days).argmax())
