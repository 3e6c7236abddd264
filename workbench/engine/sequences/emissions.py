"""What a hidden state gives off. Values have shape (columns, steps), and weights and log densities (states, steps)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from scipy import special

from workbench.arrays import Flags, Floats, Integers
from workbench.checks import Checked, check_shapes
from workbench.engine.kernel import summing_kernel
from workbench.engine.sequences.distributions import logarithm, normalised
from workbench.engine.sequences.scales import Scales, covariance_from_vector, covariance_to_vector, floored_covariance

_LEAST_WEIGHT = 1e-12
_LEAST_RATE = 1e-12


@dataclass(frozen=True, eq=False)
class Gaussian(Checked):
    """Columns that are independent given the state. Both arrays have shape (states, columns).

    Every family has these methods. `statistics` add up over pieces of the data, and `improved` makes the M-step from
    them, saying whether a variance sits at its floor. `typical` gives weighted values with the family's own statistics.
    """

    means: Floats
    variances: Floats

    def check(self) -> None:
        check_shapes((self.means, "n columns"), (self.variances, "n columns"))

    @property
    def parameter_count(self) -> int:
        return 2 * self.means.size

    def log_densities(self, values: Floats) -> Floats:
        constants = -0.5 * np.log(2 * np.pi * self.variances)
        return _quadratic(values, self.means, constants, np.zeros_like(constants), -0.5 / self.variances)

    def statistics(self, values: Floats, weights: Floats) -> Floats:
        return _moments(values, weights, self.means)

    def improved(self, statistics: Floats, scales: Scales) -> tuple["Gaussian", bool]:
        shift, square = statistics[1:] / np.maximum(statistics[0], _LEAST_WEIGHT)
        seen = statistics[0] > _LEAST_WEIGHT
        variances = np.where(seen, square - shift**2, self.variances)
        at_floor = bool((variances <= scales.floors).any())
        return Gaussian(self.means + shift * seen, np.maximum(variances, scales.floors)), at_floor

    def typical(self) -> tuple[Floats, Floats]:
        return _sigma_points(self.means, np.sqrt(self.variances)[:, None] * np.eye(self.means.shape[1]))

    def to_vector(self, scales: Scales) -> Floats:
        return np.append(_placed(self.means, scales), np.log(self.variances / scales.spreads**2) / 2)

    def from_vector(self, vector: Floats, scales: Scales) -> "Gaussian":
        places, sizes = vector.reshape(2, *self.means.shape)
        return Gaussian(_unplaced(places, scales), np.maximum(np.exp(2 * sizes) * scales.spreads**2, scales.floors))

    def take(self, states: Integers) -> "Gaussian":
        return Gaussian(self.means[states], self.variances[states])

    def draw(self, path: Integers, random: np.random.Generator) -> Floats:
        return random.normal(self.means[path], np.sqrt(self.variances)[path]).T


@dataclass(frozen=True, eq=False)
class FullGaussian(Checked):
    """Correlated columns. A step with some cells missing counts through those that it has."""

    means: Floats
    covariances: Floats

    def check(self) -> None:
        check_shapes((self.means, "n columns"), (self.covariances, "n columns columns"))

    @property
    def variances(self) -> Floats:
        return np.diagonal(self.covariances, axis1=1, axis2=2)

    @property
    def parameter_count(self) -> int:
        return self.means.size * (self.means.shape[1] + 3) // 2

    def log_densities(self, values: Floats) -> Floats:
        densities = np.zeros((len(self.means), values.shape[1]))
        for seen, steps, block in _by_pattern(values):
            roots = np.linalg.cholesky(self.covariances[:, seen][:, :, seen])
            for state, whitening in enumerate(np.linalg.inv(roots)):
                scores = whitening @ (block - self.means[state, seen, None])
                constant = np.log(np.diag(whitening) / np.sqrt(2 * np.pi)).sum()
                densities[state, steps] = constant - 0.5 * np.einsum("ij,ij->j", scores, scores)
        return densities

    def statistics(self, values: Floats, weights: Floats) -> Floats:
        """For each state, the expected sum of z z' where z is 1 followed by the deviations from its mean."""
        sums = np.zeros((len(self.means), len(values) + 1, len(values) + 1))
        for seen, steps, block in _by_pattern(values):
            for state, covariance in enumerate(self.covariances):
                deviations, shares = block - self.means[state, seen, None], weights[state, steps]
                weighted, total, regression = deviations * shares, shares.sum(), np.eye(len(seen))[:, seen]
                regression[~seen] = np.linalg.solve(covariance[seen][:, seen], covariance[seen][:, ~seen]).T
                unexplained = covariance - regression @ covariance[seen]
                sums[state, 0, 0] += total
                sums[state, 0, 1:] += regression @ weighted.sum(axis=1)
                sums[state, 1:, 1:] += regression @ (weighted @ deviations.T) @ regression.T + total * unexplained
        return sums

    def improved(self, statistics: Floats, scales: Scales) -> tuple["FullGaussian", bool]:
        means, covariances, at_floor = self.means.copy(), self.covariances.copy(), False
        for state in np.flatnonzero(statistics[:, 0, 0] > _LEAST_WEIGHT):
            moments = statistics[state] / statistics[state, 0, 0]
            scatter = moments[1:, 1:] - np.outer(moments[0, 1:], moments[0, 1:])
            means[state] += moments[0, 1:]
            covariances[state], raised = floored_covariance((scatter + scatter.T) / 2, scales.floors)
            at_floor |= raised
        return FullGaussian(means, covariances), at_floor

    def typical(self) -> tuple[Floats, Floats]:
        return _sigma_points(self.means, np.linalg.cholesky(self.covariances).mT.astype(float))

    def to_vector(self, scales: Scales) -> Floats:
        shapes = [covariance_to_vector(covariance, scales.spreads) for covariance in self.covariances]
        return np.append(_placed(self.means, scales), shapes)

    def from_vector(self, vector: Floats, scales: Scales) -> "FullGaussian":
        places, shapes = (part.reshape(len(self.means), -1) for part in np.split(vector, [self.means.size]))
        covariances = (covariance_from_vector(shape, scales.spreads) for shape in shapes)
        floored = [floored_covariance(covariance, scales.floors)[0] for covariance in covariances]
        return FullGaussian(_unplaced(places, scales), np.array(floored))

    def take(self, states: Integers) -> "FullGaussian":
        return FullGaussian(self.means[states], self.covariances[states])

    def draw(self, path: Integers, random: np.random.Generator) -> Floats:
        values = random.standard_normal((len(path), self.means.shape[1]))
        for state, root in enumerate(np.linalg.cholesky(self.covariances)):
            values[path == state] = self.means[state] + values[path == state] @ root.T
        return values.T


