"""The fewest changes that a tree needs, and the search for the binary tree that needs fewest.

A binary tree is `parents` and `children` (nodes, 2), with the witnesses first. `below` (nodes, variants) holds, as
bits, the readings that suit each node's descendants best (Fitch's sets), and `above` the same for the rest.
"""

import numpy as np

from workbench.arrays import Array, Integers
from workbench.engine.kernel import kernel
from workbench.engine.parallel import spans
from workbench.engine.progress import Progress

_BITS = 16
_WORK_AT_ONCE = 200_000_000


def as_sets(variants: Integers) -> Array:
    """`below` with the witnesses filled in. Readings past the sixteen commonest of a variant count as unknown."""
    below = np.zeros((2 * len(variants) - 1, variants.shape[1]), np.uint16)
    known = (variants >= 0) & (variants < _BITS)
    below[: len(variants)] = np.where(known, 1 << np.clip(variants, 0, _BITS - 1).astype(np.uint16), 2**_BITS - 1)
    return below


def climb(parents: Integers, children: Integers, below: Array, weights: Integers, progress: Progress) -> None:
    """Moves subtrees to their best places, in place, until no move saves anything. `weights` are int32."""
    above, improved = np.empty_like(below), True
    while improved:
        improved = False
        for start, stop in spans(len(parents), _WORK_AT_ONCE // max(1, below.size)):
            progress.check()
            improved |= _regraft_each(parents, children, below, above, weights, start, stop)


def changes(parents: Integers, children: Integers, below: Array) -> Integers:
    """How many changes each variant needs."""
    _fill_sets(int(parents.argmin()), children, below, np.empty_like(below))
    left, right = children[children[:, 0] >= 0].T
    return ((below[left] & below[right]) == 0).sum(axis=0)


def savings(parents: Integers, children: Integers, below: Array) -> Array:
    """Shape (nodes, variants): the changes that would be added by contracting the edge above a node.

    The root's two children share one edge. A change that could as well lie on a neighbouring edge saves nothing.
    """
    above, root, nodes = np.empty_like(below), int(parents.argmin()), np.arange(len(parents))
    _fill_sets(root, children, below, above)
    a, b = below[np.where(children < 0, nodes[:, None], children).T]
    c, d = below[np.where(parents < 0, root, children[parents].sum(axis=1) - nodes)], above[parents]
    c[children[root]], d[children[root]] = a[children[root, ::-1]], b[children[root, ::-1]]
    apart = (a & b == 0).astype(np.int8) + (c & d == 0) + (below & above == 0)
    four, three, two = a & b & c & d, a & b & (c | d) | c & d & (a | b), a & b | c & d | (a | b) & (c | d)
    return (four == 0).astype(np.int8) + (three == 0) + (two == 0) - apart


@kernel
def _combine(one: Array, other: Array, out: Array) -> None:
    for variant in range(len(out)):
        common = np.uint16(one[variant] & other[variant])
        out[variant] = common if common else np.uint16(one[variant] | other[variant])


@kernel
def _fill_sets(root: int, children: Integers, below: Array, above: Array) -> Integers:
    """Returns the nodes under the root, parents first."""
    order, count, done = np.full(len(children), root), 1, 0
    while done < count:
        if children[order[done], 0] >= 0:
            order[count], order[count + 1] = children[order[done], 0], children[order[done], 1]
            count += 2
        done += 1
    for index in range(count - 1, -1, -1):
        node = order[index]
        if children[node, 0] >= 0:
            _combine(below[children[node, 0]], below[children[node, 1]], below[node])
    above[root] = 2**_BITS - 1
    for node in order[:count]:
        if children[node, 0] >= 0:
            _combine(above[node], below[children[node, 1]], above[children[node, 0]])
            _combine(above[node], below[children[node, 0]], above[children[node, 1]])
    return order[:count]


@kernel
def _cost_of_grafting(subtree: Array, below: Array, above: Array, weights: Integers) -> int:
    cost = np.int32(0)
    for variant in range(len(weights)):
        common = np.uint16(below[variant] & above[variant])
        on_edge = common if common else np.uint16(below[variant] | above[variant])
        cost = np.int32(cost + weights[variant] * np.int32(np.uint16(on_edge & subtree[variant]) == 0))
    return int(cost)


@kernel
def _put_in_place_of(old: int, new: int, parents: Integers, children: Integers) -> None:
    parent = parents[new] = parents[old]
    if parent >= 0:
        children[parent, 0 if children[parent, 0] == old else 1] = new


@kernel
def _regraft_each(
    parents: Integers, children: Integers, below: Array, above: Array, weights: Integers, start: int, stop: int
) -> bool:
    improved = False
    for moved in range(start, stop):
        joint = parents[moved]
        if joint < 0:
            continue
        best = root = children[joint, 0] + children[joint, 1] - moved
        _put_in_place_of(joint, best, parents, children)
        while parents[root] >= 0:
            root = parents[root]
        _fill_sets(moved, children, below, above)
        rest = _fill_sets(root, children, below, above)
        # Above the root is the same place as the edge between its children.
        here = rest[1] if best == root and len(rest) > 1 else best
        least = _cost_of_grafting(below[moved], below[here], above[here], weights)
        for node in rest[1:]:
            cost = _cost_of_grafting(below[moved], below[node], above[node], weights)
            if cost < least:
                best, least, improved = node, cost, True
        _put_in_place_of(best, joint, parents, children)
        children[joint, 0], children[joint, 1], parents[best] = moved, best, joint
    return improved
