"""Dealing and drawing rows so that a subject's stay together. `subjects` numbers each row's subject from 0 up."""

import math

import numpy as np

from workbench.arrays import Floats, Integers

_ENOUGH_SUBJECTS = 20
"""With fewer, an estimate of how alike their rows are is too often too low, so the worst is assumed."""


def subject_folds(
    subjects: Integers, folds: int, random: np.random.Generator, labels: Integers | None = None
) -> Integers:
    """Each row's fold. With `labels` from 0 up, the subjects of each commonest label are dealt out evenly.

    No fold is empty if there are as many subjects as folds.
    """
    _, members = np.unique(subjects, return_inverse=True)
    count = int(members.max()) + 1
    order = random.permutation(count)
    if labels is not None:
        order = order[np.argsort(_commonest(members, labels)[order], kind="stable")]
    dealt = np.empty(count, dtype=np.int64)
    dealt[order] = np.arange(count) % folds
    return dealt[members]


def _commonest(members: Integers, labels: Integers) -> Integers:
    size = int(labels.max()) + 1
    pairs, counts = np.unique(members * size + labels, return_counts=True)
    rising = pairs[np.argsort(counts, kind="stable")]
    commonest = np.zeros(members.max() + 1, dtype=np.int64)
    commonest[rising // size] = rising % size
    return commonest


def times_drawn(subjects: Integers, random: np.random.Generator) -> Integers:
    """How often each row is in a bootstrap sample of whole subjects."""
    count = int(subjects.max()) + 1
    return np.bincount(random.integers(count, size=count), minlength=count)[subjects]


def fewest_effective_cases(subjects: Integers, weights: Floats | None = None) -> float:
    """The independent cases that the rows are worth if a subject's rows all agree: Kish's (Σm)² / Σm²."""
    sizes = np.bincount(subjects, weights).astype(float)
    return float(sizes.sum() ** 2 / np.square(sizes).sum())


def effective_errors(errors: int, subjects: Integers) -> tuple[int, int]:
    """Errors and trials of an independent test that says no more than this one can. Both round towards caution."""
    trials = math.floor(fewest_effective_cases(subjects) + 1e-9)
    return -(-errors * trials // len(subjects)), trials


def standard_error_of_mean(values: Floats, subjects: Integers | None) -> float:
    deviations = values - values.mean()
    if subjects is not None:
        deviations = np.bincount(subjects, deviations)
    return float(np.sqrt(np.square(deviations).sum()) / len(values))


def estimated_effective_cases(outcomes: Integers, subjects: Integers, weights: Floats) -> float:
    """The independent cases that would tell each outcome's rate as closely, after Korn and Graubard.

    It shrinks with the number of subjects, from which the variance is estimated, but not below the fewest possible.
    """
    members = np.unique(subjects, return_inverse=True)[1]
    sizes = np.bincount(members, weights)
    fewest = fewest_effective_cases(members, weights)
    total = sizes.sum()
    cases = []
    for outcome in np.unique(outcomes):
        hits = np.bincount(members, weights * (outcomes == outcome))
        rate = hits.sum() / total
        if len(sizes) < _ENOUGH_SUBJECTS or not 0 < rate < 1:
            return fewest
        # By the jackknife, since a large subject pulls the rate towards its own.
        variance = np.square((hits - rate * sizes) / (total - sizes)).sum()
        cases.append(total if variance == 0 else min(total, rate * (1 - rate) / variance))
    # Imported here, since it would add a tenth of a second to every command that opens a table.
    from scipy.special import ndtri, stdtrit

    return max(fewest, float(min(cases) * (ndtri(0.975) / stdtrit(len(sizes) - 1, 0.975)) ** 2))
