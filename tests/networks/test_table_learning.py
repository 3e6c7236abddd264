"""Network EM against enumeration of every completion of every row."""

from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.engine import parallel
from workbench.engine.em import EmOptions, run_em
from workbench.engine.networks.learning import batches, expected_counts
from workbench.engine.networks.learning.expected_counts import ExpectedCounts
from workbench.engine.networks.learning.table_learning import TableBeliefs, TableLearning
from workbench.engine.networks.sampling import sample_cases
from workbench.engine.networks.structure import Structure
from workbench.engine.progress import Progress
from workbench.limits import OverBudgetError

seeds = st.integers(0, 10**6)


def random_problem(seed, zeros=0.0, rows=25):
    random = np.random.default_rng(seed)
    count = int(random.integers(1, 7))
    order = random.permutation(count).tolist()
    parents = {node: [other for other in order[:place] if random.random() < 0.5] for place, node in enumerate(order)}
    sizes = tuple(random.choice([1, 2, 2, 3], count).tolist())
    structure = Structure(sizes, tuple(tuple(parents[node]) for node in range(count)))
    masses = random.random(structure.offsets[-1]) * (random.random(structure.offsets[-1]) >= zeros)
    masses[structure.row_totals(masses) == 0] = 1
    codes = np.array([random.integers(size, size=rows) for size in sizes], dtype=np.int16)
    codes[random.random(codes.shape) < random.choice([0, 0.3, 0.6, 1], (count, 1))] = -1
    return structure, masses / structure.row_totals(masses), codes, random.random(rows) + 0.1


def enumerated(structure, tables, codes, weights):
    """Expected counts, and each row's probability. A node counts only where it or a descendant is observed."""
    worlds = np.array(list(product(*map(range, structure.sizes))))
    entries = np.column_stack(
        [
            structure.offsets[node] + np.ravel_multi_index(worlds[:, structure.family(node)].T, structure.shape(node))
            for node in range(len(codes))
        ]
    )
    counts, probabilities = np.zeros(len(tables)), []
    for row, weight in zip(codes.T, weights, strict=True):
        joint = tables[entries].prod(axis=1) * ((worlds == row) | (row < 0)).all(axis=1)
        probabilities.append(joint.sum())
        informed = row >= 0
        for node in reversed(structure.topological_order):
            informed[[parent for parent in structure.parents[node] if structure.sizes[parent] > 1]] |= informed[node]
        if joint.any():
            np.add.at(counts, entries[:, informed], weight * joint[:, None] / joint.sum())
    return counts, np.array(probabilities)


def learning(structure, tables, codes, weights, pseudo_count):
    prior = TableBeliefs(tables, np.full(len(tables), pseudo_count), tables > 0, np.zeros(len(codes), bool), True)
    return TableLearning(structure, codes, weights, prior, Progress())


@given(seeds, st.sampled_from([0.0, 0.3]), st.sampled_from([1e8, 300]))
def test_the_e_step_equals_enumeration(seed, zeros, most_bytes):
    structure, tables, codes, weights = random_problem(seed, zeros)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(batches, "_MOST_BYTES_FOR_A_GAP", most_bytes)
        e_step = ExpectedCounts(structure, codes, weights, tables > 0, Progress())
    counts, log_likelihood = e_step(tables)
    true_counts, probabilities = enumerated(structure, tables, codes, weights)
    possible = probabilities > 0
    assert (e_step.impossible_rows == ~possible).all()
    assert counts == pytest.approx(true_counts, abs=1e-11)
    assert log_likelihood == pytest.approx(weights[possible] @ np.log(probabilities[possible]), abs=1e-10)


@given(seeds, st.sampled_from([0.0, 0.5]), st.sampled_from([0.0, 0.2]))
def test_the_objective_never_falls_and_zeros_stay_zero(seed, pseudo_count, zeros):
    structure, tables, codes, weights = random_problem(seed, zeros)
    fit = run_em(learning(structure, tables, codes, weights, pseudo_count), EmOptions(2, 40, 0.0, seed), Progress())
    for start in fit.history.starts:
        assert start.iterations == 40
        assert np.diff(start.trace).min() > -1e-10
    fitted = fit.best.parameters
    assert not fitted[tables == 0].any()
    assert structure.row_totals(fitted) == pytest.approx(1)
    possible = enumerated(structure, tables, codes, weights)[1] > 0
    probabilities = enumerated(structure, fitted, codes, weights)[1]
    assert fit.best.log_likelihood == pytest.approx(weights[possible] @ np.log(probabilities[possible]), abs=1e-9)


