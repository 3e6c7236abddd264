"""Each incomplete predictor given the others: a normal regression for a number, and logistic ones for a choice."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import special
from scipy.linalg import lapack

from workbench.arrays import Floats, Integers

# A number with so few values, each seen a few times, is a code: a gap in it holds one of them.
_MOST_CODES = 6
_LEAST_ROWS_A_CODE = 5
# Fewer known cells that repeat their subject's value could do so by chance.
_FEWEST_REPEATS = 10
# Priors' sds, for columns of unit spread. They only hold what the rows leave open.
_SLOPE_SD = 2.0
_LOG_ODDS_SD = 2.5
_MOST_NEWTON_STEPS = 20
_LONGEST_NEWTON_STEP = 2.0
# What the logarithm must gain in log-likelihood. Gaps that depend on the response skew the known cells of a normal
# column a little, so the gain a row asks for a skewness of about 0.6.
_LEAST_GAIN = 2.0
_LEAST_GAIN_A_ROW = 0.03
# In sds: how far below its least value the logarithm of a column starts, if that is zero or less.
_ORIGIN_BELOW = 0.1


@dataclass(frozen=True, eq=False)
class Covariate:
    """A predictor's `values`, NaN where missing, and the `basis` that turns values into its own (terms, rows).

    A category's values are its places from 0 up. One that `is_positive` has terms only for values above zero. One
    that `is_of_subjects` has one value for all of a subject's rows.
    """

    values: Floats
    basis: Callable[[Floats], Floats]
    is_category: bool = False
    is_positive: bool = False
    is_of_subjects: bool = False

    def within(self, subjects: Integers) -> "Covariate":
        """If it never changes within a subject, like a baseline, one known cell serves for all its rows."""
        is_known = ~np.isnan(self.values)
        own = np.full(subjects.max() + 1, np.nan)
        own[subjects[is_known]] = self.values[is_known]
        repeats = is_known.sum() - np.count_nonzero(~np.isnan(own))
        if repeats < _FEWEST_REPEATS or (own[subjects] != self.values)[is_known].any():
            return self
        return replace(self, values=own[subjects], is_of_subjects=True)

    def choices(self) -> Floats | None:
        """The values that a gap can hold, if they are few."""
        known = self.values[~np.isnan(self.values)]
        distinct = np.unique(known)
        are_codes = len(distinct) <= max(2, min(_MOST_CODES, len(known) / _LEAST_ROWS_A_CODE))
        return distinct if self.is_category or are_codes else None


@dataclass(frozen=True)
class Scale:
    """A number in units of its spread, after taking the logarithm of its distance from any `origin`."""

    origin: float | None
    mean: float
    spread: float

    @classmethod
    def of(cls, known: Floats, origin: float | None = None) -> "Scale":
        numbers = known if origin is None else np.log(known - origin)
        return cls(origin, float(numbers.mean()), float(numbers.std()) or 1.0)

    def scores(self, values: Floats) -> Floats:
        return ((values if self.origin is None else np.log(values - self.origin)) - self.mean) / self.spread

    def values(self, scores: Floats) -> Floats:
        numbers = self.mean + self.spread * scores
        return numbers if self.origin is None else self.origin + np.exp(numbers.clip(-100, 100))


def likelier_scale(known: Floats, others: Floats) -> Scale:
    """Logarithmic if that is clearly closer to normal, given the `others` (columns, rows), which hold an intercept."""
    raw = Scale.of(known)
    origin = 0.0 if known.min() > 0 else float(known.min() - _ORIGIN_BELOW * raw.spread)
    logged = Scale.of(known, origin)
    both = np.column_stack([raw.scores(known), logged.scores(known)])
    slopes = np.linalg.solve(others @ others.T + np.eye(len(others)) / _SLOPE_SD**2, others @ both)
    raw_sd, log_sd = np.maximum((both - others.T @ slopes).std(axis=0), 1e-12) * (raw.spread, logged.spread)
    gain = len(known) * np.log(raw_sd / log_sd) - np.log(known - origin).sum()
    return logged if gain > _LEAST_GAIN + _LEAST_GAIN_A_ROW * len(known) else raw


def normal_draw(precision: Floats, pull: Floats, random: np.random.Generator) -> tuple[Floats, Floats]:
    """The mean, `precision`⁻¹ `pull`, and a draw of the distance from it."""
    root, failed = lapack.dpotrf(precision)
    if failed:
        sizes, axes = np.linalg.eigh(precision)
        sizes = sizes.clip(1e-13 * sizes[-1])
        return axes @ (pull @ axes / sizes), axes @ (random.normal(size=len(pull)) / np.sqrt(sizes))
    return lapack.dpotrs(root, pull)[0], lapack.dtrtrs(root, random.normal(size=len(pull)))[0]


def draw_line(
    products: Floats, own: int, variance: float, rows: int, random: np.random.Generator
) -> tuple[Floats, float]:
    """One Gibbs step for the slopes and variance of column `own` on the rest, from all columns' cross-`products`."""
    precision = products / variance
    pull = precision[own].copy()
    pull[own] = 0
    precision[own] = 0
    precision[:, own] = 0
    precision.flat[:: len(pull) + 1] += _SLOPE_SD**-2
    mean, distance = normal_draw(precision, pull, random)
    slopes = mean + distance
    slopes[own] = -1
    squares = max(float(slopes @ products @ slopes), 1e-10 * rows)
    slopes[own] = 0
    return slopes, squares / random.chisquare(rows)


def draw_log_odds(
    columns: Floats, places: Integers, weights: Floats, modes: Floats, base: int, random: np.random.Generator
) -> Floats:
    """Slopes (choices, columns) of each choice's log odds against the `base` one, from the rows of those two alone.

    That estimates the multinomial model (Begg and Gray 1984) in time that grows only with the number of choices.
    `modes` are where the last call's climbs ended, and are moved on.
    """
    drawn = np.zeros_like(modes)
    prior = np.append(0.01, np.full(len(columns) - 1, _LOG_ODDS_SD**-2))
    is_base = places == base
    for choice, mode in enumerate(modes):
        if choice == base:
            continue
        rows = np.flatnonzero(is_base | (places == choice))
        own = columns[:, rows]
        own_weights = weights[rows]
        is_chosen = ~is_base[rows]
        for _ in range(_MOST_NEWTON_STEPS):
            chances = special.expit(mode @ own)
            gradient = own @ (own_weights * (is_chosen - chances)) - prior * mode
            hessian = own * (own_weights * chances * (1 - chances)) @ own.T + np.diag(prior)
            step, distance = normal_draw(hessian, gradient, random)
            reach = float(np.abs(step @ own).max()) / _LONGEST_NEWTON_STEP
            mode += step / max(1.0, reach**0.5)
            if reach < 1:
                break
        drawn[choice] = mode + distance
    return drawn
