import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QListWidget


def layer(result, label):
    return next(layer for layer in result.figures[0].layers if layer.label == label)


def run(user, page):
    user.click(page.run_button)
    user.settle()
    return page.result


def turn_to(user, panel, index):
    user.click(panel.tabs, panel.tabs.tabRect(index).center())
    user.settle()
    return panel.page


def test_the_line_moves_during_the_fit_and_ends_at_the_truth(user):
    user.open_example("Signals too weak to hear", full_speed=False)
    page = user.panel("regression").page
    user.wait_until(lambda: page.previewed is not None)
    early = layer(page.view.result, "Fit").y[-1]
    user.wait_until(lambda: layer(page.view.result, "Fit").y[-1] < early)
    assert page.result is None
    user.press_button("Full speed")
    user.settle()
    values = page.view.result.values
    for name, truth in (("Intercept", -10), ("log10(distance (m))", -32)):
        assert values["intervals"][name][0] < truth < values["intervals"][name][1]
    assert layer(page.result, "Censored rows dropped (biased)").y[-1] > layer(page.result, "Fit").y[-1] + 5
    assert len(layer(page.result, "Below this").x) == values["counts"]["below"] > 50


def test_terms_are_built_by_pointing_and_undone(user, tmp_path):
    random = np.random.default_rng(0)
    x, kind = random.uniform(1, 50, 30).repeat(4), np.resize(["a", "b"], 30).repeat(4)
    y = np.log(x) * (1 + (kind == "b")) + random.normal(0, 0.1, 120) - 2
    pd.DataFrame({"a": np.where(y < 0, np.nan, y), "b": y.clip(0), "x": x, "kind": kind}).to_csv(
        tmp_path / "t.csv", index=False
    )
    user.open(tmp_path / "t.csv")
    page = user.go_to("regression").page
    fields = page.form.fields
    user.choose(fields["given_as"], "Lower and upper columns")
    user.choose(fields["lower"], "a")
    assert run(user, page) is None and "Choose a column" in fields["upper"].problem.text()
    user.choose(fields["upper"], "b")
    user.tick(fields["predictors"], "x", "kind")
    user.settle()
    user.choose(page.terms.shapes["x"], "Natural log")
    menu = page.terms.pair_menu
    menu.popup(QPoint(0, 0))
    user.click(menu, menu.actionGeometry(menu.actions()[0]).center())
    second = menu.actions()[0].menu()
    user.wait_until(second.isVisible)
    QTest.mouseMove(second, second.actionGeometry(second.actions()[0]).center())
    user.click(second, second.actionGeometry(second.actions()[0]).center())
    assert run(user, page).values["coefficients"]["log(x):kind=b"] == pytest.approx(1, abs=0.3)

    user.press_button("Group them")
    user.settle()
    assert page.result.values["groups"] == 30
    user.tick(fields["predictors"], "kind")
    assert list(run(user, page).values["coefficients"]) == ["Intercept", "log(x)"]
    user.menu("Edit", "Undo")
    assert "log(x):kind=b" in page.view.result.values["coefficients"] and "out of date" in page.view.notice.text


def test_a_saved_fit_is_checked_replayed_and_predicts_in_original_units(user, tmp_path):
    user.open_example("Solvent in well water")
    user.save_and_reopen(tmp_path / "wells.wbench")
    panel = user.go_to("regression")
    fit = panel.page
    assert fit.result.values["scale"] == "log" and not fit.view.notice.text
    slider = user.go_to("monitor").slider
    QTest.keyClick(slider, Qt.Key.Key_Home)
    user.settle()
    assert layer(fit.view.result, "Fit").y[-1] > layer(fit.result, "Fit").y[-1]
    QTest.keyClick(slider, Qt.Key.Key_End)
    user.settle()

    assert turn_to(user, panel, 1).result.figures[0].title == "Q-Q plot of the residuals"
    page = turn_to(user, panel, 2)
    user.fill(page.case.editors["depth (m)"], "deep")
    user.settle()
    assert "must be a number" in page.view.notice.text
    user.fill(page.case.editors["depth (m)"], "40")
    user.choose(page.case.editors["land use"], "industry")
    user.fill(page.form.fields["exceeds"], "6")
    user.settle()
    median, low, high, chance = page.result.tables[0].rows[0]
    assert 0 < low < median < high and (median, chance) == pytest.approx((np.exp(1.8), 0.5), rel=0.3)

    user.choose(page.form.fields["subject"], "Each row of a table")
    user.settle()
    user.click(page.keep)
    table = list(user.state.items.values())[-1]
    assert table.column("Median").trained_on.contains(table.row_ids()).all()
    assert table.names[-1] == "Chance above 6" and (table.column("95% from").values > 0).all()


def test_the_ends_are_found_by_name_and_a_swap_is_put_right(user, tmp_path):
    random = np.random.default_rng(0)
    y = (x := random.uniform(0, 4, 200)) + random.normal(0, 1, 200)
    pd.DataFrame({"x": x, "low y": np.where(y < 1, np.nan, y), "high y": y.clip(1)}).to_csv(
        tmp_path / "t.csv", index=False
    )
    user.open(tmp_path / "t.csv")
    panel = user.go_to("regression")
    turn_to(user, panel, 1)
    user.press_button("Go to Fit")
    page, fields = panel.page, panel.page.form.fields
    offered = fields["predictors"].findChild(QListWidget)
    assert [offered.item(at).text() for at in range(offered.count()) if not offered.item(at).isHidden()] == ["x"]
    user.tick(fields["predictors"], "x")
    slope = run(user, page).values["coefficients"]["x"]
    assert slope == pytest.approx(1, abs=0.2) and not page.result.warnings
    user.choose(fields["lower"], "high y")
    user.choose(fields["upper"], "low y")
    assert "swapped" in run(user, page).warnings[0]
    user.press_button("Swap them")
    user.settle()
    assert page.result.values["coefficients"]["x"] == slope
