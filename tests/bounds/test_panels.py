from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binom

from tests.support.forms import choose, fill, turn_to, type_in
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.row_set import RowSet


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
    fill(user, page)
    assert 0.9 <= page.result.values["passing"] < 0.92 and page.result.values["trials"] > 400
    headline = fill(user, page, errors="0")
    assert "test 59 cases and find no errors" in headline and "22.5% chance" in headline and "nine times" in headline
    assert "even a faultless test needs 59" in fill(user, page, available="58")
    assert "test 300 cases and find at most 8 errors" in fill(user, page, available="300", expected="2")
    assert fill(user, page, available="", errors="", expected="6").startswith("No test is likely")


def test_a_plan_starts_from_the_counts_already_typed(user):
    panel = user.go_to("bounds")
    fill(user, panel.held_out, trials="200", errors="8")
    page = turn_to(user, panel, 3)
    fill(user, page, level="6")
    plan = page.result.values
    assert page.result.settings["expected"] == 0.04
    assert binom.cdf(plan["errors"], plan["trials"], 0.04) >= 0.9
    assert binom.cdf(plan["errors"], plan["trials"], 0.06) <= 0.05
    fill(user, turn_to(user, panel, 0), errors="4")
    fill(user, turn_to(user, panel, 3))
    assert page.result.values["trials"] < plan["trials"] / 3
