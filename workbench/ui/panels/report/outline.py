"""The list of a report's blocks, in which they are chosen and dragged into order."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QDropEvent, QResizeEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from workbench.models.report import Block
from workbench.ui.theme import icon, theme
from workbench.ui.widgets.controls import as_tooltip

_LEAST_HEIGHT = 80


def _look(block: Block, caveat: str) -> tuple[str, str]:
    if block.kept:
        return "pin-outline", "muted"
    if caveat:
        return "alert-outline", "evidence"
    return "text" if block.excerpt is None else "chart-box-outline", "muted"


class Outline(QListWidget):
    dropped_at = Signal(int)
    """The chosen block's new place."""

    def __init__(self) -> None:
        super().__init__()
        self._listed: object = None
        self.setAccessibleName("Blocks of the report")
        self.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumHeight(_LEAST_HEIGHT)

    def show_blocks(self, blocks: Sequence[Block], caveats: Mapping[str, str], chosen: int) -> None:
        entries = [(block.heading or "Text", caveats[block.id], _look(block, caveats[block.id])) for block in blocks]
        with QSignalBlocker(self):
            if (entries, theme().colours) != self._listed:
                self._listed = (entries, theme().colours)
                self.clear()
                for heading, caveat, look in entries:
                    QListWidgetItem(icon(*look), heading, self).setToolTip(as_tooltip(caveat or heading))
                self.setMaximumHeight(max(_LEAST_HEIGHT, self.sizeHintForRow(0) * (len(entries) + 1)))
            self.setCurrentRow(chosen)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.scrollTo(self.currentIndex())

    def dropEvent(self, event: QDropEvent) -> None:
        """The project moves the block; the list only follows."""
        place = event.position().toPoint()
        below = sum(self.visualItemRect(self.item(row)).center().y() < place.y() for row in range(self.count()))
        event.setDropAction(Qt.DropAction.IgnoreAction)
        event.accept()
        self.setState(QListWidget.State.NoState)
        self.dropped_at.emit(below - (self.currentRow() < below))
