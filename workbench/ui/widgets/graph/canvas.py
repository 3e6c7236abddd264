"""Selecting, moving and joining nodes by mouse and keyboard, with no tool modes."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPen

from workbench.ui.theme import colour, font
from workbench.ui.widgets.graph.geometry import Graph
from workbench.ui.widgets.graph.painting import paint_arcs, paint_arrows
from workbench.ui.widgets.graph.view import GraphView

_RIM_INSIDE, _RIM_OUTSIDE, _DRAG_PIXELS, _NUDGE = 5, 8, 4, 10
_CLEAR_SPACE = 40
_ADDING = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier
_DIRECTIONS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}


@dataclass
class _Drag:
    """What the pressed button would do if the pointer moved: `move` the selection, draw an `arc` or a `band`."""

    kind: str
    origin: QPointF
    pointer: QPointF
    node: int | None
    graph: Graph
    selected: list[str]
    begun: bool = False


class GraphCanvas(GraphView):
    """The canvas only asks for changes, by signals; its owner makes them and shows the new graph.

    Arcs can be drawn once `cycle_closed_by` is set: it gives the path that an arc would close, or None.
    """

    nodes_moved = Signal(object)
    arc_drawn = Signal(str, str)
    arc_drawn_to_space = Signal(str, QPointF)
    node_clicked = Signal(str, QPointF)
    """A node, and the place clicked, from its top left corner."""
    node_double_clicked = Signal(str, QPointF)
    space_double_clicked = Signal(QPointF)

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.cycle_closed_by: Callable[[str, str], list[str] | None] | None = None
        self._drag: _Drag | None = None
        self._rim: int | None = None

    @property
    def is_moving(self) -> bool:
        return self._drag is not None and self._drag.kind == "move" and self._drag.begun

    def show_graph(self, graph: Graph) -> None:
        self._drag = self._rim = None
        super().show_graph(graph)

    def cursor_over(self, node: int, place: QPointF) -> Qt.CursorShape:
        return Qt.CursorShape.ArrowCursor

    def can_join(self, node: int) -> bool:
        return self.cycle_closed_by is not None

    def select_at(self, position: QPointF, adding: bool = False) -> None:
        """Selects the node or arc there, keeping a selection that it is already part of."""
        point = self.to_surface(position)
        nodes, arcs = (self.selected_boxes, self.selected_arcs) if adding else ([], [])
        if (node := self.drawn().node_at(point)) is not None:
            name = self.graph.names[node]
            if name not in self.selected_boxes:
                self.select([*nodes, name], arcs)
            elif adding:
                self.select([other for other in nodes if other != name], arcs)
        elif (arc := self.drawn().arc_at(point, 6 / self.zoom)) is None:
            self.select(nodes, arcs)
        elif self.graph.arc_names(arc) not in self.selected_arcs:
            self.select(nodes, [*arcs, self.graph.arc_names(arc)])

    def _rim_at(self, point: QPointF) -> int | None:
        node = self.drawn().node_at(point, _RIM_OUTSIDE / max(self.zoom, 0.5))
        if node is None or not self.can_join(node):
            return None
        inset = _RIM_INSIDE / max(self.zoom, 0.5)
        return None if self.drawn().box(node).adjusted(inset, inset, -inset, -inset).contains(point) else node

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        point, kind = self.to_surface(event.position()), "arc"
        if (node := self._rim_at(point)) is None:
            self.select_at(event.position(), bool(event.modifiers() & _ADDING))
            node = self.drawn().node_at(point)
            kind = "band" if node is None else "move"
        self._drag = _Drag(kind, point, point, node, self.graph, self.selected_boxes)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point, drag = self.to_surface(event.position()), self._drag
        if drag is None:
            self._hover(point)
            return
        drag.pointer = point
        drag.begun = drag.begun or (point - drag.origin).manhattanLength() * self.zoom > _DRAG_PIXELS
        if drag.begun and drag.kind == "move":
            self.graph = drag.graph.shifted(self.selected_boxes, point - drag.origin)
        elif drag.begun and drag.kind == "band":
            inside = self.drawn().nodes_in(QRectF(drag.origin, point).normalized())
            self.select([*drag.selected, *(self.graph.names[node] for node in inside)])
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if (drag := self._drag) is None or event.button() != Qt.MouseButton.LeftButton:
            return
        self._drag = None
        self.update()
        if drag.node is None:
            return
        name, adding = self.graph.names[drag.node], bool(event.modifiers() & _ADDING)
        if not drag.begun and drag.kind == "arc":
            self.select_at(event.position(), adding)
        elif not drag.begun and not adding:
            self.select([name])
            self.node_clicked.emit(name, drag.origin - self.graph.box(drag.node).topLeft())
        elif drag.begun and drag.kind == "move":
            self.ask_to_move(self.graph)
        elif drag.begun and (target := self._target(drag)) is not None:
            self.arc_drawn.emit(name, target)
        elif drag.begun and self._ends_in_space(drag):
            self.arc_drawn_to_space.emit(name, drag.pointer)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        point = self.to_surface(event.position())
        if event.button() != Qt.MouseButton.LeftButton:
            return
        if (node := self.drawn().node_at(point)) is not None:
            self.node_double_clicked.emit(self.graph.names[node], point - self.graph.box(node).topLeft())
        elif self.drawn().arc_at(point, 6 / self.zoom) is None:
            self.space_double_clicked.emit(point)

    def leaveEvent(self, event: QEvent) -> None:
        self._rim = None
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        direction = _DIRECTIONS.get(Qt.Key(event.key())) if event.key() in _DIRECTIONS else None
        if event.key() == Qt.Key.Key_Escape:
            self.show_graph(self._drag.graph) if self._drag else self.select()
        elif direction is None or not self.graph.names:
            super().keyPressEvent(event)
        elif event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.ask_to_move(self.graph.shifted(self.selected_boxes, QPointF(*direction) * _NUDGE))
        elif (
            node := self.graph.neighbour(self.graph.index[self.selected_boxes[-1]], direction)
            if self.selected_boxes
            else 0
        ) is not None:
            name = self.graph.names[node]
            kept = [other for other in self.selected_boxes if other != name]
            self.select([*kept, name] if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else [name])
            self.reveal(name)

    def ask_to_move(self, moved: Graph) -> None:
        if self.selected_boxes:
            self.nodes_moved.emit(
                {name: tuple(moved.centres[moved.index[name]].tolist()) for name in self.selected_boxes}
            )

    def _hover(self, point: QPointF) -> None:
        rim, node = self._rim_at(point), self.drawn().node_at(point)
        if rim is not None:
            self.setCursor(Qt.CursorShape.CrossCursor)
        else:
            self.setCursor(
                Qt.CursorShape.ArrowCursor
                if node is None
                else self.cursor_over(node, point - self.graph.box(node).topLeft())
            )
        if (halo := node if rim is None and node is not None and self.can_join(node) else rim) != self._rim:
            self._rim = halo
            self.update()

    def _target(self, drag: _Drag) -> str | None:
        node = self.drawn().node_at(drag.pointer, _RIM_OUTSIDE / 2)
        return None if node is None or node == drag.node or not self.can_join(node) else self.graph.names[node]

    def _ends_in_space(self, drag: _Drag) -> bool:
        """Well clear of every box, so that a slip of the hand is not taken for it."""
        is_in_view = self.visible_area().contains(drag.pointer)
        return is_in_view and self.drawn().node_at(drag.pointer, _CLEAR_SPACE) is None

    def paint_overlay(self, painter: QPainter) -> None:
        drag = self._drag
        if drag is None or not drag.begun:
            if self._rim is not None:
                self._paint_halo(painter, self._rim, "accent")
        elif drag.kind == "band":
            painter.setPen(QPen(colour("accent"), 0))
            painter.setBrush(colour("accent", 0.08))
            painter.drawRect(QRectF(drag.origin, drag.pointer).normalized())
        elif drag.kind == "arc":
            self._paint_new_arc(painter, drag)

    def _paint_halo(self, painter: QPainter, node: int, role: str) -> None:
        painter.setPen(QPen(colour(role, 0.22), 7))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(self.drawn().box(node).adjusted(-3.5, -3.5, 3.5, 3.5), 10, 10)

    def _paint_new_arc(self, painter: QPainter, drag: _Drag) -> None:
        assert drag.node is not None and self.cycle_closed_by is not None
        target = self._target(drag)
        cycle = None if target is None else self.cycle_closed_by(self.graph.names[drag.node], target)
        role = "bad" if cycle else "accent"
        if target is not None:
            self._paint_halo(painter, self.graph.index[target], role)
        paint_arrows(painter, np.array([[drag.origin.toTuple(), drag.pointer.toTuple()]]), colour(role), 2.0)
        if cycle:
            paint_arcs(painter, self.drawn(), [self.graph.arc_index[arc] for arc in pairwise(cycle)], "bad", 1.2)
            place = painter.transform().map(drag.pointer)
            painter.resetTransform()
            painter.setFont(font(12, bold=True))
            text = "This arc would close a cycle"
            box = QRectF(place.x() + 14, place.y() + 12, painter.fontMetrics().horizontalAdvance(text) + 16, 24)
            painter.setPen(colour("bad"))
            painter.setBrush(colour("bad_soft"))
            painter.drawRoundedRect(box, 5, 5)
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
