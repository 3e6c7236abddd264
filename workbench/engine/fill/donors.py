"""Finds, for each gap, a known cell whose prediction is like its own."""

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.engine.kernel import kernel


@kernel
def nearest_donors(wanted: Floats, offered: Floats, firsts: Integers, candidates: int) -> Integers:
    """Each gap takes the nearest of so many `candidates` from its place in `firsts` on. The donors are shuffled, so
    that is a draw among the near ones with no sorting. Predictions have the shape (dimensions, cells)."""
    chosen = np.empty(len(firsts), dtype=np.int64)
    distances = np.empty(candidates)
    for gap in range(len(firsts)):
        distances[:] = 0.0
        for dimension in range(len(wanted)):
            own = wanted[dimension, gap]
            theirs = offered[dimension, firsts[gap] : firsts[gap] + candidates]
            for candidate in range(candidates):
                distances[candidate] += (theirs[candidate] - own) ** 2
        best, least = 0, np.inf
        for candidate in range(candidates):
            if distances[candidate] < least:
                best, least = candidate, distances[candidate]
        chosen[gap] = firsts[gap] + best
    return chosen
