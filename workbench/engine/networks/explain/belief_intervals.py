"""How far beliefs could be off because each table row was learned from a limited number of cases."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Flags, Floats
from workbench.engine.networks.structure import Structure
from workbench.engine.progress import Progress

_WIDE = 0.1
_PROBES = 3
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class BeliefIntervals:
    """One entry for each state of each node. `on_prior` marks a wide interval owed mostly to thinly backed rows,
    and `unfounded` a belief whose interval means nothing."""

    low: Floats
    high: Floats
    on_prior: Flags
    unfounded: Flags


def belief_intervals(
    structure: Structure, tables: Floats, concentrations: Floats, thin: Flags, unseen: Flags,
    beliefs_under: Callable[[Floats], Floats], draws: int, seed: int, progress: Progress,
) -> BeliefIntervals:  # fmt: skip
    """The central 90% of the beliefs when every row is drawn independently from its Dirichlet distribution.

    A row whose `concentrations` are all 0 is taken as known. `thin` marks the rows that have more prior than cases.
    `unseen` marks the rows whose uncertainty no count describes; the beliefs that move with them are unfounded.
    """
    random = np.random.default_rng(seed)

    def sampled(varied: Floats, count: int) -> Floats:
        beliefs = []
        for done in range(count):
            progress.report(done / count)
            # A gamma draw of small shape can underflow to 0, which would make possible evidence impossible.
            masses = np.where(varied > 0, np.maximum(random.standard_gamma(varied), 1e-30), 0.0)
            totals = structure.row_totals(masses)
            beliefs.append(beliefs_under(np.divide(masses, totals, out=tables.copy(), where=totals > 0)))
        return np.array(beliefs)

    beliefs, estimate = sampled(concentrations, draws), beliefs_under(tables)
    low, high = np.quantile(beliefs, [0.05, 0.95], axis=0, method="weibull")
    unfounded = np.zeros(len(estimate), dtype=np.bool_)
    if unseen.any():
        moved = sampled((unseen & (concentrations > 0)).astype(float), _PROBES) - estimate
        unfounded |= (np.abs(moved) > _ROUNDING).any(axis=0)
    on_prior = (high - low > _WIDE) & thin.any() & ~unfounded
    if on_prior.any():
        on_prior &= sampled(concentrations * thin, draws // 2).var(axis=0) > beliefs.var(axis=0) / 2
    return BeliefIntervals(np.minimum(low, estimate), np.maximum(high, estimate), on_prior, unfounded)
