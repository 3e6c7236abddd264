"""Influence diagrams in the real window."""

import shlex

import pytest
from PySide6.QtCore import QPointF
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QLabel

from tests.decisions.diagrams import pigs
from tests.support.network_user import NetworkUser
from workbench.examples.decisions import wildcatter
from workbench.models.decisions.nodes import is_decision, is_utility
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.layout import placed
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset


class Adviser(NetworkUser):
    @property
    def prospects(self):
        self.user.settle()
        return self.canvas.cards.shown.beliefs.prospects

    def add(self, kind, name, x, y, states=()):
        self.user.right_click(self.canvas, QPointF(x, y))
        self.user.click_entry(f"Add a {kind} here")
        self.user.type(name)
        self.user.keys("Return")
        if states:
            self.name_states(states)

    def name_states(self, states):
        self.user.click(self.panel.editor.states)
        dialog = self.user.dialog()
        for _ in range(2):
            self.user.click(dialog.remove)
        for state in states:
            self.user.click(dialog.add)
            self.user.type(state)
            self.user.keys("Return")
        self.user.click(dialog.confirm)
        self.user.activate(self.user.window)

    def enter(self, name, text):
        self.select(name)
        grid = self.panel.editor.current.body
        self.user.click_cell(grid, 0, grid.model().first)
        QGuiApplication.clipboard().setText(text)
        self.user.menu("Edit", "Paste")

    def tab(self, place):
        pane = self.panel.advice
        self.user.click(pane.tabs, QPointF(pane.tabs.tabRect(place).center()))
        self.user.settle()
        return " | ".join(label.text() for label in pane.lines.findChildren(QLabel))


def showing(user, document):
    user.workspace.add_item("Add", document)
    user.settle()
    return Adviser(user)


def test_the_oil_wildcatter_is_drawn_from_nothing(user, tmp_path):
    oil = Adviser(user)
    oil.add("decision", "Test", 110, 60)
    oil.add("node", "Oil", 520, 70, ["dry", "wet", "soaking"])
    oil.add("node", "Result", 310, 170, ["closed", "open", "diffuse"])
    oil.add("decision", "Drill", 310, 320)
    oil.add("utility", "Cost", 100, 300)
    oil.add("utility", "Profit", 520, 300)
    user.keys("F")
    for arc in ("Test Result", "Oil Result", "Result Drill", "Test Cost", "Drill Profit", "Oil Profit"):
        oil.draw_arc(*arc.split())
    oil.enter("Oil", "0.5\t0.3\t0.2")
    oil.enter("Result", "0.1\t0.3\t0.6\n0.3\t0.4\t0.3\n0.5\t0.4\t0.1")
    oil.enter("Profit", "-70\n50\n200")
    oil.select("Cost")
    user.click_cell(oil.panel.editor.current.body, 0, 1)
    user.type("-10")
    user.keys("Return")
    assert oil.prospects.options["Test"] == pytest.approx({"yes": 22.5, "no": 20})
    assert "choose “yes”. The expected utility is 22.5" in oil.panel.advice.headline.text()
    user.menu("Edit", "Undo")
    assert oil.prospects.total == pytest.approx(32.5)
    user.menu("Edit", "Redo")
    oil.draw_arc("Profit", "Cost")
    assert "Nothing can depend on the utility “Profit”" in oil.panel.notice.text
    user.save_and_reopen(tmp_path / "oil.wbench")
    assert Adviser(user).prospects.total == pytest.approx(22.5)


def test_the_advice_follows_clicks(user):
    user.open_example("Oil wildcatter")
    oil = Adviser(user)
    assert "If Result = diffuse | no | 41.0% of cases, expect -10" in oil.tab(0)
    assert oil.tab(1).startswith("-80 | 20.0% | -10 | 41.0%")
    assert oil.tab(2) == "Oil | 32.5"
    oil.select("Test cost")
    assert "Now -10. If below -12.5, choose no." in oil.tab(3)
    oil.observe("Result", "closed")
    assert "Choose an option of “Test” first" in oil.panel.status.problem.text
    oil.observe("Test", "yes")
    assert oil.prospects.options == {"Drill": pytest.approx({"yes": 77.5, "no": -10})}
    assert oil.panel.advice.headline.text().startswith("For “Drill”, choose “yes”")
    user.click(oil.panel.advice.buttons.add_button)
    user.settle()
    assert "77.5" in user.state.report.blocks[-1].excerpt.headline


