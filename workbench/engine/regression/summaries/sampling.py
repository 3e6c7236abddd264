"""How much a group's curve and mean would vary from one sample to the next."""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.engine.parallel import parallel_map, spans
from workbench.engine.progress import Progress
from workbench.engine.regression.curve import Curve, shares_above
from workbench.engine.regression.turnbull import Places
from workbench.engine.subjects import times_drawn

_MOST_DRAWS = 200
_FEWEST_DRAWS = 30
_ROWS_IN_ALL_DRAWS = 1_000_000
_DRAWS_AT_A_TIME = 10


@dataclass(frozen=True, eq=False)
class Variances:
    """`of_shares` has one for each number of places passed. `freedom` is infinite where a formula gives them."""

    of_shares: Floats
    of_mean: float
    freedom: float


def variances_of(curve: Curve, values: Floats, subjects: Integers | None, progress: Progress) -> Variances:
    """`values` stand for the places in the mean. `subjects` numbers each row's from 0 up."""
    if subjects is not None or curve.places.censoring == "mixed":
        return _resampled(curve, values, np.arange(curve.rows) if subjects is None else subjects, progress)
    if curve.places.censoring == "above":
        return _greenwood(curve.places, curve.masses, values)
    mirrored = _greenwood(curve.places.mirrored(), curve.masses[::-1], -values[::-1])
    return Variances(mirrored.of_shares[::-1], mirrored.of_mean, mirrored.freedom)


def _greenwood(places: Places, masses: Floats, values: Floats) -> Variances:
    events, at_risk = places.life_table(np.ones(len(places.first)))
    steps = np.divide(events, at_risk * (at_risk - events), out=np.zeros(len(events)), where=at_risk > events)
    shares = shares_above(masses)
    areas = (shares[1:-1] * np.diff(values))[::-1].cumsum()[::-1]
    return Variances(shares**2 * np.append(0, steps.cumsum()), float(areas**2 @ steps[:-1]), np.inf)


def _resampled(curve: Curve, values: Floats, subjects: Integers, progress: Progress) -> Variances:
    """A bootstrap of whole subjects."""
    draws = int(np.clip(_ROWS_IN_ALL_DRAWS // curve.rows, _FEWEST_DRAWS, _MOST_DRAWS))
    shares = shares_above(curve.masses)

    def squares(span: tuple[int, int]) -> Floats:
        total = np.zeros(len(shares) + 1)
        for draw in range(*span):
            progress.check()
            masses = curve.places.masses(times_drawn(subjects, np.random.default_rng(draw)).astype(float), progress)
            total += np.square(np.append(shares_above(masses) - shares, (masses - curve.masses) @ values))
        return total

    means = np.sum(parallel_map(squares, spans(draws, _DRAWS_AT_A_TIME), progress), axis=0) / draws
    sizes = np.bincount(subjects)
    others = max(sizes.sum() ** 2 / np.square(sizes).sum() - 1, 1.0)
    means *= 1 + 1 / others
    return Variances(means[:-1], float(means[-1]), 1 / (1 / others + 1 / draws))
