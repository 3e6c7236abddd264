"""Arrays as `.npy` and text as one-column Parquet. Nothing is ever pickled."""

import math
from functools import lru_cache
from io import BytesIO
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as parquet

_MAGIC_BYTES = 8


def suffix_for(value: object) -> str | None:
    """None for what is not kept as a blob."""
    return "npy" if isinstance(value, np.ndarray) else "parquet" if isinstance(value, pa.ChunkedArray) else None


def write_blob(blob: Any, file: BinaryIO) -> None:
    if isinstance(blob, np.ndarray):
        np.lib.format.write_array(file, blob, allow_pickle=False)
    else:
        # Statistics and a dictionary of mostly different cells would double the time.
        sample = blob.slice(0, 2000)
        repeats = 2 * len(sample.unique()) < len(sample)
        parquet.write_table(
            pa.table({"cells": blob}), file, compression="zstd", write_statistics=False, use_dictionary=repeats
        )


def read_blob(name: str, file: BinaryIO, size: int) -> Any:
    """`size` is the file's length in bytes."""
    if not name.endswith(".npy"):
        return parquet.ParquetFile(pa.BufferReader(file.read())).read(use_threads=False).column(0)
    if np.lib.format.read_magic(file) != (1, 0):
        raise ValueError("an array has an unknown layout")
    length = file.read(2)
    shape, by_column, kind = _layout(header := length + file.read(int.from_bytes(length, "little")))
    if kind.hasobject or math.prod(shape) * kind.itemsize != size - _MAGIC_BYTES - len(header):
        raise ValueError("an array does not match its description")
    cells = np.empty(math.prod(shape), kind)
    content = cells.view(np.uint8)
    for start in range(0, len(content), 1 << 20):
        content[start : start + (1 << 20)] = np.frombuffer(file.read(1 << 20), np.uint8)
    return cells.reshape(shape, order="F" if by_column else "C")


@lru_cache(maxsize=256)
def _layout(header: bytes) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    """Thousands of small tables share a few headers, whose parsing would take longer than all the rest."""
    return np.lib.format.read_array_header_1_0(BytesIO(header))
