"""Cuts a piece of a large file into the cells that Arrow's reader would give, but faster, if it is regular."""

import codecs
import math
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from workbench.arrays import Array
from workbench.engine.regular_text import SLACK, copy_cells, encode_cells, find_cells
from workbench.formats.tables.pieces import is_utf8
from workbench.models.tables.cells.numbers import plain_numbers
from workbench.models.tables.cells.spelled import Conventions
from workbench.models.tables.column import code_type

_MOST_BYTES = 1 << 28
_Found = tuple[Array, Array, bool, int]


def regular_cells(
    piece: pa.Buffer, separator: str, quoted: bool, types: Sequence[pa.DataType]
) -> list[pa.Array] | None:
    """Dictionaries have the smallest indices that will do."""
    if len(piece) > _MOST_BYTES or piece[:3].to_pybytes() == codecs.BOM_UTF8:
        return None
    width, size = len(types), len(piece) + (piece[-1] != ord("\n"))
    text, ends = np.empty(size + SLACK, np.uint8), np.empty(size + SLACK, np.int32)
    text[size - 1], text[size:], text[: len(piece)] = ord("\n"), 0, np.frombuffer(piece, np.uint8)
    rows, is_ascii = find_cells(text, ord(separator), quoted, width, ends)
    if not rows or not (is_ascii or is_utf8(piece)):
        return None
    is_encoded = np.array([pa.types.is_dictionary(kind) for kind in types])
    found = (text, ends, quoted, width)
    copied = iter(() if is_encoded.all() else _copied(found, np.flatnonzero(~is_encoded), rows))
    encoded = iter(_encoded(found, np.flatnonzero(is_encoded), rows) if is_encoded.any() else ())
    return [next(encoded if which else copied) for which in is_encoded]


def warm_up() -> None:
    cells = regular_cells(pa.py_buffer(b"1,a"), ",", False, [pa.string(), pa.dictionary(pa.int32(), pa.string())])
    plain_numbers(pa.chunked_array((cells or [])[:1]), Conventions(is_large=True))


def _copied(found: _Found, columns: Array, rows: int) -> list[pa.Array]:
    spelled, offsets = np.empty_like(found[0]), _lasting((len(columns), rows + 1), np.int32)
    present = np.empty((len(columns), rows), np.bool_)
    data = _kept(spelled[: copy_cells(*found, columns, spelled, offsets, present) + SLACK])
    return [
        pa.Array.from_buffers(pa.string(), rows, [validity, pa.py_buffer(starts), data])
        for validity, starts in zip(_validities(present), offsets, strict=True)
    ]


def _encoded(found: _Found, columns: Array, rows: int) -> list[pa.Array]:
    spelled, offsets = np.empty_like(found[0]), np.empty(len(columns) * rows + 1, np.int32)
    present, codes = np.empty((len(columns), rows), np.bool_), np.empty((len(columns), rows), np.int32)
    firsts = np.empty(len(columns) + 1, np.int64)
    data = _kept(spelled[: encode_cells(*found, columns, spelled, offsets, present, codes, firsts)])
    labels = pa.Array.from_buffers(pa.string(), firsts[-1], [None, _kept(offsets[: firsts[-1] + 1]), data])
    narrow = _lasting(codes.shape, code_type(int(np.diff(firsts).max())).type)
    narrow[:] = codes
    kind = pa.dictionary(pa.from_numpy_dtype(narrow.dtype), pa.string())
    return [
        pa.DictionaryArray.from_buffers(kind, rows, [validity, pa.py_buffer(numbered)], labels[first:last])
        for validity, numbered, first, last in zip(_validities(present), narrow, firsts[:-1], firsts[1:], strict=True)
    ]


def _validities(present: Array) -> list[pa.Buffer]:
    bits = np.packbits(present, axis=1, bitorder="little")
    kept, size = _kept(bits), bits.shape[1]
    return [kept[start : start + size] for start in range(0, bits.size, size)]


def _lasting(shape: tuple[int, ...], kind: type) -> Array:
    """From Arrow's pool, which takes memory from the system in large pages."""
    return np.ndarray(shape, kind, pa.allocate_buffer(math.prod(shape) * np.dtype(kind).itemsize))


def _kept(part: Array) -> pa.Buffer:
    """A copy, so that the working arrays can go and leave no holes."""
    copy = _lasting(part.shape, part.dtype.type)
    copy[:] = part
    return pa.py_buffer(copy)
