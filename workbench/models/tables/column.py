"""One column of a table: its cells as they were typed, and what they mean."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.arrays import Array, Flags, Floats, Integers
from workbench.checks import Checked, check_indices, check_shapes, require
from workbench.errors import InputError
from workbench.models.tables import arrow
from workbench.models.tables.censoring import GAP, Bounds
from workbench.models.tables.row_set import RowSet

Kind = Literal["category", "number", "date", "text"]
_GAPS = {"category": -1, "number": np.nan, "date": "NaT", "text": False}


def code_type(state_count: int) -> np.dtype[np.integer]:
    return np.min_scalar_type(-state_count - 1)


def recoded(codes: Integers, new_codes: Sequence[int] | Integers) -> Integers:
    """`new_codes[code]` for each code, with -1 staying -1."""
    lookup = np.append(np.asarray(new_codes, dtype=np.int64), -1)
    lookup = lookup.astype(code_type(int(lookup.max()) + 1))
    if codes.dtype == lookup.dtype == np.int8 and codes.ndim == 1 and len(codes) > 10_000 and codes.max() < len(lookup):
        # Four times as fast as indexing, which widens each code first.
        table = lookup.tobytes()[:128].ljust(256, b"\xff")
        return np.frombuffer(bytearray(np.ascontiguousarray(codes).data).translate(table), np.int8)
    return lookup[codes]


@dataclass(frozen=True, eq=False)
class AsRead:
    """A column's `cells` as its file held them, as text or with a type. They stand for these `stored` and `states`.

    A file's column that became several `parts`, as a list of options does, has its `heading` in each.
    """

    cells: pa.ChunkedArray
    stored: Array
    states: tuple[str, ...]
    heading: str = ""
    parts: int = 1


@dataclass(frozen=True, eq=False)
class Column(Checked):
    """`values` holds indices into `states` (-1 missing), floats (NaN), datetimes (NaT), or for text, presence flags.

    A number column has `limits` if any cell is one, such as `<0.5` or `10–20`. Then `values` and `numbers()` refuse,
    naming the cell, so that no analysis takes a limit for a value or a gap. One that can use limits asks for
    `bounds()`. `stored` is `values` without that refusal, with a stand-in for each limit: it serves to order and draw.
    `banded` says that the cells are a few separate bands, such as `18-29` and `60+`, which can also serve as states.

    `typed` holds the cells of a column that came from a file or is text, null where a cell was empty.
    `trained_on` is set on predictions, and on states cut against a target. `intervals` are as a node's.
    `unit` is that of numbers, such as `kg`, `%` or `hours`. `filled` marks the cells that a model filled in.
    `as_read` lets a result pass the column through untouched. It lapses by itself with any change to the cells.
    """

    name: str
    kind: Kind
    stored: Array
    states: tuple[str, ...] = ()
    typed: pa.ChunkedArray | None = None
    trained_on: RowSet | None = None
    intervals: tuple[tuple[float, float], ...] | None = None
    limits: Bounds | None = None
    banded: bool = False
    unit: str = ""
    filled: Flags | None = None
    as_read: AsRead | None = None

    def __post_init__(self) -> None:
        if self.as_read and (self.as_read.stored is not self.stored or self.as_read.states != self.states):
            object.__setattr__(self, "as_read", None)

    def check(self) -> None:
        check_shapes((self.stored, "n"), (self.as_read.cells if self.as_read else None, "n"))
        check_shapes((self.stored, "n"), (self.typed, "n"), (self.limits, "n"), (self.filled, "n"))
        require(self.limits is None or self.kind == "number", "only numbers have limits")
        require(self.filled is None or self.filled.dtype == bool, "the marks of filled cells are not flags")
        if self.kind == "category":
            check_indices(self.stored, len(self.states), least=-1)
            check_shapes((self.states, "states"), (self.intervals or None, "states"))
            return
        held = {"number": "fiu", "date": "M", "text": "b"}[self.kind]
        require(self.stored.dtype.kind in held, "the values are not of the column's kind")
        require(self.kind != "text" or self.typed is not None, "the text is missing")

    @classmethod
    def of_categories(cls, name: str, codes: Integers, states: Sequence[str]) -> "Column":
        return cls(name, "category", np.asarray(codes).astype(code_type(len(states)), copy=False), tuple(states))

    @classmethod
    def of_numbers(cls, name: str, numbers: Sequence[float] | Array, unit: str = "") -> "Column":
        return cls(name, "number", np.asarray(numbers, dtype=np.float64), unit=unit)

    @classmethod
    def of_bounds(cls, name: str, bounds: Bounds, unit: str = "") -> "Column":
        return cls(name, "number", bounds.stand_ins(), limits=_if_any_limit(bounds), unit=unit)

    @classmethod
    def of_dates(cls, name: str, dates: Array) -> "Column":
        return cls(name, "date", np.asarray(dates, dtype="datetime64[ms]"))

    @classmethod
    def of_text(cls, name: str, cells: Sequence[str | None]) -> "Column":
        typed = pa.chunked_array([arrow.strings(cells)])
        return cls(name, "text", arrow.to_numpy(typed.is_valid()), typed=typed)

    def __len__(self) -> int:
        return len(self.stored)

    @property
    def values(self) -> Array:
        self.refuse_limits()
        return self.stored

    def is_missing(self) -> Flags:
        return _missing(self.kind, self.stored)

    @cached_property
    def missing(self) -> int:
        return int(np.count_nonzero(self.is_missing()))

    def is_limit(self) -> Flags:
        return np.zeros(len(self), dtype=bool) if self.limits is None else self.limits.is_limit()

    def is_filled(self) -> Flags:
        return np.zeros(len(self), dtype=bool) if self.filled is None else self.filled

    def numbers(self, field: str | None = None) -> Floats:
        """Exact numbers, and NaN for gaps. `field` is the setting to blame."""
        self.refuse_limits(field)
        return self.stand_ins(field)

    def stand_ins(self, field: str | None = None) -> Floats:
        """Numbers to sort, draw or cut by. A limit stands at its own number, and a range at its middle."""
        if self.kind != "number":
            raise InputError(f"Column “{self.name}” does not hold numbers. Choose a number column.", field)
        return self.stored

    def bounds(self, field: str | None = None) -> Bounds:
        """Of any number column. Refuses a cell such as `ND`, which does not state its limit."""
        bounds = self.as_bounds(field)
        if (unstated := bounds.is_unstated()).any():
            raise InputError(
                f"{self.first_cell(unstated)} gives no limit. Type it as in <0.5, or mark it as missing if it means "
                "that there is no data.",
                field,
            )
        return bounds

    def as_bounds(self, field: str | None = None) -> Bounds:
        """As `bounds`, but with NaN for a limit that is not stated."""
        return Bounds.exactly(self.stand_ins(field)) if self.limits is None else self.limits

    def stated_bounds(self) -> Bounds:
        """As `bounds`, but taking `ND` to lie below all of the column's other cells. For cuts and comparisons."""
        bounds = self.as_bounds()
        lower = np.where(np.isnan(bounds.lower), self.stored, bounds.lower)
        return Bounds(lower, np.where(np.isnan(bounds.upper), self.stored, bounds.upper), bounds.strict)

    def refuse_limits(self, field: str | None = None) -> None:
        if self.limits is not None:
            raise InputError(
                f"{self.first_cell(self.is_limit())} is a limit or a range, and exact numbers are needed here. Cut the "
                "column into states, or give such cells a value with a formula, in the Data panel.",
                field,
            )

    def first_cell(self, rows: Flags) -> str:
        """Names the first of these cells for a message: as it was typed, with its row and column."""
        row = int(rows.argmax())
        typed = None if self.typed is None else self.typed[row].as_py()
        return f"“{(typed or self.cell(row) or '').strip()[:60]}” in row {row + 1:,} of column “{self.name}”"

    def categories(self) -> tuple[Integers, tuple[str, ...]]:
        """Any column as codes (-1 missing) and labels; numbers and dates come in rising order."""
        if self.kind == "category":
            return self.stored, self.states
        present = np.flatnonzero(~self.is_missing())
        keys = self.spellings()[0] if self.kind == "text" else self.sort_keys()
        _, firsts, inverse = np.unique(keys[present], return_index=True, return_inverse=True)
        codes = np.full(len(self), -1, dtype=code_type(len(firsts)))
        codes[present] = inverse
        return codes, tuple(self.take(present[firsts]).as_text().to_pylist())

    def sort_keys(self) -> Array:
        """Equal for equal cells, and rising with them, whether or not there are limits. Not for text or gaps."""
        return self.stored if self.limits is None else self.limits.ranks()

    def spellings(self) -> tuple[Integers, tuple[str, ...]]:
        """Codes and labels of the cells exactly as typed, marks of missing values such as `NA` included."""
        if self.typed is None:
            return self.categories()
        encoded = self.typed.dictionary_encode().unify_dictionaries().combine_chunks()
        return arrow.to_numpy(encoded.indices, null=-1), tuple(encoded.dictionary.to_pylist())

    def as_text(self) -> pa.ChunkedArray:
        """The cells as they are shown and exported, null where missing: decimal points, no units, and ISO dates."""
        missing = self.is_missing()
        if self.kind == "category":
            cells = arrow.strings(self.states).take(arrow.from_numpy(self.stored, missing))
        elif self.kind == "date":
            cells = pc.if_else(arrow.from_numpy(missing), arrow.NO_STRING, arrow.strings(_iso(self.stored).tolist()))
        else:
            if self.typed is not None:
                typed = pc.if_else(arrow.from_numpy(missing), arrow.NO_STRING, self.typed.cast(pa.string()))
                if self.banded:
                    return pc.utf8_trim_whitespace(typed)
                if self.kind == "text" or (self.limits is None and _spell(typed, self.stored)):
                    return typed
            exact = self.limits is None
            cells = arrow.from_numpy(self.stored, missing).cast(pa.string()) if exact else self.as_bounds().texts()
        return pa.chunked_array([cells])

    def cell(self, row: int) -> str | None:
        """One cell as it is shown."""
        value = self.stored[row]
        if _missing(self.kind, value):
            return None
        if self.kind == "category":
            return self.states[value]
        if self.kind == "date":
            return str(_iso(self.stored[row : row + 1])[0])
        typed = "" if self.typed is None else self.typed[row].as_py() or ""
        if self.banded and typed:
            return typed.strip()
        if self.limits is not None and self.limits.lower[row] != self.limits.upper[row]:
            return self.limits.take(slice(row, row + 1)).texts()[0].as_py()
        with suppress(ValueError):
            if self.kind == "text" or float(typed) == value:
                return typed
        return f"{value:.15g}"

    def shown(self, row: int) -> float | str | None:
        """One cell for a table of results: an exact number as a number, and any other as text."""
        text = self.cell(row)
        is_exact = self.limits is None or self.limits.lower[row] == self.limits.upper[row]
        return float(self.stored[row]) if text is not None and self.kind == "number" and is_exact else text

    def renamed(self, name: str) -> "Column":
        return self if name == self.name else replace(self, name=name)

    def with_states_in_order(self, order: Sequence[str]) -> "Column":
        """States that `order` does not name come last."""
        rank = {state: place for place, state in enumerate(order)}
        old = sorted(range(len(self.states)), key=lambda code: rank.get(self.states[code], len(rank)))
        return replace(
            self,
            stored=recoded(self.stored, np.argsort(old)),
            states=tuple(self.states[code] for code in old),
            intervals=self.intervals and tuple(self.intervals[code] for code in old),
        )

    def take(self, rows: Integers) -> "Column":
        typed = None if self.typed is None else self.typed.take(arrow.from_numpy(rows))
        limits = None if self.limits is None else _if_any_limit(self.limits.take(rows))
        filled = None if self.filled is None else self.filled[rows]
        stored = self.stored[rows]
        if as_read := self.as_read:
            cells = typed if as_read.cells is self.typed else as_read.cells.take(arrow.from_numpy(rows))
            as_read = replace(as_read, cells=cells, stored=stored)
        return replace(self, stored=stored, typed=typed, limits=limits, filled=filled, as_read=as_read)

    def read_from(self, cells: pa.ChunkedArray, heading: str = "", parts: int = 1) -> "Column":
        return replace(self, as_read=AsRead(cells, self.stored, self.states, heading, parts))

    def cells_read(self) -> pa.ChunkedArray:
        """Of a column that has just been read."""
        if self.as_read is not None:
            return self.as_read.cells
        if self.typed is not None:
            return self.typed
        if self.kind == "category" or self.limits is not None:
            return self.as_text()
        return pa.chunked_array([arrow.from_numpy(self.stored, self.is_missing())])

    def looked_up(self, rows: Integers) -> "Column":
        """As `take`, but row -1 gives a gap."""
        if not len(self):
            return self.all_gaps(len(rows))
        typed = None if self.typed is None else self.typed.take(arrow.from_numpy(rows, rows < 0))
        found = replace(replace(self, typed=None, as_read=None).take(rows).with_gaps(rows < 0), typed=typed)
        if (read := self.as_read) is None:
            return found
        cells = typed if read.cells is self.typed else read.cells.take(arrow.from_numpy(rows, rows < 0))
        return found.read_from(cells, read.heading, read.parts)

    def all_gaps(self, rows: int) -> "Column":
        """A column like this one, of so many missing cells."""
        typed = None if self.typed is None else pa.chunked_array([pa.nulls(rows, pa.string())])
        stored = np.full(rows, np.array(_GAPS[self.kind], self.stored.dtype))
        return replace(self, stored=stored, typed=typed, limits=None, filled=None)

    def with_gaps(self, rows: Flags) -> "Column":
        """With these cells missing. What was typed in them is kept."""
        stored = np.where(rows, np.array(_GAPS[self.kind], self.stored.dtype), self.stored)
        gapped = replace(self, stored=stored, filled=None if self.filled is None else self.filled & ~rows)
        return gapped if self.limits is None else gapped.with_bounds(self.limits.where(~rows, GAP))

    def with_bounds(self, bounds: Bounds) -> "Column":
        """A number column with other numbers or limits."""
        return replace(self, stored=bounds.stand_ins(), limits=_if_any_limit(bounds))

    def made_from(self, source: "Column") -> "Column":
        """Inherits what a model did to `source`, which has the same rows."""
        return replace(self, trained_on=source.trained_on, filled=source.filled)


