"""Rows and cells that would flatter a classifier are known from the files alone."""

import numpy as np
import pytest

from tests.classify.simulations import rates, related_categories, table_of
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.fills import with_fills_recognised

TWO_NODES = """network pair {}
variable x0 { type discrete [2] {a, b}; }
variable x1 { type discrete [2] {a, b}; }
probability (x0) { table 0.5, 0.5; }
probability (x1 | x0) { (a) 0.8, 0.2; (b) 0.2, 0.8; }
"""


def test_only_real_copies_are_taken_for_training_rows():
    alarms, found, _ = rates(100)
    assert alarms.simulated <= 0.02 and found.simulated == 1


@pytest.mark.parametrize("copied", [20, 100])
def test_training_rows_in_a_test_file_get_no_guarantee_and_do_not_flatter(command, saved, copied):
    random = np.random.default_rng(1)
    training = related_categories(random, 120, 60, states=2, likeness=0)
    test = related_categories(random, 100, 60, states=2, likeness=0)
    test[:, :copied] = training[:, random.permutation(120)[:copied]]
    words = ("--target", "x0", "--model", "naive", "--training", "discriminative", "--no-prune")
    answer = command.json("classify", saved("a", table_of(training)), "--test", saved("b", table_of(test)), *words)
    assert answer["upper_bound"] is None and answer["error"] > 0.35
    assert any(f"training also used {copied} test rows" in warning for warning in answer["warnings"])


def test_rows_that_repeat_by_chance_keep_their_guarantee(command, saved):
    random = np.random.default_rng(2)
    training, test = (saved(name, table_of(related_categories(random, 200, 3))) for name in "ab")
    assert command.json("classify", training, "--target", "x0", "--test", test)["upper_bound"] < 0.5


@pytest.fixture
def gaps(saved):
    random = np.random.default_rng(3)
    codes = related_categories(random, 400, 2, states=2)
    codes[1, random.random(400) < 0.5] = -1
    return saved("gaps", table_of(codes))


@pytest.mark.parametrize("target", ["x0", "x1"])
def test_an_exported_filled_table_classifies_as_the_table_with_gaps(command, gaps, file, tmp_path, target):
    command.text("impute", file(TWO_NODES, "pair.bif"), gaps, "--out", filled := tmp_path / "filled.csv")
    before, after = (command.json("classify", path, "--target", target) for path in (gaps, filled))
    assert (after["error"], after["inputs"]) == (before["error"], before["inputs"])
    assert any("that a model filled in" in warning for warning in after["warnings"])


def test_filled_answers_are_no_test_cases(command, gaps, file, tmp_path):
    command.text("impute", file(TWO_NODES, "pair.bif"), gaps, "--out", filled := tmp_path / "filled.csv")
    before, after = (command.json("bound", path, "--truth", "x1", "--prediction", "x0") for path in (gaps, filled))
    assert after["binomial"] == before["binomial"]


def test_drawn_cells_are_known_in_stacked_imputations():
    numbers = {"imputation": [1, 1, 1, 2, 2, 2], "row": [1, 2, 3, 1, 2, 3], "x": [5, 6.1, 7, 5, 5.8, 7]}
    table = with_fills_recognised(Dataset("stack", tuple(Column.of_numbers(*pair) for pair in numbers.items())))
    assert table.column("x").is_filled().tolist() == [False, True, False] * 2


@pytest.mark.parametrize(("digits", "is_ours"), [(2, False), (12, True)])
def test_a_typed_column_of_standard_deviations_is_not_taken_for_ours(digits, is_ours):
    random = np.random.default_rng(4)
    described = random.random(50) < 0.4
    weights = random.normal(70, 9, 50)
    weights = np.where(described, weights.round(digits), weights.round(2))
    sds = np.where(described, random.uniform(2, 4, 50).round(digits), np.nan)
    table = Dataset("trials", (Column.of_numbers("weight", weights), Column.of_numbers("weight sd", sds)))
    assert np.array_equal(with_fills_recognised(table).columns[0].is_filled(), described & is_ours)


def test_the_reference_leaks(command, reference):
    folder = reference / "faults" / "defaults"
    overlap = (folder / "overlap_default.csv", "--target", "y", "--test", folder / "overlap_default_test.csv")
    answer = command.json("classify", *overlap)
    assert answer["upper_bound"] is None and answer["error"] == pytest.approx(0.32, abs=0.05)
    assert command.json("classify", folder / "gaps_filled.csv", "--target", "b")["error"] == pytest.approx(0.195, 0.01)


def test_a_column_that_is_blank_for_one_class_is_said_to_give_it_away(command, saved):
    codes = related_categories(np.random.default_rng(4), 300, 3, states=2, likeness=0)
    fair = command.json("classify", saved("fair", table_of(codes)), "--target", "x0")
    codes[1, codes[0] == 0] = -1
    telling = command.json("classify", saved("telling", table_of(codes)), "--target", "x0")
    assert "“x1” gives the answer away" in " ".join(telling["warnings"])
    assert "away" not in " ".join(fair["warnings"])
