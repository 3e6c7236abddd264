"""A decision's card, with what to expect of each option, and a utility's, with what to expect of it."""

import math
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QMenu

from workbench.analyses.decisions.solved import amount
from workbench.models.networks import layout
from workbench.models.networks.node import Node
from workbench.models.networks.scenario import Scenario
from workbench.ui.panels.networks.evidence_commands import EvidenceCommands
from workbench.ui.panels.networks.kind import Shown
from workbench.ui.panels.networks.state_bars import StateBars
from workbench.ui.theme import colour, font, icon
from workbench.ui.widgets.controls import literal
from workbench.ui.widgets.graph.names import Gist
from workbench.wording import counted, listed, percent

_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_ICON = 14
_POINT = 7
"""How far the sides of a hexagon stand out."""


def paint_rectangle(painter: QPainter, box: QRectF) -> None:
    painter.drawRect(box)


def paint_hexagon(painter: QPainter, box: QRectF) -> None:
    inner = box.adjusted(_POINT, 0, -_POINT, 0)
    left, right = (QPointF(x, box.center().y()) for x in (box.left(), box.right()))
    painter.drawPolygon([left, inner.topLeft(), inner.topRight(), right, inner.bottomRight(), inner.bottomLeft()])


class OptionsCard(StateBars):
    """An option that the best strategy takes is marked, with how often if that depends on what is seen.

    Its figure is then what to expect of always taking it, and says so.
    """

    def paint(self, painter: QPainter, node: Node, body: QRectF, scenario: Scenario, shown: Shown) -> None:
        chosen = scenario.settled_state(node.name)
        worth = shown.beliefs.prospects.options.get(node.name, {})
        shares = shown.beliefs.posteriors.get(node.name, {})
        varies = node.name in shown.beliefs.prospects.depends_on
        for index, option in enumerate(node.states[: layout.MOST_STATES_SHOWN]):
            line = QRectF(body.left(), body.top() + index * layout.STATE_HEIGHT, body.width(), layout.STATE_HEIGHT)
            is_taken = option == chosen if chosen else shares.get(option, 0) > 0
            role = "evidence" if chosen else "faint" if shown.stale else "good"
            if is_taken:
                painter.fillRect(line.adjusted(-4, 1, 4, -1), colour(role, 0.16))
                mark = "call-split" if varies and not chosen else "check-bold"
                icon(mark, role).paint(painter, QRectF(line.left() - 1, line.top() + 3, _ICON, _ICON).toRect())
            figure = amount(worth[option]) if option in worth else "chosen" * is_taken if chosen else "–"
            name = option
            if varies and not chosen:
                name = f"{option} {shares[option]:.0%}" if is_taken else option
                figure = f"always: {figure}"
            painter.setFont(font(12, bold=is_taken))
            painter.setPen(colour("text" if is_taken else "muted"))
            _paint_pair(painter, line.adjusted(_ICON + 2, 0, 0, 0), name, figure)
        if more := node.states[layout.MOST_STATES_SHOWN :]:
            taken = chosen or max(shares, key=shares.__getitem__, default="")
            painter.setFont(font(12))
            painter.setPen(colour("muted"))
            text = f"choose {taken}" if taken in more else f"{counted(len(more), 'more option')}…"
            _paint_pair(painter, line.translated(0, layout.STATE_HEIGHT), text, "")

    def gist(self, node: Node, scenario: Scenario, shown: Shown) -> Gist:
        worth = shown.beliefs.prospects.options.get(node.name)
        if not worth or scenario.settled_state(node.name):
            return super().gist(node, scenario, shown)
        if node.name in shown.beliefs.prospects.depends_on:
            return Gist("it depends")
        best = max(worth, key=worth.__getitem__)
        return Gist(best, amount(worth[best]), 1.0, "faint" if shown.stale else "good")

    def tip_lines(self, node: Node, shown: Shown) -> list[str]:
        shares = shown.beliefs.posteriors.get(node.name, {})
        lines = [
            f"Always {option}: {'expect ' * math.isfinite(worth)}{amount(worth)}. "
            f"The best strategy takes it in {percent(shares.get(option, 0))} of cases."
            for option, worth in list(shown.beliefs.prospects.options.get(node.name, {}).items())[:40]
        ]
        if seen := shown.beliefs.prospects.depends_on.get(node.name):
            lines.append(f"The best choice depends on {listed(seen)}.")
        return [*lines, "Click an option to take it, and again to leave it open."]

    def add_findings(self, menu: QMenu, node: Node, evidence: EvidenceCommands) -> None:
        for title, command in (("Choose", evidence.observe), ("Rule out", evidence.rule_out)):
            options = menu.addMenu(title)
            for option in node.states:
                options.addAction(literal(option), partial(command, node.name, option))


class UtilityCard:
    def paint(self, painter: QPainter, node: Node, body: QRectF, scenario: Scenario, shown: Shown) -> None:
        painter.setFont(font(12))
        painter.setPen(colour("faint" if shown.stale else "text"))
        line = QRectF(body.left(), body.top(), body.width(), layout.STATE_HEIGHT)
        _paint_pair(painter, line, "expected", _expected(node, shown))

    def gist(self, node: Node, scenario: Scenario, shown: Shown) -> Gist:
        return Gist(_expected(node, shown))

    def tip_lines(self, node: Node, shown: Shown) -> list[str]:
        total = amount(shown.beliefs.prospects.total) or "–"
        return [f"With the best strategy, expect {_expected(node, shown)} here and {total} in all."]

    def is_clickable(self, node: Node, y: float) -> bool:
        return False

    def click(self, node: Node, y: float, evidence: EvidenceCommands, open_menu: Callable[[], None]) -> None:
        """Nothing can be observed of a utility."""

    def add_findings(self, menu: QMenu, node: Node, evidence: EvidenceCommands) -> None:
        """Nothing can be observed of a utility."""


def _expected(node: Node, shown: Shown) -> str:
    expected = shown.beliefs.prospects.utilities.get(node.name)
    return "–" if expected is None else ("" if shown.beliefs.exact else "≈") + amount(expected)


def _paint_pair(painter: QPainter, line: QRectF, name: str, figure: str) -> None:
    metrics = painter.fontMetrics()
    room = int(line.width()) - metrics.horizontalAdvance(figure) - 6
    painter.drawText(line, _LEFT, metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, room))
    painter.drawText(line, _RIGHT, figure)
