"""A trained classifier's numbers, and its predictions."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from workbench.arrays import Floats, Integers
from workbench.checks import Checked, check_shapes
from workbench.engine.classify.cases import Cases
from workbench.engine.classify.shapes import Shape
from workbench.engine.networks.learning.row_beliefs import row_beliefs
from workbench.engine.progress import Progress


@dataclass(frozen=True, eq=False)
class Factor:
    """Logistic weights of shape (*states of the `nodes`, classes). Each node has one more state, last, for missing."""

    nodes: tuple[int, ...]
    weights: Floats


@dataclass(frozen=True, eq=False)
class Model(Checked):
    """A class's score adds up `offset`, the weights of the `words` in the row, the `factors` of a discriminative model,
    and the log posterior under the flat `tables` of a generative one, which sums missing inputs out.
    """

    shape: Shape
    offset: Floats
    words: Integers
    word_weights: Floats
    factors: tuple[Factor, ...] = ()
    tables: Floats | None = None

    def check(self) -> None:
        check_shapes(
            (self.offset, "classes"),
            (self.words, "n"),
            (self.word_weights, "n classes"),
            (self.tables, "entries"),
        )

    def scores(self, cases: Cases, progress: Progress) -> Floats:
        """Shape (rows, classes): log probabilities, up to a constant in each row."""
        codes = self._node_codes(cases)
        scores = self.offset + cases.words[:, self.words] @ self.word_weights
        for factor in self.factors:
            progress.check()
            scores += factor.weights[tuple(codes[list(factor.nodes)])]
        return scores if self.tables is None else scores + self._log_posteriors(cases, codes, progress)

    def probabilities(self, cases: Cases, progress: Progress) -> Floats:
        return softmax(self.scores(cases, progress), axis=1)

    def contributions(self, row: Cases, progress: Progress) -> tuple[Floats, Floats, Floats]:
        """One row's scores in parts that add up: the start, a line for each input, and one for each word.

        A generative model's inputs are revealed parents first, and each gets what it then changes.
        """
        codes, parts = self._node_codes(row), np.zeros((len(self.shape.parents), row.classes))
        for factor in self.factors:
            parts[factor.nodes[-1]] += factor.weights[tuple(codes[list(factor.nodes), 0])]
        if self.tables is not None:
            order = [0, *(node for node in self.shape.structure(row).topological_order if node)]
            revealed = np.where(np.argsort(order)[:, None] <= np.arange(len(order)), codes, -1)
            parts[order] = np.diff(self._log_posteriors(row, revealed, progress), axis=0, prepend=0)
        return self.offset + parts[0], parts[1:], row.words[:, self.words].toarray().T * self.word_weights

    def standing_alone(self) -> "Model":
        """For cases that hold this model's inputs and words alone."""
        shape = replace(self.shape, inputs=tuple(range(len(self.shape.inputs))))
        return replace(self, shape=shape, words=np.arange(len(self.words)))

    def _node_codes(self, cases: Cases) -> Integers:
        return np.pad(cases.codes[list(self.shape.inputs)], ((1, 0), (0, 0)), constant_values=-1)

    def _log_posteriors(self, cases: Cases, codes: Integers, progress: Progress) -> Floats:
        assert self.tables is not None
        beliefs = row_beliefs(self.shape.structure(cases), self.tables, codes, [0], progress.inner())
        return np.log(np.maximum(beliefs.posteriors[0], 1e-300))
