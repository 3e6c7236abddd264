import numpy as np
import pytest
from scipy import sparse
from scipy.special import softmax

from workbench.engine.indicators import Indicators
from workbench.engine.networks.learning.expected_counts import ExpectedCounts
from workbench.engine.progress import Progress
from workbench.engine.structure.latent_classes import Answers, LatentClasses


def random_codes(random, variables, rows):
    sizes = tuple(random.integers(2, 5, variables).tolist())
    return np.array([random.integers(-1, size, rows) for size in sizes], dtype=np.int16), sizes


@pytest.mark.parametrize("rows", [30, 4000])
@pytest.mark.parametrize("seed", range(4))
def test_products_equal_those_of_the_matrix_written_out(seed, rows):
    random = np.random.default_rng(seed)
    codes, sizes = random_codes(random, 7, rows)
    tables = [tuple(random.permutation(7)[: random.integers(1, 4)].tolist()) for _ in range(12)]
    words = 1.0 * (random.random((rows, 5)) < 0.2)
    blocks = []
    for members in tables:
        block = np.zeros((rows, *(sizes[member] for member in members)))
        block[(np.arange(rows), *codes[list(members)])] = 1
        blocks.append(block.reshape(rows, -1))
    dense = np.hstack([*blocks, words])
    matrix = Indicators.of(list(codes), sizes, tables, Progress()).beside(sparse.csr_array(words))
    weights, amounts = random.normal(size=(dense.shape[1], 3)), random.normal(size=(3, rows))
    assert (matrix.spread is None) == (rows == 30)
    assert np.allclose(matrix.scores(weights), (dense @ weights).T)
    assert np.allclose(matrix.totals(amounts), dense.T @ amounts.T)


@pytest.mark.parametrize(("variables", "rows"), [(2, 200), (40, 17_000)])
def test_latent_classes_count_as_any_network_does(variables, rows):
    random = np.random.default_rng(variables)
    codes, sizes = random_codes(random, variables, rows)
    model = LatentClasses(Answers(codes, sizes, Progress()), 3, 0.01, Progress())
    tables, with_class = model.start(0, random), np.pad(codes, ((1, 0), (0, 0)), constant_values=-1)
    counts, log_likelihood = ExpectedCounts(model.structure, with_class, np.ones(rows), tables > 0, Progress())(tables)
    found = model.expectation(tables)
    assert np.allclose(found[0], counts) and found[1] == pytest.approx(log_likelihood)
    shares = softmax(model.joint_logs(tables), axis=0) * (codes.max(axis=0) >= 0)
    assert np.allclose(model.counts(shares), counts)
