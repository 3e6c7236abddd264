"""The map's brushes. Positions are given in metres and painted in pixels, so marks keep their size at any zoom."""

import math

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QLinearGradient, QPainter, QPen, QPolygonF, QTransform

from workbench.arrays import Array, Floats
from workbench.ui.theme import colour, font

ARROW_PIXELS = 19
_INKED_SHARE = 0.015
_MOST_ROUND_DOTS, _MOST_SMOOTH_LINES, _MOST_LINES = 1500, 300, 4000


def as_image(pixels: Array) -> QImage:
    """From (rows, columns) of premultiplied ARGB words."""
    pixels = np.ascontiguousarray(pixels, np.uint32)
    return QImage(pixels.data, pixels.shape[1], pixels.shape[0], QImage.Format.Format_ARGB32_Premultiplied).copy()


def tinted(tint: QColor, opacities: Array) -> Array:
    """Premultiplied ARGB words."""
    channels = (255, tint.red(), tint.green(), tint.blue())
    words = [
        (opacities * value).astype(np.uint32) << shift for value, shift in zip(channels, (24, 16, 8, 0), strict=True)
    ]
    return np.bitwise_or.reduce(words)


def pixels_of(points: Floats, to_pixels: QTransform) -> Floats:
    return points[..., :2] * (to_pixels.m11(), to_pixels.m22()) + (to_pixels.dx(), to_pixels.dy())


def arrow_tips(pixels: Floats, directions: Floats) -> Floats:
    return pixels + ARROW_PIXELS * np.column_stack([np.cos(directions), -np.sin(directions)])


def _polygon(pixels: Floats) -> QPolygonF:
    polygon = pg.functions.create_qpolygonf(len(pixels))
    pg.functions.ndarray_from_qpolygonf(polygon)[:] = pixels
    return polygon


