"""Auto: a map of the signals, fingerprints and the propagation model, weighed by how well they find held-out places."""

import copy
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array, Floats
from workbench.checks import Checked, check_shapes, require
from workbench.engine.positioning.agreement import Agreement, Baseline, agreement, drawn_cells
from workbench.engine.positioning.evidence import PROPAGATION, USUAL_WEIGHTS, Evidence, least_distances
from workbench.engine.positioning.fingerprints import Fingerprints
from workbench.engine.positioning.grid import Estimates, Grid, normalised, summarise
from workbench.engine.positioning.propagation import Likelihood
from workbench.engine.positioning.radio_map import RadioMap, TypicalSignal
from workbench.engine.positioning.shift import Shift
from workbench.engine.positioning.survey import Survey
from workbench.engine.progress import Progress

_READINGS_BEHIND_USUAL_MISFIT = 10
_OWN_MISFIT_POWER = 0.5
"""A misfit is a variance, and errors grow with its root."""


@dataclass(frozen=True, eq=False)
class Auto(Checked):
    """`weights` follow `USUAL_WEIGHTS`, and `log_prior` is for each cell. `places` (n, 3) are the survey's, pooled.

    `spacing` is the metres between them, and `usual_error` the mean error of held-out scans, whose likest
    fingerprints are `usual_nearest` away.
    """

    signals: RadioMap
    typical: TypicalSignal
    weights: Floats
    log_prior: Array
    places: Floats
    spacing: float
    usually_heard: float
    usual_error: float
    usual_nearest: float
    baseline: Baseline

    def check(self) -> None:
        check_shapes((self.weights, str(len(USUAL_WEIGHTS))), (self.places, "n 3"))
        check_shapes((self.log_prior, "cells"), (self.signals.levels, "n cells"))
        numbers = (self.weights, self.log_prior, self.places, self.usually_heard, self.usual_nearest)
        require(all(np.isfinite(part).all() for part in numbers), "a figure is not a number")
        require(len(self.places) > 0 and 0 < self.spacing < np.inf, "the places have no spacing")
        require(0 < self.usual_error < np.inf and self.usual_nearest > 0, "the usual error is out of range")


@dataclass(frozen=True, eq=False)
class Posteriors:
    """The `chances` (scans, candidates) of each scan's `cells`."""

    cells: Array
    chances: Array

    def everywhere(self, count: int) -> Array:
        dense = np.zeros((len(self.cells), count), self.chances.dtype)
        np.put_along_axis(dense, self.cells, self.chances, 1)
        return dense


@dataclass(frozen=True, eq=False)
class Finding:
    """`nearest` are the scans' distances from the survey's likest fingerprints."""

    posteriors: Posteriors
    estimates: Estimates
    agreement: Agreement
    nearest: Array


def posteriors_of(cells: Array, scores: Array, weights: Floats, log_prior: Array) -> Posteriors:
    return Posteriors(cells, normalised(weights.astype(np.float32) @ scores + log_prior.take(cells)))


def widened(found: Estimates, scans: Agreement, baseline: Baseline) -> Estimates:
    """A scan that strays further from the map than the survey's did is less sure of its place."""
    behind = _READINGS_BEHIND_USUAL_MISFIT
    own = (scans.heard * scans.misfit / baseline.misfit + behind) / (scans.heard + behind)
    return Estimates(found.points, found.spreads * own**_OWN_MISFIT_POWER)


class Finder:
    """Auto, ready to locate scans. `propagation` is None if that model is no help on this site."""

    def __init__(
        self, auto: Auto, grid: Grid, survey: Survey, prints: Fingerprints, propagation: Likelihood | None
    ) -> None:
        self.auto = auto
        self.grid = grid
        self.prints = prints
        self.evidence = Evidence(auto.signals, grid, prints.powing, auto.spacing, auto.usually_heard)
        self._survey = survey
        self._propagation = propagation
        self._noise = 0.0
        self._weakest = auto.baseline.weakest

    def allowing_for(self, shift: Shift) -> "Finder":
        """It is then to be given corrected readings."""
        changed = copy.copy(self)
        changed._noise = shift.noise
        changed._weakest = shift.limit
        if shift.limit > shift.weakest:
            changed.evidence = self.evidence.of(self.auto.signals.deafened(shift.weakest, shift.limit))
        if (lost := shift.lost).any():
            changed.evidence = changed.evidence.without(lost)
            changed.prints = self.prints.without(lost)
            changed._propagation = self._propagation and self._propagation.without(lost)
        return changed

    def find(self, readings: Array, progress: Progress) -> Finding:
        readings = np.where(self.evidence.known, readings, np.float32(np.nan))
        neighbours = self.prints.neighbours(readings, progress)
        cells, scores = self.evidence.scores(readings, neighbours, self._survey)
        if self._propagation is not None:
            scores[:, PROPAGATION] = np.take_along_axis(self._propagation(readings), cells, 1)
        posteriors = posteriors_of(cells, scores, self.auto.weights, self.auto.log_prior)
        drawn = drawn_cells(cells, posteriors.chances)
        agreed = agreement(readings, self.auto.signals, drawn, self._noise, self._weakest, least_distances(scores))
        found = summarise(posteriors.chances, self.grid, "median", cells)
        found = widened(found, agreed, self.auto.baseline)
        return Finding(posteriors, found, agreed, neighbours.distances[:, 0])
