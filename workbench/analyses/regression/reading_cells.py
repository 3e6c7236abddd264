"""Cells such as `3.2`, `<0.5`, `≥800`, `10–20` and `ND`, as intervals."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.arrays import Flags, Floats, Integers
from workbench.errors import InputError
from workbench.models.tables import arrow
from workbench.models.tables.cells.kinds import MARKS, retyped
from workbench.models.tables.cells.spelled import Conventions, flags
from workbench.models.tables.column import Column

NOT_DETECTED = ("nd", "n.d.", "n/d", "bdl", "<lod", "<loq", "<dl", "<mdl", "<rl", "non-detect", "not detected")
BELOW_SIGNS = ("<", "<=", "≤")
ABOVE_SIGNS = (">", ">=", "≥")
_CELL = r"(?s)^(?P<sign>[<>]=?|[≤≥=]|)\s*(?:(?P<start>.*?\d)\s*(?:-|–|to)\s*)?(?P<end>.*)$"


def cell_intervals(column: Column, option: str, floor: float | None = None) -> tuple[Floats, Floats]:
    """Lower and upper ends, ±inf where there is none. `ND` lies below `floor`. `option` is the setting to blame."""
    if column.kind != "number":
        return _parsed(column.name, column.as_text(), option, floor)
    lower, upper = np.fmax(column.values, -np.inf), np.fmin(column.values, np.inf)
    if column.typed is not None and column.missing > column.typed.null_count:
        # A few non-detects among numbers were read as gaps, and leaving them out would bias the fit.
        gaps = np.flatnonzero(column.is_missing())
        cells = column.typed.take(arrow.from_numpy(gaps)).cast(pa.string())
        censored = _among(cells, NOT_DETECTED) | flags(pc.match_substring_regex(cells, r"^\s*[<>≤≥]"))
        if censored.any():
            rows = gaps[censored]
            cells = cells.filter(arrow.from_numpy(censored))
            lower[rows], upper[rows] = _parsed(column.name, cells, option, floor, rows)
    return lower, upper


def _among(cells: pa.Array, words: tuple[str, ...]) -> Flags:
    wanted = arrow.strings([word.lower() for word in words])
    return flags(pc.is_in(pc.utf8_lower(pc.utf8_trim_whitespace(cells)), wanted))


def _parsed(
    name: str, cells: pa.ChunkedArray, option: str, floor: float | None, rows: Integers | None = None
) -> tuple[Floats, Floats]:
    """`rows` are the cells' places in the table, if they are not the whole column."""
    encoded = cells.combine_chunks().dictionary_encode()
    codes = arrow.to_numpy(encoded.indices, null=-1)
    texts = pc.utf8_trim_whitespace(encoded.dictionary)

    def refuse(wrong: Flags, reason: str) -> None:
        if wrong.any():
            place = int(np.argmax(np.append(wrong, False)[codes]))
            row = place if rows is None else rows[place]
            raise InputError(f"“{cells[place]}” in row {row + 1:,} of column “{name}” {reason}", option)

    undetected, missing = _among(texts, NOT_DETECTED), _among(texts, MARKS)
    if floor is None:
        refuse(
            undetected, "gives no limit. Type it as in <0.5, or choose “Values with limits or bins” and set a floor."
        )
    empty = arrow.string("")
    readings = pc.if_else(arrow.from_numpy(undetected | missing), empty, texts)
    signs, starts, ends = pc.extract_regex(readings, _CELL).flatten()
    typed = pa.chunked_array([pc.if_else(pc.equal(part, empty), arrow.NO_STRING, part) for part in (starts, ends)])
    numbers, remarks = retyped(Column(name, "text", flags(typed.is_valid()), typed=typed), "number", Conventions())
    start, end = numbers.values.reshape(2, -1)
    is_range, below, above = ~_among(starts, ("",)), _among(signs, BELOW_SIGNS), _among(signs, ABOVE_SIGNS)
    unread = (np.isnan(end) & ~undetected & ~missing) | (is_range & (np.isnan(start) | below | above))
    refuse(unread, "is not a reading. Write it as 3.2, <0.5, >800 or 10–20.")
    if remarks.questions:
        doubtful = flags(pc.match_substring_regex(texts, r"\d[.,]\d{3}"))
        refuse(doubtful, "could have a decimal comma or a thousands mark. Write it with a decimal point, or no mark.")
    lower = np.where(below | undetected | missing, -np.inf, np.where(is_range, start, end))
    upper = np.where(above | missing, np.inf, end)
    upper[undetected] = floor
    return np.append(lower, -np.inf)[codes], np.append(upper, np.inf)[codes]
