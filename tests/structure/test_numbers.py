import json
from itertools import product

import numpy as np
import pytest

from tests.structure.number_worlds import NUMBER_NOISE, PLANTED, mixed_table, planted
from workbench.analyses.networks.fit import FIT, FitInputs, FitSettings
from workbench.analyses.structure.review import REVIEW, ReviewInputs, ReviewSettings
from workbench.analyses.structure.search import STRUCTURE, StructureSettings
from workbench.analyses.tables.inputs import TableInputs
from workbench.analyses.tables.roles import overridden
from workbench.engine.progress import Progress
from workbench.engine.structure.constraints import is_acyclic
from workbench.errors import InputError
from workbench.examples.structure import wine_table
from workbench.formats.networks import WITH_NUMBER_NODES
from workbench.formats.tables import TABLES
from workbench.models.networks.document import NetworkDocument
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset


def searched(table, **options):
    return STRUCTURE(TableInputs(table), StructureSettings(**{"resamples": 0, **options}), Progress())


def skeleton(result):
    return set(map(frozenset, result.values["arcs"]))


def test_the_proven_optima_and_bnlearns_climbs_are_reached(reference):
    folder = reference / "continuous" / "fits"
    for case in json.loads((folder / "structure.answers.json").read_text())["cases"]:
        table = TABLES.read(folder / case["table"], Progress())
        for search, graph in (("best", "optimum"), ("hill-climbing", "hill_climbing")):
            found = searched(table, numbers="gaussian", score="bic", search=search)
            assert found.values["score"] == pytest.approx(case["graphs"][graph]["score"], abs=1e-4)


def least_squares_bic(child, parents, groups):
    total = 0.0
    for group in np.unique(groups):
        rows = groups == group
        residual = np.linalg.lstsq(np.column_stack([np.ones(len(child)), *parents])[rows], child[rows])[1][0]
        total -= rows.sum() / 2 * (np.log(2 * np.pi * residual / rows.sum()) + 1)
        total -= np.log(len(child)) / 2 * (len(parents) + 2)
    return total


@pytest.mark.parametrize("seed", range(3))
def test_the_exact_search_equals_trying_every_graph(seed):
    random = np.random.default_rng(seed)
    groups = random.integers(2, size=80)
    numbers = random.normal(size=(3, 3)) @ random.normal(size=(3, 80)) + np.outer(random.normal(size=3), groups)
    sets = [[(), *([(one,) for one in others]), others] for others in ((1, 2), (0, 2), (0, 1))]
    best = max(
        sum(
            max(least_squares_bic(numbers[child], numbers[list(parents)], given) for given in (groups, 0 * groups))
            for child, parents in enumerate(graph)
        )
        for graph in product(*sets)
        if is_acyclic(graph)
    )
    counts = np.bincount(groups)
    best += counts @ np.log(counts / 80) - np.log(80) / 2
    found = searched(mixed_table([groups], numbers, random), numbers="gaussian", score="bic", search="exact")
    assert found.values["score"] == pytest.approx(best) and found.values["optimal"]


@pytest.mark.parametrize("missing", [0.0, 0.4])
def test_planted_arcs_are_found_with_confidence(missing):
    found = searched(planted(np.random.default_rng(0), 1000, missing), resamples=10)
    assert skeleton(found) == PLANTED and min(found.values["confidence"]) >= 0.8
    assert ("c0", "x0", "forced") in [row[:3] for row in found.tables[0].rows] and "no sign of cause" in found.detail
    assert sum(node.is_number for node in found.outputs.network.nodes) == 5


@pytest.mark.parametrize("name", NUMBER_NOISE)
def test_noise_seldom_gets_an_arc(name):
    tables = (NUMBER_NOISE[name](np.random.default_rng(seed)) for seed in range(5))
    assert sum(bool(searched(table, search="hill-climbing").values["arcs"]) for table in tables) <= 1


def test_with_gaps_and_limits_the_score_is_bic_on_the_observed_cells(reference):
    table = TABLES.read(reference / "continuous" / "tables" / "airquality_one_limit.csv", Progress())
    found = searched(table, numbers="gaussian", score="bic")
    fit = FIT(FitInputs(found.outputs.network, table), FitSettings(pseudo_count=0), Progress())
    parameters = 2 * len(table.columns) + len(found.values["arcs"])
    assert found.values["score"] == pytest.approx(fit.values["log_likelihood"] - parameters * np.log(153) / 2, abs=0.01)
    assert "within limits" in found.detail


