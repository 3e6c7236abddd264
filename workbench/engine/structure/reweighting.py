"""Fits one or two tables to the observed cells of rows, through weighted copies with the missing cells drawn."""

import math

import numpy as np

from workbench.arrays import Array, Floats, Integers
from workbench.engine.kernel import inlined, kernel

_MOST_PASSES = 25
_SETTLED_GAIN = 0.03
_STEP_GROWTH = 1.8
_LONGEST_STEP = 64.0
"""In plain steps of EM, each of which goes only the observed share of the way."""
_MOST_LOG_CHANGE = 5.0


def family_entries(drawn: Integers, family: Integers, sizes: Integers, rows: Integers, first: int = 0) -> Array:
    """Where each copy of these rows lies in the family's table, which starts at `first`."""
    entries = np.empty((len(rows), drawn.shape[2]), dtype=np.uint32)
    _family_entries(drawn, family, sizes, rows, first, entries)
    return entries


def fit_reweighted(
    entries: list[Array],
    shares: Floats,
    old_chances: Floats,
    weights: Floats,
    bounds: Integers,
    states: Integers,
    pseudo_count: float,
) -> tuple[Floats, Floats]:
    """Flat tables that maximise Σ weight · ln Σ share · new chance / old chance, and each row's term of that.

    The arrays of copies have shape (rows, copies). A copy's new chance is the product of its `entries`, one for each
    table. Table i lies between `bounds[i]` and `bounds[i + 1]`, in rows of `states[i]`.
    """
    length = bounds[-1]
    # With one table, every copy's second entry is a last one that stays 1.
    seconds = entries[1] if len(entries) > 1 else np.full(shares.shape, length, dtype=np.uint32)
    pairs = np.empty((2, shares.size), dtype=np.uint32)
    factors = np.empty(shares.size)
    ends = np.zeros(len(shares) + 1, dtype=np.uint32)
    work = np.ones((5, length + 1))
    work[:2] = pseudo_count
    _merge(
        entries[0], seconds, shares, old_chances, weights, np.full(length, -1), pairs, factors, ends, work[0], work[1]
    )
    is_mixed = np.diff(ends) > 1
    _climb(pairs, factors, ends, np.flatnonzero(is_mixed), weights, bounds, states, work)
    tables = work[2]
    totals = np.empty(len(shares))
    _row_totals(pairs, factors, ends, tables, totals)
    return tables[:-1], np.log(totals)


@kernel
def _family_entries(drawn: Array, family: Array, sizes: Array, rows: Array, first: int, entries: Array) -> None:
    for place in range(len(rows)):
        row = rows[place]
        for copy in range(entries.shape[1]):
            entries[place, copy] = 0
        for member in family:
            size = np.uint32(sizes[member])
            for copy in range(entries.shape[1]):
                entries[place, copy] = entries[place, copy] * size + np.uint32(drawn[member, row, copy])
        for copy in range(entries.shape[1]):
            entries[place, copy] += np.uint32(first)


@kernel
def _merge(
    firsts: Array,
    seconds: Array,
    shares: Floats,
    old_chances: Floats,
    weights: Floats,
    places: Array,
    pairs: Array,
    factors: Floats,
    ends: Array,
    counts: Floats,
    sure_counts: Floats,
) -> None:
    """Most copies of a row agree on a family, so equal ones are merged. A row in which all do is counted just once."""
    used = 0
    for row in range(len(shares)):
        for copy in range(shares.shape[1]):
            first = firsts[row, copy]
            second = seconds[row, copy]
            place = places[first]
            if place < ends[row] or pairs[1, place] != second:
                place = used
                used += 1
                places[first] = place
                pairs[0, place] = first
                pairs[1, place] = second
                factors[place] = 0.0
            factors[place] += shares[row, copy] / old_chances[row, copy]
            counts[first] += weights[row] * shares[row, copy]
            counts[second] += weights[row] * shares[row, copy]
        ends[row + 1] = used
        if used == ends[row] + 1:
            sure_counts[pairs[0, used - 1]] += weights[row]
            sure_counts[pairs[1, used - 1]] += weights[row]


@inlined
def _row_total(pairs: Array, factors: Floats, ends: Array, tables: Floats, row: int) -> float:
    total = 0.0
    for place in range(ends[row], ends[row + 1]):
        total += factors[place] * tables[pairs[0, place]] * tables[pairs[1, place]]
    return total


@kernel
def _row_totals(pairs: Array, factors: Floats, ends: Array, tables: Floats, totals: Floats) -> None:
    for row in range(len(totals)):
        totals[row] = _row_total(pairs, factors, ends, tables, row)


@kernel
def _climb(
    pairs: Array, factors: Floats, ends: Array, rows: Array, weights: Floats, bounds: Array, states: Array, work: Floats
) -> None:
    """Over-relaxed EM (Salakhutdinov and Roweis 2003): steps grow while they gain. It starts from the counts."""
    counts, sure_counts, best, trial, plain = work[0], work[1], work[2], work[3], work[4]
    _normalise(counts, bounds, states, trial)
    highest = -np.inf
    length = 1.0
    for _ in range(_MOST_PASSES):
        objective = 0.0
        for entry in range(len(counts)):
            counts[entry] = sure_counts[entry]
            objective += sure_counts[entry] * math.log(trial[entry])
        for row in rows:
            total = _row_total(pairs, factors, ends, trial, row)
            objective += weights[row] * math.log(total)
            scale = weights[row] / total
            for place in range(ends[row], ends[row + 1]):
                mass = scale * factors[place] * trial[pairs[0, place]] * trial[pairs[1, place]]
                counts[pairs[0, place]] += mass
                if len(states) > 1:
                    counts[pairs[1, place]] += mass
        if not objective > highest:
            if length == 1.0:
                return
            length = 1.0
            _normalise(plain, bounds, states, trial)
            continue
        _normalise(trial, bounds, states, best)
        if objective - highest < _SETTLED_GAIN and length > 2:
            return
        highest = objective
        length = min(_LONGEST_STEP, _STEP_GROWTH * length)
        _normalise(counts, bounds, states, plain)
        for entry in range(len(counts) - 1):
            change = length * math.log(plain[entry] / trial[entry])
            trial[entry] *= math.exp(max(-_MOST_LOG_CHANGE, min(change, _MOST_LOG_CHANGE)))
        _normalise(trial, bounds, states, trial)


@kernel
def _normalise(masses: Floats, bounds: Array, states: Array, into: Floats) -> None:
    for table in range(len(states)):
        for first in range(bounds[table], bounds[table + 1], states[table]):
            total = 0.0
            for entry in range(first, first + states[table]):
                total += masses[entry]
            for entry in range(first, first + states[table]):
                into[entry] = masses[entry] / total
