"""A column's cells as typed, and what has been said about how to read them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.arrays import Array, Flags, Integers
from workbench.models.tables import arrow
from workbench.models.tables.column import code_type, recoded

_SAMPLE = 40
_EARLY_ROWS = 10_000


@dataclass(frozen=True)
class Conventions:
    """What the user chose, None leaving it to the column. `likely_decimal` settles `1,234` when nothing else does."""

    decimal: str | None = None
    likely_decimal: str | None = None
    date_order: str | None = None
    missing: tuple[str, ...] | None = None
    keep_spellings: bool = False
    place: Callable[[int], str] = field(default=lambda row: f"row {row + 1:,}")


@dataclass
class Remarks:
    """`questions` are guesses that the user should look at; `marks` are the words that were read as missing."""

    notes: list[str] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)
    marks: list[str] = field(default_factory=list)
    decimal: str | None = None
    date_order: str | None = None
    unit: str = ""


class Spelled:
    """Work is done on `labels`: the different spellings if the cells came dictionary-encoded, or else every cell."""

    def __init__(self, cells: pa.ChunkedArray) -> None:
        self.typed, self.labels = cells, cells
        self.codes: Integers | None = None
        if pa.types.is_dictionary(cells.type):
            encoded = cells.unify_dictionaries().combine_chunks()
            codes, labels = _codes(encoded), encoded.dictionary
            used = np.zeros(len(labels) + 1, dtype=bool)
            for part in (codes[:_EARLY_ROWS], codes[_EARLY_ROWS:]):
                if not used[:-1].all():
                    used[part] = True
            if not used[:-1].all():
                codes, labels = recoded(codes, used[:-1].cumsum() - 1), labels.filter(arrow.from_numpy(used[:-1]))
            self.codes = codes
            indices = arrow.from_numpy(codes, codes < 0 if encoded.null_count else None)
            self.labels = pa.chunked_array([labels])
            self.typed = pa.chunked_array([pa.DictionaryArray.from_arrays(indices, labels, safe=False)])

    def encoded(self) -> "Spelled":
        return self if self.codes is not None else Spelled(self.typed.dictionary_encode())

    @cached_property
    def counts(self) -> Integers:
        """How many rows each label stands for."""
        if self.codes is None:
            return np.ones(len(self.labels), dtype=np.int8)
        return np.bincount(self.codes.astype(np.intp) + 1, minlength=len(self.labels) + 1)[1:]

    @cached_property
    def sample(self) -> list[str]:
        """Some labels from all over the column, to rule kinds out cheaply."""
        present = self.labels.drop_null() if self.labels.null_count > len(self.labels) // 2 else self.labels
        places = range(0, len(present), 1 + len(present) // _SAMPLE)
        picked = present.to_pylist() if len(present) < _SAMPLE else [present[place].as_py() for place in places]
        return [label.strip() for label in picked if label]

    def for_rows(self, for_labels: Array, gap: Any) -> Array:
        return for_labels if self.codes is None else np.append(for_labels, np.array(gap, for_labels.dtype))[self.codes]

    def first_row(self, labels: Flags) -> int:
        return int(self.for_rows(labels, False).argmax())

    def cell(self, row: int) -> str:
        return self.typed[row].as_py().strip()[:60]


def _codes(cells: pa.DictionaryArray) -> Integers:
    """In the smallest type, with -1 for null."""
    indices = cells.indices
    regardless = pa.Array.from_buffers(indices.type, len(cells), [None, indices.buffers()[1]], offset=indices.offset)
    codes = np.from_dlpack(regardless).astype(code_type(len(cells.dictionary)))
    if cells.null_count:
        bits = np.unpackbits(np.frombuffer(indices.buffers()[0], np.uint8), bitorder="little").view(np.int8)
        codes |= bits[indices.offset : indices.offset + len(codes)] - 1
    return codes


def flags(answers: pa.ChunkedArray) -> Flags:
    return arrow.to_numpy(answers, null=False)


def matching(labels: pa.ChunkedArray, pattern: str) -> Flags:
    return flags(pc.match_substring_regex(labels, f"^(?:{pattern})$"))


def blanked(labels: pa.ChunkedArray, where: Flags) -> pa.ChunkedArray:
    return pc.if_else(arrow.from_numpy(where), pa.nulls(1, labels.type)[0], labels) if where.any() else labels
