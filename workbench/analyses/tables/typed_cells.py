"""Reads the cells of a table that was typed into a panel, blaming the cell at fault."""

from collections import Counter
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from workbench.arrays import Floats
from workbench.errors import InputError
from workbench.models.matching import folded
from workbench.typed_numbers import typed_number
from workbench.wording import number

Cells: TypeAlias = tuple[tuple[str, ...], ...]


def named_rows(rows: Cells, noun: str, field: str) -> tuple[tuple[str, ...], Cells]:
    """The names in the first column and the cells after it, without the rows that are empty."""
    filled = [row for row in rows if any(map(str.strip, row))]
    if not filled:
        raise InputError(f"The table is empty. Add a {noun}.", field)
    return distinct_names([row[0] for row in filled], noun, field), tuple(row[1:] for row in filled)


def distinct_names(names: Sequence[str], noun: str, field: str) -> tuple[str, ...]:
    times = Counter(map(folded, names))
    for place, name in enumerate(names, 1):
        if not name.strip():
            raise InputError(f"{noun.capitalize()} {place:,} has no name. Give it one.", field)
        if times[folded(name)] > 1:
            raise InputError(f"More than one {noun} is called “{name}”. Rename one.", field)
    return tuple(name.strip() for name in names)


def cell_number(text: str, place: str, field: str, least: float = 0, most: float = 1e300, whole: bool = False) -> float:
    try:
        value = typed_number(text)
    except ValueError:
        value = np.nan
    if not least <= value <= most or (whole and value != int(value)):
        span = f"from {number(least)} to {number(most)}" if most < 1e12 else f"of {number(least)} or more"
        found = f"is “{text[:40]}”" if text.strip() else "is empty"
        raise InputError(f"{place} {found}. Type a {'whole ' * whole}number {span}.", field)
    return float(value)


def cell_numbers(
    names: Sequence[str], headings: Sequence[str], rows: Cells, field: str, most: float, whole: bool = False
) -> Floats:
    def numbers(name: str, row: Sequence[str]) -> list[float]:
        cells = zip(headings, row, strict=True)
        return [cell_number(text, f"“{heading}” of “{name}”", field, 0, most, whole) for heading, text in cells]

    return np.array([numbers(name, row) for name, row in zip(names, rows, strict=True)])