def _if_any_limit(bounds: Bounds) -> Bounds | None:
    return bounds if bounds.is_limit().any() else None


def with_whole_sources(columns: Sequence[Column]) -> tuple[Column, ...]:
    """The parts of a file's column stand for it only while all of them are there, and unchanged."""
    parts = Counter(column.as_read.heading for column in columns if column.as_read)
    return tuple(
        replace(column, as_read=None) if (read := column.as_read) and parts[read.heading] < read.parts else column
        for column in columns
    )


def _missing(kind: Kind, values: Array) -> Flags:
    if kind == "category":
        return values < 0
    return ~values if kind == "text" else np.isnan(values)


def _iso(dates: Array) -> Array:
    """As short as the most exact of them allows."""
    ticks = dates[~np.isnat(dates)].astype("datetime64[ms]").astype(np.int64)
    if (ticks % 1000).any():
        return np.datetime_as_string(dates, unit="ms")
    return np.datetime_as_string(dates, unit="s" if (ticks % 86_400_000).any() else "D")


def _spell(cells: pa.ChunkedArray, numbers: Floats) -> bool:
    """Whether any program would read these cells as these numbers."""
    try:
        return np.array_equal(arrow.to_numpy(cells.cast(pa.float64())), numbers, equal_nan=True)
    except pa.ArrowInvalid:
        return False
