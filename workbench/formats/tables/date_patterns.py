"""Dates in a pattern of Java's SimpleDateFormat, such as `MM/dd/yyyy`, which is how ARFF declares them."""

import datetime
import re
from collections.abc import Sequence

import numpy as np

from workbench.arrays import Array
from workbench.errors import InputError
from workbench.models.tables.cells.spelled import Conventions

_PART = re.compile(r"'([^']*)'|([A-Za-z])\2*|.")
_DIRECTIVES = {
    "yy": "%y",
    "y": "%Y",
    "MMMM": "%B",
    "MMM": "%b",
    "M": "%m",
    "d": "%d",
    "D": "%j",
    "EEEE": "%A",
    "E": "%a",
    "H": "%H",
    "h": "%I",
    "a": "%p",
    "m": "%M",
    "s": "%S",
    "S": "%f",
    "Z": "%z",
    "X": "%z",
    "z": "%Z",
}
"""By a run of letters, or else by its one letter."""


def dates_by_pattern(name: str, cells: Sequence[str | None], pattern: str, given: Conventions) -> Array:
    """Times with a zone stay those that its clocks showed."""
    directives = _PART.sub(lambda part: _directive(part, name, pattern), pattern)
    dates: dict[str | None, datetime.datetime | None] = dict.fromkeys([None, *(given.missing or ())])
    for row, cell in enumerate(cells):
        if cell is not None and cell not in dates:
            try:
                dates[cell] = datetime.datetime.strptime(cell, directives).replace(tzinfo=None)
            except (ValueError, re.error):
                raise InputError(
                    f"{given.place(row)} has “{cell[:60]}” for “{name}”, whose dates are declared as {pattern}. "
                    "Correct one or the other."
                ) from None
    return np.array([dates[cell] for cell in cells], dtype="datetime64[ms]")


def _directive(part: re.Match[str], name: str, pattern: str) -> str:
    if not part[2]:
        return (part[0] if part[1] is None else part[1] or "'").replace("%", "%%")
    if not (directive := _DIRECTIVES.get(part[0]) or _DIRECTIVES.get(part[2])):
        raise InputError(f"the “{part[0]}” of “{name}”'s pattern {pattern} is not read. Declare the column as string.")
    return directive
