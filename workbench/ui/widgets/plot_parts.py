"""The axes and the caption of a plot."""

import html
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import drawSymbol
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPen

from workbench.arrays import Array, Floats
from workbench.models.figures.figure import Axis, Band, Layer, Line, Points, Rule
from workbench.ui.theme import colour, font

SYMBOLS = {"circle": "o", "square": "s", "up": "t1", "down": "t", "diamond": "d", "cross": "x"}
_LINE_HEIGHT = 20
_SWATCH = 22
_DAY = 86_400.0


def on_axis(axis: Axis, values: Array | float) -> Floats:
    """Where values lie in the plot's own coordinates; NaN for those that have no place."""
    places = np.asarray(values, dtype=float)
    if axis.scale == "log":
        return np.log10(places, out=np.full(places.shape, np.nan), where=places > 0)
    return places


def _may_be_years(axis: Axis) -> bool:
    title = axis.title.casefold()
    return "year" in title or (axis.style == "whole" and ("time" in title or "date" in title))


def value_text(axis: Axis, place: float, digits: int = 6) -> str:
    value = 10 ** min(place, 308) if axis.scale == "log" else place
    if not math.isfinite(value):
        return ""
    if axis.category_positions:
        return axis.categories[int(np.abs(np.array(axis.category_positions) - value).argmin())]
    if axis.categories:
        return axis.categories[round(value)] if 0 <= round(value) < len(axis.categories) else ""
    if axis.style == "date":
        return str(np.datetime_as_string(np.datetime64(round(value), "s"), unit="auto")).replace("T", " ")
    if axis.style == "percent":
        return f"{100 * value:.{digits}g}%"
    if 1000 <= value < 10_000 and _may_be_years(axis):
        return f"{value:.{digits}g}"
    if value == 0 or 1e-4 <= abs(value) < 1e7:
        return f"{value + 0.0:,.{max(digits, 7) if abs(value) >= 1e5 else digits}g}"
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    return f"{float(mantissa):.{digits}g}e{int(exponent)}"


class ValueAxis(pg.AxisItem):
    def __init__(self, side: str) -> None:
        super().__init__(side, maxTickLength=0)
        self.axis = Axis("")
        self._dates = pg.DateAxisItem(side, utcOffset=0)
        self.enableAutoSIPrefix(False)
        self.setStyle(
            tickFont=font(12),
            maxTickLevel=0,
            maxTextLevel=0,
            tickTextOffset=6,
            tickAlpha=255,
            hideOverlappingLabels=False,
        )

    def describe(self, axis: Axis, pixel_ratio: float) -> None:
        self.axis = axis
        self.setPen(colour("surface", 0))
        self.setTickPen(colour("track"), width=pixel_ratio)
        self.setTextPen(colour("muted"))
        self.setLabel(html.escape(axis.title), color=colour("muted").name(), **{"font-size": "12px"})
        self.showLabel(bool(axis.title))

    def tickValues(self, low: float, high: float, pixels: float) -> list[tuple[float, Sequence[float]]]:
        if self.axis.category_positions:
            return [(1.0, self.axis.category_positions)]
        low, high = sorted((low, high))
        upright = self.orientation == "left"
        room = max(
            3.0, pixels / ((14 if self.axis.categories else 24 if self.axis.scale == "log" else 30) if upright else 75)
        )
        room = room if self.axis.categories else min(room, 12.0)
        if self.axis.style == "date":
            return [(1.0, self._date_ticks(low, high, pixels))]
        if self.axis.scale == "log" and 0.7 < high - low < room / 1.5:
            factors = (1, 3) if high - low > room / 3 else (1, 2, 5)
            ticks = [
                power + math.log10(factor) for power in range(math.floor(low), math.ceil(high)) for factor in factors
            ]
            return [(1.0, [tick for tick in ticks if low <= tick <= high])]
        is_narrow_log = self.axis.scale == "log" and high - low <= 0.7
        if is_narrow_log:
            low, high = 10**low, 10**high
        least = max((high - low) / room, 1e-300)
        unit = 10 ** math.floor(math.log10(least))
        steps = [unit * factor for factor in (1, 2, 5, 10)]
        step = next(step for step in steps if step >= least)
        edge = (high - low) * min(0.1, 8 / max(pixels, 1)) * upright
        if math.floor((high - edge) / step) - math.ceil((low + edge) / step) < 1:
            # One label alone gives no scale, and one at the very edge is not drawn.
            step = steps[max(0, steps.index(step) - 1)]
        if self.axis.categories or self.axis.style == "whole" or (self.axis.scale == "log" and not is_narrow_log):
            step = max(1.0, step)
        ticks = [index * step for index in range(math.ceil(low / step), math.floor(high / step) + 1)]
        return [(step, [math.log10(tick) for tick in ticks] if is_narrow_log else ticks)]

    def _date_ticks(self, low: float, high: float, pixels: float) -> list[float]:
        """pyqtgraph's ticks suit its own short labels, so they are thinned until whole dates fit."""
        self._dates.fontMetrics = metrics = QFontMetrics(font(12))
        levels = self._dates.tickValues(low, high, pixels * 0.6)[:2]
        ticks = sorted({tick for _, ticks in levels for tick in ticks if low <= tick <= high})
        room = 14 + max((metrics.horizontalAdvance(value_text(self.axis, tick)) for tick in ticks), default=0)
        kept = ticks[:1] or [_DAY * round((low + high) / 2 / _DAY)]
        for tick in ticks[1:]:
            if (tick - kept[-1]) / (high - low) * pixels >= room:
                kept.append(tick)
        return kept

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        metrics = QFontMetrics(font(12))
        room = max(190, int(0.4 * self.getViewWidget().width())) if self.orientation == "left" else 190
        return [
            metrics.elidedText(value_text(self.axis, value, 10), Qt.TextElideMode.ElideRight, room) for value in values
        ]


