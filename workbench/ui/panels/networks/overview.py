"""A small map of the whole drawing, shown while part of it is out of view. Pressing on it pans there."""

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap, QTransform
from PySide6.QtWidgets import QWidget

from workbench.ui.panels.networks.canvas import NetworkCanvas
from workbench.ui.theme import colour, theme

_WIDTH, _HEIGHT, _INSET = 180, 116, 6


class Overview(QWidget):
    def __init__(self, canvas: NetworkCanvas) -> None:
        super().__init__(canvas)
        self._canvas, self.wanted = canvas, True
        self._picture: QPixmap | None = None
        self._drawn: object = None
        self._bounds = QRectF()
        self.setFixedSize(_WIDTH, _HEIGHT)
        self.setAccessibleName("Overview map")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        canvas.view_changed.connect(self.follow)
        canvas.resized.connect(self.follow)
        theme().changed.connect(self._forget)
        self.hide()

    def follow(self) -> None:
        canvas = self._canvas
        if (drawn := (canvas.document, canvas.focused)) != self._drawn:
            self._drawn, self._picture, self._bounds = drawn, None, canvas.content_bounds()
        self.move(canvas.width() - _WIDTH - 10, canvas.height() - _HEIGHT - 6)
        has_room = canvas.width() > 2.5 * _WIDTH and canvas.height() > 2 * _HEIGHT
        hides_nodes = bool(canvas.graph.names) and not canvas.visible_area().contains(self._bounds)
        self.setVisible(self.wanted and has_room and hides_nodes)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        self._picture = self._picture or self._drawing()
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._picture)
            painter.setPen(QPen(colour("accent"), 1))
            painter.setBrush(colour("accent", 0.12))
            inside = QRectF(1, 1, _WIDTH - 3, _HEIGHT - 3)
            painter.drawRect(self._to_map().mapRect(self._canvas.visible_area()).intersected(inside))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._canvas.look_at(self._to_map().inverted()[0].map(event.position()), self._canvas.zoom)

    mouseMoveEvent = mouseDoubleClickEvent = mousePressEvent

    def _forget(self) -> None:
        self._picture = None

    def _to_map(self) -> QTransform:
        scale = min((_WIDTH - 2 * _INSET) / self._bounds.width(), (_HEIGHT - 2 * _INSET) / self._bounds.height())
        shift = QRectF(self.rect()).center() - self._bounds.center() * scale
        return QTransform(scale, 0, 0, scale, shift.x(), shift.y())

    def _drawing(self) -> QPixmap:
        graph, known = self._canvas.graph, set(self._canvas.document.scenario.nodes)
        picture = QPixmap(self.size() * self.devicePixelRatio())
        picture.setDevicePixelRatio(self.devicePixelRatio())
        picture.fill(colour("surface"))
        with QPainter(picture) as painter:
            painter.setPen(colour("faint"))
            painter.drawRect(0, 0, _WIDTH - 1, _HEIGHT - 1)
            painter.setTransform(self._to_map())
            painter.setPen(QPen(colour("border"), 0))
            painter.drawLines([QLineF(*ends) for ends in graph.arc_ends.reshape(-1, 4).tolist()])
            for role, is_known in (("faint", False), ("evidence", True)):
                painter.setPen(QPen(colour(role), 0))
                painter.setBrush(colour(role))
                painter.drawRects(
                    [graph.box(node) for node, name in enumerate(graph.names) if (name in known) == is_known]
                )
        return picture
