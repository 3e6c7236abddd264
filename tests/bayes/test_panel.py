import pytest

from tests.support.forms import choose, fill, turn_to, type_in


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
