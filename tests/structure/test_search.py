import json
import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from itertools import combinations, product

import numpy as np
import pytest
from scipy.special import gammaln, xlogy

from workbench.engine import parallel
from workbench.engine.networks.sampling import sample_cases
from workbench.engine.networks.structure import Structure
from workbench.engine.progress import Progress
from workbench.engine.regret import multinomial_regrets
from workbench.engine.structure import orderings
from workbench.engine.structure.constraints import Constraints, arcs_of
from workbench.engine.structure.equivalence import undecided_arcs
from workbench.engine.structure.hill_climbing import summit
from workbench.engine.structure.problem import Problem
from workbench.engine.structure.search import find_graph
from workbench.formats.tables import TABLES


def random_problem(nodes, rows, seed, missing=0.0, score="bic", most_states=3):
    random = np.random.default_rng(seed)
    sizes = tuple(random.integers(2, most_states + 1, nodes).tolist())
    truth = Structure(sizes, tuple(tuple(sorted(random.permutation(node)[:2].tolist())) for node in range(nodes)))
    masses = random.gamma(0.6, size=truth.offsets[-1]) + 0.02
    codes = sample_cases(truth, masses / truth.row_totals(masses), rows, missing, seed, Progress())
    return Problem(tuple(map(str, range(nodes))), codes, sizes, Constraints.none(nodes), score, 2.0), truth.parents


def scores_of(problem):
    return problem.scores()


def all_graphs(nodes):
    pairs = list(combinations(range(nodes), 2))
    for ways in product((0, 1, -1), repeat=len(pairs)):
        arcs = [pair[::way] for pair, way in zip(pairs, ways, strict=True) if way]
        graph = tuple(tuple(sorted(tail for tail, head in arcs if head == node)) for node in range(nodes))
        try:
            TopologicalSorter(dict(enumerate(graph))).prepare()
        except CycleError:
            continue
        yield graph


def obeys(graph, constraints):
    return all(
        len(parents) <= constraints.most_parents
        and set(constraints.required[child]) <= set(parents)
        and constraints.allowed[list(parents), child].all()
        for child, parents in enumerate(graph)
    )


def summed_regret(cases, states):
    counts = np.array([split for split in product(range(cases + 1), repeat=states - 1) if sum(split) <= cases])
    counts = np.column_stack([counts, cases - counts.sum(axis=1)])
    logs = gammaln(cases + 1) + (xlogy(counts, counts / max(cases, 1)) - gammaln(counts + 1)).sum(axis=1)
    return math.log(np.exp(logs).sum())


def textbook_score(problem, child, parents):
    counts = np.zeros([problem.sizes[node] for node in (*parents, child)])
    np.add.at(counts, tuple(problem.codes[[*parents, child]]), 1)
    counts = counts.reshape(-1, states := problem.sizes[child])
    totals, prior = counts.sum(axis=1), problem.imaginary_cases / counts.size
    if problem.score == "bdeu":
        rows = gammaln(prior * states) - gammaln(prior * states + totals)
        return rows.sum() + (gammaln(prior + counts) - gammaln(prior)).sum()
    fit = xlogy(counts, counts).sum() - xlogy(totals, totals).sum()
    if problem.score == "bic":
        return fit - math.log(counts.sum()) / 2 * len(counts) * (states - 1)
    return fit - multinomial_regrets(np.array([states]), totals.astype(int)).sum()


@pytest.mark.parametrize(("cases", "states"), [(0, 3), (1, 4), (9, 4), (40, 3), (501, 2), (4000, 2)])
def test_regrets_equal_their_defining_sum(cases, states):
    assert multinomial_regrets(np.array([states]), np.array([cases]))[0, 0] == pytest.approx(
        summed_regret(cases, states), abs=1e-8
    )


@pytest.mark.parametrize("score", ["bic", "bdeu", "fnml"])
@pytest.mark.parametrize("most_states", [4, 40])
def test_counting_by_bits_and_by_rows_gives_the_textbook_scores(score, most_states):
    problem, _ = random_problem(7, 333, 5, score=score, most_states=most_states)
    scores = scores_of(problem)
    for count in range(6 if most_states < 10 else 2):
        parents, others = tuple(range(count)), np.arange(count, 6)
        expected = [textbook_score(problem, 6, (*parents, other)) for other in others]
        assert scores.additions(6, parents, others) == pytest.approx(expected)
        assert scores.family(6, parents) == pytest.approx(textbook_score(problem, 6, parents))


