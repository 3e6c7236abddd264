"""What limits on some jointly normal numbers say: their probability, and how they move and narrow everything else.

One limit is exact. Several are settled by expectation propagation (Cunningham, Hennig and Lacoste-Julien 2011), which
matches the moments under each limit in turn until none changes.
"""

from typing import NamedTuple

import numpy as np

from workbench.arrays import Flags, Floats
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
    found = Truncation(np.empty(cases), np.zeros((cases, count)), np.zeros((cases, count, count)))
    mean = means[:, 0]
    variance = covariances[:, 0, 0]
    found.log_probability[:], new_mean, new_variance = interval_moments(lower[:, 0], upper[:, 0], mean, variance**0.5)
    found.gradient[:, 0] = (new_mean - mean) / variance
    found.curvature[:, 0, 0] = (variance - np.maximum(new_variance, _NARROWEST * variance)) / variance**2
    unsettled = np.flatnonzero((np.isfinite(lower[:, 1:]) | np.isfinite(upper[:, 1:])).any(axis=1))
    if len(unsettled):
        sites = _Sites(*(np.moveaxis(part[unsettled], 0, -1).copy() for part in (means, covariances, lower, upper)))
    for sweep in range(1, _MOST_SWEEPS + 1):
        if not len(unsettled):
            break
        moves = np.max([sites.match(limit) for limit in range(count)], axis=0)
        is_left = (moves > _SETTLED) & (sweep < _MOST_SWEEPS)
        if not is_left.all():
            for whole, part in zip(found, sites.answer(), strict=True):
                whole[unsettled] = np.moveaxis(part, -1, 0)
            unsettled = unsettled[is_left]
            sites.keep(is_left)
    return found


class _Sites:
    """Each limit is stood in for by a normal factor, its site. The cases run along the last axis of every array."""

    def __init__(self, means: Floats, covariances: Floats, lower: Floats, upper: Floats) -> None:
        # Measured from a point within the limits, the terms that cancel below stay small.
        origin = np.clip(means, lower, upper)
        self._lower = lower - origin
        self._upper = upper - origin
        self._means = means - origin
        self._before = covariances
        self._covariances = covariances.copy()
        self._gradient, self._precisions, self._pulls, self._log_scales = np.zeros((4, *means.shape))
        self._curvature = np.zeros(covariances.shape)
        self._log_integral = np.zeros(means.shape[1])

    def match(self, limit: int) -> Floats:
        """Takes one site out, applies its limit exactly, and makes the site that does the same. Returns the move."""
        mean = self._means[limit].copy()
        column = self._covariances[limit].copy()
        variance = column[limit]
        cavity_variance = 1 / np.maximum(1 / variance - self._precisions[limit], 1 / self._before[limit, limit])
        cavity_mean = cavity_variance * (mean / variance - self._pulls[limit])
        cavity_sd = np.sqrt(cavity_variance)
        moments = interval_moments(self._lower[limit], self._upper[limit], cavity_mean, cavity_sd)
        log_probability, new_mean, new_variance = moments
        new_variance = np.maximum(new_variance, _NARROWEST * cavity_variance)
        self._precisions[limit] = 1 / new_variance - 1 / cavity_variance
        self._pulls[limit] = new_mean / new_variance - cavity_mean / cavity_variance
        tilted = _log_partition(new_mean, new_variance)
        self._log_scales[limit] = log_probability - (tilted - _log_partition(cavity_mean, cavity_variance))
        self._log_integral += tilted - _log_partition(mean, variance)

        shift = (new_mean - mean) / variance
        loss = (variance - new_variance) / variance**2
        direction = -(self._curvature * self._before[limit]).sum(axis=1)
        direction[limit] += 1
        self._means += shift * column
        self._covariances -= (loss * column)[:, None] * column
        self._gradient += shift * direction
        self._curvature += (loss * direction)[:, None] * direction
        return np.asarray(np.abs(new_mean - mean) / cavity_sd + np.abs(new_variance - variance) / cavity_variance)

    def answer(self) -> Truncation:
        return Truncation(self._log_integral + self._log_scales.sum(axis=0), self._gradient, self._curvature)

    def keep(self, cases: Flags) -> None:
        vars(self).update({name: values[..., cases] for name, values in vars(self).items()})


def _log_partition(mean: Floats, variance: Floats) -> Floats:
    return (np.log(variance) + mean**2 / variance) / 2
