"""Turns each kind of layer in a `Figure` into a pyqtgraph item."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt

from workbench.models.figures.figure import Band, Bars, Figure, Heatmap, Layer, Line, Points, Rule
from workbench.ui.theme import colour, font
from workbench.ui.widgets.plot_parts import SYMBOLS, on_axis

_MOST_SMOOTH_POINTS = 3000


def item_for(layer: Layer, figure: Figure, pixel_ratio: float) -> Any:
    """Pens are measured in the device's own pixels, of which `pixel_ratio` make one logical pixel."""
    match layer:
        case Line():
            return _line(layer, figure, pixel_ratio)
        case Points():
            x, y = on_axis(figure.x, layer.x), on_axis(figure.y, layer.y)
            crowded = len(x) > 500
            edge = None if crowded else pg.mkPen(colour("surface"))
            fill = colour(layer.colour, 0.5 if crowded else 1.0)
            return pg.ScatterPlotItem(
                x, y, symbol=SYMBOLS[layer.shape], size=layer.size, pen=edge, brush=fill, antialias=True
            )
        case Band():
            edges = (
                pg.PlotCurveItem(on_axis(figure.x, layer.x), on_axis(figure.y, y), connect="finite")
                for y in (layer.low, layer.high)
            )
            return pg.FillBetweenItem(*edges, brush=colour(layer.colour, 0.2))
        case Bars():
            along, across = (figure.x, figure.y) if layer.horizontal else (figure.y, figure.x)
            starts = np.zeros(len(layer.ends)) if layer.starts is None else on_axis(along, layer.starts)
            keys = ("y", "height", "x0", "x1") if layer.horizontal else ("x", "width", "y0", "y1")
            sizes = (on_axis(across, layer.positions), layer.thickness, starts, on_axis(along, layer.ends))
            return pg.BarGraphItem(
                **dict(zip(keys, sizes, strict=True)), brush=colour(layer.colour), pen=pg.mkPen(None)
            )
        case Rule():
            return _rule(layer, figure, pixel_ratio)
        case Heatmap():
            shades = pg.ColorMap(None, [colour("track"), colour(layer.colour)])
            return pg.ImageItem(layer.values, axisOrder="row-major", colorMap=shades, rect=QRectF(*layer.extent))


def _line(layer: Line, figure: Figure, pixel_ratio: float) -> Any:
    x, y = on_axis(figure.x, layer.x), on_axis(figure.y, layer.y)
    # A wide antialiased curve paints far slower than a thin one, so long lines are thin and drawn by their peaks.
    smooth = len(x) <= _MOST_SMOOTH_POINTS
    style = Qt.PenStyle.DashLine if layer.dashed else Qt.PenStyle.SolidLine
    pen = pg.mkPen(colour(layer.colour), width=layer.width * pixel_ratio if smooth else 1, style=style)
    if smooth and not layer.dashed:
        # A bare curve is several times quicker to make, which counts while a fit is being watched.
        curve = pg.PlotCurveItem(x, y, pen=pen, antialias=True, connect="finite")
        curve.setSegmentedLineMode("on")
        return curve
    item = pg.PlotDataItem(x, y, pen=pen, antialias=smooth, connect="finite")
    item.curve.setSegmentedLineMode("off")
    item.thins_out = not smooth and bool((x[1:] >= x[:-1]).all())
    return item


def _rule(layer: Rule, figure: Figure, pixel_ratio: float) -> Any:
    place = float(on_axis(figure.x if layer.vertical else figure.y, layer.position))
    pen = pg.mkPen(colour(layer.colour), width=pixel_ratio, style=Qt.PenStyle.DashLine)
    rule = pg.InfiniteLine(place, 90 if layer.vertical else 0, pen)
    if layer.label:
        anchors = [(0, 0), (1, 0)] if layer.vertical else [(0, 1), (0, 1)]
        text = layer.label.replace("{", "{{").replace("}", "}}")
        pg.InfLineLabel(
            rule, text, position=0.99 if layer.vertical else 0.005, anchors=anchors, color=colour(layer.colour)
        ).setFont(font(12))
    return rule
