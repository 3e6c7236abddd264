"""Cuts delimited UTF-8 into pieces of whole rows, and each piece into cells."""

import csv
import io
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from workbench.arrays import Integers
from workbench.errors import InputError
from workbench.formats.tables.parsed import empty_rows
from workbench.models.tables import arrow

_PIECE_BYTES = 4_000_000
_QUOTED = '"[^"]*(?:""[^"]*)*"'
csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True)
class Piece:
    """`columns` are in chunks. `lines` count from 0 within the piece. `uneven` rows are (line, number of cells)."""

    columns: Sequence[Sequence[pa.Array]]
    lines: Integers
    line_count: int
    uneven: Sequence[tuple[int, int]]


def row_spans(content: bytes, start: int, stop: int, width: int) -> list[tuple[int, int]]:
    """Each span ends at a line end that follows an even number of quotes, if there is one near."""
    spans, size, text = [], max(_PIECE_BYTES, 4000 * width), np.frombuffer(content, np.uint8)
    while start < stop:
        end = content.find(b"\n", start + size, stop) + 1 or stop
        odd = content.find(b'"', start, end) >= 0 and np.count_nonzero(text[start:end] == ord('"')) % 2
        while odd and end < min(stop, start + 2 * size):
            end, previous = content.find(b"\n", end, stop) + 1 or stop, end
            odd ^= content.count(b'"', previous, end) % 2
        spans.append((start, end))
        start = end
    return spans


def _proper_cell(separator: str) -> str:
    """One cell with proper quotes. A quote in the middle of a cell is an ordinary character."""
    mark = f"\\x{ord(separator):02x}"
    return rf'(?: *{_QUOTED} *| *[^" \r\n{mark}][^\r\n{mark}]*| *)'


def is_well_quoted(text: pa.Buffer, separator: str) -> bool:
    cell = _proper_cell(separator)
    whole = rf"\A(?:{cell}[\r\n\x{ord(separator):02x}])*{cell}\z"
    return pc.match_substring_regex(_as_one_value(text), whole)[0].as_py()


def first_loose_quote(text: pa.Buffer, separator: str) -> int:
    """The place of the first cell whose quotes are not proper."""
    cell = re.compile(rf"{_proper_cell(separator)}[\r\n{separator}]".encode())
    view, place = memoryview(text), 0
    while found := cell.match(view, place):
        place = found.end()
    return place


def without_padding(text: pa.Buffer, separator: str) -> pa.Buffer:
    """Takes away spaces between a separator and a quoted cell."""
    padded = rf"(^|[\n\x{ord(separator):02x}]) *({_QUOTED})"
    return pc.replace_substring_regex(_as_one_value(text), padded, r"\1\2")[0].as_buffer()


def split(text: pa.Buffer, separator: str, quoted: bool, types: Sequence[pa.DataType], pad: bool) -> Piece:
    """Blank lines are left out, unless there is one column. Uneven rows are left out too, or padded if short."""
    uneven: list[tuple[int, int]] = []
    table = None
    if is_utf8(text):
        with suppress(pa.ArrowInvalid):
            table = _cells(text, separator, quoted, types)
    if table is None:
        text, quoted = _evened(text, separator, quoted, len(types), pad, uneven), True
        table = _cells(text, separator, quoted, types)
    lines, line_count = np.arange(len(table), dtype=np.int32), len(table)
    empty = empty_rows(table.columns) if len(types) > 1 else lines[:0]
    if quoted or len(empty):
        ends = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n"))
        if quoted and len(ends) + (text[-1] != ord("\n")) > len(table):
            counts = (pc.count_substring(cells.cast(pa.string()), "\n") for cells in table)
            breaks = sum(arrow.to_numpy(count, null=0) for count in counts)
            lines[1:] += np.cumsum(breaks, dtype=np.int32)[:-1]
            line_count = len(ends)
        starts = np.append(0, ends + 1)[np.minimum(lines[empty], len(ends))]
        blank = empty[np.frombuffer(text, np.uint8)[np.minimum(starts, len(text) - 1)] != ord(separator)]
        if len(blank):
            kept = np.delete(np.arange(len(table)), blank)
            table = table.take(arrow.from_numpy(kept))
            lines = lines[kept]
    return Piece([cells.chunks for cells in table], lines, line_count, uneven)


def line_numbers(parts: Sequence[Piece], firsts: Sequence[int]) -> Integers:
    """Of every row, given the line on which each piece begins."""
    return np.concatenate([first + part.lines for part, first in zip(parts, firsts, strict=True)])


def joined(parts: Sequence[Piece], column: int, kind: pa.DataType) -> pa.ChunkedArray:
    return pa.chunked_array([chunk for part in parts for chunk in part.columns[column]], kind)


def is_utf8(text: pa.Buffer) -> bool:
    """Far faster than the parser's own check."""
    try:
        _as_one_value(text).cast(pa.large_string())
    except pa.ArrowInvalid:
        return False
    return True


def _as_one_value(text: pa.Buffer) -> pa.Array:
    return pa.Array.from_buffers(pa.large_binary(), 1, [None, pa.py_buffer(np.array([0, len(text)], np.int64)), text])


def _cells(text: pa.Buffer, separator: str, quoted: bool, types: Sequence[pa.DataType]) -> pa.Table:
    """A cell typed as "" is empty but not null, so a row of missing values can be told from no row."""
    named = {str(index): kind for index, kind in enumerate(types)}
    return arrow_csv.read_csv(
        pa.BufferReader(text),
        arrow_csv.ReadOptions(column_names=list(named), use_threads=False, block_size=min(len(text) + 1, 1 << 30)),
        arrow_csv.ParseOptions(
            delimiter=separator, quote_char='"' if quoted else False, newlines_in_values=quoted,
            ignore_empty_lines=False,
        ),
        arrow_csv.ConvertOptions(
            column_types=named, null_values=[""], strings_can_be_null=True, quoted_strings_can_be_null=False,
            check_utf8=False,
        ),
    )  # fmt: skip


def rows_of(text: str, separator: str, quoted: bool = True) -> Any:
    lines, quote = io.StringIO(text, newline=""), '"' if quoted else None
    return csv.reader(lines, delimiter=separator, quotechar=quote, skipinitialspace=True)


def _evened(
    text: pa.Buffer, separator: str, quoted: bool, width: int, pad: bool, uneven: list[tuple[int, int]]
) -> pa.Buffer:
    """The same lines with `width` cells in each row, a row that is left out becoming blank."""
    evened, line = io.StringIO(), 0
    reader = rows_of(text.to_pybytes().decode(errors="replace"), separator, quoted)
    writer = csv.writer(evened, delimiter=separator, lineterminator="\n")
    try:
        for row in reader:
            is_blank, is_long = not any(map(str.strip, row)), any(map(str.strip, row[width:]))
            if not is_blank and (is_long or len(row) < width):
                uneven.append((line, len(row)))
            if is_long or (len(row) < width and (is_blank or not pad)):
                evened.write("\n" * (reader.line_num - line))
            else:
                writer.writerow(row[:width] + [""] * (width - len(row)))
            line = reader.line_num
    except csv.Error as error:
        raise InputError(f"it cannot be read as a table ({error}). Save it again as CSV.") from error
    return pa.py_buffer(evened.getvalue().encode())
