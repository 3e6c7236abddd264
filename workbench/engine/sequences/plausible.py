"""Other values of a model's parameters that fit nearly as well as the best, so that bands can allow for them."""

from collections.abc import Callable
from functools import cache

import numpy as np

from workbench.arrays import Flags, Floats

MOST_DOUBTFUL_VALUES = 2000
"""With more values than this to learn from, the doubt about a few parameters adds nothing to a band."""
_POINTS = 64
_REPRESENTATIVES = 8
_WIDENING = 1.5
"""Parameters that can stand in for each other are less sure than each is with the others held still."""
_FINEST_SHARE = 1e-7


def plausible_points(
    log_likelihood: Callable[[Floats], float], best: Floats, prior_sds: Floats, is_size: Flags
) -> tuple[Floats, Floats]:
    """Points (points, parameters) and their shares of the posterior, by importance sampling. The points are fixed.

    A parameter that `is_size` is a standard deviation, whose prior is half a normal at zero. The prior of any other is
    a normal about its best value.
    """
    centres = np.where(is_size, 0, best)
    top = log_likelihood(best)
    widths = _WIDENING * np.array([_width(log_likelihood, best, top, *axis) for axis in enumerate(prior_sds)])
    points = best + widths * _steps(len(best))
    points = np.where(is_size, np.abs(points), points)
    proposal = _density((points - best) / widths) + is_size * _density((points + best) / widths)
    prior = -0.5 * (((points - centres) / prior_sds) ** 2).sum(axis=1)
    heights = np.array([log_likelihood(point) for point in points]) + prior - np.log(proposal).sum(axis=1)
    if not np.isfinite(heights).any():
        return best[None], np.ones(1)
    heights[~np.isfinite(heights)] = -np.inf
    shares = np.exp(heights - heights.max())
    return points, shares / shares.sum()


def representatives(points: Floats, shares: Floats) -> Floats:
    """A few points of equal weight, with the same mean and the same spread along each axis."""
    picked = points[np.searchsorted(shares.cumsum(), (np.arange(_REPRESENTATIVES) + 0.5) / _REPRESENTATIVES)]
    mean = shares @ points
    spreads = np.sqrt(shares @ (points - mean) ** 2)
    own = picked.std(axis=0)
    return mean + (picked - picked.mean(axis=0)) * spreads / np.maximum(own, 0.5 * spreads + 1e-300)


def _width(log_likelihood: Callable[[Floats], float], best: Floats, top: float, axis: int, prior_sd: float) -> float:
    """How far along an axis the log-likelihood falls by a half."""
    reach = 0.2 * abs(best[axis]) if abs(best[axis]) > 1e-3 * prior_sd else 0.05 * prior_sd
    for _ in range(8):
        point = best.copy()
        point[axis] += reach
        fall = top - log_likelihood(point)
        change = np.clip(np.sqrt(0.5 / max(fall, 1e-9)), 0.1, 5) if np.isfinite(fall) else 0.1
        reach = np.clip(reach * change, _FINEST_SHARE * prior_sd, prior_sd)
        if 0.6 < change < 1.6:
            break
    return float(reach)


@cache
def _steps(axes: int) -> Floats:
    """Evenly spread draws of Student's t with two degrees of freedom, in opposite pairs (Roberts's sequence)."""
    ratio = 2.0
    for _ in range(50):
        ratio = (1 + ratio) ** (1 / (axes + 1))
    shares = (0.5 + np.arange(1, _POINTS // 2 + 1)[:, None] / ratio ** np.arange(1, axes + 1)) % 1
    steps = (2 * shares - 1) / np.sqrt(2 * shares * (1 - shares))
    return np.concatenate([steps, -steps])


def _density(steps: Floats) -> Floats:
    return (2 + steps**2) ** -1.5
