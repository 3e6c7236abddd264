"""The Explain and Apply to data panels, by real clicks."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolButton

from tests.support.network_user import NetworkUser
from workbench.analyses.networks.beliefs import BELIEFS, BeliefInputs, BeliefSettings
from workbench.analyses.tables.variables import earlier_results
from workbench.engine.progress import Progress
from workbench.models.tables.dataset import Dataset


def turn_to(user, panel, caption):
    index = next(index for index in range(panel.tabs.count()) if panel.tabs.tabText(index) == caption)
    user.click(panel.tabs, panel.tabs.tabRect(index).center())
    user.settle()
    return panel.page


def test_every_page_explains_the_evidence_on_the_canvas(user, tmp_path):
    user.open_example("Why suspect lung cancer?")
    panel = user.panel("explain")
    assert "Abnormal X-ray = yes matters most" in panel.page.view.headline.text()
    for caption in [panel.tabs.tabText(index) for index in range(panel.tabs.count())][:-1]:
        page = turn_to(user, panel, caption)
        assert page.view.plots[0].isVisible() and page.view.tables[0].isVisible() and not page.view.notice.text
    assert page.result.tables[0].headings[1:3] == ("No evidence", "Smoker")

    page = turn_to(user, panel, "Joint table")
    user.tick(page.nodes.widget, "Smoker")
    user.settle()
    assert "Smoker" in page.result.values["joint"]["nodes"]

    page = turn_to(user, panel, "Sensitivity")
    user.choose(page.target, "Tuberculosis")
    user.fill(page.form.fields["wanted"], "50")
    user.settle()
    assert "brings P(Tuberculosis = yes) to 50.0%" in page.view.headline.text()

    NetworkUser(user).observe("Tuberculosis", "no")
    user.go_to("explain")
    user.settle()
    assert "itself observed" in page.view.notice.text
    user.menu("Edit", "Undo")
    user.settle()
    user.save_and_reopen(tmp_path / "why.wbench")
    assert "to 50.0%" in user.go_to("explain").page.view.headline.text()


def test_an_empty_panel_offers_its_example(user):
    user.go_to("explain")
    user.press_button("Example: Why suspect lung cancer?")
    user.wait_until(lambda: user.panel("explain").page.result)


def test_filling_a_table_whose_columns_need_matching(user, tmp_path):
    (tmp_path / "days.csv").write_text("Rain,Sprinkler,Lawn\n,off,soaked\nyes,on,dry\nno,off,dry\n")
    user.open(tmp_path / "days.csv")
    NetworkUser.on_wet_grass(user, tmp_path)
    page = user.go_to("impute").page
    user.click(page.match)
    dialog = user.dialog()
    user.settle()
    for table, row, key in ((dialog.matcher.nodes, 2, "Lawn"), (dialog.matcher.values, 0, "wet")):
        user.click_cell(table, row, 1)
        editor = table.indexWidget(table.model().index(row, 1))
        editor.choose(key)
        editor.activated.emit(editor.currentIndex())
        user.settle()
    user.click(dialog.confirm)
    user.activate(user.window)
    user.click(page.run_button)
    user.settle()
    assert "Filled 1 cell" in page.view.headline.text()
    for caption in ("Add the result as a dataset", "Add the rows ranked by surprise"):
        user.go_to("impute")
        user.press_button(caption)
    _, filled, ranked = user.state.of_kind(Dataset).values()
    assert (filled.column("Rain").cell(0), filled.column("Rain probability").values[0]) == ("yes", pytest.approx(1))
    assert earlier_results(filled) == ["Rain", "Rain probability"]
    assert ranked.column("Data row").values.tolist() == [2, 1, 3]
    user.save_and_reopen(tmp_path / "days.wbench")
    assert "Filled 1 cell" in user.go_to("impute").page.view.headline.text()


def test_findings_are_added_removed_and_kept_without_the_canvas(user, tmp_path):
    drawing = NetworkUser.on_wet_grass(user, tmp_path)
    drawing.select("Rain")
    drawing.choose("Explain the beliefs")
    panel = user.panel("explain")
    field = panel.page.evidence.field
    user.click(field)
    QTest.keyClicks(field.choices.popup(), "gra we")
    QTest.keyClick(field.choices.popup(), Qt.Key.Key_Return)
    user.settle()
    assert "Grass = wet takes P(Rain = yes) from 20.0% to 37.8%" in panel.page.view.headline.text()
    page = turn_to(user, panel, "Scenarios")
    user.click(page.keep)
    user.click(page.evidence.findChild(QToolButton))
    assert list(drawing.document.scenarios) == ["Grass = wet"] and not drawing.document.scenario.observed_states


def test_the_beliefs_on_view_are_those_that_a_report_recomputes(user):
    user.open_example("Chest clinic")
    drawing = NetworkUser(user)
    drawing.observe("Smoker", "yes")
    shown = drawing.panel.beliefs_result()
    again = BELIEFS(BeliefInputs(drawing.network), BeliefSettings.parse(shown.settings), Progress())
    assert "Given Smoker = yes." in shown.detail and shown.tables[0].headings[-1] == "90% to"
    assert (again.detail, again.warnings, again.inputs) == (shown.detail, shown.warnings, shown.inputs)
    assert list(again.tables[0].rows) == [pytest.approx(row) for row in shown.tables[0].rows]
