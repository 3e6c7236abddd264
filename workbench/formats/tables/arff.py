"""Weka's ARFF, dense or sparse."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.tables.date_patterns import dates_by_pattern
from workbench.formats.tables.declared import declared_column, marks_of, without_marked
from workbench.formats.tables.parsed import ImportOptions, Parsed, check_size, checksum, typed_cells
from workbench.formats.text import read_text
from workbench.models.tables import arrow
from workbench.models.tables.cells.kinds import interpret
from workbench.models.tables.cells.spelled import Conventions
from workbench.models.tables.column import Column
from workbench.wording import counted, quoted

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_VALUE = re.compile(rf"{_QUOTED}|%.*|[{{}}]|[^\s,{{}}%]+")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_USUAL_DATE = "yyyy-MM-dd'T'HH:mm:ss"
_NUMERIC = ("numeric", "real", "integer")


def parse(path: Path, options: ImportOptions, progress: Progress) -> Parsed:
    source = read_text(path, progress, options.encoding)
    text = source.content
    lines = [(number, line) for number, raw in enumerate(text.splitlines(), 1) if (line := raw.strip())[:1] not in "%"]
    data = next((index for index, (_, line) in enumerate(lines) if line.lower().startswith("@data")), None)
    declared = [found.groups() for _, line in lines[:data] if (found := _ATTRIBUTE.match(line))]
    if data is None or not declared:
        raise InputError("it has no @attribute lines followed by @data, so it is cut short or not ARFF.")
    names, types = [_unquoted(name) or "?" for name, _ in declared], [kind for _, kind in declared]
    states = [_declared_states(kind) for kind in types]
    check_size(len(lines) - data - 1, len(names))
    zeros, rows = [listed[0] if listed else "0" for listed in states], []
    for number, line in lines[data + 1 :]:
        progress.check()
        rows.append(_row(number, line, zeros))
    parsed = Parsed(names, [], checksum(text.encode()))
    parsed.note_encoding(source.encoding, options)
    line_numbers = [number for number, _ in lines[data + 1 :]]
    for name, kind, cells in zip(names, types, zip(*rows, strict=True), strict=False):
        parsed.columns.append(_column(name, kind, cells, line_numbers, options, parsed))
    return parsed


def _column(
    name: str, kind: str, cells: Sequence[str | None], lines: Sequence[int], options: ImportOptions, parsed: Parsed
) -> Column:
    given = Conventions("point", missing=marks_of(options), place=lambda row: f"line {lines[row]:,}")
    word = kind.split()[0].lower()
    if states := _declared_states(kind):
        return without_marked(_nominal(name, states, cells, given), options, parsed)
    if word == "relational":
        raise InputError(f"“{name}” is a relational attribute, which a table cannot hold. Flatten it in Weka.")
    if word == "date":
        pattern = " ".join(_unquoted(part) or part for part in _words(kind)[1:]) or _USUAL_DATE
        return without_marked(Column.of_dates(name, dates_by_pattern(name, cells, pattern, given)), options, parsed)
    if word.startswith(_NUMERIC):
        column, remarks = interpret(name, typed_cells(cells), given, "number")
        parsed.questions += remarks.questions
        return without_marked(column, options, parsed)
    return declared_column(pa.field(name, pa.string()), pa.chunked_array([arrow.strings(cells)]), options, parsed)


def _words(text: str) -> list[str]:
    return [word for word in _VALUE.findall(text) if word[0] != "%"]


def _unquoted(word: str) -> str | None:
    if word[0] in "'\"":
        return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), word[1:-1])
    return None if word == "?" else word


def _declared_states(kind: str) -> list[str]:
    return list(dict.fromkeys(_unquoted(word) or word for word in _words(kind)[1:-1])) if kind[0] == "{" else []


def _row(number: int, line: str, zeros: list[str]) -> Sequence[str | None]:
    words = _words(line)
    if "{" in words[1:]:
        raise InputError(f"line {number:,} has an instance weight. Save the weights as an attribute instead.")
    if words[:1] != ["{"]:
        if len(words) != len(zeros):
            raise InputError(
                f"line {number:,} has {counted(len(words), 'value')} for {counted(len(zeros), 'attribute')}. "
                "Correct it, or get a fresh copy if the file is cut short."
            )
        return list(map(_unquoted, words))
    row: list[str | None] = list(zeros)
    try:
        for place, word in zip(words[1:-1:2], words[2:-1:2], strict=True):
            row[int(place)] = _unquoted(word)
    except (ValueError, IndexError):
        raise InputError(f"line {number:,} is not a list of attribute numbers and values. Correct it.") from None
    return row


def _nominal(name: str, states: list[str], cells: Sequence[str | None], given: Conventions) -> Column:
    index = {state: code for code, state in enumerate([None, *states], -1)}
    if unknown := next((cell for cell in cells if cell not in index), None):
        raise InputError(
            f"{given.place(cells.index(unknown))} has “{unknown}” for “{name}”, whose values are declared as "
            f"{quoted(states)}. Correct one or the other."
        )
    return Column.of_categories(name, np.array([index[cell] for cell in cells]), states)
