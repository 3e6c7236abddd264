from dataclasses import replace

import numpy as np
import pytest

from workbench.models.column import Column
from workbench.models.dataset import Dataset
from workbench.models.row_set import RowSet


def fill(user, page, **texts):
    for name, text in texts.items():
        user.fill(page.form.fields[name], text)
    user.settle()
    return page.view.headline.text()


def choose(user, page, **choices):
    for name, text in choices.items():
        user.choose(page.form.fields[name], text)
    user.settle()
    return page.view.headline.text()


def turn_to(user, panel, index):
    user.click(panel.tabs, panel.tabs.tabRect(index).center())
    user.settle()
    return panel.page


def type_in(user, table, row, column, text):
    user.click_cell(table.grid, row, column)
    user.type(text)
    user.keys("Return")
    user.settle()


def test_the_bound_follows_typing_to_the_extremes(user):
    page = user.go_to("bounds").held_out
    assert fill(user, page) == "With 95% confidence, the true error is at most 50.0%."
    fill(user, page, errors="31")
    assert "31 errors cannot occur in 30 cases" in page.form.fields["errors"].problem.text()
    assert "uninformative" in fill(user, page, errors="30")
    assert fill(user, page, errors="0", trials="1").endswith("at most 95.0%.")
    headline = fill(user, page, trials="1e9", confidence="99.9999999999")
    assert headline == "With 99.9999999999% confidence, the true error is at most 0.00000277%."
    assert page.result.values["binomial"] == pytest.approx(-np.expm1(np.log(1e-12) / 1e9), rel=1e-12)


def test_the_example_fills_three_pages_and_survives_saving(user, tmp_path):
    user.open_example("Three fault detectors")
    panel = user.panel("bounds")
    assert "“New detector” has a lower true error than “Old detector”" in panel.page.view.headline.text()
    page = turn_to(user, panel, 1)
    assert "the error on inputs not seen here is at most" in fill(user, page, trials="3000", errors="223")
    assert "next value of “Line” is new" in choose(user, page, source="One column's values", column="Line")
    page = turn_to(user, panel, 2)
    assert page.result.values["winner"] == "New detector"
    headline = choose(user, page, method="Rademacher, decision stumps")
    assert "the stump “Vibration ≤" in headline
    user.save_and_reopen(tmp_path / "bounds.wbench")
    assert user.go_to("bounds").page.view.headline.text() == headline


def test_predictions_on_their_own_training_rows_get_an_offer_and_no_bound(user):
    table = Dataset("scored", (Column.of_categories("truth", np.array([0, 1, 1]), "ab"),))
    guess = replace(table.columns[0], name="guess", trained_on=RowSet.of(table.row_ids()))
    user.workspace.add_item("Add", replace(table, columns=(*table.columns, guess)))
    page = user.go_to("bounds").held_out
    assert choose(user, page, source="A table's columns", truth="truth", prediction="guess").startswith("No bound")
    assert "binomial" not in page.result.values
    user.settle()
    assert page.view.extras.itemAt(0).widget().layout().itemAt(0).widget().height() < 60
    user.press_button("Test it properly")
    user.settle()
    compare = user.panel("classify").compare
    assert user.window.docks.current == "classify" and compare.options()["target"] == "truth"
    assert (compare.items()["table"].rows, compare.items()["test"].rows) == (2, 1)


def test_editing_a_class_moves_the_winner(user):
    page = turn_to(user, panel := user.go_to("bounds"), 2)
    assert page.result.values["winner"] == "Degree 3"
    type_in(user, panel.classes, 1, 1, "1300")
    assert page.view.headline.text().startswith("Choose “Degree 2”.")
    type_in(user, panel.classes, 0, 3, "0.7")
    type_in(user, panel.classes, 1, 3, "0.7")
    assert "priors sum to 1.4" in page.form.fields["classes"].problem.text()
    for method in ("Occam's razor", "VC dimension", "Rademacher, typed", "PAC-Bayes"):
        assert "true error is at most" in choose(user, page, method=method)


