from dataclasses import replace

import numpy as np
import pytest

from tests.structure.simulations import blanked, learned, pairs, planted_pairs, table_of
from tests.structure.test_search import all_graphs, random_problem
from workbench.engine.progress import Progress
from workbench.engine.regret import approximate_regret, multinomial_regrets
from workbench.engine.structure.search import find_graph


@pytest.mark.parametrize(("cases", "states"), [(20, 50), (300, 2), (1000, 40), (100, 2000)])
def test_the_approximate_regret_is_close(cases, states):
    exact = multinomial_regrets(np.array([states]), np.array([cases]))[0, 0]
    assert approximate_regret(cases, states) == pytest.approx(exact, rel=0.03)


@pytest.mark.parametrize(
    ("states", "rows", "missing"), [(40, 600, 0), (60, 1500, 0.3), (40, 1500, 0.5), (400, 4000, 0)]
)
def test_a_repeated_column_of_many_states_is_found_where_bic_misses_it(states, rows, missing):
    random = np.random.default_rng(0)
    first, other = random.integers(states, size=(2, rows))
    table = table_of(blanked([first, random.permutation(states)[first], other], missing, random))
    assert set(map(frozenset, learned(table, resamples=0)["arcs"])) == planted_pairs(1)
    assert not learned(table, score="bic")["arcs"]


def test_on_well_filled_tables_the_score_is_bic():
    table = table_of(random_problem(6, 3000, 0)[0].codes)
    adjusted, plain = (learned(table, score=score, resamples=0) for score in ("adjusted", "bic"))
    assert (adjusted["arcs"], adjusted["score"]) == (plain["arcs"], pytest.approx(plain["score"]))


@pytest.mark.parametrize("seed", range(4))
def test_exact_search_agrees_with_enumeration_under_every_adjustment(seed):
    problem, _ = random_problem(4, 60, seed, score="adjusted", most_states=2 + 8 * (seed % 2))
    codes = np.vstack([problem.codes[:3], problem.codes[0]])
    likenesses = np.array([0.0, 1.0, 0.5, 0.0]) * (seed > 1)
    problem = replace(problem, codes=codes, sizes=(*problem.sizes[:3], problem.sizes[0]), likenesses=likenesses)
    scores = problem.scores()
    best = max(map(scores.graph, all_graphs(4)))
    assert scores.graph(find_graph(problem, "exact", Progress()).graph) == pytest.approx(best)


@pytest.mark.parametrize("score", ["adjusted", "bdeu", "fnml"])
@pytest.mark.parametrize("missing", [0, 0.3])
def test_counts_give_what_their_cases_do(score, missing):
    codes = random_problem(4, 3000, 1, missing)[0].codes
    kinds, counts = np.unique(codes, axis=1, return_counts=True)
    by_case = learned(table_of(codes), score=score)
    by_count = learned(table_of(kinds, count=counts), score=score)
    assert by_count["score"] == pytest.approx(by_case["score"], abs=0.05)
    assert sorted(by_count["confidence"]) == pytest.approx(sorted(by_case["confidence"]), abs=0.25)


def test_subjects_discount_what_is_theirs_and_not_what_changes_from_visit_to_visit():
    random = np.random.default_rng(0)
    subjects = np.arange(900) // 30
    codes = np.vstack([pairs(random, 1, 900, 0.6), random.integers(2, size=(4, 30))[:, subjects]])
    assert set(map(frozenset, learned(table_of(codes, subject=subjects))["arcs"])) == planted_pairs(1)
    assert len(learned(table_of(codes, subject=subjects), score="bic")["arcs"]) > 1
