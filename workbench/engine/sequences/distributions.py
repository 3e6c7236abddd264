"""Rows of probabilities."""

import numpy as np

from workbench.arrays import Floats

LEAST_PROBABILITY = 1e-30
_SPECK = 1e-140
_SETTLED = 1e-14


def normalised(counts: Floats, previous: Floats) -> Floats:
    """Each row as a distribution; one with no counts stays as it was.

    Zeros of `previous` stay zero, and nothing else reaches zero, so that underflow never makes a step impossible.
    """
    totals = counts.sum(axis=-1, keepdims=True)
    shares = np.divide(counts, totals, out=previous.copy(), where=totals > 1e-200)
    return np.maximum(shares, LEAST_PROBABILITY) * (previous > 0)


def logarithm(probabilities: Floats) -> Floats:
    return np.log(probabilities, out=np.full(probabilities.shape, -np.inf), where=probabilities > 0)


def weighted_sum(weights: Floats, logarithms: Floats) -> float:
    """A weight of zero cancels even an infinite logarithm."""
    return float(weights[weights > 0] @ logarithms[weights > 0])


def long_run(transitions: Floats) -> Floats:
    """Row i is the share of time spent in each state in the long run, having begun in state i.

    The rows are equal exactly when the chain has one stationary distribution. Periodic chains are covered.
    """
    power = (np.where(transitions > 2 * LEAST_PROBABILITY, transitions, 0) + np.eye(len(transitions))) / 2
    for _ in range(50):
        power = without_specks(power @ power)
        power /= power.sum(axis=1, keepdims=True)
        if np.ptp(power, axis=0).max() < _SETTLED:
            break
    return power


def without_specks(chances: Floats) -> Floats:
    """Products of tiny chances would be subnormal numbers, with which matrices multiply many times more slowly."""
    return chances * (chances > _SPECK)


def mean_durations(transitions: Floats) -> Floats:
    """The mean number of steps in one stay; infinite for a state that is as good as never left."""
    leaving = (transitions * (1 - np.eye(len(transitions)))).sum(axis=1)
    return np.divide(1, leaving, out=np.full(len(leaving), np.inf), where=leaving > 1e-9)
