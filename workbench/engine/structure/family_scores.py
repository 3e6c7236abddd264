"""BIC, plain or adjusted, BDeu and factorised NML for a node of states and its parents, from complete cases."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.engine.networks.structure import Structure
from workbench.engine.parallel import parallel_map
from workbench.engine.progress import Progress
from workbench.engine.regret import multinomial_regrets
from workbench.engine.structure import counting_kernels as kernels
from workbench.engine.structure.adjustments import Adjustments
from workbench.engine.structure.constraints import Constraints, Graph, Parents
from workbench.engine.structure.counting_kernels import Rule
from workbench.engine.structure.scores import ScoresBySet
from workbench.limits import check_memory

Score = Literal["adjusted", "bic", "bdeu", "fnml"]
_NOBODY = np.zeros(0, dtype=np.int64)
_ROWS_IN_A_PIECE = 20_000_000
_MOST_FREE_NODES = 14


@dataclass(frozen=True, eq=False)
class Criterion:
    """A score, for nodes of these `sizes` and this many `cases`. Only the score `adjusted` has `adjustments`."""

    score: Score
    sizes: tuple[int, ...]
    cases: float
    imaginary_cases: float = 1.0
    adjustments: Adjustments | None = None

    @cached_property
    def rule(self) -> Rule:
        distinct, regret_rows = np.unique(self.sizes, return_inverse=True)
        regrets = np.zeros((0, 0))
        if self.score == "fnml":
            regrets = multinomial_regrets(distinct, np.arange(math.ceil(self.cases) + 2))
        return Rule(
            math.log(self.cases) / 2 if self.score in ("adjusted", "bic") else 0.0,
            float(self.imaginary_cases) if self.score == "bdeu" else 0.0,
            regrets,
            regret_rows.astype(np.int64),
            1.0,
        )

    def of_counts(self, structure: Structure, counts: Floats) -> float:
        """A whole graph's score from the flat counts of its tables. The hurdles are no part of it."""
        total = self.adjustments.of_graph(structure.parents) if self.adjustments else 0.0
        for node, size in enumerate(self.sizes):
            total += kernels.table_score(structure.table(counts, node).ravel(), size, node, self.rule)
        return total

    def beyond_the_rule(self, child: int, parents: Parents) -> float:
        """A family's adjustment, less its hurdles."""
        adjustments = self.adjustments
        return adjustments.of_family(child, parents) - adjustments.hurdle(child, parents) if adjustments else 0.0

    def hurdles(self, graph: Graph) -> float:
        adjustments = self.adjustments
        return sum(adjustments.hurdle(child, parents) for child, parents in enumerate(graph)) if adjustments else 0.0


