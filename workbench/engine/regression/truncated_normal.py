"""A normal variable known only to lie in an interval: its probability and moments.

Intervals may be points, or open at either end (±inf). Nothing overflows or cancels far out in the tails.
"""

import math

import numpy as np

from workbench.arrays import Floats
from workbench.engine.kernel import inlined, kernel

_ROOT_HALF = math.sqrt(0.5)
_LOG_PEAK = -0.5 * math.log(2 * math.pi)
_NARROW = 5e-3
_FAR = 25.0

Moments = tuple[float, float, float, float, float]


@inlined
def _mills_ratio(z: float) -> float:
    """Tail probability over density, by its continued fraction; exact to rounding beyond `_FAR`."""
    fraction = z
    for depth in range(8, 0, -1):
        fraction = z + depth / fraction
    return 1 / fraction


@kernel
def _standard_moments(low: float, width: float, high: float) -> Moments:
    """log P, E z, Var z, Cov(z, z²) and Var z² of a standard normal z in [low, high]. A point gets its log density."""
    centre = (low + high) / 2
    if width * max(1.0, abs(centre)) < _NARROW:
        variance = width * width / 12
        log_probability = _LOG_PEAK - centre * centre / 2 + variance * (centre * centre - 1) / 2
        if width > 0:
            log_probability += math.log(width)
        return log_probability, centre * (1 - variance), variance, 2 * centre * variance, 4 * centre**2 * variance
    sign = 1.0
    if centre < 0:
        sign, low, high = -1.0, -high, -low
    if low == -math.inf:
        return 0.0, 0.0, 1.0, 0.0, 2.0
    at_high = 0.0
    if low < _FAR:
        mass, at_low, log_unit = math.erfc(low * _ROOT_HALF) / 2, math.exp(_LOG_PEAK - low * low / 2), 0.0
        if high < math.inf:
            mass, at_high = mass - math.erfc(high * _ROOT_HALF) / 2, math.exp(_LOG_PEAK - high * high / 2)
    else:
        # Everything is measured in units of the density at `low`, which itself would underflow.
        mass, at_low, log_unit = _mills_ratio(low), 1.0, _LOG_PEAK - low * low / 2
        if high < math.inf:
            at_high = math.exp(-width * abs(centre))
            mass -= at_high * _mills_ratio(high)
    if high == math.inf:
        high = 0.0
    at_low, at_high = at_low / mass, at_high / mass
    mean = at_low - at_high
    first = low * at_low - high * at_high
    second = low**2 * at_low - high**2 * at_high
    third = low**3 * at_low - high**3 * at_high
    variance = min(1.0, max(0.0, 1 + first - mean * mean))
    covariance = second + mean * (1 - first)
    return math.log(mass) + log_unit, sign * mean, variance, sign * covariance, third + (1 + first) * (2 - first)


@kernel
def _each_row(lower: Floats, upper: Floats, mean: Floats, sigma: Floats, out: Floats) -> None:
    for row in range(len(lower)):
        low, high, centre, spread = lower[row], upper[row], mean[row], sigma[row]
        moments = _standard_moments((low - centre) / spread, (high - low) / spread, (high - centre) / spread)
        out[0, row] = moments[0] - math.log(spread) if low == high else moments[0]
        out[1, row] = centre + spread * moments[1]
        out[2, row] = spread * spread * moments[2]


def interval_moments(lower: Floats | float, upper: Floats | float, mean: Floats, sigma: Floats | float) -> Floats:
    """For y ~ N(mean, sigma²) in [lower, upper]: log P (the log density of a point), E y and Var y.

    The arguments broadcast, and the three answers lie along a new first axis.
    """
    shape = np.broadcast_shapes(*map(np.shape, (lower, upper, mean, sigma)))
    low, high, centre, spread = (np.full(shape, values, float).ravel() for values in (lower, upper, mean, sigma))
    out = np.empty((3, len(low)))
    _each_row(low, high, centre, spread, out)
    return out.reshape(3, *shape)


@kernel
def normal_derivatives(lower: Floats, upper: Floats, fitted: Floats, sigma: float, out: Floats, start: int) -> None:
    """Fills `RowDerivatives` from row `start` on. The moments give the observed information too (Louis 1982)."""
    log_sigma = math.log(sigma)
    precision = 1 / sigma
    for row in range(len(lower)):
        low = lower[row]
        high = upper[row]
        log_probability, mean, variance, covariance, square_variance = _standard_moments(
            (low - fitted[row]) * precision, (high - low) * precision, (high - fitted[row]) * precision
        )
        square = variance + mean * mean
        at = start + row
        out[0, at] = log_probability - log_sigma if low == high else log_probability
        out[1, at] = mean
        out[2, at] = 1 - variance
        out[3, at] = 2 * mean - covariance
        out[4, at] = square - 1
        out[5, at] = 2 * square - square_variance
