"""The Kalman filter and the Rauch-Tung-Striebel smoother, with gaps in any column.

The model is x[t+1] = A x[t] + N(0, Q) and y[t] = C x[t] + N(0, R).
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from workbench.arrays import Flags, Floats, Integers
from workbench.checks import Checked, check_shapes
from workbench.engine.kernel import inlined, kernel
from workbench.engine.parallel import spans
from workbench.engine.progress import Progress
from workbench.engine.sequences.emissions import gap_patterns

_PIECE_WORK = 2_000_000
_SINGULAR = 1e-14
_LOG_TWO_PI = math.log(2 * math.pi)


@dataclass(frozen=True, eq=False)
class LinearGaussian(Checked):
    """A, C, Q and R."""

    transition: Floats
    observation: Floats
    state_covariance: Floats
    observation_covariance: Floats

    def check(self) -> None:
        check_shapes(
            (self.transition, "n n"),
            (self.observation, "m n"),
            (self.state_covariance, "n n"),
            (self.observation_covariance, "m m"),
        )

    @property
    def matrices(self) -> tuple[Floats, Floats, Floats, Floats]:
        return self.transition, self.observation, self.state_covariance, self.observation_covariance


class Moments(NamedTuple):
    means: Floats
    variances: Floats


@dataclass(frozen=True, eq=False)
class Sums:
    """What the M-step needs from one equation, y = B x + noise of covariance Σ, over `count` steps.

    With u = Σ⁻¹ noise and all expectations given the data: `found` is the sum of E[u] E[u]', `usual` is what that would
    be on average if the model were right, `pull` is the sum of E[u x'], and `regressors` that of E[x x'].
    """

    count: int
    found: Floats
    usual: Floats
    pull: Floats
    regressors: Floats


class KalmanSmoother:
    """Sequence i begins from N(first_means[i], diag(first_variances)). `values` has shape (columns, steps).

    `means` and `covariances` hold each step's state: filtered after `filter`, and smoothed after `smooth`.
    `surprises` holds each step's squared innovation, in units of its covariance.
    """

    def __init__(
        self, values: Floats, opens: Flags, first_means: Floats, first_variances: Floats, progress: Progress
    ) -> None:
        self._values, self._opens, self._progress = np.ascontiguousarray(values.T), opens, progress
        self._first_means, self._first_variances = np.ascontiguousarray(first_means), first_variances
        self._patterns, self._pattern_of_step = gap_patterns(values)
        self._pattern_counts = np.bincount(self._pattern_of_step)
        steps, size = len(opens), len(first_variances)
        self.means, self.covariances = np.empty((steps, size)), np.empty((steps, size, size))
        self.surprises = np.empty(steps)
        self._pieces = spans(steps, _PIECE_WORK // (size + len(values)) ** 2)
        self.typical_length = max(2.0, steps / len(first_means))
        self._moves = steps - len(first_means)
        self.longest_stride = int(np.diff(np.flatnonzero(~np.isnan(values).all(axis=0)), append=steps).max(initial=1))

    def filter(self, model: LinearGaussian) -> float:
        """Returns the log-likelihood."""
        self.means[self._opens] = self._first_means
        log_likelihood = 0.0
        for first, stop in self._pieces:
            self._progress.check()
            log_likelihood += _filter(
                *model.matrices, self._values, self._opens, self._first_variances,
                self.means, self.covariances, self.surprises, first, stop,
            )  # fmt: skip
        return log_likelihood

    def smooth(self, model: LinearGaussian) -> tuple[Sums, Sums]:
        """Follows `filter`. Returns the sums of the state equation and of the observation equation."""
        columns, size = model.observation.shape
        moves = np.zeros((4, size, size))
        products = np.zeros((len(self._patterns), columns + size, columns + size))
        doubts = np.zeros((len(self._patterns), size, size))
        for first, stop in reversed(self._pieces):
            self._progress.check()
            _smooth(
                *model.matrices[:3], self._values, self._opens, self._pattern_of_step,
                self.means, self.covariances, moves, products, doubts, first, stop,
            )  # fmt: skip
        return Sums(self._moves, *moves), self._observation_sums(model, products, doubts)

    def _observation_sums(self, model: LinearGaussian, products: Floats, doubts: Floats) -> Sums:
        observation, columns = model.observation, len(model.observation)
        both_seen = self._patterns[:, :, None] & self._patterns[:, None, :]
        precisions = np.linalg.inv(np.where(both_seen, model.observation_covariance, np.eye(columns))) * both_seen
        any_seen = self._patterns.any(axis=1)
        explained = precisions @ observation @ doubts @ observation.T @ precisions
        return Sums(
            int(self._pattern_counts[any_seen].sum()),
            (precisions @ products[:, :columns, :columns] @ precisions).sum(axis=0),
            (self._pattern_counts[:, None, None] * precisions - explained).sum(axis=0),
            (precisions @ (products[:, :columns, columns:] - observation @ doubts)).sum(axis=0),
            (products[:, columns:, columns:] + doubts)[any_seen].sum(axis=0),
        )


def forecast(model: LinearGaussian, means: Floats, covariances: Floats, horizon: int) -> Moments:
    """From each sequence's last state, the means and variances of its next values: (sequences × horizon, columns)."""
    transition, observation, state_noise, observation_noise = model.matrices
    expected, variances = np.empty((2, len(means), horizon, len(observation)))
    for step in range(horizon):
        means, covariances = means @ transition.T, transition @ covariances @ transition.T + state_noise
        expected[:, step], variances[:, step] = as_observed(model, means, covariances)
    variances += np.diag(observation_noise)
    return Moments(expected.reshape(-1, len(observation)), variances.reshape(-1, len(observation)))


