"""Writes xlsx."""

import datetime
import io
import math
import re
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import xlsxwriter

from workbench import limits
from workbench.engine.parallel import spans
from workbench.engine.progress import Progress
from workbench.formats.tables.passing_through import for_types
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.wording import quoted

_SHEET_ROWS = limits.Limit(1_048_575, "rows in a sheet")
_SHEET_COLUMNS = limits.Limit(16_384, "columns in a sheet")
_CELL_CHARACTERS = 32_767
_CELLS_AT_ONCE = 50_000
_PLAIN_NUMBER = re.compile(r"-?(?=.{1,16}$)(?:0|[1-9]\d*)(?:\.\d*[1-9])?", re.ASCII)
"""Among cells that are written as they were read, one that a sheet shows just as it was typed."""
_FIRST_DAY = datetime.datetime(1900, 3, 1)


def write(dataset: Dataset, file: BinaryIO, path: Path, progress: Progress) -> tuple[str, ...]:
    dataset = for_types(dataset)
    _SHEET_ROWS.check(dataset.rows, f"“{dataset.name}”", "Export it as CSV or Parquet.")
    _SHEET_COLUMNS.check(len(dataset.columns), f"“{dataset.name}”", "Export it as CSV or Parquet.")
    archive, shortened = io.BytesIO(), set()
    with xlsxwriter.Workbook(archive, {"constant_memory": True, "use_zip64": True}) as workbook:
        sheet = workbook.add_worksheet("Data")
        bold, day, moment = map(
            workbook.add_format, ({"bold": True}, {"num_format": "yyyy-mm-dd"}, {"num_format": "yyyy-mm-dd hh:mm:ss"})
        )
        sheet.freeze_panes(1, 0)
        for place, column in enumerate(dataset.columns):
            sheet.set_column(place, place, 19 if column.kind == "date" else min(40, max(10, len(column.name) + 2)))
            sheet.write_string(0, place, column.name, bold)
        for start, stop in spans(dataset.rows, _CELLS_AT_ONCE // len(dataset.columns)):
            progress.report(start / dataset.rows, "Writing")
            block = [_sheet_values(column.take(np.arange(start, stop))) for column in dataset.columns]
            for row, cells in enumerate(zip(*block, strict=True), start + 1):
                for place, cell in enumerate(cells):
                    if isinstance(cell, str):
                        sheet.write_string(row, place, cell[:_CELL_CHARACTERS])
                        shortened.update([dataset.names[place]] if len(cell) > _CELL_CHARACTERS else [])
                    elif isinstance(cell, float):
                        sheet.write_number(row, place, cell)
                    elif cell is not None:
                        sheet.write_datetime(row, place, cell, moment if cell.time() != datetime.time() else day)
    file.write(archive.getbuffer())
    return (f"Text in {quoted(shortened)} was cut to the {_CELL_CHARACTERS:,} characters of a cell.",) * bool(shortened)


def _sheet_values(column: Column) -> list[Any]:
    """Numbers and dates that a sheet can hold stay what they are; all else is text."""
    texts = column.as_text().to_pylist()
    if column.kind == "text" and column.as_read is not None and column.as_read.cells is column.typed:
        return [float(text) if text and _PLAIN_NUMBER.fullmatch(text) else text for text in texts]
    if column.kind not in ("number", "date"):
        return texts
    cells = zip(column.stored.tolist(), column.is_limit().tolist(), texts, strict=True)
    return [value if _fits_sheet(value) and not is_limit else text for value, is_limit, text in cells]


def _fits_sheet(value: object) -> bool:
    if isinstance(value, float):
        return math.isfinite(value)
    return isinstance(value, datetime.datetime) and value >= _FIRST_DAY
