"""SPSS, Stata and SAS files, with their value labels."""

import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyreadstat

from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.files import extension, read_bytes
from workbench.formats.tables.parquet import declared_column
from workbench.formats.tables.parsed import ImportOptions, Parsed, check_size, checksum
from workbench.models.tables.column import Column, recoded
from workbench.models.tables.intervals import shortest
from workbench.wording import quoted

_READERS = {".sav": "sav", ".zsav": "sav", ".por": "por", ".dta": "dta", ".sas7bdat": "sas7bdat", ".xpt": "xport"}
_MOST_UNLABELLED_STATES = 10


def parse(path: Path, options: ImportOptions, progress: Progress) -> Parsed:
    content = read_bytes(path, progress)
    reader = getattr(pyreadstat, f"read_{_READERS[extension(path)]}")
    try:
        _, about = reader(io.BytesIO(content), metadataonly=True, output_format="dict")
        check_size(about.number_rows or 0, about.number_columns)
        values, about = reader(io.BytesIO(content), output_format="dict")
        labels = about.variable_value_labels or _catalogue_labels(path, about)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError) as error:
        raise InputError(f"it is empty, cut short or of another format ({error}). Get a fresh copy.") from error
    parsed = Parsed(list(values), [], checksum(content))
    for name, cells in values.items():
        progress.check()
        column = declared_column(name, pa.chunked_array([pa.array(cells, from_pandas=True)]), options, parsed)
        parsed.columns.append(_labelled(column, labels[name], parsed) if labels.get(name) else column)
    return parsed


def _catalogue_labels(path: Path, about: Any) -> dict[str, Mapping[Any, str]]:
    """SAS keeps value labels in a catalogue beside the data."""
    beside = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))
    catalogue = next((other for other in beside if extension(path) == ".sas7bdat" and other.is_file()), None)
    if catalogue is None:
        return {}
    formats = pyreadstat.read_sas7bcat(catalogue, output_format="dict")[1].value_labels
    return {name: formats[form] for name, form in about.variable_to_label.items() if form in formats}


def _labelled(column: Column, labels: Mapping[Any, str], parsed: Parsed) -> Column:
    """States come in the order of their codes. A measurement with a few labelled values stays a number."""
    codes, values = column.categories()
    named = {value if isinstance(value, str) else shortest(value): label.strip() for value, label in labels.items()}
    if column.kind == "date" or sum(value not in named for value in values) > _MOST_UNLABELLED_STATES:
        if used := [f"{value} = {named[value]}" for value in values if value in named]:
            parsed.questions.append(
                f"“{column.name}” kept its values, though some have labels: {quoted(used)}. "
                "Mark those as missing if they are not measurements."
            )
        return column
    names = [named.get(value) or value for value in values]
    states = list(dict.fromkeys(names))
    return Column.of_categories(column.name, recoded(codes, np.array(list(map(states.index, names)))), states)
