"""SPSS, Stata and SAS store dates and times as numbers. Only a column's display format tells what they count."""

import re

import numpy as np

from workbench.arrays import Array, Floats
from workbench.formats.tables.declared import SECONDS
from workbench.models.tables.column import Column

_SECOND = 1000
_DAY = 86_400_000
_GREGORIAN = np.datetime64("1582-10-14", "ms")
_SIXTY = np.datetime64("1960-01-01", "ms")
_FARTHEST = 1e17
"""Milliseconds that are safely within a date's 64 bits."""

_SPSS_DATES = re.compile(r"[AEJS]?DATE|DATETIME|YMDHMS|QYR|MOYR|WKYR")
_SPSS_TIMES = re.compile(r"[DM]?TIME")
_SAS_MOMENTS = re.compile(r"DATETIME|DATEAMPM|MDYAMPM|DT[A-Z]+|NLDATM[A-Z]*|EURDFDT|(?:[BE]|IS)8601(?:D[NTXZ]|LX)")
_SAS_DAYS = re.compile(
    r"DATE|DAY|DOWNAME|(?:DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|YYMON|MON(?:YY|NAME|TH)|QTRR?|YEAR|JUL(?:DAY|IAN)"
    r"|(?:WEEK|WORD)DAT[EX]|WEEKDAY|(?:YY)?WEEK[UVW]|NLDATE[A-Z]*|EURDF[A-Z]+|MINGUO|NENGO|(?:[BE]|IS)8601DA"
)
_SAS_TIMES = re.compile(r"TIME|TIMEAMPM|TOD|HHMM|HOUR|MMSS|NLTIM(?:E|AP)|(?:[BE]|IS)8601(?:T[MXZ]|LZ)")
_STATA = re.compile(r"%-?(?:t([cCdwmqhy])|d)(.*)")
_STATA_CLOCK = re.compile(r"(?:HH|Hh|hH|hh|MM|mm|SS|ss|\.s+|[aA]\.?[mM]\.?|[:_.])+")
_STATA_MONTHS = {"m": 1, "q": 3, "h": 6}
_STATA_WEEKS = 52
_AFTER_LEAP_SECONDS = (
    "1972-07 1973-01 1974-01 1975-01 1976-01 1977-01 1978-01 1979-01 1980-01 1981-07 1982-07 1983-07 1985-07 1988-01 "
    "1990-01 1991-01 1992-07 1993-07 1994-07 1996-01 1997-07 1999-01 2006-01 2009-01 2012-07 2015-07 2017-01"
)


def from_spss(column: Column, display: str) -> Column:
    family = display.upper().rstrip("0123456789.")
    if _SPSS_DATES.fullmatch(family):
        return Column.of_dates(column.name, _after(_GREGORIAN, column.stored * _SECOND))
    return Column.of_numbers(column.name, column.stored, SECONDS) if _SPSS_TIMES.fullmatch(family) else column


def from_sas(column: Column, display: str) -> Column:
    family = display.upper().rstrip("0123456789.")
    if _SAS_MOMENTS.fullmatch(family):
        return Column.of_dates(column.name, _after(_SIXTY, column.stored * _SECOND))
    if _SAS_DAYS.fullmatch(family):
        return Column.of_dates(column.name, _after(_SIXTY, np.floor(column.stored) * _DAY))
    return Column.of_numbers(column.name, column.stored, SECONDS) if _SAS_TIMES.fullmatch(family) else column


def from_stata(column: Column, display: str) -> Column:
    if not (found := _STATA.fullmatch(display)):
        return column
    step = found[1] or "d"
    if step in "cC" and _STATA_CLOCK.fullmatch(found[2]) and not (np.abs(column.stored) > 365 * _DAY).any():
        return Column.of_numbers(column.name, column.stored / _SECOND, SECONDS)
    return Column.of_dates(column.name, _stata_dates(np.floor(column.stored), step))


def _stata_dates(counts: Floats, step: str) -> Array:
    """A week, month, quarter, half or year is given as its first day."""
    if step == "c":
        return _after(_SIXTY, counts)
    if step == "C":
        leaps = (np.array(_AFTER_LEAP_SECONDS.split(), "datetime64[ms]") - _SIXTY).astype(float)
        return _after(
            _SIXTY, counts - _SECOND * np.searchsorted(leaps + _SECOND * np.arange(len(leaps)), counts, "right")
        )
    if step == "d":
        return _after(_SIXTY, counts * _DAY)
    if step == "w":
        return _after(_months_on(12 * (counts // _STATA_WEEKS)), counts % _STATA_WEEKS * 7 * _DAY)
    return _months_on(12 * (counts - 1960) if step == "y" else counts * _STATA_MONTHS[step])


def _months_on(months: Floats) -> Array:
    months = np.where(np.abs(months) < _FARTHEST / (31 * _DAY), months, np.nan)
    return (_SIXTY.astype("datetime64[M]") + months.astype("timedelta64[M]")).astype("datetime64[ms]")


def _after(start: Array | np.datetime64, milliseconds: Floats) -> Array:
    milliseconds = np.where(np.abs(milliseconds) < _FARTHEST, milliseconds.round(), np.nan)
    return start + milliseconds.astype("timedelta64[ms]")
