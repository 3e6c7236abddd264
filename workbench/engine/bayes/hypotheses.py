"""Belief in a few hypotheses as independent observations arrive. `chances` is (hypotheses, outcomes)."""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Floats, Integers

_MOST_STEPS = 400


@dataclass(frozen=True)
class Course:
    """One row for each of `steps`, the numbers of observations seen. The last three are next-case predictions."""

    steps: Integers
    log_likelihoods: Floats
    log_marginal: Floats
    posteriors: Floats
    bayes: Floats
    most_probable: Floats
    most_likely: Floats


def first_impossible(priors: Floats, chances: Floats, observed: Integers) -> int | None:
    """The place of the observation that rules out the last hypothesis with any prior."""
    never = len(observed)
    firsts = np.full(chances.shape[1], never)
    np.minimum.at(firsts, observed, np.arange(never))
    last = int(np.where(chances[priors > 0] == 0, firsts, never).min(axis=1).max())
    return None if last == never else last


def update(priors: Floats, chances: Floats, observed: Integers) -> Course:
    """Every observation counts; a long run is reported at a few hundred steps, closest together at its start."""
    count, outcomes = len(observed), chances.shape[1]
    spaced = np.arange(count + 1) if count <= _MOST_STEPS else np.geomspace(1, count, _MOST_STEPS).round()
    steps = np.union1d(0, spaced).astype(np.int64)
    pieces = np.split(observed, steps[:-1])
    counts = np.cumsum([np.bincount(piece, minlength=outcomes) for piece in pieces], axis=0, dtype=float)
    log_likelihoods = counts @ np.log(np.where(chances > 0, chances, 1)).T
    log_likelihoods[counts @ (chances == 0).T > 0] = -np.inf
    with np.errstate(divide="ignore"):
        log_joint = log_likelihoods + np.log(priors)
    odds = np.exp(log_joint - (peaks := log_joint.max(axis=1, keepdims=True)))
    posteriors, log_marginal = odds / odds.sum(axis=1, keepdims=True), peaks[:, 0] + np.log(odds.sum(axis=1))
    predictions = (weights @ chances for weights in (posteriors, leaders(log_joint), leaders(log_likelihoods)))
    return Course(steps, log_likelihoods, log_marginal, posteriors, *predictions)


def leaders(scores: Floats) -> Floats:
    """Weight 1 on the highest score along the last axis, shared equally in a tie."""
    tied = np.isclose(scores, scores.max(axis=-1, keepdims=True), rtol=1e-13, atol=1e-12)
    return tied / tied.sum(axis=-1, keepdims=True)
