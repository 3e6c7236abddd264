"""Finds the parents of the numbers, and how sure each of those arcs is.

With gaps, graphs are proposed on drawn cells and kept only if they score better on what was observed. Drawn cells
favour the graph that they came from. So absent arcs are sought through a richer graph, and each present one is
questioned on the rows that show both its ends.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from workbench.arrays import Floats
from workbench.engine.parallel import parallel_map
from workbench.engine.progress import Progress
from workbench.engine.structure.confidence import arc_confidence
from workbench.engine.structure.constraints import Graph, arcs_of, is_acyclic, toggled, with_families
from workbench.engine.structure.hill_climbing import summit
from workbench.engine.structure.methods import Method, improvements, is_exact
from workbench.engine.structure.numbers.gaps import Fitted, fitted
from workbench.engine.structure.numbers.problem import NumberProblem
from workbench.engine.structure.numbers.scores import NumberScores
from workbench.engine.structure.record import Record
from workbench.engine.structure.search import SCORE_NAMES, Found, find_graph
from workbench.errors import InputError

_LEAST_GAIN = 0.05
_MOST_ESCAPES = 3
_MOST_STEPS = 10
_MOST_REMOVALS_TRIED = 30
_LENIENCE = 1.5
_MOST_LENIENCE = 8.0


@dataclass(frozen=True, eq=False)
class FoundWithNumbers:
    """`scores` are those of the cases, with any gaps drawn from the graph."""

    found: Found
    among_categories: Found | None
    scores: NumberScores


def find_mixed_graph(problem: NumberProblem, method: Method, progress: Progress) -> FoundWithNumbers:
    whole = problem.whole
    record = Record(whole.names, SCORE_NAMES[whole.score], progress)
    among = find_graph(problem.categories, method, progress, record) if problem.categories else None
    above = among.graph if among else ()

    def show(graph: Graph, merit: float) -> None:
        record.add((*above, *graph[problem.first :]), merit)

    graph = problem.constraints.required
    is_held_back = among is not None and among.is_held_back
    is_optimal = False
    if problem.has_gaps:
        search = _SearchWithGaps(problem, above, progress)
        record.rise_to(search.best.merit)
        show(graph, search.best.merit)
        shown = search.best
        for better in search.improvements(method):
            for step, merit in _steps_to(better, shown):
                show(step, merit)
            shown = better
        graph = search.best.graph
        merit = fitted(problem, above, graph, search.best, progress, finely=not progress.stopping).merit
        scores = search.best.drawn
        is_held_back |= search.is_held_back
    else:
        scores = NumberScores.of(problem)
        base = (among.score if among else 0.0) - problem.log_scale
        if not np.isfinite(scores.graph(graph)):
            raise InputError(
                "The required arcs leave a number too few rows for its equations. Require fewer.", "require"
            )
        record.rise_to(base + scores.graph(graph))
        show(graph, base + scores.graph(graph))
        for higher, score in improvements(scores, problem.constraints, method, graph, (whole.seed, 0), progress):
            graph = higher
            show(graph, base + score)
            if progress.stopping:
                break
        merit = base + scores.graph(graph)
        is_optimal = is_exact(method, scores) and not progress.stopping and (among is None or among.is_optimal)
    ending = "stopped" if progress.stopping else among.history.best_start.ending if among else "converged"
    score = merit + whole.criterion.hurdles(graph)
    found = Found(record.graph, score, is_optimal, record.history(ending), None, is_held_back)
    return FoundWithNumbers(found, among, scores)


def _steps_to(better: Fitted, before: Fitted) -> Iterator[tuple[Graph, float]]:
    """A graph is judged whole, but shown a family at a time, each with its share of the gain."""
    gains = {
        child: max(_LEAST_GAIN, better.drawn.family(child, parents) - better.drawn.family(child, before.graph[child]))
        for child, parents in enumerate(better.graph)
        if parents != before.graph[child]
    }
    total = sum(gains.values())
    graph = before.graph
    gained = 0.0
    for child in sorted(gains, key=gains.__getitem__, reverse=True)[: -1 if np.isfinite(total) else 0]:
        graph = with_families(graph, {child: better.graph[child]})
        gained += gains[child]
        if is_acyclic(graph):
            yield graph, before.merit + (better.merit - before.merit) * gained / total
    yield better.graph, better.merit


def mixed_confidence(problem: NumberProblem, result: FoundWithNumbers, resamples: int, progress: Progress) -> Floats:
    """As `arc_confidence`. With gaps, an arc must also gain on the resample's rows that show both its ends."""
    graph = result.found.graph
    arcs = [(parent, child) for parent, child in arcs_of(graph) if child >= problem.first]
    among = np.zeros(0)
    if problem.categories and result.among_categories and any(result.among_categories.graph):
        among = arc_confidence(problem.categories, result.among_categories, resamples, progress)

    def joined(resample: int) -> list[bool]:
        progress.report(resample / resamples, "Resampling the rows to test each arc")
        weights = problem.whole.resampled(np.random.default_rng([problem.whole.seed, resample]))
        scores = result.scores.reweighted(weights)
        if not np.isfinite(scores.graph(problem.constraints.required)):
            return [parent in problem.constraints.required[child] for parent, child in arcs]
        again = summit(scores, problem.constraints, problem.constraints.required, progress)
        return [
            (parent in again[child] or child in again[parent])
            and (not problem.has_gaps or gain_where_seen(problem, scores, weights, graph, parent, child) > 0)
            for parent, child in arcs
        ]

    return np.append(among, np.mean(parallel_map(joined, range(resamples), progress), axis=0) if arcs else [])