@dataclass(frozen=True, eq=False)
class Poisson:
    """Counts. The log densities leave out the factorials, which no parameter affects: see `constant_term`."""

    means: Floats

    @property
    def parameter_count(self) -> int:
        return self.means.size

    def log_densities(self, values: Floats) -> Floats:
        zeros = np.zeros_like(self.means)
        return _quadratic(values, zeros, -self.means, np.log(self.means), zeros)

    def statistics(self, values: Floats, weights: Floats) -> Floats:
        return _moments(values, weights, np.zeros_like(self.means))

    def improved(self, statistics: Floats, scales: Scales) -> tuple["Poisson", bool]:
        means = np.divide(statistics[1], statistics[0], out=self.means.copy(), where=statistics[0] > _LEAST_WEIGHT)
        return Poisson(np.maximum(means, _LEAST_RATE)), False

    def typical(self) -> tuple[Floats, Floats]:
        return self.means.T.copy(), np.eye(len(self.means))

    def to_vector(self, scales: Scales) -> Floats:
        return np.arcsinh(np.sqrt(self.means)).ravel()

    def from_vector(self, vector: Floats, scales: Scales) -> "Poisson":
        return Poisson(np.maximum(np.sinh(vector.reshape(self.means.shape)) ** 2, _LEAST_RATE))

    def take(self, states: Integers) -> "Poisson":
        return Poisson(self.means[states])

    def draw(self, path: Integers, random: np.random.Generator) -> Floats:
        return random.poisson(self.means[path]).T.astype(float)


@dataclass(frozen=True, eq=False)
class Categorical(Checked):
    """`probabilities` has shape (states, columns, categories), with zeros past a column's last category."""

    probabilities: Floats

    def check(self) -> None:
        check_shapes((self.probabilities, "n columns categories"))

    @property
    def means(self) -> Floats:
        """The mean category number, which gives the states an order."""
        return self.probabilities @ np.arange(self.probabilities.shape[2])

    @property
    def parameter_count(self) -> int:
        return int(np.count_nonzero(self.probabilities)) - self.means.size

    def log_densities(self, values: Floats) -> Floats:
        return _looked_up(values, logarithm(self.probabilities))

    def statistics(self, values: Floats, weights: Floats) -> Floats:
        return _tallies(values, weights, self.probabilities.shape[2])

    def improved(self, statistics: Floats, scales: Scales) -> tuple["Categorical", bool]:
        return Categorical(normalised(statistics, self.probabilities)), False

    def typical(self) -> tuple[Floats, Floats]:
        states, columns, categories = self.probabilities.shape
        values = np.where(np.eye(columns, dtype=bool)[:, :, None], np.arange(categories), np.nan)
        return values.reshape(columns, -1), self.probabilities.reshape(states, -1)

    def to_vector(self, scales: Scales) -> Floats:
        return np.sqrt(self.probabilities).ravel()

    def from_vector(self, vector: Floats, scales: Scales) -> "Categorical":
        return Categorical(normalised(vector.reshape(self.probabilities.shape) ** 2, self.probabilities))

    def take(self, states: Integers) -> "Categorical":
        return Categorical(self.probabilities[states])

    def draw(self, path: Integers, random: np.random.Generator) -> Floats:
        values = np.empty((self.probabilities.shape[1], len(path)))
        for state, column in np.ndindex(self.probabilities.shape[:2]):
            chances, steps = self.probabilities[state, column], np.flatnonzero(path == state)
            values[column, steps] = random.choice(len(chances), len(steps), p=chances)
        return values


