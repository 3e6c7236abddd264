"""Numbers with limits as laboratories and surveys spell them: `<0.5`, `0.2 U`, `ND (<0.5)`, `60+` and `10–20`."""

import re
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.arrays import Flags, Floats, Integers
from workbench.models.tables import arrow
from workbench.models.tables.cells.numbers import CURRENCY, read_numbers
from workbench.models.tables.cells.spelled import Conventions, Remarks, Spelled, flags, matching
from workbench.models.tables.censoring import Bounds

# These patterns are read by both Python and Arrow, in any letter case.
NOT_DETECTED = (
    r"(?:n\.?d\.?|n/d|bdl|blq|bql|blod|bloq|(?:<|below) ?(?:l?lo[dq]|m?dl|m?rl|pql|detection(?: limit)?)"
    r"|non-?detect(?:ed)?|not detected|undetect(?:ed|able))"
)
_OVER_RANGE = r"(?:tntc|(?:>|above) ?u?loq)"
_DIGITS = rf"[+-]?{CURRENCY}? ?[+-]?[.,]?\d(?:[\d.,'’ ]*\d)?(?:e[+-]?\d+)?"
_UNIT = rf" ?(?:%|{CURRENCY}|°?[a-zμ]{{1,8}}(?:/[a-zμ]{{1,4}})?)"
_END = rf"(?P<end>{_DIGITS}(?:{_UNIT})??)"
_START = rf"(?P<start>{_DIGITS}(?: ?(?:%|k|{CURRENCY})| [a-zμ]{{2,8}})??)"
_LAST_UNIT = rf"(?P<unit>{_UNIT})?"
# The qualifiers of the US EPA's laboratories: U is not detected at this limit; the others remark on a measured value.
_UNDETECTED_MARK = rf" ?[(\[]?(?:uj?|{NOT_DETECTED})[)\]]?"
_VALUE_MARK = r" ?[(\[]?(?:[bde]?j[bde+-]?|[bde])[)\]]?"
_SURE_MARK = r".*\d ?[(\[]?(?:uj?|[bde]?j[bde+-]?)[)\]]?"
_MARK_AS_UNIT = re.compile(f"{_UNDETECTED_MARK}|{_VALUE_MARK}|plus", re.IGNORECASE)
_BARE_NUMBER = r"[+-]?[\d.,]+(?:[eE][+-]?\d+)?"

_MOST_BANDS = 30
_MOST_EXACT_AMONG_BANDS = 6
_LARGEST_AMONG_BANDS = 20
# Test strips and biopsies are graded 1+ to 4+, and those are no limits.
_HIGHEST_GRADE = 4
_YEARS = (1800, 2200)

Side = Literal["exact", "below", "above", "range"]


@dataclass(frozen=True)
class _Form:
    side: Side
    pattern: str
    strict: bool = False


_SIGNS = (
    _Form("below", rf"(?:<=|=<|≤|≦|up to|at most) ?{_END}"),
    _Form("above", rf"(?:>=|=>|≥|≧|at least) ?{_END}"),
    _Form("below", rf"(?:<|(?:less|fewer|younger) than|under|below) ?{_END}(?:{_UNDETECTED_MARK})?", strict=True),
    _Form("above", rf"(?:>|(?:more|greater|older) than|over|above) ?{_END}", strict=True),
    _Form("below", rf"{NOT_DETECTED},? ?(?:[(\[] ?<?|<|@|at) ?{_END} ?[)\]]?", strict=True),
    _Form("below", rf"[(\[]< ?{_END}[)\]]", strict=True),
    _Form("below", rf"{_END} ?[(\[]?{NOT_DETECTED}[)\]]?", strict=True),
    _Form("below", rf"{_END} (?:or|and|&) (?:less|under|below|fewer|younger|lower)"),
    _Form("above", rf"{_END} (?:or|and|&) (?:more|over|above|older|up|higher|greater){_LAST_UNIT}"),
    _Form("above", rf"{_END} ?(?:\+|plus){_LAST_UNIT}"),
    _Form("range", rf"{_START} ?(?:-|–|—|to) ?{_END}"),
    _Form("exact", rf"= ?{_END}"),
)
_QUALIFIERS = (
    _Form("below", rf"(?P<end>{_DIGITS}){_UNDETECTED_MARK}", strict=True),
    _Form("exact", rf"(?P<end>{_DIGITS}){_VALUE_MARK}"),
)
_ANY_SIGN = re.compile(re.sub(r"\?P<\w+>", "?:", "|".join(form.pattern for form in _SIGNS)), re.IGNORECASE)


