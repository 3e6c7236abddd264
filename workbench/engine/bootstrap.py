"""The Bayesian bootstrap (Rubin 1981) for any model that EM fits: random weights for the rows, and many refits at once.

Refitting under these weights follows the whole observed likelihood, so incomplete rows count for what they tell.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtri, stdtrit

from workbench.arrays import Floats, Integers
from workbench.engine.progress import Progress

_MOST_CYCLES = 100
_FIRST_LONGEST_LEAP = 4.0
_SLACK = 0.5
"""How far a leap may lower the objective. The plain step that follows it repairs that much."""
_GAIN_LEFT = 0.005
"""A tenth of a standard error in one direction."""
_GAIN_LEFT_FOR_EACH_PARAMETER = 2e-4
_FEWEST_SUBJECTS = 3
_UPPER_TAIL = 0.95

Step = Callable[[Floats, Integers], tuple[Floats, Floats]]
"""One EM pass from a vector for each of the numbered refits: the improved vectors, and the given ones' objectives."""


class RowWeights:
    """Random weights for kinds of rows. `kinds`, `counts` and `subjects` have an entry for each row.

    Without subjects, each of the cases that a row counts for is drawn on its own.
    """

    def __init__(self, kinds: Integers, counts: Floats, subjects: Integers | None = None) -> None:
        self.totals = np.bincount(kinds, counts).astype(float)
        self._by_subject = None
        if subjects is not None:
            from scipy.sparse import csr_array

            self._by_subject = csr_array((counts, (kinds, np.unique(subjects, return_inverse=True)[1])))

    def draw(self, count: int, random: np.random.Generator) -> Floats:
        """Of shape (count, kinds)."""
        if self._by_subject is None:
            return random.standard_gamma(self.totals, (count, len(self.totals)))
        subjects = self._by_subject.shape[1]
        shape = _shape_for(subjects)
        return (self._by_subject @ random.gamma(shape, 1 / shape, (subjects, count))).T


def _shape_for(subjects: int) -> float:
    """Of gamma weights that make the 90% interval of a mean as wide as Student's."""
    subjects = max(subjects, _FEWEST_SUBJECTS)
    narrowing = (ndtri(_UPPER_TAIL) / stdtrit(subjects - 1, _UPPER_TAIL)) ** 2
    return max(0.1, ((subjects - 1) * narrowing - 1) / subjects)


def climb_together(step: Step, starts: Floats, progress: Progress) -> tuple[Floats, int]:
    """Each refit's last vector, and the passes made in all.

    This is the EM driver's SQUAREM, on a row of `starts` for each refit. A small network's pass is far cheaper than the
    driver's own bookkeeping, and a refit need only come close beside its sampling error.
    """
    vectors = starts.copy()
    least_gain = _GAIN_LEFT + _GAIN_LEFT_FOR_EACH_PARAMETER * starts.shape[1]
    longest = np.full(len(starts), _FIRST_LONGEST_LEAP)
    last_ratios = np.full(len(starts), np.inf)
    climbing = np.arange(len(starts))
    passes = 0
    for _ in range(_MOST_CYCLES):
        progress.check()
        origins = vectors[climbing]
        once, before = step(origins, climbing)
        twice, after = step(once, climbing)
        moves = once - origins
        bends = twice - once - moves
        ratios = np.sqrt(np.square(moves).sum(axis=1) / np.maximum(np.square(bends).sum(axis=1), 1e-300))
        lengths = np.clip(ratios, 1, longest[climbing])[:, None]
        landed, at_leap = step(origins + 2 * lengths * moves + lengths**2 * bends, climbing)
        passes += 3 * len(climbing)

        is_kept = at_leap >= after - _SLACK
        vectors[climbing] = np.where(is_kept[:, None], landed, twice)
        longer = np.where(ratios >= longest[climbing], 4 * longest[climbing], longest[climbing])
        longest[climbing] = np.where(is_kept, longer, np.maximum(2, lengths[:, 0] / 4))
        steps_left = np.maximum(ratios, np.minimum(last_ratios[climbing], 1e6))
        last_ratios[climbing] = ratios
        climbing = climbing[(after - before) * np.maximum(steps_left, 1) > least_gain]
        if not len(climbing):
            break
    return vectors, passes
