"""A classifier's graph: which inputs it keeps, how they are joined, and whether that is logistic regression."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from graphlib import TopologicalSorter
from itertools import combinations

import numpy as np
from scipy.special import chdtrc, xlogy

from workbench.arrays import Flags, Floats, Integers
from workbench.checks import Checked, check_indices
from workbench.engine.classify.cases import Cases
from workbench.engine.classify.forests import best_forest, pair_information
from workbench.engine.networks.structure import Structure
from workbench.engine.progress import Progress
from workbench.engine.table_cells import Tables

STRICT, LENIENT, NO_PRUNING = 0.05, 0.25, 2.0
"""The p-values below which an input is kept."""
_MOST_PAIRED_STATES, _ROWS_AT_ONCE = 800, 4096


@dataclass(frozen=True)
class Shape(Checked):
    """Node 0 is the class, and node i is the input `inputs[i - 1]`."""

    inputs: tuple[int, ...] = ()
    parents: tuple[tuple[int, ...], ...] = ((),)

    def check(self) -> None:
        for parents in self.parents:
            check_indices(parents, len(self.inputs) + 1)

    def structure(self, cases: Cases) -> Structure:
        return Structure((cases.classes, *(cases.sizes[index] for index in self.inputs)), self.parents)

    def blanket(self) -> "Shape":
        """Only what enters P(class | inputs): the class's table, its children's, and their parents as roots."""
        tables = [node for node, parents in enumerate(self.parents) if node == 0 or 0 in parents]
        kept = sorted({*tables, *(parent for node in tables for parent in self.parents[node])})
        parents = (tuple(map(kept.index, self.parents[node])) if node in tables else () for node in kept)
        return Shape(tuple(self.inputs[node - 1] for node in kept[1:]), tuple(parents))

    def arcs_to_equivalence(self) -> list[tuple[int, int]]:
        """Arcs to add so that the network holds the same classifiers as logistic regression on its families.

        It does once every two parents of a child of the class are adjacent, the class's own parents counting as such.
        """
        parents, added = [set(family) for family in self.parents], []
        rank = {node: place for place, node in enumerate(TopologicalSorter(dict(enumerate(parents))).static_order())}
        for child in sorted(rank, key=rank.__getitem__, reverse=True):
            for earlier, later in (
                combinations(sorted(parents[child], key=rank.__getitem__), 2) if 0 in parents[child] else ()
            ):
                if earlier not in parents[later] and not {earlier, later} <= parents[0]:
                    parents[later].add(earlier)
                    added.append((earlier, later))
        return added


class Dependencies:
    """What the first `inputs` inputs say about the class, alone and in pairs, over the labelled rows."""

    def __init__(self, cases: Cases, inputs: int, progress: Progress) -> None:
        self._cases, self._inputs, self._progress = cases.labelled(), inputs, progress

    def naive(self, level: float, but: Collection[int] = ()) -> Shape:
        kept = [index for index in np.flatnonzero(self._useful(level)).tolist() if index not in but]
        return Shape(tuple(kept), ((), *[(0,)] * len(kept)))

    def tree_augmented(self, level: float) -> Shape:
        """Chow and Liu's forest on the dependence left within the classes, without the arcs that AIC rejects."""
        kept, (paired, worth, _) = self.naive(level).inputs, self._pairs
        node_of = {index: node for node, index in enumerate(kept, 1)}
        joinable = self._useful(level)[paired]
        members, worth = paired[joinable].tolist(), worth[np.ix_(joinable, joinable)]
        parents: list[tuple[int, ...]] = [(), *[(0,)] * len(kept)]
        for member, above in enumerate(best_forest(worth).tolist()):
            if above >= 0:
                parents[node_of[members[member]]] = (0, node_of[members[above]])
        return Shape(kept, tuple(parents))

    def _useful(self, level: float) -> Flags:
        useful = self._chances_alone < level
        if not useful.all():
            paired, _, chances = self._pairs
            useful[paired] |= (chances < STRICT / len(paired)).any(axis=1) if len(paired) else False
        return useful

    @cached_property
    def _chances_alone(self) -> Floats:
        """The G-test's p-value for each input against the class, with missing as a state."""
        cases = self._cases
        inputs = self._inputs
        if not inputs:
            return np.ones(0)
        tables = Tables.of(
            [*(size + 1 for size in cases.sizes[:inputs]), cases.classes], [(index, inputs) for index in range(inputs)]
        )
        counts = tables.counts(np.vstack([cases.codes[:inputs], cases.labels]), missing_is_a_state=True)
        counts = counts.reshape(-1, cases.classes)
        starts = tables.starts[:-1] // cases.classes
        by_state = counts.sum(axis=1)
        by_class = np.bincount(cases.labels)
        information = np.add.reduceat(_x_log_x(counts).sum(axis=1) - _x_log_x(by_state), starts)
        information += _x_log_x(by_class.sum()) - _x_log_x(by_class).sum()
        freedom = (np.add.reduceat(np.sign(by_state), starts) - 1) * (np.count_nonzero(by_class) - 1)
        return np.where(freedom > 0, chdtrc(np.maximum(freedom, 1), np.maximum(2 * information, 0)), 1.0)

    @cached_property
    def _pairs(self) -> tuple[Integers, Floats, Floats]:
        """The inputs that are paired, most telling first; the worth of an arc between two; and the p-value of their
        saying more about the class together than apart. A pair is counted over the rows that have both.
        """
        cases, ranked = self._cases, np.argsort(self._chances_alone, kind="stable")
        sizes = np.array(cases.sizes, dtype=np.intp)[ranked]
        fits = np.cumsum(sizes * (small := sizes <= _MOST_PAIRED_STATES // 8)) <= _MOST_PAIRED_STATES
        paired, sizes = ranked[small & fits], sizes[small & fits]
        if len(paired) < 2:
            return paired[:0], np.zeros((0, 0)), np.zeros((0, 0))
        starts, total = np.cumsum(sizes) - sizes, int(sizes.sum())
        owners, states = np.repeat(paired, sizes), (np.arange(total) - np.repeat(starts, sizes)).astype(np.int16)
        pooled, within = np.zeros((total, total)), np.zeros((2, len(paired), len(paired)))
        for label in range(cases.classes):
            rows, counts = np.flatnonzero(cases.labels == label), np.zeros((total, total))
            for first in range(0, len(rows), _ROWS_AT_ONCE):
                self._progress.check()
                ones = (
                    cases.codes.take(rows[first : first + _ROWS_AT_ONCE], axis=1)[owners] == states[:, None]
                ).astype(np.float32)
                counts += ones @ ones.T
            pooled += counts
            within += pair_information(counts, starts)
        together, freedom = within - pair_information(pooled, starts)
        chances = np.where(freedom > 0, chdtrc(np.maximum(freedom, 1), np.maximum(2 * together, 0)), 1.0)
        np.fill_diagonal(chances, 1.0)
        return paired, within[0] - within[1], chances


def _x_log_x(counts: Floats | Integers) -> Floats:
    return xlogy(counts, counts)
