"""Learns a structural model's variances: by Newton's steps where they climb, and otherwise by EM's."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from workbench.arrays import Floats
from workbench.engine.em import Pass
from workbench.engine.parallel import parallel_map
from workbench.engine.progress import Progress
from workbench.engine.sequences.plausible import plausible_points
from workbench.engine.sequences.structural import kernels
from workbench.engine.sequences.structural.filtering import Filter
from workbench.engine.sequences.structural.model import Form, Models, Role, Structural
from workbench.engine.sequences.structural.readings import LEAST_STATE_NOISE, Readings

_FIRST_GUESSES: dict[Role, float] = {
    "noise": 0.4,
    "level": 0.2,
    "slope": 0.002,
    "acceleration": 0.05,
    "drift": 0.001,
    "smooth": 1.0,
    "sharp": 0.2,
}
"""In variances of a step, beside a season of the usual period."""
_USUAL_PERIOD = 12
_POWERS_OF_LENGTH: dict[Role, float] = {"level": -1, "slope": -3, "drift": -1, "smooth": 1}
_PRIOR_SDS: dict[Role, float] = {"noise": 3.0, "level": 3.0, "slope": 0.1, "acceleration": 1.0, "drift": 0.1}
"""How large each standard deviation could be, in those of a step. It matters only for a handful of values."""
_LONGEST_FALL = 0.1
_IDLE_FREEDOM = 0.3
"""A variance that explains less than this many degrees of freedom may fall straight to its floor."""
_NEGLIGIBLE_GAIN = 1e-8
_ROUGH_GAIN = 0.02
_MOST_ROUGH_STEPS = 30


class Fitted(NamedTuple):
    variances: Floats
    log_likelihood: float


class Climber:
    """Improves the variances of one column's model."""

    def __init__(self, filter_: Filter) -> None:
        self.filter = filter_
        readings = filter_.readings
        self._floors = np.full(len(filter_.layout.roles), LEAST_STATE_NOISE * readings.size**2)
        self._floors[0] = readings.noise_floor
        self._filtered: Fitted | None = None

    def floored(self, variances: Floats) -> Floats:
        return np.maximum(variances, self._floors)

    def first_guess(self) -> Floats:
        """Beside a long season the trend begins stiff, or it would follow the season itself."""
        readings = self.filter.readings
        roles = self.filter.layout.roles
        length = max((_USUAL_PERIOD, *self.filter.form.periods)) / _USUAL_PERIOD
        shares = [_FIRST_GUESSES[role] * length ** _POWERS_OF_LENGTH.get(role, 0) for role in roles]
        return self.floored(np.array(shares) * readings.size**2)

    def height(self, variances: Floats) -> float:
        """The filter that tested a step is also the first half of the next."""
        if self._filtered is None or self._filtered.variances is not variances:
            self._filtered = Fitted(variances, self.filter.log_likelihood(variances))
        return self._filtered.log_likelihood

    def improved(self, variances: Floats, by_newton: bool = True, least_gain: float = _NEGLIGIBLE_GAIN) -> Floats:
        """The same object if less than `least_gain` is left to gain."""
        height = self.height(variances)
        found, usual, information = self.filter.gradient()
        if by_newton:
            least = self.floored(variances * (_LONGEST_FALL * (variances * usual > _IDLE_FREEDOM))) - variances
            step = kernels.newton_step(found, usual, information, least)
            gain = (found - usual) @ step / 2
            if gain < least_gain:
                return variances
            for share in (1, 0.5, 0.2, 0.05):
                candidate = self.floored(variances + share * step)
                if self.height(candidate) - height > 0.1 * share * gain:
                    return candidate
            # What is left to gain is lost in the rounding of the filter's sums.
            if gain < _ROUGH_GAIN:
                return variances
        return self.floored(variances * (1 + variances * (found - usual) / self._terms()))

    def _terms(self) -> Floats:
        """How many independent draws there are of each variance."""
        layout = self.filter.layout
        readings = self.filter.readings
        sequences = len(readings.firsts)
        terms = (layout.pushes > 0).sum(axis=1) * (len(readings) - sequences)
        terms += (layout.firsts > 0).sum(axis=1) * sequences
        terms[0] = len(readings.known)
        return terms

    def roughly_best(self, variances: Floats) -> Fitted:
        variances = self.floored(variances)
        for _ in range(_MOST_ROUGH_STEPS):
            last = variances
            variances = self.improved(variances, least_gain=_ROUGH_GAIN)
            if variances is last:
                break
        return Fitted(variances, self.height(variances))