def looks_like_limit(cell: str) -> bool:
    return len(cell) < 60 and _ANY_SIGN.fullmatch(cell) is not None


def read_with_limits(
    name: str, cells: Spelled, labels: pa.ChunkedArray, given: Conventions, remarks: Remarks, forced: bool
) -> tuple[Floats, Bounds | None]:
    """Each label's number or stand-in, NaN if it has none, and the bounds if any label is a limit.

    With `forced` the column is known to hold numbers.
    """
    # Most columns have no limits, and are read only once.
    plainly = Remarks()
    numbers = read_numbers(name, cells, labels, given, plainly, forced)
    all_read = np.count_nonzero(np.isnan(numbers)) == labels.null_count
    parts = None if all_read and not _MARK_AS_UNIT.fullmatch(plainly.unit) else _Parts(labels)
    if parts is None or not parts.found:
        remarks.notes += plainly.notes
        remarks.questions += plainly.questions
        remarks.decimal = plainly.decimal
        remarks.unit = plainly.unit
        return numbers, None
    bounds = _bounds(name, cells, parts, given, remarks, forced)
    return bounds.stand_ins(), bounds if bounds.is_limit().any() else None


def _bounds(name: str, cells: Spelled, parts: "_Parts", given: Conventions, remarks: Remarks, forced: bool) -> Bounds:
    any_unit = forced or bool(parts.on("range").any())
    ends = read_numbers(name, cells, parts.ends, given, remarks, any_unit)
    lower = np.where(parts.on("below"), -np.inf, ends)
    upper = np.where(parts.on("above"), np.inf, ends)
    unread = np.isnan(ends)
    if (ranges := parts.on("range")).any():
        starts = _starts(name, cells, parts.starts, given, remarks)
        lower[ranges] = starts[ranges]
        unread |= ranges & ~(starts < ends)
    lower[unread] = -np.inf
    upper[unread] = np.inf
    if not unread.all() or forced:
        upper[parts.not_detected] = np.nan
        lower[parts.over_range] = np.nan
    return Bounds(lower, upper, (parts.strict & ~unread) | np.isnan(lower) | np.isnan(upper))


def _starts(name: str, cells: Spelled, starts: pa.ChunkedArray, given: Conventions, remarks: Remarks) -> Floats:
    """The lower ends of ranges, which need not repeat the unit but cannot have another."""
    own = Remarks()
    numbers = read_numbers(name, cells, starts, replace(given, decimal=given.decimal or remarks.decimal), own, True)
    if own.unit and remarks.unit and own.unit != remarks.unit:
        return np.full(len(numbers), np.nan)
    remarks.unit = remarks.unit or own.unit
    remarks.questions = remarks.questions or own.questions
    return numbers


