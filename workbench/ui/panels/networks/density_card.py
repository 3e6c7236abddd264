"""The body of a number node's card: the belief's density, its mean and its 90% range."""

from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPen, QPolygonF
from PySide6.QtWidgets import QMenu

from workbench.models.networks import layout
from workbench.models.networks.beliefs import NumberBelief
from workbench.models.networks.findings import AtValue, NumberFinding
from workbench.models.networks.node import Node
from workbench.models.networks.scenario import Scenario
from workbench.ui.panels.networks.evidence_commands import EvidenceCommands
from workbench.ui.panels.networks.kind import Shown
from workbench.ui.theme import colour, font
from workbench.ui.widgets.graph.names import Gist
from workbench.wording import number

_HEIGHT = 38
"""Of the curve at its peak."""
_BASELINE = 56
"""Of the figures, below the top of the body."""
_GAP = 8
_NARROWEST_WHISKER = 4
"""A narrower one would only thicken the mean's tick."""
_Span = tuple[float, float]


class DensityCard:
    """The axis also spans the belief before any evidence, which is drawn faintly, so that a change can be seen."""

    def paint(self, painter: QPainter, node: Node, body: QRectF, scenario: Scenario, shown: Shown) -> None:
        known = scenario.known(node.name)
        belief = shown.beliefs.numbers.get(node.name)
        before = shown.before.get(node.name)
        role = "faint" if shown.stale else "accent"
        if known is not None:
            role = "good" if node.name in scenario.interventions else "evidence"
        area = QRectF(body.left(), body.top() + 2, body.width(), _HEIGHT)
        if node.scale.logarithmic:
            painter.setFont(font(10))
            painter.setPen(colour("muted"))
            painter.drawText(area, Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignLeft, "log")
        if belief is not None:
            _paint_curves(painter, node, area, belief, before, role, shown.intervals.means.get(node.name))
        painter.setPen(QPen(colour("faint"), 1))
        painter.drawLine(QLineF(area.bottomLeft(), area.bottomRight()))
        about = "" if shown.beliefs.exact else "≈"
        if isinstance(known, AtValue):
            figures = (known.text, "set" if node.name in scenario.interventions else "observed")
        elif belief is None:
            figures = ("–", "")
        elif isinstance(known, NumberFinding):
            figures = (about + belief.shown(belief.mean), f"given {known.text}")
        else:
            figures = (about + belief.shown(belief.mean), f"90%: {_range_text(belief)}" if belief.sd else "certain")
        _paint_figures(painter, body, *figures)

    def gist(self, node: Node, scenario: Scenario, shown: Shown) -> Gist:
        known = scenario.known(node.name)
        if isinstance(known, AtValue):
            return Gist(f"= {known.text}", "", 1.0, "good" if node.name in scenario.interventions else "evidence")
        if (belief := shown.beliefs.numbers.get(node.name)) is None:
            return Gist("–")
        about = "" if shown.beliefs.exact else "≈"
        return Gist(f"{about}{belief.shown(belief.mean)} ± {belief.shown(belief.sd)}")

    def tip_lines(self, node: Node, shown: Shown) -> list[str]:
        belief = shown.beliefs.numbers.get(node.name)
        lines = []
        if belief is not None and belief.sd:
            lines.append(f"Mean {number(belief.mean, 6)}, standard deviation {number(belief.sd)}")
            lines.append(f"90% of such cases lie from {_range_text(belief)}.")
            if interval := shown.intervals.means.get(node.name):
                lines.append(f"90% interval of the mean: {number(interval[0], 5)} to {number(interval[1], 5)}")
            if node.scale.logarithmic:
                lines.append("Drawn on a log scale.")
        return [*lines, "Click to type a value, a limit or a range."]

    def is_clickable(self, node: Node, y: float) -> bool:
        return y >= layout.TITLE_HEIGHT

    def click(self, node: Node, y: float, evidence: EvidenceCommands, open_menu: Callable[[], None]) -> None:
        evidence.ask_for_number(node.name)

    def add_findings(self, menu: QMenu, node: Node, evidence: EvidenceCommands) -> None:
        menu.addAction("Intervene: set to…", partial(evidence.ask_for_setting, node.name))
        if evidence.is_known(node.name):
            menu.addAction("Clear the finding", partial(evidence.observe, node.name, None))


