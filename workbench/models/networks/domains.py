"""The values that a node can take."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from workbench.arrays import Floats
from workbench.checks import Checked, require

Intervals: TypeAlias = tuple[tuple[float, float], ...]
StatePlan: TypeAlias = Sequence[tuple[str, int | None]]
"""The new states in order, each with the index that it had before, or None if it is new."""
NO_INTERVAL = (math.nan, math.nan)
"""Of a state that stands for no number, such as "missing"."""


@dataclass(frozen=True)
class States(Checked):
    """With `intervals`, state i stands for the numbers x with low <= x < high in `intervals[i]`."""

    names: tuple[str, ...]
    intervals: Intervals | None = None

    def check(self) -> None:
        require(len(self.intervals or self.names) == len(self.names), "the intervals of a node do not fit its states")

    def following(self, plan: StatePlan) -> "States":
        names = tuple(name for name, _ in plan)
        if not self.intervals:
            return States(names)
        return States(names, tuple(NO_INTERVAL if old is None else self.intervals[old] for _, old in plan))


@dataclass(frozen=True)
class Real:
    """Any number. On a `logarithmic` scale it is positive, and it is its logarithm that is normal."""

    logarithmic: bool = False

    def scaled(self, numbers: Floats) -> Floats:
        """As they enter equations. On a log scale, 0 and what lies below it become -inf."""
        if not self.logarithmic:
            return numbers
        with np.errstate(divide="ignore"):
            return np.log(np.maximum(numbers, 0))

    def unscaled(self, scaled: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.exp(scaled) if self.logarithmic else scaled


@dataclass(frozen=True)
class Payoff:
    """What a utility node holds. It cannot be observed, and nothing depends on it."""


Domain: TypeAlias = States | Real | Payoff
