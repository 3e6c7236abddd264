"""Unrooted trees whose first nodes are the surviving witnesses, and how alike two of them are."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csgraph, csr_array

from workbench.arrays import Floats, Integers


@dataclass(frozen=True, eq=False)
class Tree:
    """`edges` has shape (edges, 2). Nodes from `witnesses` on are lost."""

    witnesses: int
    edges: Integers

    @classmethod
    def joining(cls, witnesses: int, edges: Iterable[Iterable[int]]) -> "Tree":
        """Numbers the lost nodes that occur without gaps."""
        pairs = np.array([tuple(edge) for edge in edges], dtype=np.int64).reshape(-1, 2)
        return cls(witnesses, np.searchsorted(np.union1d(np.arange(witnesses), pairs), pairs))

    @property
    def nodes(self) -> int:
        return max(self.witnesses, int(self.edges.max(initial=0)) + 1)

    def neighbours(self) -> list[list[int]]:
        beside: list[list[int]] = [[] for _ in range(self.nodes)]
        for one, other in self.edges.tolist():
            beside[one].append(other)
            beside[other].append(one)
        return beside

    def hung_from(self, root: int) -> tuple[Integers, Integers]:
        """The nodes in depth-first order, and each one's parent (-1 for the root)."""
        beside, order, parents, waiting = self.neighbours(), [], [-1] * self.nodes, [root]
        while waiting:
            order.append(node := waiting.pop())
            for child in reversed(beside[node]):
                if child != parents[node]:
                    parents[child] = node
                    waiting.append(child)
        return np.array(order), np.array(parents)

    def steps(self) -> Floats:
        """The number of edges between every two nodes. This also holds for a stemma with cycles."""
        links = csr_array((np.ones(len(self.edges)), tuple(self.edges.T)), shape=(self.nodes, self.nodes))
        return csgraph.shortest_path(links, directed=False, unweighted=True)

    def centre(self) -> int:
        """The node nearest to all others."""
        return int(self.steps().sum(axis=1).argmin())

    def splits(self) -> list[int]:
        """For each edge, the witnesses that it parts from the first witness, as bits."""
        order, parents = (part.tolist() for part in self.hung_from(0))
        below = [1 << node if node < self.witnesses else 0 for node in range(self.nodes)]
        for node in order[:0:-1]:
            below[parents[node]] |= below[node]
        return [below[one if parents[one] == other else other] for one, other in self.edges.tolist()]

    def without_idle_nodes(self, chains: bool = True) -> "Tree":
        """Without lost nodes that lead nowhere and, with `chains`, those that only pass the text on."""
        beside = dict(enumerate(map(set, self.neighbours())))
        while idle := [node for node in beside if node >= self.witnesses and len(beside[node]) <= 1 + chains]:
            others = beside.pop(idle[0])
            for other in others:
                beside[other] = (beside[other] | others) - {other, idle[0]}
        return Tree.joining(self.witnesses, [(a, b) for a in beside for b in sorted(beside[a]) if a < b])

    def as_binary(self) -> tuple[Integers, Integers]:
        """Parents and children (nodes, 2) of a tree whose lost nodes have three neighbours, under a new last node."""
        parents = np.append(self.hung_from(0)[1], -1)
        parents[parents == 0] = parents[0] = self.nodes
        children = np.full((len(parents), 2), -1)
        children[self.witnesses :] = np.argsort(parents, kind="stable")[1:].reshape(-1, 2)
        return parents, children

    @classmethod
    def of_binary(cls, parents: Integers) -> "Tree":
        """The root, which has only two neighbours, is left out."""
        root = int(parents.argmin())
        edges = [(parent, node) for node, parent in enumerate(parents.tolist()) if parent not in (root, -1)]
        return cls.joining((len(parents) + 1) // 2, [*edges, np.flatnonzero(parents == root).tolist()])


def sign_similarity(steps: Floats, other_steps: Floats) -> float:
    """Over ordered triples of distinct witnesses, how far two stemmata agree on which of B and C is nearer to A."""
    count, disagreement = len(steps), 0
    for witness in range(count):
        here, there = (np.delete(part[witness], witness).astype(np.int32) for part in (steps, other_steps))
        disagreement += int(np.abs(np.sign(here[:, None] - here) - np.sign(there[:, None] - there)).sum())
    return 1 - disagreement / (2 * count * (count - 1) * (count - 2))
