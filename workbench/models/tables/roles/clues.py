"""What the rules for several roles look at: a column's name, and a sample of the rows."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pyarrow as pa

from workbench.arrays import Floats, Integers
from workbench.models.tables import arrow
from workbench.models.tables.column import Column

SAMPLED_ROWS = 10_000
_WORD = re.compile(r"[A-Z]+(?![^\W\dA-Z_])|[A-Z]?[^\W\dA-Z_]+|\d+")
_UNIT = re.compile(r"\s*[(\[].*[)\]]\s*$")


@lru_cache(maxsize=30_000)
def words(name: str) -> tuple[str, ...]:
    """`PatientID (new)` gives `patient` and `id`."""
    return tuple(word.lower() for word in _WORD.findall(_UNIT.sub("", name) or name))


def sampled_rows(rows: int) -> Integers:
    """The first rows, which show how the table is laid out, and as many from anywhere in it."""
    if rows <= 2 * SAMPLED_ROWS:
        return np.arange(rows)
    later = np.unique(np.random.default_rng(0).integers(SAMPLED_ROWS, rows, SAMPLED_ROWS))
    return np.concatenate([np.arange(SAMPLED_ROWS), later])


def cell_codes(column: Column) -> tuple[Integers, int]:
    """Equal cells get equal codes (−1 missing), in no order. Also how many codes there are."""
    if column.kind == "category":
        return column.stored, len(column.states)
    if column.kind == "text":
        cells = column.as_text()
    else:
        # Adding zero makes −0.0 equal to 0.0.
        keys = column.sort_keys() + 0.0 if column.kind == "number" else column.stored.astype(np.int64)
        cells = pa.chunked_array([arrow.from_numpy(keys, column.is_missing())])
    encoded = cells.dictionary_encode().combine_chunks()
    return arrow.to_numpy(encoded.indices, null=-1), len(encoded.dictionary)


def group_sizes(codes: Integers) -> Integers:
    """How often each code occurs that occurs at all."""
    sizes = np.bincount(codes[codes >= 0])
    return sizes[sizes > 0]


def combined(codes: Sequence[Integers]) -> Integers:
    """Numbers from 0 up for the combinations of codes. A gap is a value like any other."""
    together = np.zeros(len(codes[0]), dtype=np.int64)
    for part in codes:
        size = int(part.max(initial=-1)) + 2
        if (int(together.max(initial=0)) + 1) * size >= 2**62:
            together = np.unique(together, return_inverse=True)[1]
        together = together * size + part + 1
    return np.unique(together, return_inverse=True)[1]


def present_numbers(column: Column) -> Floats:
    return column.stored[~np.isnan(column.stored)]


def holds_whole_numbers(column: Column) -> bool:
    if column.kind != "number" or column.limits is not None:
        return False
    # Most columns of measurements give themselves away in their first cells.
    return not any((np.floor(part) < part).any() for part in (column.stored[:100], column.stored))
