"""Sums, products and comparisons of numbers with limits. An answer holds for every number that the limits allow.

What the limits leave wholly open is a gap. Every limit must be stated, as `Column.stated_bounds` has them.
"""

from collections.abc import Callable

import numpy as np

from workbench.arrays import Flags, Floats
from workbench.models.tables.censoring import GAP, Bounds


def rising(function: Callable[..., Floats], *parts: Bounds) -> Bounds:
    """Of a function that never falls as one of its arguments rises."""
    with np.errstate(all="ignore"):
        lower = function(*(part.lower for part in parts))
        upper = function(*(part.upper for part in parts))
    return _settled(lower, upper, *parts)


def stepped(function: Callable[..., Floats], *parts: Bounds) -> Bounds:
    """As `rising`, for a function with flat stretches, which may reach its limit."""
    bounds = rising(function, *parts)
    return Bounds(bounds.lower, bounds.upper, np.zeros(len(bounds), dtype=bool))


def from_zero(bounds: Bounds) -> Bounds:
    """The part of each limit that has a logarithm or a root."""
    reaches_zero = bounds.is_limit() & (bounds.lower < 0) & (bounds.upper > 0)
    return Bounds(np.where(reaches_zero, 0.0, bounds.lower), bounds.upper, bounds.strict)


def negated(bounds: Bounds) -> Bounds:
    return _settled(-bounds.upper, -bounds.lower, bounds)


def added(first: Bounds, second: Bounds) -> Bounds:
    return rising(np.add, first, second)


def subtracted(first: Bounds, second: Bounds) -> Bounds:
    return added(first, negated(second))


def multiplied(first: Bounds, second: Bounds) -> Bounds:
    corners = _corners(np.multiply, first, second)
    return _settled(corners.min(axis=0), corners.max(axis=0), first, second)


def divided(first: Bounds, second: Bounds) -> Bounds:
    corners = _corners(np.divide, first, second)
    may_be_zero = (second.lower <= 0) & (second.upper >= 0)
    return _settled(corners.min(axis=0), corners.max(axis=0), first, second).where(~may_be_zero, GAP)


def is_below(first: Bounds, second: Bounds) -> Floats:
    """1 for yes, 0 for no, and NaN where it is not known."""
    apart = (first.strict & (first.upper < np.inf)) | (second.strict & (second.upper == np.inf))
    surely = (first.upper < second.lower) | ((first.upper == second.lower) & apart)
    return _truth(surely, first.lower >= second.upper, first, second)


def is_equal(first: Bounds, second: Bounds) -> Floats:
    same = (first.lower == second.upper) & (first.upper == second.lower)
    return _truth(same, (is_below(first, second) == 1) | (is_below(second, first) == 1), first, second)


COMPARISONS: dict[np.ufunc, Callable[[Bounds, Bounds], Floats]] = {
    np.less: is_below,
    np.greater: lambda first, second: is_below(second, first),
    np.less_equal: lambda first, second: 1 - is_below(second, first),
    np.greater_equal: lambda first, second: 1 - is_below(first, second),
    np.equal: is_equal,
    np.not_equal: lambda first, second: 1 - is_equal(first, second),
}


def statistic(of: Callable[[Floats], Floats], bounds: Bounds) -> Bounds:
    """Of means, sums or quantiles: `of` takes each row's number, NaN for a gap, and never falls as one rises."""
    gaps = bounds.is_gap()
    with np.errstate(all="ignore"):
        lower = of(np.where(gaps, np.nan, bounds.lower))
        upper = of(np.where(gaps, np.nan, bounds.upper))
    found = Bounds.between(np.fmax(lower, -np.inf), np.fmin(upper, np.inf))
    # A limit can be reached if it is some cell's own value, or the limit of a cell such as <=5.
    reachable = bounds.take(~bounds.strict & ~gaps)
    reached = np.isin(found.stand_ins(), np.concatenate([reachable.lower, reachable.upper]))
    # Unless it moves with a strict limit, as the smallest of <1 and 1 does.
    places = bounds.stand_ins()
    inside = np.where(bounds.strict, np.nextafter(places, np.where(bounds.upper < np.inf, -np.inf, np.inf)), places)
    with np.errstate(all="ignore"):
        reached &= of(inside) == of(places)
    return Bounds(found.lower, found.upper, found.strict & ~reached)


def _corners(operation: np.ufunc, first: Bounds, second: Bounds) -> Floats:
    """Zero times an open end counts as zero, and so does one open end over another: other corners cover the rest."""
    with np.errstate(all="ignore"):
        corners = np.array([operation(a, b) for a in (first.lower, first.upper) for b in (second.lower, second.upper)])
    return np.where(np.isnan(corners), 0.0, corners)


def _settled(lower: Floats, upper: Floats, *parts: Bounds) -> Bounds:
    known = (lower <= upper) & ((lower < upper) | np.isfinite(lower))
    strict = np.zeros(len(lower), dtype=bool)
    for part in parts:
        known &= ~part.is_gap()
        strict |= part.strict & (np.isinf(part.lower) | np.isinf(part.upper) | (len(parts) == 1))
    one_sided = np.isinf(lower) != np.isinf(upper)
    return Bounds(lower + 0.0, upper + 0.0, strict & one_sided).where(known, GAP)


def _truth(yes: Flags, no: Flags, first: Bounds, second: Bounds) -> Floats:
    return np.where((yes | no) & ~first.is_gap() & ~second.is_gap(), yes, np.nan)
