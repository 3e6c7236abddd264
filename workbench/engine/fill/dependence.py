"""Which other columns tell whether a cell is missing: forward selection by score tests."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from workbench.arrays import Flags, Floats, Integers
from workbench.engine.progress import Progress

_FALSE_ALARMS = 0.05
"""The chance of any finding at all, in a table whose gaps are all by chance."""
_MOST_CAUSES = 3
_NOTHING_LEFT = 1e-8


def causes_of_gaps(
    gaps: Sequence[tuple[int, Flags]],
    contrasts: Floats,
    owners: Integers,
    subjects: Integers | None,
    progress: Progress,
) -> list[list[int]]:
    """For each (column, its gaps), the `contrasts` (contrasts, rows) that foretell them, strongest first.

    Each contrast is centred, and comes from the column that `owners` gives. A later one is tested with the earlier
    ones' columns allowed for, so that a column which only resembles a cause is not named.
    """
    threshold = NormalDist().inv_cdf(1 - _FALSE_ALARMS / (2 * max(1, len(gaps) * len(owners)))) ** 2
    if subjects is not None:
        order = np.argsort(subjects, kind="stable")
        contrasts, gaps = contrasts[:, order], [(column, flags[order]) for column, flags in gaps]
        subjects = np.flatnonzero(np.diff(subjects[order], prepend=-1))
    squares = np.square(contrasts)
    found = []
    for column, is_gap in gaps:
        progress.check()
        causes: list[int] = []
        residuals, left, left_squares = is_gap - is_gap.mean(), contrasts, squares
        while len(causes) < _MOST_CAUSES and len(owners):
            statistics = _score_statistics(residuals, left, left_squares, subjects)
            statistics[np.isin(owners, [column, *owners[causes]])] = 0
            if statistics.max() <= threshold:
                break
            causes.append(int(statistics.argmax()))
            taken = contrasts[np.isin(owners, owners[causes])]
            inverse = np.linalg.pinv(taken, 1e-8)
            residuals = residuals - residuals @ inverse @ taken
            left = contrasts - contrasts @ inverse @ taken
            left_squares = np.square(left)
        found.append(causes)
    return found


def _score_statistics(residuals: Floats, contrasts: Floats, squares: Floats, firsts: Integers | None) -> Floats:
    """Each takes the larger of two variances. With few gaps, or a rare label, either alone can be far too small."""
    assumed = squares.sum(axis=1) * np.square(residuals).mean()
    if firsts is None:
        observed = squares @ np.square(residuals)
    else:
        observed = np.square(np.add.reduceat(contrasts * residuals, firsts, axis=1)).sum(axis=1)
    return np.square(contrasts @ residuals) / (np.maximum(assumed, observed) + _NOTHING_LEFT)
