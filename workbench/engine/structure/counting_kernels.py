"""Counts and scores families of complete cases.

Each state of each column is a set of rows held as bits, so a small table is counted 64 rows at a time. A large one is
counted row by row, and so are rows with `weights`. An empty array of weights counts each row once.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba.extending import intrinsic

from workbench.arrays import Array, Floats, Integers
from workbench.engine.kernel import kernel

MOST_CELLS = 100_000
"""The search leaves out families with larger tables."""
MOST_CELLS_OF_A_PAIR = 4_000_000
"""With a single parent they may be this large, since one column of many states may well repeat another."""
MOST_MASKS = 160
MOST_STATES_AS_BITS = 32
TALLIED = 64


class Rule(NamedTuple):
    """One of `penalty` (BIC), `imaginary_cases` (BDeu) and `regrets` (fNML) is in use. A row counts `weight`."""

    penalty: float
    imaginary_cases: float
    regrets: Floats
    regret_rows: Integers
    weight: float


@intrinsic  # type: ignore[untyped-decorator]
def _count_bits(context: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@kernel
def _term(count: float, imaginary_cases: float) -> float:
    if count <= 0:
        return 0.0
    if imaginary_cases > 0:
        return math.lgamma(imaginary_cases + count) - math.lgamma(imaginary_cases)
    return count * math.log(count)


@kernel
def table_score(counts: Floats, states: int, child: int, rule: Rule) -> float:
    penalty, imaginary_cases, regrets, regret_rows, weight = rule
    configurations = len(counts) // states
    score = -penalty * configurations * (states - 1)
    for configuration in range(configurations):
        total = 0.0
        for cell in range(configuration * states, (configuration + 1) * states):
            total += counts[cell] * weight
            score += _term(counts[cell] * weight, imaginary_cases / len(counts))
        score -= _term(total, imaginary_cases / configurations)
        if len(regrets):
            score -= regrets[regret_rows[child], min(int(total + 0.5), regrets.shape[1] - 1)]
    return score


@kernel
def _split_cells(cells: Array, column: Array, states: int, into: Array) -> None:
    for row in range(len(column)):
        into[row] = cells[row] * np.uint32(states) + np.uint32(column[row])


@kernel
def _rows_in_both(first: Array, second: Array) -> float:
    total = np.uint64(0)
    for word in range(len(first)):
        total += _count_bits(first[word] & second[word])
    return float(total)


@kernel
def score_additions(
    codes: Array, bits: Array, first_bits: Array, sizes: Array, members: Array, candidates: Array, rule: Rule,
    weights: Floats, scores: Floats,
) -> float:  # fmt: skip
    """Returns the score of the family `members`, whose last is the child."""
    child, rows, cells, by_bits = members[-1], codes.shape[1], 1, not len(weights)
    for member in members:
        cells *= sizes[member]
        by_bits = by_bits and cells <= MOST_MASKS and sizes[member] <= MOST_STATES_AS_BITS
    totals, masks = np.zeros(cells), np.empty((cells if by_bits else 0, bits.shape[1]), dtype=np.uint64)
    cell_of_row = np.zeros(0, dtype=np.uint32)
    if by_bits:
        filled = 1
        for word in range(bits.shape[1]):
            masks[0, word] = ~np.uint64(0)
        for member in members:
            for cell in range(filled * sizes[member] - 1, -1, -1):
                whole, state, part = (
                    masks[cell // sizes[member]],
                    bits[first_bits[member] + cell % sizes[member]],
                    masks[cell],
                )
                for word in range(len(part)):
                    part[word] = whole[word] & state[word]
            filled *= sizes[member]
        for cell in range(cells):
            totals[cell] = _rows_in_both(masks[cell], masks[cell])

    for index in range(-1 + by_bits, len(candidates)):
        # Index -1 stands for the family itself, when it is too large for bits.
        added = candidates[index] if index >= 0 else child
        states = sizes[added] if index >= 0 else 1
        if index >= 0 and cells * states > (MOST_CELLS if len(members) > 1 else MOST_CELLS_OF_A_PAIR):
            scores[index] = -np.inf
            continue
        counts = np.zeros(cells * states) if index >= 0 else totals
        if by_bits and cells * (states - 1) <= MOST_MASKS and states <= MOST_STATES_AS_BITS:
            for cell in range(cells):
                counts[cell] = totals[cell]
                for other in range(1, states):
                    if counts[cell] > 0:
                        counts[other * cells + cell] = _rows_in_both(masks[cell], bits[first_bits[added] + other])
                        counts[cell] -= counts[other * cells + cell]
        else:
            if not len(cell_of_row):
                cell_of_row = np.zeros(rows, dtype=np.uint32)
                for member in members:
                    _split_cells(cell_of_row, codes[member], sizes[member], cell_of_row)
            column, stride = codes[added], np.uint64(cells if index >= 0 else 0)
            if len(weights):
                for row in range(rows):
                    counts[np.uint64(column[row]) * stride + cell_of_row[row]] += weights[row]
            else:
                whole_counts = np.zeros(len(counts), dtype=np.int32)
                for row in range(rows):
                    whole_counts[np.uint64(column[row]) * stride + cell_of_row[row]] += 1
                for cell in range(len(counts)):
                    counts[cell] = whole_counts[cell]
        if index >= 0:
            scores[index] = table_score(counts, sizes[child], child, rule)
    return table_score(totals, sizes[child], child, rule)


@kernel
def score_subsets(
    codes: Array, sizes: Array, chosen: int, most_members: int, most_cells: int, rule: Rule, weights: Floats,
    terms: Floats, cell_of_row: Array, cells: Floats, counts: Array, masses: Floats, tally: Array,
) -> None:  # fmt: skip
    """Counting upwards visits each set after the set without its lowest node, whose cells it then splits."""
    penalty, imaginary_cases, regrets, _, weight = rule
    rows, members, free = codes.shape[1], _count_bits(chosen), len(cells) - 1
    for node in range(len(sizes)):
        if chosen >> node & 1:
            cells[0] *= sizes[node]
            _split_cells(cell_of_row[0], codes[node], sizes[node], cell_of_row[0])
    for subset in range(1 << free):
        depth, node = _count_bits(subset), _count_bits((subset & -subset) - 1)
        if depth:
            cells[depth] = cells[depth - 1] * sizes[node]
        if cells[depth] > (most_cells if members + depth > 2 else len(counts)) or members + depth > most_members:
            continue
        here = cell_of_row[depth]
        if depth:
            _split_cells(cell_of_row[depth - 1], codes[node], sizes[node], here)
        found = terms[:, chosen | subset]
        for size in range(len(regrets)):
            found[1 + size] = 0.0
        found[0] = -penalty * cells[depth]
        if len(weights):
            for row in range(rows):
                masses[here[row]] += weights[row] * weight
            for row in range(rows):
                mass = masses[here[row]]
                masses[here[row]] = 0.0
                found[0] += _term(mass, imaginary_cases / cells[depth])
                for size in range(len(regrets)):
                    found[1 + size] += regrets[size, int(mass + 0.5)]
            continue
        for row in range(rows):
            counts[here[row]] += 1
        by_row = rows < cells[depth]
        visits = rows if by_row else int(cells[depth])
        # Small counts recur, so they are tallied first and each is scored once.
        for visit in range(visits + TALLIED):
            if visit < visits:
                cell = np.int64(here[visit]) if by_row else visit
                count, times, counts[cell] = np.int64(counts[cell]), 1, 0
                if count < TALLIED:
                    tally[count] += 1
                    continue
            else:
                count = np.int64(visit - visits)
                times, tally[count] = tally[count], 0
            if times:
                found[0] += times * _term(count * weight, imaginary_cases / cells[depth])
                for size in range(len(regrets)):
                    found[1 + size] += times * regrets[size, int(count * weight + 0.5)]
