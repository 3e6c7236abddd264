"""Parquet, and the Arrow tables that it holds."""

import json
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as parquet

from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.files import read_bytes
from workbench.formats.tables.declared import add_declared, marks_of
from workbench.formats.tables.parsed import ImportOptions, Parsed, check_size, checksum
from workbench.formats.tables.passing_through import for_types
from workbench.models.tables import arrow
from workbench.models.tables.cells.kinds import retyped
from workbench.models.tables.cells.spelled import Conventions
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset

_STATES_KEY = b"inference-workbench.states"
_UNIT_KEY = b"inference-workbench.unit"
_LIMITS_KEY = b"inference-workbench.limits"
_UNNAMED_INDEX = "__index_level_"
_ENCRYPTED = b"PARE"


def parse(path: Path, options: ImportOptions, progress: Progress) -> Parsed:
    content = read_bytes(path, progress)
    if content.startswith(_ENCRYPTED):
        raise InputError("it is encrypted. Save a copy without encryption.")
    parsed = Parsed([], [], checksum(content))
    try:
        # Spark's dates run to 9999, far past what the default nanoseconds can hold.
        file = parquet.ParquetFile(pa.BufferReader(content), coerce_int96_timestamp_unit="ms")
        schema = file.schema_arrow
        check_size(file.metadata.num_rows, len(schema))
        _add_counting_index(parsed, schema, file.metadata.num_rows)
        for done, (place, field) in enumerate(fields_of(schema)):
            progress.report(0.7 * done / len(schema))
            name = schema.field(place).name
            cells = file.read([name]).column(schema.get_all_field_indices(name).index(place))
            add_arrow_column(parsed, field, cells, options)
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(f"it is empty, cut short or not Parquet ({error}). Get a fresh copy.") from error
    return parsed


def _pandas_index(schema: pa.Schema) -> list[object]:
    index = schema.pandas_metadata.get("index_columns") if isinstance(schema.pandas_metadata, dict) else None
    return index if isinstance(index, list) else []


def _add_counting_index(parsed: Parsed, schema: pa.Schema, rows: int) -> None:
    """pandas stores evenly spaced whole numbers, such as years, as their start and their step."""
    for level in _pandas_index(schema):
        match level:
            case {"name": str(name), "start": int(start), "stop": int(stop), "step": int(step)}:
                if start + step * rows == stop:
                    parsed.names.append(name)
                    parsed.columns.append(Column.of_numbers(name, start + step * np.arange(rows, dtype=float)))


def fields_of(schema: pa.Schema) -> list[tuple[int, pa.Field]]:
    """With their places. A pandas index comes first, unless it is only the frame's unnamed row numbers."""
    index = _pandas_index(schema)
    fields = []
    for place, field in sorted(enumerate(schema), key=lambda pair: pair[1].name not in index):
        if not field.name.startswith(_UNNAMED_INDEX):
            fields.append((place, field))
        elif len(index) > 1 or not pa.types.is_integer(field.type) or field.metadata:
            fields.append((place, field.with_name("index" if len(index) < 2 else f"level_{len(fields)}")))
    return fields


def add_arrow_column(parsed: Parsed, field: pa.Field, cells: pa.ChunkedArray, options: ImportOptions) -> None:
    """With what `as_arrow` noted beside it."""
    add_declared(parsed, field, cells, options)
    if not (noted := field.metadata) or not parsed.columns:
        return
    column = parsed.columns[-1]
    if _LIMITS_KEY in noted:
        column = retyped(column, "number", Conventions("point", missing=marks_of(options)))[0]
    if _UNIT_KEY in noted and column.kind == "number":
        column = replace(column, unit=noted[_UNIT_KEY].decode(errors="replace"))
    if _STATES_KEY in noted and column.kind == "category":
        column = column.with_states_in_order(json.loads(noted[_STATES_KEY]))
    parsed.columns[-1] = column


def write(dataset: Dataset, file: BinaryIO, path: Path, progress: Progress) -> tuple[str, ...]:
    dataset = for_types(dataset)
    table = as_arrow(dataset, progress)
    for place, column in enumerate(dataset.columns):
        if column.as_read is not None and column.as_read.cells is not column.typed:
            table = table.set_column(place, column.name, column.as_read.cells)
    parquet.write_table(table, file, compression="zstd")
    return ()


def as_arrow(dataset: Dataset, progress: Progress) -> pa.Table:
    fields: list[pa.Field] = []
    arrays: list[pa.Array] = []
    for column in dataset.columns:
        progress.report(len(arrays) / len(dataset.columns), "Writing")
        noted = {_UNIT_KEY: column.unit} if column.unit else {}
        if column.kind == "category":
            codes = arrow.from_numpy(column.values.astype(np.int32), column.is_missing())
            arrays.append(pa.DictionaryArray.from_arrays(codes, arrow.strings(column.states)))
            noted[_STATES_KEY] = json.dumps(column.states)
        elif column.kind == "text":
            arrays.append(column.as_text())
        elif column.limits is not None:
            arrays.append(column.as_text())
            noted[_LIMITS_KEY] = "as text"
        else:
            arrays.append(arrow.from_numpy(column.values, column.is_missing()))
        fields.append(pa.field(column.name, arrays[-1].type, metadata=noted or None))
    return pa.Table.from_arrays(arrays, schema=pa.schema(fields))