def _range_text(belief: NumberBelief) -> str:
    return f"{belief.shown(belief.lower_90)} to {belief.shown(belief.upper_90)}"


def _paint_curves(
    painter: QPainter,
    node: Node,
    area: QRectF,
    belief: NumberBelief,
    before: NumberBelief | None,
    role: str,
    interval: _Span | None,
) -> None:
    ends = (*belief.span, *(before.span if before else ()))
    margin = (max(ends) - min(ends)) * 0.02 or 1.0
    axis = (min(ends) - margin, max(ends) + margin)

    def across(value: float) -> float:
        scaled = float(node.scale.scaled(np.array(value)))
        return area.width() * min(1.0, max(0.0, (scaled - axis[0]) / (axis[1] - axis[0])))

    painter.translate(area.bottomLeft())
    painter.setPen(Qt.PenStyle.NoPen)
    if before is not None and before.shares and before.span != belief.span:
        painter.setBrush(colour("faint", 0.22))
        painter.drawPolygon(_outline(before, axis, before.span, area.width()))
    if belief.shares:
        lower, upper = node.scale.scaled(np.array([belief.lower_90, belief.upper_90])).tolist()
        painter.setBrush(colour(role, 0.3))
        painter.drawPolygon(_outline(belief, axis, (lower, upper), area.width()))
        painter.setPen(QPen(colour(role), 1.4))
        painter.drawPolyline(_outline(belief, axis, belief.span, area.width()))
    mean = across(belief.mean)
    painter.setPen(QPen(colour("text" if belief.shares else role), 1.5 if belief.shares else 3))
    painter.drawLine(QLineF(mean, 2 if belief.shares else -1.5, mean, -7 if belief.shares else 2 - _HEIGHT))
    low, high = map(across, interval or (belief.mean, belief.mean))
    if high - low > _NARROWEST_WHISKER:
        painter.setPen(QPen(colour("text"), 1))
        painter.drawLines([QLineF(low, -4, high, -4), *(QLineF(end, -7, end, -1) for end in (low, high))])
    painter.translate(-area.bottomLeft())


@lru_cache(maxsize=4096)
def _outline(belief: NumberBelief, axis: _Span, part: _Span, width: float) -> QPolygonF:
    """Of this part of the density, from the axis up and back down, with the axis's left end as the origin."""
    edges = np.linspace(*belief.span, len(belief.shares) + 1)
    middles = (edges[1:] + edges[:-1]) / 2
    points = np.array([part[0], *middles[(middles > part[0]) & (middles < part[1])], part[1]])
    heights = np.interp(points, middles, belief.shares) * _HEIGHT / (max(belief.shares) or 1)
    places = ((points - axis[0]) / (axis[1] - axis[0]) * width).tolist()
    curve = map(QPointF, places, (-heights).tolist())
    return QPolygonF([QPointF(places[0], 0), *curve, QPointF(places[-1], 0)])


def _paint_figures(painter: QPainter, body: QRectF, first: str, second: str) -> None:
    first, first_width = _fitted(first, body.width(), is_first=True)
    room = body.width() - first_width - _GAP
    if _fitted(second, room, is_first=False)[0] != second:
        second = second.removeprefix("90%: ")
    second, second_width = _fitted(second, room, is_first=False)
    painter.setPen(colour("text"))
    painter.setFont(font(12, bold=True))
    painter.drawText(QPointF(body.left(), body.top() + _BASELINE), first)
    painter.setPen(colour("muted"))
    painter.setFont(font(11))
    painter.drawText(QPointF(body.right() - second_width, body.top() + _BASELINE), second)


@lru_cache(maxsize=4096)
def _fitted(text: str, width: float, is_first: bool) -> tuple[str, float]:
    metrics = QFontMetricsF(font(12, bold=True) if is_first else font(11))
    shown = metrics.elidedText(text, Qt.TextElideMode.ElideRight, width)
    return shown, metrics.horizontalAdvance(shown)
