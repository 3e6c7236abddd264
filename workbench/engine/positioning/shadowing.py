"""Each transmitter's level: its own path loss plus a Gaussian process for what that leaves."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from workbench.arrays import Array, Floats, Integers
from workbench.engine.kernel import kernel
from workbench.engine.parallel import parallel_map, spans_by_cost
from workbench.engine.positioning.closeness import closeness
from workbench.engine.positioning.path_loss import TERMS, SharedTrend, Sources
from workbench.engine.positioning.survey import Places
from workbench.engine.progress import Progress

_FLOOR_CORRELATION = 0.5
"""Between the residuals at one spot on neighbouring floors."""
_LENGTHS = (0.1, 0.2, 0.4, 0.8, 1.6)
"""As shares of the usual distance to a transmitter."""
_NUGGETS = (0.05, 0.2, 0.45, 0.75)
_FREEDOMS = (0.05, 0.3, 1.0)
_OWN_SLOPE_VARIANCE_DB2 = 9.0
"""With full freedom, a transmitter's slope, floor loss and direction each differ by 3 dB from the shared ones."""
_REPEATS_COUNT_AS = 2
"""A place's scatter is partly in the nugget already, so only half of it is added."""
_PLACES_BEHIND_USUAL_ROUGHNESS = 10
_TUNING_TRANSMITTERS = 12
_TUNING_PLACES = 150
_INVERTED_DIRECTLY = 48
_PAIRS_IN_A_PIECE = 500_000
_POINTS_IN_CACHE = 512


@dataclass(frozen=True)
class Shadowing:
    """Residuals correlate as exp(−distance / `length`). `nugget` is the share of their variance that does not.

    `freedom` scales how far a transmitter's slope and direction may stray from the shared trend.
    """

    length: float
    nugget: float
    freedom: float

    def correlation(self, first: Floats, second: Floats) -> Array:
        return closeness(first, second, self.length, -np.log(_FLOOR_CORRELATION))

    def prior_variances(self, trend: SharedTrend) -> Floats:
        """Of a transmitter's own coefficients, in dB²."""
        return np.array([trend.offset_variance, *[self.freedom * _OWN_SLOPE_VARIANCE_DB2] * (len(TERMS) - 1)])

    def covariance(self, correlation: Array, trend: SharedTrend, scatter: Floats) -> Array:
        """Of the residuals at some places, whose mean levels have the variances `scatter`."""
        covariance = np.float32(trend.variance * (1 - self.nugget)) * correlation
        covariance.flat[:: len(scatter) + 1] += trend.variance * self.nugget + scatter / _REPEATS_COUNT_AS
        return covariance