def expected_variances(filter_: Filter, best: Floats) -> Floats:
    """Their mean given the data. It is above the likeliest values where these are doubtful, and never at zero."""
    roles = filter_.layout.roles
    moving = np.array([role in _PRIOR_SDS for role in roles])
    centre = np.sqrt(best[moving])
    priors = filter_.readings.size * np.array([_PRIOR_SDS[role] for role in roles if role in _PRIOR_SDS])

    def log_likelihood(deviations: Floats) -> float:
        variances = best.copy()
        variances[moving] = deviations**2
        return filter_.log_likelihood(variances)

    points, shares = plausible_points(
        log_likelihood, centre, np.maximum(priors, 2 * centre), np.ones(len(centre), bool)
    )
    expected = best.copy()
    expected[moving] = shares @ points**2
    expected[0] = max(expected[0], filter_.readings.noise_floor)
    return expected


class StructuralLearning:
    """Fits each column's model side by side, for the EM driver. Without `firsts`, the first start is a guess."""

    objective_name = "Log-likelihood"

    def __init__(
        self, filters: Sequence[Filter], firsts: Sequence[Floats | None], by_newton: bool, progress: Progress
    ) -> None:
        self._climbers = [Climber(filter_) for filter_ in filters]
        self._firsts = firsts
        self._by_newton = by_newton
        self._progress = progress
        self._settled: dict[int, Fitted] = {}

    def start(self, index: int, random: np.random.Generator) -> Models:
        variances = []
        for climber, first in zip(self._climbers, self._firsts, strict=True):
            guess = climber.first_guess()
            if index:
                guess = guess * np.exp(random.normal(-1, 3, len(guess)))
            variances.append(guess if index or first is None else first)
        return self._models(variances)

    def _models(self, variances: Sequence[Floats]) -> Models:
        pairs = zip(self._climbers, variances, strict=True)
        return tuple(Structural(climber.filter.form, climber.floored(own)) for climber, own in pairs)

    def one_pass(self, models: Models) -> Pass[Models]:
        def climb(column: int) -> tuple[float, Structural]:
            model = models[column]
            if (settled := self._settled.get(column)) and settled.variances is model.variances:
                return settled.log_likelihood, model
            climber = self._climbers[column]
            height = climber.height(model.variances)
            improved = climber.improved(model.variances, self._by_newton)
            if improved is model.variances:
                self._settled[column] = Fitted(improved, height)
            return height, Structural(model.form, improved)

        heights, improved = zip(*parallel_map(climb, range(len(models)), self._progress), strict=True)
        return Pass(models, sum(heights), sum(heights), improved)

    def to_vector(self, models: Models) -> Floats:
        pairs = zip(self._climbers, models, strict=True)
        return np.concatenate([np.sqrt(model.variances) / climber.filter.readings.size for climber, model in pairs])

    def from_vector(self, vector: Floats) -> None:
        """Newton's steps need no leaps, and plain EM is asked for without them."""


def warm_up() -> None:
    filter_ = Filter(Readings(np.array([0.0, 2, 1]), np.array([True, False, False])), Form(), Progress())
    climber = Climber(filter_)
    variances = climber.improved(climber.first_guess())
    filter_.parts(variances)
    filter_.forecasts(variances, np.array([2]), 1)