def lenience(problem: NumberProblem) -> float:
    """An absent arc shows in the draws only by about the square of the share of rows that have both its ends."""
    return min(_LENIENCE / problem.seen_share**4, _MOST_LENIENCE)


def gain_where_seen(
    problem: NumberProblem, scores: NumberScores, weights: Floats, graph: Graph, parent: int, child: int
) -> float:
    if parent in problem.constraints.required[child]:
        return np.inf
    seen = scores.reweighted(weights * (problem.is_seen[parent] & problem.is_seen[child]))
    with_it, without = (
        seen.fit_alone(child, parents) - problem.charge(child, parents)
        for parents in (graph[child], toggled(graph[child], parent))
    )
    return with_it - without if np.isfinite(with_it) else -np.inf


class _SearchWithGaps:
    def __init__(self, problem: NumberProblem, among_categories: Graph, progress: Progress) -> None:
        self._problem = problem
        self._among_categories = among_categories
        self._progress = progress
        self.is_held_back = False
        self.best = fitted(problem, among_categories, problem.constraints.required, None, progress)
        self._fits: dict[Graph, Fitted | None] = {self.best.graph: self.best}

    def improvements(self, method: Method) -> Iterator[Fitted]:
        for _ in range(_MOST_ESCAPES):
            before = self.best
            for here in self._through_a_richer_graph(method):
                if here.merit > self.best.merit + _LEAST_GAIN:
                    self.best = here
                    yield here
                if self._progress.stopping:
                    return
            if self.best.merit < before.merit + 1:
                return
            # The wide search is the slow part, and later draws differ little from the first.
            method = "hill-climbing" if not is_exact(method, self.best.drawn) else method

    def _through_a_richer_graph(self, method: Method) -> Iterator[Fitted]:
        here = self._proposed(self.best, lenience(self._problem), "hill-climbing")
        here = self._proposed(here, self._problem.seen_share, method)
        yield here
        for _ in range(_MOST_STEPS):
            higher = self._proposed(here, 1.0, "hill-climbing")
            if higher.merit <= here.merit + _LEAST_GAIN:
                break
            yield (here := higher)
        yield from self._pruned(here)

    def _pruned(self, here: Fitted) -> Iterator[Fitted]:
        """The doubtful arcs are first removed all together, which is usually right, and then one at a time."""
        problem = self._problem
        weights = problem.whole.row_weights
        gains = {arc: gain_where_seen(problem, here.drawn, weights, here.graph, *arc) for arc in arcs_of(here.graph)}
        doubtful = sorted((arc for arc, gain in gains.items() if gain < 0), key=gains.__getitem__)
        for arcs in (doubtful, *([arc] for arc in doubtful[:_MOST_REMOVALS_TRIED])):
            graph = here.graph
            for parent, child in arcs:
                graph = with_families(graph, {child: tuple(other for other in graph[child] if other != parent)})
            if (sparser := self._fitted(graph, here)) and sparser.merit > here.merit:
                yield (here := sparser)

    def _proposed(self, here: Fitted, worth: float, method: Method) -> Fitted:
        """The best graph for the draws, or if that is too costly to fit, one on the way to it."""
        problem = self._problem
        scores = here.drawn.reweighted(problem.whole.row_weights, worth)
        start = here.graph if np.isfinite(scores.graph(here.graph)) else problem.constraints.required
        path = []
        for graph, _ in improvements(
            scores, problem.constraints, method, start, (problem.whole.seed, 0), self._progress
        ):
            path.append(graph)
            if self._progress.stopping:
                break
        while path:
            if found := self._fitted(path[-1], here):
                return found
            path = path[: len(path) // 2]
        return here

    def _fitted(self, graph: Graph, near: Fitted) -> Fitted | None:
        if graph not in self._fits:
            self._progress.report(None, "Scoring a graph on the observed cells")
            try:
                self._fits[graph] = fitted(self._problem, self._among_categories, graph, near, self._progress)
            except InputError:
                self._fits[graph] = None
                self.is_held_back = True
        # A copy, so that its draws are not kept.
        return (found := self._fits[graph]) and (near if graph == near.graph else replace(found))
