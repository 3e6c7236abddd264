"""The parent sets worth considering for a node: those that beat their own subsets, grown one parent at a time."""

import math

import numpy as np

from workbench.engine.progress import Progress
from workbench.engine.structure.constraints import Constraints, Parents, members_of
from workbench.engine.structure.scores import Scores

_WORK_OF_A_CALL, _WORK_OF_A_FAMILY = 100_000, 8_000


def good_parent_sets(
    scores: Scores, constraints: Constraints, child: int, work: float, progress: Progress
) -> dict[Parents, float]:
    """Spends about `work`, in 64-row words counted: on each size half of what is left, best sets first.

    Any pair may be tried, since two parents can matter only together. A larger set needs two good subsets.
    """
    required = constraints.required[child]
    base = sum(1 << parent for parent in required)
    anyone = sum(1 << int(parent) for parent in constraints.candidates(child, required))
    good = {base: scores.family(child, required)}
    helpful: dict[int, int] = {}
    level = dict(good)
    for added in range(constraints.most_parents - len(required)):
        tried: dict[int, float] = {}
        reserve = work / 2
        for bits in sorted(level, key=level.__getitem__, reverse=True):
            progress.check()
            parents, offered = members_of(bits), anyone if added < 2 else 0
            for parent in parents:
                offered |= helpful.get(bits ^ 1 << parent, 0)
            candidates = [other for other in members_of(offered & ~bits) if bits | 1 << other not in tried]
            if candidates:
                found = scores.additions(child, parents, np.array(candidates))
                tried.update(zip([bits | 1 << other for other in candidates], found.tolist(), strict=True))
                work -= _WORK_OF_A_CALL + len(candidates) * (
                    _WORK_OF_A_FAMILY + scores.work_of_an_addition(child, parents)
                )
            if work < reserve:
                break
        level = {}
        for bits, score in tried.items():
            subsets = [bits ^ 1 << parent for parent in members_of(bits & ~base)] if score > good[base] else []
            if subsets and all(score > good.get(subset, -math.inf) for subset in subsets):
                level[bits] = score
                for subset in subsets:
                    helpful[subset] = helpful.get(subset, 0) | bits ^ subset
        good.update(level)
        level = level if added else {bits: score for bits, score in tried.items() if math.isfinite(score)}
        if not level:
            break
    return {members_of(bits): score for bits, score in good.items()}
