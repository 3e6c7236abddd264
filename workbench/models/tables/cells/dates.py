"""Dates and times as files spell them. Times with a zone become UTC, unless they are all one time of day."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.arrays import Array, Flags, Floats, Integers
from workbench.models.tables import arrow
from workbench.models.tables.cells.periods import LAST_YEAR_OF_THIS_CENTURY, MONTHS, first_day
from workbench.models.tables.cells.spelled import Conventions, Remarks, Spelled, flags

NOT_A_DATE = np.datetime64("NaT", "ms")
_MONTHS = tuple(month[:3] for month in MONTHS)
_MONTH = f"(?:{'|'.join(_MONTHS)})[a-z]*"
_TIME = (
    r"(?:(?:t|,? +)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))? ?(?P<half>[ap]m)?"
    # An abbreviation such as CST names several zones, so its times stay as they were written.
    r" ?(?:z|utc|[a-z]{1,3}t)?(?: ?(?P<zone_sign>[+-])(?P<zone_hour>\d\d?):?(?P<zone_minute>\d\d)?)?)?"
)
_EITHER_ORDER = r"(?P<day>\d\d?)[-/.](?P<month>\d\d?)[-/.](?P<year>\d{4}|\d\d)"
_LAYOUTS = (
    r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
    _EITHER_ORDER,
    rf"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[- /]?(?P<month>{_MONTH})[.,]?[- /]?(?P<year>\d{{4}}|\d\d)",
    rf"(?P<month>{_MONTH})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{{4}})",
)
_ANY_LAYOUT = re.compile(re.sub(r"\?P<\w+>", "?:", f"(?:{'|'.join(_LAYOUTS)}){_TIME}"), re.IGNORECASE)
_VERSION = re.compile(r"(\d\.\d\d?|\d\d\.\d)\.\d\d")
_DAY = np.timedelta64(1, "D")
_HALF_A_YEAR = 6


def looks_like_date(cell: str) -> bool:
    return _ANY_LAYOUT.fullmatch(cell) is not None and not _VERSION.fullmatch(cell)


def read_dates(name: str, cells: Spelled, labels: pa.ChunkedArray, given: Conventions, remarks: Remarks) -> Array:
    """Each label's date, NaT if it is not one."""
    try:
        labels.slice(0, 1000).cast(pa.timestamp("ms"))
        return arrow.to_numpy(labels.cast(pa.timestamp("ms")))
    except pa.ArrowInvalid:
        labels = pc.utf8_lower(labels)
    dates = np.full(len(labels), NOT_A_DATE)
    zones = np.zeros(len(labels), dtype="timedelta64[ms]")
    for layout in _LAYOUTS:
        if not (left := np.flatnonzero(np.isnat(dates) & flags(labels.is_valid()))).size:
            break
        parts = pc.extract_regex(labels.take(arrow.from_numpy(left)), f"^{layout}{_TIME}$").combine_chunks()
        found, parts = left[flags(parts.is_valid())], parts.drop_null()
        if not len(found):
            continue
        day, month, year = _whole(parts, "day"), _month(parts), _whole(parts, "year")
        year = np.where(year >= 100, year, year + np.where(year > LAST_YEAR_OF_THIS_CENTURY, 1900, 2000))
        if layout == _EITHER_ORDER:
            differ = np.zeros(len(labels), dtype=bool)
            differ[found] = day != month
            remarks.date_order = given.date_order or _order(name, cells, (day, month, year), differ, given, remarks)
            day, month = (day, month) if remarks.date_order == "day-first" else (month, day)
        dates[found] = _calendar(year, month, day) + _time(parts)
        zones[found] = _zone(parts)
    read = dates[~np.isnat(dates)]
    if not len(read):
        return _periods(labels)
    # Days or months stamped with local midnight stay on their day, and do not move with daylight saving.
    since_first = read - read[0]
    is_calendar = since_first.any() and not (since_first % _DAY).any()
    return dates if is_calendar else dates - zones


def _periods(labels: pa.ChunkedArray) -> Array:
    encoded = labels.combine_chunks().dictionary_encode()
    days = np.array([*map(first_day, encoded.dictionary.to_pylist()), NOT_A_DATE])
    return days[arrow.to_numpy(encoded.indices, null=-1)]


