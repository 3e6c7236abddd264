"""Trains every candidate on some rows, tunes each and picks one, all without looking at any other row."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, Protocol

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.engine.classify.cases import Cases, RawCases
from workbench.engine.classify.discriminative import DiscriminativeTraining
from workbench.engine.classify.generative import CovarianceTraining, GenerativeTraining
from workbench.engine.classify.model import Model
from workbench.engine.classify.shapes import LENIENT, NO_PRUNING, STRICT, Dependencies, Shape
from workbench.engine.progress import Progress
from workbench.engine.subjects import standard_error_of_mean

Family = Literal["majority", "naive", "tan", "logistic", "covariance", "network"]
_INNER_FOLDS, _ENOUGH_TO_VALIDATE = 4, 3000


@dataclass(frozen=True)
class Candidate:
    """One that is not `eligible` is scored but never picked. A `tuning` that is given is not searched for.

    `network` says which of the task's networks it is, if that is its family. Unless it is taken `as_it_stands`, only
    its arcs are used.
    """

    family: Family
    discriminative: bool = False
    eligible: bool = True
    tuning: float | None = None
    network: int = 0
    as_it_stands: bool = False


@dataclass(frozen=True, eq=False)
class Task:
    """The first `inputs` columns of `raw` are the table's; any others are the nodes of the `networks`.

    `uncut` are the columns that `raw` also has as numbers.
    """

    raw: RawCases
    inputs: int
    candidates: tuple[Candidate, ...]
    networks: tuple[Shape, ...] = ()
    prune: bool = True
    seed: int = 0
    uncut: tuple[int, ...] = ()


class Training(Protocol):
    @property
    def tunings(self) -> Sequence[float]:
        """In the order in which to try them."""

    def fit(self, tuning: float, roughly: bool = False) -> Model: ...


@dataclass(frozen=True)
class _NoTraining:
    model: Model
    tunings = (0.0,)

    def fit(self, tuning: float, roughly: bool = False) -> Model:
        return self.model


class Split:
    """Training rows, with the cuts, vocabulary and pruning that they alone decide."""

    def __init__(self, task: Task, rows: Integers, progress: Progress) -> None:
        self._task, self._progress = task, progress
        self.cuts = task.raw.cuts(rows, progress)
        self.cases = task.raw.cut(self.cuts, rows)
        self._dependencies = Dependencies(self.cases, task.inputs, progress)

    def held_out(self, rows: Integers) -> Cases:
        return self._task.raw.cut(self.cuts, rows)

    def training(self, candidate: Candidate) -> Training:
        family = candidate.family
        if candidate.as_it_stands:
            return _NoTraining(replace(Model.blank(self.cases.classes), given=candidate.network))
        vocabulary = self.cases.vocabulary()
        # Weights fitted together can use an input that looks weak alone, and their prior tames one that is noise.
        level = NO_PRUNING if not self._task.prune else LENIENT if candidate.discriminative else STRICT
        if family == "tan":
            shape = self._dependencies.tree_augmented(level)
        elif family in ("majority", "network"):
            shape = self._task.networks[candidate.network] if family == "network" else Shape()
            vocabulary = vocabulary[:0]
        else:
            shape = self._dependencies.naive(level, () if family == "naive" else self._task.uncut)
        if candidate.discriminative:
            return DiscriminativeTraining(self.cases, shape, vocabulary, self._progress, family == "logistic")
        kind = CovarianceTraining if family == "covariance" else GenerativeTraining
        return kind(self.cases, shape, vocabulary, self._progress)


@dataclass(frozen=True, eq=False)
class Trained:
    """A model and a tuning for each candidate, and the index of the one picked."""

    split: Split
    models: tuple[Model, ...]
    tunings: tuple[float, ...]
    picked: int


def train(task: Task, rows: Integers, progress: Progress, roughly: bool = False) -> Trained:
    """Tunings and the pick go by the Brier score on inner folds. A model must beat the baseline by a standard error.

    Unless all are wanted `roughly`, the models that can leave the comparison are fitted to full precision.
    """
    labels = task.raw.labels[rows]
    labelled = int(np.count_nonzero(labels >= 0))
    folds = task.raw.folds(rows, _INNER_FOLDS, np.random.default_rng([task.seed, len(rows)]))
    used = min(int(folds.max()) + 1, -(-_ENOUGH_TO_VALIDATE * _INNER_FOLDS // labelled))
    splits = [Split(task, rows[folds != fold], progress) for fold in range(used)]
    scored = [rows[(folds == fold) & (labels >= 0)] for fold in range(used)]
    held_out = [split.held_out(part) for split, part in zip(splits, scored, strict=True)]
    tunings, losses = zip(
        *(_tuned(candidate, splits, held_out, progress) for candidate in task.candidates), strict=True
    )

    eligible = [index for index, candidate in enumerate(task.candidates) if candidate.eligible]
    picked = min(eligible, key=lambda index: losses[index].mean())
    if task.candidates[first := eligible[0]].family == "majority":
        advantage = losses[first] - losses[picked]
        subjects = None if task.raw.subjects is None else task.raw.subjects[np.concatenate(scored)]
        picked = picked if advantage.mean() > standard_error_of_mean(advantage, subjects) else first
    whole = Split(task, rows, progress)
    models = (
        whole.training(candidate).fit(tunings[index], roughly or (index != picked and candidate.family != "network"))
        for index, candidate in enumerate(task.candidates)
    )
    return Trained(whole, tuple(models), tunings, picked)


def _tuned(
    candidate: Candidate, splits: Sequence[Split], held_out: Sequence[Cases], progress: Progress
) -> tuple[float, Floats]:
    """Tries the tunings in order until one is no better. Returns the best, with its loss on each held-out row."""
    trainings = [split.training(candidate) for split in splits]
    best = 0.0, np.full(1, np.inf)
    for tuning in trainings[0].tunings if candidate.tuning is None else (candidate.tuning,):
        losses = []
        for training, cases in zip(trainings, held_out, strict=True):
            chances = training.fit(tuning, roughly=True).probabilities(cases, progress)
            losses.append(np.square(chances - (cases.labels[:, None] == np.arange(cases.classes))).sum(axis=1))
        if (loss := np.concatenate(losses)).mean() >= best[1].mean():
            break
        best = tuning, loss
    return best
