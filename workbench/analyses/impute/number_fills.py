"""Puts numbers in the gaps of number columns, whether their nodes are number nodes or ranges."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.arrays import Floats, Integers
from workbench.models.networks.node import Node
from workbench.models.tables import arrow
from workbench.models.tables.censoring import Bounds
from workbench.models.tables.column import Column

_FEWEST_TO_SHOW_A_SIGN = 5


def with_numbers(column: Column, numbers: Floats) -> Column:
    """Its gaps and limits become these numbers, where they are finite. The other cells stay as they were typed."""
    if column.kind != "number":
        column = Column.of_numbers(column.name, np.full(len(column), np.nan)).made_from(column)
    bounds = column.as_bounds()
    is_filled = (column.is_missing() | column.is_limit()) & np.isfinite(numbers)
    # Rounding may leave a mean a hair outside its limits, and `<20` excludes 20.
    lower = np.where(bounds.strict, np.nextafter(bounds.lower, np.inf), bounds.lower)
    upper = np.where(bounds.strict, np.nextafter(bounds.upper, -np.inf), bounds.upper)
    numbers = np.fmin(np.fmax(numbers, lower), upper)
    filled = column.with_bounds(Bounds.exactly(numbers).where(is_filled, bounds))
    typed = None
    if column.typed is not None:
        texts = replace(filled, typed=None).as_text()
        typed = pc.if_else(arrow.from_numpy(is_filled), texts, column.typed.cast(pa.string()))
    return replace(filled, typed=typed, filled=column.is_filled() | is_filled)


def with_its_sign(column: Column, numbers: Floats) -> Floats:
    """A normal belief reaches past zero. In a column whose cells never do, such a number becomes its nearest cell."""
    if column.kind != "number":
        return numbers
    bounds = column.as_bounds()
    known = column.stored[~column.is_missing()]
    if len(known) - column.is_limit().sum() < _FEWEST_TO_SHOW_A_SIGN:
        return numbers
    # A cell `<0` rules the sign out, and one that is `<5` must stay below 5.
    if known.min() >= 0 and not (column.is_limit() & (bounds.upper == 0)).any():
        return np.where(numbers <= 0, np.fmin(known.min(), bounds.upper / 2), numbers)
    if known.max() <= 0 and not (column.is_limit() & (bounds.lower == 0)).any():
        return np.where(numbers >= 0, np.fmax(known.max(), bounds.lower / 2), numbers)
    return numbers


def is_cut(node: Node, column: Column) -> bool:
    """Whether the node's states are ranges of this column's numbers."""
    return node.intervals is not None and column.kind == "number" and not column.banded


class RangeValues:
    """What each range of a node stands for: the column's own numbers in it, or failing those its middle or its end."""

    def __init__(self, node: Node, column: Column, codes: Integers) -> None:
        assert node.intervals is not None
        is_exact = ~column.is_missing() & ~column.is_limit()
        self._values = []
        self._is_discrete = True
        for state, interval in enumerate(node.intervals):
            held = column.stored[is_exact & (codes == state)]
            self._is_discrete &= bool(np.isnan(interval[0]) or (len(held) > 1 and not np.ptp(held)))
            ends = [end for end in interval if np.isfinite(end)]
            self._values.append(held if len(held) else np.array([np.mean(ends) if ends else np.nan]))

    def moments(self, beliefs: Floats) -> tuple[Floats, Floats]:
        """The mean and standard deviation under each row of `beliefs`. Ranges of one value each give the likeliest."""
        means = np.array([values.mean() for values in self._values])
        variances = np.nan_to_num([values.var() for values in self._values])
        beliefs = beliefs * np.isfinite(means)
        means = np.nan_to_num(means)
        with np.errstate(invalid="ignore"):
            beliefs /= beliefs.sum(axis=1, keepdims=True)
        mean = beliefs @ means
        if self._is_discrete:
            mean = np.where(np.isnan(mean), np.nan, means[beliefs.argmax(axis=1)])
        return mean, np.sqrt((beliefs * (variances + (means - mean[:, None]) ** 2)).sum(axis=1))

    def drawn(self, states: Integers, random: np.random.Generator) -> Floats:
        """One of each state's numbers, and NaN for the state -1."""
        numbers = np.full(len(states), np.nan)
        for state, values in enumerate(self._values):
            numbers[states == state] = random.choice(values, np.count_nonzero(states == state))
        return numbers
