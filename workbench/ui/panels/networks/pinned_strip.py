"""The cards of the pinned nodes, in a strip that stays in view wherever the canvas goes."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QHelpEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QScrollArea, QToolTip, QWidget

from workbench.models.networks import layout
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.node import Node
from workbench.ui.panels.networks.editing import Editing
from workbench.ui.panels.networks.evidence_commands import EvidenceCommands
from workbench.ui.panels.networks.folding_canvas import FoldingCanvas
from workbench.ui.panels.networks.kinds import kind_of
from workbench.ui.theme import colour, icon
from workbench.ui.widgets.controls import action, as_tooltip

_GAP = 6
_CROSS = 20
_TALLEST = 150
"""Enough for five states. Beyond it the strip scrolls."""


class _Row(QWidget):
    """A click on a title goes to the node, one on a bar observes its state, and one on the cross unpins it."""

    def __init__(
        self, editing: Editing, canvas: FoldingCanvas, evidence: EvidenceCommands, show_menu: Callable[[QPoint], None]
    ) -> None:
        super().__init__()
        self._editing = editing
        self._canvas = canvas
        self._evidence = evidence
        self._show_menu = show_menu
        self.boxes: dict[Node, QRectF] = {}

    def arrange(self, document: NetworkDocument) -> None:
        nodes = [document.network[name] for name in document.drawing.pinned]
        sizes = layout.card_sizes(nodes)
        self.boxes = {}
        left = 10.0
        for node, (width, height) in zip(nodes, sizes.tolist(), strict=True):
            self.boxes[node] = QRectF(left, _GAP, width + _CROSS, height)
            left += width + _CROSS + _GAP
        self.setMinimumSize(round(left), round(sizes[:, 1].max(initial=0)) + 2 * _GAP)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        cards = self._canvas.cards
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour("window"))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for node, box in self.boxes.items():
                fill, rim = (QColor(role) if role[0] == "#" else colour(role) for role in cards.colours(node.name))
                painter.setPen(rim)
                painter.setBrush(fill)
                painter.drawRoundedRect(box, 7, 7)
                cards.paint(painter, node, box.adjusted(0, 0, -_CROSS, 0))
                icon("close", "muted").paint(painter, _cross(box).adjusted(6, 7, -6, -5).toRect())

    def _node_at(self, point: QPointF) -> Node | None:
        return next((node for node, box in self.boxes.items() if box.contains(point)), None)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if event.button() != Qt.MouseButton.LeftButton or (node := self._node_at(point)) is None:
            return
        card = kind_of(node).card
        down = point.y() - _GAP
        if _cross(self.boxes[node]).contains(point):
            _pin(self._editing, [node.name], False)
            return
        is_bar = bool(node.states_if_any) and card.is_clickable(node, down)
        if not is_bar:
            self._canvas.go_to(node.name)
        if down >= layout.TITLE_HEIGHT:
            card.click(node, down, self._evidence, partial(self._show_menu, event.globalPosition().toPoint()))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if node := self._node_at(QPointF(event.pos())):
            self._canvas.go_to(node.name)
            self._show_menu(event.globalPos())

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (node := self._node_at(QPointF(event.pos()))):
            is_cross = _cross(self.boxes[node]).contains(QPointF(event.pos()))
            QToolTip.showText(
                event.globalPos(), as_tooltip("Unpin" if is_cross else self._canvas.cards.tip(node)), self
            )
            return True
        return super().event(event)


def _cross(box: QRectF) -> QRectF:
    return QRectF(box.right() - layout.TITLE_HEIGHT, box.top(), layout.TITLE_HEIGHT, layout.TITLE_HEIGHT)


def _pin(editing: Editing, names: list[str], wanted: bool) -> None:
    def change(document: NetworkDocument) -> NetworkDocument:
        old = document.drawing.pinned
        pinned = dict.fromkeys([*old, *names]) if wanted else [name for name in old if name not in names]
        return replace(document, drawing=replace(document.drawing, pinned=tuple(pinned)))

    editing.apply("Pin beliefs" if wanted else "Unpin beliefs", change)


class PinnedStrip(QScrollArea):
    def __init__(
        self, editing: Editing, canvas: FoldingCanvas, evidence: EvidenceCommands, show_menu: Callable[[QPoint], None]
    ) -> None:
        super().__init__(widgetResizable=True)
        self._canvas = canvas
        self.cards = _Row(editing, canvas, evidence, show_menu)
        self.pin = action(canvas, "Pin the beliefs", lambda: _pin(editing, canvas.selected, self.pin.isChecked()), "P")
        self.pin.setCheckable(True)
        self.setAccessibleName("Pinned beliefs")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setWidget(self.cards)
        self.horizontalScrollBar().rangeChanged.connect(self._fit)
        self.hide()

    def follow(self) -> None:
        canvas = self._canvas
        pinned = canvas.document.drawing.pinned
        self.pin.setEnabled(bool(canvas.selected))
        self.pin.setChecked(bool(canvas.selected) and set(pinned).issuperset(canvas.selected))
        if len(pinned) != len(self.cards.boxes):
            canvas.hold()
        self.cards.arrange(canvas.document)
        self._fit()
        self.setVisible(bool(pinned))

    def _fit(self) -> None:
        bar = self.horizontalScrollBar()
        scrolling = bar.sizeHint().height() if bar.maximum() else 0
        self.setFixedHeight(min(_TALLEST, self.cards.minimumHeight()) + scrolling + 2 * self.frameWidth())
