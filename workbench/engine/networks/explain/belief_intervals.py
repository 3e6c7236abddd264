"""How far beliefs could be off because a network's parameters were learned from a limited number of cases."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Flags, Floats
from workbench.engine.networks.explain.identification import LEAST_MOVE
from workbench.engine.progress import Progress

_WIDE = 0.1
_TAILS = (0.05, 0.95)


@dataclass(frozen=True, eq=False)
class Variation:
    """The flat parameters that a network might as well have had.

    `draws` has a set in each row. `thin` marks the parameters that have more prior than cases behind them.
    `flat_steps` are pairs of sets that no data tells apart.
    """

    draws: Floats
    thin: Flags
    flat_steps: Floats


@dataclass(frozen=True, eq=False)
class BeliefIntervals:
    """One entry for each belief. `on_prior` marks a wide interval owed mostly to thinly backed parameters,
    and `unfounded` a belief that the data cannot identify."""

    low: Floats
    high: Floats
    on_prior: Flags
    unfounded: Flags


def belief_intervals(
    parameters: Floats, variation: Variation, beliefs_under: Callable[[Floats], Floats], progress: Progress
) -> BeliefIntervals:
    """The central 90% of the beliefs over the draws, widened if need be to hold the beliefs under `parameters`."""

    def spread(varied: Flags | bool, draws: Floats) -> Floats:
        beliefs = []
        for done, drawn in enumerate(draws):
            progress.report(done / len(draws))
            beliefs.append(beliefs_under(np.where(varied, drawn, parameters)))
        return np.array(beliefs)

    estimate = beliefs_under(parameters)
    beliefs = spread(True, variation.draws)
    low, high = np.quantile(beliefs, _TAILS, axis=0, method="weibull")
    unfounded = np.zeros(len(estimate), dtype=np.bool_)
    for one_end, other_end in variation.flat_steps:
        unfounded |= np.abs(beliefs_under(one_end) - beliefs_under(other_end)) > LEAST_MOVE
    on_prior = (high - low > _WIDE) & variation.thin.any() & ~unfounded
    if on_prior.any():
        half = len(beliefs) // 2
        on_prior &= spread(variation.thin, variation.draws[:half]).var(axis=0) > beliefs[:half].var(axis=0) / 2
    return BeliefIntervals(np.minimum(low, estimate), np.maximum(high, estimate), on_prior, unfounded)
