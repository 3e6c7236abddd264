"""Fits the propagation model by censored EM, with a share of the silences being absent rather than weak."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from workbench.arrays import Flags, Floats, Integers
from workbench.engine.em import EmFit, EmOptions, Pass, run_em
from workbench.engine.positioning.propagation import Propagation, sight_lines
from workbench.engine.positioning.survey import Survey, Transmitters
from workbench.engine.progress import Progress
from workbench.engine.regression.censored import CensoredRegression, Estimate, fit_censored
from workbench.engine.regression.readings import NoUniqueFitError, prepare_readings
from workbench.engine.regression.truncated_normal import interval_moments

Silence = Literal["auto", "weak", "absent"]
_LEAST_WEIGHT = 1e-12


@dataclass(frozen=True, eq=False)
class Links:
    """A row for each pair of scan and transmitter, with equal ones counted. Limits have the power taken off."""

    transmitter: Integers
    design: Floats
    lower: Floats
    upper: Floats
    counts: Floats

    @property
    def silent(self) -> Flags:
        return np.isinf(self.lower)

    def take(self, rows: Flags) -> "Links":
        return Links(self.transmitter[rows], self.design[rows], self.lower[rows], self.upper[rows], self.counts[rows])


def links_of(survey: Survey, transmitters: Transmitters) -> Links:
    """Every transmitter needs a position. Whole-numbered readings are bins of 1 dB, and others are exact."""
    survey = survey.take(np.flatnonzero(np.isfinite(survey.readings).any(axis=1)))
    heard, count = np.isfinite(survey.readings), len(transmitters.powers)
    values = np.where(heard, survey.readings, np.fmin.reduce(survey.readings, axis=1, keepdims=True)).astype(float)
    spots, spot = np.unique(survey.points[:, 0] + 1j * survey.points[:, 1], return_inverse=True)
    distinct, value = np.unique(values, return_inverse=True)
    keys = ((spot[:, None] * count + np.arange(count)) * len(distinct) + value.reshape(heard.shape)) * 2 + heard
    _, firsts, counts = np.unique(keys, return_index=True, return_counts=True)
    row, transmitter = np.divmod(firsts, count)
    lines = sight_lines(transmitters, np.column_stack([spots.real, spots.imag]))
    distances, angles = (part[spot[row], transmitter] for part in lines)
    design = np.column_stack([np.ones(len(row)), np.log(distances), angles * np.log(distances)])
    half_bin = 0.5 if (distinct == distinct.round()).all() else 0.0
    level, is_heard = values[row, transmitter] - transmitters.powers[transmitter], heard[row, transmitter]
    lower, upper = np.where(is_heard, level - half_bin, -np.inf), level + half_bin * is_heard
    return Links(transmitter, design, lower, upper, counts.astype(float))


def _weakness(links: Links, model: Propagation) -> tuple[Floats, float]:
    """For each link, the chance that it was not absent; and what absence adds to the weighted log-likelihood."""
    silent, present = links.silent, np.ones(len(links.counts))
    if model.absent == 0:
        return present, 0.0
    means = links.design[silent] @ model.coefficients
    log_weak = interval_moments(-np.inf, links.upper[silent], means, model.sigma)[0]
    weak = (1 - model.absent) * np.exp(log_weak)
    present[silent] = np.maximum(weak / (weak + model.absent), _LEAST_WEIGHT)
    of_silent = links.counts[silent] @ (np.log(weak + model.absent) - present[silent] * log_weak)
    return present, float(of_silent + links.counts[~silent].sum() * np.log1p(-model.absent))


class _PropagationEm:
    """Each pass weighs the silences by their chance of being weak, then makes one pass of censored regression."""

    objective_name = "Log-likelihood"

    def __init__(self, links: Links, start: Propagation, progress: Progress) -> None:
        self._links, self._start, self._progress = links, start, progress
        self._design = np.asfortranarray(links.design[:, : _terms(links)])

    def start(self, index: int, random: np.random.Generator) -> Propagation:
        return self._start

    def one_pass(self, parameters: Propagation) -> Pass[Propagation]:
        links = self._links
        present, extra = _weakness(links, parameters)
        readings = prepare_readings(self._design, links.lower, links.upper, present * links.counts)
        estimate = Estimate(parameters.coefficients[: self._design.shape[1]], parameters.sigma)
        step = CensoredRegression(readings, self._progress, leaps=False).one_pass(estimate)
        absent = float(links.counts @ (1 - present) / links.counts.sum())
        total = step.log_likelihood + extra
        return Pass(parameters, total, total, _model(step.improved, absent))

    def to_vector(self, parameters: Propagation) -> Floats:
        return np.append(parameters.coefficients * (0.2, 1, 1), [parameters.sigma, np.sqrt(parameters.absent)])

    def from_vector(self, vector: Floats) -> Propagation | None:
        feasible = vector[3] > 0 and 0 <= vector[4] < 1
        return Propagation(vector[:3] / (0.2, 1, 1), vector[3], vector[4] ** 2) if feasible else None


def _terms(links: Links) -> int:
    return 3 if links.design[:, 2].any() else 2


def _model(estimate: Estimate, absent: float) -> Propagation:
    return Propagation(np.append(estimate.coefficients, 0.0)[:3], estimate.sigma, absent)


def _fit_weighted(links: Links, weights: Floats, absent: float, progress: Progress) -> Propagation:
    design, names = links.design[:, : _terms(links)], ("level", "distance", "direction")
    fit = fit_censored(
        design, links.lower, links.upper, EmOptions(), progress.inner(), weights, names[: design.shape[1]]
    )
    return _model(fit.estimate, absent)


def fit_heard_only(links: Links, progress: Progress) -> Propagation:
    """What dropping the silences gives: too strong a signal far away, if they are weak ones."""
    heard = links.take(~links.silent)
    if len(heard.counts) < 4:
        raise NoUniqueFitError("Too few readings were heard.")
    return _fit_weighted(heard, heard.counts, 1.0, progress)


def fit_propagation(links: Links, silence: Silence, options: EmOptions, progress: Progress) -> EmFit[Propagation]:
    """Starts from the heard readings alone. Raises `NoUniqueFitError` if they do not settle the coefficients."""
    start = fit_heard_only(links, progress)
    if silence == "absent":
        links = links.take(~links.silent)
    absent = links.counts[links.silent].sum() / links.counts.sum() / 10 if silence == "auto" else 0.0
    return run_em(
        _PropagationEm(links, Propagation(start.coefficients, start.sigma, absent), progress), options, progress
    )


def fit_each(links: Links, shared: Propagation, count: int, progress: Progress) -> list[Propagation | None]:
    """Each transmitter's own fit, with silences weighed as in the `shared` one; None where there is too little."""
    if shared.absent == 1:
        links = links.take(~links.silent)
    weights = links.counts * (1 if shared.absent == 1 else _weakness(links, shared)[0])
    fits: list[Propagation | None] = []
    for transmitter in range(count):
        progress.check()
        rows = links.transmitter == transmitter
        own = links.take(rows)
        try:
            enough = len(np.unique(own.design[~own.silent, 1])) >= 5
            fits.append(_fit_weighted(own, weights[rows], shared.absent, progress) if enough else None)
        except NoUniqueFitError:
            fits.append(None)
    return fits
