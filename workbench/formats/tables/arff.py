"""Weka's ARFF, dense or sparse."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.files import read_text
from workbench.formats.tables.parsed import ImportOptions, Parsed, check_size, checksum, typed_cells
from workbench.models.tables.cells.kinds import interpret
from workbench.models.tables.cells.spelled import Conventions
from workbench.models.tables.column import Column
from workbench.wording import counted, quoted

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_VALUE = re.compile(rf"{_QUOTED}|%.*|[{{}}]|[^\s,{{}}%]+")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_NUMERIC = ("numeric", "real", "integer")


def parse(path: Path, options: ImportOptions, progress: Progress) -> Parsed:
    text = read_text(path, progress)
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
    given = Conventions(missing=(), place=lambda row: f"line {lines[data + 1 + row][0]:,}")
    for name, kind, listed, cells in zip(names, types, states, zip(*rows, strict=True), strict=False):
        if listed:
            parsed.columns.append(_nominal(name, listed, cells, given))
        elif kind.lower().startswith("relational"):
            raise InputError(f"“{name}” is a relational attribute, which a table cannot hold. Flatten it in Weka.")
        else:
            is_number = kind.lower().startswith(_NUMERIC)
            column, remarks = interpret(name, typed_cells(cells), given, "number" if is_number else None)
            parsed.columns.append(column)
            parsed.questions += remarks.questions
    return parsed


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
