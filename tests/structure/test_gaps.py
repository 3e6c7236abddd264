from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import chi2_contingency

from tests.structure.simulations import NOISE, blanked, false_alarms, learned, pairs, planted_pairs, table_of
from tests.structure.test_search import obeys, random_problem
from workbench.analyses.structure.review import REVIEW, ReviewInputs, ReviewSettings
from workbench.analyses.structure.search import STRUCTURE, StructureSettings
from workbench.analyses.tables.inputs import TableInputs
from workbench.engine.networks.learning.counting import whole_family_counts
from workbench.engine.networks.learning.expected_counts import ExpectedCounts
from workbench.engine.networks.learning.gap_draws import draw_missing
from workbench.engine.networks.learning.row_beliefs import row_beliefs
from workbench.engine.networks.structure import Structure
from workbench.engine.progress import Progress
from workbench.engine.structure import structural_em
from workbench.engine.structure.completion import Completion
from workbench.engine.structure.constraints import Constraints, with_families
from workbench.engine.structure.pairs import Pairs
from workbench.engine.structure.search import find_graph
from workbench.models.networks.network import Network
from workbench.models.tables.intervals import node_for


def information(first, second):
    """Of two columns, in the rows that show both."""
    counts = np.zeros((first.max() + 1, second.max() + 1))
    both = (first >= 0) & (second >= 0)
    np.add.at(counts, (first[both], second[both]), 1)
    return chi2_contingency(counts, correction=False, lambda_=0).statistic / 2


@pytest.fixture(scope="module")
def sparse_pairs():
    random = np.random.default_rng(0)
    return blanked(pairs(random, 5, 2500, 0.72), 0.7, random)


def test_pairs_that_are_seldom_seen_together_are_found_with_their_exact_score(sparse_pairs):
    found = learned(table_of(sparse_pairs))
    assert set(map(frozenset, found["arcs"])) == planted_pairs(5)
    alone = learned(table_of(sparse_pairs), max_parents=0)["score"]
    gained = sum(map(information, sparse_pairs[::2], sparse_pairs[1::2])) - 5 * np.log(2500) / 2
    # The rows that show one column of a pair sharpen its margin a little.
    assert found["score"] - alone == pytest.approx(gained, rel=0.05)


def test_review_gives_the_gain_that_an_arc_brings_to_the_observed_cells(sparse_pairs):
    table = table_of(sparse_pairs)
    no_arcs = Network("drawn", tuple(map(node_for, table.columns)))
    review = REVIEW(ReviewInputs(no_arcs, table), ReviewSettings(), Progress()).values
    assert {frozenset(change[1:3]) for change in review["changes"]} == planted_pairs(5)
    _, parent, child, gain = review["changes"][0]
    others = tuple(name for name in table.names if name not in (parent, child))
    joined, apart = (learned(table, ignore=others, max_parents=most)["score"] for most in (1, 0))
    assert gain == pytest.approx(joined - apart, abs=0.01)


def test_an_arc_that_luck_made_is_not_certain():
    random = np.random.default_rng(0)
    found = learned(table_of(blanked(random.integers(2, size=(25, 800)), 0.5, random)), score="bic")
    assert found["arcs"] and max(found["confidence"]) < 1 and np.mean(found["confidence"]) < 0.8


@pytest.mark.parametrize("name", NOISE)
def test_noise_seldom_has_an_arc(name):
    assert false_alarms(name, 12) < 0.2


def test_the_informations_of_pairs_are_those_of_their_tables():
    problem, _ = random_problem(5, 400, 0, missing=0.3)
    found = Pairs(problem.codes, problem.sizes, np.ones(400)).informations(1)
    assert found == pytest.approx([0, 0, *(information(problem.codes[1], other) for other in problem.codes[2:])])


def test_draws_follow_the_posterior():
    problem, graph = random_problem(8, 60, 3, missing=0.6)
    structure = Structure(problem.sizes, graph)
    tables = problem.judged(graph, Progress()).fitted.tables
    drawn = draw_missing(structure, tables, problem.codes, 2000, np.random.default_rng(0), Progress())
    assert (drawn == problem.codes[..., None])[problem.codes >= 0].all()
    for node, beliefs in enumerate(row_beliefs(structure, tables, problem.codes, range(8), Progress()).posteriors):
        assert (drawn[node, problem.codes[node] < 0] == 0).mean(axis=1) == pytest.approx(beliefs[:, 0], abs=0.04)
    codes = np.vstack([problem.codes[:-1], np.zeros(60, dtype=np.int16)])
    drawn = draw_missing(structure, tables, codes, 2000, np.random.default_rng(0), Progress())
    expected = ExpectedCounts(structure, codes, np.ones(60), tables > 0, Progress())(tables)[0]
    counts = whole_family_counts(structure, drawn.reshape(8, -1)) / 2000
    assert structure.table(counts, 7) == pytest.approx(structure.table(expected, 7), abs=0.15)


def test_reweighted_copies_foretell_what_a_fit_gains():
    problem, graph = random_problem(5, 3000, 2, missing=0.5)
    poorer = problem.judged(with_families(graph, {4: graph[4][:1]}), Progress(), finely=True)
    refit = Completion(problem, poorer, np.random.default_rng(0), Progress()).refit({4: graph[4]})
    gained = problem.judged(graph, Progress(), finely=True).fitted.log_likelihood - poorer.fitted.log_likelihood
    assert gained > 20 and refit.fit_gain == pytest.approx(gained, rel=0.25)


@pytest.mark.parametrize("missing", [0.5, 0.7])
def test_the_search_reaches_the_true_graphs_score(missing):
    problem, graph = random_problem(8, 4000, 4, missing)
    assert find_graph(problem, "best", Progress()).score > problem.judged(graph, Progress(), finely=True).score - 0.1


@pytest.mark.parametrize("seed", range(3))
def test_constraints_hold_with_gaps(seed):
    problem, _ = random_problem(7, 800, seed, missing=0.3)
    allowed = problem.constraints.allowed & (np.random.default_rng(seed).random((7, 7)) < 0.7)
    allowed[6, 0] = True
    constraints = Constraints(allowed, ((6,), *[()] * 6), 2)
    assert obeys(find_graph(replace(problem, constraints=constraints), "best", Progress()).graph, constraints)


def test_a_graph_too_costly_to_fit_is_passed_over_and_said_to_be(monkeypatch):
    monkeypatch.setattr(structural_em, "_MOST_WORK_OF_A_PASS", 0)
    monkeypatch.setattr(structural_em, "_MOST_WORK_FOR_A_ROW", 1)
    table = table_of(random_problem(7, 2000, 1, missing=0.3)[0].codes)
    result = STRUCTURE(TableInputs(table), StructureSettings(resamples=0), Progress())
    assert 0 < len(result.values["arcs"]) < 7 and "arcs were left out" in result.warnings[-1]
