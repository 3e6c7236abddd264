"""Numbers as files spell them: either decimal mark, thousands marks, and a currency or unit."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.arrays import Flags, Floats
from workbench.models.tables import arrow
from workbench.models.tables.cells.spelled import Conventions, Remarks, Spelled, blanked, flags, matching

CURRENCY = "[$€£¥₹]"
_NUMBER_LIKE = re.compile(
    rf"\(?[+−-]?{CURRENCY}?\s?[+−-]?(?:[.,]?\d(?:[\d.,'’\s]*\d)?\.?(?:[eE][+-]?\d+)?|(?i:inf(?:inity)?))\)?"
    rf"(?P<unit>\s?(?:%|{CURRENCY}|°?[^\W\d_]{{1,8}}(?:/[^\W\d_]{{1,4}})?))?"
)
_EITHER_WAY = r"[+-]?[1-9]\d{0,2}[.,]\d{3}"
_FEWEST_VALUES_WITH_UNIT = 10
_CAST_AT_ONCE = 100_000
# So many different numbers of each form rule out that they took it by chance.
_FEWEST_OF_A_FORM = 3
_MULTIPLES = {"k": "e3", "K": "e3", "M": "e6"}
_OTHER_MARK = {"point": "comma", "comma": "point"}


def _pattern(decimal: str) -> str:
    point, thousands = (r"\.", ",") if decimal == "point" else (",", r"\.")
    grouped = rf"[1-9]\d{{0,2}}(?:(?:{thousands}\d{{3}})+|(?:[ '’]\d{{3}})+|(?:,\d\d)+,\d{{3}})"
    return rf"[+-]?(?:(?:(?:\d+|{grouped})(?:{point}\d*)?|{point}\d+)(?:[eE][+-]?\d+)?|(?i:inf(?:inity)?))"


_PATTERNS = {decimal: _pattern(decimal) for decimal in ("point", "comma")}


def looks_like_number(cell: str) -> bool:
    found = _NUMBER_LIKE.fullmatch(cell)
    return found is not None and not (found["unit"] or "").isalpha()


def may_hold_numbers(cells: Spelled) -> bool:
    return any(map(_NUMBER_LIKE.fullmatch, cells.sample)) or not cells.sample


def decimal_mark_shown(cells: Iterable[str]) -> str | None:
    """The decimal mark that most of these cells leave no doubt about."""
    point, comma = (re.compile(pattern).fullmatch for pattern in _PATTERNS.values())
    votes = Counter(bool(point(cell)) - bool(comma(cell)) for cell in cells if "," in cell or "." in cell)
    return None if votes[1] == votes[-1] else "point" if votes[1] > votes[-1] else "comma"


def plain_numbers(labels: pa.ChunkedArray, conventions: Conventions) -> Floats | None:
    """The quick way, for cells that have nothing but digits, signs and a decimal mark."""
    bars_points = (conventions.decimal or conventions.likely_decimal) == "comma"
    has_commas = bars_points and decimal_mark_shown(labels[:40].drop_null().to_pylist()) == "comma"

    def cast(cells: pa.Array) -> Floats:
        if bars_points and flags(pc.match_substring(cells, ".")).any():
            raise pa.ArrowInvalid
        cells = pc.replace_substring(cells, ",", ".") if has_commas else cells
        return arrow.to_numpy(cells.cast(pa.float64()))

    numbers = np.empty(len(labels))
    done = 0
    try:
        # A cast goes on to the end after it has failed, so a few cells are tried first.
        for chunk in (*labels[:1000].chunks, *labels[1000:].chunks):
            for start in range(0, len(chunk), _CAST_AT_ONCE):
                cells = chunk[start : start + _CAST_AT_ONCE]
                numbers[done : done + len(cells)] = cast(cells)
                done += len(cells)
    except pa.ArrowInvalid:
        return None
    return numbers


def read_numbers(
    name: str, cells: Spelled, labels: pa.ChunkedArray, given: Conventions, remarks: Remarks, any_unit: bool = False
) -> Floats:
    """Each label's number, NaN if it is not one. Without `any_unit`, a word after a few numbers makes them labels."""
    if (plain := plain_numbers(labels, given)) is not None:
        return plain
    labels = _without_unit(name, _tidied(labels), any_unit, remarks)
    fits = {decimal: matching(labels, pattern) for decimal, pattern in _PATTERNS.items()}
    lead = int(fits["point"].sum()) - int(fits["comma"].sum())
    shown = given.decimal or ("point" if lead > 0 else "comma" if lead < 0 else None)
    decimal = shown or given.likely_decimal or "point"
    if not shown and (doubtful := matching(labels, _EITHER_WAY)).any():
        row = cells.first_row(doubtful)
        mark = "comma" if "," in labels[int(doubtful.argmax())].as_py() else "point"
        is_money = mark == "comma" != decimal and re.fullmatch(CURRENCY, remarks.unit)
        marks_thousands = is_money or _mark_thousands(labels, doubtful)
        if marks_thousands and mark != decimal:
            shown = decimal
        else:
            decimal = _OTHER_MARK[mark] if marks_thousands else decimal
            remarks.questions.append(
                f"In “{name}”, the {mark} in “{cells.cell(row)}” ({given.place(row)}) could mark decimals or "
                f"thousands. It was read as marking {'decimals' if mark == decimal else 'thousands'}; set the decimal "
                "mark if not."
            )
    remarks.decimal = shown
    labels = blanked(labels, ~fits[decimal])
    for mark in (" ", "'", "’", "," if decimal == "point" else "."):
        labels = pc.replace_substring(labels, mark, "")
    return arrow.to_numpy(pc.replace_substring(labels, ",", ".").cast(pa.float64()))