def as_observed(model: LinearGaussian, means: Floats, covariances: Floats) -> Moments:
    """The mean and variance of C x in each column, without the observation noise."""
    weights = model.observation[:, :, None] * model.observation[:, None, :]
    variances = covariances.reshape(len(means), -1) @ weights.reshape(len(weights), -1).T
    return Moments(means @ model.observation.T, np.maximum(variances, 0, out=variances))


def warm_up() -> None:
    model = LinearGaussian(*np.ones((4, 1, 1)))
    smoother = KalmanSmoother(np.zeros((1, 2)), np.array([True, False]), np.zeros((1, 1)), np.ones(1), Progress())
    smoother.filter(model)
    smoother.smooth(model)


@inlined
def _factor(matrix: Floats, size: int) -> None:
    """L D L' in place: L below the diagonal and 1/D on it, with 0 for a direction that has no variance."""
    for row in range(size):
        left = matrix[row, row]
        for column in range(row):
            entry = matrix[row, column]
            for inner in range(column):
                entry -= matrix[inner, row] * matrix[column, inner]
            matrix[column, row], matrix[row, column] = entry, entry * matrix[column, column]
            left -= entry * matrix[row, column]
        matrix[row, row] = 1 / left if left > _SINGULAR * matrix[row, row] else 0.0


@inlined
def _solve(factor: Floats, size: int, rows: Floats, count: int) -> None:
    """Multiplies the first `count` rows by the inverse of the factored matrix."""
    for row in range(count):
        for index in range(size):
            for inner in range(index):
                rows[row, index] -= factor[index, inner] * rows[row, inner]
        for done in range(size):
            index = size - 1 - done
            rows[row, index] *= factor[index, index]
            for inner in range(index + 1, size):
                rows[row, index] -= factor[inner, index] * rows[row, inner]


@inlined
def _predict(
    transition: Floats, noise: Floats, means: Floats, covariances: Floats, step: int, size: int,
    mean: Floats, covariance: Floats, cross: Floats,
) -> None:  # fmt: skip
    """The state after `step`, and `cross` = P A', its covariance with the state at `step`."""
    for row in range(size):
        total = 0.0
        for column in range(size):
            total += transition[row, column] * means[step, column]
            entry = 0.0
            for inner in range(size):
                entry += covariances[step, row, inner] * transition[column, inner]
            cross[row, column] = entry
        mean[row] = total
    for row in range(size):
        for column in range(row + 1):
            entry = noise[row, column]
            for inner in range(size):
                entry += transition[row, inner] * cross[inner, column]
            covariance[row, column] = covariance[column, row] = entry


