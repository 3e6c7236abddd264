"""How well scans agree with the map where they probably are. It takes no true position to tell."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from workbench.arrays import Array, Flags, Floats, Integers
from workbench.checks import Checked, check_shapes, require
from workbench.engine.positioning.radio_map import RadioMap

_DRAWS = 6
"""Cells that stand for a posterior."""
_LARGEST_SQUARE = 9.0
"""A reading counts as three standard deviations out at most, so that a stray one does not pass for noise."""
_READINGS_BEHIND_NO_OFFSET = 2
_CLEAR_DB = 15.0
_LEAST_CLEARNESS = 0.02
"""Levels count in full from this far above the weakest. Nearer, only lucky readings are heard, whatever the shift."""
_RAREST = 0.005
_MARGINS = np.array([1.5, 2.0, 1.25])
"""A scan is unlike the survey if it is this much worse than all but the rarest of the drifted held-out scans."""


def drawn_cells(cells: Array, chances: Array) -> Integers:
    """(scans, draws): evenly spaced quantiles of each posterior."""
    below = np.cumsum(chances, axis=1)
    places = [np.count_nonzero(below < (draw + 0.5) / _DRAWS, axis=1) for draw in range(_DRAWS)]
    return np.take_along_axis(cells, np.column_stack(places), 1).astype(np.intp)


@dataclass(frozen=True, eq=False)
class Agreement:
    """A value for each scan, over the readings that it heard.

    `level` is the mean mapped level and `gap` the mean reading above it, in dB. `contrast` sums the levels' squares
    about their mean, and `tilt` their products with the gaps. `misfit` is the mean square of the standardised gaps,
    less the scan's own offset, and `precision` the mean inverse variance. `surprise` is the mean of −ln(chance of being
    heard), and `distance` is from the likest mapped fingerprint. `cells` are drawn from the posterior.
    """

    heard: Floats
    level: Floats
    gap: Floats
    contrast: Floats
    tilt: Floats
    precision: Floats
    misfit: Floats
    surprise: Floats
    distance: Floats
    cells: Integers

    def take(self, rows: Array) -> "Agreement":
        return Agreement(*(getattr(self, part.name)[rows] for part in fields(self)))

    @classmethod
    def joined(cls, parts: Sequence["Agreement"]) -> "Agreement":
        return cls(*(np.concatenate([getattr(own, part.name) for own in parts]) for part in fields(cls)))

    @property
    def strangeness(self) -> Floats:
        """(scans, 3). Chance alone makes a few readings look odd, so more of them count for more."""
        roots = np.sqrt(self.heard)
        return np.column_stack([(self.misfit - 1) * roots, self.surprise * roots, self.distance])


def agreement(
    readings: Array, signals: RadioMap, cells: Integers, noise: float, weakest: float, distances: Array
) -> Agreement:
    """`cells` are drawn from the scans' posteriors, `noise` is extra dB², and `weakest` the least level reported."""
    scan, transmitter = np.nonzero(np.isfinite(readings))
    at = transmitter * signals.levels.shape[1] + cells.T[:, scan]
    levels, variances, chances = (
        part.take(at).mean(axis=0) for part in (signals.levels, signals.variances, signals.chances)
    )
    heard = np.maximum(np.bincount(scan, minlength=len(readings)), 1).astype(float)

    def mean(values: Array) -> Floats:
        return np.bincount(scan, values, len(readings)) / heard

    gaps = readings[scan, transmitter] - levels
    clearness = np.clip((levels - weakest) / _CLEAR_DB, _LEAST_CLEARNESS, 1) ** 2
    total = np.maximum(mean(clearness), 1e-9)
    level = mean(clearness * levels) / total
    centred = levels - level[scan]
    offsets = mean(gaps) * heard / (heard + _READINGS_BEHIND_NO_OFFSET)
    precisions = 1 / (variances + noise)
    return Agreement(
        heard,
        level,
        mean(clearness * gaps) / total,
        mean(clearness * centred**2) * heard,
        mean(clearness * centred * gaps) * heard,
        mean(precisions),
        mean(np.minimum(np.square(gaps - offsets[scan]) * precisions, _LARGEST_SQUARE)),
        mean(-np.log(chances)),
        distances.astype(float),
        cells,
    )


@dataclass(frozen=True, eq=False)
class Baseline(Checked):
    """The agreement of the survey's own held-out scans, from which a shift must stand out.

    `weakest` is about the least level that its device reports. `level`, `gap`, `slope`, `misfit`, `precision` and
    `distance` are means, and each variance is for one scan (the slope's at unit contrast).
    """

    weakest: float
    level: float
    gap: float
    gap_variance: float
    slope: float
    slope_variance: float
    misfit: float
    misfit_variance: float
    precision: float
    distance: float
    limits: Floats

    def check(self) -> None:
        check_shapes((self.limits, "3"))
        positive = (
            self.gap_variance,
            self.slope_variance,
            self.misfit,
            self.misfit_variance,
            self.precision,
            self.distance,
        )
        require(
            bool(np.isfinite([self.weakest, self.level, self.gap, self.slope, *positive]).all()),
            "a figure is not a number",
        )
        require(min(positive) > 0, "a variance is out of range")

    def is_unlike(self, scans: Agreement) -> Flags:
        return np.count_nonzero(scans.strangeness > self.limits, axis=1) > 0


def baseline_of(held_out: Agreement, drifted: Agreement, weakest: float) -> Baseline:
    tiny = 1e-3
    contrast = held_out.contrast.mean() + tiny
    slope = held_out.tilt.mean() / contrast
    both = Agreement.joined([held_out, drifted]).strangeness
    return Baseline(
        weakest,
        float(held_out.level.mean()),
        float(held_out.gap.mean()),
        float(held_out.gap.var() + tiny),
        float(slope),
        float(np.mean(np.square(held_out.tilt - slope * held_out.contrast)) / contrast + tiny),
        float(held_out.misfit.mean() + tiny),
        float(held_out.misfit.var() + tiny),
        float(held_out.precision.mean() + 1e-9),
        float(held_out.distance.mean() + tiny),
        _MARGINS * np.maximum(np.quantile(both, 1 - _RAREST, axis=0), (1, 1, 0)),
    )
