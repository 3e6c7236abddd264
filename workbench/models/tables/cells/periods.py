"""Months, quarters and weeks, and days written without marks. Each is read as its first day."""

import re
from collections.abc import Sequence
from datetime import date

import numpy as np

from workbench.arrays import Floats
from workbench.models.tables.cells.spelled import Spelled

MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
LAST_YEAR_OF_THIS_CENTURY = 68
_NAME = f"(?P<name>{'|'.join(f'{month}|{month[:3]}' for month in MONTHS)}|sept)\\.?"
_YEAR = r"(?P<year>(?:1[6-9]|2[01])\d\d)"
_SHORT_YEAR = r"'?(?P<short>\d\d)"
_QUARTER = r"q(?:tr|uarter)? ?(?P<quarter>[1-4])"
_MONTH = r"(?P<month>0[1-9]|1[0-2])"
_LOOSE_MONTH = r"(?P<month>0?[1-9]|1[0-2])"
_GAP = r",?[-/ _]?"
_MARKED = (
    rf"{_YEAR}(?:[-/]|[- ]?m){_LOOSE_MONTH}",
    rf"{_LOOSE_MONTH}[-/]{_YEAR}",
    rf"{_NAME}{_GAP}(?:{_YEAR}|{_SHORT_YEAR})",
    rf"(?:{_YEAR}|{_SHORT_YEAR}){_GAP}{_NAME}",
    rf"{_YEAR}[-/ _:.]?{_QUARTER}",
    rf"{_QUARTER}[-/ _]?(?:{_YEAR}|(?<!\d){_SHORT_YEAR})",
    rf"(?P<quarter>[1-4])q[- ]?(?:{_YEAR}|{_SHORT_YEAR})",
    rf"{_YEAR}[- ]?w(?P<week>\d\d)",
)
_AS_NUMBERS = (rf"{_YEAR}{_MONTH}(?P<day>[0-3]\d)?", rf"{_YEAR}\.{_MONTH}", rf"{_MONTH}\.{_YEAR}")
_LAYOUTS = tuple(re.compile(layout, re.IGNORECASE) for layout in (*_MARKED, *_AS_NUMBERS))
_NAMED_AS_TIME = re.compile(
    r"date|datum|fecha|time|period|month|monat|when|yyyy|ymd|(^|[\W_])(day|dt|dob|ym|tag)($|[\W_])", re.IGNORECASE
)
_NAMED_AS_ID = re.compile(r"(^|[\W_])(id|no|nr|number|code|ref)($|[\W_])", re.IGNORECASE)
_CELLS_TRIED = 5
_LABELS_LOOKED_AT = 400
_NEARLY_ALL = 0.9
_FEWEST_NAMELESS = 40
"""Different numbers that must all be days of the calendar, unless the column's name says that they are."""


def holds_periods(name: str, cells: Spelled) -> bool:
    """Whether the cells are periods, and not something else that is spelled alike."""
    if not any(map(_match, cells.sample[:_CELLS_TRIED])):
        return False
    first = (label.strip() for label in cells.labels.slice(0, _LABELS_LOOKED_AT).unique().to_pylist() if label)
    sample = [label for label in first if any(map(str.isdecimal, label))]
    found = [match.groupdict() for match in map(_match, sample) if match]
    if not found or 2 * len(found) < len(sample):
        return False
    if all(re.fullmatch(r"[\d.]+", cell) for cell in sample):
        are_days = len(found) == len(sample) >= _FEWEST_NAMELESS and all(parts.get("day") for parts in found)
        is_named = bool(_NAMED_AS_TIME.search(name)) and len(found) >= _NEARLY_ALL * len(sample)
        return is_named or (are_days and not _NAMED_AS_ID.search(name))
    # 2009-10 and 2010-11 are seasons.
    if all(
        parts.get("month") and parts.get("year") and int(parts["month"]) == (int(parts["year"]) + 1) % 100
        for parts in found
    ):
        return False
    short = [parts for parts in found if parts.get("short") and parts.get("name")]
    if not short or max(int(parts["short"]) for parts in short) > 31:
        return True
    # In Jan-15, Jan-16, Jan-17 the numbers may be days. A series of months changes its month more often than its year.
    months, numbers = (np.array([parts[key].lower() for parts in short]) for key in ("name", "short"))
    month_changes = int(np.count_nonzero(months[1:] != months[:-1]))
    is_most_of_a_month = len(set(numbers)) > 24 and {"01", "31"} <= set(numbers)
    return 0 < 4 * month_changes >= 3 * (len(short) - 1) and not is_most_of_a_month


def first_day(cell: str) -> np.datetime64:
    """NaT if the cell is no period."""
    match = _match(cell)
    if match is None:
        return np.datetime64("NaT", "ms")
    parts = match.groupdict()
    year = int(parts.get("year") or parts["short"])
    if year < 100:
        year += 1900 if year > LAST_YEAR_OF_THIS_CENTURY else 2000
    try:
        if parts.get("week"):
            return np.datetime64(date.fromisocalendar(year, int(parts["week"]), 1), "ms")
        month = 3 * int(parts["quarter"]) - 2 if parts.get("quarter") else _month(parts.get("month") or parts["name"])
        return np.datetime64(date(year, int(month), int(parts.get("day") or 1)), "ms")
    except ValueError:
        return np.datetime64("NaT", "ms")


def month_numbers(labels: Sequence[str]) -> Floats:
    """Of labels such as `3`, `March` and `Q3`; NaN for others."""
    return np.array([_month(label) for label in labels], dtype=np.float64)


def _month(label: str) -> float:
    label = label.lower().removeprefix("q").removesuffix(".0").removesuffix(".")
    if label.isdecimal():
        return int(label)
    return next((number for number, name in enumerate(MONTHS, 1) if len(label) > 2 and name.startswith(label)), np.nan)


def _match(cell: str) -> re.Match[str] | None:
    return next(filter(None, (layout.fullmatch(cell) for layout in _LAYOUTS)), None)