def _mark_thousands(labels: pa.ChunkedArray, doubtful: Flags) -> bool:
    """So it is with 1,210 beside 310 and 737: decimals would be written for all numbers, or vary in length."""
    forms = (doubtful, matching(labels, r"[+-]?[1-9]\d\d"))
    return all(len(labels.filter(arrow.from_numpy(form)).unique()) >= _FEWEST_OF_A_FORM for form in forms)


def _tidied(labels: pa.ChunkedArray) -> pa.ChunkedArray:
    if not pc.all(pc.string_is_ascii(labels)).as_py():
        labels = pc.replace_substring(pc.utf8_normalize(labels, "NFKC"), "−", "-")
    if flags(pc.starts_with(labels, "(")).any():
        labels = pc.replace_substring_regex(labels, r"^\((.*\d.*)\)$", r"-\1")
    if pc.any(pc.ends_with(labels, "-")).as_py():
        # Ledgers write the sign last. After a whole number, a dash may be an open band.
        labels = pc.replace_substring_regex(labels, r"^([\d.,]*[.,]\d+)-$", r"-\1")
    return labels


def _without_unit(name: str, labels: pa.ChunkedArray, any_unit: bool, remarks: Remarks) -> pa.ChunkedArray:
    """Takes off a unit that most cells share. Cells with another unit are left, and so are not numbers."""
    sample = Spelled(labels).sample
    found = [(cell, match) for cell in sample if (match := _NUMBER_LIKE.fullmatch(cell))]
    units = Counter("".join(re.findall(CURRENCY, cell)[:1]) or (match["unit"] or "").strip() for cell, match in found)
    unit = units.most_common(1)[0][0] if units else ""
    if not unit or (unit.isalpha() and not any_unit and len(set(sample)) < _FEWEST_VALUES_WITH_UNIT):
        return labels
    remarks.notes.append(f"“{name}” was read as numbers without their “{unit}”.")
    remarks.unit = unit
    labels = pc.replace_substring_regex(labels, rf" ?\Q{unit}\E ?", "")
    for letter, power in _MULTIPLES.items() if re.fullmatch(CURRENCY, unit) else ():
        if pc.any(pc.ends_with(labels, letter)).as_py():
            labels = pc.replace_substring_regex(labels, rf"(\d){letter}$", rf"\1{power}")
    return labels


def are_codes(name: str, cells: Spelled, numbers: Floats, given: Conventions, remarks: Remarks) -> bool:
    """Whether whole numbers are better kept as typed. Padded amounts reach zero and vary; padded codes do not."""
    head = numbers[:1000]
    if (head != np.floor(head))[~np.isnan(head)].any():
        return False
    present = numbers[np.isfinite(numbers)]
    if not len(present) or (present != np.floor(present)).any():
        return False
    if np.abs(present).max() >= 2**53 and matching(cells.labels, r"\s*\d{16,}\s*").any():
        remarks.notes.append(f"“{name}” has more digits than a number can hold, so it was kept as typed.")
        return True
    padded = flags(pc.starts_with(cells.labels, "0")) & (numbers > 0)
    if not padded.any() or not (padded := padded & matching(cells.labels, r"\d+\s*")).any():
        return False
    codes = present.min() != 0 or len(np.unique(present)) <= _FEWEST_VALUES_WITH_UNIT
    row = cells.first_row(padded)
    remarks.questions.append(
        f"Is “{name}” a number or a code? It has leading zeros, as in “{cells.cell(row)}” ({given.place(row)}). "
        f"It was read as {'a code' if codes else 'a number'}; set its kind if not."
    )
    return bool(codes)
