"""A given graph with numbers: its score, how it predicts held-out rows, and the arcs worth changing."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from workbench.arrays import Integers
from workbench.engine.em import EmOptions, run_em
from workbench.engine.networks.numbers.learning import MixedLearning
from workbench.engine.progress import Progress
from workbench.engine.structure.constraints import Graph, arcs_of, toggled, with_families
from workbench.engine.structure.hill_climbing import LEAST_GAIN, Neighbourhood
from workbench.engine.structure.numbers.gaps import Fitted, fitted
from workbench.engine.structure.numbers.problem import NumberProblem
from workbench.engine.structure.numbers.scores import NumberScores
from workbench.engine.structure.numbers.search import gain_where_seen, lenience
from workbench.engine.structure.search import best_changes

_FOLD_EM = EmOptions(max_iterations=200, tolerance=1e-3)


class MixedReview:
    def __init__(self, problem: NumberProblem, graph: Graph, progress: Progress) -> None:
        self._problem = problem
        self._progress = progress
        self._among = graph[: problem.first]
        self._graph = ((),) * problem.first + graph[problem.first :]

    @cached_property
    def _fit(self) -> Fitted:
        return fitted(self._problem, self._among, self._graph, None, self._progress, finely=True)

    def score(self) -> float:
        problem = self._problem
        hurdles = problem.whole.criterion.hurdles(self._graph)
        if problem.has_gaps:
            return self._fit.merit + hurdles
        among = problem.categories.judged(self._among, self._progress).score if problem.categories else 0.0
        return among + NumberScores.of(problem).graph(self._graph) + hurdles - problem.log_scale

    def held_out(self, folds: Integers) -> float:
        """The mean log-likelihood of a row under a fit without its fold."""
        fit = self._fit
        inner = self._progress.inner()
        cases = replace(
            fit.cases,
            table_beliefs=replace(fit.cases.table_beliefs, pseudo_counts=None),
            equation_beliefs=replace(fit.cases.equation_beliefs, strength=1.0),
        )
        total = -self._problem.log_scale
        for fold in range(folds.max() + 1):
            training = MixedLearning(cases.take(np.flatnonzero(folds != fold)), inner, np.append(fit.tables, fit.flat))
            parameters = run_em(training, _FOLD_EM, inner).best.improved
            total += (
                MixedLearning(cases.take(np.flatnonzero(folds == fold)), inner).expectation(parameters).log_likelihood
            )
        return total / len(folds)

    def changes(self, count: int) -> list[tuple[int, int, float]]:
        """As `best_changes`."""
        problem = self._problem
        found = []
        if categories := problem.categories:
            found = best_changes(categories, categories.judged(self._among, self._progress), count, self._progress)
        for parent, child in self._promising(count):
            gain = self._gain(parent, child)
            hurdle = float(problem.hurdles[child, parent])
            is_there = parent in self._graph[child]
            if gain - hurdle * is_there > LEAST_GAIN and np.isfinite(gain):
                found.append((parent, child, gain - hurdle if is_there else gain + hurdle))
        return sorted(found, key=lambda change: -change[2])[:count]

    @cached_property
    def _scores(self) -> NumberScores:
        problem = self._problem
        if problem.has_gaps:
            return self._fit.drawn.reweighted(problem.whole.row_weights, lenience(problem))
        return NumberScores.of(problem)

    def _promising(self, count: int) -> list[tuple[int, int]]:
        """At most one for each pair of nodes."""
        problem = self._problem
        with np.errstate(invalid="ignore"):
            gains = Neighbourhood(self._scores, problem.constraints, self._graph, self._progress).acyclic_gains()
        for arc in arcs_of(self._graph) if problem.has_gaps else ():
            gains[arc] = -gain_where_seen(problem, self._scores, problem.whole.row_weights, self._graph, *arc)
        arcs: dict[frozenset[int], tuple[int, int]] = {}
        for place in np.argsort(-gains, axis=None, kind="stable")[: 2 * count]:
            arc = divmod(int(place), len(gains))
            if gains[arc] > 0:
                arcs.setdefault(frozenset(arc), arc)
        return list(arcs.values())

    def _gain(self, parent: int, child: int) -> float:
        """In merit."""
        changed = with_families(self._graph, {child: toggled(self._graph[child], parent)})
        if not self._problem.has_gaps:
            return self._scores.graph(changed) - self._scores.graph(self._graph)
        return (
            fitted(self._problem, self._among, changed, self._fit, self._progress, finely=True).merit - self._fit.merit
        )
