"""Reads Excel and OpenDocument workbooks."""

import datetime
import io
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import python_calamine as calamine

from workbench.arrays import Integers
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.files import extension, read_bytes
from workbench.formats.tables.declared import SECONDS
from workbench.formats.tables.heading import Row, find_heading
from workbench.formats.tables.mixed_cells import TrueNumbers
from workbench.formats.tables.parsed import ImportOptions, Parsed, check_size, checksum
from workbench.formats.tables.workbook_archive import Place, check_sheet_sizes, uncalculated_formulas
from workbench.models.matching import match_names
from workbench.models.tables import arrow
from workbench.models.tables.cells.spelled import blanked
from workbench.wording import listed, quoted

_CELLS_AT_ONCE = 50_000
_OTHER = 0
_NUMBER = 1
_DURATION = 2
_SORTS = defaultdict(int, {float: _NUMBER, int: _NUMBER, datetime.timedelta: _DURATION, datetime.time: _DURATION})
_DAY_ZERO = datetime.datetime(1899, 12, 31)
_FIRST_TRUE_DATE = datetime.datetime(1900, 3, 1)
"""A time of over 24 hours that is formatted as a time of day arrives as a date just after day zero."""


def parse(path: Path, options: ImportOptions, progress: Progress) -> Parsed:
    content, merges = read_bytes(path, progress), extension(path) != ".ods"
    try:
        check_sheet_sizes(content)
        workbook = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = [part.name for part in workbook.sheets_metadata if part.typ == calamine.SheetTypeEnum.WorkSheet]
        sheet = _choose_sheet(workbook, names, options.sheet, merges)
        formulas = uncalculated_formulas(content, sheet.name)
    except (calamine.CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise _true_cause(path, content, error) from error
    check_size(sheet.height, sheet.width)
    columns, sorts = _columns(sheet, progress) if sheet.height else ([], [])
    left = (sheet.start or (0, 0))[1]
    _blank(columns, sorts, [(row, column - left) for row, column in formulas])
    if formulas and all(cells[1:].null_count == len(cells) - 1 for cells in columns):
        raise InputError(_about_formulas(formulas, "The sheet holds nothing else"))
    head = zip(*(cells[:200].to_pylist() for cells in columns), strict=True)
    rows = (Row(line, line, [(cell or "").strip() for cell in cells]) for line, cells in enumerate(head, 1))
    heading = find_heading([row for row in rows if row.filled], options, "row")
    for index, rows_of in _merged_down(sheet, heading.lines_above, len(columns[0])).items() if merges else ():
        columns[index] = columns[index].take(arrow.from_numpy(rows_of))
        sorts[index] = sorts[index][rows_of]
    parsed = Parsed(
        heading.names,
        [cells[heading.lines_above :].dictionary_encode() for cells in columns],
        checksum(content, sheet.name),
        np.arange(heading.lines_above, len(columns[0])) + 1,
        notes=heading.notes,
        questions=heading.questions,
        guessed={"sheet": sheet.name, "header_row": str(heading.line)},
        sheets=tuple(names),
        true_numbers={index: _true_numbers(sort[heading.lines_above :]) for index, sort in enumerate(sorts)},
    )
    if formulas:
        parsed.questions.append(_about_formulas(formulas, "They count as missing"))
    others = [name for name in names if name != sheet.name]
    if options.sheet is None and any(
        workbook.get_sheet_by_name(name, load_merged_cells=False).height for name in others
    ):
        parsed.questions.insert(0, f"Read the sheet “{sheet.name}”. The workbook also has {quoted(others)}.")
    return parsed


def _true_cause(path: Path, content: bytes, error: Exception) -> InputError:
    """Given bytes, the reader tries every format and says only that none fits. Given the file, it says why."""
    if re.match(rb"(?:\xef\xbb\xbf)?\s*<", content):
        return InputError("it is a web page or XML under a workbook's name. Open it in Excel and save it as .xlsx.")
    if b"\n" in content[:4096] and b"\0" not in content[:4096]:
        return InputError("it is text under a workbook's name. Rename it to end in .csv.")
    try:
        calamine.CalamineWorkbook.from_path(path).close()
    except calamine.PasswordError:
        return InputError("it is protected by a password. Save a copy without one.")
    except calamine.CalamineError as cause:
        error = cause
    return InputError(f"it is empty, cut short or not a workbook ({error}). Get a fresh copy.")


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


def _columns(sheet: calamine.CalamineSheet, progress: Progress) -> tuple[list[pa.ChunkedArray], list[Integers]]:
    """The cells as text, and the sort of each."""
    rows = sheet.iter_rows(preserve_errors=True)
    size = 1 + _CELLS_AT_ONCE // sheet.width
    texts: list[list[pa.Array]] = []
    sorts = []
    while block := list(zip(*islice(rows, size), strict=True)):
        sorts.append([_sorts_of(cells) for cells in block])
        for place in (place for place, found in enumerate(sorts[-1]) if _DURATION in found):
            block[place] = tuple(map(_as_time, block[place]))
            sorts[-1][place] = _sorts_of(block[place])
        texts.append([arrow.strings(list(map(_as_typed, cells))) for cells in block])
        progress.report(min(0.7, 0.7 * len(texts) * size / sheet.height))
    columns = [pa.chunked_array(chunks) for chunks in zip(*texts, strict=True)]
    return columns, [np.frombuffer(bytearray().join(parts), np.int8) for parts in zip(*sorts, strict=True)]


def _sorts_of(cells: tuple[Any, ...]) -> bytes:
    return bytes(map(_SORTS.__getitem__, map(type, cells)))


def _as_time(cell: Any) -> Any:
    moment = datetime.datetime.combine(cell, datetime.time()) if type(cell) is datetime.date else cell
    return moment - _DAY_ZERO if isinstance(moment, datetime.datetime) and moment < _FIRST_TRUE_DATE else cell


def _true_numbers(sorts: Integers) -> TrueNumbers:
    return TrueNumbers(sorts != _OTHER, SECONDS if (sorts == _DURATION).any() else "")


def _blank(columns: list[pa.ChunkedArray], sorts: list[Integers], places: Sequence[Place]) -> None:
    rows_of = defaultdict(list)
    for row, column in places:
        if 0 <= column < len(columns) and row < len(columns[column]):
            rows_of[column].append(row)
    for column, rows in rows_of.items():
        columns[column] = blanked(columns[column], np.isin(np.arange(len(columns[column])), rows))
        sorts[column][rows] = _OTHER


def _about_formulas(places: Sequence[Place], outcome: str) -> str:
    from xlsxwriter.utility import xl_rowcol_to_cell

    cells = listed([xl_rowcol_to_cell(*place) for place in places], 3)
    return (
        f"The formulas in {cells} were saved without their values. {outcome}; open the workbook in Excel or "
        "LibreOffice, and save it again."
    )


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
    if isinstance(cell, datetime.time):
        cell = datetime.datetime.combine(_DAY_ZERO, cell) - _DAY_ZERO
    if isinstance(cell, datetime.timedelta):
        return _as_typed(cell.total_seconds())
    return cell.value if isinstance(cell, calamine.CellError) else str(cell)
