"""Calibrates a floor plan by two clicks."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QCheckBox, QLineEdit, QSizePolicy, QWidget

from workbench.arrays import Floats
from workbench.errors import InputError
from workbench.models.positioning.floor_plan import corners_from_two_points
from workbench.models.positioning.frame import Frame
from workbench.typed_numbers import typed_number
from workbench.ui.theme import colour, font
from workbench.ui.widgets.controls import as_tooltip, label, row
from workbench.ui.widgets.dialog import Dialog

_MOVES = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}


class _Picture(QWidget):
    """`marks` are up to two points, in the image's pixels. A further click moves the nearer one."""

    marked = Signal(int)

    def __init__(self, image: QImage) -> None:
        super().__init__()
        self._image, self._latest = image, 0
        self.marks: list[QPointF] = []
        self.setAccessibleName("Floor plan: click two points, or press Space and move them with the arrow keys")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.CrossCursor)

    @property
    def _scale(self) -> float:
        return min(self.width() / self._image.width(), self.height() / self._image.height())

    def shown_at(self, pixel: QPointF) -> QPointF:
        return QPointF(self.width() - self._scale * self._image.width(), 0) / 2 + pixel * self._scale

    def mousePressEvent(self, event: QMouseEvent) -> None:
        pixel = (event.position() - self.shown_at(QPointF())) / self._scale
        if len(self.marks) < 2:
            self.marks.append(pixel)
        self._latest = min(range(len(self.marks)), key=lambda index: (self.marks[index] - pixel).manhattanLength())
        self.marks[self._latest] = pixel
        self.marked.emit(self._latest)
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self.marks += [QRectF(self._image.rect()).center()][: 2 - len(self.marks)]
            self._latest = (self._latest + 1) % len(self.marks)
        elif self.marks and (move := _MOVES.get(Qt.Key(event.key()))):
            stride = 1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 10
            self.marks[self._latest] += QPointF(*move) * stride / self._scale
        else:
            event.ignore()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHints(QPainter.RenderHint.SmoothPixmapTransform | QPainter.RenderHint.Antialiasing)
            whole = QRectF(self._image.rect())
            painter.drawImage(QRectF(self.shown_at(whole.topLeft()), self.shown_at(whole.bottomRight())), self._image)
            painter.setFont(font(14, bold=True))
            for index, mark in enumerate(map(self.shown_at, self.marks)):
                painter.setPen(QPen(colour("accent"), 2))
                painter.drawEllipse(mark, 8, 8)
                painter.drawPoint(mark)
                badge = QRectF(mark.x() + 11, mark.y(), 20, 20)
                painter.fillRect(badge, colour("accent"))
                painter.setPen(colour("on_accent"))
                painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, str(index + 1))


class PlanDialog(Dialog):
    """`on_placed` gets the image's corners in the survey's coordinates."""

    def __init__(self, parent: QWidget, image: QImage, frame: Frame, on_placed: Callable[[Floats], None]) -> None:
        super().__init__(parent, "Place the floor plan", "Place")
        self._size, self._frame, self._on_placed = (image.width(), image.height()), frame, on_placed
        self.picture, self.mirrored = _Picture(image), QCheckBox("Mirror the picture")
        self.mirrored.setToolTip(
            as_tooltip("For coordinates in which y grows down the picture while x grows to the right.")
        )
        self._names = ("x (m)", "y (m)") if frame.centre is None else ("latitude", "longitude")
        self.fields = [[QLineEdit(placeholderText=name) for name in self._names] for _ in range(2)]
        for index, pair in enumerate(self.fields):
            for name, field in zip(self._names, pair, strict=True):
                field.setAccessibleName(f"Point {index + 1} {name}")
        self.picture.marked.connect(lambda index: self.fields[index][0].setFocus())
        advice = label("Click two points far apart whose coordinates you know, and type those below.", "muted", True)
        self.fill(
            advice,
            self.picture,
            row(label("Point 1"), *self.fields[0], 12, label("Point 2"), *self.fields[1]),
            self.mirrored,
        )
        self.resize(760, 640)

    def commit(self) -> None:
        if len(self.picture.marks) < 2:
            raise InputError("Click two points on the picture first.")
        try:
            typed = np.array([[typed_number(field.text()) for field in pair] for pair in self.fields], float)
        except ValueError:
            raise InputError(f"Type the {' and '.join(self._names)} of both points as numbers.") from None
        places = self._frame.to_metres(typed if self._frame.centre is None else typed[:, ::-1])
        if not np.isfinite(places).all():
            raise InputError("Those are no places on the map. Check the coordinates and their order.")
        pixels = np.array([(mark.x(), mark.y()) for mark in self.picture.marks])
        self._on_placed(
            self._frame.from_metres(corners_from_two_points(pixels, places, self._size, self.mirrored.isChecked()))
        )
