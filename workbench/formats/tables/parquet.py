"""Parquet, and the columns of any format that declares their types."""

import json
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as parquet

from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.files import read_bytes
from workbench.formats.tables.parsed import ImportOptions, Parsed, check_size, checksum
from workbench.models.tables import arrow
from workbench.models.tables.cells.kinds import with_limits_read
from workbench.models.tables.cells.labels import read_labels
from workbench.models.tables.cells.spelled import Conventions, Remarks, Spelled
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset

_STATES_KEY = b"inference-workbench.states"


def parse(path: Path, options: ImportOptions, progress: Progress) -> Parsed:
    content = read_bytes(path, progress)
    parsed = Parsed([], [], checksum(content))
    try:
        file = parquet.ParquetFile(pa.BufferReader(content))
        fields = [field for field in file.schema_arrow if not field.name.startswith("__index_level_")]
        check_size(file.metadata.num_rows, len(fields))
        for field in fields:
            progress.report(0.7 * len(parsed.names) / len(fields))
            cells = file.read([field.name]).column(parsed.names.count(field.name))
            parsed.columns.append(_in_saved_order(declared_column(field.name, cells, options, parsed), field))
            parsed.names.append(field.name)
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(f"it is empty, cut short or not Parquet ({error}). Get a fresh copy.") from error
    return parsed


def declared_column(name: str, cells: pa.ChunkedArray, options: ImportOptions, parsed: Parsed) -> Column:
    """Text stays text even if it looks like numbers, and only nulls are missing."""
    kind = cells.type
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return Column.of_dates(name, arrow.to_numpy(cells.cast(pa.timestamp("ms"), safe=False)))
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind) or pa.types.is_null(kind) or _is_exact(cells):
        # Through text, so that a single-precision 0.1 does not become 0.10000000149.
        exact = cells.cast(pa.string()) if pa.types.is_float32(kind) or pa.types.is_decimal(kind) else cells
        return Column.of_numbers(name, arrow.to_numpy(exact.cast(pa.float64())))
    if pa.types.is_nested(kind):
        cells = pa.chunked_array([[None if cell is None else str(cell) for cell in cells.to_pylist()]], pa.string())
    remarks = Remarks()
    given = Conventions(missing=tuple((options.missing or "").split()), keep_spellings=options.keep_spellings)
    is_category = pa.types.is_dictionary(kind)
    column = read_labels(name, Spelled(cells.cast(pa.string())), "category" if is_category else None, given, remarks)
    parsed.notes += remarks.notes
    if is_category and kind.ordered and cells.num_chunks:
        return column.with_states_in_order(cells.chunk(0).dictionary.cast(pa.string()).to_pylist())
    return column if is_category else with_limits_read(column)


def _is_exact(cells: pa.ChunkedArray) -> bool:
    return pa.types.is_integer(cells.type) and all(abs(end or 0) <= 2**53 for end in pc.min_max(cells).as_py().values())


def _in_saved_order(column: Column, field: pa.Field) -> Column:
    saved = (field.metadata or {}).get(_STATES_KEY)
    return column.with_states_in_order(json.loads(saved)) if saved and column.kind == "category" else column


def write(dataset: Dataset, file: BinaryIO, path: Path, progress: Progress) -> tuple[str, ...]:
    parquet.write_table(as_arrow(dataset, progress), file, compression="zstd")
    return ()


def as_arrow(dataset: Dataset, progress: Progress) -> pa.Table:
    fields: list[pa.Field] = []
    arrays: list[pa.Array] = []
    for column in dataset.columns:
        progress.report(len(arrays) / len(dataset.columns), "Writing")
        if column.kind == "category":
            codes = arrow.from_numpy(column.values.astype(np.int32), column.is_missing())
            arrays.append(pa.DictionaryArray.from_arrays(codes, arrow.strings(column.states)))
        elif column.kind == "text" or column.limits is not None:
            arrays.append(column.as_text())
        else:
            arrays.append(arrow.from_numpy(column.values, column.is_missing()))
        order = {_STATES_KEY: json.dumps(column.states)} if column.kind == "category" else None
        fields.append(pa.field(column.name, arrays[-1].type, metadata=order))
    return pa.Table.from_arrays(arrays, schema=pa.schema(fields))
