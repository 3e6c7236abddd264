"""BIC, BDeu and factorised NML for a node and its parents, from complete cases. Higher is better.

Each state of each column is a set of rows held as bits, so a small table is counted 64 rows at a time. A large one is
counted row by row.
"""

import math
from typing import Any, Literal, NamedTuple

import numpy as np
from numba.extending import intrinsic

from workbench.arrays import Array, Floats, Integers
from workbench.engine.kernel import kernel
from workbench.engine.networks.structure import Structure
from workbench.engine.regret import multinomial_regrets

Score = Literal["bic", "bdeu", "fnml"]
Parents = tuple[int, ...]
MOST_CELLS = 100_000
"""The search leaves out families with larger tables."""
MOST_MASKS = 160
_MOST_STATES_AS_BITS, _TALLIED = 32, 64
_NOBODY = np.zeros(0, dtype=np.int64)


class Rule(NamedTuple):
    """Only one of `penalty` (BIC), `imaginary_cases` (BDeu) and `regrets` (fNML) is in use. A row counts `weight`."""

    penalty: float
    imaginary_cases: float
    regrets: Floats
    regret_rows: Integers
    weight: float

    @classmethod
    def of(cls, score: Score, imaginary_cases: float, sizes: tuple[int, ...], cases: int, copies: int = 1) -> "Rule":
        distinct, regret_rows = np.unique(sizes, return_inverse=True)
        return cls(
            math.log(cases) / 2 if score == "bic" else 0.0,
            float(imaginary_cases) if score == "bdeu" else 0.0,
            multinomial_regrets(distinct, np.arange(cases + 1)) if score == "fnml" else np.zeros((0, 0)),
            regret_rows.astype(np.int64),
            1 / copies,
        )

    def of_counts(self, structure: Structure, counts: Floats) -> float:
        """A whole graph's score from the flat counts of its tables."""
        tables = (structure.table(counts, node).ravel() for node in range(len(structure.sizes)))
        whole_rows = self._replace(weight=1.0)
        return sum(_table_score(table, structure.sizes[node], node, whole_rows) for node, table in enumerate(tables))


