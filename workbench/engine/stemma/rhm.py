"""The method of Roos, Heikkilä and Myllymäki: anneal a binary tree under Sankoff's dynamic programme.

A node's message gives, for each version that its parent might have, the least cost of the node and all below it. The
part of that cost which no choice can avoid is kept apart, in `floors`, so that messages fit 16 bits.
"""

import numpy as np

from workbench.arrays import Array, Floats, Integers
from workbench.engine.kernel import kernel
from workbench.engine.stemma.segments import Segments
from workbench.engine.stemma.trees import Tree

_HOTTEST, _COLDEST = 0.25, 0.01
_NEARBY_STEPS = 5


class Annealing:
    """`weights` say how often each segment counts. `cost` is that of the present tree, and `least` of the `best`."""

    def __init__(self, segments: Segments, weights: Floats, start: Tree) -> None:
        self._segments, self._weights = segments, np.zeros(segments.costs.shape[2], np.int32)
        self._weights[: segments.count] = weights
        self.parents, self._children = start.as_binary()
        nodes = len(self.parents)
        # Each node has two slots, so that a rejected move is undone by switching back.
        self._messages = np.zeros((2 * nodes, *segments.costs.shape[1:]), np.int16)
        self._slots, self._floors = np.arange(nodes) * 2, np.zeros(2 * nodes, np.int64)
        for witness, versions in enumerate(segments.versions):
            copying = segments.costs[:, np.maximum(versions, 0), np.arange(len(versions))]
            self._messages[2 * witness] = np.where(versions < 0, np.diagonal(segments.costs).T, copying)
        self._messages[2 * start.witnesses :] = np.diagonal(segments.costs).T
        rooted = Tree.joining(start.witnesses, [(node, self.parents[node]) for node in range(nodes - 1)])
        for node in rooted.hung_from(nodes - 1)[0][::-1]:
            if node >= start.witnesses:
                _send(node, self._children, self._slots, self._messages, self._floors, *self._prices)
        self.cost = self.least = int(self._floors[self._slots].sum())
        self._best, self._scale = self.parents.copy(), max(1.0, self.cost / nodes)

    @property
    def _prices(self) -> tuple[Array, Integers, Integers]:
        return self._segments.costs, self._segments.reach, self._weights

    @property
    def best(self) -> Tree:
        return Tree.of_binary(self._best)

    def advance(self, start: int, stop: int, steps: int, random: np.random.Generator) -> None:
        """Takes the steps from `start` to `stop` of a schedule that cools over `steps`."""
        heat = self._scale * _HOTTEST * (_COLDEST / _HOTTEST) ** (np.arange(start, stop) / steps)
        allowances, draws = heat * random.exponential(size=len(heat)), random.integers(2**30, size=(len(heat), 3))
        self.cost, self.least = _anneal(
            self.parents, self._children, self._slots, self._messages, self._floors, *self._prices,
            allowances, draws, self._best, self.cost, self.least,
        )  # fmt: skip


@kernel
def _send(
    node: int, children: Integers, slots: Integers, messages: Array, floors: Integers,
    costs: Array, reach: Integers, weights: Integers,
) -> None:  # fmt: skip
    left, right, out = messages[slots[children[node, 0]]], messages[slots[children[node, 1]]], messages[slots[node]]
    versions, width = out.shape
    own, least = np.empty((versions, width), np.int16), np.full(width, 32767, np.int16)
    for y in range(versions):
        for segment in range(reach[y]):
            own[y, segment] = left[y, segment] + right[y, segment]
            least[segment] = min(least[segment], own[y, segment])
    floor = 0
    for segment in range(width):
        floor += least[segment] * weights[segment]
    floors[slots[node]] = floor
    for y in range(versions):
        for segment in range(reach[y]):
            own[y, segment] -= least[segment]
    for x in range(versions):
        for segment in range(reach[x]):
            out[x, segment] = costs[x, 0, segment] + own[0, segment]
        for y in range(1, versions):
            for segment in range(min(reach[x], reach[y])):
                out[x, segment] = min(out[x, segment], np.int16(costs[x, y, segment] + own[y, segment]))


@kernel
def _is_under(node: int, ancestor: int, parents: Integers) -> bool:
    while node >= 0 and node != ancestor:
        node = parents[node]
    return node == ancestor


@kernel
def _attach(parent: int, old: int, new: int, parents: Integers, children: Integers) -> None:
    parents[new] = parent
    if parent >= 0:
        children[parent, 0 if children[parent, 0] == old else 1] = new


@kernel
def _move(draw: Integers, parents: Integers, children: Integers) -> tuple[int, int]:
    """Swaps two subtrees or regrafts one, mostly nearby. Returns the lowest nodes that changed, or -1."""
    moved, target, turns = draw[0] % len(parents), draw[1] % len(parents), draw[1]
    joint = parents[moved]
    if joint < 0:
        return -1, -1
    if draw[2] % 8:
        target, came_from = joint, moved
        for _ in range(2 + draw[2] // 64 % (_NEARBY_STEPS - 1)):
            way, turns = turns % 2, turns // 2
            onward = parents[target] if children[target, way] == came_from else children[target, way]
            if onward >= 0:
                target, came_from = onward, target
    sibling = children[joint, 0] + children[joint, 1] - moved
    if target in (joint, sibling) or _is_under(target, moved, parents):
        return -1, -1
    if draw[2] // 8 % 4 == 0 and not _is_under(moved, target, parents):
        other_joint = parents[target]
        _attach(joint, moved, target, parents, children)
        _attach(other_joint, target, moved, parents, children)
        return joint, other_joint
    left_behind = parents[joint]
    _attach(left_behind, joint, sibling, parents, children)
    _attach(parents[target], target, joint, parents, children)
    _attach(joint, sibling, target, parents, children)
    return joint, left_behind


@kernel
def _anneal(
    parents: Integers, children: Integers, slots: Integers, messages: Array, floors: Integers,
    costs: Array, reach: Integers, weights: Integers,
    allowances: Floats, draws: Integers, best: Integers, cost: int, least: int,
) -> tuple[int, int]:  # fmt: skip
    for step in range(len(draws)):
        new_parents, new_children, new_slots, new_cost = parents.copy(), children.copy(), slots.copy(), cost
        first, second = _move(draws[step], new_parents, new_children)
        # Only the two paths to the root change: the first up to where they meet, then all of the second.
        for node, until in ((first, second), (second, -1)):
            while node >= 0 and not _is_under(until, node, new_parents):
                new_slots[node] ^= 1
                _send(node, new_children, new_slots, messages, floors, costs, reach, weights)
                new_cost += floors[new_slots[node]] - floors[slots[node]]
                node = new_parents[node]
        if new_cost - cost <= allowances[step]:
            cost, is_best = new_cost, new_cost < least
            least = min(least, cost)
            for node in range(len(parents)):
                parents[node], slots[node] = new_parents[node], new_slots[node]
                children[node, 0], children[node, 1] = new_children[node, 0], new_children[node, 1]
                best[node] = parents[node] if is_best else best[node]
    return cost, least
