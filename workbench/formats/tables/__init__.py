"""The formats in which tables are opened and saved."""

from pathlib import Path
from typing import TYPE_CHECKING

from workbench.formats.files import extension
from workbench.formats.registry import Format, Formats

if TYPE_CHECKING:
    from workbench.models.tables.dataset import Dataset

_FORMATS = (
    (
        "Comma-separated text",
        (".csv",),
        "workbench.formats.tables.delimited:parse",
        "workbench.formats.tables.delimited_writing:write",
    ),
    (
        "Tab-separated text",
        (".tsv",),
        "workbench.formats.tables.delimited:parse",
        "workbench.formats.tables.delimited_writing:write",
    ),
    ("Text", (".txt", ".tab", ".dat", ".data"), "workbench.formats.tables.delimited:parse", None),
    (
        "Excel workbook",
        (".xlsx",),
        "workbench.formats.tables.spreadsheets:parse",
        "workbench.formats.tables.spreadsheet_writing:write",
    ),
    ("Other spreadsheets", (".xls", ".xlsm", ".xlsb", ".ods"), "workbench.formats.tables.spreadsheets:parse", None),
    ("Parquet", (".parquet",), "workbench.formats.tables.parquet:parse", "workbench.formats.tables.parquet:write"),
    ("ARFF", (".arff",), "workbench.formats.tables.arff:parse", None),
    ("JSON records", (".json", ".jsonl", ".ndjson"), "workbench.formats.tables.records:parse", None),
    (
        "SPSS, Stata and SAS",
        (".sav", ".zsav", ".por", ".dta", ".sas7bdat", ".xpt"),
        "workbench.formats.tables.statistical:parse",
        None,
    ),
)

PARSERS = {suffix: parser for _, suffixes, parser, _ in _FORMATS for suffix in suffixes}
TABLES: "Formats[Dataset]" = Formats(
    "tables",
    tuple(
        Format(title, suffixes, "workbench.formats.tables.opening:read", writer)
        for title, suffixes, _, writer in _FORMATS
    ),
)

_OF_LAYOUT = frozenset({"header_row", "empty_rows", "keep_all_rows"})
_OF_DELIMITED = frozenset({"separator", "uneven_rows"})
IDLE_FOR_FRAMES = _OF_LAYOUT | _OF_DELIMITED | {"sheet", "encoding"}
_IDLE = {
    "workbench.formats.tables.delimited:parse": frozenset({"sheet"}),
    "workbench.formats.tables.spreadsheets:parse": _OF_DELIMITED | {"encoding"},
    "workbench.formats.tables.parquet:parse": IDLE_FOR_FRAMES,
}


def idle_options(path: Path) -> frozenset[str]:
    """The import options that mean nothing in this file's format."""
    suffix = extension(path)
    usual = IDLE_FOR_FRAMES if suffix == ".por" else IDLE_FOR_FRAMES - {"encoding"}
    return _IDLE.get(PARSERS.get(suffix, ""), usual)
