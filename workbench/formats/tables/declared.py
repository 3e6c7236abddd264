"""Columns of the formats that declare their types: Parquet, DataFrames, ARFF, SPSS, Stata and SAS.

Text stays text even if it looks like numbers, and only nulls are missing, unless the user says otherwise.
"""

import json
import uuid
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench import limits
from workbench.arrays import Array
from workbench.errors import InputError
from workbench.formats.tables.parsed import ImportOptions, Parsed
from workbench.models.tables import arrow
from workbench.models.tables.cells.kinds import interpret, with_limits_read
from workbench.models.tables.cells.labels import read_labels
from workbench.models.tables.cells.marks import without_marked_values
from workbench.models.tables.cells.spelled import Conventions, Remarks, Spelled
from workbench.models.tables.column import Column, code_type, recoded
from workbench.wording import quoted

SECONDS = "seconds"
"""The unit of every duration and time of day. One chosen to suit the values would differ between two files."""
_PER_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}
_EXTENSION_NAME = b"ARROW:extension:name"
_LARGEST_EXACT = 2**53


def add_declared(parsed: Parsed, field: pa.Field, cells: pa.ChunkedArray, options: ImportOptions) -> None:
    for part, part_cells in _flattened(field, cells):
        try:
            column = declared_column(part, part_cells, options, parsed)
        except (pa.ArrowException, ArithmeticError, LookupError, ValueError) as error:
            raise InputError(
                f"the column “{part.name}”, of the type {str(part.type)[:60]}, cannot be read ({str(error)[:100]}). "
                "Leave it out, or save it as text."
            ) from error
        parsed.names.append(part.name)
        parsed.columns.append(column.read_from(part_cells) if _has_own_type(part) else column)


def _has_own_type(field: pa.Field) -> bool:
    """Whether a column's own values would be written with another type than this one."""
    tests = (pa.types.is_integer, pa.types.is_boolean, pa.types.is_decimal, pa.types.is_float32, pa.types.is_temporal)
    is_extension = _EXTENSION_NAME in (field.metadata or {})
    return any(test(field.type) for test in tests) and not (is_extension or pa.types.is_interval(field.type))


def _flattened(field: pa.Field, cells: pa.ChunkedArray, depth: int = 0) -> Iterator[tuple[pa.Field, pa.ChunkedArray]]:
    """The fields of a record become columns named `outer.inner`."""
    if not pa.types.is_struct(cells.type):
        yield field, cells
        return
    limits.NESTING.check(depth, f"“{field.name[:40]}”")
    for inner, inner_cells in zip(field.flatten(), cells.flatten(), strict=True):
        yield from _flattened(inner, inner_cells, depth + 1)


def declared_column(field: pa.Field, cells: pa.ChunkedArray, options: ImportOptions, parsed: Parsed) -> Column:
    name = field.name
    cells = _plain(field, cells)
    kind = cells.type
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return without_marked(Column.of_dates(name, _dates(name, cells, parsed)), options, parsed)
    if pa.types.is_duration(kind) or pa.types.is_time(kind):
        ticks = cells.cast(pa.int32() if pa.types.is_time32(kind) else pa.int64()).cast(pa.float64(), safe=False)
        seconds = arrow.to_numpy(ticks) / _PER_SECOND[kind.unit]
        return without_marked(Column.of_numbers(name, seconds, SECONDS), options, parsed)
    if (numbers := _numbers(name, cells, parsed)) is not None:
        return without_marked(Column.of_numbers(name, numbers), options, parsed)
    if pa.types.is_dictionary(kind) and kind.ordered and (states := in_declared_order(name, cells)):
        return without_marked(states, options, parsed)
    return _labels(name, _as_text(cells), pa.types.is_dictionary(kind), options, parsed)


