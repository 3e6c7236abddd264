"""Reads Excel and OpenDocument workbooks, and writes xlsx."""

import datetime
import io
import math
import re
import zipfile
import zlib
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import python_calamine as calamine

from workbench import limits
from workbench.arrays import Integers
from workbench.engine.parallel import spans
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.files import extension, read_bytes
from workbench.formats.tables.heading import Row, find_heading
from workbench.formats.tables.parsed import ImportOptions, Parsed, check_size, checksum
from workbench.models.matching import match_names
from workbench.models.tables import arrow
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.wording import quoted

_SHEET_ROWS = limits.Limit(1_048_575, "rows in a sheet")
_SHEET_COLUMNS = limits.Limit(16_384, "columns in a sheet")
_CELL_CHARACTERS = 32_767
_CELLS_AT_ONCE = 50_000
_FIRST_DAY = datetime.datetime(1900, 3, 1)


def parse(path: Path, options: ImportOptions, progress: Progress) -> Parsed:
    content, merges = read_bytes(path, progress), extension(path) != ".ods"
    try:
        _check_archive(content)
        workbook = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = [part.name for part in workbook.sheets_metadata if part.typ == calamine.SheetTypeEnum.WorkSheet]
        sheet = _choose_sheet(workbook, names, options.sheet, merges)
    except calamine.PasswordError as error:
        raise InputError("it is protected by a password. Save a copy without one.") from error
    except (calamine.CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"it is empty, cut short or not a workbook ({error}). Get a fresh copy.") from error
    check_size(sheet.height, sheet.width)
    columns = _columns(sheet, progress) if sheet.height else []
    head = zip(*(cells[:200].to_pylist() for cells in columns), strict=True)
    rows = (Row(line, line, [(cell or "").strip() for cell in cells]) for line, cells in enumerate(head, 1))
    heading = find_heading([row for row in rows if row.filled], options, "row")
    for index, rows_of in _merged_down(sheet, heading.lines_above, len(columns[0])).items() if merges else ():
        columns[index] = columns[index].take(arrow.from_numpy(rows_of))
    parsed = Parsed(
        heading.names,
        [cells[heading.lines_above :].dictionary_encode() for cells in columns],
        checksum(content, sheet.name),
        np.arange(heading.lines_above, len(columns[0])) + 1,
        notes=heading.notes,
        questions=heading.questions,
        guessed={"sheet": sheet.name, "header_row": str(heading.line)},
        sheets=tuple(names),
    )
    others = [name for name in names if name != sheet.name]
    if options.sheet is None and any(
        workbook.get_sheet_by_name(name, load_merged_cells=False).height for name in others
    ):
        parsed.questions.insert(0, f"Read the sheet “{sheet.name}”. The workbook also has {quoted(others)}.")
    return parsed


def _check_archive(content: bytes) -> None:
    """A sheet is held as a full rectangle, so one cell in a far corner would exhaust the memory."""
    if not content.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        limits.FILE_BYTES.check(sum(member.file_size for member in archive.infolist()), "the workbook")
        for name in archive.namelist():
            if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                with archive.open(name) as sheet:
                    corner = re.search(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', sheet.read(4096))
                if corner:
                    width = sum((letter - 64) * 26**place for place, letter in enumerate(corner[1][::-1]))
                    limits.TABLE_CELLS.check(width * int(corner[2]), "a sheet", "Delete its unused rows and columns.")


def _choose_sheet(
    workbook: calamine.CalamineWorkbook, names: list[str], wanted: str | None, merges: bool
) -> calamine.CalamineSheet:
    """Unless one is asked for, the first visible sheet that is more than a cover page."""
    if wanted is not None:
        if (name := match_names([wanted], names).get(wanted)) is None:
            raise InputError(f"it has no sheet “{wanted}”. Its sheets are {quoted(names, 12)}.", "sheet")
        return workbook.get_sheet_by_name(name, load_merged_cells=merges)
    hidden = {part.name for part in workbook.sheets_metadata if part.visible != calamine.SheetVisibleEnum.Visible}
    sheets = []
    for name in [name for name in names if name not in hidden] or names:
        sheets.append(workbook.get_sheet_by_name(name, load_merged_cells=merges))
        if sheets[-1].height > 5 and sheets[-1].width > 1:
            return sheets[-1]
    if not sheets:
        raise InputError("it has no sheet of cells. Choose another file.")
    return max(sheets, key=lambda sheet: sheet.height * sheet.width)


def _columns(sheet: calamine.CalamineSheet, progress: Progress) -> list[pa.ChunkedArray]:
    rows, blocks = sheet.iter_rows(preserve_errors=True), []
    size = 1 + _CELLS_AT_ONCE // sheet.width
    while block := list(islice(rows, size)):
        blocks.append([arrow.strings(list(map(_as_typed, cells))) for cells in zip(*block, strict=True)])
        progress.report(min(0.7, 0.7 * len(blocks) * size / sheet.height))
    return [pa.chunked_array(chunks) for chunks in zip(*blocks, strict=True)]


def _merged_down(sheet: calamine.CalamineSheet, first_row: int, rows: int) -> dict[int, Integers]:
    """For each column with cells merged downwards, the row that holds each row's value."""
    sources: dict[int, Integers] = {}
    left, right = (sheet.start or (0, 0))[1], (sheet.end or (0, 0))[1]
    for (top, column), (bottom, _) in sheet.merged_cell_ranges:
        if first_row <= top < bottom and left <= column <= right:
            if column - left not in sources:
                sources[column - left] = np.arange(rows)
            sources[column - left][top : bottom + 1] = top
    return sources


def _as_typed(cell: Any) -> str | None:
    if isinstance(cell, str):
        return cell or None
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    return cell.value if isinstance(cell, calamine.CellError) else str(cell)


def write(dataset: Dataset, file: BinaryIO, path: Path, progress: Progress) -> tuple[str, ...]:
    import xlsxwriter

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
    if column.kind not in ("number", "date"):
        return texts
    exact = column.with_gaps(column.is_limit()).values.tolist()
    return [value if _fits_sheet(value) else text for value, text in zip(exact, texts, strict=True)]


def _fits_sheet(value: object) -> bool:
    if isinstance(value, float):
        return math.isfinite(value)
    return isinstance(value, datetime.datetime) and value >= _FIRST_DAY