def test_scores_equal_bnlearn(reference):
    for fit in json.loads((reference / "tables" / "structure.answers.json").read_text())["fits"]:
        table = TABLES.read(reference / "tables" / fit["file"], Progress())
        names, sizes = table.names, tuple(len(column.states) for column in table.columns)
        graph = tuple(tuple(names.index(tail) for tail, head in fit["arcs"] if head == name) for name in names)
        for score in ("bic", "bdeu"):
            problem = Problem(names, np.array([column.values for column in table.columns]), sizes, None, score)
            assert scores_of(problem).graph(graph) == pytest.approx(fit[score], abs=1e-6)


@pytest.mark.parametrize("score", ["bic", "bdeu", "fnml"])
@pytest.mark.parametrize("seed", range(4))
def test_exact_search_agrees_with_enumeration(score, seed):
    problem, _ = random_problem(4, 40 * 3**seed, seed, score=score)
    if seed % 2:
        allowed = problem.constraints.allowed.copy()
        allowed[0, 1] = allowed[2, 0] = False
        problem = replace(problem, constraints=Constraints(allowed, ((3,), (), (), ()), 2))
    found = find_graph(problem, "exact", Progress())
    best = max(map(scores_of(problem).graph, filter(lambda graph: obeys(graph, problem.constraints), all_graphs(4))))
    assert (found.score, obeys(found.graph, problem.constraints)) == (pytest.approx(best), True)


@pytest.mark.parametrize("seed", range(3))
def test_the_search_over_orderings_finds_the_optimum_within_the_constraints(seed):
    problem, _ = random_problem(11, 1500, seed)
    allowed = problem.constraints.allowed & (np.random.default_rng(seed).random((11, 11)) < 0.85)
    allowed[10, 0] = True
    constraints = Constraints(allowed, ((10,), *[()] * 10), 3)
    *_, (graph, score) = orderings.search_orderings(
        scores_of(problem), constraints, constraints.required, [0], Progress()
    )
    assert obeys(graph, constraints)
    assert score == pytest.approx(find_graph(replace(problem, constraints=constraints), "exact", Progress()).score)


@pytest.mark.parametrize("seed", range(5))
def test_no_single_change_improves_on_hill_climbing(seed):
    problem, _ = random_problem(4, 800, seed)
    scores, graphs = scores_of(problem), list(all_graphs(4))
    top = summit(scores, problem.constraints, graphs[97 * seed], Progress())
    near = [graph for graph in graphs if len(set(map(frozenset, set(arcs_of(graph)) ^ set(arcs_of(top))))) == 1]
    assert max(map(scores.graph, near)) <= scores.graph(top) + 1e-5


def test_an_arc_is_undecided_exactly_if_an_equivalent_graph_turns_it():
    def pattern(graph):
        edges = frozenset(map(frozenset, arcs_of(graph)))
        pairs = ((pair, child) for child, parents in enumerate(graph) for pair in combinations(parents, 2))
        return edges, frozenset(collider for collider in pairs if frozenset(collider[0]) not in edges)

    allowed = Constraints.none(4).allowed.copy()
    allowed[1, 0] = allowed[2, 3] = False
    for constraints in (Constraints.none(4), Constraints(allowed, ((),) * 4, 4)):
        graphs, arcs = [graph for graph in all_graphs(4) if obeys(graph, constraints)], {}
        for graph in graphs:
            arcs.setdefault(pattern(graph), set()).update(arcs_of(graph))
        for graph in graphs:
            assert undecided_arcs(graph, constraints) == [
                arc for arc in arcs_of(graph) if arc[::-1] in arcs[pattern(graph)]
            ]


def test_structural_em_finds_the_graph_although_few_rows_are_complete():
    problem, _ = random_problem(9, 6000, 1)
    complete = find_graph(problem, "best", Progress())
    blanked = np.where(np.random.default_rng(0).random(problem.codes.shape) < 0.25, -1, problem.codes).astype(np.int16)
    found = find_graph(replace(problem, codes=blanked), "best", Progress())
    assert len(set(map(frozenset, arcs_of(found.graph))) ^ set(map(frozenset, arcs_of(complete.graph)))) <= 2


def test_the_graph_does_not_depend_on_the_cores(monkeypatch):
    problem, _ = random_problem(19, 300, 2, missing=0.1)
    monkeypatch.setattr(orderings, "_MOST_SHAKES", 5)
    found = []
    for cores in (1, 5):
        with ThreadPoolExecutor(cores, initializer=lambda: setattr(parallel._this_thread, "in_pool", True)) as pool:
            monkeypatch.setattr(parallel, "_pool", lambda pool=pool: pool)
            found.append(find_graph(problem, "best", Progress()))
    assert (found[0].graph, found[0].score) == (found[1].graph, found[1].score)
