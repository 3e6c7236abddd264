"""Nearest-neighbour fingerprints: Bray-Curtis distance on powed readings, neighbours weighted by 1/d²."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from workbench.arrays import Array, Floats, Integers
from workbench.engine.kernel import kernel
from workbench.engine.parallel import parallel_map, spans
from workbench.engine.positioning.grid import Estimates
from workbench.engine.positioning.survey import Survey
from workbench.engine.progress import Progress

_EXPONENTS = (1.0, 1.5, 2.7)
_COUNTS = (1, 3, 5, 9, 15, 25, 51, 121)
_QUANTA = 2**16
_PAIRS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Powing:
    """A reading's height above `silence`, raised to `exponent` so that strong readings count most."""

    silence: float
    exponent: float

    def __call__(self, readings: Array) -> Array:
        heard, powed = readings > self.silence, np.zeros(readings.shape, np.float32)
        heights = (readings[heard] - self.silence).astype(np.float32) / np.float32(50)
        # Whole multiples of a power of two add up exactly, so the order of the columns cannot break a tie.
        powed[heard] = np.ceil(heights ** np.float32(self.exponent) * _QUANTA) / _QUANTA
        return powed


@kernel
def _bray_curtis(scans: Array, prints: Array, totals: Array, distances: Array) -> None:
    for scan in range(len(scans)):
        shared, total = distances[scan], np.float32(1e-12)
        for transmitter in range(len(prints)):
            height, others = scans[scan, transmitter], prints[transmitter]
            if height > 0:
                total += height
                for other in range(len(shared)):
                    shared[other] += min(height, others[other])
        for other in range(len(shared)):
            shared[other] = max(
                np.float32(1e-4), np.float32(1) - np.float32(2) * shared[other] / (total + totals[other])
            )


class Prints:
    """Powed fingerprints (prints, transmitters), ready to be compared with powed scans."""

    def __init__(self, powed: Array) -> None:
        self._by_transmitter = np.ascontiguousarray(powed.T, np.float32)
        self._totals = self._by_transmitter.sum(axis=0)

    def distances(self, scans: Array) -> Array:
        distances = np.zeros((len(scans), len(self._totals)), np.float32)
        _bray_curtis(np.ascontiguousarray(scans), self._by_transmitter, self._totals, distances)
        return distances


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Survey `rows` (scans, neighbours), nearest first, and their `distances`."""

    rows: Integers
    distances: Array

    def take(self, scans: Array | slice = slice(None), count: int | None = None) -> "Neighbours":
        return Neighbours(self.rows[scans, :count], self.distances[scans, :count])

    @property
    def weights(self) -> Floats:
        weights = self.distances.astype(float) ** -2
        return weights / weights.sum(axis=1, keepdims=True)

    def by_place(self, place_of_row: Integers, places: int) -> sparse.csr_array:
        """(scans, places): the neighbours' weights, pooled."""
        scans = np.repeat(np.arange(len(self.rows)), self.rows.shape[1])
        entries = self.weights.ravel().astype(np.float32), (scans, place_of_row[self.rows].ravel())
        return sparse.csr_array(entries, shape=(len(self.rows), places))

    def estimates(self, survey: Survey) -> Estimates:
        weights, points = self.weights, survey.points[self.rows]
        centres = np.einsum("sn,snd->sd", weights, points[..., :2])
        spreads = (weights * np.linalg.norm(points[..., :2] - centres[:, None], axis=2)).sum(axis=1)
        votes = [(weights * (points[..., 2] == floor)).sum(axis=1) for floor in range(int(points[..., 2].max()) + 1)]
        return Estimates(np.column_stack([centres, np.argmax(votes, axis=0)]), spreads)


class Fingerprints:
    def __init__(self, survey: Survey, powing: Powing, count: int) -> None:
        self.powing, self.count = powing, min(count, len(survey.points))
        self._prints, self._rows = Prints(powing(survey.readings)), len(survey.points)

    def neighbours(
        self, readings: Array, progress: Progress, folds: tuple[Integers, Integers] | None = None
    ) -> Neighbours:
        """`folds` are those of the scans and of the survey's rows; a scan then has no neighbour in its own fold."""

        def search(span: tuple[int, int]) -> tuple[Array, Array]:
            distances = self._prints.distances(self.powing(readings[slice(*span)]))
            if folds is not None:
                distances[folds[0][slice(*span), None] == folds[1]] = np.inf
            rows = np.argpartition(distances, self.count - 1, axis=1)[:, : self.count]
            rows = np.take_along_axis(rows, np.take_along_axis(distances, rows, 1).argsort(axis=1), 1)
            return rows, np.take_along_axis(distances, rows, 1)

        found = parallel_map(search, spans(len(readings), _PAIRS_AT_ONCE // self._rows), progress)
        return Neighbours(*map(np.concatenate, zip(*found, strict=True)))


def tune_fingerprints(
    survey: Survey, held_out: Integers, fold_of_row: Integers, progress: Progress
) -> tuple[Fingerprints, Neighbours]:
    """The exponent and number of neighbours with the least error on the `held_out` rows, and those rows' neighbours."""
    silence, trials = float(np.nanmin(survey.readings)) - 1, []
    for exponent in _EXPONENTS:
        widest = Fingerprints(survey, Powing(silence, exponent), max(_COUNTS))
        found = widest.neighbours(survey.readings[held_out], progress, (fold_of_row[held_out], fold_of_row))
        for count in _COUNTS:
            progress.check()
            nearest = found.take(count=count)
            error = nearest.estimates(survey).errors(survey.points[held_out]).mean()
            trials.append((error, widest.powing, count, nearest))
    _, powing, count, nearest = min(trials, key=lambda trial: trial[0])
    return Fingerprints(survey, powing, count), nearest