Emission: TypeAlias = Gaussian | FullGaussian | Poisson | Categorical


def constant_term(emission: Emission, values: Floats) -> float:
    """The part of the log-likelihood that `log_densities` leaves out."""
    return -float(np.nansum(special.gammaln(values + 1))) if isinstance(emission, Poisson) else 0.0


def _placed(means: Floats, scales: Scales) -> Floats:
    """Compressed, so that a state on a far outlier does not make every other move look small."""
    return np.arcsinh((means - scales.centres) / scales.spreads)


def _unplaced(places: Floats, scales: Scales) -> Floats:
    return np.sinh(places) * scales.spreads + scales.centres


def _sigma_points(means: Floats, directions: Floats) -> tuple[Floats, Floats]:
    states, columns = means.shape
    points = means[:, None] + np.sqrt(columns) * np.concatenate([directions, -directions], axis=1)
    return points.reshape(-1, columns).T.copy(), np.repeat(np.eye(states), 2 * columns, axis=1) / (2 * columns)


def gap_patterns(values: Floats) -> tuple[Flags, Integers]:
    """The distinct sets of columns that are present, shape (patterns, columns), and each step's pattern."""
    keys, bits = np.zeros(values.shape[1], dtype=np.int64), 1 << np.arange(len(values))
    for bit, column in zip(bits, values, strict=True):
        keys += bit * ~np.isnan(column)
    distinct = np.unique(keys)
    return distinct[:, None] & bits > 0, np.searchsorted(distinct, keys)


def _by_pattern(values: Floats) -> Iterator[tuple[Flags, Integers | slice, Floats]]:
    if not np.isnan(values).any():
        yield np.ones(len(values), dtype=bool), slice(None), values
        return
    patterns, of_step = gap_patterns(values)
    for index, seen in enumerate(patterns):
        if seen.any():
            steps = np.flatnonzero(of_step == index)
            yield seen, steps, values[seen].take(steps, axis=1)


@summing_kernel
def _quadratic(values: Floats, centres: Floats, constants: Floats, slopes: Floats, curvatures: Floats) -> Floats:
    densities = np.empty((len(centres), values.shape[1]))
    for state in range(len(centres)):
        for column in range(len(values)):
            centre, constant = centres[state, column], constants[state, column]
            slope, curvature = slopes[state, column], curvatures[state, column]
            for step in range(values.shape[1]):
                offset = values[column, step] - centre
                term = constant + offset * (slope + offset * curvature)
                densities[state, step] = (densities[state, step] if column else 0.0) + (
                    term if offset == offset else 0.0
                )
    return densities


@summing_kernel
def _moments(values: Floats, weights: Floats, centres: Floats) -> Floats:
    moments = np.empty((3, len(weights), len(values)))
    for state in range(len(weights)):
        for column in range(len(values)):
            centre, total, first, second = centres[state, column], 0.0, 0.0, 0.0
            for step in range(values.shape[1]):
                offset, weight = values[column, step] - centre, weights[state, step]
                total += weight if offset == offset else 0.0
                offset = offset if offset == offset else 0.0
                first += weight * offset
                second += weight * offset * offset
            moments[0, state, column], moments[1, state, column], moments[2, state, column] = total, first, second
    return moments


@summing_kernel
def _looked_up(values: Floats, tables: Floats) -> Floats:
    densities = np.zeros((len(tables), values.shape[1]))
    for state in range(len(tables)):
        for column in range(len(values)):
            for step in range(values.shape[1]):
                if values[column, step] >= 0:
                    densities[state, step] += tables[state, column, np.uint32(values[column, step])]
    return densities


@summing_kernel
def _tallies(values: Floats, weights: Floats, categories: int) -> Floats:
    tallies = np.zeros((len(weights), len(values), categories))
    for state in range(len(weights)):
        for column in range(len(values)):
            for step in range(values.shape[1]):
                if values[column, step] >= 0:
                    tallies[state, column, np.uint32(values[column, step])] += weights[state, step]
    return tallies
