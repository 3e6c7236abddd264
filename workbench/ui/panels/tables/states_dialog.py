"""Renaming, merging and reordering a column's states."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from workbench.models.tables.dataset import Dataset
from workbench.ui.panels.tables.step_dialog import StepDialog
from workbench.ui.widgets.controls import Part, action, as_tooltip, button, column, label, row, tool_button
from workbench.wording import counted, quoted

_OLD_NAME = Qt.ItemDataRole.UserRole


class StatesDialog(StepDialog):
    def lay_out(self, *controls: Part) -> None:
        self.states, self._listed = QListWidget(), ""
        self.states.setAccessibleName("States")
        self.states.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.states.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        up = action(self, "Move up", lambda: self._move(-1), "Alt+Up", "arrow-up")
        down = action(self, "Move down", lambda: self._move(1), "Alt+Down", "arrow-down")
        merge = button("Merge", self._merge, tip="Gives the selected states the name of the first.")
        hint = label("Double-click or F2 to rename, drag to reorder. States with the same name merge.", "caption", True)
        tools = row(tool_button(up), tool_button(down), merge, None)
        self.fill(column(*controls, self.states, tools, hint, self.outcome))
        self.resize(440, 500)
        self._list_states(dict(super().other_options().get("states", ())))
        self.form.edited.connect(lambda: self._list_states({}))
        self.states.itemChanged.connect(self.changed)
        self.states.model().rowsMoved.connect(self.changed)

    def other_options(self) -> Mapping[str, Any]:
        items = map(self.states.item, range(self.states.count()))
        return {"states": tuple((item.data(_OLD_NAME), item.text()) for item in items)}

    def show_outcome(self, table: Dataset) -> None:
        states = table.column(self._listed).states
        self.outcome.setText(f"{counted(len(states), 'state')}: {quoted(states)}.")

    def _list_states(self, names: Mapping[str, str]) -> None:
        if not (name := self.form.values()["column"]) or name == self._listed:
            return
        self._listed, states = name, self.place.before.column(name).states
        self.states.clear()
        for state in dict.fromkeys([*(state for state in names if state in states), *states]):
            item = QListWidgetItem(names.get(state, state))
            item.setData(_OLD_NAME, state)
            item.setToolTip(as_tooltip(f"Was “{state}”"))
            item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
            self.states.addItem(item)

    def _move(self, by: int) -> None:
        if (place := self.states.currentRow()) >= 0 and 0 <= place + by < self.states.count():
            self.states.insertItem(place + by, self.states.takeItem(place))
            self.states.clearSelection()
            self.states.setCurrentRow(place + by)
            self.changed()

    def _merge(self) -> None:
        chosen = sorted(self.states.selectedItems(), key=self.states.row)
        if len(chosen) < 2:
            self.notice.say("Select two or more states first, with Ctrl or Shift.", "info")
        for item in chosen[1:]:
            item.setText(chosen[0].text())
