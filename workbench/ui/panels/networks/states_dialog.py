"""Adds, renames, reorders and removes a node's states."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from workbench.ui.panels.networks.editing import Editing
from workbench.ui.widgets.controls import action, button, column, label, row
from workbench.ui.widgets.dialog import Dialog
from workbench.wording import unused_name

_OLD_INDEX = Qt.ItemDataRole.UserRole


class StatesDialog(Dialog):
    def __init__(self, parent: QWidget, editing: Editing, name: str) -> None:
        super().__init__(parent, f"States of {name}", "Apply")
        self._editing, self._name = editing, name
        self.states = QListWidget()
        self.states.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.states.setAccessibleName("States")
        for index, state in enumerate(editing.document.network[name].states):
            self._append(state, index)
        self.states.setCurrentRow(0)
        self.add, self.remove = button("Add", self._add), button("Remove", self._remove)
        self.up, self.down = button("Move up", lambda: self._move(-1)), button("Move down", lambda: self._move(1))
        rename = button("Rename", self._rename)
        action(self.states, "Remove", self._remove, "Del")
        help = label(
            "Probabilities follow their states. A new state starts at 0 unless the table is untouched.",
            "muted",
            wrap=True,
        )
        self.fill(help, row(self.states, column(self.add, rename, self.remove, self.up, self.down, None)))
        self.resize(400, 340)

    def commit(self) -> None:
        plan = [(entry.text().strip(), entry.data(_OLD_INDEX)) for entry in self._entries()]
        changed = self._editing.document.with_states(self._name, plan)
        self._editing.apply("Change states", lambda _: changed)

    def _entries(self) -> list[QListWidgetItem]:
        return [self.states.item(index) for index in range(self.states.count())]

    def _append(self, state: str, old_index: int | None) -> QListWidgetItem:
        entry = QListWidgetItem(state, self.states)
        entry.setData(_OLD_INDEX, old_index)
        entry.setFlags(entry.flags() | Qt.ItemFlag.ItemIsEditable)
        return entry

    def _add(self) -> None:
        self.states.setCurrentItem(
            self._append(unused_name("new state", (entry.text() for entry in self._entries())), None)
        )
        self._rename()

    def _rename(self) -> None:
        self.states.edit(self.states.currentIndex())

    def _remove(self) -> None:
        self.states.takeItem(self.states.currentRow())

    def _move(self, step: int) -> None:
        place = self.states.currentRow()
        if place >= 0 and 0 <= place + step < self.states.count():
            self.states.insertItem(place + step, self.states.takeItem(place))
            self.states.setCurrentRow(place + step)
