"""The field on the canvas that goes to a node by its name."""

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCompleter

from workbench.models.matching import folded
from workbench.ui.panels.networks.canvas_fields import CanvasField
from workbench.ui.panels.networks.folding_canvas import FoldingCanvas
from workbench.ui.widgets.controls import set_role


class FindField(CanvasField):
    def __init__(self, canvas: FoldingCanvas) -> None:
        super().__init__(canvas, "Find a node")
        self._drawing = canvas
        self.setPlaceholderText("Find a node")
        self.setGeometry(10, 10, 230, 30)
        self._names = QStringListModel(self)
        completer = QCompleter(self._names, self, filterMode=Qt.MatchFlag.MatchContains)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        completer.activated.connect(self._go)
        self.setCompleter(completer)
        self.textEdited.connect(lambda: set_role(self, "" if self._match(self.text()) else "invalid"))

    def appear(self) -> None:
        self._names.setStringList(sorted(self._spellings(), key=folded))
        super().appear()

    def _match(self, text: str) -> str | None:
        spellings = self._spellings()
        return spellings.get(min((shown for shown in spellings if folded(text) in folded(shown)), key=len, default=""))

    def _spellings(self) -> dict[str, str]:
        """Each node by its title and by its name."""
        nodes = self._drawing.document.network.nodes
        return {node.label: node.name for node in nodes} | {node.name: node.name for node in nodes}

    def _go(self, text: str) -> None:
        if name := self._match(text):
            self._drawing.go_to(name)
            self.dismiss()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.dismiss()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._go(self.text())
        else:
            super().keyPressEvent(event)
            event.accept()
