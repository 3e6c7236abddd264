"""A table of numbers under a mixture of Gaussians, or under just one, on all cores."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from workbench.arrays import Flags, Floats, Integers
from workbench.engine.gaussian.blocks import Block, Segments, block_spans, row_costs
from workbench.engine.gaussian.cells import Cells, pattern_order
from workbench.engine.gaussian.conditionals import Conditionals
from workbench.engine.gaussian.gaussians import Gaussians, Moments
from workbench.engine.parallel import parallel_map
from workbench.engine.progress import Progress

Answer = TypeVar("Answer")


@dataclass(frozen=True, eq=False)
class Expectation:
    """`shares` (components, rows) are the components' posterior probabilities, if they were asked for."""

    log_likelihood: float
    moments: Moments
    shares: Floats | None


@dataclass(frozen=True, eq=False)
class Completion:
    """`means` and `variances` have shape (columns, rows), and `shares` (components, rows)."""

    log_likelihoods: Floats
    shares: Floats
    means: Floats
    variances: Floats


class MixtureRows:
    """Rows arranged once for any Gaussians of so many `components`. Answers come in the table's own order.

    Each `log_priors` has shape (components,), or (components, rows) where something else is known of each row, such
    as its labels or its class. It need not be normalised: the log-likelihood then includes its total.
    """

    def __init__(self, cells: Cells, components: int, progress: Progress) -> None:
        self._progress = progress
        self._components = components
        self._shape = (len(cells.columns), cells.rows)
        patterns = cells.patterns()
        order = pattern_order(patterns)
        self._rows = [order[first:stop] for first, stop in block_spans(components * row_costs(patterns)[order])]
        self._blocks = parallel_map(
            lambda rows: Block.of(cells.take(rows), Segments.every(components, len(rows))), self._rows, progress
        )

    def expectation(
        self,
        gaussians: Gaussians,
        log_priors: Floats,
        weights: Floats | None = None,
        wanted: Flags | None = None,
        with_shares: bool = False,
    ) -> Expectation:
        """The E-step. `weights` count each row's cases, and `wanted` is as for `Conditionals.moments`."""
        all_shares = np.empty((self._components, self._shape[1])) if with_shares else None

        def of_block(block: Block, rows: Integers) -> tuple[float, Floats]:
            found = Conditionals(block, gaussians)
            log_likelihoods, shares = _posterior(found, log_priors, rows)
            if all_shares is not None:
                all_shares[:, rows] = shares
            if weights is not None:
                shares *= weights[rows]
                log_likelihoods *= weights[rows]
            return float(log_likelihoods.sum()), found.moments(shares.ravel(), wanted).products

        log_likelihoods, products = zip(*self._each(of_block), strict=True)
        moments = Moments(gaussians.centres, np.sum(products, axis=0))
        return Expectation(sum(log_likelihoods), moments, all_shares)

    def completion(self, gaussians: Gaussians, log_priors: Floats, exponentiated: Flags | None = None) -> Completion:
        """Each cell's posterior mean and variance; those of exp(x) in the `exponentiated` columns."""
        rows_in_all = self._shape[1]
        whole = Completion(
            np.empty(rows_in_all), np.empty((self._components, rows_in_all)), *np.empty((2, *self._shape))
        )

        def of_block(block: Block, rows: Integers) -> None:
            found = Conditionals(block, gaussians)
            whole.log_likelihoods[rows], shares = _posterior(found, log_priors, rows)
            whole.shares[:, rows] = shares
            mixed = mixed_over_slots(found, shares.ravel(), exponentiated)
            whole.means[:, rows], whole.variances[:, rows] = mixed

        self._each(of_block)
        return whole

    def draw(self, gaussians: Gaussians, log_priors: Floats, random: np.random.Generator) -> tuple[Integers, Floats]:
        """A component for each row, and the table (columns, rows) with each row's gaps drawn together from it."""
        # scipy.special takes a tenth of a second to import, which a fit need not pay.
        from workbench.engine.gaussian.draws import drawn_rows

        components = np.empty(self._shape[1], dtype=np.int64)
        table = np.empty(self._shape)
        seed = int(random.integers(2**63))

        def of_block(block: Block, rows: Integers) -> None:
            own = np.random.default_rng([seed, int(rows[0])])
            _, shares = _posterior(Conditionals(block, gaussians), log_priors, rows)
            chosen = (shares.cumsum(axis=0)[:-1] <= own.random(len(rows))).sum(axis=0)
            components[rows] = chosen
            table[:, rows] = drawn_rows(block, gaussians, chosen * len(rows) + np.arange(len(rows)), own)

        self._each(of_block)
        return components, table

    def _each(self, work: Callable[[Block, Integers], Answer]) -> list[Answer]:
        return parallel_map(lambda at: work(self._blocks[at], self._rows[at]), range(len(self._rows)), self._progress)


def mixed_over_slots(found: Conditionals, shares: Floats, exponentiated: Flags | None) -> tuple[Floats, Floats]:
    """The means and variances (columns, rows of the block), when each row's slots have these `shares` of it."""
    block = found.block
    rows = block.slot_rows()
    count = block.cells.rows
    slot_means, slot_variances = found.means_and_variances(exponentiated)
    means = np.array([np.bincount(rows, shares * column, count) for column in slot_means], dtype=float)
    spreads = slot_variances + np.square(slot_means - means[:, rows])
    variances = np.array([np.bincount(rows, shares * column, count) for column in spreads])
    return means, np.where(np.isnan(block.values), variances, 0.0)


def _posterior(found: Conditionals, log_priors: Floats, rows: Integers) -> tuple[Floats, Floats]:
    """Each row's log-likelihood, and the components' shares (components, rows)."""
    priors = log_priors[:, None] if log_priors.ndim == 1 else log_priors[:, rows]
    shares = found.log_densities.reshape(-1, len(rows)) + priors
    if len(shares) == 1:
        return shares[0], np.ones(shares.shape)
    largest = shares.max(axis=0)
    shares -= largest
    np.exp(shares, out=shares)
    totals = shares.sum(axis=0)
    shares /= totals
    return largest + np.log(totals), shares
