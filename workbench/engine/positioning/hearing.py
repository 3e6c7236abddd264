"""The chance that each transmitter is heard in each cell.

A silence is evidence only where that chance differs between cells. A signal that is too weak fades with distance and
says that the device is far away; one that is absent, from a lost packet or a receiver that was off, says nothing.
"""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array, Floats
from workbench.engine.parallel import spans
from workbench.engine.positioning.closeness import closeness
from workbench.engine.positioning.path_loss import TERMS, Sources
from workbench.engine.positioning.survey import Places

LEAST_CHANCE = 0.005
"""Of being heard, and of not being heard. One stray or lost reading must not rule a cell out."""
_PLACES_BEHIND_TREND = 0.3
"""The trend counts as this many places at the spot, so it decides only where none is near."""
_SHARED_PRIOR_SD = np.array([5.0, 5.0, 5.0, 1e-3, 1e-3])
"""In log odds for each of the TERMS. It is vague, except that transmitters share no direction."""
_OWN_PRIOR_SD = np.array([2.0, 1.0, 0.7, 0.7, 0.7])
"""In log odds, about the shared trend. Transmitters differ more in their reach than in how they fade."""
_LONGEST_STEP = 1.5
"""In log odds. A full Newton step overshoots for a transmitter that is heard everywhere or nowhere."""
_MOST_STEPS = 10
_SETTLED_STEP = 0.1
"""In log odds. Newton's next step would be about its square."""
_LARGEST_LOG_ODDS = 30.0
"""Keeps the exponential within single precision."""
_TUNING_TRANSMITTERS = 48
"""Enough to settle the shared trend and the one width."""
_WIDTHS = (0.02, 0.04, 0.08, 0.16, 0.32, 0.64)
"""As shares of the usual distance to a transmitter: from a desk to most of its range."""
_POINTS_AT_ONCE = 256
_LEAST_CLOSENESS = _PLACES_BEHIND_TREND / 300
"""A place that counts for less at all of those points is passed over."""


def chances_of(log_odds: Array) -> Array:
    return 1 / (1 + np.exp(-np.clip(log_odds, -_LARGEST_LOG_ODDS, _LARGEST_LOG_ODDS)))


def _trend(terms: Array, coefficients: Floats) -> Array:
    return chances_of((coefficients[:, None].astype(np.float32) @ terms)[:, 0])


def _logistic(terms: Array, shares: Array, start: Floats, prior_mean: Floats, prior_sd: Floats) -> Floats:
    """A ridge logistic regression for each fit in `terms` (fits, TERMS, places), by damped Newton steps."""
    coefficients = start.copy()
    unsettled = np.arange(len(terms))
    for _ in range(_MOST_STEPS):
        chances = _trend(terms, coefficients[unsettled])
        gradient = (terms @ (shares - chances)[..., None])[..., 0]
        gradient = gradient - (coefficients[unsettled] - prior_mean) / prior_sd**2
        hessian = (terms * (chances * (1 - chances))[:, None]) @ terms.transpose(0, 2, 1) + np.diag(prior_sd**-2.0)
        step = np.linalg.solve(hessian, gradient[..., None])[..., 0]
        lengths = np.abs(step).max(axis=1)
        coefficients[unsettled] += step / np.maximum(1, lengths / _LONGEST_STEP)[:, None]
        if not (moving := lengths > _SETTLED_STEP).any():
            break
        unsettled = unsettled[moving]
        terms = terms[moving]
        shares = shares[moving]
    return coefficients


def _shares(places: Places) -> Array:
    """(transmitters, places): how often each was heard."""
    return np.ascontiguousarray((places.heard / places.rows[:, None]).T, np.float32)


def _sample(places: Places) -> Array:
    heard = np.flatnonzero(places.heard.any(axis=0))
    return heard[:: -(-len(heard) // _TUNING_TRANSMITTERS)]


def _corrected(trend: Array, shares: Array, fitted: Array, weights: Array) -> Array:
    """The odds of `trend`, times those heard at the places nearby over those `fitted` there."""
    seen = shares @ weights + _PLACES_BEHIND_TREND
    expected = fitted @ weights + _PLACES_BEHIND_TREND
    total = weights.sum(axis=0) + 2 * _PLACES_BEHIND_TREND
    heard = trend * seen / expected
    silent = (1 - trend) * (total - seen) / (total - expected)
    return LEAST_CHANCE + (1 - 2 * LEAST_CHANCE) * heard / (heard + silent)


@dataclass(frozen=True, eq=False)
class Hearing:
    """A logistic trend for each transmitter, whose odds are corrected by what the `places` nearby heard.

    `shared` (TERMS) and `coefficients` (transmitters, TERMS) are log odds. `fitted` is the trend at the places.
    """

    places: Places
    shared: Floats
    coefficients: Floats
    fitted: Array

    def chances(self, log_odds: Array, weights: Array) -> Array:
        """(transmitters, points), from the trend at the points and the `closeness` of the places to them."""
        shares = _shares(self.places)
        chances = np.empty(log_odds.shape, np.float32)
        for start, stop in spans(weights.shape[1], _POINTS_AT_ONCE):
            near = np.flatnonzero(weights[:, start:stop].max(axis=1) > _LEAST_CLOSENESS)
            trend = chances_of(log_odds[:, start:stop])
            chances[:, start:stop] = _corrected(trend, shares[:, near], self.fitted[:, near], weights[near, start:stop])
        return chances

    def refitted(self, places: Places, terms: Array) -> "Hearing":
        coefficients = _logistic(terms, _shares(places), self.coefficients, self.shared, _OWN_PRIOR_SD)
        return Hearing(places, self.shared, coefficients, _trend(terms, coefficients))

    def best_width(self, sources: Sources) -> float:
        """How many metres "nearby" reaches, by the likelihood of each fold's places given the others."""
        points = self.places.points
        sample = _sample(self.places)
        shares = _shares(self.places)[sample]
        fitted = self.fitted[sample]
        in_other_fold = self.places.folds[:, None] != self.places.folds

        def log_likelihood(width: float) -> float:
            chances = _corrected(fitted, shares, fitted, closeness(points, points, width) * in_other_fold)
            return float((shares * np.log(chances) + (1 - shares) * np.log(1 - chances)).sum())

        return max((sources.usual_distance * share for share in _WIDTHS), key=log_likelihood)


def fit_hearing(places: Places, terms: Array) -> Hearing:
    """`terms` (transmitters, TERMS, places) are those of the sources."""
    sample = _sample(places)
    pooled_terms = terms[sample].transpose(1, 0, 2).reshape(1, len(TERMS), -1)
    pooled_shares = _shares(places)[sample].reshape(1, -1)
    nothing = np.zeros((1, len(TERMS)))
    shared = _logistic(pooled_terms, pooled_shares, nothing, nothing, _SHARED_PRIOR_SD)[0]
    return Hearing(places, shared, np.tile(shared, (len(terms), 1)), np.empty(0)).refitted(places, terms)
