"""A whole search for a graph, with or without missing cells, and the single changes that would improve one."""

from dataclasses import dataclass

import numpy as np

from workbench.engine.em_history import EmHistory
from workbench.engine.parallel import parallel_map
from workbench.engine.progress import Progress
from workbench.engine.structure import orderings
from workbench.engine.structure.completion import Completion
from workbench.engine.structure.constraints import Constraints, Graph, toggled, with_families
from workbench.engine.structure.exact import exact_search
from workbench.engine.structure.hill_climbing import LEAST_GAIN, Neighbourhood
from workbench.engine.structure.methods import Method, improvements, is_exact
from workbench.engine.structure.observed_changes import Changes
from workbench.engine.structure.problem import Judged, Problem
from workbench.engine.structure.record import Record
from workbench.engine.structure.structural_em import StructuralEm

SCORE_NAMES = {"adjusted": "Adjusted BIC", "bic": "BIC", "bdeu": "BDeu", "fnml": "fNML"}
_NEARLY_A_GAIN = -2.0
"""An estimate above this is checked by a fit."""


@dataclass(frozen=True, eq=False)
class Found:
    """With missing cells, `judged` holds the graph's tables, and `is_held_back` is as for `StructuralEm`."""

    graph: Graph
    score: float
    is_optimal: bool
    history: EmHistory
    judged: Judged | None = None
    is_held_back: bool = False


def find_graph(problem: Problem, method: Method, progress: Progress, record: Record | None = None) -> Found:
    record = record or Record(problem.names, SCORE_NAMES[problem.score], progress)
    if problem.has_gaps:
        search = StructuralEm(problem, method, record, progress)
        history = record.history(search.run())
        best = search.best
        score = problem.judged(best.graph, progress, best.fitted.tables, finely=not progress.stopping).score
        return Found(best.graph, score, False, history, best, search.is_held_back)
    scores = problem.scores()
    start = problem.constraints.required
    record.add(start, scores.graph(start))
    for graph, merit in improvements(scores, problem.constraints, method, start, (problem.seed, 0), progress):
        record.add(graph, merit)
        if progress.stopping:
            break
    history = record.history("stopped" if progress.stopping else "converged")
    score = scores.graph(record.graph) + problem.criterion.hurdles(record.graph)
    return Found(record.graph, score, is_exact(method, scores) and not progress.stopping, history)


def best_changes(problem: Problem, judged: Judged, count: int, progress: Progress) -> list[tuple[int, int, float]]:
    """The parents, children and gains in score of the best arcs to add or remove, at most one for each pair of nodes.

    An addition must clear its hurdle. An arc that is there was not picked from among many, and need not.
    """
    graph = judged.graph
    adjustments = problem.criterion.adjustments
    hurdles = adjustments.hurdles if adjustments else np.zeros((len(graph), len(graph)))
    if problem.has_gaps:
        gains = np.full(hurdles.shape, -np.inf)
        completion = Completion(problem, judged, np.random.default_rng(problem.seed), progress)
        for gain, change in Changes(completion, problem, progress).single_arcs():
            ((child, parents),) = change.items()
            gains[toggled(graph[child], *parents), child] = gain
    else:
        gains = Neighbourhood(problem.scores(), problem.constraints, graph, progress).acyclic_gains()
    for child, parents in enumerate(graph):
        gains[list(parents), child] -= hurdles[list(parents), child]

    arcs: dict[frozenset[int], tuple[int, int]] = {}
    for place in np.argsort(-gains, axis=None, kind="stable")[: 2 * count]:
        arc = divmod(int(place), len(graph))
        if gains[arc] > (_NEARLY_A_GAIN if problem.has_gaps else LEAST_GAIN) and len(arcs) < count:
            arcs.setdefault(frozenset(arc), arc)

    def hurdle(parent: int, child: int) -> float:
        return 0.0 if parent in graph[child] else float(hurdles[parent, child])

    if not problem.has_gaps:
        return [(*arc, float(gains[arc]) + hurdle(*arc)) for arc in arcs.values()]
    before = problem.judged(graph, progress, judged.fitted.tables, finely=True).score

    def fitted(arc: tuple[int, int]) -> tuple[int, int, float]:
        parent, child = arc
        changed = with_families(graph, {child: toggled(graph[child], parent)})
        return (
            parent,
            child,
            problem.judged(changed, progress, completion.start_for(changed), finely=True).score - before,
        )

    changes = parallel_map(fitted, list(arcs.values()), progress)
    return sorted((change for change in changes if change[2] > hurdle(*change[:2])), key=lambda change: -change[2])


def warm_up() -> None:
    """Leaves out the kernels for missing cells, which take longer to compile and which complete data does not need."""
    problem = Problem(("a", "b"), np.eye(2, dtype=np.int16), (2, 2), Constraints.none(2), "adjusted")
    scores = problem.scores()
    problem.judged(exact_search(scores, problem.constraints, Progress()), Progress())
    orderings.warm_up()
    scores.family(0, ())


def warm_up_for_gaps() -> None:
    codes = np.tile(np.array([[0, 1, 0, 1, -1, -1], [0, 1, -1, -1, 0, 1]], dtype=np.int16), 5)
    find_graph(Problem(("a", "b"), codes, (2, 2), Constraints.none(2)), "hill-climbing", Progress())
