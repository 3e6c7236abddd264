"""A small map of the whole drawing, which marks the part on view. Pressing on it pans there."""

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap, QResizeEvent, QTransform
from PySide6.QtWidgets import QWidget

from workbench.ui.panels.networks.canvas import NetworkCanvas
from workbench.ui.theme import colour, theme

_LEAST_WIDTH = 180
_HEIGHT = 140
_INSET = 6


class Overview(QWidget):
    def __init__(self, canvas: NetworkCanvas) -> None:
        super().__init__()
        self._canvas = canvas
        self._picture: QPixmap | None = None
        self._drawn: object = None
        self._bounds = QRectF()
        self.setFixedHeight(_HEIGHT)
        self.setMinimumWidth(_LEAST_WIDTH)
        self.setAccessibleName("Overview map")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        canvas.view_changed.connect(self.follow)
        canvas.resized.connect(self.follow)
        theme().changed.connect(self._forget)

    def follow(self) -> None:
        canvas = self._canvas
        if (drawn := (canvas.document, canvas.focused)) != self._drawn:
            self._drawn = drawn
            self._picture = None
            self._bounds = canvas.content_bounds()
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._forget()

    def paintEvent(self, event: QPaintEvent) -> None:
        self._picture = self._picture or self._drawing()
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._picture)
            painter.setPen(QPen(colour("accent"), 1))
            painter.setBrush(colour("accent", 0.12))
            inside = QRectF(1, 1, self.width() - 3, _HEIGHT - 3)
            painter.drawRect(self._to_map().mapRect(self._canvas.visible_area()).intersected(inside))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._canvas.look_at(self._to_map().inverted()[0].map(event.position()), self._canvas.zoom)

    mouseMoveEvent = mouseDoubleClickEvent = mousePressEvent

    def _forget(self) -> None:
        self._picture = None

    def _to_map(self) -> QTransform:
        scale = min((self.width() - 2 * _INSET) / self._bounds.width(), (_HEIGHT - 2 * _INSET) / self._bounds.height())
        shift = QRectF(self.rect()).center() - self._bounds.center() * scale
        return QTransform(scale, 0, 0, scale, shift.x(), shift.y())

    def _drawing(self) -> QPixmap:
        graph, known = self._canvas.graph, set(self._canvas.document.scenario.nodes)
        picture = QPixmap(self.size() * self.devicePixelRatio())
        picture.setDevicePixelRatio(self.devicePixelRatio())
        picture.fill(colour("surface"))
        with QPainter(picture) as painter:
            painter.setPen(colour("faint"))
            painter.drawRect(0, 0, self.width() - 1, _HEIGHT - 1)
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
