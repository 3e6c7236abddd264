"""EM for networks with number nodes: against published maxima, enumeration, and what was planted."""

import json
from dataclasses import replace

import numpy as np
import pytest

from tests.networks import simulations
from tests.support.mixed_networks import enumerated, fit, number_node, numbers, random_mixed_network, sample, with_limit
from tests.support.network_user import NetworkUser
from tests.support.nodes import chance_node
from workbench.analyses.explain.intervals import INTERVALS, IntervalSettings
from workbench.analyses.networks.infer import NetworkInputs
from workbench.engine.gaussian import blocks
from workbench.engine.networks.numbers import parts, refits
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.networks.network import Network
from workbench.models.tables.column import Column

CLASS = chance_node("Class", ("a", "b"), (), [0.5, 0.5])
LINE = Network("line", (number_node("X", [], [0, 1]), number_node("Y", ["X"], [0, 0, 1])))


def rows_of(result, name):
    return result.outputs.network[name].definition.rows


def log_likelihood_by_enumeration(network, table):
    total = 0.0
    for row in range(table.rows):
        known = [column for column in table.columns if not column.is_missing()[row]]
        states = {column.name: column.stored[row] for column in known if column.kind == "category"}
        exact = (column for column in known if column.kind == "number" and not column.is_limit()[row])
        limits = [(column.name, -np.inf, column.stored[row]) for column in known if column.is_limit()[row]]
        total += enumerated(network, states, {column.name: column.stored[row] for column in exact}, *limits)[0]
    return total


def test_the_published_maxima_are_reached(reference, command, tmp_path):
    folder = reference / "continuous" / "fits"
    answers = json.loads((folder / "fit.answers.json").read_text())
    for case in next(value for value in answers.values() if isinstance(value, list)):
        tolerance = 0.01 if "two_limits" in case["table"] else 1e-5
        files = (folder / case["network"], folder / case["table"], "--out", tmp_path / "fitted.json")
        found = command.json("fit", *files, "--pseudo-count", "0")
        assert found["log_likelihood"] == pytest.approx(case["log_likelihood"], abs=tolerance)
        assert found["rows_used"] in (153, 344)
        assert found["nodes"] == json.loads((tmp_path / "fitted.json").read_text())["nodes"]
        for node, expected in zip(found["nodes"], case["nodes"], strict=True):
            assert node.keys() == expected.keys() and node["id"] == expected["id"]
            np.testing.assert_allclose(node.get("table", 0), expected.get("table", 0), atol=tolerance)
            for row, known in zip(node.get("rows", ()), expected.get("rows", ()), strict=True):
                for key, value in known.items():
                    assert row[key] == pytest.approx(value, rel=tolerance, abs=tolerance * known["variance"] ** 0.5)


