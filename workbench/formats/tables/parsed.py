"""What passes between the parser of a format and the code that makes a table of any format."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from workbench import limits
from workbench.arrays import Integers
from workbench.formats.tables.mixed_cells import TrueNumbers
from workbench.formats.text import assumed_encoding
from workbench.models.tables import arrow
from workbench.models.tables.column import Column, Kind

SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "spaces": " ", "none": "\x1f"}


@dataclass(frozen=True)
class ImportOptions:
    """The user's choices; None leaves one to be guessed. `header_row` counts from 1, and 0 says that there is none."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header_row: int | None = None
    missing: str | None = None
    date_order: str | None = None
    uneven_rows: str = "refuse"
    empty_rows: str | None = None
    keep_all_rows: bool = False
    keep_spellings: bool = False
    keep_answers: bool = False
    kinds: Mapping[str, Kind] = field(default_factory=dict)


@dataclass
class Parsed:
    """A column is its cells as typed, or a `Column` if the format declares what they mean.

    `lines` is set if people lay the format out by hand: each row's number in the file, counted in `unit`s.
    `guessed` holds the values taken for import options. `true_numbers` goes by a column's index.
    """

    names: list[str]
    columns: list[pa.ChunkedArray | Column]
    checksum: int
    lines: Integers | None = None
    unit: str = "row"
    likely_decimal: str | None = None
    notes: list[str] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)
    guessed: dict[str, str] = field(default_factory=dict)
    sheets: tuple[str, ...] = ()
    true_numbers: dict[int, TrueNumbers] = field(default_factory=dict)

    @property
    def rows(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def place(self, row: int) -> str:
        return f"{self.unit} {row + 1 if self.lines is None else self.lines[row]:,}"

    def note_encoding(self, encoding: str, options: ImportOptions) -> None:
        self.guessed["encoding"] = encoding
        if not options.encoding:
            self.questions[:0] = assumed_encoding(encoding, "save it as UTF-8 or choose its encoding (--encoding)")

    def keep_rows(self, rows: Integers) -> None:
        assert self.lines is not None
        self.lines = self.lines[rows]
        self.true_numbers = {index: numbers.take(rows) for index, numbers in self.true_numbers.items()}
        leading = not len(rows) or rows[-1] == len(rows) - 1
        for index, cells in enumerate(self.columns):
            if isinstance(cells, Column):
                self.columns[index] = cells.take(rows)
            else:
                self.columns[index] = cells[: len(rows)] if leading else cells.take(arrow.from_numpy(rows))


def checksum(content: bytes | memoryview, part: str = "") -> int:
    return zlib.crc32(part.encode(), zlib.crc32(content))


def check_size(rows: int, columns: int) -> None:
    limits.TABLE_COLUMNS.check(columns, "the table", "Save fewer columns.")
    limits.TABLE_CELLS.check(rows * columns, "the table", "Save fewer rows or columns.")


def typed_cells(cells: Sequence[str | None]) -> pa.ChunkedArray:
    return pa.chunked_array([arrow.strings(cells).dictionary_encode()])


def spellings(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Every spelling at least once, at no cost."""
    if not pa.types.is_dictionary(cells.type):
        return cells
    return pa.chunked_array([chunk.dictionary for chunk in cells.chunks], pa.string())


def empty_rows(columns: Sequence[pa.ChunkedArray]) -> Integers:
    if not all(cells.null_count for cells in columns):
        return np.zeros(0, dtype=np.int64)
    rows = np.flatnonzero(arrow.to_numpy(columns[0].is_null()))
    for cells in columns[1:]:
        if not len(rows):
            break
        rows = rows[arrow.to_numpy(cells.is_null().take(arrow.from_numpy(rows)))]
    return rows