class Caption(pg.GraphicsWidget):
    """The title and, wrapping beside and below it, the legend. It sits above the plot, so it never hides data."""

    def __init__(self) -> None:
        super().__init__()
        self._title, self.marked = "", False
        self._entries: list[tuple[QPointF, Layer]] = []

    def arrange(self, title: str, layers: Sequence[Layer], width: float) -> None:
        bold, plain = QFontMetrics(font(12, bold=True)), QFontMetrics(font(12))
        self._title = bold.elidedText(title, Qt.TextElideMode.ElideRight, int(width))
        labelled = list(
            {layer.label: layer for layer in layers if layer.label and not isinstance(layer, Rule)}.values()
        )
        widths = [_SWATCH + plain.horizontalAdvance(layer.label) + 14 for layer in labelled]
        fits_beside = bold.horizontalAdvance(title) + 20 + sum(widths) <= width
        x, y = (width - sum(widths), 0) if fits_beside else (0.0, _LINE_HEIGHT * bool(title))
        self._entries = []
        for layer, needed in zip(labelled, widths, strict=True):
            if x and x + needed > width + 1:
                x, y = 0.0, y + _LINE_HEIGHT
            self._entries.append((QPointF(x, y + _LINE_HEIGHT / 2), layer))
            x += needed
        self.setFixedHeight((y if labelled else 0) + _LINE_HEIGHT * bool(title or labelled) + 4)
        self.update()

    def paint(self, painter: QPainter, *_: Any) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if self.marked:
            painter.fillRect(self.rect(), colour("accent_soft"))
        painter.setPen(colour("text"))
        painter.setFont(font(12, bold=True))
        painter.drawText(QPointF(0, _LINE_HEIGHT / 2 + 4), self._title)
        painter.setFont(font(12))
        for place, layer in self._entries:
            painter.setPen(colour("text"))
            painter.drawText(place + QPointF(_SWATCH, 4), layer.label)
            if isinstance(layer, Line):
                painter.setPen(
                    QPen(colour(layer.colour), 2.5, Qt.PenStyle.DotLine if layer.dashed else Qt.PenStyle.SolidLine)
                )
                painter.drawLine(place + QPointF(1, 0), place + QPointF(15, 0))
            elif isinstance(layer, Points):
                painter.save()
                painter.translate(place + QPointF(9, 0))
                drawSymbol(painter, SYMBOLS[layer.shape], 9, pg.mkPen(None), pg.mkBrush(colour(layer.colour)))
                painter.restore()
            else:
                opacity = 0.25 if isinstance(layer, Band) else 1.0
                painter.fillRect(QRectF(place.x() + 3, place.y() - 5, 12, 10), colour(layer.colour, opacity))
