"""Building a network with few actions and few numbers."""

import sys

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QApplication

from tests.support.network_user import NetworkUser
from workbench.examples.project_risk import project_risk
from workbench.models.networks.definitions.noisy_max import NoisyMax
from workbench.models.networks.definitions.ranked import Ranked
from workbench.models.networks.discrete_form import full_table
from workbench.models.networks.layout import card_sizes
from workbench.models.networks.state_order import preset_plan


class CountingUser(NetworkUser):
    """An action is a click, a double click, a drag, a key, or a name with the key that ends it.

    A number, with the key that ends it, is counted apart.
    """

    actions = numbers = 0

    def at(self, x, y):
        return self.canvas.transform.map(QPointF(x, y))

    def act(self, gesture, *arguments):
        self.actions += 1
        gesture(*arguments)
        QApplication.processEvents()

    def name(self, *names):
        for name in names:
            self.user.type(name)
            self.act(self.user.keys, "Return" if name == names[-1] else "Tab")

    def add_roots(self, x, y, *names):
        self.act(self.user.double_click, self.canvas, self.at(x, y))
        self.name(*names)

    def add_child(self, parent, x, y, name):
        self.act(self.user.drag, self.canvas, self.rim(parent), self.at(x, y))
        self.name(name)

    def band(self, first, last):
        self.act(self.user.drag, self.canvas, self.place(first, -0.12, -22), self.canvas.position_of(last))

    def pick(self, place, *path):
        self.act(self.user.right_click, self.canvas, place)
        for text in path:
            self.act(self.user.click_entry, text)

    def make(self, kind):
        box = self.panel.editor.kind
        self.act(self.user.click, box)
        view = box.view()
        place = view.visualRect(box.model().index(box.findText(kind), 0)).center()
        self.user.qtbot.wait(QApplication.doubleClickInterval())
        self.act(self.user.click, view.viewport(), place)
        self.user.activate(self.user.window)

    def fill(self, *numbers, step="Return"):
        """None passes over a row."""
        editor = self.panel.editor.current
        sheet = getattr(editor, "sheet", editor)
        self.act(self.user.click_cell, sheet.body, 0, sheet.model.first)
        for number in numbers:
            if number is None:
                self.act(self.user.keys, "Down")
            else:
                self.numbers += 1
                self.user.type(str(number))
                self.user.keys(step)


def test_a_risk_model_of_ten_nodes_takes_under_50_actions_and_30_numbers(user):
    analyst = CountingUser(user)
    analyst.canvas.look_at(QPointF(330, 230), 0.6)
    analyst.add_roots(-200, 0, "Experience", "Process", "Tools")
    analyst.band("Experience", "Tools")
    analyst.add_child("Process", -200, 200, "Capability")
    analyst.act(user.keys, "Ctrl+A")
    analyst.pick(analyst.title("Capability"), "Set states to", "low, medium, high")
    analyst.make("Ranked")
    analyst.fill(3, 2, 1, 0.12)
    for name, chances in {"Experience": (0.2, 0.5, 0.3), "Process": (0.3, 0.5, 0.2), "Tools": (0.1, 0.3, 0.6)}.items():
        analyst.act(analyst.select, name)
        analyst.fill(*chances, step="Tab")
    analyst.add_child("Capability", 100, 220, "Rework")
    analyst.fill(0.7, 0.3, 0.1)
    analyst.add_roots(350, 220, "Supplier fails", "Scope grows")
    analyst.fill(0.4)
    analyst.act(analyst.select, "Supplier fails")
    analyst.fill(0.1)
    analyst.band("Rework", "Scope grows")
    analyst.add_child("Supplier fails", 350, 420, "Delay")
    analyst.make("Noisy-OR")
    analyst.fill(0.6, None, 0.8, None, 0.5, None, 0.05)
    analyst.add_child("Delay", 620, 420, "Over budget")
    analyst.fill(0.75, 0.15)
    analyst.add_child("Over budget", 880, 420, "Client leaves")
    analyst.fill(0.3, 0.02)

    network = analyst.network
    assert analyst.actions < 50 and analyst.numbers < 30
    assert (len(network.nodes), len(network.arcs)) == (10, 9) and not analyst.document.drafts
    assert isinstance(network["Capability"].definition, Ranked) and isinstance(network["Delay"].definition, NoisyMax)
    capability = full_table(network, network["Capability"])
    assert capability.shape == (3, 3, 3, 3)
    rework = np.einsum("abcd,a,b,c,d", capability, [0.2, 0.5, 0.3], [0.3, 0.5, 0.2], [0.1, 0.3, 0.6], [0.7, 0.3, 0.1])
    delay = 1 - 0.95 * (1 - 0.6 * rework) * (1 - 0.8 * 0.1) * (1 - 0.5 * 0.4)
    over_budget = 0.15 + 0.6 * delay
    assert analyst.belief("Client leaves", "yes") == pytest.approx(0.02 + 0.28 * over_budget)
    example = project_risk()
    (document,) = example.items.values()
    for node in document.network.nodes:
        assert full_table(document.network, node) == pytest.approx(full_table(network, network[node.name]))


