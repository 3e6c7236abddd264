"""Drawing arcs, and nodes that are too small for more than a name."""

from collections.abc import Mapping, Sequence
from itertools import starmap

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from workbench.arrays import Flags, Floats, Integers
from workbench.ui.theme import colour, font
from workbench.ui.widgets.graph.geometry import Graph

_MOST_FINE_ARCS = 250
_HEAD_LENGTH, _HEAD_WIDTH, _LEAST_HEAD_ZOOM = 10.0, 4.2, 0.55
_ROUGH_ZOOM = 0.35
_LABEL_PLACE = 0.62
"""Past the middle, so that the labels of two opposite arcs do not meet."""
_NAME_FLAGS = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap


def paint_arrows(
    painter: QPainter,
    ends: Floats,
    tint: QColor,
    widths: Floats | float = 1.3,
    directed: np.ndarray | None = None,
    approaches: Mapping[int, tuple[QLineF, QPolygonF]] | None = None,
) -> None:
    """`ends` has shape (arrows, 2, 2). A crowd of arrows is drawn in hairlines, which are far quicker.

    `approaches` has, for some of the arrows, a line and then a course that lead up to it.
    """
    zoom = painter.transform().m11()
    along = ends[:, 1] - ends[:, 0]
    lengths = np.maximum(np.hypot(*along.T), 1e-9)[:, None]
    along /= lengths
    widths = np.broadcast_to(widths, len(ends)).round(1)
    crowded = len(ends) > _MOST_FINE_ARCS
    heads = (np.ones(len(ends), dtype=bool) if directed is None else directed) & (zoom > (0.2 if crowded else 0.1))
    size = (heads * np.maximum(1 if crowded else max(1, _LEAST_HEAD_ZOOM / zoom), widths / 2.5))[:, None]
    necks = ends[:, 1] - along * _HEAD_LENGTH * size
    across = along[:, ::-1] * (1, -1) * _HEAD_WIDTH * size
    shafts = np.hstack([ends[:, 0], np.where(lengths > _HEAD_LENGTH * size, necks, ends[:, 0])])
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, len(ends) < 4 * _MOST_FINE_ARCS)
    for width in np.unique(widths):
        is_hairline = width * zoom <= (2 if crowded else 1)
        painter.setPen(QPen(tint, 0 if is_hairline else width, c=Qt.PenCapStyle.FlatCap))
        chosen = np.flatnonzero(widths == width)
        lines = list(starmap(QLineF, shafts[chosen].tolist()))
        for line, course in filter(None, map((approaches or {}).get, chosen.tolist())):
            lines.append(line)
            painter.drawPolyline(course)
        painter.drawLines(lines)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(tint)
    heads = heads & _are_in_view(painter, ends[:, 1])
    for corners in np.stack([ends[:, 1], necks + across, necks - across], axis=1)[heads].tolist():
        painter.drawConvexPolygon(QPolygonF([QPointF(*corner) for corner in corners]))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)


def _are_in_view(painter: QPainter, points: Floats) -> Flags:
    if not isinstance(painter.device(), QWidget):
        return np.ones(len(points), dtype=bool)
    area = painter.transform().inverted()[0].mapRect(QRectF(painter.window()).adjusted(-30, -30, 30, 30))
    return np.asarray(((points >= area.topLeft().toTuple()) & (points <= area.bottomRight().toTuple())).all(axis=1))


def paint_arcs(
    painter: QPainter, graph: Graph, arcs: Integers | Sequence[int], role: str, extra_width: float = 0
) -> None:
    if not len(arcs):
        return
    arcs = np.asarray(arcs)
    widths = (1.3 if graph.widths is None else graph.widths[arcs]) + extra_width
    tint = colour(role, 0.75 if role == "muted" else 1)
    ends = graph.arc_ends[arcs]
    approaches = {}
    if graph.courses is not None and graph.course_of is not None:
        bent = np.flatnonzero(graph.is_bent[arcs])
        aims = graph.arc_aims[arcs[bent]]
        is_rough = painter.transform().m11() < _ROUGH_ZOOM
        lines = starmap(QLineF, np.hstack([ends[bent, 0], aims[:, 0]]).tolist())
        courses = (graph.courses.polygon(course, is_rough) for course in graph.course_of[arcs[bent]].tolist())
        approaches = dict(zip(bent.tolist(), zip(lines, courses, strict=True), strict=True))
        ends[bent, 0] = aims[:, 1]
    paint_arrows(painter, ends, tint, widths, None if graph.directed is None else graph.directed[arcs], approaches)
    if graph.labels and len(arcs) <= _MOST_FINE_ARCS:
        painter.setFont(font(12))
        painter.setPen(colour("text"))
        for arc in arcs:
            if graph.labels[arc]:
                box = QRectF(painter.fontMetrics().boundingRect(graph.labels[arc])).adjusted(-3, 0, 3, 0)
                box.moveCenter(point_along(graph.path(arc), _LABEL_PLACE))
                painter.fillRect(box, colour("canvas"))
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, graph.labels[arc])


def point_along(path: Floats, share: float, most_left: float = np.inf) -> QPointF:
    """At this share of the path's length, or later if more than `most_left` of it would be left."""
    reached = np.concatenate([[0], np.hypot(*np.diff(path, axis=0).T).cumsum()])
    distance = max(share * reached[-1], reached[-1] - most_left)
    return QPointF(*(float(np.interp(distance, reached, along)) for along in path.T))


def paint_name(painter: QPainter, box: QRectF, name: str) -> None:
    """Centred, in the painter's font: wrapped if that fits, or else cut short."""
    inside = box.adjusted(2, 0, -2, 0)
    if not inside.contains(painter.boundingRect(inside, _NAME_FLAGS, name)):
        name = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, int(inside.width()))
    painter.drawText(inside, _NAME_FLAGS, name)
