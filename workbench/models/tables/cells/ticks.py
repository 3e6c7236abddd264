"""Boxes that were ticked or left blank. Such a column has one value, and its blanks mean no."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.arrays import Flags
from workbench.models.matching import folded
from workbench.models.tables.column import Column

ANSWERS = ("no", "yes")
_SURE_TICKS = ("x", "✓", "✔", "☑", "✅", "✗", "checked", "ticked", "selected")
# These may also be all that happens to be known of a column with gaps.
_LIKELY_TICKS = ("1", "y", "yes", "true", "on", "ja", "oui", "sí", "si")
_FEWEST_ROWS_ALONE = 20
_EARLY_ROWS = 200
_STEM = re.compile(r"(.+?)(?:[_.]\d+(?:_TEXT)?|\s*(?:[:\[]|- ).*)")


def yes_or_no(name: str, ticked: Flags, unknown: Flags) -> Column:
    return Column.of_categories(name, np.where(unknown, np.int8(-1), ticked.view(np.int8)), ANSWERS)


def as_ticks(column: Column) -> Column:
    """What was typed is kept, so that a change of kind brings it back."""
    ticked = ~column.is_missing()
    return replace(yes_or_no(column.name, ticked, np.zeros_like(ticked)), typed=column.typed).made_from(column)


def tick_columns(columns: Sequence[Column]) -> list[int]:
    """The places of the columns whose blanks mean no."""
    marks = [_only_mark(column) for column in columns]
    if not any(marks):
        return []
    questions: dict[str, list[str | None]] = defaultdict(list)
    for column, mark in zip(columns, marks, strict=True):
        questions[_stem(column.name)].append(mark)
    of_options = {stem for stem, sisters in questions.items() if stem and _are_options(sisters)}
    among_gaps = {mark for mark in _LIKELY_TICKS if mark in marks and _has_gaps_elsewhere(mark, columns, marks)}
    # In a collation any column may repeat its name, and a blank is a lost word.
    names_recur = any(len(column.states) > 1 and column.name in column.states for column in columns)

    def is_tick(place: int, mark: str) -> bool:
        column = columns[place]
        if mark in _LIKELY_TICKS:
            has_neighbour = any(marks[max(place - 1, 0) : place]) or any(marks[place + 1 : place + 2])
            return (has_neighbour or _are_blank(column)) and mark not in among_gaps
        is_named = _names_option(column.name, mark) and not names_recur
        return mark in _SURE_TICKS or is_named or _stem(column.name) in of_options

    return [place for place, mark in enumerate(marks) if mark and is_tick(place, mark)]


def _only_mark(column: Column) -> str | None:
    """The one value of a column that also has gaps."""
    if column.kind == "category":
        return folded(column.states[0]) if len(column.states) == 1 and column.missing else None
    if column.kind != "number" or column.limits is not None:
        return None
    for numbers in (column.values[:_EARLY_ROWS], column.values):
        if np.fmin.reduce(numbers) < np.fmax.reduce(numbers):
            return None
    return f"{np.fmax.reduce(column.values):g}" if 0 < column.missing < len(column) else None


def _are_blank(column: Column) -> bool:
    """Rather than marked as missing, and in enough rows for another value to have shown."""
    return len(column) >= _FEWEST_ROWS_ALONE and (column.typed is None or column.typed.null_count == column.missing)


def _has_gaps_elsewhere(mark: str, columns: Sequence[Column], marks: Sequence[str | None]) -> bool:
    """Whether the table writes both yes and no in this way in a column that has gaps too, so that blanks are gaps."""
    for column, only in zip(columns, marks, strict=True):
        if only is not None or not 0 < column.missing < len(column) or column.limits is not None:
            continue
        if column.kind == "category" and mark in map(folded, column.states):
            return True
        if column.kind == "number" and mark == "1" and set(np.unique(column.values[~column.is_missing()])) == {0, 1}:
            return True
    return False


def _names_option(name: str, mark: str) -> bool:
    """As “Email” does under “Email” or “Channels: Email”."""
    return not mark[0].isdigit() and re.search(rf"(^|[:\[_-] ?){re.escape(mark)}\]?$", folded(name)) is not None


def _are_options(sisters: Sequence[str | None]) -> bool:
    """The columns of one question each have their own option, in words or by number, but for one to write in."""
    options = [mark for mark in sisters if mark]
    if len(set(options)) < max(2, len(options), len(sisters) - 1):
        return False
    if any(re.fullmatch(r"[\d.e+-]+", option) for option in options):
        return options == [str(number) for number in range(1, len(options) + 1)]
    return not set(options) & {"no", "n", "false"}


def _stem(name: str) -> str:
    """What the names of one question's columns share: Q3 of Q3_1."""
    return found[1] if (found := _STEM.fullmatch(name)) else ""
