"""The thesis's propagation model: mean dBm = power + β₀ + (β₁ + β₂ · angle off the antenna) · ln(distance).

In a building, each floor between adds a loss and its height.
"""

import copy
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from workbench.arrays import Array, Flags, Floats
from workbench.checks import Checked, check_shapes
from workbench.engine.positioning.survey import Transmitters

_NEAREST_METRES = 1.0
_STOREY_METRES = 3.5
"""Usual in offices. Only right above a transmitter does the exact height matter."""
_TABLE_STEP, _TABLE_REACH = 0.25, 2000


@dataclass(frozen=True, eq=False)
class Propagation(Checked):
    """`coefficients` are β₀, β₁ and β₂ (per radian). `absent` is the chance that a reading is lost at any strength.

    Any other silence means that the signal lay below the weakest one that the scan reported. `floor_loss` is
    the dB lost for each floor between.
    """

    coefficients: Floats
    sigma: float
    absent: float
    floor_loss: float = 0.0

    def check(self) -> None:
        check_shapes((self.coefficients, "3"))

    def attenuation(self, distances: Floats, angles: Floats | float) -> Floats:
        constant, slope, turning = self.coefficients
        return constant + (slope + turning * angles) * np.log(distances)

    def levels(self, transmitters: Transmitters, points: Floats) -> Array:
        """(transmitters, points)."""
        distances, angles, floors = sight_lines(transmitters, points)
        means = transmitters.powers + self.attenuation(distances, angles) - self.floor_loss * floors
        return np.ascontiguousarray(means.T, np.float32)


class Likelihood:
    """Scores scans in each of some cells, up to a constant for each scan. It uses the `placed` transmitters."""

    def __init__(self, model: Propagation, transmitters: Transmitters, cells: Floats) -> None:
        self.placed = transmitters.placed
        levels = model.levels(transmitters.take(self.placed), cells)
        self._sigma = np.float32(model.sigma)
        self._centre = levels.mean()
        standard = (levels - self._centre) / self._sigma
        self._terms = np.vstack([standard, -standard * standard / 2])
        margins = np.arange(-_TABLE_REACH, _TABLE_REACH + 1) * _TABLE_STEP
        silent = model.absent + (1 - model.absent) * ndtr(-margins / model.sigma)
        self._silences = np.log(silent + 1e-30).astype(np.float32)
        self._steps = np.rint(levels / _TABLE_STEP).astype(np.intp) + _TABLE_REACH
        self._is_present = np.ones(len(self.placed), bool)

    def without(self, lost: Flags) -> "Likelihood":
        """The silence of these transmitters then says nothing."""
        fewer = copy.copy(self)
        fewer._is_present = ~lost[self.placed]
        return fewer

    def __call__(self, readings: Array) -> Array:
        """(scans, cells), from the readings of all transmitters."""
        readings = readings[:, self.placed]
        heard = np.isfinite(readings)
        values = np.nan_to_num((readings - self._centre) / self._sigma)
        scores = np.hstack([values, heard], dtype=np.float32) @ self._terms
        silent = ~heard & self._is_present
        weakest = np.rint(np.where(heard, readings, 1000).min(axis=1))
        for limit in np.unique(weakest):
            scans = weakest == limit
            used = silent[scans].any(axis=0)
            silences = self._silences.take(self._steps[used] - int(limit / _TABLE_STEP), mode="clip")
            scores[scans] += silent[scans][:, used].astype(np.float32) @ silences
        return scores


def sight_lines(transmitters: Transmitters, points: Floats) -> tuple[Floats, Floats, Floats]:
    """Distances, angles off each antenna's direction (0 if it has none) and floors between: (points, transmitters)."""
    east, north = (points[:, axis, None] - transmitters.positions[:, axis] for axis in (0, 1))
    angles = np.zeros(east.shape)
    directed = np.isfinite(transmitters.directions)
    turns = np.arctan2(north[:, directed], east[:, directed]) - transmitters.directions[directed]
    angles[:, directed] = np.abs((turns + np.pi) % (2 * np.pi) - np.pi)
    floors = np.zeros(east.shape)
    if transmitters.floors is not None:
        floors = np.nan_to_num(np.abs(points[:, 2, None] - transmitters.floors))
    distances = np.sqrt(east * east + north * north + np.square(_STOREY_METRES * floors))
    return np.maximum(distances, _NEAREST_METRES), angles, floors


def path_loss_exponent(slope: float) -> float:
    """From dB for each unit of ln(distance); 2 in free space."""
    return float(-slope * np.log(10) / 10)