class Brushes:
    def __init__(self, painter: QPainter, to_pixels: QTransform, frame: QRectF) -> None:
        self._painter, self._to_pixels, self._frame = painter, to_pixels, frame
        self._size = np.array([frame.width(), frame.height()])
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(font(11))

    def _inside(self, pixels: Floats, margin: float = 0) -> Array:
        x, y = pixels[:, 0], pixels[:, 1]
        return (x >= -margin) & (y >= -margin) & (x < self._size[0] + margin) & (y < self._size[1] + margin)

    def picture(self, image: QImage, corners: Floats, opacity: float = 1.0, smooth: bool = True) -> None:
        """`corners` are where the image's first row begins and ends, and where its last row begins."""
        origin, across, down = pixels_of(corners, self._to_pixels)
        placing = QTransform(*(across - origin) / image.width(), *(down - origin) / image.height(), *origin)
        self._painter.save()
        self._painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        self._painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
        self._painter.setTransform(placing, True)
        self._painter.setOpacity(opacity)
        self._painter.drawImage(0, 0, image)
        self._painter.restore()

    def dots(self, points: Floats, tint: QColor, size: float, square: bool = False) -> None:
        pixels = pixels_of(points, self._to_pixels)
        pixels = pixels.compress(self._inside(pixels), axis=0)
        if not len(pixels):
            return
        if len(pixels) <= _MOST_ROUND_DOTS:
            cap = Qt.PenCapStyle.SquareCap if square else Qt.PenCapStyle.RoundCap
            self._painter.setPen(QPen(tint, size, Qt.PenStyle.SolidLine, cap))
            self._painter.drawPoints(_polygon(pixels))
            return
        # A crowd is stamped into one image, which costs little more for 100,000 points than for 2,000.
        grain = 2 if len(pixels) > 20_000 else 3
        (width, height), (column, row) = (self._size / grain).astype(int) + 1, (pixels / grain).astype(np.intp).T
        stamps = np.zeros(height * width, np.uint32)
        stamps[row * width + column] = tinted(tint, np.array([tint.alphaF()]))[0]
        self._painter.drawImage(QRectF(0, 0, grain * width, grain * height), as_image(stamps.reshape(height, width)))

    def segments(self, starts: Floats, ends: Floats, tint: QColor, width: float = 1.0) -> None:
        """Of very many, an even sample is drawn; zooming in shows the rest."""
        first, last = pixels_of(starts, self._to_pixels), pixels_of(ends, self._to_pixels)
        shown = np.flatnonzero((self._inside(first) | self._inside(last)) & np.isfinite(first + last).all(axis=1))
        shown = shown[:: 1 + len(shown) // _MOST_LINES]
        few = len(shown) <= _MOST_SMOOTH_LINES
        self._painter.setRenderHint(QPainter.RenderHint.Antialiasing, few)
        self._painter.setPen(QPen(tint, width if few else 1))
        self._painter.drawLines([QLineF(*line) for line in np.hstack([first[shown], last[shown]]).tolist()])
        self._painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def circle(self, centre: Floats, radius: float, tint: QColor) -> None:
        pixels = radius * self._to_pixels.m11()
        self._painter.setPen(QPen(tint, 2, Qt.PenStyle.DashLine))
        self._painter.setBrush(Qt.BrushStyle.NoBrush)
        if pixels < 20_000:
            self._painter.drawEllipse(QPointF(*pixels_of(centre, self._to_pixels)), pixels, pixels)

    def arrows(self, points: Floats, directions: Floats, tint: QColor) -> None:
        """A dot for each transmitter, with an arrow if it has a direction."""
        pixels = pixels_of(points, self._to_pixels)
        shown = self._inside(pixels, ARROW_PIXELS)
        self._painter.setBrush(tint)
        for (x, y), direction in zip(pixels[shown], directions[shown], strict=True):
            if math.isfinite(direction):
                along = QPointF(math.cos(direction), -math.sin(direction))
                side, tip = QPointF(along.y(), -along.x()) * 3.5, QPointF(x, y) + along * ARROW_PIXELS
                self._painter.setPen(QPen(tint, 1.5))
                self._painter.drawLine(QPointF(x, y), tip - along * 7)
                self._painter.setPen(Qt.PenStyle.NoPen)
                self._painter.drawPolygon([tip, tip - along * 8 + side, tip - along * 8 - side])
            self._painter.setPen(QPen(colour("surface"), 1))
            self._painter.drawPolygon([QPointF(x + dx, y + dy) for dx, dy in ((-5, 0), (0, 5), (5, 0), (0, -5))])

    def crosses(self, points: Floats, tint: QColor, size: float) -> None:
        pixels = pixels_of(points, self._to_pixels)
        self._painter.setPen(QPen(tint, 1.8))
        for x, y in pixels[self._inside(pixels)][:_MOST_ROUND_DOTS].tolist():
            self._painter.drawLine(QLineF(x - size / 2, y - size / 2, x + size / 2, y + size / 2))
            self._painter.drawLine(QLineF(x - size / 2, y + size / 2, x + size / 2, y - size / 2))

    def badge(self, point: Floats, text: str, tint: QColor) -> None:
        x, y = pixels_of(point, self._to_pixels)
        radius = max(9, self._painter.fontMetrics().horizontalAdvance(text) / 2 + 3)
        box = QRectF(x - radius, y - radius, 2 * radius, 2 * radius)
        self._painter.setPen(QPen(tint, 2))
        self._painter.setBrush(colour("surface"))
        self._painter.drawEllipse(box)
        self._text(box, text, Qt.AlignmentFlag.AlignHCenter)

    def dot_size(self, points: Floats, largest: float) -> float:
        """Smaller the more of them are in view, so that a crowd leaves the shading visible."""
        shown = np.count_nonzero(self._inside(pixels_of(points, self._to_pixels)))
        return float(np.clip(np.sqrt(_INKED_SHARE * self._size.prod() / max(shown, 1)), largest / 2, largest))

    def name(self, point: Floats, text: str) -> None:
        x, y = pixels_of(point, self._to_pixels)
        box = QRectF(x + 9, y + 5, self._painter.fontMetrics().horizontalAdvance(text) + 8, 17)
        self._painter.fillRect(box, colour("surface", 0.85))
        self._text(box, text, Qt.AlignmentFlag.AlignHCenter)

    def scale_bar(self) -> None:
        widest = 110 / self._to_pixels.m11()
        unit = 10 ** math.floor(math.log10(widest))
        metres = max(unit * factor for factor in (1, 2, 5) if unit * factor <= widest * (1 + 1e-9))
        box = QRectF(12, self._frame.height() - 34, metres * self._to_pixels.m11(), 16)
        self._painter.fillRect(box.adjusted(-6, -2, 6, 11), colour("surface", 0.85))
        self._painter.fillRect(QRectF(box.left(), box.bottom() + 2, box.width(), 3), colour("text"))
        self._text(box, f"{metres / 1000:g} km" if metres >= 1000 else f"{metres:g} m", Qt.AlignmentFlag.AlignHCenter)

    def colour_bar(self, tint: QColor, low: str, high: str, low_tint: QColor | None = None) -> None:
        box = QRectF(self._frame.width() - 142, self._frame.height() - 36, 130, 16)
        self._painter.fillRect(box.adjusted(-6, -2, 6, 13), colour("surface", 0.85))
        fading = QLinearGradient(box.topLeft(), box.topRight())
        fading.setColorAt(0.5 if low_tint else 0, QColor(tint.red(), tint.green(), tint.blue(), 10))
        if low_tint:
            fading.setColorAt(0, low_tint)
        fading.setColorAt(1, tint)
        self._painter.fillRect(QRectF(box.left(), box.bottom() + 1, box.width(), 8), fading)
        self._text(box, low, Qt.AlignmentFlag.AlignLeft)
        self._text(box, high, Qt.AlignmentFlag.AlignRight)

    def _text(self, box: QRectF, text: str, alignment: Qt.AlignmentFlag) -> None:
        self._painter.setPen(colour("text"))
        self._painter.drawText(box, alignment | Qt.AlignmentFlag.AlignVCenter, text)
