"""The map of every signal: its level, its scatter and its chance of being heard, also without each fold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.arrays import Array, Flags, Floats
from workbench.checks import Checked, check_shapes, require
from workbench.engine.parallel import parallel_map
from workbench.engine.positioning.closeness import closeness
from workbench.engine.positioning.grid import Grid
from workbench.engine.positioning.hearing import LEAST_CHANCE, Hearing, chances_of, fit_hearing
from workbench.engine.positioning.noise import correlations, fit_noise
from workbench.engine.positioning.path_loss import TERMS, find_sources, shared_trend, source_points
from workbench.engine.positioning.shadowing import fit_levels, shadowed, tune_shadowing
from workbench.engine.positioning.trial import Trial
from workbench.engine.progress import Progress

NO_FOLD = -1
_LEAST_VARIANCE_DB2 = 0.25
"""Even in a survey without noise, a level changes across a cell."""
_NOISE_SCANS = 2000
_LOGISTIC_SCALE = 1.7
"""Makes the logistic curve follow the normal one."""


@dataclass(frozen=True, eq=False)
class RadioMap(Checked):
    """`levels` (dB) and `variances` of a reading that is heard, and its `chances`: each (transmitters, cells).

    `correlations` are between the transmitters' residuals in one scan. Those not `known` were neither placed nor heard.
    """

    levels: Array
    variances: Array
    chances: Array
    correlations: Array
    known: Flags

    def check(self) -> None:
        maps = (self.levels, self.variances, self.chances)
        check_shapes(*((part, "n cells") for part in maps), (self.correlations, "n n"), (self.known, "n"))
        require(all(part.dtype == np.float32 for part in (*maps, self.correlations)), "a map has the wrong precision")
        require(self.known.dtype == bool and bool(self.known.any()), "no transmitter is known")
        require(bool(np.isfinite(self.levels).all()), "a level is not a number")
        require(self.variances.min() > 0 and self.variances.max() < np.inf, "a variance is out of range")
        require(self.chances.min() > 0 and self.chances.max() < 1, "a chance is out of range")
        require(np.abs(self.correlations).max() <= 1, "a correlation is out of range")

    def deafened(self, weakest: float, limit: float) -> "RadioMap":
        """For a device that reports only levels from `limit` up, where the survey's reported them from `weakest`."""
        if limit <= weakest:
            return self
        scale = _LOGISTIC_SCALE / np.sqrt(self.variances)
        kept = chances_of((self.levels - limit) * scale) / chances_of((self.levels - weakest) * scale)
        return replace(self, chances=np.maximum(self.chances * kept, LEAST_CHANCE))


@dataclass(frozen=True, eq=False)
class TypicalSignal(Checked):
    """What the site's transmitters share, for planning: `coefficients` (2, TERMS) of a level and of its log odds."""

    coefficients: Floats
    softening: float
    usual_distance: float

    def check(self) -> None:
        check_shapes((self.coefficients, f"2 {len(TERMS)}"))
        require(bool(np.isfinite(self.coefficients).all()), "a coefficient is not a number")
        require(0 < self.softening < np.inf and 0 < self.usual_distance < np.inf, "a width is out of range")


class Mapper:
    """Fits the signals with all places (`NO_FOLD`) and without each of the trial's folds."""

    def __init__(self, trial: Trial, grid: Grid, progress: Progress) -> None:
        places = self._places = trial.division.places
        folds = [NO_FOLD, *trial.tried_folds]
        sources = find_sources(places, trial.transmitters)
        terms = sources.terms(places.points)
        self._trend = shared_trend(places, terms)
        hearing = fit_hearing(places, terms)
        self._width = hearing.best_width(sources)
        progress.check()
        self._shadowing = tune_shadowing(places, sources, terms, self._trend)
        shared = np.array([self._trend.coefficients, hearing.shared])
        self.typical = TypicalSignal(shared, sources.softening, sources.usual_distance)
        kept = {fold: places.take(places.folds != fold) for fold in folds}
        self._sources = {fold: sources.at(source_points(kept[fold], trial.transmitters)) for fold in folds}

        def hear_without(fold: int) -> Hearing:
            return hearing.refitted(kept[fold], self._sources[fold].terms(kept[fold].points))

        self._hearing = dict(zip(folds, [hearing, *parallel_map(hear_without, folds[1:], progress)], strict=True))
        levels = fit_levels(places, list(self._sources.values()), folds, self._trend, self._shadowing, progress)
        self._levels = dict(zip(folds, levels, strict=True))
        self._cells = grid.points
        self._correlation = self._shadowing.correlation(places.points, grid.points)
        self._nearby = closeness(places.points, grid.points, self._width)
        self._learn_noise(trial, folds[1:], progress)

    def _learn_noise(self, trial: Trial, folds: Sequence[int], progress: Progress) -> None:
        rows = trial.division.sample(_NOISE_SCANS, np.random.default_rng(0), folds)
        place = trial.division.place_of_row[rows]
        self._fold_of_scan = self._places.folds[place]
        readings = trial.survey.readings[rows]
        means = np.empty(readings.shape, np.float32)
        variances = np.empty_like(means)

        def predict(fold: int) -> None:
            scans = self._fold_of_scan == fold
            at, which = np.unique(place[scans], return_inverse=True)
            points = self._places.points[at]
            trends = self._sources[fold].trends(self._levels[fold].coefficients[:, None], points)[:, 0]
            mean, variance = self._moments(fold, trends, self._shadowing.correlation(self._places.points, points))
            means[scans] = mean.T[which]
            variances[scans] = variance.T[which]

        parallel_map(predict, folds, progress)
        self._noise = fit_noise(readings, means, variances)
        self._deviations = (readings - means) / np.sqrt(self._noise.variances(means.T, variances.T).T)

    def _moments(self, fold: int, trends: Array, correlation: Array) -> tuple[Array, Array]:
        """The variance conditions on the nearest place alone, which bounds the exact one at a fraction of the cost."""
        levels = self._levels[fold]
        means, most = shadowed(trends, levels, correlation)
        explained = np.float32(self._trend.variance * (1 - self._shadowing.nugget) ** 2) * most * most
        variances = np.float32(self._trend.variance + self._places.scatter) - explained
        variances *= levels.roughness[:, None].astype(np.float32)
        variances[~levels.pulls.any(axis=1)] += self._trend.offset_variance
        return means, variances

    def without(self, fold: int) -> RadioMap:
        sources = self._sources[fold]
        hearing = self._hearing[fold]
        trends = sources.trends(np.stack([self._levels[fold].coefficients, hearing.coefficients], axis=1), self._cells)
        levels, variances = self._moments(fold, trends[:, 0], self._correlation)
        return RadioMap(
            levels,
            np.maximum(self._noise.variances(levels, variances), _LEAST_VARIANCE_DB2),
            hearing.chances(trends[:, 1], self._nearby[self._places.folds != fold]),
            correlations(self._deviations, self._fold_of_scan != fold),
            np.isfinite(sources.points[:, 0]),
        )
