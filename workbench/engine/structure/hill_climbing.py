"""Adds, removes or reverses the one arc that gains most, until none gains."""

from collections.abc import Iterator
from graphlib import TopologicalSorter

import numpy as np

from workbench.arrays import Flags, Floats, Integers
from workbench.engine.parallel import parallel_map
from workbench.engine.progress import Progress
from workbench.engine.structure.constraints import Constraints, Graph, arcs_of, toggled
from workbench.engine.structure.scores import Scores

LEAST_GAIN = 1e-6
_CELLS_IN_A_PIECE = 10_000_000
_CELLS_WORTH_THREADS = 2_000_000
_NODES_WORTH_THREADS = 500


def descendants_in(graph: Graph) -> Flags:
    """`[node, other]` says whether a path leads from `node` to `other`."""
    below = np.zeros((len(graph), len(graph)), dtype=np.bool_)
    for node in reversed(list(TopologicalSorter(dict(enumerate(graph))).static_order())):
        for parent in graph[node]:
            below[parent] |= below[node]
            below[parent, node] = True
    return below


class Neighbourhood:
    """A graph, and what adding or removing each arc would gain.

    Each child's best move is kept up to date, so that a step looks at one number for each node and not for each pair.
    """

    def __init__(self, scores: Scores, constraints: Constraints, graph: Graph, progress: Progress) -> None:
        self._scores = scores
        self._constraints = constraints
        self._progress = progress
        self._parents = list(graph)
        self._nodes = np.arange(scores.nodes)
        self._tails, self._heads = np.array(arcs_of(graph), dtype=np.intp).reshape(-1, 2).T
        # By child and then parent, cycles aside.
        self._gains = np.full((scores.nodes, scores.nodes), -np.inf)
        self._pieces = -(-scores.nodes * scores.rows // _CELLS_IN_A_PIECE)
        if scores.nodes * scores.rows > _CELLS_WORTH_THREADS or scores.nodes > _NODES_WORTH_THREADS:
            parallel_map(self._rescore, range(scores.nodes), progress)
        else:
            for child in range(scores.nodes):
                self._rescore(child)
        self._below = descendants_in(graph)
        self._best_parents = np.zeros(scores.nodes, dtype=np.intp)
        self._best_gains = np.zeros(scores.nodes)
        self._choose_for(self._nodes)

    @property
    def graph(self) -> Graph:
        return tuple(self._parents)

    def acyclic_gains(self) -> Floats:
        """By parent and then child."""
        return np.where(self._below, -np.inf, self._gains).T

    def take_best_step(self) -> float:
        """Returns the gain, which is 0 at a local optimum."""
        best = self._best_gains.max()
        # Both directions of an arc often gain the same, and rounding errors must not choose between them.
        tied = np.flatnonzero(self._best_gains >= best - LEAST_GAIN / 2)
        child = int(tied[self._best_parents[tied].argmin()])
        changes = [(int(self._best_parents[child]), child)]
        reversals = self._gains[self._heads, self._tails] + self._gains[self._tails, self._heads]
        for arc in np.flatnonzero(reversals > max(best, 0) + LEAST_GAIN):
            tail = int(self._tails[arc])
            head = int(self._heads[arc])
            if reversals[arc] > best and not self._below[tail, list(self._parents[head])].any():
                best = reversals[arc]
                changes = [(tail, head), (head, tail)]
        if best <= LEAST_GAIN:
            return 0.0
        gain = sum(self._gains[child, parent] for parent, child in changes)
        for parent, child in changes:
            self._toggle(parent, child)
        return float(gain)

    def _toggle(self, parent: int, child: int) -> None:
        self._parents[child] = toggled(self._parents[child], parent)
        self._rescore(child)
        above = self._below[:, parent].copy()
        above[parent] = True
        if parent in self._parents[child]:
            self._tails = np.append(self._tails, parent)
            self._heads = np.append(self._heads, child)
            self._below[above] |= self._below[child]
            self._below[above, child] = True
            stale = self._below[self._nodes, self._best_parents]
        else:
            kept = (self._tails != parent) | (self._heads != child)
            self._tails = self._tails[kept]
            self._heads = self._heads[kept]
            self._below = descendants_in(self.graph)
            stale = above
        stale[child] = True
        self._choose_for(stale.nonzero()[0])

    def _choose_for(self, children: Integers) -> None:
        gains = np.where(self._below[children], -np.inf, self._gains[children])
        self._best_gains[children] = best = gains.max(axis=1)
        self._best_parents[children] = (gains >= best[:, None] - LEAST_GAIN / 2).argmax(axis=1)

    def _rescore(self, child: int) -> None:
        scores = self._scores
        parents = self._parents[child]
        candidates = self._constraints.candidates(child, parents)
        gains = np.full(scores.nodes, -np.inf)
        pieces = [candidates] if self._pieces == 1 else np.array_split(candidates, self._pieces)
        added = parallel_map(lambda piece: scores.additions(child, parents, piece), pieces, self._progress)
        gains[candidates] = np.concatenate(added)
        for parent in parents:
            if parent not in self._constraints.required[child]:
                gains[parent] = scores.family(child, tuple(other for other in parents if other != parent))
        self._gains[child] = gains - scores.family(child, parents)


def climb(scores: Scores, constraints: Constraints, start: Graph, progress: Progress) -> Iterator[tuple[Graph, float]]:
    """Yields each better graph with its score."""
    around, score = Neighbourhood(scores, constraints, start, progress), scores.graph(start)
    while gain := around.take_best_step():
        score += gain
        yield around.graph, score


def summit(scores: Scores, constraints: Constraints, start: Graph, progress: Progress) -> Graph:
    around = Neighbourhood(scores, constraints, start, progress)
    while around.take_best_step():
        progress.check()
    return around.graph
