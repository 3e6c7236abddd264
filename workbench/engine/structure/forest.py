"""A first graph for cases with gaps: the strongest pairs, each judged on the rows that show both its columns."""

import math
from collections.abc import Iterator

import numpy as np

from workbench.arrays import Floats
from workbench.engine.parallel import parallel_map
from workbench.engine.progress import Progress
from workbench.engine.structure.constraints import Constraints, Graph, arcs_of, toggled
from workbench.engine.structure.pairs import Pairs
from workbench.engine.structure.problem import Problem


def observed_forest(problem: Problem, progress: Progress) -> Iterator[tuple[Graph, float]]:
    """The required arcs, and others that close no loop: each graph on the way, with what it has gained so far."""
    gains = _pair_gains(problem, progress)
    gains += gains.T.copy()
    graph = list(problem.constraints.required)
    gained = 0.0
    for parent, child in sorted(_forest(gains, problem.constraints), key=lambda arc: -gains[arc]):
        graph[child] = toggled(graph[child], parent)
        gained += gains[parent, child]
        yield tuple(graph), gained


def _forest(gains: Floats, constraints: Constraints) -> Iterator[tuple[int, int]]:
    """Kruskal's. Its arcs lead away from one node of each tree where they may."""
    firsts, seconds = np.nonzero(np.triu(gains > 0) & (constraints.allowed | constraints.allowed.T))
    trees = np.arange(len(gains))
    for parent, child in arcs_of(constraints.required):
        trees[trees == trees[child]] = trees[parent]
    neighbours: list[list[int]] = [[] for _ in gains]
    for pair in np.argsort(-gains[firsts, seconds], kind="stable"):
        first = int(firsts[pair])
        second = int(seconds[pair])
        if trees[first] != trees[second]:
            trees[trees == trees[second]] = trees[first]
            neighbours[first].append(second)
            neighbours[second].append(first)

    graph = list(constraints.required)
    waiting = list(reversed(range(len(graph))))
    while waiting:
        node = waiting.pop()
        while neighbours[node]:
            other = neighbours[node].pop()
            neighbours[other].remove(node)
            waiting.append(other)
            for parent, child in ((node, other), (other, node)):
                if parent in constraints.candidates(child, graph[child]):
                    graph[child] = toggled(graph[child], parent)
                    yield parent, child
                    break


def _pair_gains(problem: Problem, progress: Progress) -> Floats:
    """Above the diagonal, what joining two columns gains under BIC, as the score adjusts it."""
    nodes = len(problem.sizes)
    criterion = problem.criterion
    pairs = Pairs(problem.codes, problem.sizes, problem.row_weights)
    sizes = np.array(problem.sizes)
    gains = np.zeros((nodes, nodes))

    def fill(node: int) -> None:
        progress.report(1 - (1 - node / nodes) ** 2, "Comparing every pair of columns")
        others = np.arange(node + 1, nodes)
        gains[node] = pairs.informations(node)
        gains[node, others] -= math.log(criterion.cases) / 2 * (sizes[node] - 1) * (sizes[others] - 1)
        if criterion.adjustments:
            gains[node, others] += criterion.adjustments.of_additions(node, (), others)

    parallel_map(fill, range(nodes), progress)
    return gains
