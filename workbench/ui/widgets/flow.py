"""A row of controls that goes on to another line where it is too long."""

from PySide6.QtCore import QEvent, QRect, QSize
from PySide6.QtWidgets import QSizePolicy, QWidget


class Flow(QWidget):
    """It places its parts itself, since a layout written in Python would need `itemAt`."""

    def __init__(self, *parts: QWidget, spacing: int = 8) -> None:
        super().__init__()
        self._parts, self._spacing = parts, spacing
        for part in parts:
            part.setParent(self)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(sum(part.sizeHint().width() + self._spacing for part in self._shown), self.minimumHeight())

    @property
    def _shown(self) -> list[QWidget]:
        return [part for part in self._parts if not part.isHidden()]

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest, QEvent.Type.Show):
            self._place()
        return super().event(event)

    def _place(self) -> None:
        line = max((part.sizeHint().height() for part in self._shown), default=0)
        left = top = 0
        for part in self._shown:
            width = min(part.sizeHint().width(), self.width())
            if left and left + width > self.width():
                left, top = 0, top + line + self._spacing
            part.setGeometry(QRect(left, top, width, line))
            left += width + self._spacing
        self.setFixedHeight(top + line)
