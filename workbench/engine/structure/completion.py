"""Cases whose missing cells are drawn from a network, and what changing its families would do for the observed cells.

Scored as if they were complete, drawn cells favour the graph that they came from: an arc that is absent gains only the
observed share of its worth. So the copies of each row are instead reweighted by the ratio of the new tables to the old.
Their mean weight says how much likelier the row's observed cells have become, and the new tables are fitted to that.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import reduce

import numpy as np

from workbench.arrays import Array, Flags, Floats, Integers
from workbench.engine.networks.learning.counting import table_entries
from workbench.engine.networks.learning.gap_draws import draw_missing
from workbench.engine.networks.structure import Structure, normalised
from workbench.engine.progress import Progress
from workbench.engine.structure.constraints import Graph, Parents
from workbench.engine.structure.family_scores import FamilyScores
from workbench.engine.structure.problem import ROUGH_PSEUDO_COUNT, Judged, Problem
from workbench.engine.structure.reweighting import family_entries, fit_reweighted

_COPIES_OF_A_CASE = 16
"""Their noise then tells about as much as a sixteenth of the rows, spread over the cells that are all missing."""
_MOST_COPIES = 512
_MOST_DRAWS = 2e7


@dataclass(frozen=True, eq=False)
class Refit:
    """New parents and flat tables for one or two nodes.

    `log_ratios` has the rise in the log-likelihood of each of the `rows` that they bear on, and `fit_gain` the whole
    rise. `charge` is the rise in the penalty.
    """

    families: Mapping[int, Parents]
    tables: Mapping[int, Floats]
    rows: Integers
    log_ratios: Floats
    fit_gain: float
    charge: float

    def gain(self, strictness: float = 1.0) -> float:
        """In merit, if only that share of the charge is paid."""
        return self.fit_gain - strictness * self.charge


def copies_for(problem: Problem) -> int:
    """A row that stands for many cases needs more, and a large table can afford fewer."""
    wanted = min(_COPIES_OF_A_CASE * max(1.0, problem.row_weights.mean()), _MOST_COPIES)
    return max(1, int(min(wanted, _MOST_DRAWS / problem.codes.size)))


class Completion:
    """`codes` has shape (nodes, rows × copies), with the copies of a row side by side, and `scores` are theirs."""

    def __init__(self, problem: Problem, judged: Judged, random: np.random.Generator, progress: Progress) -> None:
        copies = copies_for(problem)
        structure = Structure(problem.sizes, judged.graph)
        self._problem = problem
        self._sizes = np.array(problem.sizes)
        self._drawn = draw_missing(structure, judged.fitted.tables, problem.codes, copies, random, progress)
        self.copies = copies
        self.codes = self._drawn.reshape(len(problem.sizes), -1)
        self._weights = None if problem.weights is None else np.repeat(problem.weights, copies)
        self.scores = FamilyScores(self.codes, problem.criterion, self._weights, copies)
        self.graph = list(judged.graph)
        self._tables = [structure.table(judged.fitted.tables, node).ravel() for node in range(len(self.graph))]
        self._shares = np.full((problem.rows, copies), 1 / copies)
        self._is_informed = self._informed()
        self._penalties: dict[tuple[int, Parents], float] = {}

    def discounted_scores(self, copies: int, worth: float) -> FamilyScores:
        """Of the first few copies, in which a row counts for `worth` of a case."""
        copies = min(copies, self.copies)
        weights = None if self._weights is None else np.repeat(self._problem.row_weights, copies)
        codes = self._drawn[..., :copies].reshape(len(self._drawn), -1)
        return FamilyScores(codes, self._problem.criterion, weights, copies / worth)

    def start_for(self, graph: Graph) -> Floats:
        """Flat tables: the present ones where the family is the same, and otherwise counted from the copies."""
        structure = Structure(self._problem.sizes, graph)
        tables = list(self._tables)
        for node, parents in enumerate(graph):
            if parents != self.graph[node]:
                cells = math.prod(structure.shape(node))
                counts = np.bincount(table_entries(structure, node, self.codes), self._weights, cells) / self.copies
                tables[node] = normalised(counts.reshape(-1, structure.sizes[node]) + ROUGH_PSEUDO_COUNT).ravel()
        return np.concatenate(tables)

    def penalty(self, child: int, parents: Parents) -> float:
        """What the score charges for the family, with its hurdles."""
        if (child, parents) not in self._penalties:
            log_likelihood = self.scores.log_likelihoods(child, parents)[0]
            self._penalties[child, parents] = log_likelihood - self.scores.family(child, parents)
        return self._penalties[child, parents]

    def refit(self, families: Mapping[int, Parents]) -> Refit:
        """The gain includes what refitting the present families to these copies would bring."""
        # A node with no observed descendant in a row changes nothing there, and its draws would only add noise.
        rows = np.flatnonzero(self._is_informed[list(families)].any(axis=0))
        weights = self._problem.row_weights[rows]
        bounds = np.cumsum([0, *(self._sizes[[*parents, child]].prod() for child, parents in families.items())])
        entries = [
            self._entries(child, families[child], rows, first)
            for child, first in zip(families, bounds[:-1], strict=True)
        ]
        copies = (entries, self._shares[rows], self._chances(families, rows))
        tables, log_ratios = fit_reweighted(*copies, weights, bounds, self._sizes[list(families)], ROUGH_PSEUDO_COUNT)
        charged = sum(
            self.penalty(child, new) - self.penalty(child, self.graph[child]) for child, new in families.items()
        )
        by_child = dict(zip(families, np.split(tables, bounds[1:-1]), strict=True))
        return Refit(families, by_child, rows, log_ratios, float((log_ratios * weights).sum()), charged)

    def accept(self, refit: Refit) -> None:
        """The copies are reweighted, so that later changes are judged given this one."""
        shares = self._shares[refit.rows] / self._chances(refit.families, refit.rows)
        for child, parents in refit.families.items():
            self.graph[child] = parents
            self._tables[child] = refit.tables[child]
        for child, parents in refit.families.items():
            self._inform(parents, self._is_informed[child])
        self._shares[refit.rows] = normalised(shares * self._chances(refit.families, refit.rows))

    def _chances(self, nodes: Iterable[int], rows: Integers) -> Floats:
        """Of these nodes' states in each copy, under their present tables."""
        chances = (self._tables[node].take(self._entries(node, self.graph[node], rows)) for node in nodes)
        return reduce(np.multiply, chances)

    def _entries(self, child: int, parents: Parents, rows: Integers, first: int = 0) -> Array:
        return family_entries(self._drawn, np.array([*parents, child]), self._sizes, rows, int(first))

    def _informed(self) -> Flags:
        """For each node, the rows in which it or a descendant is observed."""
        is_informed = self._problem.codes >= 0
        for node in reversed(Structure(self._problem.sizes, tuple(self.graph)).topological_order):
            is_informed[list(self.graph[node])] |= is_informed[node]
        return is_informed

    def _inform(self, nodes: Parents, rows: Flags) -> None:
        waiting = list(nodes)
        while waiting:
            node = waiting.pop()
            if (rows & ~self._is_informed[node]).any():
                self._is_informed[node] |= rows
                waiting += self.graph[node]
