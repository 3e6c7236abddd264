"""Fits the propagation model by censored EM, with a share of the silences being absent rather than weak."""

from dataclasses import dataclass, replace
from itertools import compress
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
_TERMS = ("level", "distance", "direction", "floors")
_POOLED_LOG_DISTANCE = 0.04
_POOLED_RADIANS = 0.05
_POOLED_DB = 0.25
"""Links that differ by less are pooled at their mean. That blurs a level by about 0.1 dB, against a σ of 5 or more."""
_OPAQUE_FLOOR_DB = 60.0
"""Stands for a loss that no signal survives."""
_VECTOR_SCALES = np.array([0.2, 1, 1, 0.5])


@dataclass(frozen=True, eq=False)
class Links:
    """A row for each pair of scan and transmitter, with like ones counted. Limits have the power taken off.

    The `design` has a column for each of the level, ln(distance), angle · ln(distance) and minus the floors between.
    """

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

    @property
    def floors_are_opaque(self) -> bool:
        """Whether no signal was heard across a floor. The loss is then not finite, and says nothing of the rest."""
        across = self.design[:, 3] != 0
        return bool(across.any() and self.silent[across].all())

    @property
    def telling(self) -> Flags:
        return (self.design[:, 3] == 0) | (not self.floors_are_opaque)

    def pooled(self) -> "Links":
        """Whatever their transmitters."""
        logarithms = self.design[:, 1]
        angles = self.design[:, 2] / np.maximum(logarithms, 1e-9)
        firsts, group = _groups(_shape_keys(logarithms, angles, -self.design[:, 3]), self.upper, self.silent)
        counts = np.bincount(group, self.counts).astype(float)
        design = np.column_stack([np.bincount(group, self.counts * term) / counts for term in self.design.T])
        upper = np.bincount(group, self.counts * self.upper) / counts
        return Links(self.transmitter[firsts], design, upper - (self.upper - self.lower)[firsts], upper, counts)


def _shape_keys(logarithms: Floats, angles: Floats, floors: Floats) -> Integers:
    """Equal for sight lines that are alike."""
    keys = (logarithms / _POOLED_LOG_DISTANCE).astype(np.int64)
    for bins in ((angles / _POOLED_RADIANS).astype(np.int64), floors.round().astype(np.int64)):
        keys = keys * (bins.max() + 1) + bins
    return keys


def _groups(keys: Integers, levels: Floats, silent: Flags) -> tuple[Integers, Integers]:
    """A member of each group of links that are alike, and each link's group."""
    bins = ((levels - levels.min()) / _POOLED_DB + 0.5).astype(np.int64)
    distinct, group = np.unique((keys * (bins.max() + 1) + bins) * 2 + silent, return_inverse=True)
    members = np.empty(len(distinct), np.intp)
    members[group] = np.arange(len(group))
    return members, group


def links_of(survey: Survey, transmitters: Transmitters) -> Links:
    """Every transmitter needs a position. Whole-numbered readings are bins of 1 dB, and others are exact."""
    survey = survey.take(np.flatnonzero(np.isfinite(survey.readings).any(axis=1)))
    count = len(transmitters.powers)
    silent = np.isnan(survey.readings)
    values = np.where(silent, np.fmin.reduce(survey.readings, axis=1, keepdims=True), survey.readings)
    half_bin = 0.5 if (values == values.round()).all() else 0.0
    spots, spot = np.unique(survey.points, axis=0, return_inverse=True)
    distances, angles, floors = sight_lines(transmitters, spots)
    logarithms = np.log(distances)
    keys = _shape_keys(logarithms, angles, floors) * count + np.arange(count)
    levels = (values - transmitters.powers).ravel()
    members, group = _groups(keys[spot].ravel(), levels, silent.ravel())
    counts = np.bincount(group).astype(float)
    design = np.zeros((len(counts), len(_TERMS)))
    design[:, 0] = 1
    for column, term in enumerate((logarithms, angles * logarithms, -floors), 1):
        if term.any():
            design[:, column] = np.bincount(group, term[spot].ravel()) / counts
    level = np.bincount(group, levels) / counts
    is_heard = ~silent.ravel()[members]
    lower = np.where(is_heard, level - half_bin, -np.inf)
    return Links(members % count, design, lower, level + half_bin * is_heard, counts)


def _coefficients(model: Propagation) -> Floats:
    return np.append(model.coefficients, model.floor_loss)


def _weakness(links: Links, model: Propagation) -> tuple[Floats, float]:
    """For each link, the chance that it was not absent; and what absence adds to the weighted log-likelihood."""
    silent, present = links.silent, np.ones(len(links.counts))
    if model.absent == 0:
        return present, 0.0
    means = links.design[silent] @ _coefficients(model)
    log_weak = interval_moments(-np.inf, links.upper[silent], means, model.sigma)[0]
    weak = (1 - model.absent) * np.exp(log_weak)
    present[silent] = np.maximum(weak / (weak + model.absent), _LEAST_WEIGHT)
    of_silent = links.counts[silent] @ (np.log(weak + model.absent) - present[silent] * log_weak)
    return present, float(of_silent + links.counts[~silent].sum() * np.log1p(-model.absent))


