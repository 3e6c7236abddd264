"""The tree with the shortest description, in which a witness may be an ancestor and a node may have many children."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from workbench.arrays import Array, Floats, Integers
from workbench.engine.progress import Progress
from workbench.engine.stemma import parsimony
from workbench.engine.stemma.distances import distances, neighbour_joining
from workbench.engine.stemma.trees import Tree

_PARTS_OF_A_BIT = 8
_NOISE_SHARES = np.array([0.003, 0.01, 0.02, 0.04, 0.07, 0.1])
_SHAPES = np.array([2.0, 4.0, 8.0, 16.0])


@dataclass(frozen=True, eq=False)
class Found:
    """Edges with at most `threshold` changes were merged. `bits` is what a change of each variant costs."""

    tree: Tree
    threshold: int
    bits: Floats


def find_tree(
    variants: Integers, counts: Floats, shakes: int, random: np.random.Generator, progress: Progress,
    bits: Floats | None = None, show: Callable[[Tree, float], None] | None = None,
) -> Found:  # fmt: skip
    """`variants` (witnesses, variants) each occur `counts` times. Unless `bits` are given, they are learned.

    The search starts from neighbour joining and is shaken out of local optima by climbing on resampled variants.
    """
    parents, children = neighbour_joining(distances(variants, counts)).as_binary()
    everything = parsimony.as_sets(variants)
    telling = ((variants > 0).sum(axis=0) > variants.max(axis=0)) & (counts > 0)
    below = np.ascontiguousarray(everything[:, telling])
    if bits is None:
        parsimony.climb(parents, children, below, counts[telling].astype(np.int32), progress)
        bits = _bits_of_a_change(variants, parsimony.changes(parents, children, everything))
    weights = np.rint(_PARTS_OF_A_BIT * bits * counts)[telling].astype(np.int32)
    best, least = (parents, children), np.inf
    for shake in range(shakes + 1):
        parents, children = best[0].copy(), best[1].copy()
        if shake:
            shaken = (weights * random.poisson(1, len(weights))).astype(np.int32)
            parsimony.climb(parents, children, below, shaken, progress)
        parsimony.climb(parents, children, below, weights, progress)
        if (cost := parsimony.changes(parents, children, below) @ weights) <= least:
            best, least = (parents, children), cost
        if show is not None:
            show(_merged(*best, everything, variants, counts, bits).tree, shake / max(1, shakes))
    return _merged(*best, everything, variants, counts, bits)


def _bits_of_a_change(variants: Integers, changes: Integers) -> Floats:
    """Naming the edge on which a reading arises is cheaper, and so tells less, for a variant that keeps recurring."""
    recurrences = np.maximum(0, changes - variants.max(axis=0))
    return np.log2(2 * len(variants)) / (1 + recurrences / 3)


def _merged(
    parents: Integers, children: Integers, below: Array, variants: Integers, counts: Floats, bits: Floats
) -> Found:
    """Contracts the edges that are too short to be acts of copying, shortest first. Two witnesses never merge."""
    witnesses, root = len(variants), int(parents.argmin())
    lengths = np.einsum("nv,v->n", parsimony.savings(parents, children, below), counts * bits / np.log2(2 * witnesses))
    # A fragment shows only some of its changes, and the less it preserves the less its lack of them says.
    preserved = np.maximum((variants >= 0) @ counts, 0.01) / max(counts.sum(), 0.01)
    lengths[:witnesses] = (lengths[:witnesses] + 1 - preserved) / preserved
    ends = parents.copy()
    ends[children[root]] = children[root, 1], -1
    lower = np.flatnonzero(ends >= 0)
    threshold = noise_threshold(np.rint(lengths[lower]))
    group = np.arange(len(parents))
    for node in lower[np.argsort(lengths[lower], kind="stable")]:
        kept, merged = sorted((group[node], group[ends[node]]))
        if np.rint(lengths[node]) <= threshold and merged >= witnesses:
            group[group == merged] = kept
    edges = np.column_stack([group[ends[lower]], group[lower]])
    return Found(Tree.joining(witnesses, edges[edges[:, 0] != edges[:, 1]]), threshold, bits)


def noise_threshold(lengths: Floats) -> int:
    """The most changes on an edge that are described more briefly as coincidence than as the work of one more scribe.

    Lengths are coded by a mixture: geometric for coincidence, negative binomial for copying. Its parameters are those
    on a grid that give the shortest code.
    """
    if not lengths.any():
        return 0
    values, counts = np.unique(lengths, return_counts=True)
    means = lengths[lengths > 0].mean() * np.geomspace(0.6, 2.5, 9)
    grid = np.meshgrid(means, _SHAPES, _NOISE_SHARES, [0.1, 0.25, 0.4, 0.55, 0.7])
    mean, shape, noise, share = (part.reshape(-1, 1) for part in grid)
    as_noise = np.log(share) + _log_negative_binomial(values, noise * mean, np.ones(1))
    as_copy = np.log1p(-share) + _log_negative_binomial(values, mean, shape)
    best = int((np.logaddexp(as_noise, as_copy) @ counts).argmax())
    return int(values[(as_noise[best] > as_copy[best]) & (values < mean[best] / 2)].max(initial=0))


def _log_negative_binomial(count: Floats, mean: Floats, shape: Floats) -> Floats:
    ways = gammaln(count + shape) - gammaln(shape) - gammaln(count + 1)
    return ways + shape * np.log(shape / (shape + mean)) + count * np.log(mean / (shape + mean))
