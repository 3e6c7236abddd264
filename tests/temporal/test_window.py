"""Temporal networks in the real window."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.support.network_user import NetworkUser
from tests.support.temporal_networks import beliefs, chain
from workbench.engine.progress import Progress
from workbench.formats.networks import NETWORKS, NetworkFile
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.findings import OverTime
from workbench.models.networks.node import Parent
from workbench.models.temporal.nodes import is_temporal, lagged_arcs, repeats
from workbench.projects.fits import last_fit

LEFT, SHIFT = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier


@pytest.fixture
def person(user, tmp_path):
    NETWORKS.write(NetworkFile(NetworkDocument(chain())), tmp_path / "chain.xdsl", Progress())
    user.open(tmp_path / "chain.xdsl")
    return NetworkUser(user)


def draw_from_the_step_before(person, parent, child):
    end = person.canvas.position_of(child).toPoint()
    QTest.mousePress(person.canvas, LEFT, SHIFT, person.rim(parent).toPoint())
    QTest.mouseMove(person.canvas, end)
    QTest.mouseRelease(person.canvas, LEFT, SHIFT, end)


def observe(person, row, step, state):
    grid = person.panel.timeline.grid
    person.user.click_cell(grid, row, step)
    (choice,) = (entry for entry in grid.menu.actions() if entry.text() == state)
    person.user.click(grid.menu, grid.menu.actionGeometry(choice).center())
    person.user.activate(person.user.window)


def test_findings_on_the_timeline_smooth_filter_and_survive_saving(user, person, tmp_path):
    timeline = person.panel.timeline
    observe(person, 1, 2, "b")
    timeline.grid.setFocus()
    user.keys("Right", "1")
    evidence = {"Sign@2": "b", "Sign@3": "a"}
    assert person.belief("State@1", "a") == pytest.approx(beliefs(chain(), evidence=evidence).series["State"][1, 0])
    assert (timeline.model.text(1, 2), timeline.model.headings[3:5]) == ("= b", ["Step 3", "Forecast 4"])
    user.choose(timeline.uses, "Use findings so far")
    assert person.belief("State@1", "a") == pytest.approx(0.62)
    assert timeline.model.text(0, 1) == "62.0% a"
    user.fill(timeline.steps.lineEdit(), "30")
    user.keys("Return")
    assert person.belief("State@29", "a") == pytest.approx(2 / 3, abs=1e-3)
    assert person.panel.beliefs_result().settings["filter"]

    user.save_and_reopen(tmp_path / "time.wbench")
    person = NetworkUser(user)
    assert person.document.scenario.findings == {"Sign": OverTime(((2, "b"), (3, "a")))}
    assert person.belief("State@1", "a") == pytest.approx(0.62)
    NETWORKS.write(NetworkFile(person.document), tmp_path / "longer.xdsl", Progress())
    assert NETWORKS.read(tmp_path / "longer.xdsl", Progress()).document.network.steps == 30
    user.click(person.panel.timeline.unroll)
    user.settle()
    assert len(person.network.nodes) == 60 and not is_temporal(person.network)
    assert person.document.scenario.observed_states == evidence


def test_arcs_between_steps_come_and_go_by_mouse_and_keys(user, person):
    user.settle()
    draw_from_the_step_before(person, "Sign", "State")
    person.select("Sign")
    user.keys("B")
    assert person.network["Sign"].parents == (Parent("State"), Parent("Sign", 1))
    assert person.panel.editor.title.text() == "P(Sign | State, Sign (t−1))"
    assert len(lagged_arcs(person.network)) == 3
    user.keys("B", "Shift+T")
    assert not repeats(person.network["Sign"]) and lagged_arcs(person.network) == [(Parent("State", 1), "State")]
    user.keys("Ctrl+Z", "Ctrl+Z")
    assert len(lagged_arcs(person.network)) == 3
    user.click(person.canvas, person.place("Sign", 0.5, 40))
    assert person.panel.timeline.grid.hasFocus() and person.panel.timeline.grid.currentIndex().row() == 1


def test_a_network_is_drawn_over_the_liver_panel_fitted_and_forecasts_a_patient(user, reference, command, tmp_path):
    table = reference / "temporal" / "liver.csv"
    user.open(table)
    person = NetworkUser(user)
    signs = ["bilirubin", "ascites", "edema"]
    columns = person.panel.drawer.columns
    for sign in signs:
        place = columns.visualRect(columns.model().index(next(iter(user.state.items.values())).names.index(sign), 0))
        user.click(columns.viewport(), place.center())
        user.keys("Return")
        user.settle()
    person.canvas.setFocus()
    user.keys("N")
    user.type("severity")
    user.keys("Return", "F")
    for sign in signs:
        person.draw_arc("severity", sign)
    draw_from_the_step_before(person, "severity", "severity")
    draw_from_the_step_before(person, "edema", "edema")
    assert all(map(repeats, person.network.nodes))
    person.fit()
    (fit,) = user.state.results.values()
    assert (fit.values["sequences"], fit.values["steps"], fit.values["hidden"]) == (312, 1557, ["severity"])

    person.canvas.setFocus()
    user.keys("Shift+B")
    user.click(person.panel.timeline.subject)
    dialog = user.dialog()
    user.settle()
    user.choose(dialog.subject, "2")
    user.click(dialog.confirm)
    user.activate(user.window)
    assert last_fit(person.panel.editing.key, user.state) is fit
    seen = person.document.scenario.findings["bilirubin"].seen
    grid = person.panel.timeline.grid
    assert grid.viewport().rect().contains(grid.visualRect(grid.model().index(0, seen[-1][0] + 1)))
    assert seen[0] == (0, "normal") and seen[-1][1] == "high"
    ahead = f"bilirubin@{seen[-1][0] + 1}"
    forecast = person.belief(ahead, "high")
    assert forecast > beliefs(person.network, steps=20).posteriors[ahead]["high"] + 0.05
    NETWORKS.write(NetworkFile(person.document), tmp_path / "liver.xdsl", Progress())
    again = command.json("infer", tmp_path / "liver.xdsl", "--findings", table, "--of", 2)
    assert again["posteriors"][ahead]["high"] == pytest.approx(forecast)


def test_the_example_finds_when_a_pump_wore_out(user):
    user.open_example("Pump wear")
    user.settle()
    person = NetworkUser(user)
    assert person.belief("Wear@1", "worn") < 0.05 < 0.95 < person.belief("Wear@5", "worn")
    assert person.network.sheet("Wear").cells[2:, 1] == pytest.approx([0.05, 0.9, 0.2, 0.9], abs=0.06)
    assert person.panel.timeline.isVisible()
    person.choose("Learn structure…")
    assert user.panel("structure").over_time.isVisible()
