"""Turns a number column and cut points into named states."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from workbench.arrays import Floats
from workbench.engine.tables.discretisation import default_cuts, interval_codes
from workbench.errors import InputError
from workbench.models.networks.node import Node
from workbench.models.tables.column import Column

_MOST_NUMBERS_AS_STATES = 6
_MOST_LABELS_AS_STATES = 30


def cut_column(column: Column, cuts: Sequence[float] | Floats) -> Column:
    """A category column that remembers its `intervals`. A state that holds one value alone is named after it."""
    numbers, rising = column.numbers(), np.unique(np.asarray(cuts, dtype=np.float64))
    codes = interval_codes(numbers, rising)
    intervals = tuple(pairwise([-math.inf, *rising.tolist(), math.inf]))
    names = [_name(low, high, numbers[codes == state]) for state, (low, high) in enumerate(intervals)]
    return replace(Column.of_categories(column.name, codes, names), intervals=intervals, trained_on=column.trained_on)


def as_states(column: Column) -> Column:
    """Any column as a category column: numbers are cut by default, unless they have only a few values."""
    if column.kind == "category" and column.states:
        return column
    if column.missing == len(column):
        raise InputError(f"“{column.name}” is empty.")
    if column.kind == "number" and len(np.unique(column.values[np.isfinite(column.values)])) > _MOST_NUMBERS_AS_STATES:
        return cut_column(column, default_cuts(column.values))
    codes, states = column.categories()
    if len(states) > _MOST_LABELS_AS_STATES:
        raise InputError(f"“{column.name}” has {len(states):,} different values. Group them into a few first.")
    return replace(Column.of_categories(column.name, codes, states), trained_on=column.trained_on)


def node_for(column: Column) -> Node:
    """A node without parents that has the column's states, and its cut points if it has or needs any."""
    states = as_states(column)
    return Node.uniform(column.name, states.states, states.intervals)


def shortest(number: float) -> str:
    """The fewest digits that read back as the same number."""
    return repr(float(number) + 0.0).removesuffix(".0")


def _name(low: float, high: float, held: Floats) -> str:
    if len(held) and held.min() == held.max():
        return shortest(held[0])
    if low == -math.inf:
        return "any" if high == math.inf else f"below {shortest(high)}"
    return f"{shortest(low)} and up" if high == math.inf else f"{shortest(low)} to {shortest(high)}"