class FamilyScores:
    """`Scores` less the hurdles. `codes` has shape (nodes, rows), with nothing missing, and each case in it `copies`
    times. A row stands for as many cases as its entry in `weights`."""

    def __init__(self, codes: Integers, criterion: Criterion, weights: Floats | None = None, copies: float = 1) -> None:
        self.nodes, self.rows = codes.shape
        self.work_of_a_set = self.rows
        self._codes = np.ascontiguousarray(codes, dtype=np.int16)
        self._criterion = criterion
        self._rule = criterion.rule._replace(weight=1 / copies)
        self._weights = np.zeros(0) if weights is None else np.ascontiguousarray(weights, dtype=float)
        self._sizes = np.array(criterion.sizes, dtype=np.int64)
        self._mean_size = float(self._sizes.mean())
        as_bits = (self._sizes <= kernels.MOST_STATES_AS_BITS) & (weights is None)
        self._first_bits = np.append(0, np.cumsum(self._sizes * as_bits))
        packed = np.zeros((self._first_bits[-1], -(-self.rows // 64) * 8), dtype=np.uint8)
        for column, first, last in zip(self._codes, self._first_bits, self._first_bits[1:], strict=False):
            in_state = column == np.arange(last - first, dtype=np.int16)[:, None]
            packed[first:last, : -(-self.rows // 8)] = np.packbits(in_state, axis=1)
        self._bits = packed.view(np.uint64)
        self._known: dict[tuple[int, Parents], float] = {}

    def family(self, child: int, parents: Parents) -> float:
        if (child, parents) not in self._known:
            own = self._scored(child, parents, _NOBODY, self._rule)[0]
            self._known[child, parents] = own + self._criterion.beyond_the_rule(child, parents)
        return self._known[child, parents]

    def graph(self, graph: Graph) -> float:
        return sum(self.family(child, parents) for child, parents in enumerate(graph))

    def additions(self, child: int, parents: Parents, candidates: Integers) -> Floats:
        own, scores = self._scored(child, parents, candidates, self._rule)
        self._known[child, parents] = own + self._criterion.beyond_the_rule(child, parents)
        if adjustments := self._criterion.adjustments:
            scores += adjustments.of_additions(child, parents, candidates)
        return scores

    def log_likelihoods(self, child: int, parents: Parents, candidates: Integers = _NOBODY) -> tuple[float, Floats]:
        """The family's own, and with each candidate as one more parent."""
        unpenalised = self._rule._replace(penalty=0.0, imaginary_cases=0.0, regrets=np.zeros((0, 0)))
        return self._scored(child, parents, candidates, unpenalised)

    def work_of_an_addition(self, child: int, parents: Parents) -> float:
        masks = math.prod(self._criterion.sizes[member] for member in (*parents, child)) * (self._mean_size - 1)
        return (kernels.MOST_MASKS if len(self._weights) else min(masks, kernels.MOST_MASKS)) * self.rows / 64

    def by_set(self, constraints: Constraints, progress: Progress) -> ScoresBySet:
        rule = self._rule
        check_memory(8 * (len(rule.regrets) + 1) * 2**self.nodes, "An exact search", "Choose fewer columns.")
        terms = self._subset_terms(constraints, progress)
        adjustments = self._criterion.adjustments

        def scores(child: int, sets: Integers) -> Floats:
            found = terms[0, sets | 1 << child] - terms[0, sets]
            if len(terms) > 1:
                found -= terms[1 + rule.regret_rows[child], sets]
            return found + adjustments.of_sets(child, sets) if adjustments else found

        return scores

    def _scored(self, child: int, parents: Parents, candidates: Integers, rule: Rule) -> tuple[float, Floats]:
        scores = np.empty(len(candidates))
        members = np.array([*parents, child], dtype=np.int64)
        columns = (self._codes, self._bits, self._first_bits, self._sizes)
        return kernels.score_additions(*columns, members, candidates, rule, self._weights, scores), scores

    def _subset_terms(self, constraints: Constraints, progress: Progress) -> Floats:
        """A column for each set of nodes; NaN for the sets that are too large to be a family.

        A family scores terms[0, family] - terms[0, parents], less terms[1 + regret row, parents] under fNML.
        """
        most_cells = max(self._most_cells(child, required) for child, required in enumerate(constraints.required))
        largest_pair = math.prod(sorted(self._criterion.sizes)[-2:])
        room = max(most_cells, min(largest_pair, kernels.MOST_CELLS_OF_A_PAIR))
        terms = np.full((1 + len(self._rule.regrets), 1 << self.nodes), np.nan)
        free = int(np.clip(math.log2(_ROWS_IN_A_PIECE / self.rows), 0, min(self.nodes, _MOST_FREE_NODES)))

        def fill(chosen: int) -> None:
            """The sets that are `chosen` plus any of the first `free` nodes."""
            progress.report(chosen / 2**self.nodes, "Scoring every set of columns")
            if progress.stopping:
                return
            # Made here, since allocating in a kernel is slow to compile.
            kernels.score_subsets(
                self._codes,
                self._sizes,
                chosen,
                constraints.most_parents + 1,
                most_cells,
                self._rule,
                self._weights,
                terms,
                np.zeros((free + 1, self.rows), dtype=np.uint32),
                np.ones(free + 1),
                np.zeros(room, dtype=np.int32),
                np.zeros(room),
                np.zeros(kernels.TALLIED, dtype=np.int64),
            )

        parallel_map(fill, range(0, 1 << self.nodes, 1 << free), progress)
        return terms

    def _most_cells(self, child: int, required: Parents) -> int:
        """Under BIC, a table whose extra penalty exceeds all that parents could explain loses to the required ones."""
        criterion = self._criterion
        size = criterion.sizes[child]
        least = size * math.prod(criterion.sizes[parent] for parent in required)
        useful = math.inf
        if self._rule.penalty:
            useful = least + criterion.cases * math.log(size) / self._rule.penalty * size / max(1, size - 1)
        if criterion.adjustments:
            useful = max(useful, size * criterion.adjustments.most_sparse_rows(child))
        return max(least, int(min(useful, kernels.MOST_CELLS)))
