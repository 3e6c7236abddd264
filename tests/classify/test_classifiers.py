from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import BernoulliNB

from workbench.engine.classify.cases import Cases, stratified_folds
from workbench.engine.classify.discriminative import DiscriminativeTraining, as_tables
from workbench.engine.classify.generative import GenerativeTraining
from workbench.engine.classify.shapes import Dependencies, Shape
from workbench.engine.classify.words import word_matrix
from workbench.engine.progress import Progress

NO_WORDS = np.zeros(0, dtype=np.int64)
NAIVE = Shape((0, 1, 2, 3), ((), (0,), (0,), (0,), (0,)))
TREE = Shape((0, 1, 2, 3), ((), (0,), (0, 1), (2, 0), (0, 2)))
WITH_PARENTS = Shape((0, 1, 2, 3), ((1, 2), (), (), (1, 0, 2), (3, 0)))


def random_cases(rows=300, classes=3, missing=0.15, seed=0):
    random = np.random.default_rng(seed)
    labels, sizes = random.integers(classes, size=rows), (2, 3, 4, 2)
    codes = np.array(
        [np.where(random.random(rows) < 0.5, labels % size, random.integers(size, size=rows)) for size in sizes]
    )
    codes[:3][random.random((3, rows)) < missing] = -1
    return Cases(codes.astype(np.int16), sizes, sparse.csr_array((rows, 0)), labels.astype(np.int16), classes)


def enumerated(structure, tables, codes):
    """P(node 0 | the others) from the whole joint table; -1 is summed out."""
    operands = [
        part for node in range(len(structure.sizes)) for part in (structure.table(tables, node), structure.family(node))
    ]
    joint = np.einsum(*operands, range(len(structure.sizes)))
    picked = (joint[(slice(None), *(slice(None) if code < 0 else code for code in row))] for row in codes.T)
    return softmax(np.log([part.reshape(len(joint), -1).sum(axis=1) for part in picked]), axis=1)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("variance", [0.3, 20.0])
def test_discriminative_naive_bayes_is_scikit_learns_logistic_regression(classes, variance):
    cases = random_cases(classes=classes)
    features = np.hstack([np.eye(size + 1)[column] for column, size in zip(cases.codes, cases.sizes, strict=True)])
    peer = LogisticRegression(C=variance, solver="newton-cg", tol=1e-10).fit(features, cases.labels)
    ours = DiscriminativeTraining(cases, NAIVE, NO_WORDS, Progress()).fit(variance).probabilities(cases, Progress())
    assert ours == pytest.approx(peer.predict_proba(features), abs=1e-5)


@pytest.mark.parametrize("shape", [NAIVE, TREE, WITH_PARENTS])
def test_weights_turned_back_into_tables_keep_their_probabilities(shape):
    cases = random_cases()
    model = DiscriminativeTraining(cases, shape, NO_WORDS, Progress()).fit(2.0)
    structure, tables = as_tables(model, cases)
    assert structure.sizes == (3, 3, 4, 5, 2)
    assert structure.row_totals(tables) == pytest.approx(1)
    codes = cases.codes % np.array(structure.sizes[1:])[:, None]
    assert enumerated(structure, tables, codes) == pytest.approx(model.probabilities(cases, Progress()), abs=1e-12)


@pytest.mark.parametrize("shape", [NAIVE, TREE, WITH_PARENTS])
def test_a_generative_model_sums_missing_inputs_out(shape):
    cases = random_cases(80)
    model = GenerativeTraining(cases, shape, NO_WORDS, Progress()).fit(0.0)
    assert model.probabilities(cases, Progress()) == pytest.approx(
        enumerated(shape.structure(cases), model.tables, cases.codes)
    )


@pytest.mark.parametrize("training", [GenerativeTraining, DiscriminativeTraining])
def test_contributions_add_up_to_the_prediction(training):
    cases = replace(random_cases(), words=sparse.csr_array(1.0 * (np.random.default_rng(1).random((300, 5)) < 0.4)))
    model, row = training(cases, TREE, np.arange(5), Progress()).fit(1.0), cases.take(np.array([7]))
    start, by_input, by_word = model.contributions(row, Progress())
    assert start + by_input.sum(axis=0) + by_word.sum(axis=0) == pytest.approx(model.scores(row, Progress())[0])


def test_the_arcs_that_would_make_a_network_logistic_regression():
    assert NAIVE.arcs_to_equivalence() == TREE.arcs_to_equivalence() == WITH_PARENTS.arcs_to_equivalence() == []
    spouse = Shape((0, 1, 2), ((), (), (0, 1), (1,)))
    assert spouse.arcs_to_equivalence() == [(0, 1)]
    assert spouse.blanket() == Shape((0, 1), ((), (), (0, 1)))
    assert Shape((0, 1, 2), ((), (0,), (0,), (0, 1, 2))).arcs_to_equivalence() == [(1, 2)]


def test_pruning_drops_noise_and_keeps_a_pair_that_only_works_together():
    random = np.random.default_rng(0)
    codes = random.integers(2, size=(4, 1000)).astype(np.int16)
    cases = Cases(codes, (2,) * 4, sparse.csr_array((1000, 0)), codes[1] ^ codes[3], 2)
    shape = Dependencies(cases, 4, Progress()).tree_augmented(0.05)
    assert shape.inputs == (1, 3)
    assert sorted(map(len, shape.parents)) == [0, 1, 2]


def topic_words(rows, random):
    labels = np.arange(rows) % 2
    chances = np.where(np.arange(30) % 2 == labels[:, None], 0.45, 0.15)
    return labels.astype(np.int16), 1.0 * (random.random((rows, 30)) < chances)


def test_words_give_scikit_learns_bernoulli_naive_bayes():
    labels, words = topic_words(100, np.random.default_rng(0))
    cases = Cases(np.zeros((0, 100), dtype=np.int16), (), sparse.csr_array(words), labels, 2)
    ours = GenerativeTraining(cases, Shape(), np.arange(30), Progress()).fit(0.0).probabilities(cases, Progress())
    assert ours == pytest.approx(BernoulliNB(alpha=0.1).fit(words, labels).predict_proba(words))


@pytest.mark.parametrize("as_words", [False, True])
def test_rows_without_a_label_help(as_words):
    labels, words = topic_words(1000, np.random.default_rng(0))
    count = 0 if as_words else 30
    cases = Cases(words.T[:count].astype(np.int16), (2,) * count, sparse.csr_array(words), labels, 2)
    few = replace(cases, labels=np.where(np.arange(1000) < 8, labels, -1).astype(np.int16))
    training = GenerativeTraining(
        few, Shape(tuple(range(count)), ((), *[(0,)] * count)), np.arange(30 - count), Progress()
    )
    alone, helped = (
        np.mean(training.fit(weight).scores(cases, Progress()).argmax(axis=1) != labels) for weight in (0.0, 1.0)
    )
    assert helped < 0.05 < 0.1 < alone


def test_folds_share_out_every_class_evenly():
    labels = np.repeat([0, -1, 1], [70, 9, 30])
    folds = stratified_folds(labels, 10, np.random.default_rng(0))
    assert [np.bincount(labels[folds == fold]).tolist() for fold in range(10)] == [[7, 3]] * 10


def test_words_ignore_case_and_keep_the_length_of_long_numbers():
    matrix, words = word_matrix({"text": ["FREE free £5, call 0800123!", None, "Été"]}, 3, None, Progress())
    assert words == ("free", "£", "5", "call", "(7 digits)", "!", "été")
    assert matrix.sum(axis=1).tolist() == [6, 0, 1]
