"""Dealing and drawing rows so that a subject's stay together. `subjects` numbers each row's subject from 0 up."""

import numpy as np

from workbench.arrays import Floats, Integers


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