def test_planning_a_sample(user):
    page = turn_to(user, user.go_to("bounds"), 3)
    assert "test 59 cases and find no errors" in fill(user, page)
    assert "even a faultless test needs 59" in fill(user, page, available="58")
    assert "test 300 cases and find at most 8 errors" in fill(user, page, available="300", expected="2")


def test_candy_by_clicking_with_undo_and_saving(user, tmp_path):
    page = user.go_to("bayes").hypotheses
    for _ in range(5):
        user.press_button("+ chocolate")
    user.press_button("+ lemon")
    user.menu("Edit", "Undo")
    headline = fill(user, page)
    assert "“All chocolate” is most probable at 62.4%, and the next is “lemon” with probability 11.4%" in headline
    user.save_and_reopen(tmp_path / "candy.wbench")
    page = user.go_to("bayes").hypotheses
    assert page.view.headline.text() == headline
    user.press_button("Take back the last")
    assert fill(user, page).startswith("After 4 observations")


def test_bad_priors_and_impossible_observations_are_explained_in_place(user):
    user.open_example("Which bag of candy?")
    page = user.panel("bayes").hypotheses
    for row in (1, 2, 3):
        type_in(user, page.table, row, 1, "0")
    assert "priors sum to 0.2, not 1" in page.form.fields["hypotheses"].problem.text()
    user.press_button("Scale to 1")
    assert "at 100%" in fill(user, page)
    user.press_button("+ lemon")
    user.settle()
    assert "Observation 6, “lemon”, is impossible under every hypothesis" in page.form.fields["observed"].problem.text()


def test_observations_follow_a_renamed_outcome(user):
    user.open_example("Which bag of candy?")
    page = user.panel("bayes").hypotheses
    user.click_cell(page.table.grid, 0, 2)
    user.press_button("Rename the selected outcome")
    user.type("cherry")
    user.keys("Return")
    assert "62.4%" in fill(user, page)
    assert page.result.settings["observed"] == ["cherry"] * 5


def test_proportions_from_typed_counts_and_from_columns(user):
    user.open_example("Three fault detectors")
    page = turn_to(user, user.go_to("bayes"), 1)
    assert "98.0%, the rate of “recovered” is higher in “New treatment”" in page.view.headline.text()
    choose(user, page, prior="My own counts")
    type_in(user, page.prior, 0, 1, "500")
    assert "Beta(500, 1)" in page.view.detail.text()
    choose(user, page, source="A table's columns", column="Line")
    assert "the rate of “C” in “Line” is between" in choose(user, page, outcome="C")
    assert "Dirichlet(1, 1, 1, 1, 1, 1)" in page.view.detail.text()


def test_obvious_columns_are_chosen_and_hypotheses_come_from_tables(user, tmp_path):
    (tmp_path / "coins.csv").write_text("hypothesis,prior,heads,tails\nfair,0.5,0.5,0.5\nbent,0.5,0.9,0.1\n")
    (tmp_path / "t.csv").write_text("side,called,predicted side\n" + "heads,tails,heads\n" * 9 + "tails,heads,heads\n")
    for name in ("coins.csv", "t.csv"):
        user.open(tmp_path / name)
    page = user.go_to("bounds").page
    user.choose(page.form.fields["source"], "A table's columns")
    user.settle()
    assert (page.result.values["errors"], page.result.values["trials"]) == (1, 10)

    page = user.go_to("bayes").page
    user.choose(page.form.fields["source"], "A table's column")
    user.choose(page.form.fields["column"], "side")
    user.settle()
    user.press_button("Start from this column's outcomes")
    user.settle()
    assert page.result.values["map"] == ["Mostly heads"]
    user.press_button("Take them from “coins”")
    user.settle()
    assert page.result.values["posterior"]["fair"] == pytest.approx(0.5**10 / (0.5**10 + 0.9**9 * 0.1))
