"""A figure's edits show on screen, are undone and saved, and reach its exports and the report."""

import docx
import numpy as np
import pytest
from pypdf import PdfReader
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QImage

from tests.report.test_report_panel import add, bound_a_table, exported, reload_table, write_trials
from workbench.models.figures.figure import Axis, Band, Figure, Line, Points
from workbench.models.figures.style import PLAIN, FigureStyle, figure_key, fingerprint


def first_plot(user):
    page = user.go_to("bounds").page
    user.settle()
    return page.view.plots[0]


def open_dialog(user, plot):
    user.right_click(plot.viewport(), QPoint(200, 100))
    user.click_entry("Edit figure…")
    return user.dialog()


def choose_size(user, dialog, width, height):
    user.click(dialog.sized, QPointF(8, 8))
    for box, side in ((dialog.across, width), (dialog.down, height)):
        box.setFocus()
        box.selectAll()
        user.type(side)


def untick_series(user, dialog, place):
    dialog.series.setCurrentRow(place)
    dialog.series.setFocus()
    user.keys("Space")


def confirm(user, dialog):
    user.click(dialog.confirm)
    user.activate(user.window)


def test_edits_are_undone_saved_exported_and_reported(user, tmp_path):
    bound_a_table(user, write_trials(tmp_path / "trials.csv", 10))
    dialog = open_dialog(user, plot := first_plot(user))
    user.fill(dialog.title, "Error <b>as</b> we test more")
    user.fill(dialog.x_label, "Parts inspected")
    user.fill(dialog.x_unit, "pieces")
    choose_size(user, dialog, "12", "8")
    hidden = dialog.series.item(0).text()
    untick_series(user, dialog, 0)
    confirm(user, dialog)

    def on_screen(plot):
        pairs = zip(plot.figure.layers, plot.layer_items, strict=True)
        gone = {layer.label for layer, item in pairs if layer.label and not item.isVisible()}
        return plot.accessibleName(), plot.area.getAxis("bottom").labelText, gone

    edited = ("Error <b>as</b> we test more", "Parts inspected (pieces)", {hidden})
    assert on_screen(plot) == edited
    user.keys("Ctrl+Z")
    assert on_screen(plot) == (plot.figure.title, plot.figure.x.title, set())
    user.keys("Ctrl+Shift+Z")
    user.save_and_reopen(tmp_path / "trial.wbench")
    plot = first_plot(user)
    assert on_screen(plot) == edited

    for name in ("plot.png", "plot.pdf", "plot.svg"):
        user.will_pick(tmp_path / name)
        plot.export()
    image, box = QImage(str(tmp_path / "plot.png")), PdfReader(tmp_path / "plot.pdf").pages[0].mediabox
    assert 100 * image.width() / image.dotsPerMeterX() == pytest.approx(12, 0.01) and image.width() / 12 * 2.54 > 300
    assert (box.width * 2.54 / 72, box.height * 2.54 / 72) == pytest.approx((12, 8), 0.01)
    drawing = (tmp_path / "plot.svg").read_text("utf-8")
    assert "Parts inspected (pieces)" in drawing and f">{hidden}<" not in drawing and "<image" not in drawing

    add(user, "bounds")
    write_trials(tmp_path / "trials.csv", 3)
    reload_table(user)
    assert on_screen(first_plot(user)) == edited
    user.go_to("report")
    user.press_button("Refresh all")
    user.settle()
    document = docx.Document(exported(user, tmp_path / "report.docx"))
    earlier, later = (paragraph.text for paragraph in document.paragraphs if paragraph.style.name == "Caption")
    assert later == f"Figure 2. {edited[0]}" and earlier.startswith("Figure 1. The bound")
    assert (document.inline_shapes[1].width.cm, document.inline_shapes[1].height.cm) == pytest.approx((12, 8), 0.01)

    bound_a_table(user, write_trials(tmp_path / "other.csv", 5))
    page = user.go_to("bounds").page
    user.workspace.project.amend(user.state.with_choices(page.key, {"table": list(user.state.items)[-1]}))
    assert first_plot(user).looks == PLAIN


def test_a_figure_is_edited_in_the_report_and_refreshing_keeps_that(user, tmp_path):
    def picture():
        return user.state.report.blocks[0].excerpt.illustrations[0]

    user.go_to("bounds")
    add(user, "bounds")
    user.save_and_reopen(tmp_path / "a.wbench")
    plain = picture()
    user.click(user.go_to("report").form.edit_figure)
    dialog = user.dialog()
    user.fill(dialog.y_unit, "share")
    choose_size(user, dialog, "10", "4")
    confirm(user, dialog)
    edited = picture()
    assert (edited.width, edited.height) == (410, 164)
    user.panel("report").setFocus()
    user.keys("F5")
    user.settle()
    assert picture() is not edited and picture().png.tobytes() == edited.png.tobytes()
    user.keys("Ctrl+Z", "Ctrl+Z")
    assert picture() is plain


def test_a_drawing_takes_a_caption_and_a_size_but_keeps_its_shape(user, tmp_path):
    user.open_example("A short report")
    user.click(user.panel("report").form.edit_figure)
    dialog = user.dialog()
    assert not dialog.x_label.isVisible()
    user.fill(dialog.title, "The patient")
    choose_size(user, dialog, "8", "20")
    confirm(user, dialog)
    drawing = user.state.report.blocks[1].excerpt.illustrations[0]
    document = docx.Document(exported(user, tmp_path / "report.docx"))
    shape = document.inline_shapes[0]
    assert "Figure 1. The patient" in [paragraph.text for paragraph in document.paragraphs]
    assert (shape.width.cm, shape.height.cm) == pytest.approx((8, 8 * drawing.height / drawing.width), 0.01)


def test_enter_edits_and_an_empty_figure_is_refused(user):
    plot = first_plot(user)
    line = Line(np.arange(3), np.arange(3), "only")
    plot.show_figure(Figure("One line", Axis("x"), Axis("y"), (line,)))
    plot.setFocus()
    user.keys("Return")
    untick_series(user, dialog := user.dialog(), 0)
    user.click(dialog.confirm)
    assert "Tick at least one series" in dialog.notice.text and not user.state.figure_styles
    user.press_button("Reset", dialog)
    assert dialog.series.item(0).checkState() == Qt.CheckState.Checked
    dialog.reject()


def test_a_band_goes_with_its_line_but_the_points_do_not():
    x = np.arange(3)
    figure = Figure("", Axis(""), Axis(""), (Points(x, x), Band(x, x, x), Line(x, x, "Fit")))
    assert FigureStyle(hidden=(fingerprint("Fit"),)).shows(figure) == [True, False, False]


def test_a_figure_is_known_again_with_other_counts_but_not_with_other_columns():
    def key(title):
        return figure_key(Figure(title, Axis("x"), Axis("y")))

    assert key("Errors on 120 scans") == key("Errors on 1,300 scans")
    assert key("ROC curve for “1 or more”") != key("ROC curve for “2 or more”") and key("x1 by y") != key("x2 by y")
