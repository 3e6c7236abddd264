"""Keeping, comparing and reopening results in the real window."""

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

from tests.projects.test_sharing import DROP, SECRET, opened, prepared, saved, source  # noqa: F401
from tests.support.network_user import NetworkUser
from tests.support.pages import show_page
from tests.support.plain import plain
from tests.window.test_docking import narrow
from workbench.analyses.listing import analysis_named
from workbench.engine.progress import Progress
from workbench.models.kept import KeptResult
from workbench.models.report import Request
from workbench.models.result import Result, Table
from workbench.projects.comparing import compare
from workbench.projects.keeping import kept_from
from workbench.projects.state import ProjectState


def names(user):
    return [kept.name for kept in user.state.kept.values()]


def keep(user, panel):
    user.click(user.panel(panel).result_buttons.keep_button)
    return list(user.state.kept)[-1]


def place_of(user, key):
    user.go_to(key)
    navigator = user.window.navigator
    return navigator.viewport(), navigator.visualItemRect(navigator.entry(key)).center()


def reopen(user, key):
    user.double_click(*place_of(user, key))
    user.settle()


def run_without_land_use(user):
    page = show_page(user.window, "regression", "regression")
    user.tick(page.form.fields["predictors"], "land use")
    user.click(page.run_button)
    user.settle()
    return page


def test_two_regressions_are_kept_compared_saved_and_reopened(user, tmp_path):
    assert user.window.navigator.entry("kept").isHidden()
    user.open_example("Solvent in well water")
    first = keep(user, "regression")
    run_without_land_use(user)
    second = keep(user, "regression")
    user.press_button("Compare")
    differences, *joined = user.panel("kept").view.shared.result.tables
    assert differences.rows == (("Predictors", "depth (m), land use", "depth (m)"),)
    own = [user.state.kept[key].result.tables[0] for key in (first, second)]
    estimate = own[0].headings[1]
    assert joined[0].headings[1:3] == (f"{estimate} (A)", f"{estimate} (B)")
    for place, table in enumerate(own, 1):
        found = {row[0]: row[place] for row in joined[0].rows if row[place] is not None}
        assert found == {row[0]: row[1] for row in table.rows}
    user.press_button("Copy")
    assert "depth (m), land use" in QApplication.clipboard().text()

    before = plain(user.state.kept)
    user.save_and_reopen(tmp_path / "two.wbench")
    assert plain(user.state.kept) == before
    reopen(user, first)
    page = user.panel("regression").page
    assert page.isVisible() and page.is_current() and page.result is user.state.kept[first].result
    user.keys("Ctrl+Z")
    assert page.options()["predictors"] == ("depth (m)",) and page.is_current()


def test_naming_duplicating_replacing_and_removing_can_be_undone(user):
    user.open_example("Two regressions side by side")
    at_start, panel = plain(user.state.kept), user.panel("kept")
    whole = list(user.state.kept)[1]
    user.go_to(whole)
    user.keys("F2")
    user.type("<b>Full")
    user.keys("Return")
    user.activate(user.window)
    assert panel.view.heads[0].name.text() == "<b>Full" and panel.view.heads[1].isHidden()
    user.right_click(*place_of(user, whole))
    user.click_entry("Duplicate")
    user.fill(panel.name, "Trial")
    user.keys("Return")
    user.click(panel.others.viewport(), panel.others.visualItemRect(panel.others.item(1)).topLeft() + QPoint(12, 10))
    assert panel.view.shared.result.tables[0].rows == (("Inputs and options", "The same", "The same"),)
    user.press_button("Reopen")
    run_without_land_use(user)
    keep(user, "regression")
    user.press_button("Replace “Trial”")
    assert names(user) == ["Depth alone", "<b>Full", "Trial"]
    assert [len(kept.request.settings["predictors"]) for kept in user.state.kept.values()] == [1, 2, 1]
    user.go_to(whole)
    user.keys("Delete")
    assert names(user) == ["Depth alone", "Trial"]
    while not user.workspace.project.undo_label.startswith("Open the example"):
        user.keys("Ctrl+Z")
    assert plain(user.state.kept) == at_start


def test_a_result_outlives_its_table_but_cannot_be_reopened(user):
    user.open_example("Two regressions side by side")
    user.go_to(*user.state.items)
    user.keys("Delete")
    reopen(user, next(iter(user.state.kept)))
    assert "cannot be reopened. Its table is no longer in the project" in user.window.notice.text
    view = user.panel("kept").view
    assert view.views[0].result.tables and "no longer in the project" in view.heads[0].notice.text


