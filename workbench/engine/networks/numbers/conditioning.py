"""One group of numbers given what is known of one case, under many configurations of its discrete parents at once.

Each unknown number is kept as a mean plus loadings on independent unit noises, and each known child updates those
(Potter's square-root filter). So a variance of zero is no special case, and none can turn negative.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.engine.gaussian.gaussians import LOG_TWO_PI
from workbench.engine.gaussian.truncation import truncate
from workbench.engine.networks.numbers.equations import Equations, Group
from workbench.engine.networks.numbers.shapes import Limit, Shape
from workbench.engine.parallel import spans
from workbench.engine.progress import Progress
from workbench.limits import check_memory

_LOADINGS_AT_ONCE = 2_000_000
_NO_SPREAD = 1e-24
"""A variance below this share of the one before the evidence is what rounding has left of zero."""
_SAME_VALUE = 1e-9
"""Relative: how nearly a typed value must match a number that has no variance."""


class Known(NamedTuple):
    """By number: its value, or the limits that it lies within."""

    values: Mapping[int, float]
    limits: Mapping[int, tuple[float, float]]


@dataclass(frozen=True, eq=False)
class Conditioned:
    """The last axis of each array runs over the configurations.

    `certainties` counts the known numbers that had no variance and matched, each of which outweighs any density.
    `moments` (unknown, 5, configurations) has each one's mean and variance, then the mean and variance of the limited
    number that bears on it most and their covariance. That one limit, in `limits`, is left for its `Shape` to apply.
    """

    unknown: tuple[int, ...]
    log_likelihoods: Floats
    certainties: Floats
    moments: Floats
    limits: Floats | None

    def shapes(self, weights: Floats) -> dict[int, Shape]:
        """`weights` are the configurations' posterior probabilities."""
        shapes = {}
        for place, number in enumerate(self.unknown):
            means, variances, *of_limited = self.moments[place]
            limit = None if self.limits is None else Limit(*self.limits[place], *of_limited)
            shapes[number] = Shape.of(weights, means, variances, limit)
        return shapes


