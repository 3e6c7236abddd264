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
# Within this many σ, a series about the nearest node is exact to about 1e-13.
_TABLED = 10
_NODES_IN_A_UNIT = 32
_POWERS = 7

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


def _log_survival_series() -> Floats:
    """(nodes, powers): Taylor's series of ln S about each node. Its derivative is -h, and h' = h(h - z)."""
    nodes = np.arange(-_TABLED * _NODES_IN_A_UNIT, _TABLED * _NODES_IN_A_UNIT + 1) / _NODES_IN_A_UNIT
    log_survival = np.array([math.log(math.erfc(node * _ROOT_HALF) / 2) for node in nodes])
    hazard = [np.exp(_LOG_PEAK - nodes**2 / 2 - log_survival)]
    for power in range(_POWERS - 2):
        square = sum(hazard[index] * hazard[power - index] for index in range(power + 1))
        hazard.append((square - nodes * hazard[power] - (hazard[power - 1] if power else 0)) / (power + 1))
    return np.column_stack([log_survival, *(-term / (power + 1) for power, term in enumerate(hazard))])


_SERIES = _log_survival_series()


@inlined
def _tabled(z: float) -> tuple[float, float]:
    """ln S and the hazard, several times as fast as by erfc, exp and log."""
    node = int((z + _TABLED) * _NODES_IN_A_UNIT + 0.5)
    step = z - (node / _NODES_IN_A_UNIT - _TABLED)
    value = _SERIES[node, _POWERS - 1]
    slope = 0.0
    for power in range(_POWERS - 2, -1, -1):
        slope = slope * step + value
        value = value * step + _SERIES[node, power]
    return value, -slope


@kernel
def normal_derivatives(lower: Floats, upper: Floats, fitted: Floats, sigma: float, out: Floats) -> None:
    """Fills `RowDerivatives`. The moments give the observed information too (Louis 1982).

    Every row is first taken as exact, and the others are then put right, since a branch would often be mispredicted.
    """
    log_peak = _LOG_PEAK - math.log(sigma)
    precision = 1 / sigma
    others = np.empty(len(lower) + 1, np.int64)
    count = 0
    for row in range(len(lower)):
        z = (lower[row] - fitted[row]) * precision
        out[0, row] = log_peak - z * z / 2
        out[1, row] = z
        out[2, row] = 1.0
        out[3, row] = 2 * z
        out[4, row] = z * z - 1
        out[5, row] = 2 * z * z
    for row in range(len(lower)):
        others[count] = row
        count += lower[row] != upper[row]
    for row in others[:count]:
        low = (lower[row] - fitted[row]) * precision
        high = (upper[row] - fitted[row]) * precision
        sign = 1.0 if high == math.inf else -1.0
        z = low if high == math.inf else -high
        if high - low == math.inf and abs(z) < _TABLED:
            log_probability, hazard = _tabled(z)
            mean = sign * hazard
            square = 1 + z * hazard
            variance = min(1.0, max(0.0, square - hazard * hazard))
            covariance = mean * (z * z + 2 - square)
            square_variance = z**3 * hazard + square * (3 - square)
        else:
            width = (upper[row] - lower[row]) * precision
            log_probability, mean, variance, covariance, square_variance = _standard_moments(low, width, high)
            square = variance + mean * mean
        out[0, row] = log_probability
        out[1, row] = mean
        out[2, row] = 1 - variance
        out[3, row] = 2 * mean - covariance
        out[4, row] = square - 1
        out[5, row] = 2 * square - square_variance
