"""A latent class model: a network in which one hidden node is the only parent of every column."""

from functools import cached_property

import numpy as np
from scipy import sparse

from workbench.arrays import Floats, Integers
from workbench.engine.indicators import Indicators
from workbench.engine.networks.learning.counting import distinct_rows
from workbench.engine.networks.learning.estimation import free_beliefs, normalised_tables
from workbench.engine.networks.learning.leaning import state_counts
from workbench.engine.networks.learning.table_learning import TableEstimation
from workbench.engine.networks.structure import Structure
from workbench.engine.parallel import parallel_map, spans
from workbench.engine.progress import Progress

_ROWS_IN_A_BLOCK = 16_000


class Answers:
    """The distinct rows of `codes`, in blocks, with how often each occurs. A row with no answer counts for nothing.

    Each row stands for its `weights` cases, or for one. With no columns there are no blocks.
    """

    def __init__(
        self, codes: Integers, sizes: tuple[int, ...], progress: Progress, weights: Floats | None = None
    ) -> None:
        self.sizes = sizes
        self.weights = weights
        self.state_counts = np.empty(0)
        self.blocks: list[tuple[Indicators, Floats]] = []
        if not sizes:
            return
        self.state_counts = state_counts(sizes, codes, weights)
        firsts, self.kind_of_row = distinct_rows(codes, sizes, progress)
        kinds = codes.take(firsts, axis=1)
        with_missing = [size + 1 for size in sizes]
        tables = list(zip(range(len(sizes))))
        answered = np.bincount(self.kind_of_row, weights) * (kinds.max(axis=0) >= 0)
        self.blocks = [
            (Indicators.of(list(kinds[:, first:last]), with_missing, tables, progress), answered[first:last])
            for first, last in spans(len(firsts), _ROWS_IN_A_BLOCK)
        ]

    @cached_property
    def by_kind(self) -> sparse.csr_array:
        """Of shape (kinds, rows): each row's weight, under its kind."""
        rows = np.arange(len(self.kind_of_row))
        weights = np.ones(len(rows)) if self.weights is None else self.weights
        return sparse.csr_array((weights, (self.kind_of_row, rows)))


class LatentClasses(TableEstimation):
    """The hidden node is node 0."""

    def __init__(self, answers: Answers, classes: int, pseudo_count: float | None, progress: Progress) -> None:
        self.structure = class_structure(answers.sizes, classes)
        self._answers, self._classes, self._progress = answers, classes, progress
        length = self.structure.offsets[-1]
        # For each state of each column and each class, its place in the flat tables; for "missing", one past their end.
        tables = (self.structure.table(np.arange(length), node).T for node in range(1, len(self.structure.sizes)))
        parts = [part for table in tables for part in (table, np.full(classes, length))]
        self._entries = np.vstack([np.empty((0, classes), dtype=np.int64), *parts])
        # With no columns here, it is numbers that inform the class.
        seen = np.arange(len(self.structure.sizes)) >= bool(answers.sizes)
        super().__init__(self.structure, seen, free_beliefs(self.structure, pseudo_count))
        self._take_prior(np.zeros(length), np.concatenate([np.zeros(classes), answers.state_counts]))

    def expectation(self, tables: Floats) -> tuple[Floats, float]:
        logs = _logarithms(tables)

        def of_block(block: tuple[Indicators, Floats]) -> tuple[Floats, Floats, float]:
            cells, weights = block
            shares, log_likelihoods = self._shares(cells, logs)
            shares *= weights
            return cells.totals(shares), shares.sum(axis=1), float((log_likelihoods * weights).sum())

        by_state, by_class, fits = zip(*parallel_map(of_block, self._answers.blocks, self._progress), strict=True)
        return self._flat(sum(by_state), sum(by_class)), sum(fits)

    def joint_logs(self, tables: Floats) -> Floats:
        """ln P(class, the row's answers), of shape (classes, rows); with no columns, of shape (classes,)."""
        logs = _logarithms(tables)
        if not self._answers.blocks:
            return logs[: self._classes]
        of_kinds = np.hstack([cells.scores(logs[self._entries]) for cells, _ in self._answers.blocks])
        of_kinds += logs[: self._classes, None]
        return of_kinds.take(self._answers.kind_of_row, axis=1)

    def counts(self, shares: Floats) -> Floats:
        """The expected count of every table entry, when the classes have these `shares` (classes, rows)."""
        of_kinds = self._answers.by_kind @ shares.T
        places = spans(len(of_kinds), _ROWS_IN_A_BLOCK)
        blocks = zip(self._answers.blocks, places, strict=True)
        by_state = [cells.totals(of_kinds[first:last].T) for (cells, _), (first, last) in blocks]
        return self._flat(sum(by_state), of_kinds.sum(axis=0))

    def _flat(self, by_state: Floats | int, by_class: Floats | int) -> Floats:
        counts = np.zeros(self.structure.offsets[-1] + 1)
        counts[self._entries] = by_state
        counts[: self._classes] = by_class
        return counts[:-1]

    def with_largest_split(self, tables: Floats, random: np.random.Generator) -> Floats:
        """A start made from the tables of a model with one class fewer."""
        fewer = class_structure(self.structure.sizes[1:], self._classes - 1)
        largest = int(tables[: self._classes - 1].argmax())
        split = of_classes(fewer, tables, np.append(np.arange(self._classes - 1), largest))
        split[[largest, self._classes - 1]] /= 2
        return normalised_tables(self.structure, (split + 1e-3) * random.uniform(0.7, 1.3, len(split)))

    def _shares(self, cells: Indicators, logs: Floats) -> tuple[Floats, Floats]:
        """Each row's probability of each class, in the shape (classes, rows), and its log-likelihood."""
        joint = cells.scores(logs[self._entries])
        joint += logs[: self._classes, None]
        highest = joint.max(axis=0)
        shares = np.exp(np.subtract(joint, highest, out=joint), out=joint)
        sums = shares.sum(axis=0)
        shares /= sums
        return shares, highest + np.log(sums)


def _logarithms(tables: Floats) -> Floats:
    """With a last one of 0, for a missing answer."""
    return np.log(np.append(np.maximum(tables, 1e-300), 1.0))


def class_structure(sizes: tuple[int, ...], classes: int) -> Structure:
    return Structure((classes, *sizes), ((), *[(0,)] * len(sizes)))


def of_classes(structure: Structure, flat: Floats, classes: Integers) -> Floats:
    return np.concatenate([structure.table(flat, node)[classes].ravel() for node in range(len(structure.sizes))])
