"""A latent class model: a network in which one hidden node is the only parent of every column."""

import math

import numpy as np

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

    Each row stands for its `weights` cases, or for one. To BIC, a case is `worth` that share of an independent one.
    """

    def __init__(
        self,
        codes: Integers,
        sizes: tuple[int, ...],
        progress: Progress,
        weights: Floats | None = None,
        worth: float = 1.0,
    ) -> None:
        self.sizes = sizes
        self.cases = codes.shape[1] if weights is None else float(weights.sum())
        self.worth = worth
        self.state_counts = state_counts(sizes, codes, weights)
        firsts, self.kind_of_row = distinct_rows(codes, sizes, progress)
        counts = np.bincount(self.kind_of_row, weights)
        kinds, with_missing, tables = (
            codes.take(firsts, axis=1),
            [size + 1 for size in sizes],
            list(zip(range(len(sizes)))),
        )
        answered = counts * (kinds.max(axis=0) >= 0)
        self.blocks = [
            (Indicators.of(list(kinds[:, first:last]), with_missing, tables, progress), answered[first:last])
            for first, last in spans(len(firsts), _ROWS_IN_A_BLOCK)
        ]


class LatentClasses(TableEstimation):
    """The hidden node is node 0. Starts are random, except for the `given_starts`, which are by their number."""

    def __init__(self, answers: Answers, classes: int, pseudo_count: float | None, progress: Progress) -> None:
        self.structure = class_structure(answers.sizes, classes)
        self.given_starts: dict[int, Floats] = {}
        self._answers, self._classes, self._progress = answers, classes, progress
        length = self.structure.offsets[-1]
        # For each state of each column and each class, its place in the flat tables; for "missing", one past their end.
        tables = (self.structure.table(np.arange(length), node).T for node in range(1, len(self.structure.sizes)))
        self._entries = np.vstack([part for table in tables for part in (table, np.full(classes, length))])
        seen = np.arange(len(self.structure.sizes)) > 0
        super().__init__(self.structure, seen, free_beliefs(self.structure, pseudo_count))
        self._take_prior(np.zeros(length), np.concatenate([np.zeros(classes), answers.state_counts]))

    def expectation(self, tables: Floats) -> tuple[Floats, float]:
        logs = _logarithms(tables)

        def of_block(block: tuple[Indicators, Integers]) -> tuple[Floats, Floats, float]:
            cells, weights = block
            shares, log_likelihoods = self._shares(cells, logs)
            shares *= weights
            return cells.totals(shares), shares.sum(axis=1), float((log_likelihoods * weights).sum())

        by_state, by_class, fits = zip(*parallel_map(of_block, self._answers.blocks, self._progress), strict=True)
        counts = np.zeros(len(logs))
        counts[self._entries], counts[: self._classes] = sum(by_state), sum(by_class)
        return counts[:-1], sum(fits)

    def start(self, index: int, random: np.random.Generator) -> Floats:
        return self.given_starts[index] if index in self.given_starts else super().start(index, random)

    def bic(self, log_likelihood: float) -> float:
        parameters = self._classes * (1 + sum(size - 1 for size in self.structure.sizes[1:])) - 1
        worth = self._answers.worth
        return worth * log_likelihood - parameters * math.log(max(2, worth * self._answers.cases)) / 2

    def with_largest_split(self, tables: Floats, random: np.random.Generator) -> Floats:
        """A start made from the tables of a model with one class fewer."""
        fewer = class_structure(self.structure.sizes[1:], self._classes - 1)
        largest = int(tables[: self._classes - 1].argmax())
        split = _of_classes(fewer, tables, np.append(np.arange(self._classes - 1), largest))
        split[[largest, self._classes - 1]] /= 2
        return normalised_tables(self.structure, (split + 1e-3) * random.uniform(0.7, 1.3, len(split)))

    def largest_first(self, tables: Floats, counts: Floats) -> tuple[Floats, Floats]:
        order = np.argsort(-tables[: self._classes], kind="stable")
        return _of_classes(self.structure, tables, order), _of_classes(self.structure, counts, order)

    def memberships(self, tables: Floats) -> Floats:
        """Shape (rows, classes)."""
        shares = np.hstack([self._shares(cells, _logarithms(tables))[0] for cells, _ in self._answers.blocks])
        return shares.T[self._answers.kind_of_row]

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


def _of_classes(structure: Structure, flat: Floats, classes: Integers) -> Floats:
    return np.concatenate([structure.table(flat, node)[classes].ravel() for node in range(len(structure.sizes))])
