"""Filtering rows, with the column's states offered as the value is typed."""

from PySide6.QtCore import QEvent, QObject, QStringListModel, Qt
from PySide6.QtWidgets import QCompleter, QLineEdit

from workbench.ui.panels.tables.step_dialog import FORMULA_HELP, StepDialog
from workbench.ui.widgets.controls import Part, label


class FilterDialog(StepDialog):
    def lay_out(self, *controls: Part) -> None:
        self._hint, self._states = label(FORMULA_HELP, "caption", wrap=True), QStringListModel(self)
        self.completer = QCompleter(self._states, self)
        self.completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.completer.setFilterMode(Qt.MatchFlag.MatchContains)
        self.completer.activated.connect(self.changed)
        value = self.form.fields["value"].control
        assert isinstance(value, QLineEdit)
        value.setCompleter(self.completer)
        value.installEventFilter(self)
        self.form.insert_below("formula", self._hint)
        self.form.edited.connect(self._follow_form)
        self._follow_form()
        super().lay_out(*controls)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.MouseButtonRelease and not self.form.values()["value"]:
            self.completer.setCompletionPrefix("")
            self.completer.complete()
        return super().eventFilter(watched, event)

    def _follow_form(self) -> None:
        values = self.form.values()
        self._hint.setVisible(values["test"] == "formula")
        states = list(self.place.before.column(values["column"]).states) if values["column"] else []
        if states != self._states.stringList():
            self._states.setStringList(states)
