"""Noise whose spread changes along a term or the fitted value: whether it does, and how."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from workbench.arrays import Floats, Integers
from workbench.engine.regression.censored import CensoredFit
from workbench.engine.regression.noise import Noise, RowDerivatives
from workbench.engine.regression.tall_matrices import power_sums

# How often each test may find unequal spread where there is none. A spread that grows towards both ends of a term is
# what harms its interval. Together they give a false alarm in about one table in twenty.
_SCORE_LEVELS = np.array([0.003, 0.035])
_LIKELIHOOD_LEVEL = 0.02
_FEWEST_SPARE_ROWS = 10
_MOST_ROWS = 5000
_ROWS_FOR_MORE_KNOTS = 150
_FEW_KNOTS = (0, 0.4, 1)
_MORE_KNOTS = (0, 0.1, 0.35, 0.65, 0.9, 1)
# The prior's sd for the change in ln σ from knot to knot, which stops σ from collapsing onto a row at either end.
_STEP_SD = 1.5
_MOST_STEPS = 40
_SETTLED = 1e-4


@dataclass(frozen=True, eq=False)
class UnequalSpread:
    """ln(σ at a row / overall σ) is `levels`, joined by straight lines over `knots` of `direction @ columns`.

    `shift` is how far slopes / σ would move if the fit knew of this.
    """

    direction: Floats
    knots: Floats
    levels: Floats
    shift: Floats

    def factors(self, columns: Floats) -> Floats:
        return np.exp(np.interp(self.direction @ columns, self.knots, self.levels))


def unequal_spread(fit: CensoredFit, related: Integers | None) -> UnequalSpread | None:
    """None unless there is evidence of it. Rows that share a number in `related` may share a spread by chance."""
    columns = fit.readings.columns
    terms, rows = columns.shape
    if terms == 1 or rows - terms < _FEWEST_SPARE_ROWS:
        return None
    directions = np.eye(terms)[1:]
    places = list(columns[1:])
    along_fit = np.append(0, fit.slopes[1:]) / (np.linalg.norm(fit.slopes[1:]) or 1.0)
    if terms > 2 and along_fit.any():
        directions = np.vstack([directions, along_fit])
        places.append(along_fit @ columns)
    scores = np.array([_score_tests(place, fit.spread_pulls) for place in places])
    best = int(scores.max(axis=1).argmax())
    place = places[best]
    chance = _design_effect(place, fit.spread_pulls, related)
    by_score = (len(places) * special.ndtr(-scores / np.sqrt(chance)) < _SCORE_LEVELS).any()
    if rows > _MOST_ROWS and not by_score:
        return None

    sample = np.arange(rows)
    if rows > _MOST_ROWS:
        sample = np.random.default_rng(0).choice(rows, _MOST_ROWS, replace=False)
    knots = np.unique(np.quantile(place, _MORE_KNOTS if rows >= _ROWS_FOR_MORE_KNOTS else _FEW_KNOTS).round(9))
    free = _spanned(np.array([np.eye(terms)[0], directions[best], along_fit]))
    fitted = fit.slopes @ columns[:, sample]
    lower, upper = ((end[sample] - fitted) / fit.estimate.sigma for end in (fit.readings.lower, fit.readings.upper))
    hats = np.array([np.interp(place[sample], knots, unit) for unit in np.eye(len(knots))])
    moves = free @ columns[:, sample]
    found, log_likelihood, derivatives = _climb(fit.noise, lower, upper, moves, hats)
    # A sample has a fit of its own even with equal spread.
    even, even_log_likelihood, _ = _climb(fit.noise, lower, upper, moves, np.ones((1, len(sample))))

    heavy_tails = max(1.0, np.square(derivatives.spread_pull).sum() / derivatives.spread_curvature.sum())
    statistic = 2 * (log_likelihood - even_log_likelihood) * (1 - (len(free) + 1) / rows) / heavy_tails / chance
    if not by_score and not len(places) * special.chdtrc(len(knots) - 1, statistic) < _LIKELIHOOD_LEVEL:
        return None
    shift = (found[: len(free)] - even[: len(free)]) @ free
    return UnequalSpread(directions[best], knots, found[len(free) :] - even[-1], shift)


def _score_tests(place: Floats, pulls: Floats) -> tuple[float, float]:
    """Normal scores for a spread that changes along `place`, and one that grows towards both ends (Koenker 1981)."""
    linear, square, fourth = power_sums(place, pulls)
    rows = len(place)
    spread = np.sqrt(pulls @ pulls / rows) or 1.0
    return abs(linear) / spread / np.sqrt(rows), square / spread / np.sqrt(max(fourth - rows, 1e-6 * rows))


def _design_effect(place: Floats, pulls: Floats, related: Integers | None) -> float:
    if related is None:
        return 1.0
    parts = (place * pulls, (place**2 - 1) * pulls)
    return max(1.0, *(np.square(np.bincount(related, part)).sum() / (part @ part or 1.0) for part in parts))


def _spanned(vectors: Floats) -> Floats:
    _, sizes, directions = np.linalg.svd(vectors, full_matrices=False)
    return directions[sizes > 1e-6]


def _climb(
    noise: Noise, lower: Floats, upper: Floats, moves: Floats, hats: Floats
) -> tuple[Floats, float, RowDerivatives]:
    """Newton's method for noise centred on a combination of `moves`, with ln σ a combination of `hats`."""
    split = len(moves)
    steps = np.diff(np.eye(split + len(hats))[split:], axis=0) / _STEP_SD
    prior = steps.T @ steps

    def scored(point: Floats) -> tuple[float, RowDerivatives, Floats]:
        log_sigma = point[split:] @ hats
        precision = np.exp(-log_sigma)
        fitted = point[:split] @ moves * precision
        rows = RowDerivatives(*noise.derivatives(lower * precision, upper * precision, fitted, 1.0))
        total = rows.log_likelihood.sum() - log_sigma[lower == upper].sum() - point @ prior @ point / 2
        return float(total), rows, moves * precision

    point = np.zeros(len(prior))
    score, rows, scaled = scored(point)
    for _ in range(_MOST_STEPS):
        gradient = np.append(scaled @ rows.pull, hats @ rows.spread_pull) - prior @ point
        information = prior.copy()
        information[:split, :split] += scaled * rows.curvature @ scaled.T
        information[split:, :split] += hats * rows.cross @ scaled.T
        information[split:, split:] += hats * rows.spread_curvature @ hats.T
        sizes, axes = np.linalg.eigh(information, UPLO="L")
        step = axes @ (gradient @ axes / np.maximum(np.abs(sizes), 1e-6))
        step /= max(1.0, np.abs(step).max())
        while step @ gradient > _SETTLED and not (trial := scored(point + step))[0] > score:
            step /= 2
        if not step @ gradient > _SETTLED:
            break
        point = point + step
        score, rows, scaled = trial
    return point, score, rows
