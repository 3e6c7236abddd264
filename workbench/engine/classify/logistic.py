"""Logistic regression on features that are 0 or 1, with a Gaussian prior on each weight."""

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.engine.indicators import Indicators
from workbench.engine.progress import Progress

_TYPICAL_CURVATURE = 0.1


class LogisticRegression:
    """Each fit starts from the last. Of two classes the first has zero weights.

    The optimiser sees centred features, scaled by their curvature; this changes its speed and not its answer.
    """

    def __init__(self, features: Indicators, labels: Integers, classes: int) -> None:
        self._features, self._rows = features, len(labels)
        self._wanted = 1.0 * (labels == np.arange(classes == 2, classes)[:, None])
        self._means = features.totals(np.ones(self._rows)) / self._rows
        self._solution = np.zeros((len(self._means) + 1, len(self._wanted)))

    def fit(self, variances: Floats, tolerance: float, progress: Progress) -> tuple[Floats, Floats]:
        """The intercepts, and weights of shape (features, classes)."""
        # Imported late, since it takes longer than the rest of the Classify panel to load.
        from scipy.optimize import minimize

        precisions = np.append(0.0, 1 / variances)[:, None]
        spreads = np.append(1.0, self._means * (1 - self._means))[:, None]
        scales = (_TYPICAL_CURVATURE / len(self._wanted) * self._rows * spreads + precisions) ** -0.5

        def objective(scaled: Floats) -> tuple[float, Floats]:
            progress.check()
            solution = scales * scaled.reshape(self._solution.shape)
            loss, gradient = self._loss(solution)
            pull = precisions * solution
            return loss + float((pull * solution).sum()) / 2, (scales * (gradient + pull)).ravel()

        options = {"ftol": tolerance, "gtol": 1e-8, "maxiter": 5000, "maxcor": 6}
        found = minimize(objective, (self._solution / scales).ravel(), jac=True, method="L-BFGS-B", options=options)
        self._solution = scales * found.x.reshape(self._solution.shape)
        solution = np.pad(self._solution, ((0, 0), (int(len(self._wanted) == 1), 0)))
        return solution[0] - self._means @ solution[1:], solution[1:]

    def _loss(self, solution: Floats) -> tuple[float, Floats]:
        scores = self._features.scores(solution[1:])
        scores += (solution[0] - self._means @ solution[1:])[:, None]
        highest = scores.max(axis=0) if len(scores) > 1 else np.maximum(scores[0], 0)
        loss = highest.sum() - (scores * self._wanted).sum()
        errors = np.exp(np.subtract(scores, highest, out=scores), out=scores)
        sums = errors.sum(axis=0) if len(scores) > 1 else errors[0] + np.exp(-highest)
        errors /= sums
        errors -= self._wanted
        overall = errors.sum(axis=1)
        gradient = np.vstack([overall, self._features.totals(errors) - np.outer(self._means, overall)])
        return float(loss + np.log(sums).sum()), gradient
