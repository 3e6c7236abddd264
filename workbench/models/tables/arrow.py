"""Between Arrow and numpy or Python, without importing pandas.

pyarrow imports pandas, which adds a fifth of a second to a command, in `pa.array`, `pa.scalar` and `to_numpy`, and
wherever a compute function, `take`, `filter` or `fill_null` is given something that is not Arrow's. Use these instead.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from workbench.arrays import Array, Flags

NO_STRING = pa.nulls(1, pa.string())[0]


def from_numpy(values: Array, missing: Flags | None = None) -> pa.Array:
    """Numbers, flags or dates, null where `missing`."""
    content = _bits(values) if values.dtype == bool else pa.py_buffer(np.ascontiguousarray(values).view(np.uint8))
    validity = None if missing is None else _bits(~missing)
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [validity, content])


def strings(texts: Sequence[str | None]) -> pa.StringArray:
    encoded = [text.encode() if text else b"" for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    validity = _bits(np.array([text is not None for text in texts], dtype=bool)) if None in texts else None
    buffers = [validity, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    # The cast refuses text that is too long for offsets of 32 bits.
    return pa.Array.from_buffers(pa.large_string(), len(texts), buffers).cast(pa.string())


def string(text: str) -> pa.Scalar:
    return strings([text])[0]


def to_numpy(cells: pa.Array | pa.ChunkedArray, null: float = np.nan) -> Array:
    """A copy of numbers, flags or timestamps. Nulls become `null`, which the type must hold, or among dates NaT."""
    if pa.types.is_boolean(cells.type):
        return to_numpy(cells.cast(pa.uint8()), null).view(bool)
    if pa.types.is_timestamp(cells.type):
        return to_numpy(cells.cast(pa.int64()), np.iinfo(np.int64).min).view(f"datetime64[{cells.type.unit}]")
    if cells.null_count:
        cells = cells.fill_null(from_numpy(np.array([null])).cast(cells.type)[0])
    chunks = cells.chunks if isinstance(cells, pa.ChunkedArray) else [cells]
    return np.concatenate([np.from_dlpack(chunk) for chunk in chunks or [pa.nulls(0, cells.type)]])


def _bits(flags: Flags) -> pa.Buffer:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))