def test_a_thousand_findings_for_and_against_a_hidden_node_do_not_underflow():
    structure = Structure((2,) * 1001, ((), *[(0,)] * 1000))
    tables = np.array([0.3, 0.7, *[0.9, 0.1, 0.1, 0.9] * 1000])
    codes = np.array([[-1], *[[0]] * 500, *[[1]] * 500], dtype=np.int16)
    counts, log_likelihood = ExpectedCounts(structure, codes, np.ones(1), tables > 0, Progress())(tables)
    assert counts[:2] == pytest.approx([0.3, 0.7])
    assert log_likelihood == pytest.approx(500 * np.log(0.09))


def test_a_long_hidden_chain_does_not_underflow():
    length = 600
    structure = Structure((2,) * 2 * length, ((), *((node,) for node in [*range(length - 1), *range(length)])))
    tables = np.array([0.5, 0.5, *[0.5] * 4 * (length - 1), *[0.1, 0.9] * 2 * length])
    codes = np.repeat([[-1], [0]], length, axis=0).astype(np.int16)
    _, log_likelihood = ExpectedCounts(structure, codes, np.ones(1), tables > 0, Progress())(tables)
    assert log_likelihood == pytest.approx(length * np.log(0.1))


def test_uniform_tables_do_not_trap_a_hidden_node():
    structure = Structure((2,) * 4, ((), (0,), (0,), (0,)))
    codes = np.array([[-1] * 40, *[[0, 1] * 20] * 3], dtype=np.int16)
    fit = run_em(learning(structure, np.full(14, 0.5), codes, np.ones(40), 0.0), EmOptions(), Progress())
    assert fit.best.log_likelihood == pytest.approx(40 * np.log(0.5), abs=1e-6)


def test_the_result_does_not_depend_on_the_number_of_cores(monkeypatch):
    monkeypatch.setattr(expected_counts, "_CELLS_IN_A_BLOCK", 500)
    problem = next(p for seed in range(99) if (p := random_problem(seed, rows=900))[0].offsets[-1] > 60)
    fits = []
    for cores in (1, 5):
        with ThreadPoolExecutor(cores, initializer=lambda: setattr(parallel._this_thread, "in_pool", True)) as pool:
            monkeypatch.setattr(parallel, "_pool", lambda pool=pool: pool)
            monkeypatch.setattr(expected_counts, "cores", lambda cores=cores: cores)
            fits.append(run_em(learning(*problem, 1.0), EmOptions(2, 10, 0.0), Progress()).best.parameters)
    assert (fits[0] == fits[1]).all()


def test_a_gap_beyond_the_memory_budget_is_refused():
    pairs = [(first, second) for first in range(45) for second in range(first)]
    structure = Structure((2,) * (45 + len(pairs)), (*[()] * 45, *pairs))
    codes = np.repeat([[-1], [0]], [45, len(pairs)], axis=0).astype(np.int16)
    tables = np.full(structure.offsets[-1], 0.5)
    with pytest.raises(OverBudgetError, match="memory"):
        ExpectedCounts(structure, codes, np.ones(1), tables > 0, Progress())(tables)


def test_the_solver_and_the_junction_tree_agree_on_a_grid(monkeypatch):
    side = 11
    parents = [(node - side,) * (node >= side) + (node - 1,) * (node % side > 0) for node in range(side**2)]
    structure = Structure((2,) * side**2, tuple(parents))
    masses = np.random.default_rng(0).random(structure.offsets[-1])
    tables = masses / structure.row_totals(masses)
    codes = sample_cases(structure, tables, 6, 0.85, 0, Progress())
    answers = []
    for most_bytes in (1e8, 0):
        monkeypatch.setattr(batches, "_MOST_BYTES_FOR_A_GAP", most_bytes)
        answers.append(np.append(*ExpectedCounts(structure, codes, np.ones(6), tables > 0, Progress())(tables)))
    assert answers[0] == pytest.approx(answers[1])
