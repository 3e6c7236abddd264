"""Turns a number column and cut points into named states."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from workbench.arrays import Flags, Floats, Integers
from workbench.engine.tables.discretisation import default_cuts, interval_codes
from workbench.errors import InputError
from workbench.models.networks.node import Node
from workbench.models.tables.censoring import Bounds
from workbench.models.tables.column import Column
from workbench.wording import counted

MOST_NUMBERS_AS_STATES = 6
_MOST_LABELS_AS_STATES = 30
# A limit that covers more of the measured values than one state of three would hold is not worth merging them for.
_MOST_COVERED = 1 / 3


def cut_column(column: Column, cuts: Sequence[float] | Floats) -> Column:
    """A category column that remembers its `intervals`. A state that holds one value alone is named after it.

    A limit that spans several states becomes a gap, which the caller must say: see `spanning_note`.
    """
    rising = np.unique(np.asarray(cuts, dtype=np.float64))
    numbers = column.stand_ins()
    codes = interval_codes(numbers, rising)
    intervals = tuple(pairwise([-math.inf, *rising.tolist(), math.inf]))
    if column.limits is not None:
        rows = np.flatnonzero(column.is_limit())
        codes[rows] = only_state(states_within(column.stated_bounds().take(rows), intervals))
        numbers = np.where(column.is_limit(), np.nan, numbers)
    names = [_name(low, high, numbers[codes == state]) for state, (low, high) in enumerate(intervals)]
    return replace(Column.of_categories(column.name, codes, names), intervals=intervals).made_from(column)


def states_within(limits: Bounds, intervals: Sequence[tuple[float, float]]) -> Flags:
    """(limits, states): where each limit may lie. One that ends where a state begins does not reach into it."""
    lows, highs = np.array(intervals).T
    return (limits.lower[:, None] < highs) & (limits.upper[:, None] > lows)


def only_state(within: Flags) -> Integers:
    """-1 where there is none, or several."""
    return np.where(within.sum(axis=1) == 1, within.argmax(axis=1), -1)


def spanning_note(column: Column, gaps: Flags) -> list[str]:
    """Says so if any limit of the column is among the `gaps` that cutting it has left."""
    if not (lost := gaps & column.is_limit()).any():
        return []
    count = counted(int(lost.sum()), "limit")
    return [f"Counted as missing, for spanning several ranges: {count}, from {column.first_cell(lost)} on."]


def numbers_to_cut(column: Column) -> Floats:
    """Numbers from which to choose cuts that go through no limit: a limit and all that it covers stand as one value.

    A limit that covers most of the column is NaN.
    """
    numbers = column.stand_ins()
    if column.limits is None:
        return numbers
    stretches, too_wide = _stretches(column)
    pooled = np.where(too_wide, np.nan, numbers)
    for low, high in stretches:
        inside = (pooled > low) & (pooled < high)
        pooled[inside] = high if low == -math.inf else low if high == math.inf else low / 2 + high / 2
    # Limits that all overlap leave no place to cut.
    return pooled if len(np.unique(pooled[~np.isnan(pooled)])) > 1 else numbers


def clear_of_limits(column: Column, cuts: Floats) -> Floats:
    """Cuts that were chosen from `numbers_to_cut`, moved out of the ranges such as 10–20 that they fell in."""
    if column.limits is None:
        return cuts
    moved = cuts.copy()
    for low, high in _stretches(column)[0]:
        inside = (cuts > low) & (cuts < high) & np.isfinite([low, high]).all()
        moved[inside] = np.where(cuts[inside] <= low / 2 + high / 2, low, high)
    return moved if len(np.unique(moved)) == len(cuts) else cuts


def _stretches(column: Column) -> tuple[list[tuple[float, float]], Flags]:
    """The limits joined where they overlap, and the rows whose limits are too wide to take part."""
    bounds = column.stated_bounds()
    limits = column.is_limit()
    exact = np.sort(column.stored[~limits & ~column.is_missing()])
    covered = np.searchsorted(exact, bounds.upper) - np.searchsorted(exact, bounds.lower, "right")
    too_wide = limits & (covered > _MOST_COVERED * (len(column) - column.missing))
    kept = bounds.take(limits & ~too_wide)
    stretches: list[tuple[float, float]] = []
    for low, high in sorted(set(zip(kept.lower.tolist(), kept.upper.tolist(), strict=True))):
        if stretches and low < stretches[-1][1]:
            stretches[-1] = (stretches[-1][0], max(high, stretches[-1][1]))
        else:
            stretches.append((low, high))
    return [stretch for stretch in stretches if np.isfinite(stretch).any()], too_wide


def as_states(column: Column) -> Column:
    """Any column as a category column: numbers are cut by default, unless they are bands or only a few values."""
    if column.kind == "category" and column.states:
        return column
    if column.missing == len(column):
        raise InputError(f"“{column.name}” is empty.")
    is_measured = column.kind == "number" and not column.banded
    if is_measured and len(np.unique(column.stored[np.isfinite(column.stored)])) > MOST_NUMBERS_AS_STATES:
        return cut_column(column, clear_of_limits(column, default_cuts(numbers_to_cut(column))))
    codes, states = column.categories()
    if len(states) > _MOST_LABELS_AS_STATES:
        raise InputError(f"“{column.name}” has {len(states):,} different values. Group them into a few first.")
    return Column.of_categories(column.name, codes, states).made_from(column)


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