@kernel
def _filter(
    transition: Floats, observation: Floats, state_noise: Floats, observation_noise: Floats,
    values: Floats, opens: Flags, first_variances: Floats,
    means: Floats, covariances: Floats, surprises: Floats, first: int, stop: int,
) -> float:  # fmt: skip
    """A missing cell is given no link to the state or to other cells, a variance of 1 and an innovation of 0."""
    columns, size = observation.shape
    mean, covariance, cross = np.empty(size), np.empty((size, size)), np.empty((size, size))
    spread, links, gains = np.empty((columns, columns)), np.empty((size + 1, columns)), np.empty((size + 1, columns))
    log_likelihood = 0.0
    for step in range(first, stop):
        if opens[step]:
            for row in range(size):
                mean[row] = means[step, row]
                for column in range(size):
                    covariance[row, column] = first_variances[row] if row == column else 0.0
        else:
            _predict(transition, state_noise, means, covariances, step - 1, size, mean, covariance, cross)
        for cell in range(columns):
            innovation = values[step, cell]
            seen = not math.isnan(innovation)
            for row in range(size):
                innovation -= observation[cell, row] * mean[row]
                entry = 0.0
                for inner in range(size):
                    entry += covariance[row, inner] * observation[cell, inner]
                links[row, cell] = gains[row, cell] = entry if seen else 0.0
            links[size, cell] = gains[size, cell] = innovation if seen else 0.0
            for other in range(cell + 1):
                entry = observation_noise[cell, other]
                for inner in range(size):
                    entry += observation[other, inner] * links[inner, cell]
                spread[cell, other] = entry if seen and not math.isnan(values[step, other]) else 1.0 * (cell == other)
            log_likelihood -= 0.5 * _LOG_TWO_PI * seen
        _factor(spread, columns)
        _solve(spread, columns, gains, size + 1)
        surprise = 0.0
        for cell in range(columns):
            surprise += gains[size, cell] * links[size, cell]
            log_likelihood += 0.5 * math.log(spread[cell, cell])
        surprises[step] = surprise
        log_likelihood -= 0.5 * surprise
        for row in range(size):
            entry = mean[row]
            for cell in range(columns):
                entry += gains[row, cell] * links[size, cell]
            means[step, row] = entry
            for column in range(row + 1):
                entry = covariance[row, column]
                for cell in range(columns):
                    entry -= gains[row, cell] * links[column, cell]
                covariances[step, row, column] = covariances[step, column, row] = entry
    return log_likelihood


@kernel
def _smooth(
    transition: Floats, observation: Floats, state_noise: Floats, values: Floats, opens: Flags, patterns: Integers,
    means: Floats, covariances: Floats, moves: Floats, products: Floats, doubts: Floats, first: int, stop: int,
) -> None:  # fmt: skip
    """Adds to `moves` (the arrays of `Sums`) and, by gap pattern, to the sums of z z' and of the state's covariance.

    z is the step's residuals followed by its state.
    """
    columns, size = observation.shape
    mean, predicted, joined = np.empty(size), np.empty((size, size)), np.empty(columns + size)
    gain, narrowing, shared = np.empty((size, size)), np.empty((size + 1, size)), np.empty((size, size))
    cross, usual = np.empty((size, size)), np.empty((size, size))
    for step in range(stop - 1, first - 1, -1):
        if step + 1 < len(opens) and not opens[step + 1]:
            _predict(transition, state_noise, means, covariances, step, size, mean, predicted, cross)
            for row in range(size):
                narrowing[size, row] = means[step + 1, row] - mean[row]
                for column in range(size):
                    narrowing[row, column] = predicted[row, column] - covariances[step + 1, row, column]
                    gain[row, column] = cross[row, column]
            _factor(predicted, size)
            _solve(predicted, size, gain, size)
            _solve(predicted, size, narrowing, size + 1)
            for row in range(size):
                for column in range(size):
                    means[step, row] += cross[row, column] * narrowing[size, column]
                    usual[row, column], entry = narrowing[column, row], 0.0
                    for inner in range(size):
                        entry += covariances[step + 1, row, inner] * gain[column, inner]
                    shared[row, column] = entry - cross[column, row]
            _solve(predicted, size, usual, size)
            for row in range(size):
                for column in range(size):
                    pull = narrowing[size, row] * means[step, column]
                    for inner in range(size):
                        covariances[step, row, column] += gain[row, inner] * shared[inner, column]
                        pull -= narrowing[inner, row] * gain[column, inner]
                    moves[0, row, column] += narrowing[size, row] * narrowing[size, column]
                    moves[1, row, column] += usual[row, column]
                    moves[2, row, column] += pull
                    moves[3, row, column] += covariances[step, row, column] + means[step, row] * means[step, column]
        pattern = patterns[step]
        for cell in range(columns):
            residual = values[step, cell]
            for row in range(size):
                residual -= observation[cell, row] * means[step, row]
            joined[cell] = 0.0 if math.isnan(residual) else residual
        for row in range(size):
            joined[columns + row] = means[step, row]
            for column in range(size):
                doubts[pattern, row, column] += covariances[step, row, column]
        for row in range(columns + size):
            for column in range(columns + size):
                products[pattern, row, column] += joined[row] * joined[column]
