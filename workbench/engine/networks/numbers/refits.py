"""Parameters that other cases might have given a network with number nodes: refits under random weights."""

import math
from dataclasses import replace

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.engine.bootstrap import RowWeights
from workbench.engine.em import EmOptions, Pass, run_em
from workbench.engine.networks.numbers.learning import Expected, MixedLearning, MixedProblem
from workbench.engine.progress import Progress

_MOST_ROWS = 20_000
"""Past this many, a random part of the rows is refitted, and its scatter is scaled down to that of the whole."""
_CLOSE_ENOUGH = 0.02
"""In standard errors."""
_MOST_PASSES = 200
_PASSES_TO_ARRANGE = 8
_WORK_OF_A_PASS = 3e5
_WORK_FOR_A_CELL = 10
"""In reads of a table entry, as the work of other draws is counted."""
_LEAST_COUNT = 1e-30


class MixedRefits:
    """`parameters` are the fit to the `problem`. Rows with equal `subjects` get one weight."""

    at_once = 1

    def __init__(self, problem: MixedProblem, parameters: Floats, subjects: Integers | None, progress: Progress):
        rows = np.flatnonzero(problem.weights)
        share = min(1.0, _MOST_ROWS / len(rows))
        if share < 1:
            units = np.arange(len(problem.weights)) if subjects is None else subjects
            is_kept = np.random.default_rng(0).random(units.max() + 1) < share
            rows = rows[is_kept[units[rows]]] if is_kept[units[rows]].any() else rows
        self._problem = problem.take(rows)
        self._scale = math.sqrt(self._problem.weights.sum() / problem.weights.sum())
        self._weights = RowWeights(
            np.arange(len(rows)), self._problem.weights, None if subjects is None else subjects[rows]
        )
        self._options = EmOptions(
            max_iterations=_MOST_PASSES, tolerance=_CLOSE_ENOUGH / math.sqrt(self._problem.weights.sum())
        )
        self._parameters = parameters
        self._model = MixedLearning(self._problem, progress, parameters)
        self._centre = parameters if share == 1 else self._climb(self._model, progress)[0].parameters
        self.pseudo_counts = self._model.pseudo_counts
        frame = self._model.equations.frame
        whole = self._model.whole_cases
        expected = self._model.expectation(self._centre).moments[frame.rows.moment_starts[:-1]]
        # Below a hidden node no case is whole, and yet each counts.
        is_ever_whole = frame.per_row(np.add.reduceat(np.append(whole, 0), frame.first_rows[:-1]) > 0)
        self._cases = np.where(is_ever_whole, whole, expected)

    def draw(self, count: int, random: np.random.Generator, progress: Progress) -> tuple[Floats, float]:
        """Flat parameters for each draw, and the work that they took."""
        drawn = []
        passes = count * _PASSES_TO_ARRANGE
        length = len(self.pseudo_counts)
        for weights in self._weights.draw(count, random):
            pseudo_counts = np.maximum(random.standard_gamma(self.pseudo_counts), _LEAST_COUNT)
            beliefs = replace(self._problem.table_beliefs, pseudo_counts=pseudo_counts)
            model = MixedLearning(
                replace(self._problem, weights=weights, table_beliefs=beliefs), progress, self._centre
            )
            best, iterations = self._climb(model, progress)
            passes += iterations
            assert isinstance(best.statistics, Expected)
            tables, flat = np.split(best.improved, [length])
            flat = model.equations.widened(flat, best.statistics.moments, self._cases, random)
            drawn.append(self._for_the_whole(np.concatenate([tables, flat])))
        return np.array(drawn), passes * (_WORK_OF_A_PASS + _WORK_FOR_A_CELL * self._problem.codes.size)

    def _climb(self, model: MixedLearning, progress: Progress) -> tuple[Pass[Floats], int]:
        fit = run_em(model, self._options, progress.inner())
        return fit.best, fit.history.best_start.iterations

    def _for_the_whole(self, parameters: Floats) -> Floats:
        if self._centre is self._parameters:
            return parameters
        vector = self._model.to_vector
        scaled = vector(self._parameters) + self._scale * (vector(parameters) - vector(self._centre))
        found = self._model.from_vector(scaled)
        return parameters if found is None else found
