"""How later scans differ from the survey, estimated by EM without their positions.

The E-step locates the scans under the shift so far. The M-step compares their readings with the map at those places.
Scans from one neighbourhood share the map's errors there, so each neighbourhood counts once, and only what stands out
from the survey's own held-out scans is taken for a shift.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from workbench.arrays import Array, Flags, Floats, Integers
from workbench.engine.positioning.agreement import Agreement, Baseline
from workbench.engine.positioning.radio_map import RadioMap

_MOST_STEPS = 8
_SETTLED_DB = 0.3
_USUAL_CONTRAST_DB = 15.0
"""How far a scan's readings lie from their mean, which turns a change of gain into decibels."""
_STANDARD_ERRORS = 3.0
_STANDARD_ERRORS_OF_MANY = 4.0
"""For a test that is made on each transmitter."""
_LEAST_OFFSET_DB = 1.0
_LEAST_GAIN_CHANGE = 0.08
_LEAST_OWN_OFFSET_DB = 4.0
"""Smaller shifts hardly move a position, and the map's own bias could pass for them."""
_GAINS = (0.5, 2.0)
"""Beyond these, the scans are not of this site."""
_LEAST_DEAFNESS_DB = 2.0
_MOST_NOISE_DB = 8.0
"""Scans that would need more are not of this site. Correcting them would only hide that."""
_LOST_BELOW_SHARE = 0.05
"""Of the times that it should have been heard."""
_LOST_BY_CHANCE = 1e-3
_SUREST_HEARING = 0.9
_FEWEST_NEIGHBOURHOODS = 3
"""For a transmitter's own offset, which at one or two spots cannot be told from a wall that the map missed."""


@dataclass(frozen=True, eq=False)
class Shift:
    """A device reads `pivot` + offset + gain · (level − `pivot`), where the survey would have read that level.

    `offsets` and `gains` are for each device. `own_offsets` (dB) and `lost` are for each transmitter. `noise` is extra
    variance in dB². `weakest` is the least level that the survey reports.
    """

    pivot: float
    weakest: float
    offsets: Floats
    gains: Floats
    own_offsets: Floats
    lost: Flags
    noise: float = 0.0

    @classmethod
    def none(cls, baseline: Baseline, devices: int, transmitters: int) -> "Shift":
        return cls(
            baseline.level,
            baseline.weakest,
            np.zeros(devices),
            np.ones(devices),
            np.zeros(transmitters),
            np.zeros(transmitters, bool),
        )

    def corrected(self, readings: Array, devices: Integers) -> Array:
        """As the survey's device would have read them, which includes missing the faintest."""
        scales = 1 / self.gains
        constants = self.pivot - (self.pivot + self.offsets) * scales
        corrected = readings * scales.astype(np.float32)[devices, None] + constants.astype(np.float32)[devices, None]
        too_weak = (corrected < self.weakest) & (readings >= self.weakest)
        too_weak &= corrected < np.fmax.reduce(corrected, axis=1, keepdims=True)
        return np.where(too_weak, np.float32(np.nan), corrected - self.own_offsets.astype(np.float32))

    @property
    def limit(self) -> float:
        """The least of the survey's levels that the usual device still reports."""
        limit = self.pivot + np.median((self.weakest - self.pivot - self.offsets) / self.gains)
        return float(limit) if limit > self.weakest + _LEAST_DEAFNESS_DB else self.weakest

    def distance(self, other: "Shift") -> float:
        """In dB."""
        if (self.lost != other.lost).any():
            return np.inf
        return max(
            np.abs(self.offsets - other.offsets).max(),
            np.abs(self.gains - other.gains).max() * _USUAL_CONTRAST_DB,
            np.abs(self.own_offsets - other.own_offsets).max() / 3,
            abs(self.noise**0.5 - other.noise**0.5),
        )


@dataclass(frozen=True, eq=False)
class Sighting:
    """The E-step: the corrected scans' `agreement` with the map, and the neighbourhood that each seems to be in."""

    agreement: Agreement
    neighbourhoods: Integers


def estimate_shift(
    readings: Array,
    devices: Integers,
    start: Shift,
    sight: Callable[[Shift], Sighting],
    signals: RadioMap,
    baseline: Baseline,
) -> Shift:
    shift = start
    for _ in range(_MOST_STEPS):
        sighting = sight(shift)
        improved = _improved(shift, readings, devices, sighting, signals, baseline)
        settled = improved.distance(shift) < _SETTLED_DB
        shift = improved
        if settled:
            break
    return shift if shift.noise < _MOST_NOISE_DB**2 else start


def _once_each(neighbourhoods: Integers) -> Floats:
    """Weights that add up to 1 in each neighbourhood."""
    _, own, counts = np.unique(neighbourhoods, return_inverse=True, return_counts=True)
    return 1 / counts[own]


