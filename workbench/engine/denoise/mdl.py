"""Splits wavelet coefficients into signal and noise by minimum description length. No noise level is needed.

A cluster of k values with sum of squares s costs (k/2) ln(s/k) + (1/2) ln k nats. Rissanen's method keeps the largest
coefficients, as many as make the two clusters cheapest. The refinements are reconstructed from Roos's thesis (2007).
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, gammaln

from workbench.arrays import Array, Floats, Integers
from workbench.engine.denoise.wavelets import Band
from workbench.engine.kernel import kernel

_MOST_KEPT, _LEAST_NOISE, _CLEARLY_SIGNAL = 0.95, 0.05, 4.0
_COUNTS_TRIED_SINGLY, _COUNTS_TRIED = 2048, 2048
_MOST_SWEEPS = 10
_WEIGHT_STEPS, _WEIGHTS_UP_TO_SDS = 512, 10


@dataclass(frozen=True)
class Refinements:
    index_cost: bool = True
    subbands: bool = True
    soft: bool = True


@dataclass(frozen=True)
class Cluster:
    """The `kept` largest of `size` coefficients: those of at least `threshold`, whose squares sum to `energy`."""

    size: int
    kept: int
    energy: float
    threshold: float


@dataclass(frozen=True, eq=False)
class Split:
    """`clusters` gives each band's signal cluster, which bands share unless they are modelled apart.

    `counts` and `lengths` are the code length against the coefficients kept, with all bands as one.
    """

    clusters: dict[Band, Cluster]
    noise_count: int
    noise_energy: float
    length: float
    counts: Integers
    lengths: Floats
    refinements: Refinements

    @property
    def noise_sd(self) -> float:
        return (self.noise_energy / max(1, self.noise_count)) ** 0.5

    def shrink(self, band: Band, coefficients: Array) -> Array:
        cluster = self.clusters[band]
        if cluster.kept == cluster.size or (self.refinements.soft and "d" not in band[1]):
            return coefficients
        if not self.refinements.soft or not self.noise_energy:
            return coefficients * (np.abs(coefficients) >= cluster.threshold)
        flat, shrunk = np.ascontiguousarray(coefficients).ravel(), np.empty(coefficients.size, np.float32)
        _weigh(flat, self._weights[band], _WEIGHT_STEPS / (_WEIGHTS_UP_TO_SDS * self.noise_sd), shrunk)
        return shrunk.reshape(coefficients.shape)

    @cached_property
    def _weights(self) -> dict[Band, Floats]:
        """For each size of coefficient, r / (1 + r), where r = exp(cost without it - cost with it)."""
        sizes = (np.arange(_WEIGHT_STEPS + 2) + 1e-3) * _WEIGHTS_UP_TO_SDS * self.noise_sd / _WEIGHT_STEPS
        weights = {}
        for band, cluster in self.clusters.items():
            is_kept, square = sizes >= cluster.threshold, sizes**2
            others = cluster.kept - is_kept
            least = others * (cluster.threshold**2 if cluster.kept else 0.0)
            energy = np.maximum(cluster.energy - is_kept * square, least)
            rest, noise = self.noise_count - ~is_kept, self.noise_energy - ~is_kept * self.noise_sd**2
            without = _cost(others, energy) + _cost(rest + 1, noise + square)
            # A lone small value would make a cheap cluster of its own, which is no evidence of signal.
            with_it = _cost(others + 1, np.maximum(energy + square, (others + 1) * self.noise_sd**2)) + _cost(
                rest, noise
            )
            if self.refinements.index_cost:
                with_it += np.log(np.maximum(cluster.size - others, 1) / (others + 1))
            weights[band] = expit(without - with_it)
        return weights


class _Ranked:
    """Coefficients from the largest down, at the counts worth trying: every one at first, then in small steps."""

    def __init__(self, coefficients: Array) -> None:
        sizes = np.abs(coefficients).ravel()
        sizes.sort()
        self.size = len(sizes)
        spread = np.geomspace(min(self.size, _COUNTS_TRIED_SINGLY), self.size, _COUNTS_TRIED).round().astype(np.int64)
        self.counts = np.union1d(np.arange(min(self.size, _COUNTS_TRIED_SINGLY)), spread)
        pieces = np.add.reduceat(np.square(sizes), self.size - self.counts[:0:-1], dtype=np.float64)
        self.kept_energy = np.concatenate([[0], pieces[::-1].cumsum()])
        self.rest_energy = np.concatenate([pieces.cumsum()[::-1], [0]])
        self.thresholds = np.concatenate([[np.inf], sizes[self.size - self.counts[1:]]])
        self.index_cost = gammaln(self.size + 1) - gammaln(self.counts + 1) - gammaln(self.size - self.counts + 1)

    def cluster(self, place: int) -> Cluster:
        return Cluster(
            self.size, int(self.counts[place]), float(self.kept_energy[place]), float(self.thresholds[place])
        )


def _cost(count: Array, energy: Array) -> Floats:
    some = np.maximum(count, 1)
    return count / 2 * np.log(np.maximum(energy / some, 1e-30)) + np.log(some) / 2


def split_coefficients(bands: dict[Band, Array], refinements: Refinements) -> Split:
    whole = _Ranked(np.concatenate([band.ravel() for band in bands.values()]))
    lengths = _cost(whole.counts, whole.kept_energy) + _cost(whole.size - whole.counts, whole.rest_energy)
    lengths += refinements.index_cost * whole.index_cost
    tried = np.flatnonzero((whole.counts >= 1) & (whole.counts <= _MOST_KEPT * whole.size))
    best = tried[lengths[tried].argmin()]
    clusters, noise = (
        dict.fromkeys(bands, whole.cluster(best)),
        (whole.size - whole.counts[best], whole.rest_energy[best]),
    )
    length = lengths[best]
    if refinements.subbands:
        clusters, noise, length = _split_each_band(bands, whole.thresholds[best], refinements.index_cost)
    return Split(
        clusters, int(noise[0]), float(noise[1]), float(length), whole.counts[tried], lengths[tried], refinements
    )


def _split_each_band(
    bands: dict[Band, Array], threshold: float, index_cost: bool
) -> tuple[dict[Band, Cluster], tuple[int, float], float]:
    """Starts from one threshold for all, then improves one band at a time. The coarsest band is kept whole."""
    ranked = {band: _Ranked(coefficients) for band, coefficients in bands.items()}
    own_cost = {band: _cost(r.counts, r.kept_energy) + index_cost * r.index_cost for band, r in ranked.items()}
    places = {band: int(np.count_nonzero(ranks.thresholds >= threshold)) - 1 for band, ranks in ranked.items()}
    *details, coarsest = ranked
    places[coarsest] = -1
    total = sum(ranks.size for ranks in ranked.values())

    def noise(without: Band | None = None) -> tuple[int, float]:
        parts = [(ranked[band], places[band]) for band in details if band != without]
        return sum(r.size - r.counts[at] for r, at in parts), sum(r.rest_energy[at] for r, at in parts)

    for _ in range(_MOST_SWEEPS):
        before = dict(places)
        for band in details:
            ranks, (count, energy) = ranked[band], noise(without=band)
            counts, energies = count + ranks.size - ranks.counts, energy + ranks.rest_energy
            variance = energies / np.maximum(counts, 1)
            # Keeping a whole band costs no index bits, which would otherwise swallow bands of mere noise.
            allowed = (ranks.kept_energy >= variance * ranks.counts) & (counts >= _LEAST_NOISE * total)
            is_clear = ranks.kept_energy[-1] / ranks.size > _CLEARLY_SIGNAL * variance
            allowed &= (ranks.counts <= _MOST_KEPT * ranks.size) | is_clear
            places[band] = int(np.where(allowed, own_cost[band] + _cost(counts, energies), np.inf).argmin())
        if places == before:
            break
    length = sum(own_cost[band][place] for band, place in places.items()) + _cost(*map(np.asarray, noise()))
    return {band: ranked[band].cluster(place) for band, place in places.items()}, noise(), float(length)


@kernel
def _weigh(coefficients: Array, weights: Floats, steps_per_unit: float, shrunk: Array) -> None:
    for index in range(len(coefficients)):
        place = min(abs(coefficients[index]) * steps_per_unit, _WEIGHT_STEPS)
        step = np.uint64(place)
        low = weights[step]
        shrunk[index] = coefficients[index] * (low + (place - step) * (weights[step + np.uint64(1)] - low))
