"""One normal distribution over all of the coded columns, fitted by EM."""

from typing import NamedTuple

import numpy as np

from workbench.arrays import Floats
from workbench.engine.em import EmOptions, Pass, run_em
from workbench.engine.gaussian.cells import Cells
from workbench.engine.gaussian.gaussians import Gaussians
from workbench.engine.gaussian.mixture import MixtureRows
from workbench.engine.progress import Progress

ONE_CLASS = np.zeros(1)
_OPTIONS = EmOptions(max_iterations=40, tolerance=0.01)
"""The normal is only a first guess, which later steps correct."""
_LEAST_PRIOR_CASES = 0.01


class Normal(NamedTuple):
    mean: Floats
    covariance: Floats

    @classmethod
    def standard(cls, columns: int) -> "Normal":
        return cls(np.zeros(columns), np.eye(columns))

    def gaussians(self) -> Gaussians:
        return Gaussians.of(self.mean[None], self.covariance[None])


def prior_cases(columns: int, cases: float) -> float:
    """Imagined cases in which the columns are unrelated. They matter only where the columns rival the rows."""
    return _LEAST_PRIOR_CASES + columns**2 / cases


def prior_for(cells: Cells, weights: Floats) -> float:
    """A covariance is learnt only from the cases that have both of its cells."""
    known = float(np.mean([1 - np.isnan(cells.rough(place)).mean() for place in range(len(cells.columns))]))
    return prior_cases(len(cells.columns), weights.sum() * known**2)


def fit_normal(rows: MixtureRows, weights: Floats, prior: float, start: Normal, progress: Progress) -> Normal:
    return run_em(_Fit(rows, weights, prior, start), _OPTIONS, progress.inner()).best.improved


class _Fit:
    objective_name = "Log posterior"

    def __init__(self, rows: MixtureRows, weights: Floats, prior: float, start: Normal) -> None:
        self._rows = rows
        self._weights = weights
        self._start = start
        self._columns = len(start.mean)
        self._prior = prior

    def start(self, index: int, random: np.random.Generator) -> Normal:
        return self._start

    def one_pass(self, parameters: Normal) -> Pass[Normal]:
        gaussians = parameters.gaussians()
        found = self._rows.expectation(gaussians, ONE_CLASS, self._weights)
        moments = found.moments
        scatter = moments.scatters[0] + self._prior * np.eye(self._columns)
        improved = Normal(moments.means[0], scatter / (moments.weights[0] + self._prior))
        log_prior = self._prior * float(gaussians.log_peaks[0] - np.square(gaussians.roots).sum() / 2)
        return Pass(parameters, found.log_likelihood + log_prior, found.log_likelihood, improved)

    def to_vector(self, parameters: Normal) -> Floats:
        return np.concatenate([parameters.mean, parameters.covariance.ravel()])

    def from_vector(self, vector: Floats) -> Normal | None:
        covariance = vector[self._columns :].reshape(self._columns, -1)
        try:
            np.linalg.cholesky(covariance)
        except np.linalg.LinAlgError:
            return None
        return Normal(vector[: self._columns], covariance)
