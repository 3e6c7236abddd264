"""Columns of numbers in which a cell is known, missing, or known to lie within limits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from workbench.arrays import Array, Flags, Floats, Integers

KNOWN, MISSING, LIMITED = range(3)
_MOST_DECIMALS = 9
_CELLS_EXAMINED = 20_000
_DECIMAL_SLACK = 1e-13
"""Relative: what reading a decimal and multiplying it by a power of ten can lose."""


@dataclass(frozen=True, eq=False)
class Cells:
    """Each of the `columns` has NaN where its number is not known.

    `limits` has, by column, the lower and upper limits of those cells; ±inf where there is none.
    """

    columns: Sequence[Floats]
    limits: Mapping[int, tuple[Floats, Floats]] = field(default_factory=dict)

    @property
    def rows(self) -> int:
        return len(self.columns[0])

    def take(self, rows: Integers | slice) -> "Cells":
        limits = {column: (lower[rows], upper[rows]) for column, (lower, upper) in self.limits.items()}
        return Cells([values[rows] for values in self.columns], limits)

    def select(self, columns: Sequence[int]) -> "Cells":
        limits = {place: self.limits[column] for place, column in enumerate(columns) if column in self.limits}
        return Cells([self.columns[column] for column in columns], limits)

    def is_limited(self, column: int) -> Flags:
        if column not in self.limits:
            return np.zeros(self.rows, dtype=np.bool_)
        lower, upper = self.limits[column]
        return np.isnan(self.columns[column]) & (np.isfinite(lower) | np.isfinite(upper))

    def patterns(self) -> Array:
        """`KNOWN`, `MISSING` or `LIMITED`, of shape (columns, rows)."""
        patterns = np.empty((len(self.columns), self.rows), dtype=np.uint8)
        for column, values in enumerate(self.columns):
            patterns[column] = np.isnan(values)
        for column in self.limits:
            patterns[column] += self.is_limited(column)
        return patterns

    def rough(self, column: int) -> Floats:
        """With a cell's limit, or the middle of its two, in its place. For starting points and scales only."""
        if column not in self.limits:
            return self.columns[column]
        lower, upper = self.limits[column]
        low = np.where(np.isfinite(lower), lower, upper)
        high = np.where(np.isfinite(upper), upper, lower)
        with np.errstate(invalid="ignore"):
            return np.where(self.is_limited(column), (low + high) / 2, self.columns[column])


def pattern_order(patterns: Array) -> Integers:
    """Puts rows of one pattern together, and those with as many limits near each other."""
    is_limited = patterns == LIMITED
    keys = list(np.packbits(patterns != KNOWN, axis=0))
    if is_limited.any():
        keys += [*np.packbits(is_limited, axis=0), is_limited.sum(axis=0, dtype=np.uint16)]
    return np.lexsort(keys) if keys else np.arange(patterns.shape[1])


def recording_step(values: Floats) -> float:
    """The step to which the known values were rounded, such as 0.1 or 25; 0 if they were not.

    Rounding alone gives a variance of step² / 12, so no smaller one can be told from the data.
    """
    known = values[np.isfinite(values)]
    known = known[:: 1 + len(known) // _CELLS_EXAMINED]
    for decimals in range(_MOST_DECIMALS + 1):
        scaled = known * 10.0**decimals
        if not len(known) or np.abs(scaled).max() * _DECIMAL_SLACK > 0.1:
            break
        whole = scaled.round()
        if (np.abs(scaled - whole) <= _DECIMAL_SLACK * np.abs(whole)).all():
            return (int(np.gcd.reduce(whole.astype(np.int64))) if np.ptp(whole) else 1) / 10.0**decimals
    return 0.0
