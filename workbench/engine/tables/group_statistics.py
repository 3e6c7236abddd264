"""Statistics of the numbers in each of `count` groups. NaN takes no part, and a group without a number gets NaN."""

import numpy as np

from workbench.arrays import Floats, Integers

_DIGITS_OF_SPREAD = 4
_MOST_DECIMALS = 12


def group_sizes(numbers: Floats, groups: Integers, count: int) -> Integers:
    return np.bincount(groups[~np.isnan(numbers)], minlength=count)


def group_sums(numbers: Floats, groups: Integers, count: int) -> Floats:
    sums = np.bincount(groups, np.where(np.isnan(numbers), 0.0, numbers), count)
    return np.where(group_sizes(numbers, groups, count) > 0, sums, np.nan)


def group_means(numbers: Floats, groups: Integers, count: int) -> Floats:
    return group_sums(numbers, groups, count) / np.maximum(group_sizes(numbers, groups, count), 1)


def group_deviations(numbers: Floats, groups: Integers, count: int) -> Floats:
    """Standard deviations, with n - 1 below the line."""
    sizes = group_sizes(numbers, groups, count)
    with np.errstate(all="ignore"):
        squares = group_sums((numbers - group_means(numbers, groups, count)[groups]) ** 2, groups, count)
        return np.where(sizes > 1, np.sqrt(squares / (sizes - 1)), np.nan)


def group_quantiles(numbers: Floats, groups: Integers, count: int, shares: Floats) -> Floats:
    """(shares, groups), interpolated as numpy's are."""
    present = ~np.isnan(numbers)
    sizes = group_sizes(numbers, groups, count)
    ranked = np.append(numbers[present][np.lexsort((numbers[present], groups[present]))], np.nan)
    places = sizes.cumsum() - sizes + shares[:, None] * np.maximum(sizes - 1, 0)
    below = ranked[np.floor(places).astype(np.intp)]
    above = ranked[np.ceil(places).astype(np.intp)]
    weights = places % 1
    with np.errstate(all="ignore"):
        between = np.where(below == above, below, below * (1 - weights) + above * weights)
    return np.where(sizes > 0, between, np.nan)


def significant(numbers: Floats, digits: int, decimals: int = 0) -> Floats:
    """Rounded to so many significant digits, or so many decimals if that keeps more."""
    with np.errstate(all="ignore"):
        scales = 10.0 ** np.clip(digits - 1 - np.floor(np.log10(np.abs(numbers))), decimals, 300)
        rounded = np.round(numbers * scales) / scales
    return np.where(np.isfinite(rounded), rounded, numbers)


def own_decimals(numbers: Floats) -> int:
    """How many decimals the numbers were written with, but no more than their spread gives a meaning to."""
    finite = numbers[np.isfinite(numbers)]
    spread = float(np.ptp(finite)) if len(finite) else 0.0
    most = max(0, _DIGITS_OF_SPREAD - int(np.ceil(np.log10(spread)))) if 0 < spread < np.inf else _MOST_DECIMALS
    for decimals in range(min(most, _MOST_DECIMALS)):
        if np.allclose(finite.round(decimals), finite, rtol=1e-12, atol=0):
            return decimals
    return most
