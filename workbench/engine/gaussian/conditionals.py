"""What each component says of each row of a block, given what is known of that row."""

from functools import cache
from typing import NamedTuple

import numpy as np

from workbench.arrays import Flags, Floats, Integers
from workbench.engine.gaussian import kernels
from workbench.engine.gaussian.blocks import Block, LimitedSlots
from workbench.engine.gaussian.gaussians import Gaussians, Moments
from workbench.engine.gaussian.truncation import Truncation, truncate


class BeforeLimits(NamedTuple):
    """Of the limited slots, as if their limited cells were missing: the gaps' `means` and `variances` (slots, gaps),
    and their covariance with the first few (slots, gaps, limits). `among` is that of those few, with 1 for padding."""

    where: LimitedSlots
    means: Floats
    variances: Floats
    crossed: Floats
    among: Floats

    def truncation(self, shift: Floats | float = 0.0) -> Truncation:
        means = self.means[:, : self.among.shape[1]] + shift
        return truncate(means, self.among, self.where.lower, self.where.upper)


class Conditionals:
    """`log_densities` has, for each slot, ln of the density of the known cells times the probability of the limits.

    `deviations` has shape (columns, slots): the expected cells, less the component's centre.
    """

    def __init__(self, block: Block, gaussians: Gaussians, within_limits: bool = True) -> None:
        self.block = block
        self.gaussians = gaussians
        columns = len(block.values)
        self.deviations = np.empty((columns, block.slots))
        # The entry after the last is a zero for padding to point at.
        self.covariances = np.empty(block.layout.covariance_starts[-1] + 1)
        self.covariances[-1] = 0
        self.log_densities = np.empty(block.slots)
        self._scratch = kernels.scratch_for(columns, gaussians.roots.shape[1])
        kernels.condition(
            block.values,
            block.layout,
            gaussians.centres,
            gaussians.roots,
            gaussians.precisions,
            gaussians.log_peaks,
            self.deviations,
            self.covariances,
            self.log_densities,
            self._scratch,
        )
        self.before_limits = None if block.limited is None else self._before_limits(block.limited)
        if self.before_limits is not None and within_limits:
            self._apply_limits(self.before_limits)

    def moments(self, weights: Floats, wanted: Flags | None = None) -> Moments:
        """`weights` are for the slots. `wanted` (columns, columns) spares the work for pairs that will not be read."""
        components, columns = self.gaussians.centres.shape
        products = np.zeros((components, columns + 1, columns + 1))
        wanted = _every_pair(columns) if wanted is None else wanted
        layout = self.block.layout
        kernels.accumulate(layout, self.deviations, self.covariances, weights, wanted, products, self._scratch)
        return Moments(self.gaussians.centres, products)

    def means(self) -> Floats:
        """Of shape (columns, slots)."""
        components = self.block.layout.components[self.block.slot_segments()]
        return self.deviations + self.gaussians.centres[components].T

    def means_and_variances(self, exponentiated: Flags | None = None) -> tuple[Floats, Floats]:
        """Each of shape (columns, slots). In the `exponentiated` columns they are those of exp(x)."""
        means = self.means()
        variances = np.zeros(means.shape)
        gaps = self.block.gaps_of(np.arange(self.block.slots))
        slots, places = np.nonzero(gaps.columns >= 0)
        variances[gaps.columns[slots, places], slots] = self.covariances[gaps.entries[slots, places, places]]
        np.maximum(variances, 0, out=variances)
        for column in () if exponentiated is None else np.flatnonzero(exponentiated).tolist():
            log_mean = means[column] + variances[column] / 2
            log_excess = variances[column].copy()
            if self.before_limits is not None:
                limited, limited_mean, limited_excess = _exponential_moments(self.before_limits, column)
                log_mean[limited] = limited_mean
                log_excess[limited] = limited_excess
            means[column] = np.exp(log_mean)
            variances[column] = means[column] ** 2 * np.expm1(log_excess)
        return means, variances

    def _before_limits(self, where: LimitedSlots) -> BeforeLimits:
        means = self.deviations[where.columns, where.slots[:, None]]
        means += self.gaussians.centres[where.components[:, None], where.columns]
        crossed = self.covariances[where.entries]
        count = crossed.shape[2]
        among = crossed[:, :count] + np.eye(count) * (where.columns[:, :count, None] < 0)
        variances = self.covariances.take(where.entries[:, :, 0] + np.arange(means.shape[1]), mode="clip")
        return BeforeLimits(where, means, variances, crossed, among)

    def _apply_limits(self, before: BeforeLimits) -> None:
        where = before.where
        found = before.truncation()
        self.log_densities[where.slots] += found.log_probability
        shifts = np.einsum("sgl,sl->sg", before.crossed, found.gradient)
        slots, places = np.nonzero(where.columns >= 0)
        self.deviations[where.columns[slots, places], where.slots[slots]] += shifts[slots, places]
        kernels.narrow(self.covariances, where.entries, where.columns, before.crossed, before.crossed @ found.curvature)


def _exponential_moments(before: BeforeLimits, column: int) -> tuple[Integers, Floats, Floats]:
    """The limited slots that lack this column, ln E exp(x), and ln(E exp(2x) / (E exp(x))²).

    Weighting a normal by exp(t x) only shifts it, so each moment is a ratio of two probabilities of the limits.
    """
    is_column = before.where.columns == column
    covariance = np.einsum("sg,sgl->sl", is_column, before.crossed)
    plain, once, twice = (before.truncation(power * covariance).log_probability for power in range(3))
    slots, places = np.nonzero(is_column)
    variance = before.variances[slots, places]
    log_mean = before.means[slots, places] + variance / 2 + (once - plain)[slots]
    return before.where.slots[slots], log_mean, np.maximum(0, variance + (twice - 2 * once + plain)[slots])


@cache
def _every_pair(columns: int) -> Flags:
    return np.ones((columns, columns), dtype=np.bool_)
