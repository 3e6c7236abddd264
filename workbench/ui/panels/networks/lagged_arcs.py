"""Arcs from earlier steps: dashed bows in a colour of their own, each marked with its lag."""

import math

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPen, QPolygonF

from workbench.models.networks.network import Network
from workbench.models.temporal.nodes import lagged_arcs
from workbench.ui.theme import colour, font
from workbench.ui.widgets.graph.geometry import Graph

_SERIES_COLOUR = 3
_BOW = 46
_LOOP = 30
_HEAD = 9
_GAP = 2


def bows(network: Network, graph: Graph) -> list[tuple[QPainterPath, str]]:
    """One for each pair of nodes on view, with its caption."""
    lags: dict[tuple[int, int], list[int]] = {}
    for parent, child in lagged_arcs(network):
        if parent.name in graph.index and child in graph.index:
            lags.setdefault((graph.index[parent.name], graph.index[child]), []).append(parent.lag)
    return [
        (
            _loop(graph.box(head)) if tail == head else _bow(graph.box(tail), graph.box(head)),
            ", ".join(f"t−{lag}" for lag in sorted(found)),
        )
        for (tail, head), found in lags.items()
    ]


def paint_lagged_arcs(painter: QPainter, network: Network, graph: Graph) -> None:
    tint = colour(_SERIES_COLOUR)
    for path, caption in bows(network, graph):
        painter.strokePath(path, QPen(tint, 1.5, Qt.PenStyle.DashLine))
        tip = path.currentPosition()
        back = QLineF(tip, path.pointAtPercent(path.percentAtLength(max(0, path.length() - _HEAD))))
        barbs = [QLineF.fromPolar(_HEAD, back.angle() + turn).translated(tip).p2() for turn in (-24, 24)]
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(tint)
        painter.drawPolygon(QPolygonF([tip, *barbs]))
        painter.setFont(font(11, bold=True))
        box = QRectF(0, 0, painter.fontMetrics().horizontalAdvance(caption) + 6, 15)
        box.moveCenter(path.pointAtPercent(0.5))
        painter.fillRect(box, colour("canvas"))
        painter.setPen(tint)
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, caption)


def _loop(box: QRectF) -> QPainterPath:
    """Round the top right corner."""
    corner = box.topRight()
    path = QPainterPath(corner + QPointF(-_LOOP, 0))
    path.cubicTo(corner + QPointF(-_LOOP, -_LOOP), corner + QPointF(_LOOP, -_LOOP), corner + QPointF(0.8 * _LOOP, 0))
    path.quadTo(corner + QPointF(0.7 * _LOOP, 0.7 * _LOOP), corner + QPointF(_GAP, 0.7 * _LOOP))
    return path


def _bow(tail: QRectF, head: QRectF) -> QPainterPath:
    """It bends to its left, clear of an arc within the step and of a bow the other way."""
    line = QLineF(tail.center(), head.center())
    bend = line.center() + QLineF.fromPolar(_BOW + line.length() / 8, line.angle() + 90).p2()
    path = QPainterPath(_edge(tail, bend))
    path.quadTo(bend, _edge(head, bend))
    return path


def _edge(box: QRectF, towards: QPointF) -> QPointF:
    way = towards - box.center()
    reach = max(abs(way.x()) / (box.width() / 2 + _GAP), abs(way.y()) / (box.height() / 2 + _GAP))
    return box.center() + way / (reach or math.inf)
