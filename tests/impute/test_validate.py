"""Test on data: a network's own tables against a table."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import workbench as wb
from tests.support.random_networks import joint, random_network
from tests.support.scripts import held, held_table
from workbench.examples.networks import gappy_records
from workbench.models.networks.definitions.table import Table
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset


@pytest.fixture
def clinic():
    table, document = gappy_records().items.values()
    return document.network, table


@given(st.integers(0, 10_000))
def test_scores_match_the_joint_distribution(seed):
    network = random_network(seed, kinds=(Table,), states=(2, 3), zeros=0)
    random = np.random.default_rng(seed)
    codes = np.array([random.integers(-1, len(node.states), 40) for node in network.nodes])
    columns = (
        Column.of_categories(node.name, row, node.states) for node, row in zip(network.nodes, codes, strict=True)
    )
    table = Dataset("cases", tuple(columns))
    found = wb.run(
        "validate", network=held(network), table=held_table(table), target=network.names[:2], group="none"
    ).values
    whole = joint(network)

    def given_cells(cells):
        return whole[tuple(slice(None) if cell < 0 else slice(cell, cell + 1) for cell in cells)]

    assert found["log_likelihood"] == pytest.approx(sum(np.log(given_cells(row).sum()) for row in codes.T))
    for at, name in enumerate(network.names[:2]):
        known = codes.T[codes[at] >= 0]
        others = np.where(np.arange(6) == at, -1, known)
        chances = np.array([np.einsum(given_cells(row), range(6), [at]) for row in others])
        chances /= chances.sum(axis=1, keepdims=True)
        scores = found["targets"][name]
        assert scores["rows_scored"] == len(known)
        assert scores["error"] == pytest.approx(np.mean(chances.argmax(axis=1) != known[:, at]))
        assert scores["log_loss"] == pytest.approx(-np.log(chances[np.arange(len(known)), known[:, at]]).mean())
        assert scores["bound"] > scores["error"]


def test_the_area_is_the_chance_of_ranking_a_pair_rightly(clinic):
    network, table = clinic
    table = table.take(np.arange(400))
    made = wb.run("impute", network=held(network), table=held_table(table), posteriors=["Bronchitis"], fill=False).table
    chances = made.to_pandas()["P(Bronchitis = yes)"].to_numpy()
    codes = table.column("Bronchitis").categories()[0]
    gaps = (chances[codes == 0][:, None] - chances[codes == 1]).round(12)
    found = wb.run("validate", network=held(network), table=held_table(table), target=["Bronchitis"]).values
    assert found["auc"] == pytest.approx(np.mean(np.sign(gaps)) / 2 + 0.5, abs=1e-9)


def test_a_changed_probability_changes_the_score(clinic):
    network, table = clinic
    wrong = network.with_nodes([replace(network["Smoker"], definition=Table(np.array([0.01, 0.99])), locked=True)])
    right_error, wrong_error = (
        wb.run("validate", network=held(each), table=held_table(table), target=["Smoker"]).values["error"]
        for each in (network, wrong)
    )
    assert wrong_error > right_error + 0.1


def test_rows_that_a_saved_network_was_fitted_to_give_no_guarantee(clinic, saved, command, tmp_path):
    network, table = clinic
    wb.save(held(network), tmp_path / "clinic.xdsl")
    first, second = (saved(name, table.take(np.arange(start, start + 500))) for name, start in (("a", 0), ("b", 500)))
    command.text("fit", tmp_path / "clinic.xdsl", first, "--out", tmp_path / "fitted.xdsl")
    own, new = (
        command.json("validate", tmp_path / "fitted.xdsl", rows, "--target", "Smoker") for rows in (first, second)
    )
    assert own["bound"] is None and new["bound"] > new["error"]


def test_repeated_subjects_and_counts_are_honoured(clinic, saved, command, tmp_path):
    network, table = clinic
    wb.save(held(network), tmp_path / "clinic.xdsl")
    rows = np.arange(200)
    once = saved("once", table.take(rows))
    repeated = saved("repeated", table.take(rows.repeat(5)), Column.of_numbers("patient", rows.repeat(5)))
    tallied = saved("tallied", table.take(rows), Column.of_numbers("n", np.full(200, 5)))
    plain, by_subject, by_count = (
        command.json("validate", tmp_path / "clinic.xdsl", path, "--target", "Smoker", *flags)
        for path, flags in ((once, ()), (repeated, ("--group", "patient")), (tallied, ("--weight", "n")))
    )
    assert by_subject["bound"] == pytest.approx(plain["bound"])
    assert by_count["rows_scored"] == 5 * plain["rows_scored"] and by_count["bound"] < plain["bound"]


def test_the_page_by_real_clicks(user, tmp_path):
    user.open_example("Test a published network")
    page = user.panel("impute").page
    assert "“Bronchitis” wrong in" in page.view.headline.text() and "at most" in page.view.detail.text()
    user.tick(page.nodes.widget, "Smoker")
    user.click(page.run_button)
    user.settle()
    assert set(page.result.values["targets"]) == {"Bronchitis", "Smoker"}
    user.save_and_reopen(tmp_path / "tested.wbench")
    assert user.go_to("impute").page.is_current()
