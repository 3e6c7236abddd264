"""Adding a computed column, with its first values on view as the formula is typed."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QWheelEvent
from PySide6.QtWidgets import QLineEdit

from workbench.analyses.tables.preparation.formula import as_written, columns_in
from workbench.models.result import Cell, Table
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.ui.panels.tables.step_dialog import FORMULA_HELP, StepDialog
from workbench.ui.widgets.controls import Choice, Part, column, label, row
from workbench.ui.widgets.result_view import ResultTable

_ROWS, _MOST_INPUTS = 5, 3
_FUNCTIONS = {
    "if": "if(condition, then, otherwise)", "missing": "missing(column)", "contains": 'contains(column, "text")',
    "is_limit": "is_limit(column): a cell such as <0.5", "limit": "limit(column): 0.5 for <0.5",
    "round": "round(number, decimals)", "min": "min(a, b, …)", "max": "max(a, b, …)", "abs": "abs: size without sign",
    "sqrt": "sqrt: square root", "ln": "ln: natural logarithm", "log10": "log10: base-10 logarithm",
    "exp": "exp: e to a power", "floor": "floor: round down", "ceil": "ceil: round up", "year": "year(date)",
    "month": "month(date)", "day": "day(date)", "weekday": "weekday(date): Monday is 1", "hour": "hour(date)",
}  # fmt: skip


class _Inserter(Choice):
    """Keys open the list, since stepping through it would insert every entry on the way."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Down, Qt.Key.Key_Space) or event.text().isalnum():
            self.showPopup()
        else:
            event.ignore()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class FormulaDialog(StepDialog):
    def lay_out(self, *controls: Part) -> None:
        self.columns = self._inserter("Insert a column", {as_written(name): name for name in self.place.before.names})
        self.functions = self._inserter("Insert a function", {f"{name}()": use for name, use in _FUNCTIONS.items()})
        self.first_rows = ResultTable(most_rows=_ROWS)
        room = self.first_rows.sizePolicy()
        room.setRetainSizeWhenHidden(True)
        self.first_rows.setSizePolicy(room)
        self.first_rows.show_table(Table("First rows", ("",), (("",),) * _ROWS))
        self.first_rows.hide()
        inserters, hint = row(self.columns, self.functions), label(FORMULA_HELP, "caption", wrap=True)
        self.fill(column(*controls, inserters, hint, self.outcome, self.first_rows, None, spacing=12))
        self.setMinimumWidth(540)
        self.form.edited.connect(self.first_rows.hide)
        self.form.fields["formula"].control.setFocus()

    def show_outcome(self, table: Dataset) -> None:
        super().show_outcome(table)
        values = self.form.values()
        replaced = values["replaced"]
        result = table.column(replaced).renamed(f"{replaced} (new)") if replaced else table.columns[-1]
        shown = [*columns_in(values["formula"], self.place.before)[:_MOST_INPUTS], result]
        rows = tuple(tuple(_cell(part, at) for part in shown) for at in range(min(_ROWS, table.rows)))
        self.first_rows.show_table(Table("First rows", tuple(part.name for part in shown), rows))
        self.first_rows.show()

    def _inserter(self, caption: str, texts: Mapping[str, str]) -> Choice:
        choice = _Inserter(caption, {"": f"{caption}…", **texts})
        choice.activated.connect(lambda: self._insert(choice))
        return choice

    def _insert(self, choice: Choice) -> None:
        line, text = self.form.fields["formula"].control, choice.key
        assert isinstance(line, QLineEdit)
        choice.choose("")
        line.insert(text)
        line.cursorBackward(False, int(text.endswith("()")))
        line.setFocus()


def _cell(column: Column, at: int) -> Cell:
    shown = column.shown(at)
    return "missing" if shown is None else shown[:40] if isinstance(shown, str) else shown
