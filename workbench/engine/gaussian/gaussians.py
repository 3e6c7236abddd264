"""Normal distributions in the form that the kernels take, and the moments that they give back."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.arrays import Floats

LOG_TWO_PI = math.log(2 * math.pi)


@dataclass(frozen=True, eq=False)
class Gaussians:
    """Component k has the log density `log_peaks[k] - |roots[k] @ (x - centres[k])|² / 2`.

    `centres` has shape (components, columns) and `roots` (components, equations, columns); zeros in it cost nothing.
    With fewer equations than columns it is a density of some columns given the others, which must have no gaps.
    """

    centres: Floats
    roots: Floats
    log_peaks: Floats

    @classmethod
    def of(cls, means: Floats, covariances: Floats) -> "Gaussians":
        """Raises `np.linalg.LinAlgError` unless every covariance is positive definite."""
        roots = np.tril(np.linalg.inv(np.linalg.cholesky(covariances)))
        log_peaks = np.log(np.diagonal(roots, axis1=1, axis2=2)).sum(axis=1) - means.shape[1] * LOG_TWO_PI / 2
        return cls(np.ascontiguousarray(means, dtype=np.float64), roots, log_peaks)

    @cached_property
    def precisions(self) -> Floats:
        return np.ascontiguousarray(self.roots.swapaxes(1, 2) @ self.roots)


@dataclass(frozen=True, eq=False)
class Moments:
    """For each component, the expected sum of weight · v vᵀ over the rows, where v is (1, x - centre).

    `products` has shape (components, 1 + columns, 1 + columns). Sums about a near centre lose nothing to rounding.
    """

    centres: Floats
    products: Floats

    @property
    def weights(self) -> Floats:
        return self.products[:, 0, 0]

    @property
    def means(self) -> Floats:
        """A component with no weight stays at its centre."""
        return self.centres + self._shifts

    @property
    def scatters(self) -> Floats:
        """The sums of squares and products about `means`. Over `weights`, they are the covariances."""
        return self.products[:, 1:, 1:] - self._shifts[:, :, None] * self.products[:, :1, 1:]

    @property
    def _shifts(self) -> Floats:
        sums = self.products[:, 0, 1:]
        weights = self.weights[:, None]
        return np.divide(sums, weights, out=np.zeros(sums.shape), where=weights > 0)