@pytest.mark.parametrize("seed", range(10))
def test_the_objective_never_falls_and_the_likelihood_is_that_of_enumeration(seed, monkeypatch):
    monkeypatch.setattr(blocks, "_COST_OF_A_BLOCK", 600)
    monkeypatch.setattr(parts, "_FEW_CHOICES", 1 + 20 * (seed % 2))
    monkeypatch.setattr(parts, "_CHOICES_WORTH_A_PART", 8)
    network = random_mixed_network(seed, discrete=seed % 4)
    table = with_limit(sample(network, 60, 0.3, seed, without=[("D0",), (), ("X1",)][seed % 3]), "X2", -0.5)
    settings = {"starts": 2, "max_iterations": 25, "accelerate": False, "pseudo_count": [None, 0, 3][seed // 2 % 3]}
    result = fit(network, table, **settings)
    for start in result.history.starts:
        assert np.diff(start.trace).min() > -1e-7
    expected = log_likelihood_by_enumeration(result.outputs.network, table)
    assert result.values["log_likelihood"] == pytest.approx(expected, abs=1e-6)
    assert result.values["rows_used"] == 60


def test_what_was_planted_is_found_through_gaps_and_limits():
    network = random_mixed_network(2)
    table = with_limit(with_limit(sample(network, 30_000, 0.25), "X0", -0.5), "X3", 0)
    result = fit(network, table, start="random")
    assert "known only within limits" in result.detail and "approximate" in result.detail
    for name in ("X0", "X1", "X2", "X3"):
        np.testing.assert_allclose(rows_of(result, name), network[name].definition.rows, atol=0.2, rtol=0.1)


def test_a_count_is_as_many_rows():
    network = random_mixed_network(7)
    table = with_limit(sample(network, 80, 0.2), "X1", 0)
    counts = np.random.default_rng(0).integers(0, 4, 80)
    weighted = replace(table, columns=(*table.columns, Column.of_numbers("n", counts)))
    once = fit(network, weighted, weight="n", tolerance=1e-9)
    repeated = fit(network, table.take(np.repeat(np.arange(80), counts)), weight="none", tolerance=1e-9)
    assert once.values["log_likelihood"] == pytest.approx(repeated.values["log_likelihood"])
    np.testing.assert_allclose(rows_of(once, "X3"), rows_of(repeated, "X3"), atol=1e-6)


def test_a_hidden_class_is_found_from_equations_that_start_alike():
    truth = Network("t", (CLASS, *(number_node(name, ["Class"], [[100, 4], [110, 1]]) for name in "XY")))
    blank = truth.with_nodes(number_node(name, ["Class"], [[0, 1], [0, 1]]) for name in "XY")
    result = fit(blank, sample(truth, 2000, 0.2, without=["Class"]))
    assert result.values["hidden"] == ["Class"] and len(result.history.starts) == 5
    np.testing.assert_allclose(sorted(rows_of(result, "X").tolist()), [[100, 4], [110, 1]], atol=0.4)


def test_a_hidden_number_keeps_its_scale_and_gets_its_loadings():
    factor = number_node("F", [], [0, 1])
    truth = Network("t", (factor, *(number_node(name, ["F"], [5, 2, 1]) for name in "XYZ")))
    blank = truth.with_nodes(number_node(name, ["F"], [0, 0, 1]) for name in "XYZ")
    result = fit(blank, sample(truth, 3000, 0.1, without=["F"]))
    assert rows_of(result, "F").tolist() == [[0, 1]] and "Hidden: “F”" in " ".join(result.warnings)
    np.testing.assert_allclose(np.abs(rows_of(result, "Y")), [[5, 2, 1]], atol=0.15)


def test_a_log_scale_is_fitted_in_logarithms_and_scored_in_the_columns_units():
    values = np.exp(np.random.default_rng(0).normal(2, 0.7, 200))
    network = Network("n", (number_node("X", [], [0, 1], logarithmic=True),))
    result = fit(network, numbers(X=values), pseudo_count=0)
    logs = np.log(values)
    np.testing.assert_allclose(rows_of(result, "X"), [[logs.mean(), logs.var()]])
    assert result.values["log_likelihood"] == pytest.approx(-100 * np.log(2 * np.pi * np.e * logs.var()) - logs.sum())
    with pytest.raises(InputError, match=r"“0” in row 201 of column “X” is not above 0"):
        fit(network, numbers(X=[*values, 0]))


@pytest.mark.parametrize("pseudo_count", [None, 0])
def test_a_column_that_its_parent_fixes_is_held_at_the_rounding_and_reported(pseudo_count):
    x = np.arange(50.0)
    result = fit(LINE, numbers(X=np.where(x % 7 == 3, np.nan, x), Y=1e9 + 0.3 * x), pseudo_count=pseudo_count)
    assert rows_of(result, "Y")[0] == pytest.approx([1e9, 0.3, 0.1**2 / 12], rel=1e-4)
    assert "to within rounding: “Y”" in result.warnings[0]


def test_a_thin_configuration_borrows_its_slope_and_spread_but_keeps_its_mean():
    random = np.random.default_rng(0)
    groups = np.repeat([0, 1], [300, 1])
    x = random.normal(size=301)
    table = numbers(X=x, Y=2 * x + 50 * groups + random.normal(size=301))
    table = replace(table, columns=(*table.columns, Column.of_categories("G", groups, "ab")))
    nodes = (chance_node("G", "abc", (), np.full(3, 1 / 3)), LINE["X"], number_node("Y", ["G", "X"], [[0, 0, 1]] * 3))
    _, lone, unseen = rows_of(fit(Network("n", nodes), table), "Y")
    assert lone == pytest.approx([50, 2, 1], rel=0.2)
    assert unseen[1] == pytest.approx(2, rel=0.1) and unseen[2] > 5


def test_nearly_equal_parents_keep_the_effect_of_their_difference():
    random = np.random.default_rng(0)
    income = random.normal(1000, 300, 100)
    costs = income + random.normal(0, 5, 100)
    nodes = (*(number_node(name, [], [0, 1]) for name in "AB"), number_node("Y", "AB", [0, 0, 0, 1]))
    result = fit(Network("n", nodes), numbers(A=income, B=costs, Y=income - costs + random.normal(0, 1, 100)))
    assert rows_of(result, "Y")[0, 1:3] == pytest.approx([1, -1], rel=0.05)


def test_a_locked_equation_stays_and_a_column_of_words_is_refused():
    table = numbers(X=[1, 2, np.nan, 4], Y=[2, 3, 5, np.nan])
    assert rows_of(fit(LINE, table, lock=["Y"]), "Y").tolist() == [[0, 0, 1]]
    words = replace(table, columns=(table.columns[0], Column.of_categories("Y", np.array([0, 1, 0, 1]), ("3", "high"))))
    with pytest.raises(InputError, match=r"“Y” is a number node.*“high”"):
        fit(LINE, words)


def test_intervals_and_pooled_imputations_cover_when_gaps_depend_on_the_response():
    world = simulations.WORLDS["such gaps, 50 rows"]
    assert 0.75 < simulations.interval_coverage(world, 5) < 1
    assert simulations.pooled_coverage(world, 10) >= 0.8


def test_the_intervals_of_a_large_table_come_from_a_part_of_it(monkeypatch):
    monkeypatch.setattr(refits, "_MOST_ROWS", 400)
    fitted = fit(LINE, sample(LINE, 10_000)).outputs.network
    low, high = INTERVALS(NetworkInputs(fitted), IntervalSettings(), Progress()).outputs.means["X"]
    assert high - low == pytest.approx(3.29 / 100, rel=0.25) and low < fitted["X"].definition.equations[0] < high


def test_a_belief_that_rests_on_numbers_never_seen_together_has_no_interval():
    values = np.random.default_rng(0).normal(size=100)
    halves = np.arange(100) < 50
    fitted = fit(LINE, numbers(X=np.where(halves, values, np.nan), Y=np.where(halves, np.nan, values))).outputs.network
    found = INTERVALS(NetworkInputs(fitted), IntervalSettings(draws=39), Progress()).outputs
    assert found.unfounded == ("Y",) and list(found.means) == ["X"]


def test_the_example_is_fitted_while_its_densities_move_and_replays_after_saving(user, tmp_path):
    user.open_example("Blood tests", full_speed=False)
    editor = NetworkUser(user)
    seen = set()

    def has_moved():
        beliefs = editor.canvas.cards.shown.beliefs.numbers
        seen.update([round(beliefs["HbA1c"].sd, 3)] if beliefs else [])
        return len(seen) > 2

    user.wait_until(has_moved)
    user.workspace.monitored.progress.set_watched(False)
    user.settle()
    assert editor.network["CRP"].scale.logarithmic
    assert editor.network["CRP"].definition.rows[0] == pytest.approx([-2.6, 0.11, 0.5], rel=0.15)
    editor.type_finding("Glucose", "8")
    assert editor.belief("Diabetes", "yes") > 0.99
    low, high = editor.canvas.cards.shown.intervals.means["HbA1c"]
    assert low < editor.number("HbA1c").mean < high < low + 1

    user.save_and_reopen(tmp_path / "blood.wbench")
    editor = NetworkUser(user)
    fitted = editor.number("HbA1c").mean
    assert editor.canvas.cards.shown.intervals.means["HbA1c"] == pytest.approx((low, high))
    user.go_to("monitor").slider.setValue(0)
    assert editor.number("HbA1c").mean < fitted - 5
