"""One panel's dock, which floats as a proper window."""

from PySide6.QtCore import QMargins, Qt, Signal
from PySide6.QtGui import QCloseEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QDockWidget, QWidget

from workbench.ui.widgets.controls import delayed
from workbench.ui.widgets.tab_order import order_tab_stops

_FRAME = QMargins(4, 32, 4, 8)


def _keep_on_screen(window: QWidget) -> None:
    """Shrinks and moves a window as little as it takes, leaving room for its frame."""
    screen, place = window.screen().availableGeometry(), window.geometry()
    if window.isMaximized() or window.isFullScreen() or screen.contains(place):
        return
    room = screen.marginsRemoved(_FRAME)
    place.setSize(place.size().boundedTo(room.size()))
    place.moveLeft(max(room.left(), min(place.left(), room.right() + 1 - place.width())))
    place.moveTop(max(room.top(), min(place.top(), room.bottom() + 1 - place.height())))
    window.setGeometry(place)


class Dock(QDockWidget):
    closed = Signal()
    """By the button on its frame."""

    def __init__(self, title: str, window: QWidget) -> None:
        super().__init__(title, window)
        self._framing = delayed(self, 50, self.frame)
        self.topLevelChanged.connect(lambda: self._framing.start())

    def frame(self) -> None:
        """Qt floats a dock that has a header of its own with no frame at all. A drag has to end first."""
        if not self.isFloating() or not self.windowFlags() & Qt.WindowType.FramelessWindowHint or self.isHidden():
            return
        if QApplication.mouseButtons() != Qt.MouseButton.NoButton:
            self._framing.start()
            return
        place = self.geometry()
        self.setWindowFlags(Qt.WindowType.Window)
        self.setGeometry(place)
        _keep_on_screen(self)
        self.show()

    def showEvent(self, event: QShowEvent) -> None:
        self._framing.start()

    def closeEvent(self, event: QCloseEvent) -> None:
        super().closeEvent(event)
        if event.spontaneous():
            self.closed.emit()

    def focusNextPrevChild(self, forward: bool) -> bool:
        if self.isFloating():
            order_tab_stops(self)
        return super().focusNextPrevChild(forward)
