"""How readings scatter about the map, learnt from the scans that it was fitted without."""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array, Flags, Floats

_BINS = 8
_READINGS_IN_A_BIN = 60
_LARGEST_DEVIATIONS = 4.0
"""In standard deviations. Wilder readings are cut to it, so that a few cannot set a variance or a correlation."""
_FLOOR_QUANTILE = 0.03
_READINGS_BEHIND_SHARED_FLOOR = 20
_READINGS_BEHIND_SHARED_SCALE = 100
_SCANS_BEHIND_SHARED_CORRELATION = 30
_MOST_CORRELATED = 300
"""Transmitters that are heard less often than this many others are taken as independent."""
_LEAST_OWN_VARIANCE = 0.15
"""The share of a reading's variance that the others never explain, however well they correlate."""
_LEAST_FACTOR = 0.05
_TABLE_DB = 128


@dataclass(frozen=True, eq=False)
class Noise:
    """Factors on the map's variances. A signal near a receiver's noise floor cannot vary as a strong one does.

    `by_height` is for each whole dB above a transmitter's weakest readings, its `floors`. `own` is each one's own.
    """

    floors: Array
    by_height: Array
    own: Array

    def variances(self, levels: Array, variances: Array) -> Array:
        """Both are (transmitters, points). Row by row, the steps stay in the processor's cache."""
        scaled = np.empty_like(variances)
        for row, (floor, own) in enumerate(zip(self.floors, self.own, strict=True)):
            factors = self.by_height.take((levels[row] - floor).astype(np.intp), mode="clip")
            scaled[row] = variances[row] * factors * own
        return scaled


def _floors(readings: Array) -> Floats:
    counts = np.isfinite(readings).sum(axis=0)
    own = np.sort(readings, axis=0)[(_FLOOR_QUANTILE * counts).astype(int), np.arange(len(counts))]
    shared = np.quantile(readings[np.isfinite(readings)], _FLOOR_QUANTILE)
    pooled = np.nan_to_num(own) * counts + shared * _READINGS_BEHIND_SHARED_FLOOR
    return pooled / (counts + _READINGS_BEHIND_SHARED_FLOOR)


def fit_noise(readings: Array, levels: Array, variances: Array) -> Noise:
    """All are (scans, transmitters): held-out readings, and what the map expects of them."""
    floors = _floors(readings)
    heard = np.isfinite(readings)
    transmitter = np.nonzero(heard)[1]
    squares = np.minimum(np.square(readings[heard] - levels[heard]) / variances[heard], _LARGEST_DEVIATIONS**2)
    heights = levels[heard] - floors[transmitter]
    bins = np.array_split(np.argsort(heights, kind="stable"), np.clip(len(heights) // _READINGS_IN_A_BIN, 1, _BINS))
    knots = [heights[members].mean() for members in bins]
    factors = [max(squares[members].mean(), _LEAST_FACTOR) for members in bins]
    sums = np.bincount(transmitter, squares / np.interp(heights, knots, factors), len(floors))
    own = (sums + _READINGS_BEHIND_SHARED_SCALE) / (heard.sum(axis=0) + _READINGS_BEHIND_SHARED_SCALE)
    by_height = np.interp(np.arange(_TABLE_DB) + 0.5, knots, factors)
    return Noise(floors.astype(np.float32), by_height.astype(np.float32), own.astype(np.float32))


def correlations(deviations: Array, chosen: Flags) -> Array:
    """(transmitters, transmitters), from the `chosen` rows of standardised residuals, NaN where not heard.

    The networks of one access point rise and fall together, and counting each in full would overstate the evidence.
    """
    counts = np.isfinite(deviations[chosen]).sum(axis=0)
    common = np.sort(np.argsort(-counts, kind="stable")[: min(_MOST_CORRELATED, np.count_nonzero(counts))])
    everyone = np.eye(len(counts), dtype=np.float32)
    everyone[np.ix_(common, common)] = _consistent(_pairwise(deviations[chosen][:, common]))
    return everyone


def _pairwise(deviations: Array) -> Array:
    heard = np.isfinite(deviations).astype(np.float32)
    values = np.clip(np.nan_to_num(deviations), -_LARGEST_DEVIATIONS, _LARGEST_DEVIATIONS)
    squares = np.square(values).T @ heard
    together = heard.T @ heard
    np.fill_diagonal(together, 0)
    observed = values.T @ values / np.sqrt(squares * squares.T + 1e-12)
    shared = (observed * together).sum() / (together.sum() + _SCANS_BEHIND_SHARED_CORRELATION)
    pooled = observed * together + shared * _SCANS_BEHIND_SHARED_CORRELATION
    pooled /= together + _SCANS_BEHIND_SHARED_CORRELATION
    np.fill_diagonal(pooled, 1)
    return pooled


def _consistent(pairwise: Array) -> Array:
    """Correlations that were measured pair by pair need not agree with each other."""
    variances, directions = np.linalg.eigh(pairwise)
    root = directions * np.sqrt(np.maximum(variances, _LEAST_OWN_VARIANCE))
    root /= np.linalg.norm(root, axis=1, keepdims=True)
    return np.clip(root @ root.T, -1, 1)
