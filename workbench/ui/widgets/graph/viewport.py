"""An endless surface: the wheel zooms at the pointer, and space-drag or the middle button pans."""

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QResizeEvent, QTransform, QWheelEvent
from PySide6.QtWidgets import QWidget

_LEAST_ZOOM = 0.01
DETAIL_ZOOM = 0.55


class Viewport(QWidget):
    """`centre` is the point of the surface at the widget's middle.

    After `zoom_to_fit` the content stays fitted as the widget is resized, until the user zooms or pans. One that is
    `in_page` leaves the wheel to the page around it until it has been clicked. Under the pointer, or after `hold`
    until the view next changes, room that is taken above or below it leaves the content where it is in the window.
    """

    view_changed = Signal()
    most_zoom, most_fitted_zoom, margin = 3.0, 1.25, 22
    in_page = False

    def __init__(self) -> None:
        super().__init__(mouseTracking=True, focusPolicy=Qt.FocusPolicy.StrongFocus)
        self.centre, self.zoom = QPointF(), 1.0
        self._fitted = self._space_held = False
        self._is_held = False
        self._top = 0
        self._pan_from: QPointF | None = None
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(200, 140)

    def content_bounds(self) -> QRectF:
        raise NotImplementedError

    @property
    def transform(self) -> QTransform:
        shift = QRectF(self.rect()).center() - self.centre * self.zoom
        return QTransform(self.zoom, 0, 0, self.zoom, round(shift.x()), round(shift.y()))

    def to_surface(self, position: QPointF) -> QPointF:
        return self.transform.inverted()[0].map(position)

    def visible_area(self) -> QRectF:
        return self.transform.inverted()[0].mapRect(QRectF(self.rect()))

    def look_at(self, centre: QPointF, zoom: float, fitted: bool = False) -> None:
        self.centre, self.zoom, self._fitted = centre, min(max(zoom, _LEAST_ZOOM), self.most_zoom), fitted
        self._is_held = False
        self.view_changed.emit()
        self.update()

    def hold(self) -> None:
        self._is_held = True

    def copy_view(self, other: "Viewport") -> None:
        self.centre, self.zoom, self._fitted = other.centre, other.zoom, other._fitted
        self.update()

    def zoom_to_fit(self, least_zoom: float = _LEAST_ZOOM) -> None:
        bounds = self.content_bounds()
        zoom = max(least_zoom, min(self._zoom_for(bounds), self.most_fitted_zoom))
        self.look_at(bounds.center(), zoom, fitted=True)

    def bring_into_view(self, area: QRectF) -> None:
        """Zooms out only if it must."""
        if not self.visible_area().contains(area):
            self.look_at(area.center(), min(self.zoom, self._zoom_for(area)))

    def _zoom_for(self, area: QRectF) -> float:
        across = (self.width() - 2 * self.margin) / area.width()
        down = (self.height() - 2 * self.margin) / area.height()
        return min(across, down)

    def zoom_by(self, factor: float, position: QPointF | None = None) -> None:
        anchor = self.centre if position is None else self.to_surface(position)
        zoom = min(max(self.zoom * factor, _LEAST_ZOOM), self.most_zoom)
        self.look_at(anchor + (self.centre - anchor) * (self.zoom / zoom), zoom)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Losing room does not by itself zoom out so far that the detail goes. Unless refitted, the view stays put."""
        growth = event.size() - event.oldSize()
        top = self.mapTo(self.window(), QPoint()).y()
        # No more than the room that was taken or given back: the rest is a page that has scrolled.
        lowered = sorted((0, top - self._top, -growth.height()))[1]
        self._top = top
        if (self._is_held or self.underMouse()) and growth.width() == 0:
            self.centre = self.centre + QPointF(0, growth.height() / 2 + lowered) / self.zoom
        elif self._fitted:
            self.zoom_to_fit(DETAIL_ZOOM if self.zoom >= DETAIL_ZOOM else _LEAST_ZOOM)
        elif event.oldSize().isValid():
            self.centre = self.centre + QPointF(growth.width(), growth.height()) / 2 / self.zoom

    def wheelEvent(self, event: QWheelEvent) -> None:
        if not self.in_page or self.hasFocus() or event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoom_by(1.0015 ** event.angleDelta().y(), event.position())
        else:
            event.ignore()

    def event(self, event: QEvent) -> bool:
        """Panning takes the mouse before subclasses see it."""
        kind = event.type()
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Space and kind != QEvent.Type.ShortcutOverride:
            if not event.isAutoRepeat():
                self._space_held = kind == QEvent.Type.KeyPress
                self.setCursor(Qt.CursorShape.OpenHandCursor if self._space_held else Qt.CursorShape.ArrowCursor)
            return True
        if kind == QEvent.Type.FocusOut:
            self._space_held = False
        if not isinstance(event, QMouseEvent):
            return super().event(event)
        if kind == QEvent.Type.MouseButtonPress and (self._space_held or event.button() == Qt.MouseButton.MiddleButton):
            self._pan_from = event.position()
        elif self._pan_from is not None:
            self.look_at(self.centre - (event.position() - self._pan_from) / self.zoom, self.zoom)
            self._pan_from = None if kind == QEvent.Type.MouseButtonRelease else event.position()
        elif not self._space_held:
            return super().event(event)
        return True
