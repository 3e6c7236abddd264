"""Follows a moving device: a hidden Markov model over the grid, whose motion is a Gaussian random walk."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter

from workbench import limits
from workbench.arrays import Array, Floats, Integers
from workbench.engine.parallel import parallel_map, spans
from workbench.engine.positioning.grid import SCANS_AT_ONCE, Estimates, Grid, normalised, summarise
from workbench.engine.positioning.methods import Found, shades
from workbench.engine.progress import Progress

_JUMP = 1e-6
_FLOOR_STRIDE = 0.35
_TUNING_STEPS = 800
_LONGEST_LAG = 20
_STRIDES_IN_CELLS = 0.4 * 1.45 ** np.arange(10)


@dataclass(frozen=True, eq=False)
class Track:
    """Scan `rows` in order of time, and the `pauses` before each, in units of the usual pause."""

    rows: Integers
    pauses: Floats


def _moved(belief: Array, grid: Grid, stride: float) -> Array:
    cells = min(stride / grid.step, max(grid.mask.shape) / 2)
    strides = (_FLOOR_STRIDE * (len(grid.mask) > 1), cells, cells)
    return gaussian_filter(grid.raster(belief, 0), strides, mode="constant")[grid.mask] + _JUMP / len(belief)


def filtered(likelihoods: Array, grid: Grid, strides: Floats, progress: Progress) -> tuple[Array, float]:
    """Each step's posterior given the scans so far, and the log-probability of them all.

    `strides` are the standard deviations, in metres along each axis, of the move before each step.
    """
    beliefs, total = np.empty_like(likelihoods), 0.0
    for step, likelihood in enumerate(likelihoods):
        progress.check()
        belief = likelihood * _moved(beliefs[step - 1], grid, strides[step]) if step else likelihood
        total += np.log(belief.sum())
        beliefs[step] = belief / belief.sum()
    return beliefs, total


def smoothed(likelihoods: Array, grid: Grid, strides: Floats, progress: Progress) -> Array:
    """Each step's posterior given the whole track."""
    beliefs, later = filtered(likelihoods, grid, strides, progress)[0], likelihoods[-1]
    for step in range(len(likelihoods) - 2, -1, -1):
        progress.check()
        backward = _moved(later / later.sum(), grid, strides[step + 1])
        beliefs[step] *= backward / (beliefs[step] @ backward)
        later = backward * likelihoods[step]
    return beliefs


def follow(
    method: Found,
    grid: Grid,
    scale: float,
    tracks: list[Track],
    smooth: bool,
    stride: float | None,
    pictures: Array,
    progress: Progress,
) -> tuple[Estimates, float]:
    """Improves the estimates that scans got alone, whose spreads times `scale` are 90% radii.

    `stride` is the usual move between scans; if None, it is the one that makes the readings most probable.
    """
    alone = method.estimates
    longest = max(len(track.rows) for track in tracks)
    limits.check_memory(16.0 * longest * len(grid.points), "The longest track", "Split it into shorter tracks.")

    def evidence(rows: Integers) -> Array:
        if method.likelihoods is not None:
            return method.likelihoods(rows)
        east, north = (grid.points[:, axis] - alone.points[rows, axis, None] for axis in (0, 1))
        radii = np.maximum(scale * alone.spreads[rows, None], grid.step)
        # A heavy-tailed bump with 90% of its mass inside the radius.
        return normalised(-3 * np.log1p(2.16 * (east**2 + north**2) / radii**2).astype(np.float32))

    def likelihoods(rows: Integers) -> Array:
        pieces = [rows[slice(*span)] for span in spans(len(rows), SCANS_AT_ONCE)]
        return np.concatenate(parallel_map(evidence, pieces, progress))

    if stride is None:
        sample, room = [], _TUNING_STEPS
        for track in sorted(tracks, key=lambda track: -len(track.rows)):
            if room > 0:
                sample.append((likelihoods(track.rows[:room]), np.sqrt(track.pauses)))
                room -= len(track.rows)

        def probability(trial: float) -> float:
            return sum(filtered(steps, grid, trial * roots, progress)[1] for steps, roots in sample)

        trials = list(grid.step * _STRIDES_IN_CELLS)
        stride = float(trials[int(np.argmax(parallel_map(probability, trials, progress)))])

    def one_track(track: Track) -> tuple[Integers, Estimates]:
        walk = likelihoods(track.rows), grid, stride * np.sqrt(track.pauses), progress
        beliefs = smoothed(*walk) if smooth else filtered(*walk)[0]
        shown = track.rows < len(pictures)
        pictures[track.rows[shown]] = shades(beliefs[shown])
        found = summarise(beliefs, grid, method.summary)
        if len(grid.mask) == 1:
            found.points[:, 2] = alone.points[track.rows, 2]
        return track.rows, found

    everyone = (np.arange(len(alone.spreads)), alone)
    followed = Estimates.gathered(len(alone.spreads), [everyone, *parallel_map(one_track, tracks, progress)])
    return Estimates(followed.points, _spreads(method, followed, grid, tracks)), stride


def _spreads(method: Found, followed: Estimates, grid: Grid, tracks: list[Track]) -> Floats:
    """The model takes scans as independent, but nearby ones share the map's errors, which no averaging removes."""
    alone = method.estimates.spreads
    if method.likelihoods is None:
        return alone
    if method.gaps is None:
        return np.sqrt(followed.spreads * alone)
    rows = np.concatenate([track.rows for track in tracks])
    spreads = alone.copy()
    own = np.minimum(method.widening * followed.spreads[rows], alone[rows])
    averaged = float(np.median(np.square(alone[rows] / own)))
    gaps = (method.gaps(track.rows, grid.nearest(followed.points[track.rows])) for track in tracks)
    shared = _shared_share(gaps, averaged)
    spreads[rows] = np.sqrt((1 - shared) * own**2 + shared * alone[rows] ** 2)
    return spreads


def _shared_share(gaps: Iterable[Array], averaged: float) -> float:
    """The mean correlation between the readings' gaps from the map, over as many scans as a track averages."""
    lags = range(1, int(np.clip(averaged, 2, _LONGEST_LAG)) + 1)
    products = 0.0
    squares = 1e-9
    for own in gaps:
        for lag in lags:
            products += np.nansum(own[lag:] * own[:-lag])
            squares += np.nansum((own[lag:] ** 2 + own[:-lag] ** 2) / 2)
    return float(np.clip(products / squares, 0, 1))
