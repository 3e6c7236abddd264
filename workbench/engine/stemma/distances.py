"""Trees made from the share of places in which two witnesses differ."""

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree

from workbench.arrays import Floats, Integers
from workbench.engine.kernel import summing_kernel
from workbench.engine.stemma.trees import Tree


def distances(readings: Integers, weights: Floats) -> Floats:
    """`readings` is (witnesses, places). Only places that both preserve count; with none, the pair is far apart."""
    shares = _differing_shares(np.ascontiguousarray(readings, np.int16), weights.astype(np.float32))
    return np.nan_to_num(shares, nan=np.nanmax(shares))


@summing_kernel
def _differing_shares(readings: Integers, weights: Floats) -> Floats:
    shares, nothing = np.zeros((len(readings), len(readings))), np.float32(0)
    for one in range(len(readings)):
        for other in range(one):
            here, there, shared, differing = readings[one], readings[other], nothing, nothing
            for place in range(len(weights)):
                weight = weights[place] * np.float32((here[place] >= 0) & (there[place] >= 0))
                shared += weight
                differing += weight * np.float32(here[place] != there[place])
            shares[one, other] = shares[other, one] = differing / shared
    return shares


def neighbour_joining(apart: Floats) -> Tree:
    """Saitou and Nei's method: the witnesses are leaves, and every lost node has three neighbours."""
    count, apart = len(apart), apart.copy()
    nodes, edges = list(range(count)), []
    for size in range(count, 2, -1):
        totals = apart.sum(axis=1)
        criterion = (size - 2) * apart - totals - totals[:, None]
        np.fill_diagonal(criterion, np.inf)
        one, other = sorted(divmod(int(criterion.argmin()), size))
        joint = 2 * count - size
        edges += [(joint, nodes[one]), (joint, nodes[other])]
        apart[one] = apart[:, one] = (apart[one] + apart[other] - apart[one, other]) / 2
        apart[other] = apart[-1]
        apart[:, other] = apart[:, -1]
        nodes[one], nodes[other] = joint, nodes[-1]
        apart, nodes = apart[:-1, :-1], nodes[:-1]
    return Tree.joining(count, [*edges, nodes])


def spanning_tree(apart: Floats) -> Tree:
    # scipy takes a distance of zero for a missing link, and adding a constant changes no tree.
    return Tree.joining(len(apart), zip(*minimum_spanning_tree(np.triu(apart + 1, 1)).nonzero(), strict=True))
