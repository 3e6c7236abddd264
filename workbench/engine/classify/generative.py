"""Trains a classifier as a model of all its columns. EM brings in missing inputs and rows without a label."""

from dataclasses import replace

import numpy as np
from scipy.special import logsumexp

from workbench.arrays import Floats, Integers
from workbench.engine.classify.cases import Cases
from workbench.engine.classify.model import Model
from workbench.engine.classify.numbers import ClassMoments
from workbench.engine.classify.shapes import Shape
from workbench.engine.em import EmOptions, Pass, run_em
from workbench.engine.networks.learning.estimation import estimate_tables, normalised_tables
from workbench.engine.networks.structure import Structure
from workbench.engine.progress import Progress
from workbench.engine.table_cells import Tables

_PSEUDO_COUNT, _WORD_PSEUDO_COUNT, _CASES_OF_NAIVE_PRIOR = 0.5, 0.1, 5.0
_EM = EmOptions(max_iterations=40, tolerance=1e-2)
_FEW_GAPS = 0.1
"""With a smaller share of cells missing, a rough fit counts the families that are whole."""


class GenerativeTraining:
    """The tuning is the weight of a row without a label."""

    def __init__(self, cases: Cases, shape: Shape, vocabulary: Integers, progress: Progress) -> None:
        self._cases, self._shape, self._vocabulary, self._progress = cases, shape, vocabulary, progress
        self.tunings = (0.0, 0.1, 1.0) if cases.labels.min() < 0 and (shape.inputs or len(vocabulary)) else (0.0,)

    def fit(self, tuning: float, roughly: bool = False) -> Model:
        cases = self._cases if tuning else self._cases.labelled()
        structure, codes = (
            self._shape.structure(cases),
            np.vstack([cases.labels, cases.codes[list(self._shape.inputs)]]),
        )
        weights = np.where(cases.labels < 0, tuning, 1.0)
        pseudo_counts = _pseudo_counts(structure, codes)
        is_naive = all(parents == (0,) for parents in structure.parents[1:])
        if not tuning and (is_naive or np.count_nonzero(codes < 0) <= roughly * _FEW_GAPS * codes.size):
            tables = normalised_tables(structure, _counts(structure, codes) + pseudo_counts)
        else:
            counted = weights if tuning else None
            tables = estimate_tables(structure, codes, pseudo_counts, _EM, self._progress, counted).tables
        model = replace(Model.blank(cases.classes, self._shape), tables=tables)
        if not len(self._vocabulary):
            return model
        words = _Words(cases, self._vocabulary, weights, model, self._progress)
        chances = run_em(words, _EM, self._progress.inner()).best.parameters if tuning else words.from_labels()
        return words.added_to(chances)


class CovarianceTraining:
    """Naive Bayes on the other inputs, times a normal density of the numbers. The tuning shrinks its covariances."""

    tunings = (0.6, 0.2, 0.05, 0.01, 0.001)

    def __init__(self, cases: Cases, shape: Shape, vocabulary: Integers, progress: Progress) -> None:
        cases = cases.labelled()
        assert cases.numbers is not None
        self._others = GenerativeTraining(cases, shape, vocabulary, progress).fit(0.0)
        self._moments = ClassMoments(cases.numbers, cases.labels, cases.classes, progress)

    def fit(self, tuning: float, roughly: bool = False) -> Model:
        return replace(self._others, numbers=self._moments.clouds(tuning))


def _counts(structure: Structure, codes: Integers) -> Floats:
    """Of the rows in which each family is whole."""
    return Tables.of(structure.sizes, list(map(structure.family, range(len(codes))))).counts(codes)


def _pseudo_counts(structure: Structure, codes: Integers) -> Floats:
    """A child of the class that has other parents too leans on its naive Bayes table where its own rows are thin."""
    pseudo_counts = np.full(structure.offsets[-1], _PSEUDO_COUNT)
    if leaning := [node for node, parents in enumerate(structure.parents) if len(parents) > 1 and 0 in parents]:
        naive = Structure(structure.sizes, ((), *[(0,)] * (len(codes) - 1)))
        tables = _CASES_OF_NAIVE_PRIOR * normalised_tables(naive, _counts(naive, codes) + _PSEUDO_COUNT)
        for node in leaning:
            own = structure.table(pseudo_counts, node).swapaxes(structure.parents[node].index(0), -2)
            own[...] = naive.table(tables, node)
    return pseudo_counts


class _Words:
    """Each word is present or absent given the class alone. Parameters are its chances, of shape (words, classes)."""

    objective_name = "Log posterior"

    def __init__(self, cases: Cases, vocabulary: Integers, weights: Floats, model: Model, progress: Progress) -> None:
        self._model, self._vocabulary, self._weights = model, vocabulary, weights[:, None]
        self._words, self._known = cases.words[:, vocabulary], cases.labels[:, None] == np.arange(cases.classes)
        self._other_scores = np.where(self._known, 0.0, -np.inf)
        if len(unlabelled := np.flatnonzero(cases.labels < 0)):
            self._other_scores[unlabelled] = model.scores(cases.take(unlabelled), progress)

    def from_labels(self) -> Floats:
        return self._chances(1.0 * self._known)

    def added_to(self, chances: Floats) -> Model:
        absent = np.log1p(-chances)
        return replace(
            self._model, offset=absent.sum(axis=0), words=self._vocabulary, word_weights=np.log(chances) - absent
        )

    def start(self, index: int, random: np.random.Generator) -> Floats:
        return self.from_labels()

    def one_pass(self, parameters: Floats) -> Pass[Floats]:
        model = self.added_to(parameters)
        joint = self._other_scores + model.offset + self._words @ model.word_weights
        totals = logsumexp(joint, axis=1, keepdims=True)
        fit, prior = (
            float((self._weights * totals).sum()),
            _WORD_PSEUDO_COUNT * np.log(parameters * (1 - parameters)).sum(),
        )
        return Pass(parameters, fit + prior, fit, self._chances(self._weights * np.exp(joint - totals)))

    def to_vector(self, parameters: Floats) -> Floats:
        return parameters.ravel()

    def from_vector(self, vector: Floats) -> Floats | None:
        return vector.reshape(len(self._vocabulary), -1) if vector.min() > 0 and vector.max() < 1 else None

    def _chances(self, memberships: Floats) -> Floats:
        return (self._words.T @ memberships + _WORD_PSEUDO_COUNT) / (memberships.sum(axis=0) + 2 * _WORD_PSEUDO_COUNT)
