"""The mean of values that may be limits, with an interval that bears a long tail."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import special

from workbench.arrays import Floats
from workbench.engine.em import EmOptions
from workbench.engine.progress import Progress
from workbench.engine.regression.censored import CensoredFit, fit_censored
from workbench.engine.regression.curve import Curve
from workbench.engine.regression.readings import NoUniqueFitError
from workbench.engine.regression.summaries.sampling import Variances
from workbench.engine.regression.truncated_normal import interval_moments

# A density that falls straight to nothing across a range puts its mean this share of the width from the middle.
_OFF_THE_MIDDLE = 1 / 6
# The σ of a log-normal whose skewness is about 1. Below it, Student's t does well enough.
_SLIGHT_TAIL = 0.3
_LONGEST_TAIL = 3.0
_DRAWS = 4000
_MOST_SIMULATED_ROWS = 200
# With the rows, a long tail's extra width falls more slowly than the square root that holds in the end.
_FALL_WITH_ROWS = 1 / 3
_MOST_FITTED_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class PlaceValues:
    """What each place counts for in the mean, and the `least` and `most` that it could.

    `are_known` is false if a share lies beyond every limit and nothing says how far.
    """

    likely: Floats
    least: Floats
    most: Floats
    are_known: bool


@dataclass(frozen=True)
class Mean:
    """`upper_limit` is one-sided. What cannot be told is NaN, and an open end is infinite."""

    estimate: float
    low: float
    high: float
    upper_limit: float


def place_values(curve: Curve, lower: Floats, upper: Floats, horizon: float | None, progress: Progress) -> PlaceValues:
    """A `horizon` cuts lifetimes short. Otherwise a share beyond every limit follows a fitted tail."""
    is_positive = bool((upper > 0).all() and not ((lower < 0) & np.isfinite(lower)).any())
    longest = np.inf if horizon is None else horizon
    starts = curve.places.lower.clip(0 if is_positive or horizon is not None else -np.inf, longest)
    ends = curve.places.upper.clip(max=longest)
    is_open = np.isinf(curve.places.upper - curve.places.lower)
    widths = np.where(is_open, 0, ends - starts)
    likely = np.where(np.isfinite(ends), ends - widths / 2, starts)
    least = np.where(is_open, starts, likely - _OFF_THE_MIDDLE * widths)
    most = np.where(is_open, ends, likely + _OFF_THE_MIDDLE * widths)
    if horizon is not None or not is_open.any():
        return PlaceValues(likely, least, most, True)
    fit = _normal_fit(*((_logged(lower), _logged(upper)) if is_positive else (lower, upper)), progress)
    if fit is not None:
        tail_means = _log_normal_means if is_positive else _normal_means
        likely[is_open] = tail_means(starts[is_open], ends[is_open], fit.estimate.coefficients, fit.estimate.sigma)
    return PlaceValues(likely, least, most, fit is not None)


def tail_length(curve: Curve, lower: Floats, upper: Floats, progress: Progress) -> float:
    """A high estimate of the σ of a log-normal with the same upper half. 0 unless the values are 0 or more."""
    if (upper < 0).any() or not (upper > 0).any():
        return 0.0
    floor = max(curve.quantile(0.5), upper[upper > 0].min())
    if np.isinf(floor):
        return 0.0
    low = upper <= floor
    fit = _normal_fit(_logged(np.where(low, 0, lower)), np.log(np.maximum(upper, floor)), progress)
    return 0.0 if fit is None else float(fit.estimate.sigma * np.exp(min(1.0, fit.covariance()[-1, -1] ** 0.5)))


def mean_of(curve: Curve, values: PlaceValues, variances: Variances, tail: float, confidence: float) -> Mean:
    """`tail` is from `tail_length`, or 0."""
    held = curve.masses > 0
    estimate, least, most = (
        float(curve.masses[held] @ each[held]) for each in (values.likely, values.least, values.most)
    )
    measured = curve.measured_rows
    reported = estimate if values.are_known else np.nan
    if measured < 2:
        return Mean(reported, -np.inf, np.inf, np.inf)
    freedom = min(measured - 1, variances.freedom)
    error = np.sqrt(variances.of_mean * (measured / (measured - 1) if np.isinf(variances.freedom) else 1))
    cases = int(min(curve.rows, variances.freedom + 1.5))
    skewness = _skewness(values.likely - estimate, curve.masses)
    upper_tail = max(tail, _tail_with(skewness))
    two_sided = (1 + confidence) / 2
    return Mean(
        reported,
        least - error * _multiplier(_tail_with(-skewness), cases, freedom, two_sided),
        most + error * _multiplier(upper_tail, cases, freedom, two_sided),
        most + error * _multiplier(upper_tail, cases, freedom, confidence),
    )


def _logged(values: Floats) -> Floats:
    return np.log(values, out=np.full(len(values), -np.inf), where=values > 0)


def _normal_fit(lower: Floats, upper: Floats, progress: Progress) -> CensoredFit | None:
    rows = np.flatnonzero(np.isfinite(lower) | np.isfinite(upper))
    if len(rows) > _MOST_FITTED_ROWS:
        rows = np.random.default_rng(0).choice(rows, _MOST_FITTED_ROWS, replace=False)
    if len(rows) < 2:
        return None
    try:
        return fit_censored(np.ones((len(rows), 1)), lower[rows], upper[rows], EmOptions(), progress.inner())
    except NoUniqueFitError:
        return None


def _normal_means(starts: Floats, ends: Floats, centre: Floats, sigma: float) -> Floats:
    return interval_moments(starts, ends, centre, sigma)[1]


def _log_normal_means(starts: Floats, ends: Floats, centre: Floats, sigma: float) -> Floats:
    plain, tilted = (
        interval_moments(_logged(starts), _logged(ends), at, sigma)[0] for at in (centre, centre + sigma**2)
    )
    return np.exp(np.minimum(centre + sigma**2 / 2 + tilted - plain, 700))


def _skewness(deviations: Floats, masses: Floats) -> float:
    scaled = deviations / (np.abs(deviations).max() or 1.0)
    variance = masses @ scaled**2
    return float(masses @ scaled**3 / variance**1.5) if variance > 0 else 0.0


def _tail_with(skewness: float) -> float:
    """The σ of the log-normal with this skewness, which is v³ + 3v for a coefficient of variation v."""
    variation = 2 * np.sinh(np.arcsinh(max(skewness, 0) / 2) / 3)
    return float(np.sqrt(np.log1p(variation**2)))


def _multiplier(tail: float, cases: int, freedom: float, share: float) -> float:
    """Student's t, lengthened by as much as samples of a log-normal with this σ would need."""
    student = float(special.stdtrit(freedom, share))
    if tail < _SLIGHT_TAIL or cases < 2:
        return student
    rows = min(cases, _MOST_SIMULATED_ROWS)
    needed = np.quantile(_shortfalls(round(min(tail, _LONGEST_TAIL), 2), rows), share)
    return student + max(0.0, needed - special.stdtrit(rows - 1, share)) * (rows / cases) ** _FALL_WITH_ROWS


@lru_cache(maxsize=256)
def _shortfalls(sigma: float, rows: int) -> Floats:
    """By how many of their own standard errors the means of log-normal samples fall short."""
    samples = np.exp(sigma * np.random.default_rng(0).standard_normal((_DRAWS, rows), dtype=np.float32))
    return (np.exp(sigma**2 / 2) - samples.mean(axis=1)) / samples.std(axis=1, ddof=1) * np.sqrt(rows)
