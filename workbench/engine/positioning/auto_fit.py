"""Fits Auto: maps the signals, scores held-out scans on every kind of evidence, and weighs the kinds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array, Floats, Integers
from workbench.engine.parallel import parallel_map, spans
from workbench.engine.positioning.agreement import Agreement, agreement, baseline_of, drawn_cells
from workbench.engine.positioning.auto import Auto, posteriors_of, widened
from workbench.engine.positioning.closeness import closeness
from workbench.engine.positioning.evidence import PROPAGATION, USUAL_WEIGHTS, Evidence, least_distances
from workbench.engine.positioning.fingerprints import Fingerprints, Neighbours
from workbench.engine.positioning.grid import SCANS_AT_ONCE, Estimates, Grid, summarise
from workbench.engine.positioning.propagation import Likelihood
from workbench.engine.positioning.radio_map import NO_FOLD, Mapper, RadioMap
from workbench.engine.positioning.trial import Trial
from workbench.engine.positioning.weighing import fit_weights
from workbench.engine.progress import Progress

_DRIFT_DB = 1.0
_LOST_SHARE = 0.08
_STRAY_SHARE = 0.02
_PRIOR_WIDTH_IN_ERRORS = 0.5
"""Devices are taken to be where the survey went, blurred by half the fingerprints' mean error."""
_WEAKEST_QUANTILE = 0.02
_LEAST_PRIOR = 0.01
_LEAST_ERROR_IN_CELLS = 0.5


def drifted(readings: Array, random: np.random.Generator) -> Array:
    """The scans as another device might make them on another day: offset, noisier, and with lost and stray readings."""
    offsets = random.standard_normal((len(readings), 1), np.float32)
    changed = readings + _DRIFT_DB * (offsets + random.standard_normal(readings.shape, np.float32))
    luck = random.random(readings.shape, np.float32)
    changed[luck > 1 - _LOST_SHARE] = np.nan
    changed = np.where(luck < _STRAY_SHARE, random.permutation(readings), changed)
    changed[changed < np.nanmin(readings)] = np.nan
    return np.where(np.isfinite(changed).any(axis=1, keepdims=True), changed, readings)


@dataclass(frozen=True, eq=False)
class _Scored:
    """Some of one fold's scans against the map without it. The last of each scan's `cells` is the true one."""

    rows: Integers
    fold: int
    noise: float
    cells: Array
    scores: Array


