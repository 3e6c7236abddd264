"""How often each arc of a graph would be found again, in tables drawn from the one at hand."""

import numpy as np

from workbench.arrays import Flags, Floats, Integers
from workbench.engine.parallel import parallel_map
from workbench.engine.progress import Progress
from workbench.engine.structure.completion import Completion
from workbench.engine.structure.constraints import arcs_of
from workbench.engine.structure.family_scores import FamilyScores
from workbench.engine.structure.hill_climbing import summit
from workbench.engine.structure.observed_changes import Changes
from workbench.engine.structure.problem import Problem
from workbench.engine.structure.search import Found


def arc_confidence(problem: Problem, found: Found, resamples: int, progress: Progress) -> Floats:
    """For each arc, the share of resampled tables on which hill climbing from scratch joins its ends, either way.

    Drawn cells always agree with the arcs that they came from. So with gaps, a resample counts only if its observed
    cells also prefer the arc to its removal and to the best other parent.
    """
    arcs = arcs_of(found.graph)
    constraints = problem.constraints
    completion = None
    if found.judged is not None:
        completion = Completion(problem, found.judged, np.random.default_rng(problem.seed), progress)

    def joined(resample: int) -> list[bool]:
        progress.report(resample / resamples, "Resampling the rows to test each arc")
        random = np.random.default_rng([problem.seed, resample])
        weights = problem.resampled(random)
        if completion is None:
            scores = _scores(problem, problem.codes, weights, 1, random)
        else:
            scores = _scores(problem, completion.codes, weights, completion.copies, random)
        graph = summit(scores, constraints, constraints.required, progress)
        return [parent in graph[child] or child in graph[parent] for parent, child in arcs]

    is_found = np.array(parallel_map(joined, range(resamples), progress))
    if completion is not None:
        is_found &= _is_preferred(problem, completion, resamples, progress)
    return is_found.mean(axis=0)


def _scores(
    problem: Problem, codes: Integers, weights: Floats, copies: int, random: np.random.Generator
) -> FamilyScores:
    """Plain rows are repeated rather than weighted, which lets them be counted as bits."""
    if problem.weights is not None:
        return FamilyScores(codes, problem.criterion, np.repeat(weights, copies), copies)
    rows = np.repeat(np.arange(problem.rows), weights.astype(np.intp))
    # Subjects differ in size, so a resample may have more or fewer rows than the criterion expects.
    return FamilyScores(
        codes.take(rows * copies + random.integers(copies, size=len(rows)), axis=1),
        problem.criterion,
        None,
        len(rows) / problem.rows,
    )


def _is_preferred(problem: Problem, completion: Completion, resamples: int, progress: Progress) -> Flags:
    """Of shape (resamples, arcs)."""
    changes = Changes(completion, problem, progress)
    weights = [problem.resampled(np.random.default_rng([problem.seed, resample])) for resample in range(resamples)]

    def preferred(arc: tuple[int, int]) -> Flags:
        parent, child = arc
        present = completion.refit({child: completion.graph[child]})
        wins = np.ones(resamples, dtype=np.bool_)
        for rival in map(completion.refit, changes.without(parent, child)):
            margins = np.zeros(problem.rows)
            margins[rival.rows] = present.log_ratios - rival.log_ratios
            wins &= [(cases * margins).sum() + rival.charge > 0 for cases in weights]
        return wins

    return np.transpose(parallel_map(preferred, arcs_of(tuple(completion.graph)), progress))
