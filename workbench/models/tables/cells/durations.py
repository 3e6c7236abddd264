"""Lengths of time, as a clock or words spell them: `1:05:30`, `1h 30m`, `2 days 03:00:00` and `PT45M`."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.arrays import Floats
from workbench.models.tables import arrow
from workbench.models.tables.cells.spelled import Remarks, Spelled, flags

SECONDS = "seconds"
_MINUTE = 60
_HOUR = 3600
_AMOUNT = r"\d+(?:[.,]\d+)?"
_UNITS = {
    "weeks": ("w|wks?|weeks?", 7 * 24 * _HOUR),
    "days": ("d|days?", 24 * _HOUR),
    "hours": ("h|hrs?|hours?", _HOUR),
    "minutes": ("m|mins?|minutes?", _MINUTE),
    "seconds": ("s|secs?|seconds?", 1),
}
_IN_WORDS = "".join(
    rf"(?:t?(?P<{name}>{_AMOUNT}) ?(?:{words})\.?,? ?(?:and )?)?" for name, (words, _) in _UNITS.items()
)
_CLOCK = r"(?P<first>\d+):(?P<second>[0-5]\d)(?::(?P<third>[0-5]\d))?(?P<fraction>[.,]\d+)?"
_DURATION = rf"(?P<sign>-?)p?{_IN_WORDS}(?:{_CLOCK})?"
_WHOLE = re.compile(_DURATION, re.IGNORECASE)
_DIGIT_AND_MARK = re.compile(r"\d(?::| ?[wdhmsWDHMS])")
# A lone m may be metres or millions, and 1d, 2h and 3s may be labels.
_SURE_WORDS = re.compile(r"\d ?(?:hrs?|hours?|mins?|minutes?|secs?|seconds?|days?|weeks?)\b|\d ?[dhm] ?\d|^p(\d+d)?t\d")
_NAMES_MINUTES = re.compile(r"(?i)\b(mm ?: ?ss|m:ss|min(ute)?s?|sec(ond)?s?|lap|pace|split)\b")
_NAMES_HOURS = re.compile(r"(?i)\b(hh? ?: ?mm(?!:)|hours|hrs)\b")
_NAMES_LENGTH = re.compile(
    r"(?i)duration|elapsed|length|run ?time|spent|taken|wait|delay|\b(chip|gun|net|total|talk|handle|finish) ?time"
)
# No clock shows more, and a day's clock times do not all fall before dawn.
_LAST_HOUR = 24
_DAWN = 5


def may_hold_durations(sample: list[str]) -> bool:
    return _DIGIT_AND_MARK.search("\n".join(sample)) is not None and any(map(_looks_like_duration, sample))


def _looks_like_duration(cell: str) -> bool:
    found = _WHOLE.fullmatch(cell) if len(cell) < 60 else None
    return found is not None and any(found.groups()[1:])


def read_durations(name: str, labels: pa.ChunkedArray, forced: bool, remarks: Remarks) -> Floats | None:
    """Each label's length, NaN if it is none. None for other columns, times of day among them.

    Numbers that all have one unit, such as `90 min`, are left to be read as any number with a unit is.
    """
    sample = Spelled(labels).sample
    found = [match for cell in filter(_looks_like_duration, sample) if (match := _WHOLE.fullmatch(cell.lower()))]
    units = {unit for match in found for unit in _UNITS if match[unit]}
    has_clocks = any(match["first"] for match in found)
    in_words = len(units) + has_clocks > 1 or any(match[0].startswith("p") for match in found)
    in_words = in_words and any(_SURE_WORDS.search(match[0]) for match in found)
    if 2 * len(found) <= len(sample) or not (in_words or (has_clocks and not units)):
        return None
    parts = pc.extract_regex(pc.utf8_lower(labels), f"^{_DURATION}$").combine_chunks()
    amounts = {field: _amount(parts, field) for field in (*_UNITS, "first", "second", "third", "fraction")}
    is_read = flags(parts.is_valid()) & ~np.isnan(list(amounts.values())).all(axis=0)
    words = name.replace("_", " ")
    if not (in_words or forced or _are_lengths(words, amounts["first"][is_read], amounts["third"][is_read])):
        return None
    clocks, is_scaled = _clock_seconds(words, amounts, in_words)
    seconds = clocks + sum(np.nan_to_num(amounts[unit]) * length for unit, (_, length) in _UNITS.items())
    seconds = np.where(flags(pc.equal(parts.field("sign"), arrow.string("-"))), -seconds, seconds)
    if is_scaled:
        remarks.unit = SECONDS
        remarks.notes.append(f"“{name}” holds durations, which were read as seconds.")
    else:
        remarks.notes.append(f"“{name}” holds durations. 1:30 was read as 1.5, be that hours or minutes.")
    return np.where(is_read, seconds if is_scaled else seconds / _MINUTE, np.nan)


def _amount(parts: pa.StructArray, field: str) -> Floats:
    texts = pc.replace_substring(pc.struct_field(parts, field), ",", ".")
    return arrow.to_numpy(pc.if_else(pc.equal(texts, arrow.string("")), arrow.NO_STRING, texts).cast(pa.float64()))


def _are_lengths(name: str, firsts: Floats, thirds: Floats) -> bool:
    """Rather than times of day."""
    if _NAMES_LENGTH.search(name) or _NAMES_MINUTES.search(name) or _NAMES_HOURS.search(name):
        return True
    largest = np.fmax.reduce(firsts, initial=0)
    return bool(largest > _LAST_HOUR or (largest < _DAWN and not np.isnan(thirds).all()))


def _clock_seconds(name: str, amounts: dict[str, Floats], in_words: bool) -> tuple[Floats, bool]:
    """Also whether anything tells if two parts are hours and minutes or minutes and seconds. If not, the latter."""
    first, second, third, fraction = (np.nan_to_num(amounts[part]) for part in ("first", "second", "third", "fraction"))
    has_three = ~np.isnan(amounts["third"])
    in_minutes = bool(has_three.any() or fraction.any() or _NAMES_MINUTES.search(name))
    in_hours = not in_minutes and bool(in_words or _NAMES_HOURS.search(name))
    seconds = np.where(has_three | in_hours, _HOUR * first + _MINUTE * second + third, _MINUTE * first + second)
    return seconds + fraction, in_minutes or in_hours
