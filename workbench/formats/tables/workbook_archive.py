"""What an xlsx file's XML tells that the workbook reader does not."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator

from defusedxml import ElementTree

from workbench import limits

_PIECE_BYTES = 1 << 22
_DIMENSION = re.compile(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})(\d{1,9})"[^>]*(?<!/)>')
_FORMULA_CELL = re.compile(
    rb'<c (?=[^>]*?\br="([A-Z]{1,3})(\d{1,9})")([^>]*)>\s*<f\b(?:[^>]*/>|[^>]*>[^<]*</f>)\s*(?:<v>([^<]*))?'
)

Place = tuple[int, int]
"""A row and a column, from 0."""


def check_sheet_sizes(content: bytes) -> None:
    """A sheet is held as a full rectangle, so one cell in a far corner would exhaust the memory."""
    if not content.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        limits.FILE_BYTES.check(sum(member.file_size for member in archive.infolist()), "the workbook")
        for name in archive.namelist():
            if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                _check_sheet_size(archive, name)


def _check_sheet_size(archive: zipfile.ZipFile, member: str) -> None:
    with archive.open(member) as sheet:
        corner = _DIMENSION.search(sheet.read(4096))
    if not corner or _column_number(corner[1]) * int(corner[2]) <= limits.TABLE_CELLS.most:
        return
    # Formatting alone can stretch the declared size over the whole sheet.
    width = height = 0
    for piece in _pieces(archive, member):
        if cells := _FILLED_CELL.findall(piece):
            width = max(width, *map(_column_number, {letters for letters, _ in cells}))
            height = max(height, *(int(row) for _, row in cells))
        limits.TABLE_CELLS.check(width * height, "a sheet", "Delete its unused rows and columns.")


def uncalculated_formulas(content: bytes, sheet: str) -> list[Place]:
    """Libraries that write workbooks do not calculate: they leave a formula's value out, or give every one 0."""
    if not content.startswith(b"PK"):
        return []
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if (member := _member_of(archive, sheet)) not in archive.namelist():
            return []
        empty = []
        zero = []
        are_placeholders = b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
        for piece in _pieces(archive, member):
            for letters, row, attributes, value in _FORMULA_CELL.findall(piece) if b"<f" in piece else ():
                if value == b"0":
                    zero.append((int(row) - 1, _column_number(letters) - 1))
                elif value or b't="str"' in attributes:
                    are_placeholders = False
                else:
                    empty.append((int(row) - 1, _column_number(letters) - 1))
    return sorted(empty + zero) if are_placeholders else empty


def _member_of(archive: zipfile.ZipFile, sheet: str) -> str:
    """The sheet's file in the archive; empty for a workbook of another format."""
    try:
        workbook = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    except (KeyError, ValueError, ElementTree.ParseError):
        return ""
    entry: dict[str, str] = next(
        (part.attrib for part in workbook.iterfind("{*}sheets/*") if part.get("name") == sheet), {}
    )
    ids = [value for key, value in entry.items() if key.endswith("}id")]
    target = next((link.get("Target", "") for link in links if link.get("Id") in ids), "")
    return posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")


def _pieces(archive: zipfile.ZipFile, member: str) -> Iterator[bytes]:
    """Cut between cells."""
    rest = b""
    with archive.open(member) as sheet:
        while piece := sheet.read(_PIECE_BYTES):
            piece = rest + piece
            cut = last if (last := piece.rfind(b"<c ")) > 0 else len(piece)
            rest = piece[cut:]
            yield piece[:cut]
    yield rest


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))
