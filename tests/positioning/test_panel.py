import json

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from workbench.analyses.positioning.simulate import SimulatorSettings, simulated_tables
from workbench.engine.progress import Progress
from workbench.formats.tables import TABLES
from workbench.models.report import View
from workbench.ui.panels.positioning.drawings import located_maps
from workbench.ui.widgets.picture_export import as_image


@pytest.fixture
def page(user, tmp_path):
    """The Locate page, with the three tables of a small simulated network opened."""
    paths = []
    for table in simulated_tables(SimulatorSettings(count=9, side=900, fewest=4, most=5)).values():
        paths.append(tmp_path / f"{table.name}.csv")
        TABLES.write(table.take(np.arange(min(60, table.rows - 1))), paths[-1], Progress())
    user.open(*paths)
    located = user.go_to("positioning").locate
    user.settle()
    return located


def trigger(menu, text):
    menu.aboutToShow.emit()
    next(entry for entry in menu.actions() if entry.text().startswith(text)).trigger()


def test_a_survey_is_fitted_watched_exported_and_reopened(user, page, tmp_path):
    assert "60 scans of 9 transmitters" in page.view.headline.text()
    user.choose(page.form.fields["track"], "track")
    user.choose(page.form.fields["method"], "Propagation, posterior mean")
    user.press_button("Run")
    user.settle()
    assert page.view.headline.text().endswith("on 60 scans.")
    user.choose(page.map.shade, "Predicted signal")
    fitted = page.map.view.shown.shading.values
    user.click(slider := user.go_to("monitor").slider)
    slider.setFocus()
    user.keys("Home")
    user.settle()
    assert not np.array_equal(page.map.view.shown.shading.values, fitted, equal_nan=True)
    user.keys("End")
    assert np.array_equal(page.map.view.shown.shading.values, fitted, equal_nan=True)

    page.map.slider.setFocus()
    user.keys("Right", "Right")
    assert page.map.caption.text().startswith("Scan 3, at 10 s")
    page.map.layers["transmitters"].trigger()
    user.settle()
    user.click(page.map.view.viewport(), page.map.view.pixel_of(page.result.outputs.map.located.estimates[40]))
    assert abs(page.map.view.shown.scan - 40) <= 2
    for shade, label in (("Strongest transmitter",) * 2, ("Where errors are large", "Error")):
        user.choose(page.map.shade, shade)
        assert page.map.view.shown.shading.label == label
        page.map.view.repaint()

    page.map.view.setFocus()
    user.keys(*["+"] * 25)
    assert np.ptp(page.map.view.area.vb.viewRange()[1]) < 20
    page.map.view.viewport().repaint()

    user.will_pick(tmp_path / "positions.geojson")
    trigger(user.panel("positioning").export_menu, "Positions")
    user.settle()
    assert len(json.loads((tmp_path / "positions.geojson").read_text())["features"]) == 60
    headline = page.view.headline.text()
    user.save_and_reopen(tmp_path / "saved.wbench")
    page = user.go_to("positioning").locate
    user.settle()
    assert page.is_current()
    assert page.view.headline.text() == headline
    assert page.map.view.shown.site.located.pictures.any()


