"""Finds blanks that may mean “does not apply”, as those in a cause of death do for the living."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.models.tables.column import Column
from workbench.wording import quoted

_MOST_GAPPY_COLUMNS = 20
_MOST_COMPARED = 100
_GAPS_LOOKED_AT = 200
_BY_CHANCE = 1e-9


@dataclass(frozen=True)
class Blanks:
    """The `column` is blank in all the `rows` in which the `other` holds the `value`. Those are most of its gaps."""

    column: Column
    other: Column
    value: str
    rows: int


def blanks_by_design(columns: Sequence[Column], others: Sequence[Column]) -> list[Blanks]:
    """Among category and number columns."""
    gappy = sorted((column for column in columns if 0 < column.missing < len(column)), key=lambda each: -each.missing)
    found = (_blanks(column, others[:_MOST_COMPARED]) for column in gappy[:_MOST_GAPPY_COLUMNS])
    return [blanks for blanks in found if blanks is not None]


def blank_notes(columns: Sequence[Column], consequence: str) -> list[str]:
    names = defaultdict(list)
    for each in blanks_by_design(columns, columns):
        names[f"{each.rows:,} rows where “{each.other.name}” is {each.value}"].append(each.column.name)
    return [
        f"Nothing is known of {quoted(blank)} in the {rows}, so {consequence}. If such a blank means “does not "
        "apply”, leave its column out."
        for rows, blank in names.items()
    ]


def _blanks(column: Column, others: Sequence[Column]) -> Blanks | None:
    is_gap = column.is_missing()
    gaps = np.flatnonzero(is_gap)
    some = gaps[:: 1 + len(gaps) // _GAPS_LOOKED_AT]
    for other in others:
        # A value that fills more than half of a list is in its middle once that is sorted.
        row = int(some[np.argsort(other.stored[some])[len(some) // 2]])
        value = other.cell(row)
        if value is None or np.mean(other.stored[some] == other.stored[row]) <= 0.5:
            continue
        has_value = other.stored == other.stored[row]
        rows = int(np.count_nonzero(has_value))
        if is_gap[has_value].all() and is_gap[~other.is_missing()].mean() ** rows < _BY_CHANCE:
            return Blanks(column, other, value, rows)
    return None