def test_the_advice_is_repeated_by_its_command(user, command, tmp_path):
    user.open_example("Oil wildcatter")
    oil = Adviser(user)
    oil.observe("Oil", "wet")
    oil.tab(3)
    user.will_pick(tmp_path / "oil.wbench")
    oil.panel.advice.buttons.copy_as_command()
    user.press_button("Save and copy")
    user.settle()
    found = command.json(*shlex.split(QGuiApplication.clipboard().text())[1:])
    assert found["options"] == pytest.approx({"yes": 40, "no": 50})
    assert found["flip_points"] == oil.panel.advice.result.values["flip_points"]


def test_the_keyboard_adds_both_kinds_and_takes_an_option(user):
    new = Adviser(user)
    new.canvas.setFocus()
    user.keys("Shift+U", "Return", "Shift+D", "Return", "2")
    assert is_utility(new.network["New utility"]) and is_decision(new.network["New decision"])
    assert new.document.scenario.settled_state("New decision") == "no"


def test_memory_is_in_view_and_can_be_changed(user):
    farm = showing(user, placed(NetworkDocument(pigs(3))))
    assert farm.prospects.total == pytest.approx(729.225)
    user.choose(farm.panel.advice.memory, "Limited memory")
    assert farm.prospects.total == pytest.approx(726.8121)
    user.menu("Edit", "Undo")
    assert farm.panel.advice.memory.currentText() == "Full memory"


def test_kinds_change_both_ways(user):
    oil = showing(user, wildcatter())
    oil.select("Test")
    user.choose(oil.panel.editor.kind, "Utility")
    assert "Remove the arcs from “Test”" in oil.panel.notice.text
    user.choose(oil.panel.editor.kind, "Table")
    assert oil.prospects.total == pytest.approx((22.5 + 20) / 2) and not is_decision(oil.network["Test"])
    user.choose(oil.panel.editor.kind, "Decision")
    assert oil.prospects.total == pytest.approx(22.5)
    oil.select("Test cost")
    user.choose(oil.panel.editor.kind, "Table")
    user.choose(oil.panel.editor.kind, "Utility")
    assert is_utility(oil.network["Test cost"]) and oil.prospects.total == pytest.approx(32.5)


def test_a_diagram_is_fitted_in_the_window(user):
    wells = {"Test": ["yes"] * 40, "Oil": ["dry"] * 36 + ["wet", "soaking", None, None], "Result": ["open"] * 40}
    user.workspace.add_item("Add", Dataset("wells", tuple(Column.of_text(*each) for each in wells.items())))
    oil = showing(user, wildcatter())
    oil.select("Profit")
    assert oil.fit().values["rows_used"] == 40
    assert oil.belief("Oil", "dry") > 0.8 and is_utility(oil.network["Profit"])
    assert "“no”" in oil.panel.advice.headline.text().split(".")[0]


def test_utilities_are_pasted_as_a_spreadsheet_shows_money(user):
    user.open_example("Oil wildcatter")
    oil = Adviser(user)
    oil.enter("Test cost", "($1,200.50)\n3 €")
    assert oil.network["Test cost"].definition.amounts.ravel().tolist() == [-1200.5, 3]


def test_what_a_decision_sees_is_not_called_worthless(user):
    user.open_example("Oil wildcatter")
    oil = Adviser(user)
    oil.observe("Test", "yes")
    assert oil.tab(2).endswith("Result (known already) | 0")
    assert oil.panel.advice.result.tables[0].headings[1] == "Expected utility if always taken"