def order_conflict(
    name: str, cells: Spelled, labels: pa.ChunkedArray, dates: Array, given: Conventions, order: str | None
) -> str | None:
    """A sentence, if some of the `dates` read in this order need it and other cells need the opposite one."""
    if not order:
        return None
    opposite = replace(given, date_order="month-first" if order == "day-first" else "day-first")
    unread, unread_otherwise = np.isnat(dates), np.isnat(read_dates(name, cells, labels, opposite, Remarks()))
    needs = [unread_otherwise & ~unread, unread & ~unread_otherwise]
    if not all(need.any() for need in needs):
        return None
    rows = map(cells.first_row, needs if order == "day-first" else needs[::-1])
    day, month = (f"“{cells.cell(row)}” ({given.place(row)})" for row in rows)
    return f"“{name}” mixes two date orders: {day} has the day first, and {month} the month."


def dates_of_numbers(numbers: Floats) -> Array:
    """Years, days written as 20240131, or else a spreadsheet's serial numbers."""
    known = np.isfinite(numbers) & (np.abs(numbers) < 1e8)
    usable = np.where(known, numbers, 0)
    whole, present = usable.astype(np.int64), numbers[known]
    if (present >= 1e7).all():
        dates = _calendar(whole // 10000, whole // 100 % 100, whole % 100)
    elif ((present >= 1000) & (present < 3000) & (present % 1 == 0)).all():
        dates = (whole - 1970).astype("datetime64[Y]").astype("datetime64[ms]")
    else:
        dates = np.datetime64("1899-12-30", "ms") + np.round(usable * 86_400_000).astype("timedelta64[ms]")
    return np.where(known, dates, NOT_A_DATE)


def _order(
    name: str, cells: Spelled, parts: tuple[Integers, ...], differ: Flags, given: Conventions, remarks: Remarks
) -> str:
    first, second, years = parts
    lead = int((first > 12).sum()) - int((second > 12).sum())
    if lead or not differ.any() or ((first > 12) != (second > 12)).any():
        return "month-first" if lead < 0 else "day-first"
    # Where one part stays and the other runs through the year, the dates are one day of each month.
    is_monthly = min(np.ptp(first), np.ptp(second)) == 0 and max(np.ptp(first), np.ptp(second)) >= _HALF_A_YEAR
    order = "month-first" if is_monthly and np.ptp(first) and (np.ptp(years) or second[0] == 1) else "day-first"
    if not is_monthly or not np.ptp(years):
        row = cells.first_row(differ)
        remarks.questions.append(
            f"In “{name}”, dates such as “{cells.cell(row)}” ({given.place(row)}) could have the day or the month "
            f"first. They were read {order.replace('-', ' ')}; set the date order if not."
        )
    return order


def _part(parts: pa.StructArray, name: str) -> Floats:
    return arrow.to_numpy(pc.utf8_lpad(parts.field(name), 1, "0").cast(pa.float64()))


def _whole(parts: pa.StructArray, name: str) -> Integers:
    return _part(parts, name).astype(np.int64)


def _month(parts: pa.StructArray) -> Integers:
    named = pc.index_in(pc.utf8_slice_codeunits(parts.field("month"), 0, 3), arrow.strings(_MONTHS))
    return _whole(parts, "month") if named.null_count else arrow.to_numpy(named) + 1


def _calendar(year: Integers, month: Integers, day: Integers) -> Array:
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
    exists = (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)
    return np.where(exists, days.astype("datetime64[ms]"), NOT_A_DATE)


def _time(parts: pa.StructArray) -> Array:
    hour, minute, second = (_part(parts, name) for name in ("hour", "minute", "second"))
    exists = (hour <= 24) & (minute < 60) & (second < 61)
    morning, afternoon = (flags(pc.equal(parts.field("half"), arrow.string(half))) for half in ("am", "pm"))
    hour = np.where(morning | afternoon, hour % 12 + 12 * afternoon, hour)
    milliseconds = np.round(1000 * (60 * (60 * hour + minute) + second))
    return np.where(exists, milliseconds.astype("timedelta64[ms]"), np.timedelta64("NaT", "ms"))


def _zone(parts: pa.StructArray) -> Array:
    west = flags(pc.equal(parts.field("zone_sign"), arrow.string("-")))
    minutes = np.where(west, -1, 1) * (60 * _whole(parts, "zone_hour") + _whole(parts, "zone_minute"))
    return minutes.astype("timedelta64[m]")
