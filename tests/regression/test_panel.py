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
    assert len(layer(page.result, "Below a limit").x) == values["counts"]["below"] > 50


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


def ticked(field):
    ticks = field.findChild(QListWidget)
    items = [ticks.item(at) for at in range(ticks.count())]
    return {item.text(): item.checkState() == Qt.CheckState.Checked for item in items}


def test_lifetimes_are_fitted_saved_and_predicted(user, tmp_path):
    user.open_example("How long pumps last")
    user.save_and_reopen(tmp_path / "pumps.wbench")
    panel = user.go_to("regression")
    fit = panel.page
    assert fit.is_current() and ticked(fit.form.fields["event_values"]) == {"running": False, "failed": True}
    low, high = fit.result.values["time_ratio_intervals"]["seal=ceramic"]
    assert low < 1.7 < high and fit.result.values["distribution"] == "weibull"
    assert fit.result.figures[0].title == "Kaplan-Meier curves by seal"
    assert "close to the Weibull shape" in turn_to(user, panel, 1).result.headline
    page = turn_to(user, panel, 2)
    user.choose(page.case.editors["seal"], "rubber")
    user.fill(page.case.editors["load (%)"], "70")
    user.fill(page.form.fields["exceeds"], "30")
    user.settle()
    *_, low, high = page.result.tables[0].rows[0]
    assert low < np.exp(-1) < high and page.result.headline.startswith("The chance of surviving past 30 is")


def test_an_event_column_is_found_and_its_values_are_chosen_from_a_list(user, tmp_path):
    random = np.random.default_rng(0)
    table = {"days": random.exponential(100, 90), "status": 1 + (np.arange(90) < 60), "left": np.arange(90) % 2}
    pd.DataFrame(table).sample(frac=1, random_state=0).to_csv(tmp_path / "t.csv", index=False)
    user.open(tmp_path / "t.csv")
    page = user.go_to("regression").page
    fields = page.form.fields
    assert run(user, page) is None and "Say which" in fields["event_values"].problem.text()
    user.tick(fields["event_values"], "2")
    assert run(user, page).values["counts"]["exact"] == 60
    user.choose(fields["event"], "left")
    user.settle()
    assert ticked(fields["event_values"]) == {"0": False, "1": True}
    user.menu("Edit", "Undo")
    user.settle()
    assert ticked(fields["event_values"]) == {"1": False, "2": True}

    user.choose(fields["given_as"], "Numbers, or cells like <0.5")
    run(user, page)
    user.press_button("Every time is exact")
    user.settle()
    assert page.result.values["counts"]["exact"] == 90
