"""The kinds of evidence that Auto weighs, each a score for a scan in each of its candidate cells."""

import copy

import numpy as np

from workbench.arrays import Array, Flags, Floats, Integers
from workbench.engine.positioning.closeness import FLOOR_IN_WIDTHS
from workbench.engine.positioning.fingerprints import Neighbours, Powing, Prints
from workbench.engine.positioning.grid import Grid
from workbench.engine.positioning.radio_map import RadioMap
from workbench.engine.positioning.scoring import score_levels, sum_around, sum_over_heard
from workbench.engine.positioning.survey import Survey

USUAL_WEIGHTS = {
    "Propagation model": 0.02,
    "Levels on the residual map": 0.2,
    "Levels, less each scan's own offset": 0.15,
    "Levels of the strongest readings": 0.25,
    "Strongest levels, less their offset": 0.2,
    "Transmitters heard": 0.4,
    "Transmitters heard, on average": 0.15,
    "Transmitters not heard": 0.3,
    "Likeness to the mapped fingerprint": 1.0,
    "Places of the nearest fingerprints": 0.1,
    "Estimate from the nearest fingerprints": 0.35,
}
PROPAGATION = 0
_LEVELS = slice(1, 5)
_HEARD, _HEARD_ON_AVERAGE, _NOT_HEARD, _LIKENESS, _PLACES, _ESTIMATE = range(5, len(USUAL_WEIGHTS))

_CANDIDATES = 512
"""Only the cells whose mapped fingerprints are likest are scored in full. They reach three times the usual error."""
_LEAST_DISTANCE = 0.02
"""Between fingerprints. Two scans from one spot differ by more."""
_LEAST_SUPPORT = 0.003
"""A cell near no neighbour is unlikely, but not ruled out."""
_BUMP_IN_SPACINGS = 1.0
_LEAST_WIDTH_IN_CELLS = 2


class Evidence:
    """Scores scans against a map. `spacing` is the metres between the survey's places."""

    def __init__(self, signals: RadioMap, grid: Grid, powing: Powing, spacing: float, usually_heard: float) -> None:
        self.signals = signals
        self.known = signals.known
        self._grid = grid
        self._powing = powing
        self._usually_heard = usually_heard
        self._spacing = spacing
        self._log_heard = np.log(signals.chances)
        self._log_silent = np.log(1 - signals.chances)
        self._all_silent = self._log_silent.sum(axis=0)
        self._prints = Prints(powing.heights(signals.levels) * signals.chances)

    def of(self, signals: RadioMap) -> "Evidence":
        return Evidence(signals, self._grid, self._powing, self._spacing, self._usually_heard)

    def without(self, lost: Flags) -> "Evidence":
        """As if these transmitters had never been there, so that their silence says nothing."""
        fewer = copy.copy(self)
        fewer.known = self.known & ~lost
        fewer._all_silent = self._all_silent - self._log_silent[lost].sum(axis=0)
        fewer._prints = self._prints.without(lost)
        return fewer

    def scores(
        self, readings: Array, neighbours: Neighbours, survey: Survey, also: Integers | None = None
    ) -> tuple[Array, Array]:
        """Each scan's cells, and its scores (scans, kinds, cells) with the propagation model's left at 0.

        With `also`, each scan gets that cell as its last one.
        """
        readings = np.where(self.known, readings, np.nan).astype(np.float32, order="C")
        distances = self._prints.distances(self._powing(readings))
        count = min(_CANDIDATES, distances.shape[1])
        cells = np.sort(np.argpartition(distances, count - 1, axis=1)[:, :count].astype(np.uint32), axis=1)
        if also is not None:
            cells = np.column_stack([cells, also.astype(np.uint32)])
        scores = np.zeros((len(cells), len(USUAL_WEIGHTS), cells.shape[1]), np.float32)
        scores[:, _LEVELS] = self._levels(readings, cells)
        scores[:, _HEARD] = _summed(readings, cells, self._log_heard)
        heard = np.maximum(1, np.isfinite(readings).sum(axis=1, keepdims=True))
        scores[:, _HEARD_ON_AVERAGE] = scores[:, _HEARD] * (self._usually_heard / heard).astype(np.float32)
        scores[:, _NOT_HEARD] = self._all_silent.take(cells) - _summed(readings, cells, self._log_silent)
        scores[:, _LIKENESS] = -np.log(np.take_along_axis(distances, cells, 1) + _LEAST_DISTANCE)
        candidates = self._grid.axes.take(cells, axis=1)
        scores[:, _PLACES] = self._near_places(candidates, survey.points[neighbours.rows], neighbours.weights)
        found = neighbours.estimates(survey)
        east, north = candidates[:2] - (found.points[:, :2] - self._grid.corner).T.astype(np.float32)[..., None]
        widths = (found.spreads[:, None] + _LEAST_WIDTH_IN_CELLS * self._grid.step).astype(np.float32)
        scores[:, _ESTIMATE] = -np.log(1 + (east * east + north * north) / widths**2)
        return cells, scores

    def _levels(self, readings: Array, cells: Array) -> Array:
        signals = self.signals
        scores = np.zeros((len(cells), _LEVELS.stop - _LEVELS.start, cells.shape[1]), np.float32)
        strongest = np.argsort(-readings, axis=1, kind="stable")
        maps = (signals.levels, signals.variances, signals.correlations)
        score_levels(readings, strongest, cells, *maps, scores)
        return scores

    def _near_places(self, candidates: Array, points: Floats, weights: Floats) -> Array:
        width = _BUMP_IN_SPACINGS * self._spacing
        scale = np.array([1 / width, 1 / width, FLOOR_IN_WIDTHS], np.float32)
        points = ((points - (*self._grid.corner, 0)) * scale).astype(np.float32)
        support = np.full(candidates.shape[1:], _LEAST_SUPPORT, np.float32)
        sum_around(points, weights.astype(np.float32), candidates * scale[:, None, None], support)
        return np.log(support)


def _summed(readings: Array, cells: Array, table: Array) -> Array:
    sums = np.zeros(cells.shape, np.float32)
    sum_over_heard(readings, cells, table, sums)
    return sums


def least_distances(scores: Array) -> Array:
    """Each scan's distance from the likest mapped fingerprint."""
    return np.exp(-scores[:, _LIKENESS].max(axis=1)) - _LEAST_DISTANCE
