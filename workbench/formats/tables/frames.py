"""pandas DataFrames and Arrow tables, which declare their columns' types as Parquet does."""

import sys
import zlib
from typing import Any

import pyarrow as pa

from workbench.engine.progress import Progress
from workbench.formats.tables.opening import table_of
from workbench.formats.tables.parquet import declared_column
from workbench.formats.tables.parsed import ImportOptions, Parsed, check_size
from workbench.models.tables import arrow
from workbench.models.tables.column import Column, code_type
from workbench.models.tables.dataset import Dataset


def is_frame(given: object) -> bool:
    pandas = sys.modules.get("pandas")
    return isinstance(given, pa.Table) or (pandas is not None and isinstance(given, pandas.DataFrame))


def open_frame(frame: Any, options: ImportOptions, progress: Progress) -> Dataset:
    is_arrow = isinstance(frame, pa.Table)
    if not is_arrow and any(name is not None for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    check_size(*frame.shape)
    parsed = Parsed([str(name) for name in (frame.column_names if is_arrow else frame.columns)], [], 0)
    for index, name in enumerate(parsed.names):
        cells, is_typed = (frame.column(index), True) if is_arrow else _cells(frame.iloc[:, index])
        column = _column(name, cells, options, parsed) if is_typed else cells
        parsed.columns.append(column)
        parsed.checksum = zlib.crc32(_content(column), parsed.checksum)
    return table_of("table", parsed, options, progress).table


def _cells(series: Any) -> tuple[pa.ChunkedArray, bool]:
    """And whether they have one type. Cells of several types are read as a file's would be."""
    try:
        return pa.chunked_array(pa.array(series, from_pandas=True)), True
    except (pa.ArrowException, OverflowError):
        texts = [None if is_missing else str(cell) for cell, is_missing in zip(series, series.isna(), strict=True)]
        return pa.chunked_array([arrow.strings(texts)]), False


def _column(name: str, cells: pa.ChunkedArray, options: ImportOptions, parsed: Parsed) -> Column:
    if not pa.types.is_dictionary(cells.type) or options.missing:
        return declared_column(name, cells, options, parsed)
    coded = cells.unify_dictionaries().combine_chunks()
    labels = [str(label) for label in coded.dictionary.to_pylist()]
    if len(set(labels)) < len(labels) or not all(map(str.strip, labels)):
        return declared_column(name, cells, options, parsed)
    codes = arrow.to_numpy(coded.indices.cast(pa.int64()), -1).astype(code_type(len(labels)))
    return Column.of_categories(name, codes, labels)


def _content(column: Column | pa.ChunkedArray) -> bytes:
    """The same frame must give the same row ids, so that a model knows its training rows."""
    if isinstance(column, Column) and column.kind != "text" and column.limits is None:
        return repr(column.states).encode() + column.values.tobytes()
    return repr((column.as_text() if isinstance(column, Column) else column).to_pylist()).encode()