def _plain(field: pa.Field, cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Without run-length coding or an extension type, which is in the metadata if Arrow does not know it."""
    if pa.types.is_run_end_encoded(cells.type):
        return pc.run_end_decode(cells)
    metadata = field.metadata or {}
    extension = metadata.get(_EXTENSION_NAME, b"").decode()
    details = metadata.get(b"ARROW:extension:metadata")
    if isinstance(kind := cells.type, pa.BaseExtensionType):
        extension = kind.extension_name
        details = kind.__arrow_ext_serialize__() if isinstance(kind, pa.ExtensionType) else None
        cells = pa.chunked_array([chunk.storage for chunk in cells.chunks], kind.storage_type)
    if extension == "pandas.period" and details:
        return _starts_of_periods(cells, json.loads(details)["freq"])
    if extension == "arrow.uuid":
        return pa.chunked_array([arrow.strings([cell and str(uuid.UUID(bytes=cell)) for cell in cells.to_pylist()])])
    return cells


def _starts_of_periods(ordinals: pa.ChunkedArray, frequency: str) -> pa.ChunkedArray:
    import pandas

    periods = pandas.PeriodIndex.from_ordinals(arrow.to_numpy(ordinals, np.iinfo(np.int64).min), freq=frequency)
    return pa.chunked_array([pa.array(periods.start_time)])


def _dates(name: str, cells: pa.ChunkedArray, parsed: Parsed) -> Array:
    """Times in a zone are those that its clocks showed, so that each keeps its day and its hour."""
    zone = getattr(cells.type, "tz", None)
    if zone in (None, "UTC"):
        return arrow.to_numpy(cells.cast(pa.timestamp("ms"), safe=False))
    parsed.notes.append(f"“{name}” holds the local times of {zone}.")
    # Through pandas, since Arrow finds no list of zones on Windows.
    return cells.to_pandas().dt.tz_localize(None).to_numpy()


def _numbers(name: str, cells: pa.ChunkedArray, parsed: Parsed) -> Array | None:
    """None for what is not numbers, and for whole ones that would lose digits, such as long ids."""
    kind = cells.type
    if pa.types.is_float64(kind) or pa.types.is_null(kind):
        return arrow.to_numpy(cells.cast(pa.float64()))
    if pa.types.is_floating(kind):
        # By the shortest digits, so that a single-precision 0.1 does not become 0.10000000149.
        return arrow.to_numpy(cells.cast(pa.float32()).cast(pa.string()).cast(pa.float64()))
    if not (pa.types.is_integer(kind) or pa.types.is_decimal(kind)):
        return None
    # Arrow's own cast of a decimal is not correctly rounded.
    exact = cells.cast(pa.string()) if pa.types.is_decimal(kind) else cells
    numbers = arrow.to_numpy(exact.cast(pa.float64(), safe=False))
    if (np.abs(numbers) >= _LARGEST_EXACT).any() and not (numbers % 1 > 0).any():
        parsed.notes.append(f"“{name}” has more digits than a number can hold, so it was kept as labels.")
        return None
    return numbers


def _as_text(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    with suppress(pa.ArrowNotImplementedError, pa.ArrowInvalid):
        return cells.cast(pa.string())
    return pa.chunked_array([arrow.strings([_cell_text(cell) for cell in cells.to_pylist()])])


def _cell_text(cell: object) -> str | None:
    """Bytes that are not text are given in hexadecimal, and lists as JSON."""
    if cell is None:
        return None
    return cell.hex() if isinstance(cell, bytes) else json.dumps(cell, ensure_ascii=False, default=str)


def in_declared_order(name: str, cells: pa.ChunkedArray) -> Column | None:
    """All the states of a dictionary, used or not. None if they cannot serve as they are."""
    coded = cells.unify_dictionaries().combine_chunks()
    labels = _as_text(pa.chunked_array([coded.dictionary])).to_pylist()
    if len(set(labels)) < len(labels) or not all(label and label.strip() for label in labels):
        return None
    codes = arrow.to_numpy(coded.indices.cast(pa.int64()), -1).astype(code_type(len(labels)))
    return Column.of_categories(name, codes, labels)


def _labels(name: str, text: pa.ChunkedArray, is_category: bool, options: ImportOptions, parsed: Parsed) -> Column:
    """A decimal mark or a date order is the user's word that there are numbers or dates among the text."""
    given = Conventions(
        decimal=options.decimal,
        date_order=options.date_order,
        missing=marks_of(options),
        keep_spellings=options.keep_spellings,
        place=parsed.place,
    )
    wanted = {"number": options.decimal, "date": options.date_order}
    column, remarks = interpret(name, text, given) if any(wanted.values()) else (None, Remarks())
    if column is None or not wanted.get(column.kind):
        remarks = Remarks()
        column = read_labels(name, Spelled(text), "category" if is_category else None, given, remarks)
        column = column if is_category else with_limits_read(column)
    parsed.notes += remarks.notes
    parsed.questions += remarks.questions
    _note_marks(name, remarks.marks, parsed)
    return column


def marks_of(options: ImportOptions) -> tuple[str, ...]:
    return tuple((options.missing or "").split())


def without_marked(column: Column, options: ImportOptions, parsed: Parsed) -> Column:
    marks = marks_of(options)
    if column.kind == "category":
        kept = np.array([state not in marks for state in column.states], dtype=bool)
        _note_marks(column.name, [state for state in column.states if state in marks], parsed)
        states = tuple(state for state in column.states if state not in marks)
        return replace(column, stored=recoded(column.stored, np.where(kept, kept.cumsum() - 1, -1)), states=states)
    marked, found = without_marked_values(column, marks, options.decimal)
    _note_marks(column.name, found, parsed)
    return marked.read_from(column.cells_read()) if found else column


def _note_marks(name: str, marks: Sequence[str], parsed: Parsed) -> None:
    if marks:
        parsed.notes.append(f"Read {quoted(marks)} as missing in “{name}”.")
