"""Workbooks and statistical files that no library of ours writes, generated here."""

import datetime
import struct
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

from tests.tables.test_reading import cells
from workbench.engine.progress import Progress
from workbench.formats.tables import TABLES

ROWS = [
    ("Visits", None, None),
    ("age", "town", "seen"),
    (30.5, "Orléans", datetime.date(2024, 1, 31)),
    (None, "Lyon", datetime.date(2024, 2, 1)),
    (4, None, datetime.date(1999, 12, 31)),
]
EXPECTED = {
    "age": ("number", [30.5, None, 4]),
    "town": ("category", ["Orléans", "Lyon", None]),
    "seen": ("date", ["2024-01-31", "2024-02-01", "1999-12-31"]),
}


def write_xlsm(path):
    workbook = openpyxl.Workbook()
    for row in ROWS:
        workbook.active.append(row)
    workbook.save(path)


def write_ods(path):
    def cell(value):
        if value is None:
            return "<table:table-cell/>"
        kind, attribute = {str: ("string", "string-value"), datetime.date: ("date", "date-value")}.get(
            type(value), ("float", "value")
        )
        return f'<table:table-cell office:value-type="{kind}" office:{attribute}="{value}"/>'

    rows = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in ROWS)
    # Office programs end a sheet with one empty row that is repeated to the bottom.
    rest = '<table:table-row table:number-rows-repeated="1048000"><table:table-cell/></table:table-row>'
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table")
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content {spaces}><office:body><office:spreadsheet><table:table table:name="Sheet">'
            f"{rows}{rest}</table:table></office:spreadsheet></office:body></office:document-content>",
        )


def write_xls(path):
    """BIFF8 records, as the only stream of a compound file."""

    def record(kind, layout="", *values, tail=b""):
        body = struct.pack(f"<{layout}", *values) + tail
        return struct.pack("<HH", kind, len(body)) + body

    def cell(row, column, value):
        if isinstance(value, str):
            return record(0x204, "4HB", row, column, 0, len(value), 1, tail=value.encode("utf-16-le"))
        is_date = isinstance(value, datetime.date)
        return record(
            0x203, "3Hd", row, column, is_date, (value - datetime.date(1899, 12, 30)).days if is_date else value
        )

    def book(sheet_at):
        styles = b"".join(record(0xE0, "HH16x", 0, number_format) for number_format in (0, 14))
        return (
            record(0x809, "HH12x", 0x600, 5) + styles + record(0x85, "IHBB", sheet_at, 0, 1, 0, tail=b"S") + record(10)
        )

    filled = [(row, *entry) for row, values in enumerate(ROWS) for entry in enumerate(values) if entry[1] is not None]
    sheet = record(0x809, "HH12x", 0x600, 16) + b"".join(cell(*entry) for entry in filled) + record(10)
    stream = (book(len(book(0))) + sheet).ljust(4096, b"\0")

    def entry(name, kind, child, start, size):
        return struct.pack(
            "<64sHBB3i36xiQ", name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, -1, -1, child, start, size
        )

    header = struct.pack(
        "<8s16x5H6x9i", bytes.fromhex("d0cf11e0a1b11ae1"), 62, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, -2, 0, -2, 0
    )
    chains = struct.pack("<10i", -3, -2, *range(3, 10), -2)
    directory = entry("Root Entry", 5, 1, -2, 0) + entry("Workbook", 2, -1, 2, len(stream))
    sectors = ((header + bytes(4)).ljust(512, b"\xff"), chains.ljust(512, b"\xff"), directory.ljust(512, b"\0"))
    path.write_bytes(b"".join(sectors) + stream)


@pytest.mark.parametrize(("suffix", "write"), [("xlsm", write_xlsm), ("ods", write_ods), ("xls", write_xls)])
def test_workbooks(tmp_path, suffix, write):
    write(path := tmp_path / f"a.{suffix}")
    table = TABLES.read(path, Progress())
    assert cells(table) == EXPECTED
    assert "from “Visits”" in table.notes[0]


@pytest.mark.parametrize(
    ("suffix", "writer", "options"),
    [
        ("zsav", "sav", {"compress": True}),
        ("por", "por", {}),
        ("xpt", "xport", {"file_format_version": 5}),
        ("xpt", "xport", {"file_format_version": 8}),
    ],
)
def test_statistical_files(tmp_path, suffix, writer, options):
    frame = pd.DataFrame({"AGE": [30.5, np.nan, 4], "TOWN": ["Nice", "Lyon", ""], "SEEN": [row[2] for row in ROWS[2:]]})
    getattr(pyreadstat, f"write_{writer}")(frame, path := tmp_path / f"a.{suffix}", **options)
    assert cells(TABLES.read(path, Progress())) == {
        "AGE": EXPECTED["age"],
        "TOWN": ("category", ["Nice", "Lyon", None]),
        "SEEN": EXPECTED["seen"],
    }
