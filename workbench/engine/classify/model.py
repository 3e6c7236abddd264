"""A trained classifier's numbers, and its predictions."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.checks import Checked, check_shapes
from workbench.engine.classify.cases import Cases
from workbench.engine.classify.forests import is_forest, log_joints
from workbench.engine.classify.numbers import Clouds, Slopes
from workbench.engine.classify.shapes import Shape
from workbench.engine.networks.learning.row_beliefs import row_beliefs
from workbench.engine.progress import Progress
from workbench.engine.table_cells import Tables

_CLASS_ALONE = Shape()


@dataclass(frozen=True, eq=False)
class Factor:
    """Logistic weights of shape (*states of the `nodes`, classes). Each node has one more state, last, for missing."""

    nodes: tuple[int, ...]
    weights: Floats


@dataclass(frozen=True, eq=False)
class Model(Checked):
    """A class's score adds up `offset`, the weights of the `words` in the row, the `factors` of a discriminative model,
    and the log posterior under the flat `tables` of a generative one, which sums missing inputs out.
    Its `numbers` then have their say. A model that is a network as it stands has only the index of its `given` scores.
    """

    shape: Shape
    offset: Floats
    words: Integers
    word_weights: Floats
    factors: tuple[Factor, ...] = ()
    tables: Floats | None = None
    numbers: Slopes | Clouds | None = None
    given: int | None = None

    @classmethod
    def blank(cls, classes: int, shape: Shape = _CLASS_ALONE) -> "Model":
        return cls(shape, np.zeros(classes), np.zeros(0, dtype=np.int64), np.zeros((0, classes)))

    def check(self) -> None:
        check_shapes(
            (self.offset, "classes"),
            (self.words, "n"),
            (self.word_weights, "n classes"),
            (self.tables, "entries"),
        )

    def scores(self, cases: Cases, progress: Progress) -> Floats:
        """Shape (rows, classes): log probabilities, up to a constant in each row."""
        if self.given is not None and cases.given is not None:
            return cases.given[self.given]
        codes = self._node_codes(cases)
        scores = np.full((len(cases.labels), len(self.offset)), self.offset, dtype=float)
        if len(self.words):
            scores += cases.words[:, self.words] @ self.word_weights
        if self.factors:
            sizes = [1, *(cases.sizes[index] + 1 for index in self.shape.inputs)]
            weights = np.concatenate([factor.weights for factor in self.factors], axis=None).reshape(-1, cases.classes)
            Tables.of(sizes, [factor.nodes for factor in self.factors]).add_weights(codes, weights, scores)
        progress.check()
        if self.tables is not None:
            scores += self._log_posteriors(cases, codes, progress)
        if self.numbers is None or cases.numbers is None:
            return scores
        return self.numbers.added_to(scores, cases.numbers, progress)

    def probabilities(self, cases: Cases, progress: Progress) -> Floats:
        # By class, since numpy is slow along a short last axis.
        scores = self.scores(cases, progress).T.copy()
        odds = np.exp(scores - scores.max(axis=0))
        return (odds / odds.sum(axis=0)).T

    def contributions(self, row: Cases, progress: Progress) -> tuple[Floats, Floats, Floats]:
        """One row's scores in parts that add up: the start, a line for each input and number, and one for each word.

        A generative model's inputs are revealed parents first, and each gets what it then changes.
        """
        codes, parts = self._node_codes(row), np.zeros((len(self.shape.parents), row.classes))
        for factor in self.factors:
            parts[factor.nodes[-1]] += factor.weights[tuple(codes[list(factor.nodes), 0])]
        if self.tables is not None:
            order = [0, *(node for node in self.shape.structure(row).topological_order if node)]
            revealed = np.where(np.argsort(order)[:, None] <= np.arange(len(order)), codes, -1)
            parts[order] = np.diff(self._log_posteriors(row, revealed, progress), axis=0, prepend=0)
        by_word = row.words[:, self.words].toarray().T * self.word_weights
        if self.numbers is not None and row.numbers is not None:
            so_far = self.offset + parts.sum(axis=0, keepdims=True) + by_word.sum(axis=0)
            parts = np.vstack([parts, self.numbers.contributions(so_far, row.numbers, progress)])
        return self.offset + parts[0], parts[1:], by_word

    def standing_alone(self) -> "Model":
        """For cases that hold this model's inputs and words alone."""
        shape = replace(self.shape, inputs=tuple(range(len(self.shape.inputs))))
        return replace(self, shape=shape, words=np.arange(len(self.words)), given=None if self.given is None else 0)

    def _node_codes(self, cases: Cases) -> Integers:
        codes = np.full((1 + len(self.shape.inputs), len(cases.labels)), -1, dtype=np.int16)
        codes[1:] = cases.codes[list(self.shape.inputs)]
        return codes

    def _log_posteriors(self, cases: Cases, codes: Integers, progress: Progress) -> Floats:
        """Up to a constant in each row."""
        assert self.tables is not None
        structure = self.shape.structure(cases)
        if is_forest(structure):
            return log_joints(structure, self.tables, codes)
        beliefs = row_beliefs(structure, self.tables, codes, [0], progress.inner())
        return np.log(np.maximum(beliefs.posteriors[0], 1e-300))
