"""Drawing arcs, and nodes that are too small for more than a name."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from workbench.arrays import Floats, Integers
from workbench.ui.theme import colour, font
from workbench.ui.widgets.graph.geometry import Graph

_MOST_FINE_ARCS = 250
_HEAD_LENGTH, _HEAD_WIDTH, _LEAST_HEAD_ZOOM = 10.0, 4.2, 0.55
_NAME_FLAGS = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap


def paint_arrows(
    painter: QPainter, ends: Floats, tint: QColor, widths: Floats | float = 1.3, directed: np.ndarray | None = None
) -> None:
    """`ends` has shape (arrows, 2, 2). A crowd of arrows is drawn in hairlines, which are far quicker."""
    zoom = painter.transform().m11()
    along = ends[:, 1] - ends[:, 0]
    along /= np.maximum(np.hypot(*along.T), 1e-9)[:, None]
    widths = np.broadcast_to(widths, len(ends))
    crowded = len(ends) > _MOST_FINE_ARCS
    heads = (np.ones(len(ends), dtype=bool) if directed is None else directed) & (zoom > (0.2 if crowded else 0.1))
    size = (heads * np.maximum(1 if crowded else max(1, _LEAST_HEAD_ZOOM / zoom), widths / 2.5))[:, None]
    necks, across = ends[:, 1] - along * _HEAD_LENGTH * size, along[:, ::-1] * (1, -1) * _HEAD_WIDTH * size
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, len(ends) < 4 * _MOST_FINE_ARCS)
    for width in np.unique(widths.round(1)):
        painter.setPen(QPen(tint, 0 if width * zoom <= (2 if crowded else 1) else width))
        painter.drawLines([QLineF(*line) for line in np.hstack([ends[:, 0], necks])[widths.round(1) == width].tolist()])
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(tint)
    for corners in np.stack([ends[:, 1], necks + across, necks - across], axis=1)[heads].tolist():
        painter.drawConvexPolygon(QPolygonF([QPointF(*corner) for corner in corners]))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)


def paint_arcs(
    painter: QPainter, graph: Graph, arcs: Integers | Sequence[int], role: str, extra_width: float = 0
) -> None:
    if not len(arcs):
        return
    widths = (1.3 if graph.widths is None else graph.widths[arcs]) + extra_width
    tint = colour(role, 0.75 if role == "muted" else 1)
    paint_arrows(painter, graph.arc_ends[arcs], tint, widths, None if graph.directed is None else graph.directed[arcs])
    if graph.labels and len(arcs) <= _MOST_FINE_ARCS:
        painter.setFont(font(12))
        painter.setPen(colour("text"))
        for arc in arcs:
            box = QRectF(painter.fontMetrics().boundingRect(graph.labels[arc])).adjusted(-3, 0, 3, 0)
            box.moveCenter(QPointF(*(np.array([0.38, 0.62]) @ graph.arc_ends[arc])))
            if graph.labels[arc]:
                painter.fillRect(box, colour("canvas"))
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, graph.labels[arc])


def name_fits(painter: QPainter, box: QRectF, name: str) -> bool:
    inside = box.adjusted(2, 0, -2, 0)
    return inside.contains(painter.boundingRect(inside, _NAME_FLAGS, name))


def paint_name(painter: QPainter, box: QRectF, name: str) -> None:
    """Centred, in the painter's font: wrapped if that fits, or else cut short."""
    inside = box.adjusted(2, 0, -2, 0)
    if not name_fits(painter, box, name):
        name = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, int(inside.width()))
    painter.drawText(inside, _NAME_FLAGS, name)
