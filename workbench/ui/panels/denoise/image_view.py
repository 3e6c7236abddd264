"""An image before and after, either side of a divider, and what was removed, zooming together."""

import math
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from workbench.analyses.denoise.denoise import Denoised
from workbench.models.report import View
from workbench.models.result import Result
from workbench.ui.panels.denoise.drawings import Shades, as_image, shades_of
from workbench.ui.theme import colour, font
from workbench.ui.widgets.controls import as_tooltip, row
from workbench.ui.widgets.graph.viewport import Viewport

_GRAB_PIXELS = 10


class ImagePane(Viewport):
    """Shows one picture, or two either side of `divider`. Only the pixels in view are ever converted."""

    most_zoom = most_fitted_zoom = 32.0
    margin, in_page = 0, True

    def __init__(self, *captions: str) -> None:
        super().__init__()
        self._captions, self._pictures, self._bounds = captions, list[Shades](), QRectF(0, 0, 1, 1)
        self.divider = 0.5
        self._moving_divider, self._last = False, QPointF()
        self.setAccessibleName(" and ".join(captions))
        keys = " The left and right arrows move the divider." * (len(captions) > 1)
        self.setToolTip(
            as_tooltip(f"After a click the wheel or + and - zoom, dragging pans, and a double click resets.{keys}")
        )
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_pictures(self, shape: tuple[int, ...], *pictures: Shades) -> None:
        bounds, self._pictures = QRectF(0, 0, shape[2], shape[1]), list(pictures)
        if bounds != self._bounds:
            self._bounds = bounds
            self.zoom_to_fit()
        self.update()

    def content_bounds(self) -> QRectF:
        return self._bounds

    def paintEvent(self, event: QPaintEvent) -> None:
        edges = [0, *([round(self.divider * self.width())] if len(self._captions) > 1 else []), self.width()]
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour("track"))
            for picture, caption, left, right in zip(self._pictures, self._captions, edges, edges[1:], strict=False):
                side = QRectF(left, 0, right - left, self.height())
                painter.setClipRect(side)
                self._paint_picture(painter, picture, self.transform.inverted()[0].mapRect(side) & self._bounds)
                painter.setFont(font(12, bold=True))
                tag = QRectF(left + 8, 8, painter.fontMetrics().horizontalAdvance(caption) + 14, 22)
                painter.fillRect(tag, colour("surface", 0.9))
                painter.setPen(colour("text"))
                painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, caption)
            painter.setClipping(False)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(colour("accent"), 2))
            painter.setBrush(colour("surface"))
            for x in edges[1:-1]:
                painter.drawLine(x, 0, x, self.height())
                painter.drawEllipse(QPointF(x, self.height() / 2), 8, 8)

    def _paint_picture(self, painter: QPainter, picture: Shades, area: QRectF) -> None:
        if area.isEmpty():
            return
        step = max(1, int(1 / self.zoom / self.devicePixelRatioF()))
        top, left = int(area.top()) // step * step, int(area.left()) // step * step
        image = as_image(
            picture(np.s_[:3, top : math.ceil(area.bottom()) : step, left : math.ceil(area.right()) : step])
        )
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, self.zoom < 1)
        painter.drawImage(self.transform.mapRect(QRectF(left, top, image.width() * step, image.height() * step)), image)

    def _is_on_divider(self, event: QMouseEvent) -> bool:
        return len(self._captions) > 1 and abs(event.position().x() - self.divider * self.width()) < _GRAB_PIXELS

    def _move_divider(self, share: float) -> None:
        self.divider = min(0.99, max(0.01, share))
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._moving_divider, self._last = self._is_on_divider(event), event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not event.buttons():
            self.setCursor(Qt.CursorShape.SplitHCursor if self._is_on_divider(event) else Qt.CursorShape.OpenHandCursor)
        elif self._moving_divider:
            self._move_divider(event.position().x() / self.width())
        else:
            self.look_at(self.centre - (event.position() - self._last) / self.zoom, self.zoom)
            self._last = event.position()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.zoom_to_fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self._move_divider(self.divider + (0.05 if event.key() == Qt.Key.Key_Right else -0.05))
        elif event.text() in ("+", "=", "-"):
            self.zoom_by(0.8 if event.text() == "-" else 1.25)
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._fitted:
            self.zoom_to_fit()


class ImageComparison(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.compared, self.removed = ImagePane("Before", "After"), ImagePane("Removed (amplified)")
        row(self.compared, self.removed, spacing=12, on=self)
        for leader, follower in ((self.compared, self.removed), (self.removed, self.compared)):
            leader.view_changed.connect(partial(follower.copy_view, leader))
        self.setMinimumHeight(320)

    def report_view(self) -> View:
        whole = self.compared.content_bounds()
        area = self.compared.visible_area() & whole
        is_zoomed = min(area.width(), area.height()) >= 1 and area.toAlignedRect() != whole.toAlignedRect()
        return View(zooms={"image": (area.left(), area.right(), area.bottom(), area.top())} if is_zoomed else {})

    def show_images(self, result: Result[Denoised]) -> None:
        shape, (before, after, removed) = result.outputs.before.planes.shape, shades_of(result)
        self.compared.show_pictures(shape, before, after)
        self.removed.show_pictures(shape, removed)
