"""Adds, removes or reverses the one arc that gains most, until none gains."""

from collections.abc import Iterator
from graphlib import TopologicalSorter

import numpy as np

from workbench.arrays import Floats
from workbench.engine.parallel import parallel_map
from workbench.engine.progress import Progress
from workbench.engine.structure.constraints import Constraints, Graph
from workbench.engine.structure.family_scores import FamilyScores

LEAST_GAIN = 1e-6
_CELLS_IN_A_PIECE, _CELLS_WORTH_THREADS = 10_000_000, 2_000_000


class Neighbourhood:
    """A graph, and in `gains[parent, child]` what adding or removing each arc would gain, cycles aside."""

    def __init__(self, scores: FamilyScores, constraints: Constraints, graph: Graph, progress: Progress) -> None:
        self._scores, self._constraints, self._progress = scores, constraints, progress
        self._parents = list(graph)
        self.gains = np.full((scores.nodes, scores.nodes), -np.inf)
        self._pieces = -(-scores.nodes * scores.rows // _CELLS_IN_A_PIECE)
        if scores.codes.size > _CELLS_WORTH_THREADS:
            parallel_map(self._rescore, range(scores.nodes), progress)
        else:
            for child in range(scores.nodes):
                self._rescore(child)
        self._trace_ancestors()

    @property
    def graph(self) -> Graph:
        return tuple(self._parents)

    def acyclic_gains(self) -> Floats:
        return np.where(self._ancestors, -np.inf, self.gains)

    def take_best_step(self) -> float:
        """Returns the gain, which is 0 at a local optimum."""
        gains = self.acyclic_gains()
        # Both directions of an arc often gain the same, and rounding errors must not choose between them.
        best = gains.max()
        parent, child = divmod(int((gains >= best - LEAST_GAIN / 2).argmax()), len(gains))
        changes = [(parent, child)]
        reversals = self.gains + self.gains.T
        for head, tail in zip(*(self._ancestors & (reversals > max(best, 0) + LEAST_GAIN)).nonzero(), strict=True):
            parents = list(self._parents[head])
            if reversals[tail, head] > best and tail in parents and not self._ancestors[parents, tail].any():
                best, changes = reversals[tail, head], [(int(tail), int(head)), (int(head), int(tail))]
        if best <= LEAST_GAIN:
            return 0.0
        gain, only_adds = (
            sum(self.gains[change] for change in changes),
            changes[0][0] not in self._parents[changes[0][1]],
        )
        for parent, child in changes:
            self._parents[child] = tuple(sorted({parent} ^ set(self._parents[child])))
            self._rescore(child)
        if only_adds:
            below = self._ancestors[:, child].copy()
            below[child] = True
            self._ancestors[below] |= self._ancestors[parent]
            self._ancestors[below, parent] = True
        else:
            self._trace_ancestors()
        return float(gain)

    def _rescore(self, child: int) -> None:
        scores, parents = self._scores, self._parents[child]
        candidates = self._constraints.candidates(child, parents)
        gains = np.full(scores.nodes, -np.inf)
        pieces = [candidates] if self._pieces == 1 else np.array_split(candidates, self._pieces)
        added = parallel_map(lambda piece: scores.additions(child, parents, piece), pieces, self._progress)
        gains[candidates] = np.concatenate(added)
        for parent in parents:
            if parent not in self._constraints.required[child]:
                gains[parent] = scores.family(child, tuple(other for other in parents if other != parent))
        self.gains[:, child] = gains - scores.family(child, parents)

    def _trace_ancestors(self) -> None:
        """`_ancestors[node, other]` says whether a path leads from `other` to `node`."""
        self._ancestors = np.zeros(self.gains.shape, dtype=np.bool_)
        for node in TopologicalSorter(dict(enumerate(self._parents))).static_order():
            for parent in self._parents[node]:
                self._ancestors[node] |= self._ancestors[parent]
                self._ancestors[node, parent] = True


def climb(
    scores: FamilyScores, constraints: Constraints, start: Graph, progress: Progress
) -> Iterator[tuple[Graph, float]]:
    """Yields each better graph with its score."""
    around, score = Neighbourhood(scores, constraints, start, progress), scores.graph(start)
    while gain := around.take_best_step():
        score += gain
        yield around.graph, score


def summit(scores: FamilyScores, constraints: Constraints, start: Graph, progress: Progress) -> Graph:
    around = Neighbourhood(scores, constraints, start, progress)
    while around.take_best_step():
        progress.check()
    return around.graph
