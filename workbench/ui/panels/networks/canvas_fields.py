"""The text fields that appear on the canvas: a node's name, and a number's value."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit

from workbench.errors import InputError
from workbench.models.networks.layout import TITLE_HEIGHT
from workbench.ui.widgets.controls import set_role
from workbench.ui.widgets.graph.view import GraphView

_WIDTH_FOR_A_HINT = 180


class CanvasField(QLineEdit):
    def __init__(self, canvas: GraphView, name: str) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self.setAccessibleName(name)
        self.hide()

    def dismiss(self) -> None:
        if self.hasFocus():
            self._canvas.setFocus()
        self.hide()

    def appear(self) -> None:
        self.show()
        self.selectAll()
        self.setFocus()


class NameField(CanvasField):
    """Enter or a click elsewhere accepts the name; Escape keeps the old one. On a new node, Tab adds another."""

    next_requested = Signal(str)
    """The node that was just named."""

    def __init__(self, canvas: GraphView, rename: Callable[[str, str], None]) -> None:
        super().__init__(canvas, "Node name")
        self._rename = rename
        self._node: str | None = None
        self._is_new = False
        canvas.view_changed.connect(self._accept)

    def edit(self, name: str, is_new: bool = False) -> None:
        self._is_new = is_new
        self._canvas.reveal(name, closely=True)
        box = self._canvas.transform.mapRect(self._canvas.graph.box(self._canvas.graph.index[name]))
        self.setGeometry(QRectF(box.x(), box.y(), max(150, box.width()), TITLE_HEIGHT).toRect())
        self.setText(self._canvas.node_label(self._canvas.graph.index[name]))
        self._node = name
        self.appear()

    def _accept(self) -> None:
        name, self._node = self._node, None
        self.dismiss()
        if name is not None:
            self._rename(name, self.text().strip())

    def focusNextPrevChild(self, forward: bool) -> bool:
        if not (forward and self._is_new):
            return super().focusNextPrevChild(forward)
        self._accept()
        self.next_requested.emit(self._canvas.selected[-1])
        return True

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._node = None
        if event.key() in (Qt.Key.Key_Escape, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._accept()
        else:
            super().keyPressEvent(event)
            event.accept()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self._accept()


class ValueField(CanvasField):
    """Lies over a card's figures. Enter or a click elsewhere accepts the text; Escape changes nothing.

    Text that is refused stays for correction, as long as the field has the focus.
    """

    def __init__(self, canvas: GraphView, refuse: Callable[[str], None]) -> None:
        super().__init__(canvas, "Value, limit or range")
        self._refuse = refuse
        self._take: Callable[[str], None] | None = None
        canvas.view_changed.connect(self._leave)

    def edit(self, name: str, text: str, hint: str, take: Callable[[str], None]) -> None:
        self._leave()
        if not self._canvas.shows_detail:
            self._canvas.reveal(name, closely=True)
        box = self._canvas.transform.mapRect(self._canvas.graph.box(self._canvas.graph.index[name]))
        width = max(_WIDTH_FOR_A_HINT, box.width())
        place = QRectF(box.center().x() - width / 2, box.bottom() - TITLE_HEIGHT, width, TITLE_HEIGHT)
        self.setGeometry(place.toRect())
        self.setText(text)
        self.setPlaceholderText(hint)
        set_role(self, "")
        self._take = take
        self.appear()

    def _accept(self) -> bool:
        take = self._take
        self._take = None
        try:
            if take is not None:
                take(self.text().strip())
        except InputError as error:
            self._take = take
            set_role(self, "invalid")
            self._refuse(str(error))
            return False
        return True

    def _leave(self) -> None:
        self._accept()
        self._take = None
        self.dismiss()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._take = None
            self.dismiss()
        elif event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif self._accept():
            self.dismiss()
        event.accept()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self._leave()
