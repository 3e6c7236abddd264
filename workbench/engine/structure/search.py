"""A whole search for a graph: on complete cases directly, and otherwise by structural EM."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.engine.em import EmOptions
from workbench.engine.em_history import EmHistory, Ending, StartHistory
from workbench.engine.networks.learning.counting import whole_family_counts
from workbench.engine.networks.learning.estimation import (
    Estimate,
    estimate_tables,
    normalised_tables,
)
from workbench.engine.networks.structure import Structure
from workbench.engine.parallel import parallel_map
from workbench.engine.progress import Progress
from workbench.engine.structure import orderings
from workbench.engine.structure.completion import Completion
from workbench.engine.structure.constraints import Constraints, Graph, arcs_of, named
from workbench.engine.structure.exact import exact_search
from workbench.engine.structure.family_scores import FamilyScores, Rule, Score
from workbench.engine.structure.hill_climbing import LEAST_GAIN, Neighbourhood, climb, summit
from workbench.engine.structure.orderings import search_orderings
from workbench.engine.subjects import times_drawn

Method = Literal["best", "hill-climbing", "exact"]
SCORE_NAMES = {"bic": "BIC", "bdeu": "BDeu", "fnml": "fNML"}
_SWEEPS = 8
_QUICKLY_EXACT_NODES, _QUICKLY_EXACT_WORK = 17, 5e8
_MOST_ROUNDS, _MOST_WIDE_ROUNDS, _ROUND_PSEUDO_COUNT = 40, 3, 0.1
_ROUND_EM = EmOptions(max_iterations=30, tolerance=1e-2)
_WATCH_SECONDS, _REPLAY_FRAMES = 6.0, 100


@dataclass(frozen=True, eq=False)
class Problem:
    """`codes` has shape (nodes, rows), with -1 for missing.

    Rows with the same number in `subjects` are resampled together, and a row is `worth` that share of a case.
    """

    names: tuple[str, ...]
    codes: Integers
    sizes: tuple[int, ...]
    constraints: Constraints
    score: Score = "bic"
    imaginary_cases: float = 1.0
    seed: int = 0
    subjects: Integers | None = None
    worth: float = 1.0

    def rule(self, copies: int = 1, rows: int | None = None) -> Rule:
        """For `copies` of the rows side by side, or of so many other `rows`."""
        cases = math.ceil((rows or self.codes.shape[1]) * self.worth)
        rule = Rule.of(self.score, self.imaginary_cases, self.sizes, cases, copies)
        return rule._replace(weight=rule.weight * self.worth)

    def resampled_rows(self, random: np.random.Generator) -> Integers:
        rows = self.codes.shape[1]
        if self.subjects is None:
            return random.integers(0, rows, size=(rows,))
        return np.repeat(np.arange(rows), times_drawn(self.subjects, random))

    def scored(self, graph: Graph, progress: Progress, start: Floats | None = None) -> tuple[float, Estimate]:
        """With cells missing, the score of the expected counts plus the entropy of those cells (Cheeseman-Stutz)."""
        structure = Structure(self.sizes, graph)
        fitted = estimate_tables(structure, self.codes, _ROUND_PSEUDO_COUNT, _ROUND_EM, progress, start=start)
        entropy = fitted.log_likelihood - float(fitted.counts @ np.log(fitted.tables))
        return self.rule().of_counts(structure, self.worth * fitted.counts) + self.worth * entropy, fitted


@dataclass(frozen=True, eq=False)
class Found:
    """`completed` holds the cases with nothing missing, perhaps several times over. A frame is the arcs by name."""

    graph: Graph
    score: float
    is_optimal: bool
    completed: Integers
    history: EmHistory


class _Record:
    """The best graph so far, and the climb to it as the monitor shows it."""

    def __init__(self, problem: Problem, graph: Graph, score: float, progress: Progress) -> None:
        self._name, self._progress, self._began = SCORE_NAMES[problem.score], progress, time.perf_counter()
        self._nodes = problem.names
        self._graphs: list[Graph] = []
        self._trace: list[float] = []
        self.add(graph, score)

    def add(self, graph: Graph, score: float) -> None:
        self.graph, self.score = graph, score
        self._graphs.append(graph)
        self._trace.append(score)
        linger = _WATCH_SECONDS / (len(graph) + 6) * 0.5 ** (len(self._trace) / len(graph))
        self._progress.publish(self.history("running", [len(self._trace) - 1]), linger)

    def history(self, ending: Ending, steps: list[int] | None = None) -> EmHistory:
        steps = steps or np.unique(np.linspace(0, len(self._trace) - 1, _REPLAY_FRAMES).round().astype(int)).tolist()
        seconds = max(0.0, time.perf_counter() - self._began - self._progress.seconds_waited)
        start = StartHistory(np.array(self._trace), math.nan, ending)
        frames = tuple((step, named(arcs_of(self._graphs[step]), self._nodes)) for step in steps)
        return EmHistory((start,), 1, 0, frames, self._name, seconds)


def find_graph(problem: Problem, method: Method, progress: Progress) -> Found:
    if problem.codes.min() < 0:
        return _structural_em(problem, method, progress)
    scores, start = FamilyScores(problem.codes, problem.sizes, problem.rule()), problem.constraints.required
    record = _Record(problem, start, scores.graph(start), progress)
    for graph, score in _improvements(problem, scores, method, start, progress):
        record.add(graph, score)
        if progress.stopping:
            break
    history = record.history("stopped" if progress.stopping else "converged")
    is_optimal = _is_exact(method, scores) and not progress.stopping
    return Found(record.graph, scores.graph(record.graph), is_optimal, problem.codes, history)


def _is_exact(method: Method, scores: FamilyScores) -> bool:
    quick = scores.nodes <= _QUICKLY_EXACT_NODES and 2**scores.nodes * scores.rows <= _QUICKLY_EXACT_WORK
    return method == "exact" or (method == "best" and quick)


def _improvements(
    problem: Problem, scores: FamilyScores, method: Method, graph: Graph, progress: Progress, round_: int = 0
) -> Iterator[tuple[Graph, float]]:
    """Every method climbs first, so that there is soon a graph to see and to keep."""
    progress.report(None, "Scoring every pair of columns")
    for step, (higher, score) in enumerate(climb(scores, problem.constraints, graph, progress), 1):
        progress.report(None, f"Hill climbing, step {step:,}")
        graph = higher
        yield graph, score
    if _is_exact(method, scores):
        best = exact_search(scores, problem.constraints, progress)
        if scores.graph(best) > scores.graph(graph) + LEAST_GAIN:
            yield best, scores.graph(best)
    elif method == "best":
        yield from search_orderings(scores, problem.constraints, graph, (problem.seed, round_), progress)


def _structural_em(problem: Problem, method: Method, progress: Progress) -> Found:
    """Fills in the cells from the best network so far, searches on them, and keeps a graph only if it scores better on
    what was observed. Rounds climb while that helps; then the chosen method takes a round.
    """
    completion = Completion(problem.codes, problem.sizes, np.random.default_rng(problem.seed), progress)
    rule, graph = problem.rule(completion.copies), problem.constraints.required
    best_score, fitted = problem.scored(graph, progress)
    record = _Record(problem, graph, best_score, progress)
    wide_rounds, stalled = _MOST_WIDE_ROUNDS * (method != "hill-climbing"), False
    ending: Ending = "limit"
    for round_ in range(_MOST_ROUNDS):
        progress.report(None, f"Filling in the missing cells, round {round_ + 1}")
        completion.redraw(Structure(problem.sizes, graph), fitted.tables, _SWEEPS if round_ else 1, progress)
        scores, proposed = FamilyScores(completion.codes, problem.sizes, rule), graph
        wide = stalled and wide_rounds > 0
        wide_rounds -= wide
        for proposed, score in _improvements(
            problem, scores, method if wide else "hill-climbing", graph, progress, round_
        ):
            if not round_:
                record.add(proposed, best_score + score - scores.graph(graph))
            if progress.stopping:
                break
        gained = False
        if proposed != graph:
            structure = Structure(problem.sizes, proposed)
            counts = whole_family_counts(structure, completion.codes) / completion.copies
            score, refitted = problem.scored(
                proposed, progress, normalised_tables(structure, counts + _ROUND_PSEUDO_COUNT)
            )
            if gained := score > best_score + 0.01:
                graph, best_score, fitted = proposed, score, refitted
                record.add(graph, score)
        if progress.stopping or (stalled and not gained):
            ending = "stopped" if progress.stopping else "converged"
            break
        stalled = not gained
    if record.graph != graph:
        record.add(graph, best_score)
    return Found(graph, best_score, False, completion.codes, record.history(ending))


def arc_confidence(problem: Problem, found: Found, resamples: int, progress: Progress) -> Floats:
    """For each arc, the share of resampled tables on which hill climbing from scratch joins its ends, either way."""
    rows = problem.codes.shape[1]
    arcs = arcs_of(found.graph)
    constraints = problem.constraints

    def joined(resample: int) -> list[bool]:
        progress.report(resample / resamples, "Resampling the rows to test each arc")
        random = np.random.default_rng([problem.seed, resample])
        copies = random.integers(found.completed.shape[1] // rows, size=rows)
        drawn = problem.resampled_rows(random)
        codes = found.completed.take(np.sort(drawn + rows * np.resize(copies, len(drawn))), axis=1)
        rule = problem.rule(rows=len(drawn))
        graph = summit(FamilyScores(codes, problem.sizes, rule), constraints, constraints.required, progress)
        return [parent in graph[child] or child in graph[parent] for parent, child in arcs]

    return np.mean(parallel_map(joined, range(resamples), progress), axis=0)


def arc_gains(problem: Problem, graph: Graph, tables: Floats, progress: Progress) -> Floats:
    """`[parent, child]`: what adding or removing that arc would gain, with missing cells drawn from these tables."""
    codes, copies = problem.codes, 1
    if codes.min() < 0:
        completion = Completion(codes, problem.sizes, np.random.default_rng(problem.seed), progress)
        completion.redraw(Structure(problem.sizes, graph), tables, 4 * _SWEEPS, progress)
        codes, copies = completion.codes, completion.copies
    scores = FamilyScores(codes, problem.sizes, problem.rule(copies))
    return Neighbourhood(scores, problem.constraints, graph, progress).acyclic_gains()


def warm_up() -> None:
    """Leaves out EM's kernels, which take as long again to compile and which complete data does not need."""
    problem = Problem(("a", "b"), np.eye(2, dtype=np.int16), (2, 2), Constraints.none(2))
    scores = FamilyScores(problem.codes, problem.sizes, problem.rule())
    problem.scored(exact_search(scores, problem.constraints, Progress()), Progress())
    orderings.warm_up()
    scores.family(0, ())