@pytest.mark.parametrize(
    ("old", "preset", "sources"),
    [
        (("yes", "no"), ("low", "medium", "high"), [1, None, 0]),
        (("No", "Yes"), ("yes", "no"), [1, 0]),
        (("a", "b", "c"), ("low", "medium", "high"), [0, 1, 2]),
        (("low", "medium", "high"), ("present", "absent"), [2, 0]),
        (("low", "medium", "high"), ("very low", "low", "medium", "high", "very high"), [None, 0, 1, 2, None]),
    ],
)
def test_a_preset_keeps_what_the_states_meant(old, preset, sources):
    assert preset_plan(old, preset) == list(zip(preset, sources, strict=True))


@pytest.fixture
def garden(user, tmp_path):
    return NetworkUser.on_wet_grass(user, tmp_path)


def test_rows_are_filled_from_the_tables_menu_and_keys(user, garden):
    garden.select("Grass")
    grid = garden.panel.editor.current.body
    user.click_cell(grid, 0, 2)
    user.keys("Ctrl+Shift+D")
    assert "Select two typed rows" in garden.panel.notice.text
    user.keys("Shift+Down", "Shift+Down", "Shift+Down")
    user.right_click(grid.viewport(), grid.visualRect(grid.currentIndex()).center())
    user.click_entry("Fill between the first and last rows")
    assert garden.network["Grass"].definition.rows[:, 0] == pytest.approx([0.99, 0.66, 0.33, 0])
    user.keys("Ctrl+D")
    assert garden.network["Grass"].definition.rows[:, 1] == pytest.approx([0.01] * 4)


def test_the_table_takes_the_room_that_it_needs_and_gives_it_back(user, garden):
    garden.select("Grass")
    user.menu("Edit", "Select all")
    user.right_click(garden.canvas, garden.title("Grass"))
    user.click_entry("Set states to")
    user.click_entry("low, medium, high")
    garden.select("Grass")
    grid = garden.panel.editor.current.body
    QApplication.processEvents()
    usual = grid.height()
    assert grid.verticalScrollBar().maximum() > 0
    user.click(garden.panel.table_room.button)
    user.wait_until(lambda: grid.verticalScrollBar().maximum() == 0, 5)
    user.keys("Ctrl+T")
    user.wait_until(lambda: grid.height() == usual, 5)


def test_a_notice_never_shifts_the_drawing(user, garden):
    garden.canvas.zoom_to_fit()
    garden.observe("Rain", "no")
    before = garden.canvas.transform
    garden.observe("Sprinkler", "off")
    garden.observe("Grass", "wet")
    assert garden.panel.status.problem.isVisible() and garden.canvas.transform == before
    garden.observe("Grass", "wet")
    assert not garden.panel.status.problem.isVisible() and garden.canvas.transform == before
    garden.draw_arc("Grass", "Rain")
    user.settle()
    assert garden.panel.notice.isVisible() and garden.canvas.transform == before
    in_window = garden.canvas.mapTo(user.window, garden.canvas.position_of("Grass"))
    user.window.notice.tell("The disk is full.", "error")
    user.settle()
    assert garden.canvas.mapTo(user.window, garden.canvas.position_of("Grass")) == in_window


def test_backspace_deletes_on_a_mac(user, tmp_path, monkeypatch):
    user.leave()
    with monkeypatch.context() as mac:
        mac.setattr("workbench.ui.shell.menus.sys", type(sys)("sys"))
        mac.setattr("workbench.ui.shell.menus.sys.platform", "darwin", raising=False)
        user.start()
    garden = NetworkUser.on_wet_grass(user, tmp_path)
    garden.select("Rain")
    user.keys("F2", "End", "Backspace", "Return")
    assert "Rai" in garden.network.names
    user.keys("Backspace")
    assert garden.network.names == ("Sprinkler", "Grass")


def test_cards_that_a_preset_makes_taller_do_not_come_to_overlap(user):
    analyst = CountingUser(user)
    analyst.add_roots(0, 0, "Cause")
    analyst.add_child("Cause", 0, 110, "Effect")
    analyst.act(user.keys, "Ctrl+A")
    analyst.pick(analyst.title("Effect"), "Set states to", "very low, low, medium, high, very high")
    document = analyst.panel.editing.document
    gap = document.drawing.positions["Effect"][1] - document.drawing.positions["Cause"][1]
    assert gap > card_sizes(document.network.nodes)[0, 1] > 110
