"""The best of all graphs, by dynamic programming over sets of nodes (Silander and Myllymäki 2006)."""

import math

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.engine.parallel import parallel_map
from workbench.engine.progress import Progress
from workbench.engine.structure.constraints import Constraints, Graph, members_of
from workbench.engine.structure.family_scores import MOST_CELLS, FamilyScores
from workbench.limits import check_memory

_ROWS_IN_A_PIECE = 20_000_000


def exact_search(scores: FamilyScores, constraints: Constraints, progress: Progress) -> Graph:
    """Gives only the required arcs if it is asked to stop."""
    nodes = scores.nodes
    check_memory(8 * (nodes + len(scores.rule.regrets) + 6) * 2**nodes, "An exact search", "Choose fewer columns.")
    terms, sets = _subset_terms(scores, constraints, progress), np.arange(1 << nodes)
    if progress.stopping:
        return constraints.required

    def family_scores(child: int, parents: Integers) -> Floats:
        barred = sum(1 << int(node) for node in np.flatnonzero(~constraints.allowed[:, child]))
        required = sum(1 << node for node in constraints.required[child])
        local = terms[0, parents | 1 << child] - terms[0, parents]
        if len(terms) > 1:
            local -= terms[1 + scores.rule.regret_rows[child], parents]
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


def _subset_terms(scores: FamilyScores, constraints: Constraints, progress: Progress) -> Floats:
    """NaN for the sets that are too large to be a family."""
    nodes, rule = scores.nodes, scores.rule
    most_cells = 0
    for size, required in zip(scores.sizes, constraints.required, strict=True):
        least = size * math.prod(scores.sizes[parent] for parent in required)
        # Under BIC, a table whose extra penalty exceeds all that parents could explain loses to the required parents.
        explained = scores.rows * rule.weight * math.log(size)
        useful = least + explained / rule.penalty * size / max(1, size - 1) if rule.penalty else math.inf
        most_cells = max(most_cells, least, int(min(useful, MOST_CELLS)))
    terms = np.full((1 + len(rule.regrets), 1 << nodes), np.nan)
    free = int(np.clip(math.log2(_ROWS_IN_A_PIECE / scores.rows), 0, min(nodes, 14)))

    def fill(chosen: int) -> None:
        progress.report(chosen / 2**nodes, "Scoring every set of columns")
        if not progress.stopping:
            scores.subsets(chosen, free, most_cells, constraints.most_parents + 1, terms)

    parallel_map(fill, range(0, 1 << nodes, 1 << free), progress)
    return terms
