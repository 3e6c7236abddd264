"""How strongly the two sides of a cross-table go together, and whether chance explains it."""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from workbench.arrays import Floats, Integers

_LEAST_EXPECTED = 5
_FIRST_DRAWS, _ENOUGH_AS_EXTREME = 500, 20
_MOST_CELLS_DRAWN = 4_000_000


class Association(NamedTuple):
    """`strength` is Cramér's V with Bergsma's correction, which takes off what chance alone would give."""

    strength: float
    p_value: float


def association(counts: Integers, design_effect: float, level: float, random: np.random.Generator) -> Association:
    """Pearson's test. A sparse table is compared with shuffled ones, enough to tell its p-value from `level`."""
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    if min(counts.shape) < 2:
        return Association(0.0, 1.0)
    total = int(counts.sum())
    expected = np.outer(counts.sum(axis=1) / total, counts.sum(axis=0))
    statistic = float((np.square(counts - expected) / expected).sum())
    freedom = (counts.shape[0] - 1) * (counts.shape[1] - 1)
    excess = max(0.0, statistic / total - design_effect * freedom / (total - 1))
    room = min(size - 1 - (size - 1) ** 2 / (total - 1) for size in counts.shape)
    strength = min(1.0, float(np.sqrt(excess / room))) if room > 0 else 0.0
    statistic /= design_effect
    by_formula = float(chdtrc(freedom, statistic))
    if expected.min() >= _LEAST_EXPECTED:
        return Association(strength, by_formula)
    most = max(_FIRST_DRAWS, min(round(_ENOUGH_AS_EXTREME / level), _MOST_CELLS_DRAWN // counts.size))
    for draws in dict.fromkeys((_FIRST_DRAWS, most)):
        as_extreme = int(np.count_nonzero(_shuffled(counts, expected, draws, random) >= statistic * (1 - 1e-9)))
        if as_extreme >= _ENOUGH_AS_EXTREME:
            break
    # Beyond every shuffle, only the formula can say how far.
    return Association(strength, (as_extreme + 1) / (draws + 1) if as_extreme else min(by_formula, 1 / (draws + 1)))


def _shuffled(counts: Integers, expected: Floats, draws: int, random: np.random.Generator) -> Floats:
    """Pearson's statistic in random tables with the same totals, drawn cell by cell."""
    statistics = np.zeros(draws)
    unplaced = np.repeat(counts.sum(axis=0)[:, None], draws, axis=1)
    for row_total, expected_row in zip(counts.sum(axis=1), expected, strict=True):
        wanted = np.full(draws, row_total)
        later = unplaced.sum(axis=0)
        for available, mean in zip(unplaced, expected_row, strict=True):
            later -= available
            cell = random.hypergeometric(available, later, wanted)
            available -= cell
            wanted -= cell
            statistics += np.square(cell - mean) / mean
    return statistics


def holm(p_values: Floats) -> Floats:
    """Adjusted so that the chance of any false finding among them all is at most the level."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1.0)[np.argsort(order)]
