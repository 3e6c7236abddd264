"""A dialog that closes only when what it asks for has been accepted."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from workbench.errors import InputError
from workbench.ui.widgets.controls import Part, button, column, row
from workbench.ui.widgets.notice import Notice
from workbench.ui.widgets.tab_order import order_tab_stops


class Dialog(QDialog):
    """Subclasses lay out their content with `fill`, and do their work in `commit`, which may raise InputError."""

    def __init__(self, parent: QWidget, title: str, verb: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.notice, self.confirm = Notice(), button(verb, self.accept, "primary")

    def fill(self, *content: Part) -> None:
        buttons = row(None, button("Cancel", self.reject), self.confirm)
        column(*content, self.notice, buttons, margins=16, spacing=12, on=self)
        self.confirm.setDefault(True)

    def commit(self) -> None:
        raise NotImplementedError

    def show_problem(self, error: InputError) -> None:
        self.notice.say(str(error))

    def focusNextPrevChild(self, forward: bool) -> bool:
        order_tab_stops(self)
        return super().focusNextPrevChild(forward)

    def accept(self) -> None:
        try:
            self.commit()
        except InputError as error:
            self.show_problem(error)
        else:
            super().accept()