def _stands_out(change: float, variance: float, neighbourhoods: float, least: float) -> bool:
    """Gaps have heavy tails, so few neighbourhoods must show more: one alone, twice as much."""
    return abs(change) > max(_STANDARD_ERRORS * (1 + 1 / neighbourhoods) * np.sqrt(variance), least)


def _improved(
    shift: Shift, readings: Array, devices: Integers, sighting: Sighting, signals: RadioMap, baseline: Baseline
) -> Shift:
    scans = sighting.agreement
    # In the device's own decibels again.
    heights = scans.level - shift.pivot
    means = shift.offsets[devices] + shift.gains[devices] * (heights + scans.gap - baseline.gap)
    tilts = shift.gains[devices] * (scans.tilt + (1 - baseline.slope) * scans.contrast)

    def line(rows: Flags, usual_offset: float, usual_gain: float) -> tuple[float, float]:
        """Gain is read from within each scan, where no offset can pass for it."""
        weights = _once_each(sighting.neighbourhoods[rows])
        contrast = float(weights @ scans.contrast[rows]) + 1e-9

        def offset_at(gain: float) -> float:
            offset = float(np.average(means[rows] - gain * heights[rows], weights=weights))
            variance = baseline.gap_variance / weights.sum()
            is_clear = _stands_out(offset - usual_offset, variance, weights.sum(), _LEAST_OFFSET_DB)
            return offset if is_clear else usual_offset

        gain = float(np.clip(weights @ tilts[rows] / contrast, *_GAINS))
        # An offset shows another device. Early steps understate its gain, and without that the offset can run away.
        least = _LEAST_GAIN_CHANGE if offset_at(usual_gain) == usual_offset else 0.0
        if not _stands_out(gain - usual_gain, baseline.slope_variance / contrast, weights.sum(), least):
            gain = usual_gain
        return offset_at(gain), gain

    shared = line(np.ones(len(devices), bool), 0.0, 1.0)
    lines = np.tile(shared, (len(shift.gains), 1))
    for device in np.unique(devices):
        lines[device] = line(devices == device, *shared)
    pooling = sparse.csr_array((_once_each(sighting.neighbourhoods), (sighting.neighbourhoods, range(len(devices)))))
    return Shift(
        shift.pivot,
        shift.weakest,
        lines[:, 0],
        lines[:, 1],
        _own_offsets(shift, shift.corrected(readings, devices), scans, pooling, signals, baseline),
        _lost(readings, scans, pooling, signals.deafened(shift.weakest, shift.limit)),
        _noise(shift.noise, scans, _once_each(sighting.neighbourhoods), baseline),
    )


def _expected(table: Array, cells: Integers) -> Array:
    """(scans, transmitters)."""
    return table.take(cells.T, axis=1).mean(axis=1).T


def _own_offsets(
    shift: Shift, corrected: Array, scans: Agreement, pooling: sparse.csr_array, signals: RadioMap, baseline: Baseline
) -> Floats:
    """For a transmitter whose power has changed."""
    gaps = corrected - _expected(signals.levels, scans.cells) - scans.gap[:, None]
    heard = np.isfinite(gaps) & signals.known
    shares = pooling @ heard
    counts = np.count_nonzero(shares, axis=0)

    def mean(values: Array) -> Floats:
        return (pooling @ np.where(heard, values, 0) / np.maximum(shares, 1e-9)).sum(axis=0) / np.maximum(counts, 1)

    offsets = shift.own_offsets + mean(gaps)
    errors = np.sqrt((mean(_expected(signals.variances, scans.cells)) + shift.noise) / np.maximum(counts, 1))
    changed = np.abs(offsets) > np.maximum(_STANDARD_ERRORS_OF_MANY * errors, _LEAST_OWN_OFFSET_DB)
    return np.where(changed & (counts >= _FEWEST_NEIGHBOURHOODS), offsets, 0)


def _lost(readings: Array, scans: Agreement, pooling: sparse.csr_array, signals: RadioMap) -> Flags:
    chances = pooling @ _expected(signals.chances, scans.cells)
    heard = (pooling @ np.isfinite(readings)).sum(axis=0)
    by_chance = np.log1p(-np.minimum(chances, _SUREST_HEARING)).sum(axis=0)
    return signals.known & (heard < _LOST_BELOW_SHARE * chances.sum(axis=0)) & (by_chance < np.log(_LOST_BY_CHANCE))


def _noise(so_far: float, scans: Agreement, weights: Floats, baseline: Baseline) -> float:
    excess = np.average(scans.misfit, weights=weights) - baseline.misfit
    noise = so_far + excess / np.average(scans.precision, weights=weights)
    variance = baseline.misfit_variance / weights.sum() / baseline.precision**2
    return float(noise) if noise > 0 and _stands_out(noise, variance, weights.sum(), _LEAST_OFFSET_DB**2) else 0.0
