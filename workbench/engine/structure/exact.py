"""The best of all graphs, by dynamic programming over sets of nodes (Silander and Myllymäki 2006)."""

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.engine.parallel import parallel_map
from workbench.engine.progress import Progress
from workbench.engine.structure.constraints import Constraints, Graph, members_of
from workbench.engine.structure.scores import Scores
from workbench.limits import check_memory


def exact_search(scores: Scores, constraints: Constraints, progress: Progress) -> Graph:
    """Gives only the required arcs if it is asked to stop."""
    nodes = scores.nodes
    check_memory(8 * (nodes + 12) * 2**nodes, "An exact search", "Choose fewer columns.")
    by_set = scores.by_set(constraints, progress)
    sets = np.arange(1 << nodes)
    if progress.stopping:
        return constraints.required

    def family_scores(child: int, parents: Integers) -> Floats:
        barred = sum(1 << int(node) for node in np.flatnonzero(~constraints.allowed[:, child]))
        required = sum(1 << node for node in constraints.required[child])
        local = by_set(child, parents)
        return np.where((parents & (barred | required) == required) & ~np.isnan(local), local, -np.inf)

    def best_within(child: int) -> Floats:
        """For each set, the score of the child's best parents inside it."""
        best = family_scores(child, sets)
        for node in range(nodes):
            progress.check()
            halves = best.reshape(-1, 2, 1 << node)
            np.maximum(halves[:, 1], halves[:, 0], out=halves[:, 1])
        return best

    progress.report(None, "Choosing among all graphs")
    within = parallel_map(best_within, range(nodes), progress)
    totals, sinks, members = np.where(sets, -np.inf, 0.0), np.zeros(len(sets), dtype=np.int8), np.bitwise_count(sets)
    for count in range(nodes):
        level = sets[members == count]
        for sink in range(nodes):
            progress.check()
            before = level[level >> sink & 1 == 0]
            offered, after = totals[before] + within[sink][before], before | 1 << sink
            better = offered > totals[after]
            totals[after[better]], sinks[after[better]] = offered[better], sink

    graph, left = list(constraints.required), len(sets) - 1
    while left:
        sink = int(sinks[left])
        left ^= 1 << sink
        subsets = sets[sets & ~left == 0]
        graph[sink] = members_of(int(subsets[family_scores(sink, subsets).argmax()]))
    return tuple(graph)
