"""The belief about one number: a mixture of normals, each perhaps bent by a limit on a number that it goes with."""

import math
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.engine.kernel import kernel
from workbench.engine.regression.truncated_normal import interval_moments

_NEGLIGIBLE = 1e-30
_ROOT_HALF = math.sqrt(0.5)
_MOST_DRAWN = 128
_MOST_DRAWN_WITH_A_LIMIT = 32
"""Components that stand for the rest in a curve. No figure rests on them."""
_REACH = 8.0
"""Standard deviations past which a normal has nothing left."""
_TAIL_REACH = 30.0
"""Far out, a truncated normal falls off as an exponential does, which takes this many of its standard deviations."""
_GAUSS_POINTS = 48
_LEAST_SPREAD = 1e-13
"""Relative to the values: what stands for a variance of zero in the distribution function."""
_MOST_STEPS = 100
_CLOSE_ENOUGH = 1e-13
"""In probability."""


class Limit(NamedTuple):
    """For each component: the limits, the limited number's moments before them, and its covariance with this one."""

    lower: Floats
    upper: Floats
    means: Floats
    variances: Floats
    covariances: Floats


@dataclass(frozen=True, eq=False)
class Shape:
    """`means` and `variances` are those before the `limit`; `weights` are after it, and sum to 1."""

    weights: Floats
    means: Floats
    variances: Floats
    limit: Limit | None = None

    @classmethod
    def of(cls, weights: Floats, means: Floats, variances: Floats, limit: Limit | None = None) -> "Shape":
        """Merges equal components, of which there are many when few of the discrete nodes matter to this number."""
        kept = weights > _NEGLIGIBLE
        parts = np.array([means, variances, *(limit or ())])[:, kept]
        order = np.lexsort(parts[::-1])
        parts = parts[:, order]
        firsts = np.flatnonzero(np.append(True, (parts[:, 1:] != parts[:, :-1]).any(axis=0)))
        weights = np.add.reduceat(weights[kept][order], firsts)
        means, variances, *of_limit = parts[:, firsts]
        limit = _if_it_bears(Limit(*of_limit)) if of_limit else None
        return cls(weights / weights.sum(), means, variances, limit)

    def moments(self) -> tuple[float, float]:
        """The mean and the standard deviation."""
        means = self.means
        variances = self.variances
        if self.limit is not None:
            _, limited_means, limited_variances = self._limited
            means = means + self._slopes * (limited_means - self.limit.means)
            variances = self._free_variances + self._slopes**2 * limited_variances
        return self._mixed(means, variances)

    def exponential_moments(self) -> tuple[float, float]:
        """Those of exp(x). Weighting a normal by that only shifts it, and with it the chance of its limit."""
        once = twice = np.zeros(len(self.means))
        if (limit := self.limit) is not None:
            shifted = limit.means + np.array([[1], [2]]) * limit.covariances
            log_chances = interval_moments(limit.lower, limit.upper, shifted, np.sqrt(limit.variances))[0]
            once, twice = log_chances - self._limited[0]
        with np.errstate(over="ignore", invalid="ignore"):
            means = np.exp(self.means + self.variances / 2 + once)
            return self._mixed(means, means**2 * np.expm1(np.maximum(0, self.variances + twice - 2 * once)))

    def below(self, points: Floats) -> Floats:
        """The distribution function."""
        points = points[:, None]
        if self.limit is None:
            return _normal_below(points, self.means, self._spread(self.variances)) @ self.weights
        return self._below_within(self.limit, points) @ self.weights

    def quantiles(self, shares: Floats) -> Floats:
        """By Newton's steps where they stay within what is known, and otherwise by halving."""
        # Where a quantile falls in the gap between two humps, this takes the gap's inner end.
        shares = shares + 2 * _CLOSE_ENOUGH * np.sign(0.5 - shares)
        mean, sd = self.moments()
        if not sd:
            return np.full(len(shares), mean)
        # Cantelli's inequality holds any distribution's quantile between these.
        low = mean - sd * np.sqrt((1 - shares) / shares) * (1 + _CLOSE_ENOUGH)
        high = mean + sd * np.sqrt(shares / (1 - shares)) * (1 + _CLOSE_ENOUGH)
        point = mean + sd * np.log(shares / (1 - shares)) / 1.8
        if self.limit is not None and (rough := self.thinned()) is not self:
            point = np.clip(rough.quantiles(shares), low, high)
        step = 1e-6 * sd
        for _ in range(_MOST_STEPS):
            here, beside = self.below(np.concatenate([point, point + step])).reshape(2, -1)
            is_found = (np.abs(here - shares) < _CLOSE_ENOUGH) | (high - low < _CLOSE_ENOUGH * sd)
            if is_found.all():
                break
            low = np.where(here < shares, point, low)
            high = np.where(here < shares, high, point)
            with np.errstate(all="ignore"):
                newton = point + (shares - here) * step / (beside - here)
            is_safe = (newton > low) & (newton < high)
            point = np.where(is_found, point, np.where(is_safe, newton, (low + high) / 2))
        return point

    def thinned(self) -> "Shape":
        """With few enough components to be drawn quickly, picked evenly by weight along the means."""
        most = _MOST_DRAWN if self.limit is None else _MOST_DRAWN_WITH_A_LIMIT
        if len(self.weights) <= most:
            return self
        picks: Integers = np.searchsorted(np.cumsum(self.weights), (np.arange(most) + 0.5) / most)
        limit = self.limit and Limit(*(part[picks] for part in self.limit))
        return Shape(np.full(most, 1 / most), self.means[picks], self.variances[picks], limit)

    def _mixed(self, means: Floats, variances: Floats) -> tuple[float, float]:
        mean = float(self.weights @ means)
        return mean, float(np.sqrt(self.weights @ (variances + (means - mean) ** 2)))

    def _spread(self, variances: Floats) -> Floats:
        return np.maximum(np.sqrt(variances), _LEAST_SPREAD * (np.abs(self.means).max() or 1.0))

    @cached_property
    def _limited(self) -> Floats:
        assert self.limit is not None
        return interval_moments(self.limit.lower, self.limit.upper, self.limit.means, np.sqrt(self.limit.variances))

    @cached_property
    def _slopes(self) -> Floats:
        assert self.limit is not None
        return self.limit.covariances / self.limit.variances

    @cached_property
    def _free_variances(self) -> Floats:
        """What is left of the variances once the limited number is known."""
        assert self.limit is not None
        return np.maximum(0, self.variances - self._slopes * self.limit.covariances)

    def _below_within(self, limit: Limit, points: Floats) -> Floats:
        """Integrates over the limited number, in the window where its value leaves this one in doubt."""
        log_chance, limited_mean, limited_variance = self._limited
        limited_sd = np.sqrt(limit.variances)
        reach = np.minimum(_REACH * limited_sd, _TAIL_REACH * np.sqrt(limited_variance))
        least = np.maximum(limit.lower, limited_mean - reach)
        most = np.minimum(limit.upper, limited_mean + reach)
        free_sd = self._spread(self._free_variances)
        slopes = np.where(self._slopes == 0, 1e-30 * free_sd / limited_sd, self._slopes)
        ends = [limit.means + (points - self.means + side * free_sd) / slopes for side in (-_REACH, _REACH)]
        start, stop = np.clip(np.sort(ends, axis=0), least, most)
        first = np.where(slopes > 0, least, stop)
        last = np.where(slopes > 0, start, most)
        log_certain = np.where(last > first, interval_moments(first, last, limit.means, limited_sd)[0], -np.inf)
        nodes, node_weights = _gauss_rule()
        limited = start + (stop - start) * nodes[:, None, None] - limit.means
        densities = np.exp(-((limited / limited_sd) ** 2) / 2 - log_chance) / (limited_sd * np.sqrt(2 * np.pi))
        chances = _normal_below(points, self.means + slopes * limited, free_sd)
        return np.exp(log_certain - log_chance) + (stop - start) * np.tensordot(node_weights, densities * chances, 1)


def _if_it_bears(limit: Limit) -> Limit | None:
    """A limited number without variance lies within its limits, or its component would have no weight."""
    if not limit.covariances.any():
        return None
    is_fixed = limit.variances == 0
    lower = np.where(is_fixed, -np.inf, limit.lower)
    upper = np.where(is_fixed, np.inf, limit.upper)
    return Limit(lower, upper, limit.means, limit.variances + is_fixed, limit.covariances * ~is_fixed)


def _normal_below(points: Floats, means: Floats, sds: Floats) -> Floats:
    standard = (points - means) / sds
    flat = standard.ravel()
    _to_chances(flat)
    return flat.reshape(standard.shape)


@kernel
def _to_chances(standard: Floats) -> None:
    for place in range(len(standard)):
        standard[place] = math.erfc(-standard[place] * _ROOT_HALF) / 2


@cache
def _gauss_rule() -> tuple[Floats, Floats]:
    """On the interval from 0 to 1."""
    nodes, weights = np.polynomial.legendre.leggauss(_GAUSS_POINTS)
    return (nodes + 1) / 2, weights / 2
