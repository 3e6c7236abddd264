"""JSON records: a list of objects, an object that holds such a list, or one object a line."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from workbench import limits
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.tables.mixed_cells import TrueNumbers
from workbench.formats.tables.parsed import ImportOptions, Parsed, check_size, checksum, typed_cells
from workbench.formats.text import read_text

_SPACE = re.compile(r"\s*")


class _Number(str):
    """A JSON number, as it was typed."""


def parse(path: Path, options: ImportOptions, progress: Progress) -> Parsed:
    text = read_text(path, progress, options.encoding)
    parsed = Parsed([], [], checksum(text.content.encode()), unit="record")
    parsed.note_encoding(text.encoding, options)
    rows, names = [], {}
    for record in _records(list(_documents(text.content, progress)), parsed):
        progress.check()
        rows.append(dict(_fields(record, "", 0)))
        names.update(rows[-1])
    check_size(len(rows), len(names))
    parsed.names = list(names)
    for index, name in enumerate(names):
        cells = [row.get(name) for row in rows]
        parsed.columns.append(typed_cells(cells))
        parsed.true_numbers[index] = TrueNumbers(np.array([isinstance(cell, _Number) for cell in cells], dtype=bool))
    return parsed


def _documents(text: str, progress: Progress) -> Iterator[Any]:
    decoder, place = json.JSONDecoder(parse_float=_Number, parse_int=_Number, parse_constant=str), 0
    try:
        while (space := _SPACE.match(text, place)) and space.end() < len(text):
            progress.check()
            document, place = decoder.raw_decode(text, space.end())
            yield document
    except json.JSONDecodeError as error:
        raise InputError(
            f"line {error.lineno:,} is not valid JSON ({error.msg}). Correct it, or get a fresh copy if cut short."
        ) from error
    except RecursionError:
        limits.NESTING.check(limits.NESTING.most + 1, "the file")


def _are_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, dict) for item in value)


def _records(documents: list[Any], parsed: Parsed) -> list[dict[str, Any]]:
    found = documents
    if len(documents) == 1 and isinstance(documents[0], dict):
        lists = {key: value for key, value in documents[0].items() if _are_records(value)}
        if lists:
            key = max(lists, key=lambda key: len(lists[key]))
            parsed.notes.append(f"Read the records under “{key}”.")
            return lists[key]
        found = [] if any(isinstance(value, list | dict) for value in documents[0].values()) else documents
    elif len(documents) == 1:
        found = documents[0]
    if not _are_records(found):
        raise InputError('it holds no records. Save it as a list of objects, such as [{"age": 41, "smoker": "no"}].')
    return found


def _fields(record: dict[str, Any], prefix: str, depth: int) -> Iterator[tuple[str, str | None]]:
    """A nested object's fields are named `outer.inner`; a list stays as its JSON text."""
    limits.NESTING.check(depth, "the file")
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _fields(value, f"{prefix}{key}.", depth + 1)
        elif isinstance(value, _Number):
            yield prefix + key, value
        else:
            cell = value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            yield prefix + key, cell and cell.encode(errors="replace").decode()
