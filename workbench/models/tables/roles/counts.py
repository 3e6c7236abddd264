"""Finds the column that says how many cases each row stands for."""

import math
from collections.abc import Sequence

import numpy as np

from workbench.models.tables.column import Column
from workbench.models.tables.roles.clues import (
    cell_codes,
    combined,
    group_sizes,
    holds_whole_numbers,
    sampled_rows,
    words,
)
from workbench.models.tables.roles.role import Role
from workbench.models.tables.roles.times import could_be_time

_COUNT_WORDS = frozenset(["freq", "frequency", "frequencies", "count", "counts", "n", "cases", "anzahl", "effectif"])
_VAGUE_WORDS = frozenset(
    ["weight", "weights", "wt", "w", "total", "number", "num", "size", "people", "persons", "population", "rows"]
)
_FILLERS = frozenset(
    ["of", "no", "nr", "case", "obs", "observations", "observed", "cell", "row", "patients", "respondents"]
)
_OF_A_SURVEY = frozenset(
    ["sample", "sampling", "survey", "case", "design", "freq", "frequency", "p", "f", "pweight", "fweight"]
)
_FEW_VALUES = 12
_WELL_FILLED = 0.2
_MOSTLY_FILLED = 0.6
_FEWEST_CELLS = 8
"""Of a full cross-table, for its shape alone to raise the question."""
_MOST_CLASSIFYING = 40


def find_count(columns: Sequence[Column]) -> list[Role]:
    numbers = [column for column in columns if column.kind == "number" and column.trained_on is None]
    for column in numbers:
        if _is_named_as_survey_weight(column.name) and _could_weigh(column):
            return [Role("count", column.name, "asked", "it is named as a weight of cases")]
    if not 1 < len(columns) <= _MOST_CLASSIFYING or not numbers:
        return []
    named = [column for column in numbers if _is_named(column.name, _COUNT_WORDS)]
    vague = [column for column in numbers if _is_named(column.name, _VAGUE_WORDS)]
    column = (named or vague or numbers[::-1])[0]
    is_whole = holds_whole_numbers(column)
    if could_be_time(column) or not (is_whole or named or vague) or not _could_weigh(column):
        return []
    rows = sampled_rows(len(column))
    others = [other for other in columns if other is not column and not _is_share(other)]
    codes = []
    for other in others:
        codes.append(cell_codes(other.take(rows))[0])
        if not _classifies(other, len(group_sizes(codes[-1])), len(rows), len(others)):
            return []
    if not codes:
        return []
    cells = int(combined(codes).max()) + 1
    reason = "the other columns list each combination once"
    has_time = any(map(could_be_time, others))
    if has_time and len(others) < 3:
        # A series of counts, perhaps for each place: there the count is what was measured.
        return []
    filled = cells / math.prod(len(np.unique(part)) for part in codes)
    has_measurement = any(
        other.kind != "category" and len(group_sizes(part)) > _FEW_VALUES
        for other, part in zip(others, codes, strict=True)
    )
    # Among very many possible combinations, any rows would all differ.
    is_tabulated = filled >= _WELL_FILLED or words(column.name) == ("freq",)
    if has_measurement and not is_tabulated:
        return []
    if cells == len(rows) and named and is_whole and is_tabulated and not has_time:
        return [Role("count", column.name, "found", reason)]
    is_cross_table = len(others) > 1 and cells >= _FEWEST_CELLS and filled >= (_MOSTLY_FILLED if vague else 1)
    if cells == len(rows) and (named or (is_cross_table and not has_time)):
        return [Role("count", column.name, "asked", reason)]
    if named and is_whole and (words(column.name) == ("freq",) or cells >= len(rows) / 2):
        return [Role("count", column.name, "asked", "it is named as one, and the other columns are categories")]
    return []


def _is_named(name: str, wanted: frozenset[str]) -> bool:
    parts = set(words(name))
    return bool(parts & wanted) and parts <= _COUNT_WORDS | _VAGUE_WORDS | _FILLERS


def _is_named_as_survey_weight(name: str) -> bool:
    parts = words(name)
    if len(parts) == 1:
        return parts[0] in ("pweight", "fweight")
    # A laboratory's “sample weight” is in grams, and says so.
    return len(parts) == 2 and parts[0] in _OF_A_SURVEY and parts[1] in ("weight", "weights", "wt") and "(" not in name


def _is_share(column: Column) -> bool:
    """Frequency tables often give each count as a percentage too."""
    parts = set(words(column.name))
    return column.kind == "number" and (column.unit == "%" or bool(parts & {"percent", "percentage", "pct", "prop"}))


def _could_weigh(column: Column) -> bool:
    return column.limits is None and 0 <= np.fmin.reduce(column.stored) < np.fmax.reduce(column.stored) < np.inf


def _classifies(column: Column, values: int, rows: int, columns: int) -> bool:
    """Whether its values are classes that rows share, as against measurements or names."""
    if columns == 1:
        return column.kind == "category" or values <= _FEW_VALUES
    return values <= rows / 2 or (column.kind == "category" and values < min(rows, _FEW_VALUES))