class _Parts:
    """Labels taken apart. `ends` are their numbers as spelt, and `starts` the first numbers of ranges."""

    def __init__(self, labels: pa.ChunkedArray) -> None:
        self.ends = labels
        self.starts = pa.chunked_array([pa.nulls(len(labels), pa.string())])
        self.strict = np.zeros(len(labels), dtype=bool)
        self.not_detected = self.strict.copy()
        self.over_range = self.strict.copy()
        self.found = False
        self._sides: dict[Side, Flags] = {}
        present = flags(labels.is_valid())
        rows = np.flatnonzero(present & ~matching(labels, _BARE_NUMBER))
        texts = pc.utf8_normalize(labels.take(arrow.from_numpy(rows)), "NFKC")
        texts = pc.replace_substring_regex(pc.replace_substring(texts, "−", "-"), r"\s+", " ")
        # Qualifiers come first, or the plus of `0.5 J+` would be read as an open band.
        forms = (_QUALIFIERS if _has_qualifiers(texts, int(present.sum())) else ()) + _SIGNS
        words = f"{NOT_DETECTED}|{_OVER_RANGE}"
        fits = matching(texts, "(?i)" + "|".join([words, *(re.sub(r"\?P<\w+>", "?:", f.pattern) for f in forms)]))
        if fits.any():
            self.found = True
            self._take_apart(texts.filter(arrow.from_numpy(fits)).combine_chunks(), rows[fits], forms)

    def on(self, side: Side) -> Flags:
        return self._sides.setdefault(side, np.zeros(len(self.strict), dtype=bool))

    def _take_apart(self, texts: pa.Array, rows: Integers, forms: tuple[_Form, ...]) -> None:
        self.not_detected[rows] = matching(texts, f"(?i){NOT_DETECTED}")
        self.over_range[rows] = matching(texts, f"(?i){_OVER_RANGE}")
        for form in forms:
            if not (fits := matching(texts, f"(?i){form.pattern}")).any():
                continue
            groups = pc.extract_regex(texts.filter(arrow.from_numpy(fits)), f"(?i)^(?:{form.pattern})$")
            chosen = np.zeros(len(self.strict), dtype=bool)
            chosen[rows[fits]] = True
            ends = groups.field("end")
            if "<unit>" in form.pattern:
                ends = pc.binary_join_element_wise(ends, groups.field("unit"), arrow.string(""))
            self.ends = _replaced(self.ends, chosen, ends)
            if form.side == "range":
                self.starts = _replaced(self.starts, chosen, groups.field("start"))
            self.on(form.side)[chosen] = True
            self.strict[chosen] = form.strict
            texts = texts.filter(arrow.from_numpy(~fits))
            rows = rows[~fits]


def _replaced(labels: pa.ChunkedArray, rows: Flags, texts: pa.Array) -> pa.ChunkedArray:
    trimmed = pc.utf8_trim_whitespace(texts)
    return pa.chunked_array([pc.replace_with_mask(labels.combine_chunks(), arrow.from_numpy(rows), trimmed)])


def _has_qualifiers(texts: pa.ChunkedArray, present: int) -> bool:
    """The same letter after every number is a unit, as U is of insulin. Beside other letters it is part of a code."""
    if matching(texts, r"(?i)\d+[acfghik]").any():
        return False
    marked = matching(texts, f"(?i){_SURE_MARK}")
    if marked.sum() < present:
        return bool(marked.any())
    return len(pc.utf8_upper(pc.replace_substring_regex(texts, r"^.*\d ?", "")).unique()) > 1


def are_labels(bounds: Bounds, labels: pa.ChunkedArray) -> bool:
    """Whether cells that read as limits are something else: scores, codes with a hyphen, seasons or grades."""
    limits = bounds.is_limit()
    present = flags(labels.is_valid())
    only_limits = not (bounds.lower == bounds.upper).any()
    if only_limits and (bounds.is_gap() & present).any():
        return True
    plus = limits & flags(pc.ends_with(labels, "+"))
    grades = bounds.lower[plus]
    if len(np.unique(grades)) > 1 and (grades % 1 == 0).all() and bounds.lower.max() <= _HIGHEST_GRADE:
        return True
    if not only_limits or not matching(labels, r"\d+[-–]\d+")[present].all():
        return False
    ranges = bounds.take(limits)
    are_seasons = _YEARS[0] < ranges.lower.min() < _YEARS[1] and (ranges.upper - ranges.lower == 1).all()
    has_hyphens = flags(pc.match_substring(labels, "-")).any()
    return bool(are_seasons or (has_hyphens and not are_separate(_distinct(ranges))))


def are_bands(bounds: Bounds) -> bool:
    """Whether the cells are a few separate bands, perhaps beside a few counts, as in 0, 1, 2–5 and 6+."""
    exact = np.unique(bounds.lower[bounds.lower == bounds.upper])
    are_counts = len(exact) <= _MOST_EXACT_AMONG_BANDS and np.isin(exact, np.arange(_LARGEST_AMONG_BANDS + 1)).all()
    if not are_counts or bounds.is_unstated().any():
        return False
    distinct = _distinct(bounds.take(~bounds.is_gap()))
    return len(distinct) <= _MOST_BANDS and are_separate(distinct)


def are_separate(rising: Bounds) -> bool:
    return len(rising) > 1 and bool((rising.upper[:-1] <= rising.lower[1:]).all())


def _distinct(bounds: Bounds) -> Bounds:
    """In rising order."""
    return bounds.take(np.unique(bounds.ranks(), return_index=True)[1])
