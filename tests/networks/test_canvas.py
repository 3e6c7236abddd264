import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.support.network_user import NetworkUser
from tests.support.nodes import table_of
from tests.support.user import NO_KEY
from workbench.models.networks.discrete_form import discrete_form


@pytest.fixture
def editor(user, tmp_path):
    return NetworkUser.on_wet_grass(user, tmp_path)


def add_node(editor, name, x, y):
    editor.user.double_click(editor.canvas, QPoint(x, y))
    editor.user.type(name)
    editor.user.keys("Return")


def test_a_network_is_drawn_from_nothing_and_undone_to_nothing(user):
    editor = NetworkUser(user)
    add_node(editor, "Rain 1 <b>", 200, 80)
    add_node(editor, "Grass", 500, 300)
    assert (editor.canvas.position_of("Grass") - QPointF(500, 300)).manhattanLength() < 3
    editor.draw_arc("Rain 1 <b>", "Grass")
    assert editor.network.arcs == (("Rain 1 <b>", "Grass"),)
    assert editor.belief("Grass", "yes") == pytest.approx(0.5)
    user.keys(*["Ctrl+Z"] * 5)
    assert not user.state.items
    user.keys(*["Ctrl+Y"] * 5)
    assert editor.network.arcs == (("Rain 1 <b>", "Grass"),)


def test_the_keyboard_alone_draws_and_observes(user):
    editor = NetworkUser(user)
    for name in ("A", "B"):
        user.keys("N")
        user.type(name)
        user.keys("Return")
    user.keys("Up", "Shift+Down", "A")
    assert editor.network.arcs == (("A", "B"),)
    user.keys("R", "2")
    assert (editor.network.arcs, editor.document.scenario.observed_states) == ((("B", "A"),), {"B": "no"})
    user.keys("Shift+A", "0")
    assert (editor.network.arcs, editor.document.scenario.observed_states) == ((), {})


def test_clicking_a_state_observes_it_and_again_clears_it(editor):
    editor.observe("Grass", "wet")
    wet_with_rain = 0.2 * (0.4 * 0.99 + 0.6 * 0.8)
    wet = wet_with_rain + 0.8 * 0.4 * 0.9
    assert editor.belief("Rain", "yes") == pytest.approx(wet_with_rain / wet)
    assert f"P(evidence) = {wet:.3g}" in editor.panel.status.summary.text()
    editor.observe("Grass", "wet")
    assert editor.belief("Rain", "yes") == pytest.approx(0.2)


def test_impossible_evidence_names_the_findings_and_can_be_cleared(user, editor):
    for finding in (("Rain", "no"), ("Sprinkler", "off"), ("Grass", "wet")):
        editor.observe(*finding)
    assert "Rain = no, Sprinkler = off and Grass = wet" in editor.panel.status.problem.text
    assert not editor.canvas.posteriors
    user.press_button("Clear evidence", editor.panel.status)
    assert editor.belief("Rain", "yes") == pytest.approx(0.2)


def test_an_arc_that_closes_a_cycle_is_refused(editor):
    editor.draw_arc("Grass", "Rain")
    assert len(editor.network.arcs) == 2
    assert "cycle" in editor.panel.notice.text


def test_a_taken_name_is_refused(user, editor):
    user.double_click(editor.canvas, editor.title("Rain"))
    user.type("Grass")
    user.keys("Return")
    assert "already a node named “Grass”" in editor.panel.notice.text
    assert editor.network.names == ("Rain", "Sprinkler", "Grass")


def test_moving_a_node_leaves_the_model_alone(user, editor):
    network, (x, y) = editor.network, editor.document.drawing.positions["Rain"]
    user.drag(editor.canvas, editor.title("Rain"), editor.title("Rain") + QPointF(50, 0))
    assert editor.document.drawing.positions["Rain"] == pytest.approx((x + 50 / editor.canvas.zoom, y), abs=1.5)
    assert editor.network is network


