"""Whether rows thin out between two classes, along the line that parts them best.

The rows are counted in bins. One hump of any shape is fitted to the counts, and must lose either to the counts
themselves, which takes a plain valley, or to two bell curves with a valley between them, which takes fewer rows.
"""

import math

import numpy as np
from scipy.special import ndtr, xlogy

from workbench.arrays import Floats

_BIN_WIDTH = 0.6
"""In standard deviations of the nearer class."""
_REACH = 3.0
"""The standard deviations beyond a class's centre that are cut into bins. What lies further is one bin."""
_WIDEST_APART = 12.0
"""Classes further apart than this many standard deviations need no counting."""
_PLAIN_VALLEY = 5.0
"""By which the counts must beat one hump, in log-likelihood less one for each parameter."""
_BELLS_MARGIN = 1.0
"""The same for two bell curves, which were fitted to these very rows."""
_BELL_PARAMETERS = 5
_SHALLOWEST = 0.9
"""The density in a valley over that of the lower peak. Equal classes reach it 2.4 standard deviations apart."""


def has_valley(places: Floats, cases: Floats) -> bool:
    """`cases` (2, rows) are the independent cases that each row gives each class. The first class lies lower."""
    totals = cases.sum(axis=1)
    if not totals.min() > 0:
        return False
    means = cases @ places / totals
    sds = np.sqrt((cases * np.square(places - means[:, None])).sum(axis=1) / totals)
    if not (sds.min() > 0 and means[1] > means[0]):
        return bool(means[1] - means[0] > _WIDEST_APART * sds.max())
    half_way = (means[1] - means[0]) / sds.sum()
    if 2 * half_way > _WIDEST_APART:
        return True
    both = cases.sum(axis=0)
    is_theirs = both > both.max() / 2
    edges = _edges(means, sds, half_way, places[is_theirs].min(), places[is_theirs].max())
    counts = np.bincount(np.searchsorted(edges[1:-1], places), both, len(edges) - 1).astype(float)
    hump, levels = _best_hump(counts, np.diff(edges))
    total = counts.sum()
    as_counted = float(xlogy(counts, counts / total).sum())
    to_beat = hump - (levels - 1)
    if as_counted - (len(counts) - 1) > to_beat + _PLAIN_VALLEY:
        return True
    weights = totals / total
    chances = weights @ np.diff(ndtr((edges[1:-1] - means[:, None]) / sds[:, None]), prepend=0, append=1)
    bells = float(xlogy(counts, np.maximum(chances, 1e-300)).sum())
    if bells - _BELL_PARAMETERS < to_beat + _BELLS_MARGIN:
        return False
    return _dips(weights, means, sds) and _beat_one_bell(places, both, weights, means, sds)


def _edges(means: Floats, sds: Floats, half_way: float, least: float, most: float) -> Floats:
    """One bin is centred where the classes meet. None at either end is less than half as wide as its neighbour."""
    meeting = means[0] + half_way * sds[0]
    steps = np.arange(_BIN_WIDTH / 2, half_way + _REACH, _BIN_WIDTH)
    below = meeting - sds[0] * steps[::-1]
    above = meeting + sds[1] * steps
    inner = np.concatenate([below, above])
    inside = (inner > least + sds[0] * _BIN_WIDTH / 2) & (inner < most - sds[1] * _BIN_WIDTH / 2)
    return np.concatenate([[least], inner[inside], [max(most, least + sds[0])]])


def _best_hump(counts: Floats, widths: Floats) -> tuple[float, int]:
    """The log-likelihood of the bins under the best density that rises and then falls, and how many levels it has."""
    rising = _rising_fits(counts.tolist(), widths.tolist())
    falling = _rising_fits(counts[::-1].tolist(), widths[::-1].tolist())[::-1]
    fit, levels = max((up[0] + down[0], up[1] + down[1]) for up, down in zip(rising, falling, strict=True))
    return fit + float(counts @ np.log(widths / counts.sum())), levels


def _rising_fits(counts: list[float], widths: list[float]) -> list[tuple[float, int]]:
    """For the first 0, 1, 2… bins: Σ count · ln(density) and the levels, by pooling adjacent violators."""
    pools: list[tuple[float, float, float]] = []
    fits = [(0.0, 0)]
    for count, width in zip(counts, widths, strict=True):
        while pools and pools[-1][0] * width >= count * pools[-1][1]:
            earlier_count, earlier_width, _ = pools.pop()
            count += earlier_count
            width += earlier_width
        fit = (pools[-1][2] if pools else 0.0) + (count * (math.log(count) - math.log(width)) if count > 0 else 0.0)
        pools.append((count, width, fit))
        fits.append((fit, len(pools)))
    return fits


def _densities(places: Floats, weights: Floats, means: Floats, sds: Floats) -> Floats:
    """Times the square root of 2π."""
    return np.asarray((weights / sds) @ np.exp(-np.square((places - means[:, None]) / sds[:, None]) / 2))


def _dips(weights: Floats, means: Floats, sds: Floats) -> bool:
    heights = _densities(np.linspace(means[0], means[1], 41), weights, means, sds)
    rims = np.minimum(np.maximum.accumulate(heights), np.maximum.accumulate(heights[::-1])[::-1])
    return bool((heights < _SHALLOWEST * rims).any())


def _beat_one_bell(places: Floats, cases: Floats, weights: Floats, means: Floats, sds: Floats) -> bool:
    """By BIC. One hump of any shape pays for more parameters than a few rows can repay, which one bell does not."""
    total = float(cases.sum())
    variance = weights @ (np.square(sds) + np.square(means - weights @ means))
    one = -total * (math.log(variance) + 1) / 2
    two = float(cases @ np.log(np.maximum(_densities(places, weights, means, sds), 1e-300)))
    return two - one > (_BELL_PARAMETERS - 2) * math.log(total) / 2