class FamilyScores:
    """`codes` has shape (nodes, rows), with nothing missing."""

    def __init__(self, codes: Integers, sizes: tuple[int, ...], rule: Rule) -> None:
        self.codes, self.sizes, self.rule = np.ascontiguousarray(codes, dtype=np.int16), sizes, rule
        self.nodes, self.rows = codes.shape
        self._sizes = np.array(sizes, dtype=np.int64)
        self._first_bits = np.cumsum([0, *(size * (size <= _MOST_STATES_AS_BITS) for size in sizes)])
        packed = np.zeros((self._first_bits[-1], -(-self.rows // 64) * 8), dtype=np.uint8)
        for column, first, last in zip(self.codes, self._first_bits, self._first_bits[1:], strict=False):
            in_state = column == np.arange(last - first, dtype=np.int16)[:, None]
            packed[first:last, : -(-self.rows // 8)] = np.packbits(in_state, axis=1)
        self._bits = packed.view(np.uint64)
        self._known: dict[tuple[int, Parents], float] = {}

    def family(self, child: int, parents: Parents) -> float:
        if (child, parents) not in self._known:
            self.additions(child, parents, _NOBODY)
        return self._known[child, parents]

    def graph(self, graph: tuple[Parents, ...]) -> float:
        return sum(self.family(child, parents) for child, parents in enumerate(graph))

    def additions(self, child: int, parents: Parents, candidates: Integers) -> Floats:
        """The family's score with each of the candidates as one more parent; -inf if its table would be too large."""
        scores, members = np.empty(len(candidates)), np.array([*parents, child], dtype=np.int64)
        self._known[child, parents] = _score_additions(
            self.codes, self._bits, self._first_bits, self._sizes, members, candidates, self.rule, scores
        )
        return scores

    def subsets(self, chosen: int, free: int, most_cells: int, most_members: int, terms: Floats) -> None:
        """Fills `terms[:, s]` for each set s of nodes, as bits, that is `chosen` plus any of the first `free` nodes.

        A family scores terms[0, family] - terms[0, parents], less terms[1 + regret row, parents] under fNML.
        """
        # Made here, since allocating in a kernel is slow to compile.
        cell_of_row, cells = np.zeros((free + 1, self.rows), dtype=np.uint32), np.ones(free + 1)
        counts, tally = np.zeros(most_cells, dtype=np.int32), np.zeros(_TALLIED, dtype=np.int64)
        _score_subsets(
            self.codes, self._sizes, chosen, most_members, self.rule, terms, cell_of_row, cells, counts, tally
        )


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
def _table_score(counts: Floats, states: int, child: int, rule: Rule) -> float:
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
            score -= regrets[regret_rows[child], int(total + 0.5)]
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
def _score_additions(
    codes: Array, bits: Array, first_bits: Array, sizes: Array, members: Array, candidates: Array, rule: Rule,
    scores: Floats,
) -> float:  # fmt: skip
    """Returns the score of the family `members`, whose last is the child."""
    child, rows, cells, by_bits = members[-1], codes.shape[1], 1, True
    for member in members:
        cells *= sizes[member]
        by_bits = by_bits and cells <= MOST_MASKS and sizes[member] <= _MOST_STATES_AS_BITS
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
        if index >= 0 and cells * states > MOST_CELLS:
            scores[index] = -np.inf
            continue
        counts = np.zeros(cells * states) if index >= 0 else totals
        if by_bits and cells * (states - 1) <= MOST_MASKS and states <= _MOST_STATES_AS_BITS:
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
            whole_counts = np.zeros(len(counts), dtype=np.int32)
            for row in range(rows):
                whole_counts[np.uint64(column[row]) * stride + cell_of_row[row]] += 1
            for cell in range(len(counts)):
                counts[cell] = whole_counts[cell]
        if index >= 0:
            scores[index] = _table_score(counts, sizes[child], child, rule)
    return _table_score(totals, sizes[child], child, rule)


@kernel
def _score_subsets(
    codes: Array, sizes: Array, chosen: int, most_members: int, rule: Rule, terms: Floats,
    cell_of_row: Array, cells: Floats, counts: Array, tally: Array,
) -> None:  # fmt: skip
    """Counting upwards visits each set after the set without its lowest node, whose cells it then splits."""
    penalty, imaginary_cases, regrets, _, weight = rule
    rows, members, free, most_cells = codes.shape[1], _count_bits(chosen), len(cells) - 1, len(counts)
    for node in range(len(sizes)):
        if chosen >> node & 1:
            cells[0] *= sizes[node]
            _split_cells(cell_of_row[0], codes[node], sizes[node], cell_of_row[0])
    for subset in range(1 << free):
        depth, node = _count_bits(subset), _count_bits((subset & -subset) - 1)
        if depth:
            cells[depth] = cells[depth - 1] * sizes[node]
        if cells[depth] > most_cells or members + depth > most_members:
            continue
        here = cell_of_row[depth]
        if depth:
            _split_cells(cell_of_row[depth - 1], codes[node], sizes[node], here)
        for row in range(rows):
            counts[here[row]] += 1
        found = terms[:, chosen | subset]
        for size in range(len(regrets)):
            found[1 + size] = 0.0
        found[0] = -penalty * cells[depth]
        by_row = rows < cells[depth]
        visits = rows if by_row else int(cells[depth])
        # Small counts recur, so they are tallied first and each is scored once.
        for visit in range(visits + _TALLIED):
            if visit < visits:
                cell = np.int64(here[visit]) if by_row else visit
                count, times, counts[cell] = np.int64(counts[cell]), 1, 0
                if count < _TALLIED:
                    tally[count] += 1
                    continue
            else:
                count = np.int64(visit - visits)
                times, tally[count] = tally[count], 0
            if times:
                found[0] += times * _term(count * weight, imaginary_cases / cells[depth])
                for size in range(len(regrets)):
                    found[1 + size] += times * regrets[size, int(count * weight + 0.5)]
