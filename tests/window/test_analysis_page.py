import time
from dataclasses import dataclass

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QApplication, QDialog

from workbench.analyses.analysis import Analysis
from workbench.analyses.settings import REQUIRED, Settings, option
from workbench.analyses.tables.inputs import Cases
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.figures.figure import Axis, Band, Bars, Figure, Heatmap, Line, Points, Rule
from workbench.models.result import Result, Table
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.ui.widgets.analysis_page import AnalysisPage
from workbench.ui.widgets.analysis_panel import AnalysisPanel


class ScaleSettings(Settings):
    column: str = option(REQUIRED, "Column", "What to scale.", columns=("number",))
    factor: float = option(0.5, "Factor", "By how much.", gt=0, percent=True)


@dataclass(frozen=True)
class ScaleInputs:
    table: Cases


def scale(inputs: ScaleInputs, settings: ScaleSettings, progress: Progress) -> Result:
    y = inputs.table.column(settings.column).numbers() * settings.factor
    if y.sum() > 100:
        raise InputError("Too large. Lower the factor.")
    x = np.arange(1.0, len(y) + 1)
    layers = (
        Heatmap(np.eye(2), (1, 0, 1, 1)), Bars(x, y, "<b>bars"), Band(x, y - 1, y + 1, "band", 1),
        Line(x, y, "line", 2), Points(x, y, "points", 3), Rule(1, "{rule}"),
    )  # fmt: skip
    figure = Figure("Scaled", Axis("<i>Row"), Axis("Value"), layers)
    return Result(f"The sum is {y.sum():g}.", figures=(figure,), tables=(Table("T", ("a", "b"), (("=1+1", 1 / 3),)),))


@pytest.fixture
def make_page(user):
    def make(live, run=scale):
        user.workspace.add_item("Add", Dataset("d", (Column.of_numbers("x", [1, 2, 3]),)))
        analysis = Analysis("scale", "Scale", run)
        page = AnalysisPage(user.workspace, "scale", "Scale", analysis, live=live)
        panel = AnalysisPanel(user.workspace, "scale", "Scale", {"Scale": page})
        dock = user.window.docks.docks["data"]
        dock.setWidget(panel)
        dock.setTitleBarWidget(panel.header)
        panel.show()
        user.choose(page.form.fields["column"], "x")
        user.settle()
        return page

    return make


def test_a_live_page_follows_its_options_and_undo(user, make_page):
    page = make_page(live=True)
    assert page.view.headline.text() == "The sum is 3."
    user.workspace.project.apply("Another step", user.state)
    user.fill(page.form.fields["factor"], "200 %")
    user.settle()
    assert page.view.headline.text() == "The sum is 12."
    user.menu("Edit", "Undo")
    user.settle()
    assert (page.view.headline.text(), page.form.fields["factor"].control.text()) == ("The sum is 3.", "50 %")


def test_problems_appear_beside_their_cause(user, make_page):
    page = make_page(live=True)
    user.fill(page.form.fields["factor"], "much")
    assert "“much” is not a number" in page.form.fields["factor"].problem.text()
    user.fill(page.form.fields["factor"], "9000")
    user.settle()
    assert not page.form.fields["factor"].problem.isVisible()
    assert page.view.notice.text == "Too large. Lower the factor."


def test_a_slow_page_waits_for_run_and_marks_a_stale_result(user, make_page):
    page = make_page(live=False)
    assert page.result is None
    user.click(page.run_button)
    user.settle()
    assert (page.view.headline.text(), page.view.notice.text) == ("The sum is 3.", "")
    user.fill(page.form.fields["factor"], "10")
    assert "out of date" in page.view.notice.text
    assert not page.parent().parent().result_buttons.copy_button.isEnabled()


def test_opening_another_table_leaves_a_run_alone(user, make_page):
    page = make_page(live=False)
    user.workspace.project.amend(user.state.with_choices("scale", options=page.options()))
    page.run()
    user.workspace.add_item("Add", Dataset("e", (Column.of_numbers("x", [9]),)))
    user.settle()
    assert page.view.headline.text() == "The sum is 3."


def test_copy_keeps_full_precision_and_text_as_text(user, make_page):
    make_page(live=True)
    user.press_button("Copy")
    assert QApplication.clipboard().text().splitlines() == ["The sum is 3.", "", "a\tb", f"'=1+1\t{1 / 3}"]


@pytest.mark.parametrize(("suffix", "signature"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")])
def test_plots_export(user, make_page, tmp_path, suffix, signature):
    plot = make_page(live=True).view.plots[0]
    user.will_pick(path := tmp_path / f"plot.{suffix}")
    plot.export()
    assert path.read_bytes().startswith(signature)
    assert path.stat().st_size > 3000


def test_hovering_reads_the_nearest_point(user, make_page):
    plot = make_page(live=True).view.plots[0]
    assert plot.read_out(plot.area.vb.mapViewToScene(QPointF(2.001, 1))) == "line\n<i>Row: 2\nValue: 1"


def test_a_table_opened_from_a_panel_stays_there_unless_its_reading_needs_a_look(user, tmp_path):
    for name, title in (("plain", ""), ("titled", "Readings of March\n\n")):
        (path := tmp_path / f"{name}.csv").write_text(title + "x,y\n1,2\n2,5\n3,7\n")
        user.go_to("regression")
        user.will_pick(path)
        user.press_button("Open a table…")
        user.settle()
        for dialog in user.window.findChildren(QDialog):
            dialog.accept()
        user.settle()
        if title:
            assert user.window.docks.current == "data"
            user.press_button("Back to Regression")
        assert user.window.docks.current == "regression" and len(user.state.items) == 1
        user.keys("Ctrl+Z")


def test_a_first_run_says_that_it_is_running_until_it_is_cancelled(user, make_page):
    def endless(inputs: ScaleInputs, settings: ScaleSettings, progress: Progress) -> Result:
        while True:
            progress.check()
            time.sleep(0.01)

    page = make_page(live=False, run=endless)
    user.press_button("Run", page)
    assert page.waiting.isVisible()
    user.press_button("Cancel", page)
    user.settle()
    assert not page.waiting.isVisible() and page.run_button.isVisible()
