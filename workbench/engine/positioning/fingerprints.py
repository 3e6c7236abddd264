"""Nearest-neighbour fingerprints: Bray-Curtis distance on powed readings, neighbours weighted by 1/d²."""

import copy
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.arrays import Array, Flags, Floats, Integers
from workbench.checks import Checked, require
from workbench.engine.kernel import kernel
from workbench.engine.parallel import parallel_map, spans
from workbench.engine.positioning.grid import Estimates
from workbench.engine.positioning.survey import Survey
from workbench.engine.positioning.trial import Trial
from workbench.engine.progress import Progress

_EXPONENTS = (1.5, 2.7)
"""With less, faint readings count too much. They are the first to change, which a survey's own scans do not show."""
_COUNTS = (1, 3, 5, 9, 15, 25, 51, 121)
_USUAL_HEIGHT_DB = 50
_QUANTA = 2**16
_LEAST_DISTANCE = 1e-4
_PAIRS_AT_ONCE = 1_000_000
_PRINTS_IN_A_BLOCK = 512
"""A block's sums stay in the fastest cache, and on a large site most blocks never heard a given transmitter."""
_GROUPS_FOR_A_NEIGHBOUR = 8


@dataclass(frozen=True)
class Powing(Checked):
    """A reading's height above `silence`, raised to `exponent` so that strong readings count most."""

    silence: float
    exponent: float

    def check(self) -> None:
        require(bool(np.isfinite(self.silence)) and 1 <= self.exponent <= max(_EXPONENTS), "a setting is out of range")

    def heights(self, levels: Array) -> Array:
        """For levels without gaps."""
        heights = np.maximum(levels - np.float32(self.silence), np.float32(_LEAST_DISTANCE)) / _USUAL_HEIGHT_DB
        return heights if self.exponent == 1 else np.exp(np.float32(self.exponent) * np.log(heights))

    def quantised(self, levels: Array) -> Array:
        """Whole multiples of a power of two add up exactly, so the order of the columns cannot break a tie."""
        return np.ceil(self.heights(levels.astype(np.float32)) * _QUANTA) / _QUANTA

    def __call__(self, readings: Array) -> Array:
        heard = readings > self.silence
        powed = np.zeros(readings.shape, np.float32)
        powed[heard] = self.quantised(readings[heard])
        return powed


@kernel
def _bray_curtis(scans: Array, prints: Array, in_block: Flags, totals: Array, distances: Array) -> None:
    heard = [np.flatnonzero(scan) for scan in scans]
    for block in range(in_block.shape[1]):
        start = block * _PRINTS_IN_A_BLOCK
        stop = start + _PRINTS_IN_A_BLOCK
        for scan in range(len(scans)):
            shared = distances[scan, start:stop]
            shared[:] = 0
            total = np.float32(1e-12)
            for transmitter in heard[scan]:
                height = scans[scan, transmitter]
                total += height
                if in_block[transmitter, block]:
                    others = prints[transmitter, start:stop]
                    for other in range(len(shared)):
                        shared[other] += min(height, others[other])
            theirs = totals[start:stop]
            for other in range(len(shared)):
                distance = np.float32(1) - np.float32(2) * shared[other] / (total + theirs[other])
                shared[other] = max(np.float32(_LEAST_DISTANCE), distance)


class Prints:
    """Powed fingerprints (transmitters, prints), ready to be compared with powed scans (scans, transmitters)."""

    def __init__(self, powed: Array, totals: Array | None = None) -> None:
        self._powed = np.ascontiguousarray(powed, np.float32)
        self._totals = self._powed.sum(axis=0) if totals is None else totals.astype(np.float32)
        starts = np.arange(0, len(self._totals), _PRINTS_IN_A_BLOCK)
        self._in_block = np.add.reduceat(self._powed, starts, axis=1) > 0

    def without(self, lost: Flags) -> "Prints":
        """For scans that have no readings of these transmitters."""
        fewer = copy.copy(self)
        fewer._totals = self._totals - self._powed[lost].sum(axis=0)
        return fewer

    def distances(self, scans: Array) -> Array:
        distances = np.empty((len(scans), len(self._totals)), np.float32)
        _bray_curtis(np.ascontiguousarray(scans), self._powed, self._in_block, self._totals, distances)
        return distances


def _limits(distances: Array, count: int) -> Array:
    """For each scan, a distance within which lie at least `count` rows, and not many more.

    It is found among the least of each group of rows, which are far fewer to rank.
    """
    groups = min(distances.shape[1], max(_GROUPS_FOR_A_NEIGHBOUR * count, _PRINTS_IN_A_BLOCK))
    size = distances.shape[1] // groups
    least = distances[:, : size * groups].reshape(len(distances), size, groups).min(axis=1)
    return np.partition(least, count - 1, axis=1)[:, count - 1].copy()