def test_an_arc_is_selected_reversed_and_deleted(user, editor):
    middle = (editor.canvas.position_of("Rain") + editor.canvas.position_of("Grass")) / 2
    user.click(editor.canvas, middle)
    user.keys("R")
    assert ("Grass", "Rain") in editor.network.arcs
    user.keys("Del")
    assert editor.network.arcs == (("Sprinkler", "Grass"),)


def test_a_rubber_band_selects_and_a_paste_keeps_arcs_and_tables(user, editor):
    user.drag(editor.canvas, QPointF(3, 3), QPointF(editor.canvas.width() - 3, editor.canvas.height() - 3))
    user.keys("Ctrl+C", "Ctrl+V")
    assert editor.network["Grass 2"].parent_names == ("Rain 2", "Sprinkler 2")
    assert np.allclose(table_of(editor.network["Grass 2"]), table_of(editor.network["Grass"]))
    user.keys("Del")
    assert len(editor.network.nodes) == 3


def test_the_wheel_zooms_at_the_pointer_and_space_pans(user, editor):
    canvas, pointer, zoom = editor.canvas, editor.canvas.position_of("Rain"), editor.canvas.zoom
    wheel = (QPoint(), QPoint(0, -240), Qt.MouseButton.NoButton, NO_KEY, Qt.ScrollPhase.NoScrollPhase, False)
    QApplication.sendEvent(canvas, QWheelEvent(pointer, pointer, *wheel))
    assert canvas.zoom < zoom
    assert (canvas.position_of("Rain") - pointer).manhattanLength() < 3
    QTest.keyPress(canvas, Qt.Key.Key_Space)
    user.drag(canvas, pointer, pointer + QPointF(40, 20))
    QTest.keyRelease(canvas, Qt.Key.Key_Space)
    assert (canvas.position_of("Rain") - pointer - QPointF(40, 20)).manhattanLength() < 4
    assert user.workspace.project.undo_label == "Open network"


def test_find_selects_a_node_and_layout_puts_parents_above(user, editor):
    user.keys("Ctrl+F")
    user.type("sprink")
    user.keys("Return")
    assert editor.canvas.selected == ["Sprinkler"]
    user.drag(editor.canvas, editor.title("Sprinkler"), editor.title("Grass") + QPointF(220, 60))
    user.menu("Network", "Lay out")
    user.settle()
    positions = editor.document.drawing.positions
    assert positions["Sprinkler"][1] == positions["Rain"][1] < positions["Grass"][1]


def test_states_are_renamed_reordered_and_added_with_their_probabilities(user, editor):
    editor.observe("Rain", "yes")
    user.click(editor.panel.editor.states)
    dialog = user.dialog()
    user.press_button("Rename", dialog)
    user.type("heavy")
    user.keys("Return")
    user.click(dialog.down)
    user.click(dialog.add)
    user.type("no")
    user.keys("Return")
    user.click(dialog.confirm)
    assert "“no” twice" in dialog.notice.text
    user.press_button("Rename", dialog)
    user.type("light")
    user.click(dialog.confirm)
    rain = editor.network["Rain"]
    assert (rain.states, table_of(rain).tolist()) == (("no", "heavy", "light"), [0.8, 0.2, 0])
    assert editor.document.scenario.observed_states == {"Rain": "heavy"}
    assert table_of(editor.network["Grass"])[1, 0, 0] == pytest.approx(0.99)


def test_a_network_is_exported_and_opened_again(user, editor, tmp_path):
    before = editor.document
    user.will_pick(tmp_path / "out.bif")
    user.menu("Network", "Export the network")
    user.settle()
    user.open(tmp_path / "out.bif")
    assert editor.document is not before
    assert editor.document.drawing.positions == before.drawing.positions
    assert np.allclose(discrete_form(editor.network).tables, discrete_form(before.network).tables, rtol=1e-15)
