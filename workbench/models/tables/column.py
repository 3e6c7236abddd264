"""One column of a table: its cells as they were typed, and what they mean."""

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
from workbench.models.tables.row_set import RowSet

Kind = Literal["category", "number", "date", "text"]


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
class Column(Checked):
    """`values` holds indices into `states` (-1 missing), floats (NaN), datetimes (NaT), or for text, presence flags.

    `typed` holds the cells of a column that came from a file or is text, null where a cell was empty.
    `trained_on` is set on predictions, and on states cut against a target. `intervals` are as a node's.
    """

    name: str
    kind: Kind
    values: Array
    states: tuple[str, ...] = ()
    typed: pa.ChunkedArray | None = None
    trained_on: RowSet | None = None
    intervals: tuple[tuple[float, float], ...] | None = None

    def check(self) -> None:
        check_shapes((self.values, "n"), (self.typed, "n"))
        if self.kind == "category":
            check_indices(self.values, len(self.states), least=-1)
            check_shapes((self.states, "states"), (self.intervals or None, "states"))
            return
        held = {"number": "fiu", "date": "M", "text": "b"}[self.kind]
        require(self.values.dtype.kind in held, "the values are not of the column's kind")
        require(self.kind != "text" or self.typed is not None, "the text is missing")

    @classmethod
    def of_categories(cls, name: str, codes: Integers, states: Sequence[str]) -> "Column":
        return cls(name, "category", np.asarray(codes).astype(code_type(len(states)), copy=False), tuple(states))

    @classmethod
    def of_numbers(cls, name: str, numbers: Sequence[float] | Array) -> "Column":
        return cls(name, "number", np.asarray(numbers, dtype=np.float64))

    @classmethod
    def of_dates(cls, name: str, dates: Array) -> "Column":
        return cls(name, "date", np.asarray(dates, dtype="datetime64[ms]"))

    @classmethod
    def of_text(cls, name: str, cells: Sequence[str | None]) -> "Column":
        typed = pa.chunked_array([arrow.strings(cells)])
        return cls(name, "text", arrow.to_numpy(typed.is_valid()), typed=typed)

    def __len__(self) -> int:
        return len(self.values)

    def is_missing(self) -> Flags:
        return _missing(self.kind, self.values)

    @cached_property
    def missing(self) -> int:
        return int(np.count_nonzero(self.is_missing()))

    def numbers(self) -> Floats:
        if self.kind != "number":
            raise InputError(f"Column “{self.name}” does not hold numbers. Choose a number column.")
        return self.values

    def categories(self) -> tuple[Integers, tuple[str, ...]]:
        """Any column as codes (-1 missing) and labels; numbers and dates come in rising order."""
        if self.kind == "category":
            return self.values, self.states
        present = np.flatnonzero(~self.is_missing())
        keys = self.spellings()[0] if self.kind == "text" else self.values
        _, firsts, inverse = np.unique(keys[present], return_index=True, return_inverse=True)
        codes = np.full(len(self), -1, dtype=code_type(len(firsts)))
        codes[present] = inverse
        return codes, tuple(self.take(present[firsts]).as_text().to_pylist())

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
            cells = arrow.strings(self.states).take(arrow.from_numpy(self.values, missing))
        elif self.kind == "date":
            cells = pc.if_else(arrow.from_numpy(missing), arrow.NO_STRING, arrow.strings(_iso(self.values).tolist()))
        else:
            if self.typed is not None:
                typed = pc.if_else(arrow.from_numpy(missing), arrow.NO_STRING, self.typed.cast(pa.string()))
                if self.kind == "text" or _spell(typed, self.values):
                    return typed
            cells = arrow.from_numpy(self.values, missing).cast(pa.string())
        return pa.chunked_array([cells])

    def cell(self, row: int) -> str | None:
        """One cell as it is shown."""
        value = self.values[row]
        if _missing(self.kind, value):
            return None
        if self.kind == "category":
            return self.states[value]
        if self.kind == "date":
            return str(_iso(self.values[row : row + 1])[0])
        typed = "" if self.typed is None else self.typed[row].as_py()
        with suppress(ValueError):
            if self.kind == "text" or float(typed) == value:
                return typed
        return f"{value:.15g}"

    def renamed(self, name: str) -> "Column":
        return self if name == self.name else replace(self, name=name)

    def with_states_in_order(self, order: Sequence[str]) -> "Column":
        """States that `order` does not name come last."""
        rank = {state: place for place, state in enumerate(order)}
        old = sorted(range(len(self.states)), key=lambda code: rank.get(self.states[code], len(rank)))
        return replace(
            self,
            values=recoded(self.values, np.argsort(old)),
            states=tuple(self.states[code] for code in old),
            intervals=self.intervals and tuple(self.intervals[code] for code in old),
        )

    def take(self, rows: Integers) -> "Column":
        typed = None if self.typed is None else self.typed.take(arrow.from_numpy(rows))
        return replace(self, values=self.values[rows], typed=typed)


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
