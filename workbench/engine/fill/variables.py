"""A table's columns as the filling models see them, and the values that each may take."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.arrays import Flags, Floats, Integers
from workbench.engine.gaussian.cells import recording_step

_FEW_VALUES = 12
_REPEATS_OF_A_CODE = 4
_SHARE_OF_A_PILE = 0.05
_FEWEST_IN_A_PILE = 4
_DIGITS_WITHIN_LIMITS = 3


@dataclass(frozen=True, eq=False)
class Rows:
    """How rows are related. `weights` count their cases, and `subjects` number their subjects from 0 up."""

    weights: Floats
    subjects: Integers | None = None
    times: Floats | None = None


@dataclass(frozen=True, eq=False)
class Variable:
    """Numbers, or the codes of so many `labels`, with NaN where they are not known.

    `limits` are the lower and upper limits of those cells, ±inf where there is none.
    """

    values: Floats
    labels: int = 0
    limits: tuple[Floats, Floats] | None = None

    @cached_property
    def is_limit(self) -> Flags:
        if self.limits is None:
            return np.zeros(len(self.values), dtype=np.bool_)
        return np.isnan(self.values) & np.isfinite(self.limits).any(axis=0)

    @cached_property
    def is_gap(self) -> Flags:
        return np.isnan(self.values) & ~self.is_limit

    @property
    def stated(self) -> Floats:
        """Every number that the column states, as a value or as a limit."""
        known = self.values[~np.isnan(self.values)]
        if self.limits is None:
            return known
        ends = np.array(self.limits)[:, self.is_limit]
        return np.concatenate([known, ends[np.isfinite(ends)]])

    @property
    def is_right_or_wrong(self) -> bool:
        """Whether a guess can only hit or miss, as it does a label or a yes and no written as 1 and 0."""
        return self.labels > 0 or (self.support.codes is not None and len(self.support.codes) == 2)

    @cached_property
    def support(self) -> "Support":
        return Support.of(self)


@dataclass(frozen=True, eq=False)
class Support:
    """Values lie from `floor` to `ceiling`, on multiples of any `step`, and among the `codes` if there are only a few.

    It `is_lumpy` if many cells share one value, as the zeros of an amount do, so that only values seen are believable.
    """

    floor: float
    ceiling: float
    step: float
    codes: Floats | None
    is_lumpy: bool

    @classmethod
    def of(cls, variable: Variable) -> "Support":
        stated = variable.stated
        values, counts = np.unique(stated, return_counts=True)
        step = recording_step(values)
        is_exact = variable.limits is None
        if is_exact and (len(values) <= min(_FEW_VALUES, len(stated) / _REPEATS_OF_A_CODE) or len(values) == 1):
            return cls(values[0], values[-1], step, values, True)
        is_pile = is_exact & (counts >= max(_FEWEST_IN_A_PILE, _SHARE_OF_A_PILE * len(stated)))
        floor = values[0] if is_pile[0] else _floor(values[0], step)
        ceiling = values[-1] if is_pile[-1] else -_floor(-values[-1], step)
        for whole in (1, 100):
            # Shares and percentages.
            if values[0] >= 0 and 0.9 * whole <= values[-1] <= whole:
                ceiling = min(ceiling, whole)
        is_lumpy = is_exact and counts.max() >= max(_FEWEST_IN_A_PILE, 4 * _SHARE_OF_A_PILE * len(stated))
        return cls(floor, ceiling, step, None, bool(is_lumpy))

    def nearest(self, numbers: Floats) -> Floats:
        if self.codes is not None:
            return self.codes[np.searchsorted((self.codes[1:] + self.codes[:-1]) / 2, numbers)]
        return self.rounded(np.clip(numbers, self.floor, self.ceiling))

    def rounded(self, numbers: Floats) -> Floats:
        if not self.step:
            return numbers
        decimals = len(np.format_float_positional(self.step).partition(".")[2])
        return np.round(np.round(numbers / self.step) * self.step, decimals) + 0.0


def _floor(least: float, step: float) -> float:
    """Keeps the sign, and otherwise leaves room beyond the values seen, where gaps that are not by chance may lie."""
    if least < 0:
        return -np.inf
    return np.ceil(least / 2 / step) * step if step else least / 2


def believable(variable: Variable, numbers: Floats) -> Floats:
    """The variable's values, with `numbers` in its other cells, moved to what such a cell could hold."""
    values = variable.values.copy()
    gaps = variable.is_gap
    values[gaps] = numbers[gaps] if variable.labels else variable.support.nearest(numbers[gaps])
    if variable.limits is not None:
        rows = variable.is_limit
        lower, upper = (ends[rows] for ends in variable.limits)
        if variable.support.floor >= 0:
            lower = np.where(upper > 0, np.maximum(lower, 0), lower)
        exact = np.clip(numbers[rows], lower, upper)
        unit = 10.0 ** (_DIGITS_WITHIN_LIMITS - 1 - np.floor(np.log10(np.where(exact == 0, 1, np.abs(exact)))))
        # Below a limit of one step there is no multiple of the step to round to.
        for rounded in (np.round(exact * unit) / unit, variable.support.rounded(exact)):
            exact = np.where((lower < rounded) & (rounded < upper), rounded, exact)
        values[rows] = exact
    return values
