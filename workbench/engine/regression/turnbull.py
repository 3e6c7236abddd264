"""The distribution of values known only to lie in intervals, with no shape assumed (Turnbull 1976).

With no censoring it is the empirical distribution, and with censoring on one side it is Kaplan and Meier's.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.engine.kernel import kernel
from workbench.engine.progress import Progress

# The gain in log-likelihood for each row at which the climb has settled.
_SETTLED = 1e-11
_ROWS_BETWEEN_CHECKS = 1_000_000
_MOST_HALVINGS = 20


@dataclass(frozen=True, eq=False)
class Places:
    """Where mass can lie: from `lower[k]` to `upper[k]`, disjoint and rising.

    A row's value is in one of the places from its `first` up to, but not including, its `past`.
    """

    lower: Floats
    upper: Floats
    first: Integers
    past: Integers

    @classmethod
    def of(cls, lower: Floats, upper: Floats) -> "Places":
        rows = len(lower)
        points = lower == upper
        if points.all():
            values, first = np.unique(lower, return_inverse=True)
            return cls(values, values, first, first + 1)
        # Intervals are open, so the order at a tie is: an interval ends, a point begins and ends, an interval begins.
        ends, ranks = np.unique(np.concatenate([lower, upper]), return_inverse=True)
        keys = 4 * ranks + np.concatenate([np.where(points, 1, 3), np.where(points, 2, 0)])
        present = np.flatnonzero(np.bincount(keys))
        # Mass can sit only where a beginning, whose key is odd, is followed directly by an end.
        at = np.flatnonzero((present[:-1] % 2 == 1) & (present[1:] % 2 == 0))
        before = np.bincount(present[at] + 1, minlength=present[-1] + 1).cumsum()[keys]
        return cls(ends[present[at] // 4], ends[present[at + 1] // 4], before[:rows], before[rows:])

    def __len__(self) -> int:
        return len(self.lower)

    @cached_property
    def censoring(self) -> Literal["above", "below", "mixed"]:
        """The side on which every row that spans several places is open. With no such row, `above`."""
        spanning = self.past - self.first > 1
        if (self.past[spanning] == len(self)).all():
            return "above"
        return "mixed" if self.first[spanning].any() else "below"

    def mirrored(self) -> "Places":
        """Of the values with their signs turned."""
        return Places(-self.upper[::-1], -self.lower[::-1], len(self) - self.past, len(self) - self.first)

    def life_table(self, weights: Floats) -> tuple[Floats, Floats]:
        """For censoring above: the rows that end at each place, and those at risk there."""
        ends = self.past - self.first == 1
        events = np.bincount(self.first, weights * ends, len(self)).astype(float)
        lost = np.bincount(self.first, weights * ~ends, len(self))
        return events, (events + lost)[::-1].cumsum()[::-1] - lost

    def masses(self, weights: Floats, progress: Progress) -> Floats:
        """Each place's share. `weights` count the rows, and may be 0."""
        if self.censoring == "below":
            return self.mirrored().masses(weights, progress)[::-1]
        if self.censoring == "above":
            events, at_risk = self.life_table(weights)
            hazards = np.divide(events, at_risk, out=np.zeros(len(self)), where=at_risk > 0)
            hazards[-1] = 1
            return np.append(1, np.cumprod(1 - hazards[:-1])) * hazards
        kept = weights > 0
        rows = (self.first[kept], self.past[kept], weights[kept] / weights.sum())
        cumulative = np.linspace(0, 1, len(self) + 1)
        while not _climb(cumulative, *rows, 1 + _ROWS_BETWEEN_CHECKS // len(weights)):
            progress.check()
        return np.maximum(np.diff(cumulative), 0)


@kernel
def _log_likelihood(cumulative: Floats, first: Integers, past: Integers, weights: Floats) -> float:
    total = 0.0
    for row in range(len(first)):
        chance = cumulative[past[row]] - cumulative[first[row]]
        if chance <= 0:
            return -math.inf
        total += weights[row] * math.log(chance)
    return total


@kernel
def _derivatives(cumulative: Floats, first: Integers, past: Integers, weights: Floats) -> tuple[Floats, Floats]:
    """The gradient, and the Hessian's diagonal with its sign turned."""
    gradient = np.zeros(len(cumulative))
    curvature = np.full(len(cumulative), 1e-12)
    for row in range(len(first)):
        inverse = 1 / (cumulative[past[row]] - cumulative[first[row]])
        pull = weights[row] * inverse
        gradient[past[row]] += pull
        gradient[first[row]] -= pull
        curvature[past[row]] += pull * inverse
        curvature[first[row]] += pull * inverse
    return gradient, curvature


@kernel
def _newton_target(cumulative: Floats, gradient: Floats, curvature: Floats) -> Floats:
    """The rising sequence from 0 to 1 nearest to Newton's step, by pooling adjacent violators."""
    size = len(cumulative)
    levels = np.empty(size)
    pooled = np.empty(size)
    starts = np.empty(size, np.int64)
    blocks = 0
    for at in range(1, size - 1):
        level = cumulative[at] + gradient[at] / curvature[at]
        weight = curvature[at]
        start = at
        while blocks and levels[blocks - 1] >= level:
            blocks -= 1
            level = (level * weight + levels[blocks] * pooled[blocks]) / (weight + pooled[blocks])
            weight += pooled[blocks]
            start = starts[blocks]
        levels[blocks] = level
        pooled[blocks] = weight
        starts[blocks] = start
        blocks += 1
    starts[blocks] = size - 1
    target = cumulative.copy()
    for block in range(blocks):
        for at in range(starts[block], starts[block + 1]):
            target[at] = min(1.0, max(0.0, levels[block]))
    return target


@kernel
def _climb(cumulative: Floats, first: Integers, past: Integers, weights: Floats, steps: int) -> bool:
    """Steps of EM and of the iterative convex minorant in turn (Wellner and Zhan 1997). Says whether it has settled."""
    score = _log_likelihood(cumulative, first, past, weights)
    for _ in range(steps):
        before = score
        gradient, _ = _derivatives(cumulative, first, past, weights)
        factor = 0.0
        previous = 0.0
        for at in range(1, len(cumulative)):
            factor -= gradient[at - 1]
            mass = cumulative[at] - previous
            previous = cumulative[at]
            cumulative[at] = min(1.0, cumulative[at - 1] + mass * max(factor, 0.0))
        cumulative[-1] = 1.0
        score = _log_likelihood(cumulative, first, past, weights)
        gradient, curvature = _derivatives(cumulative, first, past, weights)
        trial = _newton_target(cumulative, gradient, curvature)
        for _ in range(_MOST_HALVINGS):
            reached = _log_likelihood(trial, first, past, weights)
            if reached > score:
                score = reached
                for at in range(len(trial)):
                    cumulative[at] = trial[at]
                break
            for at in range(len(trial)):
                trial[at] = (trial[at] + cumulative[at]) / 2
        if not score - before > _SETTLED:
            return True
    return False


def warm_up() -> None:
    lower = np.array([0.0, 1.0, 2.0, 0.5, 1.5])
    upper = np.array([0.0, 1.0, 2.0, 2.5, -0.5])
    Places.of(np.where(upper < lower, -np.inf, lower), np.maximum(lower, upper)).masses(np.ones(5), Progress())
