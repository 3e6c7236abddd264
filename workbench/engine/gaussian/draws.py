"""Draws the gaps of a row together, within their limits."""

import numpy as np
from scipy.special import log_ndtr, ndtri_exp

from workbench.arrays import Floats, Integers
from workbench.engine.gaussian.blocks import Block
from workbench.engine.gaussian.conditionals import BeforeLimits, Conditionals
from workbench.engine.gaussian.gaussians import Gaussians

_GIBBS_SWEEPS = 40
"""Over several limited cells of one row. The chain starts at their means, which leaves it little to forget."""


def drawn_rows(block: Block, gaussians: Gaussians, slots: Integers, random: np.random.Generator) -> Floats:
    """Of shape (columns, len(slots)): each slot's row, with its gaps drawn from its component. No slot may repeat."""
    found = Conditionals(block, gaussians, within_limits=False)
    rows = found.means()
    gaps = block.gaps_of(slots)
    padding = np.eye(gaps.columns.shape[1]) * (gaps.columns[:, :, None] < 0)
    factors = np.linalg.cholesky(found.covariances[gaps.entries] + padding)
    noise = np.einsum("sij,sj->si", factors, random.standard_normal(gaps.columns.shape))
    _add(rows, slots, gaps.columns, noise)
    if found.before_limits is not None:
        _move_within_limits(rows, found.before_limits, slots, random)
    known = block.values[:, block.slot_rows()[slots]]
    return np.where(np.isnan(known), rows[:, slots], known)


def _add(rows: Floats, slots: Integers, columns: Integers, amounts: Floats) -> None:
    cases, places = np.nonzero(columns >= 0)
    rows[columns[cases, places], slots[cases]] += amounts[cases, places]


def _move_within_limits(rows: Floats, before: BeforeLimits, slots: Integers, random: np.random.Generator) -> None:
    """Draws the limited cells afresh, and moves the other gaps by their regression on those."""
    chosen = np.isin(before.where.slots, slots)
    slots = before.where.slots[chosen]
    columns = before.where.columns[chosen]
    lower = before.where.lower[chosen]
    upper = before.where.upper[chosen]
    count = lower.shape[1]
    means = before.means[chosen, :count]
    precisions = np.linalg.inv(before.among[chosen])
    drawn = means + np.einsum("sij,sj->si", before.among[chosen], before.truncation().gradient[chosen])
    for _ in range(_GIBBS_SWEEPS if count > 1 else 1):
        for limit in range(count):
            precision = precisions[:, limit, limit]
            centre = drawn[:, limit] - (precisions[:, limit] * (drawn - means)).sum(axis=1) / precision
            drawn[:, limit] = _truncated(centre, precision**-0.5, lower[:, limit], upper[:, limit], random)
    change = np.einsum("sij,sj->si", precisions, drawn - rows[columns[:, :count], slots[:, None]])
    _add(rows, slots, columns, np.einsum("sgl,sl->sg", before.crossed[chosen], change))


def _truncated(mean: Floats, sd: Floats, lower: Floats, upper: Floats, random: np.random.Generator) -> Floats:
    """By the inverse distribution function, in logarithms and mirrored into the lower tail, where those are exact."""
    sign = np.where(lower - mean > mean - upper, -1.0, 1.0)
    ends = np.sort([sign * (lower - mean) / sd, sign * (upper - mean) / sd], axis=0)
    low, high = log_ndtr(ends)
    share = random.uniform(np.finfo(float).tiny, 1, len(mean))
    standard = ndtri_exp(high + np.log(share + (1 - share) * np.exp(low - high)))
    return np.clip(mean + sign * sd * standard, lower, upper)
