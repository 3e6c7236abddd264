"""The error to expect in each cell of a fitted site, as it stands or with other transmitters.

Two cells are confused in so far as their readings are alike, which their Kullback-Leibler divergence measures
without any simulation.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq

from workbench.arrays import Array, Flags, Floats, Integers
from workbench.engine.parallel import parallel_map, spans
from workbench.engine.positioning.auto import Auto
from workbench.engine.positioning.grid import Grid, normalised
from workbench.engine.positioning.hearing import LEAST_CHANCE, chances_of
from workbench.engine.positioning.path_loss import Sources
from workbench.engine.progress import Progress

_CELLS_AT_ONCE = 128
_SELDOM_HEARD = 0.02
"""Where a transmitter is heard less often, it is taken to be silent."""
_CALIBRATING_CELLS = 200
_TRUSTS = (1e-3, 10.0)
_SHARE_OF_CHANGE = 0.6
"""Of its logarithm. Real signals pass the same walls, so each matters less than if they were independent."""
_TYPICAL_QUANTILE = 0.95
"""A typical transmitter is heard at best as often as this quantile of the site's best chances."""


@dataclass(frozen=True, eq=False)
class Network:
    """The `levels`, `variances` and `chances` (transmitters, cells) of the signals that are on."""

    levels: Array
    variances: Array
    chances: Array


def planned(auto: Auto, grid: Grid, off: Flags, added: Floats) -> Network:
    """The site's signals less those that are `off`, and with a typical transmitter at each of `added` (n, 3)."""
    signals = auto.signals
    typical = auto.typical
    sources = Sources(added, typical.softening, typical.usual_distance)
    trends = sources.trends(np.tile(typical.coefficients, (len(added), 1, 1)), grid.points)
    variance = np.average(signals.variances, weights=signals.chances)
    best = np.quantile(signals.chances.max(axis=1), _TYPICAL_QUANTILE)
    on = signals.known & ~off
    return Network(
        np.vstack([signals.levels[on], trends[:, 0]]),
        np.vstack([signals.variances[on], np.full(trends[:, 0].shape, variance)], dtype=np.float32),
        np.vstack([signals.chances[on], np.clip(chances_of(trends[:, 1]), LEAST_CHANCE, best)]),
    )


class _Confusion:
    """The expected log-likelihood of every cell for a scan from a given one, which is a product of two tables."""

    def __init__(self, network: Network, auto: Auto, grid: Grid) -> None:
        self._auto = auto
        self._grid = grid
        self._network = network
        self._levels = network.levels - np.float32(auto.baseline.level)
        precisions = 1 / network.variances
        log_odds = np.log(network.chances / (1 - network.chances))
        constant = log_odds + (np.log(precisions) - self._levels**2 * precisions) / 2
        self._terms = np.stack([constant, self._levels * precisions, -precisions / 2])
        self._all_silent = np.log(1 - network.chances).sum(axis=0)

    def scores(self, cells: Integers) -> Array:
        heard = np.flatnonzero(self._network.chances[:, cells].max(axis=1) > _SELDOM_HEARD)
        at = np.ix_(heard, cells)
        chances = self._network.chances[at] * (self._network.chances[at] > _SELDOM_HEARD)
        levels = self._levels[at]
        moments = np.vstack([chances, chances * levels, chances * (levels**2 + self._network.variances[at])])
        return moments.T @ self._terms[:, heard].reshape(len(moments), len(self._all_silent)) + self._all_silent

    def distances(self, cells: Integers) -> Array:
        east, north = self._grid.axes[:2, None] - self._grid.axes[:2, cells, None]
        return np.sqrt(east * east + north * north + np.float32(self._grid.step**2 / 6))

    def errors(self, scores: Array, distances: Array, trust: float) -> Array:
        return np.einsum("sc,sc->s", normalised(np.float32(trust) * scores + self._auto.log_prior), distances)


def cell_shares(auto: Auto) -> Floats:
    """How likely a device is to be in each cell."""
    return normalised(auto.log_prior.astype(float))


def calibrated_trust(auto: Auto, grid: Grid) -> float:
    """The power of the likelihood under which the site as it stands expects the error that held-out scans had."""
    as_it_stands = planned(auto, grid, np.zeros(len(auto.signals.known), bool), np.empty((0, 3)))
    confusion = _Confusion(as_it_stands, auto, grid)
    cells = np.searchsorted(np.cumsum(cell_shares(auto)), (np.arange(_CALIBRATING_CELLS) + 0.5) / _CALIBRATING_CELLS)
    scores = confusion.scores(cells)
    distances = confusion.distances(cells)

    def excess(log_trust: float) -> float:
        return float(confusion.errors(scores, distances, np.exp(log_trust)).mean()) - auto.usual_error

    least, most = np.log(_TRUSTS)
    if excess(least) <= 0 or excess(most) >= 0:
        return _TRUSTS[excess(most) >= 0]
    return float(np.exp(brentq(excess, least, most, xtol=0.01)))


def expected_errors(network: Network, auto: Auto, grid: Grid, trust: float, progress: Progress) -> Floats:
    """In metres, for each cell."""
    confusion = _Confusion(network, auto, grid)

    def piece(span: tuple[int, int]) -> Array:
        cells = np.arange(*span)
        return confusion.errors(confusion.scores(cells), confusion.distances(cells), trust)

    return np.concatenate(parallel_map(piece, spans(len(grid.points), _CELLS_AT_ONCE), progress)).astype(float)


def errors_as_planned(before: Floats, after: Floats) -> Floats:
    """From the `expected_errors` of the site as it stands and of a plan."""
    return before * (after / before) ** _SHARE_OF_CHANGE
