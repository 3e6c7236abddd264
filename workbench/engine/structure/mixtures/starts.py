"""First guesses at which rows belong together. `points` have shape (rows, numbers), and shares (classes, rows)."""

import numpy as np

from workbench.arrays import Floats

_SEED_CANDIDATES = 4
_LLOYD_STEPS = 4


def by_distance(points: Floats, weights: Floats, classes: int, index: int, random: np.random.Generator) -> Floats:
    """k-means from k-means++ seeds. Every other start leaves its seeds as drawn, or all would end in one place."""
    is_careful = index % 2 == 0
    lengths = np.square(points).sum(axis=1)

    def distances(centres: Floats) -> Floats:
        return np.maximum(lengths - 2 * centres @ points.T + np.square(centres).sum(axis=1)[:, None], 0)

    centres = np.empty((classes, points.shape[1]))
    nearest = np.full(len(points), np.inf)
    for seed in range(classes):
        chances = (weights * nearest if seed else weights).cumsum()
        rows = np.searchsorted(chances, chances[-1] * random.random(_SEED_CANDIDATES if is_careful and seed else 1))
        with_each = np.minimum(nearest, distances(points[rows]))
        best = (with_each @ weights).argmin()
        centres[seed] = points[rows[best]]
        nearest = with_each[best]
    for _ in range(_LLOYD_STEPS if is_careful else 1):
        shares = 1.0 * (distances(centres).argmin(axis=0) == np.arange(classes)[:, None])
        totals = (shares @ weights)[:, None]
        np.divide((shares * weights) @ points, totals, out=centres, where=totals > 0)
    return shares


def with_widest_split(points: Floats, weights: Floats, shares: Floats) -> Floats:
    """One class more: the one with most scatter is cut across its longest axis."""
    cases = shares * weights
    centres = cases @ points / np.maximum(cases.sum(axis=1), np.finfo(float).tiny)[:, None]
    scatters = cases @ np.square(points).sum(axis=1) - cases.sum(axis=1) * np.square(centres).sum(axis=1)
    widest = int(scatters.argmax())
    apart = points - centres[widest]
    axis = np.linalg.eigh((apart.T * cases[widest]) @ apart)[1][:, -1]
    beyond = shares[widest] * (apart @ axis > 0)
    split = np.vstack([shares, beyond])
    split[widest] -= beyond
    return split