def tune_shadowing(places: Places, sources: Sources, terms: Array, trend: SharedTrend) -> Shadowing:
    """By marginal likelihood, one setting at a time, on a sample of the transmitters and places."""
    counts = np.count_nonzero(places.heard, axis=0)
    ranked = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    samples = []
    for index in ranked[:: -(-len(ranked) // _TUNING_TRANSMITTERS)]:
        start = max(0, counts[index] - _TUNING_PLACES) // 2
        samples.append((index, np.flatnonzero(places.heard[:, index])[start : start + _TUNING_PLACES]))

    @cache
    def misfit(shadowing: Shadowing) -> float:
        squares = 1e-9
        logarithms = 0.0
        for index, at in samples:
            own = terms[index][:, at].T
            correlation = shadowing.correlation(places.points[at], places.points[at])
            # With the residuals as a last row, the factor's last row holds them whitened.
            bordered = np.zeros((len(at) + 1, len(at) + 1))
            bordered[:-1, :-1] = shadowing.covariance(correlation, trend, places.scatter / places.heard[at, index])
            bordered[:-1, :-1] += (own * shadowing.prior_variances(trend)) @ own.T
            bordered[-1] = np.append(places.levels[at, index] - own @ trend.coefficients, 1e12)
            factor = np.linalg.cholesky(bordered)
            squares += np.square(factor[-1, :-1]).sum()
            logarithms += 2 * np.log(factor.diagonal()[:-1]).sum()
        return sum(len(at) for _, at in samples) * np.log(squares) + logarithms

    lengths = [sources.usual_distance * share for share in _LENGTHS]
    best = min((Shadowing(length, _NUGGETS[1], 1.0) for length in lengths), key=misfit)
    best = min((replace(best, nugget=nugget) for nugget in _NUGGETS), key=misfit)
    best = min((replace(best, length=length) for length in lengths), key=misfit)
    return min((replace(best, freedom=freedom) for freedom in _FREEDOMS), key=misfit)


def _inverse_factor(matrix: Array) -> Array:
    """The inverse of Cholesky's factor, by halves. numpy's is three times as slow, and SciPy's holds the GIL."""
    if len(matrix) <= _INVERTED_DIRECTLY:
        return np.linalg.inv(np.linalg.cholesky(matrix))
    half = len(matrix) // 2
    first = _inverse_factor(matrix[:half, :half])
    below = matrix[half:, :half] @ first.T
    second = _inverse_factor(matrix[half:, half:] - below @ below.T)
    inverse = np.zeros_like(matrix)
    inverse[:half, :half] = first
    inverse[half:, :half] = -second @ (below @ first)
    inverse[half:, half:] = second
    return inverse


@dataclass(frozen=True, eq=False)
class Levels:
    """Each transmitter's `coefficients` (transmitters, TERMS), and how rough its signal is beside the usual one.

    `pulls` (transmitters, places) are the dB that a place adds to a point, times their correlation; 0 if not heard.
    """

    coefficients: Floats
    pulls: Array
    roughness: Floats


def fit_levels(
    places: Places,
    sources: Sequence[Sources],
    folds: Sequence[int],
    trend: SharedTrend,
    shadowing: Shadowing,
    progress: Progress,
) -> list[Levels]:
    """A fit without each of the `folds`, with its `sources`. One inverse for each transmitter serves them all."""
    count = places.heard.shape[1]
    correlation = shadowing.correlation(places.points, places.points)
    prior_precision = np.diag(1 / shadowing.prior_variances(trend))
    source_points = np.array([own.points for own in sources])
    coefficients = np.tile(trend.coefficients, (len(folds), count, 1))
    pulls = np.zeros((len(folds), count, len(places.points)), np.float32)
    roughness = np.ones((len(folds), count))

    def fit(index: int) -> None:
        at = np.flatnonzero(places.heard[:, index])
        scatter = places.scatter / places.heard[at, index]
        factor = _inverse_factor(shadowing.covariance(correlation[at].take(at, axis=1), trend, scatter))
        precision = factor.T @ factor
        terms = sources[0].at(source_points[:, index]).terms(places.points[at])
        residuals = (places.levels[at, index] - trend.coefficients @ terms).astype(np.float32)
        columns = np.concatenate([terms, residuals[:, None]], axis=1)
        solved = (columns.reshape(-1, len(at)) @ precision).reshape(columns.shape)
        kept = places.folds[at] != np.array(folds)[:, None]
        for own, is_kept in zip(solved, kept, strict=True):
            if len(out := np.flatnonzero(~is_kept)):
                rows = precision[out]
                own -= np.linalg.solve(rows[:, out], own[:, out].T).T @ rows
                own[:, out] = 0
        products = solved[:, :-1] @ columns.transpose(0, 2, 1)
        change = np.linalg.solve(products[..., :-1] + prior_precision, products[..., -1:])[..., 0]
        whitened = solved[:, -1] - (change[:, None] @ solved[:, :-1])[:, 0]
        coefficients[:, index] += change
        pulls[:, index, at] = trend.variance * (1 - shadowing.nugget) * whitened
        squares = (residuals * whitened).sum(axis=1) + _PLACES_BEHIND_USUAL_ROUGHNESS
        roughness[:, index] = squares / (kept.sum(axis=1) + _PLACES_BEHIND_USUAL_ROUGHNESS)

    def fit_some(span: tuple[int, int]) -> None:
        for index in heard[slice(*span)]:
            fit(index)

    counts = np.count_nonzero(places.heard, axis=0)
    heard = np.flatnonzero(counts)
    pieces = spans_by_cost(np.square(counts[heard] + _INVERTED_DIRECTLY), _PAIRS_IN_A_PIECE)
    parallel_map(fit_some, pieces, progress)
    return [Levels(*parts) for parts in zip(coefficients, pulls, roughness, strict=True)]


@kernel
def _add_pulls(transmitters: Integers, places: Integers, pulls: Array, reach: Array, means: Array, most: Array) -> None:
    for start in range(0, reach.shape[1], _POINTS_IN_CACHE):
        stop = start + _POINTS_IN_CACHE
        for pair in range(len(pulls)):
            correlations = reach[places[pair], start:stop]
            mean = means[transmitters[pair], start:stop]
            nearest = most[transmitters[pair], start:stop]
            pull = pulls[pair]
            for point in range(len(correlations)):
                mean[point] += pull * correlations[point]
                nearest[point] = max(nearest[point], correlations[point])


def shadowed(trends: Array, levels: Levels, correlation: Array) -> tuple[Array, Array]:
    """The means (transmitters, points), and each point's greatest correlation with a place that heard the signal.

    `correlation` is (places, points).
    """
    transmitters, places = np.divmod(np.flatnonzero(levels.pulls), levels.pulls.shape[1])
    means = np.array(trends, np.float32, order="C")
    most = np.zeros_like(means)
    _add_pulls(transmitters, places, levels.pulls[transmitters, places], correlation, means, most)
    return means, most
