"""Finds codes that no name gave away, before cutting them into ranges hides what depends on them."""

from collections.abc import Sequence

import numpy as np

from workbench.engine.progress import Progress
from workbench.engine.tables.unordered import acts_as_codes
from workbench.models.tables.column import Column

_MOST_CODES = 30
_FEWEST_ROWS_A_CODE = 5
# These bound the time on large tables. A pattern that needs more rows to show is a faint one.
_MOST_ROWS = 20_000
_MOST_PAIRS = 5_000


def hidden_codes(columns: Sequence[Column], as_states: Sequence[Column], progress: Progress) -> dict[int, Column]:
    """By place: the number columns that were cut into ranges but act as codes, with each number as a state."""
    rows = slice(None, None, 1 + len(columns[0]) // _MOST_ROWS)
    candidates = [place for place, column in enumerate(columns) if _may_be_codes(column, as_states[place], rows)]
    reach = max(1, _MOST_PAIRS // max(1, len(candidates)))
    found = {}
    for place in candidates:
        progress.check()
        column = columns[place]
        codes, states = column.categories()
        nearest = sorted(range(len(columns)), key=lambda other: abs(other - place))[1 : 1 + reach]
        # A column with as many states may be the same one in words, and then nothing is hidden.
        nearest = [other for other in nearest if len(as_states[other].states) != len(states)]
        ranges = as_states[place].values[rows]
        if len(states) <= _MOST_CODES and any(
            acts_as_codes(codes[rows], ranges, as_states[other].values[rows]) for other in nearest
        ):
            found[place] = Column.of_categories(column.name, codes, states).made_from(column)
    return found


def _may_be_codes(column: Column, cut: Column, rows: slice) -> bool:
    if column.kind != "number" or column.limits is not None or column.unit or not cut.intervals:
        return False
    numbers = column.values[rows]
    codes, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
    if not 0 < len(codes) <= _MOST_CODES or counts.min() < _FEWEST_ROWS_A_CODE:
        return False
    # Codes are handed out from 0 or 1 on, or by tens or hundreds.
    return bool((codes == np.floor(codes)).all() and codes[0] in (0, 1, 10, 11, 100, 101))
