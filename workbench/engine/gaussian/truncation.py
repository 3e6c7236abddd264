"""What limits on some jointly normal numbers say: their probability, and how they move and narrow everything else.

One limit is exact. Several are settled by expectation propagation (Cunningham, Hennig and Lacoste-Julien 2011), which
matches the moments under each limit in turn until none changes.
"""

from typing import NamedTuple

import numpy as np

from workbench.arrays import Floats
from workbench.engine.regression.truncated_normal import interval_moments

_MOST_SWEEPS = 30
_SETTLED = 1e-7
"""In standard deviations."""
_NARROWEST = 1e-9
"""The least share of its variance that a limit leaves a number, so that the limit can be taken out again."""


class Truncation(NamedTuple):
    """For many cases at once. If c is a number's covariance with the limited ones, its mean gains `c @ gradient`, and
    its covariance with another loses `c @ curvature @ c'`."""

    log_probability: Floats
    gradient: Floats
    curvature: Floats


def truncate(means: Floats, covariances: Floats, lower: Floats, upper: Floats) -> Truncation:
    """Shapes are (cases, limits), and (cases, limits, limits) for `covariances`, whose diagonals must be positive."""
    cases, count = means.shape
    # Measured from a point within the limits, the terms that cancel below stay small.
    origin = np.clip(means, lower, upper)
    lower = lower - origin
    upper = upper - origin
    means = means - origin
    current = covariances.copy()
    gradient = np.zeros((cases, count))
    curvature = np.zeros((cases, count, count))
    site_precisions, site_pulls, site_scales = np.zeros((3, count, cases))
    log_integral = np.zeros(cases)
    for _ in range(_MOST_SWEEPS if count > 1 else 1):
        largest_move = 0.0
        for limit in range(count):
            mean = means[:, limit].copy()
            variance = current[:, limit, limit].copy()
            cavity_variance = 1 / np.maximum(1 / variance - site_precisions[limit], 1 / covariances[:, limit, limit])
            cavity_mean = cavity_variance * (mean / variance - site_pulls[limit])
            moments = interval_moments(lower[:, limit], upper[:, limit], cavity_mean, np.sqrt(cavity_variance))
            log_probability, new_mean, new_variance = moments
            new_variance = np.maximum(new_variance, _NARROWEST * cavity_variance)
            site_precisions[limit] = 1 / new_variance - 1 / cavity_variance
            site_pulls[limit] = new_mean / new_variance - cavity_mean / cavity_variance
            tilted = _log_partition(new_mean, new_variance)
            site_scales[limit] = log_probability - (tilted - _log_partition(cavity_mean, cavity_variance))
            log_integral += tilted - _log_partition(mean, variance)

            shift = ((new_mean - mean) / variance)[:, None]
            loss = ((variance - new_variance) / variance**2)[:, None, None]
            column = current[:, :, limit].copy()
            direction = -np.einsum("cij,cj->ci", curvature, covariances[:, :, limit])
            direction[:, limit] += 1
            means += shift * column
            current -= loss * column[:, :, None] * column[:, None, :]
            gradient += shift * direction
            curvature += loss * direction[:, :, None] * direction[:, None, :]
            largest_move = max(largest_move, (np.abs(new_mean - mean) / np.sqrt(cavity_variance)).max(initial=0))
        if largest_move < _SETTLED:
            break
    total = log_probability if count == 1 else log_integral + site_scales.sum(axis=0)
    return Truncation(total, gradient, curvature)


def _log_partition(mean: Floats, variance: Floats) -> Floats:
    return (np.log(variance) + mean**2 / variance) / 2
