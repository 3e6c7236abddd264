"""pandas DataFrames and Arrow tables, which declare their columns' types as Parquet does."""

import numbers
import sys
import zlib
from typing import Any

import numpy as np
import pyarrow as pa

from workbench.engine.progress import Progress
from workbench.formats.tables.declared import in_declared_order, without_marked
from workbench.formats.tables.mixed_cells import TrueNumbers
from workbench.formats.tables.opening import table_of
from workbench.formats.tables.parquet import add_arrow_column, fields_of
from workbench.formats.tables.parsed import ImportOptions, Parsed, check_size, typed_cells
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset


def is_frame(given: object) -> bool:
    pandas = sys.modules.get("pandas")
    return isinstance(given, pa.Table) or (pandas is not None and isinstance(given, pandas.DataFrame))


def open_frame(frame: Any, options: ImportOptions, progress: Progress) -> Dataset:
    check_size(*frame.shape)
    parsed = Parsed([], [], 0)
    if isinstance(frame, pa.Table):
        for place, field in fields_of(frame.schema):
            _add_cells(parsed, field, frame.column(place), options)
    else:
        has_row_numbers = frame.index.names == [None] and frame.index.dtype.kind in "iu"
        for name, series in (frame if has_row_numbers else frame.reset_index(allow_duplicates=True)).items():
            _add_series(parsed, str(name), series, options)
    for column in parsed.columns:
        parsed.checksum = zlib.crc32(_content(column), parsed.checksum)
    return table_of("table", parsed, options, progress).table


def _add_series(parsed: Parsed, name: str, series: Any, options: ImportOptions) -> None:
    import pandas

    try:
        if isinstance(series.dtype, pandas.IntervalDtype):
            series = series.astype("category")
        if isinstance(series.dtype, pandas.CategoricalDtype):
            series = series.cat.rename_categories([str(state) for state in series.cat.categories])
        cells = pa.chunked_array(pa.array(series, from_pandas=True))
    except (pa.ArrowException, OverflowError, TypeError, ValueError):
        _add_mixed(parsed, name, series)
    else:
        _add_cells(parsed, pa.field(name, cells.type), cells, options)


def _add_mixed(parsed: Parsed, name: str, series: Any) -> None:
    """Cells of several types are read as a workbook's are."""
    cells = [None if is_missing else cell for cell, is_missing in zip(series, series.isna(), strict=True)]
    are_numbers = np.array([isinstance(cell, numbers.Number) for cell in cells], dtype=bool)
    parsed.true_numbers[len(parsed.columns)] = TrueNumbers(are_numbers)
    parsed.names.append(name)
    parsed.columns.append(typed_cells([None if cell is None else str(cell) for cell in cells]))


def _add_cells(parsed: Parsed, field: pa.Field, cells: pa.ChunkedArray, options: ImportOptions) -> None:
    """In memory, the order of a dictionary is that of the user's own categories."""
    if pa.types.is_dictionary(cells.type) and (column := in_declared_order(field.name, cells)):
        parsed.names.append(field.name)
        parsed.columns.append(without_marked(column, options, parsed))
    else:
        add_arrow_column(parsed, field, cells, options)


def _content(column: Column | pa.ChunkedArray) -> bytes:
    """The same frame must give the same row ids, so that a model knows its training rows."""
    if isinstance(column, Column) and column.kind != "text" and column.limits is None:
        return repr(column.states).encode() + column.stored.tobytes()
    return repr((column.as_text() if isinstance(column, Column) else column).to_pylist()).encode()
