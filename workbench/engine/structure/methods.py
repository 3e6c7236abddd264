"""The ways to search under any `Scores`."""

from collections.abc import Iterator, Sequence
from typing import Literal

from workbench.engine.progress import Progress
from workbench.engine.structure.constraints import Constraints, Graph
from workbench.engine.structure.exact import exact_search
from workbench.engine.structure.hill_climbing import LEAST_GAIN, climb
from workbench.engine.structure.orderings import search_orderings
from workbench.engine.structure.scores import Scores

Method = Literal["best", "hill-climbing", "exact"]
_QUICKLY_EXACT_NODES = 17
_QUICKLY_EXACT_WORK = 5e8


def is_exact(method: Method, scores: Scores) -> bool:
    quick = scores.nodes <= _QUICKLY_EXACT_NODES and 2**scores.nodes * scores.work_of_a_set <= _QUICKLY_EXACT_WORK
    return method == "exact" or (method == "best" and quick)


def improvements(
    scores: Scores, constraints: Constraints, method: Method, graph: Graph, seed: Sequence[int], progress: Progress
) -> Iterator[tuple[Graph, float]]:
    """Each better graph with its score. Every method climbs first, so that there is soon a graph to see and to keep."""
    progress.report(None, "Scoring every pair of columns")
    for step, (higher, score) in enumerate(climb(scores, constraints, graph, progress), 1):
        progress.report(None, f"Hill climbing, step {step:,}")
        graph = higher
        yield graph, score
    if is_exact(method, scores):
        best = exact_search(scores, constraints, progress)
        if scores.graph(best) > scores.graph(graph) + LEAST_GAIN:
            yield best, scores.graph(best)
    elif method == "best":
        yield from search_orderings(scores, constraints, graph, seed, progress)
