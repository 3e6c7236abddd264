"""Cut points for a column of numbers.

Cuts rise strictly, and state i holds cuts[i - 1] <= x < cuts[i]. NaN and infinities take no part in choosing them.
A cut between two values is the roundest number that separates them, so that states get readable names.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import gammaln, xlogy

from workbench.arrays import Floats, Integers
from workbench.engine.regret import multinomial_regrets

_SPIKE_SHARE = 0.2
_WELL_FILLED_SHARE = 0.02
_MOST_CANDIDATES = 128


def interval_codes(values: Floats, cuts: Floats) -> Integers:
    """Each value's state, -1 for NaN."""
    return np.where(np.isnan(values), -1, np.searchsorted(cuts, values, "right")).astype(np.int16)


def roundest(low: float, high: float) -> float:
    """The number with the fewest digits in low < x <= high."""
    if low < 0 <= high:
        return 0.0
    for digits in range(16):
        for near in (low / 2 + high / 2, high):
            if low < (cut := float(f"{near:.{digits}e}")) <= high:
                return cut
    return high


def equal_width(values: Floats, states: int) -> Floats:
    distinct, _ = _tally(values)
    if len(distinct) < 2:
        return np.zeros(0)
    edges = np.linspace(distinct[0], distinct[-1], states + 1)
    slack = (edges[1] - edges[0]) / 1000
    return np.unique([roundest(edge - slack, edge + slack) for edge in edges[1:-1]])


def equal_frequency(values: Floats, states: int) -> Floats:
    """Equal values stay together, so there may be fewer states than were asked for. None is empty."""
    distinct, counts = _tally(values)
    return _cuts_before(distinct, _even_starts(counts, states))