def test_a_rare_state_does_not_hide_its_columns_effect():
    random = np.random.default_rng(1)
    groups = np.append(random.integers(2, size=299), 2)
    assert searched(mixed_table([groups], [groups + random.normal(size=300)], random)).values["arcs"] == (("c0", "x0"),)


def test_counts_stand_for_their_rows():
    table = planted(np.random.default_rng(2), 200)
    counts = np.arange(200) % 3 + 1
    counted = Dataset("cases", (*table.columns, Column.of_numbers("count", counts)))
    repeated = Dataset("cases", table.take(np.repeat(np.arange(200), counts)).columns)
    tables = (overridden(counted, "count", "count", "count"), repeated)
    scores = [searched(each, score="bic").values["score"] for each in tables]
    assert scores[0] == pytest.approx(scores[1])


def test_a_copied_column_is_joined_and_called_determined():
    numbers = np.random.default_rng(0).normal(size=(2, 100)).round(2)
    found = searched(mixed_table([], [*numbers, 2 * numbers[0]], np.random.default_rng(0)), pseudo_count=1e-9)
    assert skeleton(found) == {frozenset(("x0", "x2"))} and "Determined" in found.warnings[0]


def test_a_number_that_must_come_before_a_category_is_cut():
    table = planted(np.random.default_rng(0), 500)
    for rules in ({"require": ("x0->c0",)}, {"tiers": {"x0": "1", "c0": "2"}}):
        found = searched(table, **rules)
        assert ("x0", "c0") in found.values["arcs"] and "constraints put them before" in found.warnings[0]
    with pytest.raises(InputError, match="cannot be the parent of a category"):
        searched(table, require=("x0->c0",), numbers="gaussian")
    with pytest.raises(InputError, match="scores only categories"):
        searched(table, score="bdeu", numbers="gaussian")


@pytest.mark.parametrize("missing", [0.0, 0.2])
def test_review_mends_a_network_of_numbers(missing):
    table = planted(np.random.default_rng(0), 500, missing)
    right = searched(table)
    wrong = searched(table, forbid=("c0->x0",), require=("x4->x1",), numbers="gaussian").outputs.network
    values = REVIEW(ReviewInputs(wrong, table, right.outputs.network), ReviewSettings(), Progress()).values
    assert {("add", "c0", "x0"), ("remove", "x4", "x1")} <= {change[:3] for change in values["changes"]}
    assert values["scores"][1] == pytest.approx(right.values["score"], abs=0.1)
    assert values["held_out"][1] > values["held_out"][0] > values["held_out"][2]
    assert values["held_out"][1] == pytest.approx(right.values["log_likelihood"] / 500 - 0.05, abs=0.04)
    assert not REVIEW(ReviewInputs(right.outputs.network, table), ReviewSettings(), Progress()).values["changes"]


def test_the_command_saves_number_nodes_or_ranges(command, saved, tmp_path):
    path = saved("a", planted(np.random.default_rng(0), 300))
    command.json("structure", path, "--out", tmp_path / "a.net")
    assert len(command.json("infer", tmp_path / "a.net")["numbers"]) == 5
    for words in (("structure", path, "--out"), ("cluster", path, "--network")):
        assert "cannot hold number nodes" in command.json(*words, tmp_path / "a.bif")["warnings"][0]
        assert "x0" in command.json("infer", tmp_path / "a.bif")["posteriors"]
    assert "BIF cannot hold" in command.refusal("structure", path, "--numbers", "gaussian", "--out", tmp_path / "a.bif")
    for suffix in WITH_NUMBER_NODES:
        assert command.json("structure", saved("skewed", wine_table(200)), "--out", tmp_path / f"b{suffix}")["arcs"]


def test_the_example_opens_as_number_nodes(user, tmp_path):
    user.open_example("What drives a harvest")
    user.save_and_reopen(tmp_path / "a.wbench")
    page = user.go_to("structure").search
    assert ("Soil", "Yield (t/ha)") in page.canvas.sketch.arcs and len(page.canvas.sketch.arcs) == 7
    user.click(page.open_button)
    (document,) = user.state.of_kind(NetworkDocument).values()
    assert sum(node.is_number for node in document.network.nodes) == 6