@pytest.mark.parametrize("key", ["regression", "regression residuals"])
def test_double_clicking_a_block_reopens_its_analysis_and_the_fit_behind_it(user, key):
    user.open_example("Solvent in well water")
    page = show_page(user.window, "regression", key)
    reported = page.result
    user.click(user.panel("regression").result_buttons.add_button)
    user.settle()
    run_without_land_use(user)
    (sheet,) = user.go_to("report").preview.sheets.values()
    user.double_click(sheet, QPoint(30, 10))
    user.wait_until(lambda: page.is_current() and not user.workspace.jobs.running, 30)
    assert page.isVisible() and plain(page.result.tables) == plain(reported.tables)


def test_reopening_brings_back_the_evidence(user):
    user.open_example("A short report")
    block = next(
        block for block in user.state.report.blocks if block.excerpt and block.excerpt.request.settings.get("evidence")
    )
    key = block.excerpt.request.items["network"][0]
    document = user.state.items[key]
    user.workspace.project.amend(user.state.with_item(key, document.with_scenario(type(document.scenario)())))
    outline = user.go_to("report").outline
    user.click(outline.viewport(), outline.visualItemRect(outline.item(user.state.report.blocks.index(block))).center())
    user.keys("Return")
    assert user.window.docks.current != "report"
    assert set(user.state.items[key].scenario.nodes) == set(block.excerpt.request.settings["evidence"])


def test_a_kept_result_does_not_give_a_dropped_column_away(source, tmp_path):  # noqa: F811
    state, analysis = ProjectState(), analysis_named("summarise")
    for by, table in (("name", opened(source)), ("smoker", prepared(source, DROP))):
        state = state.with_item("t", table)
        settings = analysis.settings.parse({"response": "dose", "by": by})
        result = analysis(analysis.inputs_from({"table": table}), settings, Progress())
        state = state.with_kept(by, kept_from(result, state))
    assert SECRET.decode() in str(state.kept["name"].result.tables)
    content, again = saved(state, tmp_path / "p.wbench")
    assert SECRET not in content
    assert again.kept["name"].request.settings["by"] == "name"
    assert "Only the options" in again.kept["name"].result.headline
    assert plain(again.kept["smoker"]) == plain(state.kept["smoker"])


def test_only_tables_with_named_rows_are_joined():
    def kept(*rows):
        tables = (
            Table("Terms", ("Term", "x"), rows),
            Table("Cases", ("Row", "x"), rows),
            Table("", ("a", "b"), rows * 2),
        )
        return KeptResult("", Request("plan", {}), Result("", tables=tables))

    (_, joined), rests = compare([kept(("a", 1), ("b", 2)), kept(("c", 3), ("a", 4))], ProjectState())
    assert joined.rows == (("a", 1, 4), ("b", 2, None), ("c", None, 3))
    assert [len(rest.tables) for rest in rests] == [2, 2]


def test_tables_of_one_row_of_numbers_are_stacked():
    def kept(headings, row):
        return KeptResult("", Request("plan", {}), Result("", tables=(Table("Fit", headings, (row,)),)))

    (_, stacked), _ = compare([kept(("R²", "AIC"), (0.3, 9.0)), kept(("R²", "σ"), (0.4, 2.0))], ProjectState())
    assert stacked.headings == ("Result", "R²", "AIC", "σ")
    assert stacked.rows == (("A", 0.3, 9.0, None), ("B", 0.4, None, 2.0))


def test_beliefs_are_joined_by_node_and_state(user, tmp_path):
    editor = NetworkUser.on_wet_grass(user, tmp_path)
    user.settle()
    keep(user, "network")
    editor.observe("Rain", "yes")
    keep(user, "network")
    user.press_button("Compare")
    _, beliefs = user.panel("kept").view.shared.result.tables
    assert names(user) == ["Beliefs 1", "Beliefs 2"]
    assert beliefs.headings == ("Node", "State", "Probability (A)", "Probability (B)")
    assert beliefs.rows[0] == ("Rain", "yes", pytest.approx(0.2), pytest.approx(1))


def test_a_comparison_fits_a_narrow_panel_and_shows_tiny_p_values_as_limits(user):
    user.open_example("Solvent in well water")
    keep(user, "regression")
    run_without_land_use(user)
    keep(user, "regression")
    user.press_button("Compare")
    panel = narrow(user, "kept")
    view = panel.view
    user.wait_until(lambda: view.views[1].y() > view.views[0].y(), 10)
    assert view.width() <= panel.width() and view.views[1].headline.text().startswith("B: ")
    assert view.views[1].headline.isVisible()
    joined = view.shared.result.tables[1]
    assert "<0.0001" in [joined.shown(row, joined.headings.index("p-value (A)")) for row in range(len(joined.rows))]

    view.shared.show_result(Result("", tables=(Table("", ("Option", "A", "B"), (("Columns", "long " * 40, "x"),)),)))
    grid = view.shared.tables[0].grid
    assert grid.horizontalHeader().length() <= grid.viewport().width()
