"""The derivatives of extreme-value and logistic noise, which on the log scale give Weibull and log-logistic times."""

import math

import numpy as np

from workbench.arrays import Floats
from workbench.engine.kernel import inlined, kernel

# In units of σ. A narrower interval is taken as a point, since the difference of its ends would cancel.
_NARROW = 1e-4
# Keeps the squares of exp(z) finite.
_FARTHEST = 200.0

Derivatives = tuple[float, float, float, float, float, float]


@inlined
def _from_parts(is_logistic: bool, z: float, power: float, logarithm: float) -> tuple[float, float, float, float]:
    """ln S(z), the hazard h = f / S, (ln h)' and (ln f)''.

    `power` is exp(z), or for logistic noise exp(-|z|), and `logarithm` is then ln(1 + `power`).
    """
    if not is_logistic:
        return -power, power, 1.0, -power
    share = 1 / (1 + power)
    hazard = share if z > 0 else power * share
    return -logarithm - max(z, 0.0), hazard, 1 - hazard, -2 * power * share * share


@inlined
def _at(is_logistic: bool, z: float) -> tuple[float, float, float, float]:
    power = math.exp(-abs(z) if is_logistic else min(z, _FARTHEST))
    return _from_parts(is_logistic, z, power, math.log1p(power) if is_logistic else 0.0)


@inlined
def _simple(is_logistic: bool, z: float, parts: tuple[float, float, float, float], is_point: bool) -> Derivatives:
    """Of the density at z, or of surviving past it."""
    log_survival, hazard, hazard_gradient, hessian = parts
    log_hazard = z + log_survival if is_logistic else z
    pull = hazard - (hazard_gradient if is_point else 0.0)
    curvature = -hessian if is_point else hazard * hazard_gradient
    cross = pull + z * curvature
    return log_survival + (log_hazard if is_point else 0.0), pull, curvature, cross, z * pull - is_point, z * cross


@kernel
def _between(is_logistic: bool, low: float, high: float) -> Derivatives:
    """Of S(low) - S(high), with the densities at the two ends measured in units of that probability."""
    log_survival = 0.0
    hazard = 0.0
    gradient_low = 0.0
    if low > -math.inf:
        log_survival, hazard, hazard_gradient, _ = _at(is_logistic, low)
        gradient_low = hazard_gradient - hazard
    else:
        low = 0.0
    high = max(high, -_FARTHEST)
    log_past, hazard_high, hazard_gradient, _ = _at(is_logistic, high)
    gradient_high = hazard_gradient - hazard_high
    inside = -math.expm1(log_past - log_survival)
    at_low = hazard / inside
    at_high = hazard_high * math.exp(log_past - log_survival) / inside
    pull = at_low - at_high
    spread_pull = low * at_low - high * at_high
    bend_low = at_low * gradient_low
    bend_high = at_high * gradient_high
    curvature = pull * pull + bend_low - bend_high
    cross = pull * (spread_pull + 1) + low * bend_low - high * bend_high
    spread_curvature = spread_pull * (spread_pull + 1) + low * low * bend_low - high * high * bend_high
    return log_survival + math.log(inside), pull, max(curvature, 0.0), cross, spread_pull, spread_curvature


@inlined
def _put(out: Floats, row: int, found: Derivatives, log_unit: float) -> None:
    out[0, row] = found[0] + log_unit
    out[1, row] = found[1]
    out[2, row] = found[2]
    out[3, row] = found[3]
    out[4, row] = found[4]
    out[5, row] = found[5]


@kernel
def _fill(
    is_logistic: bool, lower: Floats, upper: Floats, fitted: Floats, sigma: float, parts: Floats, out: Floats
) -> None:
    """Every row is first taken as an event or as censored above, with no branch. Any others are then put right."""
    log_sigma = math.log(sigma)
    precision = 1 / sigma
    for row in range(len(lower)):
        z = (lower[row] - fitted[row]) * precision
        is_point = lower[row] == upper[row]
        found = _simple(is_logistic, z, _from_parts(is_logistic, z, parts[0, row], parts[1, row]), is_point)
        _put(out, row, found, -log_sigma * is_point)
    for row in range(len(lower)):
        if (lower[row] != upper[row]) & (upper[row] < math.inf):
            low = (lower[row] - fitted[row]) * precision
            width = (upper[row] - lower[row]) * precision
            if width < _NARROW:
                middle = low + width / 2
                _put(out, row, _simple(is_logistic, middle, _at(is_logistic, middle), True), math.log(width))
            else:
                _put(out, row, _between(is_logistic, low, (upper[row] - fitted[row]) * precision), 0.0)


def lifetime_derivatives(
    is_logistic: bool, lower: Floats, upper: Floats, fitted: Floats, sigma: float, out: Floats
) -> None:
    """Fills `RowDerivatives`. numpy's exp and log take several numbers at once, which those in a kernel do not."""
    parts = np.zeros((2, len(lower)))
    z = np.subtract(lower, fitted, out=parts[0])
    z /= sigma
    np.exp(np.copysign(z, -1, out=z) if is_logistic else np.minimum(z, _FARTHEST, out=z), out=z)
    if is_logistic:
        np.log1p(parts[0], out=parts[1])
    _fill(is_logistic, lower, upper, fitted, sigma, parts, out)
