"""Predictions for rows that took no part in training."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, product

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.engine.classify.cases import Cases
from workbench.engine.classify.selection import Split, Task, Trained, train
from workbench.engine.parallel import parallel_map
from workbench.engine.progress import Progress

_CURVE_POINTS, _CURVE_FOLDS, _ENOUGH_FOR_A_CURVE = 6, 5, 3000


@dataclass(frozen=True, eq=False)
class HeldOut:
    """`probabilities` has shape (candidates + 1, rows, classes); the last are those of whichever was picked."""

    labels: Integers
    probabilities: Floats

    @classmethod
    def of(cls, trained: Trained, cases: Cases, progress: Progress) -> "HeldOut":
        found = [model.probabilities(cases, progress) for model in trained.models]
        return cls(cases.labels, np.array([*found, found[trained.picked]]))

    @classmethod
    def joined(cls, parts: Sequence["HeldOut"]) -> "HeldOut":
        return cls(np.concatenate([part.labels for part in parts]), np.hstack([part.probabilities for part in parts]))

    @property
    def errors(self) -> Integers:
        return (self.probabilities.argmax(axis=2) != self.labels).sum(axis=1)

    @property
    def log_losses(self) -> Floats:
        is_true = self.labels[:, None] == np.arange(self.probabilities.shape[2])
        return -np.log(np.maximum((self.probabilities * is_true).sum(axis=2), 1e-15)).mean(axis=1)


def cross_validate(task: Task, folds: int, progress: Progress) -> HeldOut:
    """Rows without a label join every fold's training, but that of their own subject's."""
    labels = task.raw.labels
    dealt = task.raw.folds(np.arange(len(labels)), folds, np.random.default_rng(task.seed))
    done = count(1)

    def fold_result(fold: int) -> HeldOut:
        trained = train(task, np.flatnonzero(dealt != fold), progress, roughly=True)
        scored = np.flatnonzero((dealt == fold) & (labels >= 0))
        result = HeldOut.of(trained, trained.split.held_out(scored), progress)
        progress.report(next(done) / (folds + 2))
        return result

    progress.report(0, f"Cross-validating in {folds} folds")
    return HeldOut.joined(parallel_map(fold_result, range(folds), progress))


def learning_curve(task: Task, tunings: dict[int, float], progress: Progress) -> tuple[Integers, Floats]:
    """Numbers of labelled rows, and the held-out error after training on them, for each candidate in `tunings`."""
    random, labels = np.random.default_rng(task.seed), task.raw.labels
    dealt = np.where(labels >= 0, task.raw.folds(np.arange(len(labels)), _CURVE_FOLDS, random), -1)
    labelled = int(np.count_nonzero(labels >= 0))
    most = labelled - int(np.bincount(dealt[dealt >= 0]).max())
    sizes = np.unique(np.geomspace(min(most, max(10, 2 * task.raw.classes)), most, _CURVE_POINTS).round().astype(int))
    folds = range(min(int(dealt.max()) + 1, -(-_ENOUGH_FOR_A_CURVE * _CURVE_FOLDS // labelled)))
    orders = [random.permutation(np.flatnonzero((dealt != fold) & (dealt >= 0))) for fold in folds]

    def errors(point: tuple[int, int]) -> list[float]:
        size, fold = point
        split = Split(task, orders[fold][:size], progress)
        cases = split.held_out(np.flatnonzero(dealt == fold))
        models = (split.training(task.candidates[index]).fit(tuning, roughly=True) for index, tuning in tunings.items())
        return [float(np.mean(model.scores(cases, progress).argmax(axis=1) != cases.labels)) for model in models]

    progress.report(None, "Drawing the learning curve")
    found = parallel_map(errors, list(product(sizes.tolist(), folds)), progress)
    return sizes, np.reshape(found, (len(sizes), len(folds), -1)).mean(axis=1).T
