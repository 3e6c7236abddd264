"""The readings that lost nodes most likely had, on a tree of any shape."""

import numpy as np

from workbench.arrays import Integers
from workbench.engine.kernel import kernel
from workbench.engine.stemma.trees import Tree


def ancestral_readings(tree: Tree, readings: Integers) -> Integers:
    """From ranked `readings` (witnesses, places), those of all nodes with the fewest changes. Lacunae are filled in.

    Where there is a choice, a change is put as far from the tree's centre as it can be.
    """
    return _fewest_changes(*tree.hung_from(tree.centre()), np.ascontiguousarray(readings.T, np.int16)).T


@kernel
def _fewest_changes(order: Integers, parents: Integers, places: Integers) -> Integers:
    chosen = np.zeros((len(places), len(order)), np.int16)
    for place in range(len(places)):
        seen, kinds = places[place], 1
        for reading in seen:
            kinds = max(kinds, reading + 1)
        costs, best = np.zeros((len(order), kinds), np.int64), np.zeros(len(order), np.int64)
        for node in order[::-1]:
            if node < len(seen) and seen[node] >= 0:
                costs[node, seen[node]] -= len(order) + 2
            for reading in range(kinds):
                if costs[node, reading] < costs[node, best[node]]:
                    best[node] = reading
            for reading in range(kinds if parents[node] >= 0 else 0):
                costs[parents[node], reading] += costs[node, reading] > costs[node, best[node]]
        for node in order:
            inherited = chosen[place, parents[node]] if parents[node] >= 0 else best[node]
            chosen[place, node] = inherited if costs[node, inherited] <= costs[node, best[node]] + 1 else best[node]
    return chosen
