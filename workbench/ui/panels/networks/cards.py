"""What is on a node's card: its title, its marks, and a bar for each state."""

from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from workbench.analyses.explain.intervals import WHY_NO_INTERVAL
from workbench.models.networks import layout
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.network import Node
from workbench.ui.theme import colour, font, icon, theme
from workbench.ui.widgets.grid import LEFT
from workbench.wording import counted, percent

ByState = Mapping[str, Mapping[str, Any]]
"""By node, then by state."""
_ELIDE, _NO_PEN = Qt.TextElideMode.ElideRight, Qt.PenStyle.NoPen
_BASELINE, _ROUNDED_ZOOM = 4.3, 0.75
_MOST_STATES_IN_A_TIP, _LONGEST_DESCRIPTION = 40, 1200


class Cards:
    def __init__(self, document: NetworkDocument) -> None:
        self.document = document
        self.hidden_nodes: Collection[str] = ()
        self.show_beliefs({}, False, (), {})

    def show_beliefs(
        self, values: Mapping[str, Any], stale: bool, conflicting: Collection[str], overlays: Mapping[str, Any]
    ) -> None:
        """`values` are those of an inference, and `overlays` what `Overlays` has found."""
        self.posteriors: ByState = values.get("posteriors", {})
        self.errors: ByState = values.get("standard_errors", {})
        self.intervals: ByState = overlays.get("intervals", {}).get("intervals", {})
        self.on_prior = set(overlays.get("intervals", {}).get("on_prior", ()))
        self.no_interval = set(overlays.get("intervals", {}).get("no_interval", ()))
        self.separated: Collection[str] = overlays.get("separated", ())
        self.stale, self.conflicting = stale, conflicting

    def colours(self, name: str) -> tuple[str, str]:
        """The fill and the rim."""
        document = self.document
        if name in self.conflicting:
            return "bad_soft", "bad"
        if name in self.separated:
            return "canvas", "border"
        if name in document.interventions:
            return _washed(theme().colours.good, theme().colours.surface, 0.12), "good"
        if name in document.evidence or name in document.likelihoods:
            return "evidence_soft", "evidence"
        if name in document.drafts:
            return "surface", "bad"
        if own := document.drawing.colours.get(name):
            return _washed(own, theme().colours.surface, 0.2), _washed(own, theme().colours.faint, 0.6)
        return "surface", "faint"

    def paint(self, painter: QPainter, node: Node, box: QRectF) -> None:
        painter.setOpacity(0.4 if node.name in self.separated else 1)
        left, right, marks = box.left() + layout.PADDING, box.right() - layout.PADDING, self.marks(node)
        for place, (name, role, _) in enumerate(marks, 1):
            icon(name, role).paint(painter, QRectF(right - 17 * place + 2, box.top() + 7, 16, 16).toRect())
        painter.setFont(font(bold=True))
        painter.setPen(colour("text"))
        title = QRectF(left, box.top() + 2, right - left - 17 * len(marks), layout.TITLE_HEIGHT - 2)
        painter.drawText(title, LEFT, painter.fontMetrics().elidedText(node.label, _ELIDE, int(title.width())))
        self._paint_states(
            painter, node, QRectF(left, box.top() + layout.TITLE_HEIGHT, right - left, layout.STATE_HEIGHT)
        )
        painter.setOpacity(1)

    def marks(self, node: Node) -> list[tuple[str, str, str]]:
        """The icon, colour and meaning of each mark on a card."""
        name, document = node.name, self.document
        marks = {
            ("alert", "bad", "A row of its table does not sum to 1."): name in document.drafts,
            ("pin", "evidence", "Observed. Click its state again to clear."): name in document.evidence,
            ("pin-outline", "evidence", "Has uncertain evidence, or states ruled out."): name in document.likelihoods,
            ("content-cut", "good", "Set by an intervention: its causes are cut off."): name in document.interventions,
            ("help-circle-outline", "evidence", "Rests mostly on the prior: few cases bear on it."): name
            in self.on_prior,
            ("help-circle-outline", "muted", f"No interval. {WHY_NO_INTERVAL}"): name in self.no_interval,
            ("eye-off-outline", "muted", "Hidden: it has no column in the data."): name in self.hidden_nodes,
            ("lock-outline", "muted", "Locked: fitting leaves its table alone."): node.locked,
            ("gate-or", "muted", "Noisy: each parent acts alone."): node.kind == "noisy",
            ("equal", "muted", "Deterministic: its parents decide its state."): node.kind == "deterministic",
        }
        return [mark for mark, applies in marks.items() if applies]

    def tip(self, node: Node) -> str:
        lines = [f"{node.title} ({node.name})" if node.title else node.name, node.description[:_LONGEST_DESCRIPTION]]
        for state, belief in list(self.posteriors.get(node.name, {}).items())[:_MOST_STATES_IN_A_TIP]:
            lines.append(f"{state}: {belief:.6g}")
            if (error := self.errors.get(node.name, {}).get(state)) is not None:
                lines[-1] += f", standard error {error:.2g}"
            if interval := self._interval(node.name, state):
                lines[-1] += f", 90% interval {percent(interval[0])} to {percent(interval[1])}"
        return "\n".join(filter(None, [*lines, *(meaning for _, _, meaning in self.marks(node))]))

    def _interval(self, name: str, state: str) -> tuple[float, float] | None:
        interval = self.intervals.get(name, {}).get(state)
        return interval if interval and interval[1] - interval[0] > 1e-9 else None

    def _paint_states(self, painter: QPainter, node: Node, line: QRectF) -> None:
        """All the text, then all the bars, since changing the pen for each state would halve the frame rate."""
        name, document = node.name, self.document
        settled, beliefs = document.evidence.get(name, document.interventions.get(name)), self.posteriors.get(name, {})
        weights = document.likelihoods.get(name, ())
        role = "good" if name in document.interventions else "evidence" if settled or weights else ""
        about, labels = "≈" * bool(self.errors and not settled), layout.label_width(node)
        left, right, top = line.left(), line.right(), line.top()
        width = right - layout.FIGURE_WIDTH - left - labels
        tracks, bars, marks = [], [], []
        painter.setFont(font(12))
        for index, state in enumerate(node.states[: layout.MOST_STATES_SHOWN]):
            belief = beliefs.get(state) if settled is None else float(state == settled)
            figure, middle = (
                "–" if belief is None else about + percent(belief),
                top + (index + 0.5) * layout.STATE_HEIGHT,
            )
            painter.drawText(QPointF(left, middle + _BASELINE), _fitted(state, labels - 3)[0])
            painter.drawText(QPointF(right - _fitted(figure, 99)[1], middle + _BASELINE), figure)
            if weights and not weights[index]:
                marks.append(QLineF(left, middle, left + labels + width, middle))
                continue
            tracks.append(QRectF(left + labels, middle - 5, width, 10))
            if belief:
                bars.append(QRectF(left + labels, middle - 5, max(1.0, width * belief), 10))
            if interval := self._interval(name, state):
                low, high = (left + labels + width * end for end in interval)
                marks += [
                    QLineF(low, middle, high, middle),
                    *(QLineF(x, middle - 6, x, middle + 6) for x in (low, high)),
                ]
        _paint_bars(painter, tracks, "track")
        _paint_bars(painter, bars, role or ("faint" if self.stale else "accent"))
        if marks:
            painter.setPen(colour("text"))
            painter.drawLines(marks)
        if more := node.states[layout.MOST_STATES_SHOWN :]:
            painter.setPen(colour(role if settled in more else "muted"))
            text = f"in state {settled}" if settled in more else f"{counted(len(more), 'more state')}…"
            middle = top + (layout.MOST_STATES_SHOWN + 0.5) * layout.STATE_HEIGHT
            painter.drawText(QPointF(left, middle + _BASELINE), _fitted(text, right - left)[0])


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


@lru_cache(maxsize=256)
def _washed(tint: str, ground: str, share: float) -> str:
    """A mixture, so that text stays readable on any colour in either theme."""
    top, bottom = (QColor(name) for name in (tint, ground))
    parts = zip((top.red(), top.green(), top.blue()), (bottom.red(), bottom.green(), bottom.blue()), strict=True)
    return QColor(*(round(share * one + (1 - share) * other) for one, other in parts)).name()
