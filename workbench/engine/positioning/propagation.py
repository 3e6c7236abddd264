"""The thesis's propagation model: mean dBm = power + β₀ + (β₁ + β₂ · angle off the antenna) · ln(distance)."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from workbench.arrays import Array, Floats
from workbench.checks import Checked, check_shapes
from workbench.engine.positioning.survey import Transmitters

_NEAREST_METRES = 1.0
_TABLE_STEP, _TABLE_REACH = 0.25, 2000


@dataclass(frozen=True, eq=False)
class Propagation(Checked):
    """`coefficients` are β₀, β₁ and β₂ (per radian). `absent` is the chance that a reading is lost at any strength.

    Any other silence means that the signal lay below the weakest one that the scan reported.
    """

    coefficients: Floats
    sigma: float
    absent: float

    def check(self) -> None:
        check_shapes((self.coefficients, "3"))

    def attenuation(self, distances: Floats, angles: Floats | float) -> Floats:
        constant, slope, turning = self.coefficients
        return constant + (slope + turning * angles) * np.log(distances)

    def levels(self, transmitters: Transmitters, points: Floats) -> Array:
        """(transmitters, points)."""
        means = transmitters.powers + self.attenuation(*sight_lines(transmitters, points))
        return np.ascontiguousarray(means.T, np.float32)

    def log_likelihoods(self, levels: Array, readings: Array) -> Array:
        """(scans, cells), up to a constant for each scan. `levels` are (transmitters, cells)."""
        heard, centre = np.isfinite(readings), levels.mean()
        standard, values = (levels - centre) / np.float32(self.sigma), np.nan_to_num((readings - centre) / self.sigma)
        scores = values.astype(np.float32) @ standard - heard.astype(np.float32) @ (standard * standard / 2)
        margins = np.arange(-_TABLE_REACH, _TABLE_REACH + 1) * _TABLE_STEP
        table = np.log(self.absent + (1 - self.absent) * ndtr(-margins / self.sigma) + 1e-30).astype(np.float32)
        steps = np.rint(levels / _TABLE_STEP).astype(np.intp) + _TABLE_REACH
        weakest = np.rint(np.where(heard, readings, 1000).min(axis=1))
        for limit in np.unique(weakest):
            scans = weakest == limit
            silences = table.take(steps - int(limit / _TABLE_STEP), mode="clip")
            scores[scans] += (~heard[scans]).astype(np.float32) @ silences
        return scores


def sight_lines(transmitters: Transmitters, points: Floats) -> tuple[Floats, Floats]:
    """Distances, and angles off each antenna's direction (0 if it has none): both (points, transmitters)."""
    east, north = (points[:, axis, None] - transmitters.positions[:, axis] for axis in (0, 1))
    angles = np.abs((np.arctan2(north, east) - np.nan_to_num(transmitters.directions) + np.pi) % (2 * np.pi) - np.pi)
    return np.maximum(np.hypot(east, north), _NEAREST_METRES), angles * np.isfinite(transmitters.directions)


def path_loss_exponent(slope: float) -> float:
    """From dB for each unit of ln(distance); 2 in free space."""
    return float(-slope * np.log(10) / 10)
