"""Upper bounds on coverage: the probability that a new input already occurs among `rows` independent ones.

`repetitions` is rows less distinct inputs, and `singletons` counts the inputs that occur exactly once.
"""

import math
from bisect import bisect_left
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from scipy.special import gammaln

from workbench.arrays import Integers
from workbench.engine.bisection import Numbers
from workbench.engine.bounds.tails import at_most, binomial_upper, log_exactly

_NEGLIGIBLE = 1e-9
"""The share of δ that stands in for the terms left out of the repetition bound's sum."""


@lru_cache(maxsize=4096)
def repetition_bound(rows: int, repetitions: int, delta: float) -> float:
    """The ε at which Σ Binomial(k; rows, ε)·f(k) = δ, or 1. f(k) bounds the chance of so few repetitions in k draws."""

    from scipy.optimize import brentq

    def log_f(draws: Numbers) -> Numbers:
        fresh = draws - repetitions
        choices = gammaln(draws + 1.0) - gammaln(repetitions + 1.0) - gammaln(fresh + 1.0)
        return choices + gammaln(rows + 1.0) - gammaln(rows - fresh + 1.0) - fresh * math.log(rows)

    def first_below(level: float) -> int:
        return bisect_left(range(rows + 1), True, repetitions + 1, key=lambda draws: log_f(draws) < level)

    if log_f(rows) >= math.log(delta):
        return 1.0
    depth = -math.log(delta * _NEGLIGIBLE / 3)
    falls, vanishes = first_below(0.0), first_below(-depth)

    def excess(rate: float) -> float:
        reach = math.sqrt(2 * depth * rows * rate) + depth  # Bernstein's inequality
        draws = np.arange(max(falls, int(rows * rate - reach)), min(vanishes, int(rows * rate + reach) + 2))
        total = at_most(falls - 1, rows, rate) + np.exp(log_exactly(draws, rows, rate) + log_f(draws)).sum()
        return math.log(total / delta + _NEGLIGIBLE)

    ceiling = min(1.0, (vanishes + 2 * depth + math.sqrt(2 * depth * vanishes)) / rows)
    return 1.0 if excess(ceiling) >= 0 else brentq(excess, 0.0, ceiling, xtol=1e-15, rtol=1e-9)


def good_turing_bound(rows: Numbers, singletons: Numbers, delta: float) -> Numbers:
    spread = np.sqrt(2 * math.log(3 / delta) / rows) * (1 + 2 * np.log(3 * rows / delta))
    return np.minimum(1.0, 1 - singletons / rows + 2 / rows + spread)


def singleton_bound(rows: int, singletons: Numbers, delta: float) -> Numbers:
    """singletons/rows is biased by at most 1/rows; it and the missing mass each stray with probability at most δ/2."""
    return np.minimum(
        1.0, 1 - singletons / rows + 1 / rows + (1 + math.sqrt(2)) * math.sqrt(math.log(2 / delta) / rows)
    )


def coverage_bound(rows: int, repetitions: int, singletons: int | None, delta: float) -> float:
    """The repetition bound or, if the singletons are known, the better of it and theirs, each at δ/2."""
    if singletons is None:
        return repetition_bound(rows, repetitions, delta)
    return min(repetition_bound(rows, repetitions, delta / 2), float(singleton_bound(rows, singletons, delta / 2)))


def unseen_error_bound(
    rows: int, repetitions: int, singletons: int | None, errors: int, trials: int, delta: float
) -> tuple[float, float, float]:
    """Bounds on the ordinary error E, the coverage c and the error on unseen inputs, E/(1 − c). All hold at once."""
    error = float(binomial_upper(errors, trials, delta / 2))
    coverage = coverage_bound(rows, repetitions, singletons, delta / 2)
    return error, coverage, 1.0 if error >= 1 - coverage else error / (1 - coverage)


def occurrences(columns: Iterable[tuple[Integers, int]], rows: int) -> Integers:
    """How often each distinct row occurs. A column is its codes, from −1, and the number of codes from 0."""
    keys, span = np.zeros(rows, dtype=np.int64), 1
    for codes, levels in columns:
        if span * (levels + 1) >= 2**62:
            distinct, keys = np.unique(keys, return_inverse=True)
            span = len(distinct)
            if span == rows:
                break
        keys *= levels + 1
        keys += codes
        keys += 1
        span *= levels + 1
    return np.unique(keys, return_counts=True)[1]
