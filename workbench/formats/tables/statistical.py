"""SPSS, Stata and SAS files."""

import io
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyreadstat

from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.files import extension, read_bytes
from workbench.formats.tables.declared import declared_column, without_marked
from workbench.formats.tables.display_formats import from_sas, from_spss, from_stata
from workbench.formats.tables.parsed import ImportOptions, Parsed, check_size, checksum
from workbench.formats.tables.value_labels import labelled
from workbench.formats.text import guess_encoding
from workbench.models.matching import match_names
from workbench.models.tables.column import Column

_PROGRAMS = {
    ".sav": (pyreadstat.read_sav, from_spss),
    ".zsav": (pyreadstat.read_sav, from_spss),
    ".por": (pyreadstat.read_por, from_spss),
    ".dta": (pyreadstat.read_dta, from_stata),
    ".sas7bdat": (pyreadstat.read_sas7bdat, from_sas),
    ".xpt": (pyreadstat.read_xport, from_sas),
}
_UNREADABLE = {
    b"ENCRYPTEDSAV": "it is protected by a password. Save a copy without one.",
    b"**COMPRESSED**": "it was written by SAS's PROC CPORT, which only SAS reads. Save it as .sas7bdat or with XPORT.",
}
_UNICODE_STATA = re.compile(rb"<stata_dta><header><release>(?!117)")
_BYTE_FOR_BYTE = "iso-8859-1"
"""Hands the text over undecoded, since pyreadstat knows encodings by other names than Python does."""


@dataclass(frozen=True)
class _Variable:
    name: str
    cells: list[Any]
    labels: Mapping[Any, str]
    storage: str
    display: str
    is_nominal: bool

    def decoded(self, encoding: str) -> "_Variable":
        def text(cell: Any) -> Any:
            return cell.encode(_BYTE_FOR_BYTE).decode(encoding, errors="replace") if isinstance(cell, str) else cell

        cells = list(map(text, self.cells)) if self.storage == "string" else self.cells
        labels = {text(code): text(label) for code, label in self.labels.items()}
        return replace(self, name=text(self.name), cells=cells, labels=labels)

    def words(self) -> list[str]:
        return [self.name, *self.labels.values(), *(filter(None, self.cells) if self.storage == "string" else ())]


def parse(path: Path, options: ImportOptions, progress: Progress) -> Parsed:
    content = read_bytes(path, progress)
    parsed = Parsed([], [], checksum(content))
    suffix = extension(path)
    names_no_encoding = suffix == ".xpt" or (suffix == ".dta" and not _UNICODE_STATA.match(content))
    undecoded = names_no_encoding or (options.encoding is not None and suffix != ".por")
    variables = _variables(content, path, {"encoding": _BYTE_FOR_BYTE} if undecoded else {})
    if undecoded:
        words = "\n".join(word for variable in variables for word in variable.words())
        encoding = options.encoding or guess_encoding(words.encode(_BYTE_FOR_BYTE))
        parsed.note_encoding(encoding, options)
        variables = [variable.decoded(encoding) for variable in variables]
    parsed.names = [variable.name for variable in variables]
    as_codes = match_names([name for name, kind in options.kinds.items() if kind == "number"], parsed.names).values()
    for variable in variables:
        progress.check()
        column = _column(variable, _PROGRAMS[suffix][1], options, parsed)
        if variable.labels and variable.name not in as_codes:
            with_labels = labelled(column, variable.labels, variable.is_nominal, parsed)
            column = column if with_labels is column else without_marked(with_labels, options, parsed)
        parsed.columns.append(column)
    return parsed


def _variables(content: bytes, path: Path, decoding: Mapping[str, str]) -> list[_Variable]:
    for signature, refusal in _UNREADABLE.items():
        if signature in content[:20]:
            raise InputError(refusal)
    reader = _PROGRAMS[extension(path)][0]
    try:
        _, about = reader(io.BytesIO(content), metadataonly=True, output_format="dict", **decoding)
        check_size(about.number_rows or 0, about.number_columns)
        values, about = reader(io.BytesIO(content), output_format="dict", disable_datetime_conversion=True, **decoding)
        labels = about.variable_value_labels or _catalogue_labels(path, about, decoding)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError) as error:
        if isinstance(error, UnicodeError) or re.search("encoding|character set", str(error)):
            problem = f"its text is not in the encoding that it declares ({error}). Choose the right one."
            raise InputError(problem, "encoding") from error
        raise InputError(f"it is empty, cut short or of another format ({error}). Get a fresh copy.") from error
    return [
        _Variable(
            name or "",
            cells,
            labels.get(name, {}),
            about.readstat_variable_types[name],
            about.original_variable_types[name] or "",
            about.variable_measure.get(name) in ("nominal", "ordinal"),
        )
        for name, cells in values.items()
    ]


def _catalogue_labels(path: Path, about: Any, decoding: Mapping[str, str]) -> dict[str, Mapping[Any, str]]:
    """SAS keeps value labels in a catalogue beside the data."""
    beside = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))
    catalogue = next((other for other in beside if extension(path) == ".sas7bdat" and other.is_file()), None)
    if catalogue is None:
        return {}
    formats = pyreadstat.read_sas7bcat(catalogue, output_format="dict", **decoding)[1].value_labels
    return {name: formats[form] for name, form in about.variable_to_label.items() if form in formats}


def _column(
    variable: _Variable, displayed: Callable[[Column, str], Column], options: ImportOptions, parsed: Parsed
) -> Column:
    # Stata's times are whole numbers, of which single precision may have kept more than its shortest digits show.
    is_single = variable.storage == "float" and not variable.display.startswith(("%t", "%-t"))
    kind = pa.string() if variable.storage == "string" else pa.float32() if is_single else pa.float64()
    cells = pa.chunked_array([pa.array(variable.cells, kind, from_pandas=True)])
    column = declared_column(pa.field(variable.name, kind), cells, options, parsed)
    if variable.storage == "string":
        return column
    column = displayed(column, variable.display)
    return without_marked(column, options, parsed) if column.kind == "date" else column