def test_transmitters_are_added_dragged_turned_and_undone(user, page):
    view = page.map.view
    trigger(page.add_menu, "T9")
    user.click(view.viewport(), view.pixel_of(np.array([450, 880])))
    user.settle()
    assert view.transmitters.positions[8] == pytest.approx((450, 880), abs=6)
    start = view.pixel_of(view.transmitters.positions[8])
    user.drag(view.viewport(), start, view.pixel_of(np.array([600, 300])))
    user.settle()
    assert view.transmitters.positions[8] == pytest.approx((600, 300), abs=6)
    user.keys(".")
    user.settle()
    assert page.options()["placed"]["T9"].endswith(",15")
    here = view.pixel_of(view.transmitters.positions[8])
    user.drag(view.viewport(), here + QPointF(5, -18), here + QPointF(-60, 0))
    user.settle()
    assert np.cos(view.transmitters.directions[8]) == pytest.approx(-1, abs=0.01)
    user.keys("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    user.settle()
    assert view.transmitters.positions[8] == pytest.approx((450, 880), abs=6)


def test_a_floor_plan_is_placed_by_two_clicks_or_by_its_world_file(user, page, tmp_path):
    image = QImage(200, 100, QImage.Format.Format_RGB32)
    image.fill(0x808080)
    image.save(str(tmp_path / "plan.png"))
    user.will_pick(tmp_path / "plan.png")
    trigger(page.plans.menu, "Open")
    user.settle()
    dialog = user.dialog()
    user.press_button("Place", dialog)
    assert "two points" in dialog.notice.text
    for pixel, place, fields in zip(((20, 80), (180, 20)), ((80, 80), (720, 320)), dialog.fields, strict=True):
        user.click(dialog.picture, dialog.picture.shown_at(QPointF(*pixel)))
        for field, value in zip(fields, place, strict=True):
            user.fill(field, str(value))
    user.press_button("Place", dialog)
    user.settle()
    assert page.map.view.shown.plan.corners == pytest.approx(np.array([(0, 400), (800, 400), (0, 0)]), abs=3)

    (tmp_path / "plan.pgw").write_text("2\n0\n0\n-2\n101\n499\n")
    trigger(page.plans.menu, "Open")
    user.settle()
    user.activate(user.window)
    user.save_and_reopen(tmp_path / "saved.wbench")
    page = user.go_to("positioning").locate
    user.settle()
    assert page.map.view.shown.plan.corners.tolist() == [[100, 500], [500, 500], [100, 300]]


def test_moving_a_simulated_transmitter_updates_the_expected_accuracy(user):
    user.open_example("Plan a radio network")
    page = user.panel("positioning").simulator
    view, before = page.map.view, page.result.values["mean_errors"]
    user.drag(view.viewport(), view.pixel_of(view.transmitters.positions[27]), view.pixel_of(np.array([100, 100])))
    user.settle()
    assert page.result.values["mean_errors"] != before
    user.keys("Del")
    user.settle()
    assert page.result.values["mean_errors"] == before
    user.click(page.add_button)
    user.click(view.viewport(), view.pixel_of(np.array([2500, 2500])))
    user.settle()
    user.press_button("Survey this network")
    user.wait_until(lambda: user.state.items)
    user.settle()
    assert "65 transmitters" in user.panel("positioning").page.view.headline.text()


def test_a_raw_log_works_by_clicks_alone(user, reference):
    folder = reference / "positioning" / "ble"
    user.open(*(folder / name for name in ("survey_log_long.csv.gz", "test.csv", "transmitters.csv")))
    page = user.go_to("positioning").locate
    user.settle()
    user.press_button("Match ids (12 unmatched)…")
    dialog = user.dialog()
    user.click_cell(dialog.table, 0, 1)
    user.wait_until(QApplication.activePopupWidget)
    choices = QApplication.activePopupWidget().parent()
    choices.hidePopup()
    choices.setCurrentIndex(choices.findText("b827eb4521b4"))
    choices.activated.emit(choices.currentIndex())
    user.press_button("Use these", dialog)
    user.settle()
    assert page.match_button.text() == "Match ids (11 unmatched)…"
    user.activate(user.window)
    user.open(folder / "sensor_ids.csv")
    user.go_to("positioning")
    user.choose(page.pickers["ids"], "sensor_ids")
    user.press_button("Run")
    user.settle()
    assert not page.result.warnings
    assert page.result.values["mean_error"] < 2.3


def test_each_floor_has_its_own_plan_on_the_map_and_in_the_report(user, tmp_path):
    places = [(x, y, floor) for x in range(4) for y in range(4) for floor in (1, 2)]
    rows = "".join(f"{x},{y},{floor},{-40 - 5 * x - floor},{-50 - 5 * y}\n" for x, y, floor in places)
    (tmp_path / "survey.csv").write_text("x,y,floor,north wing,south wing\n" + rows)
    user.open(tmp_path / "survey.csv")
    page = user.go_to("positioning").locate
    user.settle()
    for entry, name, shade in (("Open a plan for floor 1", "first", 0xFF0000), ("Open a plan or map", "all", 0x0000FF)):
        (image := QImage(10, 10, QImage.Format.Format_RGB32)).fill(shade)
        image.save(str(tmp_path / f"{name}.png"))
        (tmp_path / f"{name}.pgw").write_text("1\n0\n0\n-1\n-3\n6\n")
        user.will_pick(tmp_path / f"{name}.png")
        trigger(page.plans.menu, entry)
        user.settle()
    for floor, shade in (("Floor 2", "#0000ff"), ("Floor 1", "#ff0000")):
        user.choose(page.map.floor, floor)
        user.settle()
        assert page.map.view.shown.plan.image.pixelColor(0, 0).name() == shade
    drawn = [as_image(picture) for picture in located_maps(user.workspace, page.view.result, {}, View())]
    first, second = (image.pixelColor(image.rect().center()) for image in drawn)
    assert first.red() > first.blue() and second.blue() > second.red()
