"""A row of controls that goes on to another line where it is too long."""

from PySide6.QtCore import QEvent, QRect, QSize
from PySide6.QtWidgets import QSizePolicy, QWidget

_TITLE_KEPT = 110


class Flow(QWidget):
    """It places its parts itself, since a layout written in Python would need `itemAt`.

    A `title` stands first, and takes the room that the others leave on its line.
    """

    def __init__(self, *parts: QWidget, spacing: int = 8, title: QWidget | None = None) -> None:
        super().__init__()
        self._parts: list[QWidget] = []
        self._spacing, self._title = spacing, title
        for part in parts if title is None else (title, *parts):
            self.add(part)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def add(self, part: QWidget) -> None:
        self._parts.append(part)
        part.setParent(self)

    def sizeHint(self) -> QSize:
        return QSize(sum(part.sizeHint().width() + self._spacing for part in self._shown), self.minimumHeight())

    @property
    def _shown(self) -> list[QWidget]:
        return [part for part in self._parts if not part.isHidden()]

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest, QEvent.Type.Show):
            self._place()
        return super().event(event)

    def _lines(self) -> list[dict[QWidget, int]]:
        """Each line's parts, with their widths."""
        lines: list[dict[QWidget, int]] = [{}]
        for part in self._shown:
            width = min(
                part.sizeHint().width(), _TITLE_KEPT if part is self._title else part.maximumWidth(), self.width()
            )
            if lines[-1] and width + self._spacing > self._spare(lines[-1]):
                lines.append({})
            lines[-1][part] = width
        if self._title is not None and self._title in lines[0]:
            lines[0][self._title] += self._spare(lines[0])
        return lines

    def _spare(self, line: dict[QWidget, int]) -> int:
        return self.width() - sum(line.values()) - self._spacing * (len(line) - 1)

    def _place(self) -> None:
        height = max((part.sizeHint().height() for part in self._shown), default=0)
        lines = self._lines()
        for number, line in enumerate(lines):
            left = 0
            for part, width in line.items():
                part.setGeometry(QRect(left, number * (height + self._spacing), width, height))
                left += width + self._spacing
        self.setFixedHeight(len(lines) * (height + self._spacing) - self._spacing)
