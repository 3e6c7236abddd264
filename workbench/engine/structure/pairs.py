"""How strongly pairs of columns are related, each pair in the rows that show both."""

import math

import numpy as np

from workbench.arrays import Array, Floats, Integers
from workbench.engine.kernel import kernel
from workbench.engine.structure.counting_kernels import MOST_CELLS_OF_A_PAIR


class Pairs:
    """`codes` has shape (nodes, rows), with -1 for missing."""

    def __init__(self, codes: Integers, sizes: tuple[int, ...], weights: Floats) -> None:
        self._codes = (codes + 1).astype(np.uint16, order="C")
        self._sizes = np.array(sizes)
        self._weights = np.ascontiguousarray(weights)

    def informations(self, node: int) -> Floats:
        """The log-likelihood gained by joining this column to each later one; 0 for the others."""
        found = np.zeros(len(self._sizes))
        rows = self._codes[node].nonzero()[0]
        _informations(self._codes, self._sizes, node, rows, self._codes[node, rows], self._weights[rows], found)
        return found


@kernel
def _informations(
    codes: Array, sizes: Array, node: int, rows: Array, own: Array, own_weights: Floats, found: Floats
) -> None:
    """The code 0 is missing. The node's `own` codes and weights are those of the `rows` that show it."""
    width = np.uint32(sizes[node] + 1)
    for other in range(node + 1, len(sizes)):
        if sizes[node] * sizes[other] > MOST_CELLS_OF_A_PAIR:
            continue
        column = codes[other]
        counts = np.zeros((sizes[other] + 1) * width)
        for place in range(len(rows)):
            counts[np.uint32(column[np.uint64(rows[place])] * width + own[place])] += own_weights[place]
        # The places of the rows in which the other column is missing then hold this column's totals.
        for state in range(width):
            counts[state] = 0.0
        for first in range(width, len(counts), width):
            total = 0.0
            for state in range(1, width):
                total += counts[first + state]
                counts[state] += counts[first + state]
                found[other] += _term(counts[first + state])
            found[other] -= _term(total)
        for state in range(1, width):
            counts[0] += counts[state]
            found[other] -= _term(counts[state])
        found[other] += _term(counts[0])


@kernel
def _term(count: float) -> float:
    return count * math.log(count) if count > 0 else 0.0
