"""A survey and its transmitters as arrays, and its division into places and held-out folds."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from workbench.arrays import Array, Floats, Integers
from workbench.checks import Checked, check_shapes

_MOST_PLACES = 1000
_MOST_BLOCKS = 200
_FOLDS = 8
_SCANS_WHEN_STANDING = 5


@dataclass(frozen=True, eq=False)
class Transmitters(Checked):
    """`positions` (transmitters, 2) in metres, `directions` in radians anticlockwise from east; NaN where unknown."""

    positions: Floats
    directions: Floats
    powers: Floats

    def check(self) -> None:
        check_shapes((self.positions, "n 2"), (self.directions, "n"), (self.powers, "n"))

    @property
    def placed(self) -> Integers:
        return np.flatnonzero(np.isfinite(self.positions).all(axis=1))

    def take(self, chosen: Integers) -> "Transmitters":
        return Transmitters(self.positions[chosen], self.directions[chosen], self.powers[chosen])


@dataclass(frozen=True, eq=False)
class Survey:
    """`points` (rows, 3) are x and y in metres and a floor counted from 0. `readings` are dB, NaN where not heard."""

    points: Floats
    readings: Array

    def take(self, rows: Array) -> "Survey":
        return Survey(self.points[rows], self.readings[rows])


def squares(points: Floats, most: int) -> Integers:
    """Each point's square, for the smallest side that leaves at most `most` occupied."""
    shifted = points[:, :2] - points[:, :2].min(axis=0)
    floors, extent = points[:, 2].astype(np.int64), shifted.max()
    side = max(extent / 4000, 1e-9)
    # A side that is too small for a sample is too small for all the points, and far quicker to rule out.
    for chosen in (slice(None, None, 1 + len(points) // (4 * most)), slice(None)):
        while True:
            column, row = (shifted[chosen] // side).astype(np.int64).T
            occupied, square = np.unique((floors[chosen] * 4096 + row) * 4096 + column, return_inverse=True)
            if len(occupied) <= most or side > extent / 3:
                break
            side *= 1.15
    return square


def distinct(points: Floats) -> Floats:
    """Sorted, like `np.unique(points, axis=0)`, which is slower and holds Python's lock throughout."""
    ordered = points[np.lexsort(points.T[::-1])]
    return ordered[np.append(True, (ordered[1:] != ordered[:-1]).any(axis=1))[: len(ordered)]]


@dataclass(frozen=True, eq=False)
class Places:
    """The survey's rows pooled by place. `heard` and `levels` (places, transmitters) count and average the readings.

    `scatter` is the variance of readings about their place's mean, and `folds` says when each place is held out.
    """

    points: Floats
    rows: Floats
    heard: Floats
    levels: Floats
    scatter: float
    folds: Integers

    def take(self, chosen: Array) -> "Places":
        parts = (self.points, self.rows, self.heard, self.levels)
        points, rows, heard, levels = (part[chosen] for part in parts)
        return Places(points, rows, heard, levels, self.scatter, self.folds[chosen])


@dataclass(frozen=True, eq=False)
class Division:
    """A row beside its twin is no test, so whole `blocks` are held out.

    A block is one place if the surveyor stood at each, and a square of neighbouring places along a walk or a drive.
    """

    places: Places
    place_of_row: Integers
    blocks: int

    @property
    def fold_of_row(self) -> Integers:
        return self.places.folds[self.place_of_row]

    @property
    def folds(self) -> range:
        return range(min(_FOLDS, self.blocks))

    def gaps(self) -> Floats:
        """Each place's distance from the nearest one that is not held out with it."""
        points, folds = self.places.points[:, :2], self.places.folds
        return np.where(folds[:, None] != folds, cdist(points, points), np.inf).min(axis=1)

    def sample(self, most: int, random: np.random.Generator) -> Integers:
        """At most `most` rows, spread as evenly as possible over the places."""
        shuffled = random.permutation(len(self.place_of_row))
        by_place = shuffled[np.argsort(self.place_of_row[shuffled], kind="stable")]
        place = self.place_of_row[by_place]
        turn = np.arange(len(place)) - np.searchsorted(place, place)
        return np.sort(by_place[np.argsort(turn + random.random(len(turn)))[:most]])


def divide(survey: Survey, random: np.random.Generator) -> Division:
    place = squares(survey.points, _MOST_PLACES)
    pooling = sparse.csr_array((np.ones(len(place), np.float32), (place, np.arange(len(place)))))
    rows = np.bincount(place).astype(float)
    points = pooling @ survey.points / rows[:, None]
    points[:, 2] = points[:, 2].round()
    readings = np.nan_to_num(survey.readings)
    heard = (pooling @ np.isfinite(survey.readings)).astype(float)
    levels = pooling @ readings / np.maximum(heard, 1)
    squares_within = np.nansum(np.square(survey.readings - levels.astype(np.float32)[place]), dtype=float)
    scatter = squares_within / max(1.0, np.maximum(heard - 1, 0).sum())
    spots = len(np.unique(survey.points[:, 0] + 1j * survey.points[:, 1]))
    stood_still = len(place) >= _SCANS_WHEN_STANDING * spots
    block = np.arange(len(points)) if stood_still else squares(points, _MOST_BLOCKS)
    folds = (random.permutation(block.max() + 1) % _FOLDS)[block]
    return Division(Places(points, rows, heard, levels, float(scatter), folds), place, int(block.max()) + 1)
