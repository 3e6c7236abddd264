"""The derivatives of extreme-value and logistic noise, which on the log scale give Weibull and log-logistic times."""

import math

from workbench.arrays import Floats
from workbench.engine.kernel import inlined, kernel

# In units of σ. A narrower interval is taken as a point, since the difference of its ends would cancel.
_NARROW = 1e-4
# Keeps the squares of exp(z) finite.
_FARTHEST = 200.0

Derivatives = tuple[float, float, float, float, float, float]


@inlined
def _at(is_logistic: bool, z: float) -> tuple[float, float, float, float]:
    """ln S(z), the hazard h = f / S, (ln h)' and (ln f)''."""
    if not is_logistic:
        hazard = math.exp(min(z, _FARTHEST))
        return -hazard, hazard, 1.0, -hazard
    small = math.exp(-abs(z))
    share = 1 / (1 + small)
    hazard = share if z > 0 else small * share
    return math.log(share) - max(z, 0.0), hazard, 1 - hazard, -2 * small * share * share


@inlined
def _simple(is_logistic: bool, z: float, is_point: bool) -> Derivatives:
    """Of the density at z, or of surviving past it."""
    log_survival, hazard, hazard_gradient, hessian = _at(is_logistic, z)
    log_probability = log_survival
    pull = hazard
    curvature = hazard * hazard_gradient
    spread_pull = z * pull
    if is_point:
        log_probability += z + log_survival if is_logistic else z
        pull -= hazard_gradient
        curvature = -hessian
        spread_pull = z * pull - 1
    cross = pull + z * curvature
    return log_probability, pull, curvature, cross, spread_pull, z * cross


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
    if is_logistic and high < 0:
        # Far to the left, ln S is too near 0 for the quicker form.
        log_past = -math.log1p(math.exp(high))
        log_survival = -math.log1p(math.exp(low)) if hazard else 0.0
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


@kernel
def lifetime_derivatives(
    is_logistic: bool, lower: Floats, upper: Floats, fitted: Floats, sigma: float, out: Floats, start: int
) -> None:
    """Fills `RowDerivatives` from row `start` on."""
    log_sigma = math.log(sigma)
    precision = 1 / sigma
    for row in range(len(lower)):
        low = (lower[row] - fitted[row]) * precision
        width = (upper[row] - lower[row]) * precision
        log_unit = 0.0
        if width == 0 or upper[row] == math.inf:
            found = _simple(is_logistic, low, width == 0)
            log_unit = -log_sigma if width == 0 else 0.0
        elif width < _NARROW:
            found = _simple(is_logistic, low + width / 2, True)
            log_unit = math.log(width)
        else:
            found = _between(is_logistic, low, (upper[row] - fitted[row]) * precision)
        at = start + row
        out[0, at] = found[0] + log_unit
        out[1, at] = found[1]
        out[2, at] = found[2]
        out[3, at] = found[3]
        out[4, at] = found[4]
        out[5, at] = found[5]
