"""Trains a classifier for P(class | inputs) alone: logistic regression on the entries of the tables that enter it."""

import math
from itertools import pairwise

import numpy as np
from scipy.special import logsumexp

from workbench.arrays import Floats, Integers
from workbench.engine.classify.cases import Cases
from workbench.engine.classify.logistic import LogisticRegression
from workbench.engine.classify.model import Factor, Model
from workbench.engine.classify.numbers import Scaling, Slopes
from workbench.engine.classify.shapes import Shape
from workbench.engine.indicators import Indicators
from workbench.engine.networks.structure import Structure
from workbench.engine.progress import Progress
from workbench.limits import check_memory

_INTERACTION_SHARE = 0.25
_ROUGH = 1e-4
_FINE = 1e-13
_FINE_FOR_MANY_ROWS = 1e-7
"""Relative to the loss. On a large table the last digits are slow, and lie far inside the sampling error."""
_MANY_ROWS = 10_000
_MOST_TO_ROTATE = 300


class DiscriminativeTraining:
    """The tuning is the variance of each weight's Gaussian prior, as scikit-learn's C. The intercept has none.

    A table with several inputs also gets weights for its inputs alone, and its own have a narrower prior. A number's
    weight is for one standard deviation.
    """

    tunings = (0.1, 1.0, 10.0, 100.0)

    def __init__(
        self, cases: Cases, shape: Shape, vocabulary: Integers, progress: Progress, with_numbers: bool = False
    ) -> None:
        cases, self._shape, self._vocabulary, self._progress = cases.labelled(), shape.blanket(), vocabulary, progress
        structure, self._classes = self._shape.structure(cases), cases.classes
        families = [tuple(filter(None, structure.family(node))) for node in (0, *structure.children[0])]
        self._factors = list(
            dict.fromkeys([*((node,) for node in range(1, len(structure.sizes))), *filter(None, families)])
        )
        self._shapes = [tuple(structure.sizes[node] + 1 for node in nodes) for nodes in self._factors]
        self._starts = np.cumsum([0, *map(math.prod, self._shapes)])
        rows = len(cases.labels)
        self._fine = _FINE if rows < _MANY_ROWS else _FINE_FOR_MANY_ROWS
        check_memory(
            24 * (self._starts[-1] * cases.classes + 2 * rows * len(self._factors)),
            "Logistic regression",
            "Leave out some inputs.",
        )
        codes = [cases.labels, *(cases.codes[index] for index in self._shape.inputs)]
        features = Indicators.of(codes, [size + 1 for size in structure.sizes], self._factors, progress)
        if len(vocabulary):
            features = features.beside(cases.words[:, vocabulary])
        shares = [_INTERACTION_SHARE if len(nodes) > 1 else 1.0 for nodes in self._factors]
        self._numbers = _Numbers(cases.numbers) if with_numbers and cases.numbers is not None else None
        numbers = np.zeros((rows, 0)) if self._numbers is None else self._numbers.rotated
        self._shares = np.repeat([*shares, 1.0], [*np.diff(self._starts), len(vocabulary) + numbers.shape[1]])
        self._regression = LogisticRegression(features, numbers, cases.labels, cases.classes)

    def fit(self, tuning: float, roughly: bool = False) -> Model:
        tolerance = _ROUGH if roughly else self._fine
        intercept, weights = self._regression.fit(tuning * self._shares, tolerance, self._progress)
        factors = (
            Factor(nodes, weights[first:last].reshape(*shape, -1))
            for nodes, shape, (first, last) in zip(self._factors, self._shapes, pairwise(self._starts), strict=True)
        )
        after_words = self._starts[-1] + len(self._vocabulary)
        slopes = None
        if self._numbers is not None:
            shift, slopes = self._numbers.slopes(weights[after_words:])
            intercept += shift
        by_word = weights[self._starts[-1] : after_words]
        return Model(self._shape, intercept, self._vocabulary, by_word, tuple(factors), numbers=slopes)


class _Numbers:
    """Standardised, with an indicator for the gaps of each that has any. Turning them to their principal axes leaves
    the prior as it is, and spares the optimiser their correlations."""

    def __init__(self, numbers: Floats) -> None:
        self._scaling = Scaling.of(numbers)
        standard = self._scaling(numbers)
        is_missing = np.isnan(standard)
        self._has_gaps = is_missing.any(axis=1)
        self._missing_shares = is_missing[self._has_gaps].mean(axis=1)
        standard[is_missing] = 0
        inputs = np.vstack([standard, is_missing[self._has_gaps] - self._missing_shares[:, None]])
        self._axes = np.linalg.eigh(inputs @ inputs.T)[1] if len(inputs) <= _MOST_TO_ROTATE else None
        self.rotated = inputs.T if self._axes is None else inputs.T @ self._axes

    def slopes(self, weights: Floats) -> tuple[Floats, Slopes]:
        """With what is to be added to the intercepts."""
        weights = weights if self._axes is None else self._axes @ weights
        count = len(self._scaling.means)
        if_missing = np.zeros(weights[:count].shape)
        if_missing[self._has_gaps] = weights[count:]
        return -self._missing_shares @ weights[count:], Slopes(self._scaling, weights[:count], if_missing)


def as_tables(model: Model, cases: Cases) -> tuple[Structure, Floats]:
    """A network with the model's P(class | inputs), for a shape that is equivalent to logistic regression.

    An input with missing cells among the `cases` gets one more state for them. Children come first: each row is
    normalised, and the logarithm that this removes is added to the table that holds all of the row's parents.
    """
    codes = cases.codes[list(model.shape.inputs)]
    sizes = (
        cases.classes,
        *(cases.sizes[index] + int(column.min() < 0) for index, column in zip(model.shape.inputs, codes, strict=True)),
    )
    structure = Structure(sizes, model.shape.parents)
    logs, enters = np.zeros(structure.offsets[-1]), {0, *structure.children[0]}

    def add(values: Floats, nodes: tuple[int, ...]) -> None:
        owner = next(
            node for node in structure.topological_order if node in enters and set(nodes) <= set(structure.family(node))
        )
        axes = [structure.family(owner).index(node) for node in nodes]
        table = np.moveaxis(structure.table(logs, owner), axes, range(-len(axes), 0))
        table += values[tuple(slice(sizes[node]) for node in nodes)]

    add(model.offset, (0,))
    for factor in model.factors:
        add(factor.weights, (*factor.nodes, 0))
    for node in reversed(structure.topological_order):
        table = structure.table(logs, node)
        if node not in enters:
            table[:] = np.log(np.bincount(codes[node - 1] % sizes[node], minlength=sizes[node]) + 0.5)
        removed = logsumexp(table, axis=-1)
        table -= removed[..., None]
        if node in structure.children[0]:
            add(removed, structure.parents[node])
    return structure, np.exp(logs)