def fit_auto(
    trial: Trial,
    grid: Grid,
    prints: Fingerprints,
    neighbours: Neighbours,
    halves: Sequence[Likelihood],
    random: np.random.Generator,
    progress: Progress,
) -> tuple[Auto, Estimates]:
    """Also its estimates for the trial, whose `neighbours` are given. Any `halves` leave out even and odd folds."""
    division = trial.division
    places = division.places
    mapper = Mapper(trial, grid, progress)
    spacing = max(float(division.gaps.mean()), grid.step)
    usually_heard = float(np.median(places.heard.sum(axis=1) / places.rows))
    rough_error = max(float(neighbours.estimates(trial.survey).errors(trial.sample.points).mean()), grid.step)
    around = closeness(places.points, grid.points, _PRIOR_WIDTH_IN_ERRORS * rough_error)

    def log_prior(fold: int) -> Array:
        density = (places.folds != fold).astype(np.float32) @ around
        return np.log(density / density.mean() + _LEAST_PRIOR)

    # Real scans never come from the survey's own session, so every other one that teaches the weights has drifted.
    count = len(trial.rows)
    originals = np.append(np.arange(count), np.arange(1, count, 2))
    folds = trial.folds[originals]
    readings = np.vstack([trial.sample.readings, drifted(trial.sample.readings[1::2], random)])
    more = prints.neighbours(readings[count:], progress, (folds[count:], division.fold_of_row))
    neighbours = Neighbours(np.vstack([neighbours.rows, more.rows]), np.vstack([neighbours.distances, more.distances]))
    true_cells = grid.nearest(trial.sample.points)[originals]
    maps: dict[int, RadioMap] = {}

    def try_fold(fold: int) -> list[_Scored]:
        maps[fold] = mapper.without(fold)
        progress.report(0.4 + 0.4 * len(maps) / (len(trial.tried_folds) + 1), "Mapping signals, holding places out")
        if fold == NO_FOLD:
            return []
        evidence = Evidence(maps[fold], grid, prints.powing, spacing, usually_heard)
        own = np.flatnonzero(folds == fold)
        scored = []
        for group, noise in ((own[own < count], 0.0), (own[own >= count], _DRIFT_DB**2)):
            for span in spans(len(group), SCANS_AT_ONCE):
                progress.check()
                rows = group[slice(*span)]
                cells, scores = evidence.scores(readings[rows], neighbours.take(rows), trial.survey, true_cells[rows])
                if halves:
                    scores[:, PROPAGATION] = np.take_along_axis(halves[fold % 2](readings[rows]), cells, 1)
                scored.append(_Scored(rows, fold, noise, cells, scores))
        return scored

    scored = [part for parts in parallel_map(try_fold, [NO_FOLD, *trial.tried_folds], progress) for part in parts]
    progress.report(0.8, "Weighing the evidence")
    usual = np.array(list(USUAL_WEIGHTS.values()))
    usual[PROPAGATION] *= bool(halves)
    by_half = [_weights(scored, half, count, usual, trial.blocks // 2, progress) for half in (0, 1)]
    weakest = float(np.quantile(trial.sample.heard[2], _WEAKEST_QUANTILE))
    priors = {fold: log_prior(fold) for fold in maps}

    def judge(part: _Scored) -> tuple[Estimates, Agreement]:
        """Each half of the folds is located with the other half's weights, so that its error owes them nothing."""
        signals = maps[part.fold]
        scores = part.scores[..., :-1]
        posteriors = posteriors_of(part.cells[:, :-1], scores, by_half[1 - part.fold % 2], priors[part.fold])
        heard = np.where(signals.known, readings[part.rows], np.nan)
        drawn = drawn_cells(posteriors.cells, posteriors.chances)
        agreed = agreement(heard, signals, drawn, part.noise, weakest, least_distances(scores))
        return summarise(posteriors.chances, grid, "median", posteriors.cells), agreed

    estimates, agreements = zip(*parallel_map(judge, scored, progress), strict=True)
    found = Estimates.gathered(len(folds), zip((part.rows for part in scored), estimates, strict=True))
    agreed = Agreement.joined(agreements).take(np.argsort(np.concatenate([part.rows for part in scored])))
    is_clean = np.arange(len(folds)) < count
    baseline = baseline_of(agreed.take(is_clean), agreed.take(~is_clean), weakest)
    found = widened(found, agreed, baseline)
    held_out = Estimates(found.points[:count], found.spreads[:count])
    nearest = float(np.median(neighbours.distances[:count, 0]))
    error = max(float(held_out.errors(trial.sample.points).mean()), _LEAST_ERROR_IN_CELLS * grid.step)
    weights = np.mean(by_half, axis=0)
    # Even a weight that is only rounding would have the model scored for every scan.
    weights[PROPAGATION] *= bool(halves)
    fitted = (maps[NO_FOLD], mapper.typical, weights, priors[NO_FOLD], places.points)
    return Auto(*fitted, spacing, usually_heard, error, nearest, baseline), held_out


def _weights(scored: list[_Scored], half: int, clean: int, usual: Floats, places: int, progress: Progress) -> Floats:
    """From one half of the folds: their even rows as they were, and their odd ones drifted."""
    teaching = (part.scores[(part.rows >= clean) | (part.rows % 2 == 0)] for part in scored if part.fold % 2 == half)
    return fit_weights([scores for scores in teaching if len(scores)], usual, places, progress)
