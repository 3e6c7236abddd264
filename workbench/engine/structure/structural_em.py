"""The search when cells are missing. A graph is kept only if it scores better on what was observed.

It starts from the strongest observed pairs and climbs. A summit is often wrong in the direction of several arcs, and
cells drawn from it then hide the better graph. So the search leaves it through a richer graph, whose draws hold more
of what the data shows, and climbs again from the best graph for those draws.
"""

from contextlib import suppress

import numpy as np

from workbench.engine.em_history import Ending
from workbench.engine.networks.learning.estimation import TooCostlyError
from workbench.engine.progress import Progress
from workbench.engine.structure.completion import Completion, copies_for
from workbench.engine.structure.constraints import Graph
from workbench.engine.structure.forest import observed_forest
from workbench.engine.structure.methods import Method, improvements
from workbench.engine.structure.observed_changes import Changes
from workbench.engine.structure.problem import Judged, Problem
from workbench.engine.structure.record import Record
from workbench.engine.structure.scores import Scores

_LEAST_GAIN = 0.05
_ESCAPES = ((0.25, 1.7), (0.15, 1.0))
"""Taken in turn: the share of its penalty that an arc of the richer graph must repay, and the power of the observed
share of cells by which a drawn row is then discounted. The first ends in a sparser graph, the second in a denser."""
_MOST_ROUNDS_OF_ESCAPES = 3
_FEW_MISSING = 1 / 15
"""With a smaller share of cells missing, draws hide little, and no richer graph is needed."""
_FEWEST_COPIES_TO_REWEIGHT = 4
_ROWS_FOR_A_WIDE_SEARCH = 40_000
_COPIES_FOR_A_WIDE_SEARCH = 100
"""Times the share of cells that are missing: one for each percent, as far as there are that many."""
_MOST_NODES_FOR_A_WIDE_SEARCH = 500
_MOST_WORK_OF_A_PASS = 1e8
_MOST_WORK_FOR_A_CELL = 1_000
_MOST_WORK_FOR_A_ROW = 50_000
"""In reads of a table entry. A graph that ties the missing cells together more tightly than these allow is too slow
to fit."""
_WORK_OF_ALL_ROUNDS = 3e9
_WORK_OF_A_PAIR = 100
"""In a round, as against 1 for each drawn cell and 0.01 for each drawn row of a pair."""
_FEWEST_ROUNDS = 4
_MOST_ROUNDS = 100