class _PropagationEm:
    """Each pass weighs the silences by their chance of being weak, then makes one pass of censored regression."""

    objective_name = "Log-likelihood"

    def __init__(self, links: Links, start: Propagation, progress: Progress) -> None:
        self._links = links.take(links.telling)
        self._start = start
        self._progress = progress
        self._unsettled_loss = _OPAQUE_FLOOR_DB if links.floors_are_opaque else 0.0
        self._terms = _terms(links)
        self._design = np.asfortranarray(self._links.design[:, self._terms])

    def start(self, index: int, random: np.random.Generator) -> Propagation:
        return self._start

    def one_pass(self, parameters: Propagation) -> Pass[Propagation]:
        links = self._links
        present, extra = _weakness(links, parameters)
        readings = prepare_readings(self._design, links.lower, links.upper, present * links.counts)
        estimate = Estimate(_coefficients(parameters)[self._terms], parameters.sigma)
        step = CensoredRegression(readings, self._progress, leaps=False).one_pass(estimate)
        absent = float(links.counts @ (1 - present) / links.counts.sum())
        total = step.log_likelihood + extra
        return Pass(parameters, total, total, _model(step.improved, self._terms, absent, self._unsettled_loss))

    def to_vector(self, parameters: Propagation) -> Floats:
        return np.append(_coefficients(parameters) * _VECTOR_SCALES, [parameters.sigma, np.sqrt(parameters.absent)])

    def from_vector(self, vector: Floats) -> Propagation | None:
        *coefficients, floor_loss = vector[:-2] / _VECTOR_SCALES
        sigma, root = vector[-2:]
        return Propagation(np.array(coefficients), sigma, root**2, floor_loss) if sigma > 0 and 0 <= root < 1 else None


def _terms(links: Links) -> Flags:
    """Those that the readings can settle."""
    heard = links.design[~links.silent]
    return np.array([True, True, heard[:, 2].any(), (heard[:, 3] != heard[:1, 3]).any()])


def _model(estimate: Estimate, terms: Flags, absent: float, unsettled_loss: float = 0.0) -> Propagation:
    coefficients = np.array([0, 0, 0, unsettled_loss])
    coefficients[terms] = estimate.coefficients
    return Propagation(coefficients[:3], estimate.sigma, absent, float(coefficients[3]))


def _fit_weighted(links: Links, weights: Floats, absent: float, progress: Progress) -> Propagation:
    terms = _terms(links)
    names = list(compress(_TERMS, terms))
    options = EmOptions(tolerance=1e-3)
    fit = fit_censored(links.design[:, terms], links.lower, links.upper, options, progress.inner(), weights, names)
    return _model(fit.estimate, terms, absent)


def fit_heard_only(links: Links, progress: Progress) -> Propagation:
    """What dropping the silences gives: too strong a signal far away, if they are weak ones."""
    heard = links.take(~links.silent)
    if len(heard.counts) < 4:
        raise NoUniqueFitError("Too few readings were heard.")
    return _fit_weighted(heard, heard.counts, 1.0, progress)


def fit_propagation(
    links: Links, silence: Silence, options: EmOptions, progress: Progress, start: Propagation | None = None
) -> EmFit[Propagation]:
    """Without a `start`, from the heard readings alone. Raises `NoUniqueFitError` if they do not settle the model."""
    from_heard = fit_heard_only(links, progress)
    if silence == "absent":
        links = links.take(~links.silent)
    absent = links.counts[links.silent].sum() / links.counts.sum() / 10 if silence == "auto" else 0.0
    return run_em(_PropagationEm(links, start or replace(from_heard, absent=absent), progress), options, progress)


def fit_each(links: Links, shared: Propagation, count: int, progress: Progress) -> list[Propagation | None]:
    """Each transmitter's own fit, with silences weighed as in the `shared` one; None where there is too little."""
    if shared.absent == 1:
        links = links.take(~links.silent)
    weights = links.counts * (1 if shared.absent == 1 else _weakness(links, shared)[0])
    fits: list[Propagation | None] = []
    for transmitter in range(count):
        progress.check()
        rows = links.transmitter == transmitter
        rows[rows] = links.take(rows).telling
        own = links.take(rows)
        try:
            enough = len(np.unique(own.design[~own.silent, 1])) >= 5
            fits.append(_fit_weighted(own, weights[rows], shared.absent, progress) if enough else None)
        except NoUniqueFitError:
            fits.append(None)
    return fits