def condition(
    equations: Equations, flat: Floats, group: Group, known: Known, states: Integers, progress: Progress
) -> Conditioned:
    """`states` has a line for each variable of the group's scope, and a column for each configuration."""
    unknown = tuple(number for number in group.members if number not in known.values)
    check_memory(24 * len(unknown) ** 2, "Inference on this many connected numbers", "Remove some arcs.")
    limited = [place for place, number in enumerate(unknown) if number in known.limits]
    bounds = np.array([known.limits[unknown[place]] for place in limited]).reshape(-1, 2)
    count = states.shape[1]
    log_likelihoods, certainties = np.empty((2, count))
    moments = np.zeros((len(unknown), 5, count))
    limits = np.empty((len(unknown), 2, count)) if limited else None
    for first, stop in spans(count, _LOADINGS_AT_ONCE // (1 + len(unknown) ** 2)):
        joint = _Joint(stop - first, unknown, known.values)
        for number in group.members:
            progress.check()
            rows = equations.rows(flat, number)[equations.row_of(number, group.scope, states[:, first:stop])]
            joint.add(number, equations.numeric_parents[number], rows)
        variances = joint.variances()
        moments[:, 0, first:stop] = joint.means.T
        moments[:, 1, first:stop] = variances.T
        if limits is not None:
            log_probability, nearest = _within(joint, variances, limited, bounds, moments[:, :, first:stop])
            joint.log_likelihoods += log_probability
            limits[:, :, first:stop] = bounds[nearest].transpose(1, 2, 0)
        log_likelihoods[first:stop] = joint.log_likelihoods
        certainties[first:stop] = joint.certainties
    return Conditioned(unknown, log_likelihoods, certainties, moments, limits)


class _Joint:
    """`means` has shape (configurations, unknown), and `loadings` (configurations, unknown, unknown)."""

    def __init__(self, count: int, unknown: tuple[int, ...], values: Mapping[int, float]) -> None:
        self._places = {number: place for place, number in enumerate(unknown)}
        self._values = values
        self.means = np.zeros((count, len(unknown)))
        self.loadings = np.zeros((count, len(unknown), len(unknown)))
        self._first_variances = np.zeros((count, len(unknown)))
        self.log_likelihoods = np.zeros(count)
        self.certainties = np.zeros(count)

    def add(self, number: int, parents: tuple[int, ...], rows: Floats) -> None:
        mean = rows[:, 0].copy()
        size = np.abs(mean)
        noise = rows[:, -1]
        first_variance = noise.copy()
        loading = np.zeros(self.means.shape)
        for slopes, parent in zip(rows.T[1:], parents, strict=False):
            place = self._places.get(parent)
            term = slopes * (self._values[parent] if place is None else self.means[:, place])
            mean += term
            size += np.abs(term)
            if place is not None:
                loading += slopes[:, None] * self.loadings[:, place]
                first_variance += slopes**2 * self._first_variances[:, place]
        place = self._places.get(number)
        if place is None:
            self._observe(self._values[number] - mean, size, loading, noise, first_variance)
            return
        loading[:, place] = np.sqrt(noise)
        self.means[:, place] = mean
        self.loadings[:, place] = loading
        self._first_variances[:, place] = first_variance

    def variances(self) -> Floats:
        variances = np.einsum("cij,cij->ci", self.loadings, self.loadings)
        return np.where(variances > _NO_SPREAD * self._first_variances, variances, 0.0)

    def _observe(self, miss: Floats, size: Floats, loading: Floats, noise: Floats, first_variance: Floats) -> None:
        variance = noise + np.square(loading).sum(axis=1)
        is_fixed = variance <= _NO_SPREAD * first_variance
        matches = np.abs(miss) <= _SAME_VALUE * size
        variance[is_fixed] = 1
        log_density = -(LOG_TWO_PI + np.log(variance) + miss**2 / variance) / 2
        self.log_likelihoods += np.where(is_fixed, np.where(matches, 0.0, -np.inf), log_density)
        self.certainties += is_fixed & matches
        gain = np.einsum("cij,cj->ci", self.loadings, loading) * (~is_fixed / variance)[:, None]
        self.means += gain * miss[:, None]
        self.loadings -= (gain / (1 + np.sqrt(noise / variance))[:, None])[:, :, None] * loading[:, None, :]


def _within(
    joint: _Joint, variances: Floats, limited: list[int], bounds: Floats, moments: Floats
) -> tuple[Floats, Integers]:
    """ln P(all the limits), and the one that bears most on each number. Writes `moments` given all the others."""
    count = len(limited)
    means = joint.means[:, limited]
    is_fixed = variances[:, limited] == 0
    crossed = joint.loadings @ joint.loadings[:, limited].swapaxes(1, 2) * ~is_fixed[:, None, :]
    among = crossed[:, limited] * ~is_fixed[:, :, None] + np.eye(count) * is_fixed[:, None, :]
    lower = np.where(is_fixed, -np.inf, bounds[:, 0])
    upper = np.where(is_fixed, np.inf, bounds[:, 1])
    is_outside = (is_fixed & ((means < bounds[:, 0]) | (means > bounds[:, 1]))).any(axis=1)
    with np.errstate(all="ignore"):
        log_probability = truncate(means, among, lower, upper).log_probability
        nearest = np.argmax(crossed**2 / np.einsum("cii->ci", among)[:, None, :], axis=2)
        nearest[:, limited] = np.arange(count)
        for left_out, place in enumerate(limited):
            is_open = np.arange(count) == left_out
            others = truncate(means, among, np.where(is_open, -np.inf, lower), np.where(is_open, np.inf, upper))
            moved = joint.means + np.einsum("cul,cl->cu", crossed, others.gradient)
            bent = crossed @ others.curvature
            narrowed = np.maximum(0, variances - (bent * crossed).sum(axis=2))
            linked = crossed[:, :, left_out] - np.einsum("cul,cl->cu", bent, crossed[:, place])
            parts = np.broadcast_arrays(moved, narrowed, moved[:, [place]], narrowed[:, [place]], linked)
            np.copyto(moments, np.transpose(parts, (2, 0, 1)), where=(nearest == left_out).T[:, None])
    return np.where(is_outside | np.isnan(log_probability), -np.inf, log_probability), nearest