def default_cuts(values: Floats, states: int = 3) -> Floats:
    """Equal frequency, except that a spike gets a state of its own. Two different values give at least two states."""
    distinct, counts = _tally(values)
    if len(distinct) <= states:
        return _cuts_before(distinct, range(1, len(distinct)))
    spike, total = int(counts.argmax()), counts.sum()
    if counts[spike] < max(_SPIKE_SHARE * total, 3 * np.median(counts)):
        return _cuts_before(distinct, _even_starts(counts, states))
    fewest = _WELL_FILLED_SHARE * total
    sides = {0: counts[:spike], spike + 1: counts[spike + 1 :]}
    filled = [first for first, side in sides.items() if side.sum() >= fewest]
    starts: list[int] = []
    for first in filled or [max(sides, key=lambda first: sides[first].sum())]:
        side = sides[first]
        inner = _even_starts(side, (states - 1) // max(1, len(filled)))
        is_well_filled = np.add.reduceat(side, [0, *inner]).min() >= fewest
        starts += [first or spike, *(first + start for start in inner if is_well_filled)]
    # The spike's cuts hug it, so that a new value beside it is not mistaken for it.
    step = min(1.0, 10.0 ** math.floor(math.log10(np.diff(distinct).min()) + 1e-9))
    above = distinct[spike] + step
    hugging = {spike: distinct[spike], spike + 1: roundest(above - step / 1000, min(above, distinct[spike:][:2].max()))}
    cuts = [hugging.get(start, roundest(distinct[start - 1], distinct[start])) for start in starts]
    return np.unique(cuts)


def mdl_histogram(values: Floats, most_states: int = 20) -> Floats:
    """The histogram of shortest normalised-maximum-likelihood code length (Kontkanen and Myllymäki, 2007).

    It is exact over a few hundred candidate edges, spread both by frequency and by width. May give no cut.
    """
    distinct, counts = _tally(values)
    if len(distinct) < 2:
        return np.zeros(0)
    total, span = int(counts.sum()), distinct[-1] - distinct[0]
    precision = max(np.diff(distinct).min(), span * 1e-6)
    by_width = np.searchsorted(distinct, np.linspace(distinct[0], distinct[-1], _MOST_CANDIDATES)[1:])
    starts = np.union1d(_even_starts(counts, _MOST_CANDIDATES), by_width[by_width > 0])
    sides = np.concatenate(
        [[distinct[0] - precision, distinct[-1]], distinct[starts - 1], distinct[starts] - precision]
    )
    grid = np.unique(np.round((sides - distinct[0]) / precision)) + 0.5
    edges = distinct[0] + grid * precision
    below = np.append(0, counts.cumsum())[np.searchsorted(distinct, edges)]
    inside, widths = np.maximum(below - below[:, None], 0), np.maximum(grid - grid[:, None], 1)
    choices = round(span / precision)
    regrets = multinomial_regrets(np.arange(1, most_states + 1), np.array([total]))[:, 0]

    def length(partition: tuple[float, list[int]]) -> float:
        cuts = len(partition[1])
        which_cuts = gammaln(choices + 1) - gammaln(cuts + 1) - gammaln(choices - cuts + 1)
        return regrets[cuts] + which_cuts - partition[0]

    _, chosen = min(_best_partitions(xlogy(inside, inside / (total * widths)), most_states), key=length)
    return np.unique([roundest(edges[edge] - precision / 2.001, edges[edge] + precision / 1.999) for edge in chosen])


def family_cuts(
    values: Floats, relatives: Sequence[tuple[Integers, Sequence[Integers]]], most_states: int = 6
) -> Floats:
    """The cuts, at least one, that best predict a node's relatives, by Bayesian score with a cost for each cut.

    Each relative is (its codes, the codes of its other parents). Pass each child with its other parents, and each
    parent with the parents before it. A row counts for a relative if none of those codes is -1.
    """
    known = np.isfinite(values)
    distinct, places, counts = np.unique(values[known], return_inverse=True, return_counts=True)
    starts = _even_starts(counts, _MOST_CANDIDATES) if len(distinct) > _MOST_CANDIDATES else range(1, len(distinct))
    if not starts or not relatives:
        return default_cuts(values)
    slices = np.searchsorted(starts, places, "right")
    scores = np.zeros((len(starts) + 2, len(starts) + 2))
    for codes, others in relatives:
        scores += _evidence(slices, len(starts) + 1, codes[known], [other[known] for other in others])
    below = np.append(0, np.bincount(slices).cumsum())
    scores[below - below[:, None] < _WELL_FILLED_SHARE * len(places)] = -np.inf
    partitions = [(score, edges) for score, edges in _best_partitions(scores, most_states) if edges]
    if not partitions:
        return default_cuts(values)
    _, chosen = max(partitions, key=lambda partition: partition[0] - len(partition[1]) * math.log(len(starts) + 1))
    return _cuts_before(distinct, [starts[edge - 1] for edge in chosen])


def _tally(values: Floats) -> tuple[Floats, Integers]:
    return np.unique(values[np.isfinite(values)], return_counts=True)


def _cuts_before(distinct: Floats, starts: Sequence[int]) -> Floats:
    return np.array([roundest(distinct[start - 1], distinct[start]) for start in starts], dtype=np.float64)


def _even_starts(counts: Integers, states: int) -> list[int]:
    """Where each state but the first begins. Each takes its share of what the earlier ones left."""
    below, starts = np.append(0, counts.cumsum()), [0]
    for left in range(states, 1, -1):
        if starts[-1] >= len(counts) - 1:
            break
        wanted = below[starts[-1]] + (below[-1] - below[starts[-1]]) / left
        start = int(np.searchsorted(below, wanted))
        start -= int(wanted - below[start - 1] < below[start] - wanted)
        starts.append(min(max(start, starts[-1] + 1), len(counts) - 1))
    return starts[1:]


def _cumulative_counts(places: Integers, count: int, cells: Integers) -> Integers:
    """Row i counts each cell among the places before i."""
    width = int(cells.max(initial=0)) + 1
    return np.bincount((places + 1) * width + cells, minlength=(count + 1) * width).reshape(-1, width).cumsum(axis=0)


def _evidence(slices: Integers, count: int, codes: Integers, others: Sequence[Integers]) -> Floats:
    """[i, j]: the log marginal likelihood of `codes` given `others` over slices i to j - 1, by Jeffreys' prior."""
    known = np.logical_and.reduce([column >= 0 for column in (codes, *others)])
    scores = np.zeros((count + 1, count + 1))
    if not known.any():
        return scores
    contexts = np.zeros(np.count_nonzero(known), dtype=np.int64)
    for other in others:
        contexts = np.unique(contexts * (int(other.max()) + 1) + other[known], return_inverse=True)[1]
    states = int(codes.max()) + 1
    cells = np.unique(contexts * states + codes[known], return_inverse=True)[1]
    for groups, prior, sign in ((cells, 0.5, 1), (contexts, states / 2, -1)):
        below = _cumulative_counts(slices[known], count, groups)
        terms = sign * (gammaln(np.arange(below.max() + 1) + prior) - gammaln(prior))
        for first in range(count):
            scores[first, first:] += terms[below[first:] - below[first]].sum(axis=1)
    return scores


def _best_partitions(scores: Floats, most_states: int) -> Iterator[tuple[float, list[int]]]:
    """For 1, 2… intervals, the best total of `scores[from edge, to edge]` and its inner edges."""
    scores = np.where(np.tri(len(scores), dtype=bool), -np.inf, scores)
    best = scores[0]
    paths: list[list[int]] = [[] for _ in scores]
    for _ in range(most_states):
        if np.isfinite(best[-1]):
            yield float(best[-1]), paths[-1]
        totals = best[:, None] + scores
        best, paths = totals.max(axis=0), [[*paths[edge], edge] for edge in totals.argmax(axis=0).tolist()]
