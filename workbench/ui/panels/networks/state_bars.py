"""The body of a card that has a bar for each state."""

from collections.abc import Callable
from functools import lru_cache

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QGuiApplication, QPainter
from PySide6.QtWidgets import QMenu

from workbench.models.networks import layout
from workbench.models.networks.node import Node
from workbench.models.networks.scenario import Scenario
from workbench.ui.panels.networks.evidence_commands import EvidenceCommands
from workbench.ui.panels.networks.kind import Shown
from workbench.ui.theme import colour, font
from workbench.ui.widgets.graph.names import Gist
from workbench.wording import counted, percent

_ELIDE = Qt.TextElideMode.ElideRight
_NO_PEN = Qt.PenStyle.NoPen
_BASELINE = 4.3
"""Below the middle of a line."""
_ROUNDED_ZOOM = 0.75
"""Below it nobody sees the corners, and square ones are quicker."""
_MOST_STATES_IN_A_TIP = 40
_NEARLY_SURE = 0.99


class StateBars:
    def paint(self, painter: QPainter, node: Node, body: QRectF, scenario: Scenario, shown: Shown) -> None:
        """All the text, then all the bars, since changing the pen for each state would halve the frame rate."""
        name = node.name
        settled = scenario.settled_state(name)
        weights = scenario.weights(name)
        beliefs = shown.beliefs.posteriors.get(name, {})
        role = "good" if name in scenario.interventions else "evidence" if settled or weights else ""
        about = "" if settled or shown.beliefs.exact else "≈"
        labels = layout.label_width(node)
        left = body.left()
        right = body.right()
        top = body.top()
        width = right - layout.FIGURE_WIDTH - left - labels
        tracks = []
        bars = []
        marks = []
        painter.setFont(font(12))
        for index, state in enumerate(node.states[: layout.MOST_STATES_SHOWN]):
            belief = beliefs.get(state) if settled is None else float(state == settled)
            figure = "–" if belief is None else about + percent(belief)
            middle = top + (index + 0.5) * layout.STATE_HEIGHT
            painter.drawText(QPointF(left, middle + _BASELINE), _fitted(state, labels - 3)[0])
            painter.drawText(QPointF(right - _fitted(figure, 99)[1], middle + _BASELINE), figure)
            if weights and not weights[index]:
                marks.append(QLineF(left, middle, left + labels + width, middle))
                continue
            tracks.append(QRectF(left + labels, middle - 5, width, 10))
            if belief:
                bars.append(QRectF(left + labels, middle - 5, max(1.0, width * belief), 10))
            if interval := _interval(shown, name, state):
                low, high = (left + labels + width * end for end in interval)
                marks += [
                    QLineF(low, middle, high, middle),
                    *(QLineF(x, middle - 6, x, middle + 6) for x in (low, high)),
                ]
        _paint_bars(painter, tracks, "track")
        _paint_bars(painter, bars, role or ("faint" if shown.stale else "accent"))
        if marks:
            painter.setPen(colour("text"))
            painter.drawLines(marks)
        if more := node.states[layout.MOST_STATES_SHOWN :]:
            painter.setPen(colour(role if settled in more else "muted"))
            text = f"in state {settled}" if settled in more else f"{counted(len(more), 'more state')}…"
            middle = top + (layout.MOST_STATES_SHOWN + 0.5) * layout.STATE_HEIGHT
            painter.drawText(QPointF(left, middle + _BASELINE), _fitted(text, right - left)[0])

    def gist(self, node: Node, scenario: Scenario, shown: Shown) -> Gist:
        if (settled := scenario.settled_state(node.name)) is not None:
            return Gist(f"= {settled}", "", 1.0, "good" if node.name in scenario.interventions else "evidence")
        if not (beliefs := shown.beliefs.posteriors.get(node.name)):
            return Gist("–")
        state = max(beliefs, key=beliefs.__getitem__)
        belief = beliefs[state]
        about = "" if shown.beliefs.exact else "≈"
        figure = ">99%" if _NEARLY_SURE < belief < 1 else f"{about}{belief:.0%}"
        return Gist(state, figure, belief, "faint" if shown.stale else "accent")

    def tip_lines(self, node: Node, shown: Shown) -> list[str]:
        sampling = shown.beliefs.sampling
        lines = []
        for state, belief in list(shown.beliefs.posteriors.get(node.name, {}).items())[:_MOST_STATES_IN_A_TIP]:
            line = f"{state}: {belief:.6g}"
            if sampling is not None:
                line += f", standard error {sampling.standard_errors[node.name][state]:.2g}"
            if interval := _interval(shown, node.name, state):
                line += f", 90% interval {percent(interval[0])} to {percent(interval[1])}"
            lines.append(line)
        return lines

    def is_clickable(self, node: Node, y: float) -> bool:
        return layout.state_at(node, y) is not None

    def click(self, node: Node, y: float, evidence: EvidenceCommands, open_menu: Callable[[], None]) -> None:
        """The states that have no bar of their own are reached through the menu."""
        if (state := layout.state_at(node, y)) is not None:
            ruling_out = QGuiApplication.keyboardModifiers() & Qt.KeyboardModifier.AltModifier
            (evidence.rule_out if ruling_out else evidence.observe)(node.name, node.states[state])
        elif len(node.states) > layout.MOST_STATES_SHOWN:
            open_menu()

    def add_findings(self, menu: QMenu, node: Node, evidence: EvidenceCommands) -> None:
        evidence.add_state_menus(menu, node)


def _interval(shown: Shown, name: str, state: str) -> tuple[float, float] | None:
    interval = shown.intervals.limits.get(name, {}).get(state)
    return interval if interval and interval[1] - interval[0] > 1e-9 else None


def _paint_bars(painter: QPainter, bars: list[QRectF], role: str) -> None:
    painter.setPen(_NO_PEN)
    painter.setBrush(colour(role))
    if painter.transform().m11() >= _ROUNDED_ZOOM:
        for bar in bars:
            painter.drawRoundedRect(bar, 2.5, 2.5)
    elif bars:
        painter.drawRects(bars)


@lru_cache(maxsize=8192)
def _fitted(text: str, width: float) -> tuple[str, float]:
    """The text cut to this width in the states' font, and the width that it then has."""
    metrics = QFontMetricsF(font(12))
    shown = metrics.elidedText(text, _ELIDE, width)
    return shown, metrics.horizontalAdvance(shown)