class StructuralEm:
    """`best` is the best graph so far. `is_held_back` says that a graph was passed over as too costly to fit."""

    def __init__(self, problem: Problem, method: Method, record: Record, progress: Progress) -> None:
        self._problem = problem
        self._method = method
        self._record = record
        self._progress = progress
        self._random = np.random.default_rng(problem.seed)
        self._hopeless: set[object] = set()
        self._seen_share = float(np.mean(problem.codes >= 0))
        nodes = len(problem.sizes)
        work_for_a_row = min(_MOST_WORK_FOR_A_CELL * nodes, _MOST_WORK_FOR_A_ROW)
        self._most_work = max(_MOST_WORK_OF_A_PASS, work_for_a_row * problem.rows)
        drawn_rows = problem.rows * copies_for(problem)
        work_of_a_round = nodes * drawn_rows + nodes**2 * (_WORK_OF_A_PAIR + drawn_rows / 100)
        self._rounds_left = int(np.clip(_WORK_OF_ALL_ROUNDS / work_of_a_round, _FEWEST_ROUNDS, _MOST_ROUNDS))
        self.is_held_back = False
        self.best = problem.judged(problem.constraints.required, progress)
        record.add(self.best.graph, self.best.merit)

    def run(self) -> Ending:
        self._grow_forest()
        self._climb_from(self.best)
        has_summit = not self._must_stop
        if self._method == "exact" or (
            self._method == "best" and len(self.best.graph) <= _MOST_NODES_FOR_A_WIDE_SEARCH
        ):
            self._escape()
        return "stopped" if self._progress.stopping else "converged" if has_summit else "limit"

    def _grow_forest(self) -> None:
        """It is judged whole, but shown an arc at a time, each with its share of the gain."""
        steps = list(observed_forest(self._problem, self._progress))
        if not steps:
            return
        graph, all_gained = steps.pop()
        forest = self._problem.judged(graph, self._progress)
        rise = forest.merit - self.best.merit
        for graph, gained in steps if rise > _LEAST_GAIN else ():
            self._record.add(graph, self.best.merit + rise * gained / all_gained)
        self._keep_if_best(forest)

    @property
    def _must_stop(self) -> bool:
        return self._progress.stopping or self._rounds_left <= 0

    def _climb_from(self, here: Judged) -> None:
        while not self._must_stop:
            completion = self._completed(here)
            higher = self._higher(here, completion, self._path(completion.scores, "hill-climbing", here.graph))
            if higher is None and completion.copies >= _FEWEST_COPIES_TO_REWEIGHT and not self._progress.stopping:
                self._progress.report(None, "Trying changes on the observed cells")
                Changes(completion, self._problem, self._progress).make_the_best(self._hopeless)
                higher = self._higher(here, completion, [tuple(completion.graph)])
            if higher is None:
                return
            here = higher
            self._keep_if_best(here)

    def _escape(self) -> None:
        """Until each way has failed in turn."""
        missing_share = 1 - self._seen_share
        is_hiding = missing_share > _FEW_MISSING and copies_for(self._problem) >= _FEWEST_COPIES_TO_REWEIGHT
        copies = max(
            1, min(round(_COPIES_FOR_A_WIDE_SEARCH * missing_share), _ROWS_FOR_A_WIDE_SEARCH // self._problem.rows)
        )
        escapes = _ESCAPES if is_hiding else _ESCAPES[:1]
        failures = 0
        for strictness, power in escapes * _MOST_ROUNDS_OF_ESCAPES:
            if self._must_stop or failures == len(escapes):
                return
            before = here = self.best
            completion = self._completed(here)
            with suppress(TooCostlyError):
                if is_hiding:
                    self._progress.report(None, "Looking for weaker arcs")
                    Changes(completion, self._problem, self._progress).enrich(strictness)
                    here = self._judged(completion, tuple(completion.graph))
                    completion = self._completed(here)
                scores = completion.discounted_scores(copies, self._seen_share**power if is_hiding else 1.0)
                *_, graph = here.graph, *self._path(scores, self._method, here.graph)
                if graph != before.graph and not self._progress.stopping:
                    here = self._judged(completion, graph)
                    self._keep_if_best(here)
                    self._climb_from(here)
            failures = 0 if self.best.merit > before.merit + 1 else failures + 1

    def _completed(self, judged: Judged) -> Completion:
        self._rounds_left -= 1
        self._progress.report(None, "Filling in the missing cells")
        return Completion(self._problem, judged, self._random, self._progress)

    def _path(self, scores: Scores, method: Method, start: Graph) -> list[Graph]:
        """Ever better graphs under these scores."""
        path = []
        seed = (self._problem.seed, self._rounds_left)
        for graph, _ in improvements(scores, self._problem.constraints, method, start, seed, self._progress):
            path.append(graph)
            if self._progress.stopping:
                break
        return path

    def _higher(self, here: Judged, completion: Completion, path: list[Graph]) -> Judged | None:
        """The end of the path if it beats `here`, or if that is too costly, a graph on the way to it."""
        while path and path[-1] != here.graph:
            try:
                judged = self._judged(completion, path[-1])
            except TooCostlyError:
                self.is_held_back = True
                path = path[: len(path) // 2]
            else:
                return judged if judged.merit > here.merit + _LEAST_GAIN else None
        return None

    def _judged(self, completion: Completion, graph: Graph) -> Judged:
        self._progress.report(None, "Scoring a graph on the observed cells")
        return self._problem.judged(graph, self._progress, completion.start_for(graph), most_work=self._most_work)

    def _keep_if_best(self, judged: Judged) -> None:
        if judged.merit > self.best.merit + _LEAST_GAIN:
            self.best = judged
            self._record.add(judged.graph, judged.merit)
