"""A survey and its transmitters as arrays, and its division into places and held-out folds."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial.distance import cdist

from workbench.arrays import Array, Floats, Integers
from workbench.checks import Checked, check_shapes, require

_MOST_PLACES = 1000
_MOST_BLOCKS = 200
_FOLDS = 8
_SCANS_WHEN_STANDING = 5
_FLOORS_APART_METRES = 1e8


@dataclass(frozen=True, eq=False)
class Transmitters(Checked):
    """`positions` (transmitters, 2) in metres, `directions` in radians anticlockwise from east; NaN where unknown.

    `floors` are counted from 0, and None if no floor is known.
    """

    positions: Floats
    directions: Floats
    powers: Floats
    floors: Floats | None = None

    def check(self) -> None:
        check_shapes((self.positions, "n 2"), (self.directions, "n"), (self.powers, "n"), (self.floors, "n"))

    @property
    def placed(self) -> Integers:
        return np.flatnonzero(np.isfinite(self.positions).all(axis=1))

    def take(self, chosen: Integers) -> "Transmitters":
        floors = None if self.floors is None else self.floors[chosen]
        return Transmitters(self.positions[chosen], self.directions[chosen], self.powers[chosen], floors)


@dataclass(frozen=True, eq=False)
class Survey(Checked):
    """`points` (rows, 3) are x and y in metres and a floor counted from 0. `readings` are dB, NaN where not heard."""

    points: Floats
    readings: Array

    def check(self) -> None:
        check_shapes((self.points, "rows 3"), (self.readings, "rows transmitters"))
        require(bool(np.isfinite(self.points).all()), "a position is not a number")
        require(len(self.heard[2]) > 0 and not np.isinf(self.readings).any(), "the readings are out of range")

    @cached_property
    def axes(self) -> Floats:
        """(3, rows)."""
        return np.ascontiguousarray(self.points.T)

    @cached_property
    def heard(self) -> tuple[Integers, Integers, Array]:
        """The row, the transmitter and the level of each reading."""
        rows, transmitters = np.divmod(np.flatnonzero(np.isfinite(self.readings)), self.readings.shape[1])
        return rows, transmitters, self.readings[rows, transmitters]

    def take(self, rows: Array) -> "Survey":
        return Survey(self.points[rows], self.readings[rows])


def floors_apart(points: Floats) -> Floats:
    """So that the nearest of them is always on the same floor."""
    return points * (1, 1, _FLOORS_APART_METRES)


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

    @cached_property
    def fold_of_row(self) -> Integers:
        return self.places.folds[self.place_of_row]

    @property
    def folds(self) -> range:
        return range(min(_FOLDS, self.blocks))

    @cached_property
    def gaps(self) -> Floats:
        """Each place's distance from the nearest one that is not held out with it, on its floor if there is one."""
        points = self.places.points
        others = self.places.folds[:, None] != self.places.folds
        distances = np.where(others, cdist(points[:, :2], points[:, :2]), np.inf)
        on_floor = distances.min(axis=1, where=points[:, 2, None] == points[:, 2], initial=np.inf)
        return np.where(np.isfinite(on_floor), on_floor, distances.min(axis=1))

    def sample(self, most: int, random: np.random.Generator, folds: Sequence[int] | None = None) -> Integers:
        """At most `most` rows, spread as evenly as possible over the places of these `folds`, or of all."""
        shuffled = random.permutation(np.flatnonzero(np.isin(self.fold_of_row, folds or self.folds)))
        by_place = shuffled[np.argsort(self.place_of_row[shuffled], kind="stable")]
        place = self.place_of_row[by_place]
        turn = np.arange(len(place)) - np.searchsorted(place, place)
        return np.sort(by_place[np.argsort(turn + random.random(len(turn)))[:most]])


def divide(survey: Survey, random: np.random.Generator) -> Division:
    place = squares(survey.points, _MOST_PLACES)
    rows = np.bincount(place).astype(float)
    points = np.column_stack([np.bincount(place, axis) / rows for axis in survey.axes])
    points[:, 2] = points[:, 2].round()
    row, transmitter, readings = survey.heard
    shape = (len(points), survey.readings.shape[1])
    pair = place[row] * shape[1] + transmitter
    heard = np.bincount(pair, minlength=np.prod(shape)).reshape(shape).astype(float)
    levels = np.bincount(pair, readings, np.prod(shape)).reshape(shape) / np.maximum(heard, 1)
    squares_within = np.square(readings - levels.take(pair)).sum()
    scatter = squares_within / max(1.0, np.maximum(heard - 1, 0).sum())
    spots = len(np.unique(survey.points[:, 0] + 1j * survey.points[:, 1]))
    stood_still = len(place) >= _SCANS_WHEN_STANDING * spots
    block = np.arange(len(points)) if stood_still else squares(points, _MOST_BLOCKS)
    folds = (random.permutation(block.max() + 1) % _FOLDS)[block]
    return Division(Places(points, rows, heard, levels, float(scatter), folds), place, int(block.max()) + 1)
