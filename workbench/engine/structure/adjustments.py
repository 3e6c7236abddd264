"""Where the default score departs from BIC. On a few well-filled columns of independent rows it does not.

BIC charges for every cell of a table, which no dependence repays once the cells outnumber the rows. It takes a
subject's rows for independent cases. And among many columns, some pair clears its penalty by luck.
"""

import math

import numpy as np
from scipy.special import chdtri

from workbench.arrays import Floats, Integers
from workbench.engine.regret import approximate_regret
from workbench.engine.structure.constraints import Graph, Parents
from workbench.engine.structure.pairs import Pairs

_FALSE_ARC_SHARE = 0.05
"""Of the arcs found, and so the chance of any arc at all among columns that are independent."""
_SCANNED_ROWS = 2_000
_SCANNED_CELLS = 2e7
"""Enough to tell roughly how many pairs are plainly related."""
_SPARSE_FEE = 10.0
_SPARSE_FEE_FOR_A_CASE = 0.1
"""In nats. With these, only a strong dependence earns a sparse table, and well-filled ones are left to BIC."""
_FEWEST_CASES_IN_A_ROW = 2
"""On average, for a table to count as sparse rather than empty."""


class Adjustments:
    """`codes` has shape (nodes, rows), with -1 for missing. `likenesses` and `other_nodes` are as for a `Problem`.

    `hurdles[parent, child]` is what an arc must gain, beyond its penalty, to stand out from the luck of so many pairs.
    The searches pay it, but it is no part of a graph's score.
    """

    def __init__(
        self,
        codes: Integers,
        sizes: tuple[int, ...],
        weights: Floats,
        cases: float,
        likenesses: Floats,
        other_nodes: int = 0,
    ) -> None:
        self._all_nodes = len(sizes) + other_nodes
        self._sizes = np.array(sizes, dtype=float)
        self._most_states = max(sizes)
        self._cases = cases
        self._likenesses = likenesses
        self._has_subjects = bool(likenesses.any())
        self._penalty = math.log(cases) / 2
        seen_shares = np.ones(len(sizes))
        if codes.min() < 0:
            seen_shares = np.array([weights[column >= 0].sum() for column in codes]) / weights.sum()
        # The most cases that can show a node together with any other, even if each has a column that repeats it.
        seen_shares = 1 - np.square(1 - seen_shares)
        ranked = np.sort(np.append(seen_shares, 0.0))
        self._seen = np.maximum(1.0, cases * seen_shares * np.where(seen_shares == ranked[-1], ranked[-2], ranked[-1]))
        self._fees = _SPARSE_FEE + _SPARSE_FEE_FOR_A_CASE * self._seen
        self._known: dict[tuple[int, float, float], Floats] = {}
        self.hurdles = self._hurdles(1.0)
        if self.hurdles.any() and len(sizes) > 1:
            # Among many real arcs a few false ones matter less (Benjamini and Hochberg 1995).
            self.hurdles = self._hurdles(1 + self._plainly_related(codes, sizes, weights))
        self._has_hurdles = [bool(any_one) for any_one in np.count_nonzero(self.hurdles, axis=0)]

    def of_family(self, child: int, parents: Parents) -> float:
        """What is added to its BIC."""
        if not parents or self._is_plain(child, self._rows(parents)):
            return 0.0
        return float(self._with_each_node(child, parents[:-1])[parents[-1]])

    def of_graph(self, graph: Graph) -> float:
        return sum(self.of_family(child, parents) for child, parents in enumerate(graph))

    def hurdle(self, child: int, parents: Parents) -> float:
        return float(sum(self.hurdles[parent, child] for parent in parents)) if self._has_hurdles[child] else 0.0

    def of_additions(self, child: int, parents: Parents, candidates: Integers) -> Floats | float:
        """With each candidate as one more parent, less the hurdles."""
        found: Floats | float = 0.0
        if not self._is_plain(child, self._rows(parents) * self._most_states):
            found = self._with_each_node(child, parents)[candidates]
        if self._has_hurdles[child]:
            found = found - self.hurdles[child, candidates] - self.hurdle(child, parents)
        return found

    def of_sets(self, child: int, sets: Integers) -> Floats:
        """For sets of parents that are held as bits, less the hurdles."""
        rows = np.ones(1)
        likenesses = np.zeros(1)
        hurdles = np.zeros(1)
        for node, size in enumerate(self._sizes):
            rows = np.append(rows, rows * size)
            likenesses = np.append(likenesses, np.maximum(likenesses, self._likenesses[node]))
            hurdles = np.append(hurdles, hurdles + self.hurdles[node, child])
        rows = rows[sets]
        found = -hurdles[sets]
        # Only these can be sparse, and most sets are far larger.
        matter = rows <= (math.inf if self._has_subjects else self._cases)
        found[matter] += self._of(child, rows[matter], likenesses[sets][matter])
        return found

    def penalty_of_a_parameter(self, child: int, likenesses: Floats | float) -> Floats | float:
        """Under parents whose highest likeness is each of these."""
        if not self._has_subjects:
            return self._penalty
        design_effects = 1 + self._likenesses[child] * np.asarray(likenesses)
        return design_effects * self._penalties(design_effects)

    def most_sparse_rows(self, child: int) -> float:
        """A table with more rows pays BIC's full penalty."""
        return float(self._seen[child]) / _FEWEST_CASES_IN_A_ROW

    def _rows(self, parents: Parents) -> float:
        return float(math.prod(self._sizes[parent] for parent in parents))

    def _with_each_node(self, child: int, parents: Parents) -> Floats:
        """As one more parent. Many sets of parents have the same answer."""
        rows = self._rows(parents)
        likeness = max((self._likenesses[parent] for parent in parents), default=0.0) if self._has_subjects else 0.0
        key = (child, rows, likeness)
        if key not in self._known:
            self._known[key] = self._of(child, rows * self._sizes, np.maximum(self._likenesses, likeness))
        return self._known[key]

    def _is_plain(self, child: int, rows: float) -> bool:
        return not self._has_subjects and self._penalty * (self._sizes[child] - 1) * (rows - 1) <= self._fees[child]

    def _of(self, child: int, rows: Floats, likenesses: Floats) -> Floats:
        """A sparse table pays a fee and the regret of its rows, as if the cases were spread evenly over them."""
        states = self._sizes[child]
        seen = self._seen[child]
        parameters = (states - 1) * (rows - 1)
        design_effects = 1 + self._likenesses[child] * likenesses
        sparse = rows * approximate_regret(seen / rows, states) - approximate_regret(seen, states) + self._fees[child]
        sparse = np.where(rows <= self.most_sparse_rows(child), sparse, np.inf)
        return self._penalty * parameters - design_effects * np.minimum(
            self._penalties(design_effects) * parameters, sparse
        )

    def _penalties(self, design_effects: Floats) -> Floats:
        """BIC's for one parameter, by the number of independent cases that the rows are worth."""
        return np.log(np.maximum(self._cases / design_effects, min(self._cases, math.e))) / 2

    def _plainly_related(self, codes: Integers, sizes: tuple[int, ...], weights: Floats) -> float:
        """About how many pairs clear the highest hurdles, up to one for each node."""
        nodes = len(sizes)
        rows = slice(None, None, math.ceil(len(weights) / _SCANNED_ROWS))
        pairs = Pairs(codes[:, rows], sizes, weights[rows])
        scanned = np.arange(0, nodes - 1, math.ceil(nodes**2 / 2 * len(weights[rows]) / _SCANNED_CELLS))
        found = 0
        for node in scanned.tolist():
            design_effects = 1 + self._likenesses[node] * self._likenesses
            penalties = design_effects * self._penalty * (sizes[node] - 1) * (self._sizes - 1)
            found += int(np.count_nonzero(pairs.informations(node) > penalties + self.hurdles[node]))
            if found >= nodes:
                break
        return min(nodes, found * math.comb(nodes, 2) / float((nodes - 1 - scanned).sum()))

    def _hurdles(self, arcs: float) -> Floats:
        """If about so many arcs are found."""
        nodes = self._all_nodes
        distinct, kinds = np.unique(self._sizes - 1, return_inverse=True)
        freedoms = np.outer(distinct, distinct)
        lucky = (
            chdtri(np.maximum(freedoms, 1), _FALSE_ARC_SHARE * arcs / max(1, math.comb(nodes, 2))) / 2 * (freedoms > 0)
        )
        pairs = np.ix_(kinds, kinds)
        design_effects = 1 + np.outer(self._likenesses, self._likenesses) if self._has_subjects else np.ones(1)
        return design_effects * np.maximum(0, lucky[pairs] - self._penalties(design_effects) * freedoms[pairs])
