"""Learns the free entries of a linear-Gaussian model, for the EM driver."""

import numpy as np

from workbench.arrays import Floats
from workbench.engine.em import Pass
from workbench.engine.sequences.kalman import KalmanSmoother, LinearGaussian, Sums
from workbench.engine.sequences.kalman_equation import Equation
from workbench.engine.sequences.kalman_scoring import best_step, gradient, information
from workbench.engine.sequences.plausible import plausible_points, representatives

_FARTHEST_COORDINATE = 100
_MOST_SCORED_PARAMETERS = 150
_NUDGE = 1e-6
_LONGEST_FALL, _LONGEST_MOVE = 1.5, 0.5
_NEGLIGIBLE_GAIN = 1e-8
_MOST_GROWTH = 1e4
"""Of the state between two readings. Its variance then grows by half of the digits that a float holds."""
_LEAST_SIZE = 1e-20
_PRIOR_SIZE = 3.0
_PRIOR_SPREAD = 0.5
"""How large a standard deviation could be, and how far off any other coordinate, both in their natural units."""


class KalmanLearning:
    """`constant` is added to the log-likelihood. With `accelerate`, a scoring step replaces EM's if it climbs well."""

    objective_name = "Log-likelihood"

    def __init__(
        self,
        smoother: KalmanSmoother,
        state: Equation,
        observation: Equation,
        constant: float,
        accelerate: bool,
        first: LinearGaussian | None = None,
    ) -> None:
        self._smoother, self._state, self._observation, self._constant = smoother, state, observation, constant
        self._first = first or LinearGaussian(
            state.coefficients, observation.coefficients, state.covariance, observation.covariance
        )
        self._cuts = np.cumsum([len(vector) for vector in self._vectors(self._first)])[:-1]
        self._logarithmic = np.append(state.logarithmic(), observation.logarithmic())
        self._scores = accelerate and 0 < len(self._logarithmic) <= _MOST_SCORED_PARAMETERS
        self._filtered: tuple[LinearGaussian, float] | None = None

    def start(self, index: int, random: np.random.Generator) -> LinearGaussian:
        if index == 0:
            return self._first
        vectors = []
        for part in (self._state, self._observation):
            coefficients, *noises = part.to_vectors(part.coefficients, part.covariance)
            vectors.append(coefficients * random.uniform(0.3, 1.0) + random.normal(0, 0.1, len(coefficients)))
            vectors += [noise + random.normal(-0.5, 1.5, len(noise)) / np.sqrt(len(noise)) for noise in noises]
        return self.from_vector(np.concatenate(vectors)) or self._first

    def one_pass(self, model: LinearGaussian) -> Pass[LinearGaussian]:
        log_likelihood = self._filter(model)
        (moves, readings), self._filtered = self._smoother.smooth(model), None
        if not np.isfinite(log_likelihood + moves.regressors.sum() + readings.regressors.sum()):
            return Pass(model, -np.inf, -np.inf, model)
        improved = self._scored(model, log_likelihood, moves, readings) if self._scores else None
        if improved is None:
            transition, state_noise = self._state.improved(*model.matrices[::2], moves)
            observation, noise = self._observation.improved(*model.matrices[1::2], readings)
            if self._explodes(transition):
                transition = model.transition
            improved = LinearGaussian(transition, observation, state_noise, noise)
        return Pass(model, log_likelihood, log_likelihood, improved)

    def _filter(self, model: LinearGaussian) -> float:
        """The filter that tested a scoring step is also the first half of the next pass."""
        if self._filtered is None or self._filtered[0] is not model:
            self._filtered = (model, self._smoother.filter(model) + self._constant)
        return self._filtered[1]

    def _scored(self, model: LinearGaussian, height: float, moves: Sums, readings: Sums) -> LinearGaussian | None:
        """Steps are linear in the variances, so a needless one falls quickly and one that is needed can come back."""
        here, logarithmic = self.to_vector(model), self._logarithmic
        base, *nudged = map(self._model_at, here + _NUDGE * np.eye(len(here) + 1, len(here), -1))
        slope = gradient(moves, readings, base, nudged) / _NUDGE
        try:
            curvature = readings.count * information(base, nudged, self._smoother.typical_length) / _NUDGE**2
            room = self.to_vector(self._model_at(here - _LONGEST_FALL * logarithmic)) - here
            step = best_step(slope, curvature, np.where(logarithmic, np.minimum(0, np.expm1(2 * room) / 2), -np.inf))
        except np.linalg.LinAlgError:
            return None
        if 0 <= slope @ step < _NEGLIGIBLE_GAIN:
            return model
        step /= max(1, np.abs(step[~logarithmic]).max(initial=0) / _LONGEST_MOVE)
        for part in (step, step / 2, step / 5):
            candidate = self.from_vector(here + np.where(logarithmic, np.log1p(2 * part * logarithmic) / 2, part))
            if candidate is not None and self._filter(candidate) - height > 0.2 * slope @ part > 0:
                return candidate
        return None

    def _vectors(self, model: LinearGaussian) -> list[Floats]:
        return [*self._state.to_vectors(*model.matrices[::2]), *self._observation.to_vectors(*model.matrices[1::2])]

    def to_vector(self, model: LinearGaussian) -> Floats:
        return np.concatenate(self._vectors(model))

    def from_vector(self, vector: Floats) -> LinearGaussian | None:
        if not np.abs(vector).max(initial=0) < _FARTHEST_COORDINATE:
            return None
        model = self._model_at(vector)
        return None if self._explodes(model.transition) else model

    def _explodes(self, transition: Floats) -> bool:
        """Across a gap, such a transition widens the state until the filter's update is all rounding."""
        if not self._state.learned.any():
            return False
        if not np.isfinite(transition).all():
            return True
        growth = np.abs(np.linalg.eigvals(transition)).max()
        return bool(growth > _MOST_GROWTH ** (1 / self._smoother.longest_stride))

    def plausible_models(self, best: LinearGaussian) -> list[LinearGaussian]:
        """A few that stand equally for all that the data allows."""
        is_size = self._logarithmic
        if not len(is_size):
            return []

        def model_at(point: Floats) -> LinearGaussian | None:
            return self.from_vector(np.where(is_size, np.log(np.abs(point) + _LEAST_SIZE), point))

        def log_likelihood(point: Floats) -> float:
            return -np.inf if (model := model_at(point)) is None else self._smoother.filter(model)

        vector = self.to_vector(best)
        centre = np.where(is_size, np.exp(vector), vector)
        prior_sds = np.where(is_size, np.maximum(_PRIOR_SIZE, 2 * centre), _PRIOR_SPREAD)
        points, shares = plausible_points(log_likelihood, centre, prior_sds, is_size)
        return [model for point in representatives(points, shares) if (model := model_at(point))]

    def _model_at(self, vector: Floats) -> LinearGaussian:
        vectors, cut = np.split(vector, self._cuts), 1 + len(self._state.blocks)
        transition, state_noise = self._state.from_vectors(vectors[:cut])
        observation, noise = self._observation.from_vectors(vectors[cut:])
        return LinearGaussian(transition, observation, state_noise, noise)
