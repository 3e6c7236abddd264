"""The part of a classifier that takes numbers as numbers: logistic slopes, or a covariance for each class.

Numbers have shape (columns, rows), with NaN for missing, and scores (rows, classes).
"""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.checks import Checked, check_shapes
from workbench.engine.gaussian.cells import Cells
from workbench.engine.gaussian.gaussians import Gaussians, Moments
from workbench.engine.gaussian.mixture import MixtureRows
from workbench.engine.progress import Progress

_LEAST_CHANCE = 1e-300
_FARTHEST = 1e6
"""In standard deviations. Squares stay finite, and a row so far out is decided anyway."""
_POOLED_CASES = 2.0
_LEAST_VARIANCE = 1e-6
_EM_PASSES = 6
_SHRINKAGE_DURING_EM = 0.02


@dataclass(frozen=True, eq=False)
class Scaling(Checked):
    means: Floats
    sds: Floats

    def check(self) -> None:
        check_shapes((self.means, "n"), (self.sds, "n"))

    @classmethod
    def of(cls, numbers: Floats) -> "Scaling":
        is_known = ~np.isnan(numbers)
        counts = np.maximum(is_known.sum(axis=1), 1)
        means = numbers.sum(axis=1, where=is_known) / counts
        sds = np.sqrt(np.square(numbers - means[:, None]).sum(axis=1, where=is_known) / counts)
        return cls(means, np.where(sds > 1e-12 * np.abs(means), sds, 1.0))

    def __call__(self, numbers: Floats) -> Floats:
        return np.clip((numbers - self.means[:, None]) / self.sds[:, None], -_FARTHEST, _FARTHEST)


@dataclass(frozen=True, eq=False)
class Slopes(Checked):
    """`weights` are for one standard deviation. A missing number stands at its mean, and adds its `if_missing`."""

    scaling: Scaling
    weights: Floats
    if_missing: Floats

    def check(self) -> None:
        check_shapes((self.scaling.means, "n"), (self.weights, "n classes"), (self.if_missing, "n classes"))

    def added_to(self, scores: Floats, numbers: Floats, progress: Progress) -> Floats:
        standard = self.scaling(numbers)
        if not (is_missing := np.isnan(standard)).any():
            return scores + standard.T @ self.weights
        return scores + np.where(is_missing, 0.0, standard).T @ self.weights + is_missing.T @ self.if_missing

    def contributions(self, scores: Floats, row: Floats, progress: Progress) -> Floats:
        standard = self.scaling(row)
        return np.where(np.isnan(standard), self.if_missing, standard * self.weights)


@dataclass(frozen=True, eq=False)
class Clouds(Checked):
    """Each class's standardised numbers are jointly normal. Missing ones are integrated out."""

    scaling: Scaling
    means: Floats
    covariances: Floats

    def check(self) -> None:
        check_shapes((self.scaling.means, "n"), (self.means, "classes n"), (self.covariances, "classes n n"))

    def added_to(self, scores: Floats, numbers: Floats, progress: Progress) -> Floats:
        """Log probabilities."""
        rows = MixtureRows(Cells(list(self.scaling(numbers))), len(self.means), progress.inner())
        nothing = np.zeros(self.covariances.shape[1:], dtype=np.bool_)
        gaussians = Gaussians.of(self.means, self.covariances)
        shares = rows.expectation(gaussians, scores.T, wanted=nothing, with_shares=True).shares
        assert shares is not None
        return np.log(np.maximum(shares.T, _LEAST_CHANCE))

    def contributions(self, scores: Floats, row: Floats, progress: Progress) -> Floats:
        """The numbers are revealed in turn, and each gets what it then changes."""
        revealed = np.where(np.tri(len(row), dtype=np.bool_).T, row, np.nan)
        return np.diff(self.added_to(np.repeat(scores, len(row), axis=0), revealed, progress), axis=0, prepend=scores)


class ClassMoments:
    """Of labelled rows. With gaps, they are EM's expected moments."""

    def __init__(self, numbers: Floats, labels: Integers, classes: int, progress: Progress) -> None:
        self._scaling = Scaling.of(numbers)
        standard = self._scaling(numbers)
        width = len(numbers)
        is_missing = np.isnan(standard)
        filled = np.vstack([np.ones(len(labels)), np.where(is_missing, 0.0, standard)])
        of_classes = (filled.compress(labels == label, axis=1) for label in range(classes))
        self._moments = Moments(np.zeros((classes, width)), np.array([own @ own.T for own in of_classes]))
        if is_missing.any():
            rows = MixtureRows(Cells(list(standard)), classes, progress.inner())
            known_classes = np.where(labels == np.arange(classes)[:, None], 0.0, -np.inf)
            for step in range(_EM_PASSES):
                clouds = self.clouds(_SHRINKAGE_DURING_EM if step else 1.0)
                self._moments = rows.expectation(Gaussians.of(clouds.means, clouds.covariances), known_classes).moments

    def clouds(self, shrinkage: float) -> Clouds:
        """Each covariance leans on the pooled one by a few cases, and then by this share on the pooled variances."""
        moments = self._moments
        scatters = moments.scatters
        pooled = scatters.sum(axis=0) / moments.weights.sum()
        own = (scatters + _POOLED_CASES * pooled) / (moments.weights + _POOLED_CASES)[:, None, None]
        variances = np.diag(np.maximum(pooled.diagonal(), _LEAST_VARIANCE))
        return Clouds(self._scaling, moments.means, (1 - shrinkage) * own + shrinkage * variances)