@kernel
def _nearest(distances: Array, limits: Array, rows: Integers, least: Array) -> None:
    """Fills `rows` and `least` (scans, count) in order of distance, from those within each scan's limit."""
    last = rows.shape[1] - 1
    for scan in range(len(distances)):
        own = distances[scan]
        limit = limits[scan]
        found = 0
        for row in range(len(own)):
            if own[row] <= limit and (found <= last or own[row] < least[scan, last]):
                place = min(found, last)
                while place > 0 and least[scan, place - 1] > own[row]:
                    least[scan, place] = least[scan, place - 1]
                    rows[scan, place] = rows[scan, place - 1]
                    place -= 1
                least[scan, place] = own[row]
                rows[scan, place] = row
                found += 1


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Survey `rows` (scans, neighbours), nearest first, and their `distances`."""

    rows: Integers
    distances: Array

    def take(self, scans: Array | slice = slice(None), count: int | None = None) -> "Neighbours":
        return Neighbours(self.rows[scans, :count], self.distances[scans, :count])

    @cached_property
    def weights(self) -> Floats:
        weights = 1 / np.square(self.distances, dtype=float)
        return weights / weights.sum(axis=1, keepdims=True)

    def estimates(self, survey: Survey) -> Estimates:
        east, north, floors = (axis.take(self.rows) for axis in survey.axes)
        x, y = (np.einsum("sn,sn->s", self.weights, axis) for axis in (east, north))
        distances = np.sqrt(np.square(east - x[:, None]) + np.square(north - y[:, None]))
        votes = [np.einsum("sn,sn->s", self.weights, floors == floor) for floor in range(int(floors.max()) + 1)]
        spreads = np.einsum("sn,sn->s", self.weights, distances)
        return Estimates(np.column_stack([x, y, np.argmax(votes, axis=0)]), spreads)


class Fingerprints:
    def __init__(self, survey: Survey, powing: Powing, count: int) -> None:
        self.powing = powing
        self._count = min(count, len(survey.points))
        self._rows = len(survey.points)
        rows, transmitters, levels = survey.heard
        heights = powing.quantised(levels)
        powed = np.zeros(survey.readings.shape[::-1], np.float32)
        powed[transmitters, rows] = heights
        self._prints = Prints(powed, np.bincount(rows, heights, self._rows))

    def without(self, lost: Flags) -> "Fingerprints":
        fewer = copy.copy(self)
        fewer._prints = self._prints.without(lost)
        return fewer

    def neighbours(
        self, readings: Array, progress: Progress, folds: tuple[Integers, Integers] | None = None
    ) -> Neighbours:
        """`folds` are those of the scans and of the survey's rows; a scan then has no neighbour in its own fold."""
        rows = np.zeros((len(readings), self._count), np.intp)
        least = np.full(rows.shape, np.inf, np.float32)
        barred = {}
        if folds is not None:
            barred = {fold: np.where(folds[1] == fold, np.inf, 0).astype(np.float32) for fold in np.unique(folds[0])}

        def search(span: tuple[int, int]) -> None:
            some = slice(*span)
            distances = self._prints.distances(self.powing(readings[some]))
            for own, fold in zip(distances, () if folds is None else folds[0][some], strict=False):
                own += barred[fold]
            _nearest(distances, _limits(distances, self._count), rows[some], least[some])

        parallel_map(search, spans(len(readings), _PAIRS_AT_ONCE // self._rows), progress)
        return Neighbours(rows, least)


def tune_fingerprints(trial: Trial, progress: Progress) -> tuple[Powing, Neighbours]:
    """The exponent with the least error on the trial's rows, and the best number of those rows' neighbours."""
    survey = trial.survey
    silence = float(survey.heard[2].min()) - 1

    def best_with(exponent: float) -> tuple[float, Powing, Neighbours]:
        widest = Fingerprints(survey, Powing(silence, exponent), max(_COUNTS))
        found = widest.neighbours(trial.sample.readings, progress, (trial.folds, trial.division.fold_of_row))
        weights = 1 / np.square(found.distances, dtype=float)
        counts = np.minimum(_COUNTS, weights.shape[1])
        totals = np.cumsum(weights, axis=1)[:, counts - 1]
        east, north = (
            np.cumsum(weights * (axis.take(found.rows) - truth[:, None]), axis=1)[:, counts - 1] / totals
            for axis, truth in zip(survey.axes[:2], trial.sample.axes[:2], strict=True)
        )
        errors = np.hypot(east, north).mean(axis=0)
        return float(errors.min()), widest.powing, found.take(count=int(counts[errors.argmin()]))

    return min(map(best_with, _EXPONENTS), key=lambda tried: tried[0])[1:]
