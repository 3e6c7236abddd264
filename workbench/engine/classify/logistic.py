"""Logistic regression on indicators and standardised numbers, with a Gaussian prior on each weight."""

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.engine.classify import logistic_kernels as kernels
from workbench.engine.indicators import Indicators
from workbench.engine.progress import Progress

_TYPICAL_CURVATURE = 0.1
_MEMORY = 6
_MOST_STEPS = 5000
_WORK_BETWEEN_CHECKS = 2e7


class LogisticRegression:
    """`numbers` have shape (rows, columns) and mean 0. Each fit starts from the last.

    Of two classes the first has zero weights. The optimiser sees centred features, scaled by their curvature; this
    changes its speed and not its answer. Features that never occur are left out of it, and get no weight.
    """

    def __init__(self, features: Indicators, numbers: Floats, labels: Integers, classes: int) -> None:
        rows = len(labels)
        merged = features.merged
        cells = merged.indices.astype(np.uint32)
        counts = np.bincount(cells, minlength=merged.shape[1])
        if features.spread is None:
            self._occurring = counts > 0
            cells = (self._occurring.cumsum() - 1).astype(np.uint32)[cells]
            totals = counts[self._occurring]
            spread = np.arange(len(totals) + 1), np.arange(len(totals))
        else:
            totals = counts @ features.spread
            self._occurring = totals > 0
            totals = totals[self._occurring]
            kept = features.spread[:, np.flatnonzero(self._occurring)]
            spread = kept.indptr, kept.indices
        shares = totals / rows
        self._is_binary = classes == 2
        self._means = np.concatenate([[0.0], shares, np.zeros(numbers.shape[1])])
        self._solution = np.zeros((1 if self._is_binary else classes, len(self._means)))
        spreads = np.concatenate([[1.0], shares * (1 - shares), np.square(numbers).mean(axis=0)])
        self._curvatures = _TYPICAL_CURVATURE / len(self._solution) * rows * spreads
        self._cases = (
            merged.indptr.astype(np.uint64),
            cells,
            *(part.astype(np.uint32) for part in spread),
            np.ascontiguousarray(numbers),
            labels.astype(np.int16) - self._is_binary,
        )
        self._work = len(self._solution) * (len(cells) + numbers.size + 10 * rows + 20 * len(self._means))

    def fit(self, variances: Floats, tolerance: float, progress: Progress) -> tuple[Floats, Floats]:
        """The intercepts, and weights of shape (features and then numbers, classes), as the `variances` are."""
        is_used = np.ones(len(variances), dtype=np.bool_)
        is_used[: len(self._occurring)] = self._occurring
        precisions = np.append(0.0, 1 / variances[is_used])
        scales = (self._curvatures + precisions) ** -0.5
        design = kernels.Design._make((*self._cases, self._means, scales, precisions))
        point = (self._solution / scales).ravel()
        descent = kernels.Descent(point, np.empty(len(point)), *np.empty((2, _MEMORY, len(point))))
        loss = kernels.objective(design, point, descent.gradient)
        steps = 1 + int(_WORK_BETWEEN_CHECKS / self._work)
        for first in range(0, _MOST_STEPS, steps):
            progress.check()
            loss, is_settled = kernels.descend(design, descent, loss, first, min(first + steps, _MOST_STEPS), tolerance)
            if is_settled:
                break
        self._solution = scales * point.reshape(self._solution.shape)
        with_weights = slice(int(self._is_binary), None)
        intercepts = np.zeros(len(self._solution) + self._is_binary)
        intercepts[with_weights] = self._solution[:, 0] - self._solution @ self._means
        weights = np.zeros((len(variances), len(intercepts)))
        weights[is_used, with_weights] = self._solution[:, 1:].T
        return intercepts, weights
