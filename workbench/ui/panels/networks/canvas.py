"""The network as cards, arcs and notes: all of it, or one neighbourhood laid out by itself."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QDragEnterEvent,
    QDropEvent,
    QGuiApplication,
    QHelpEvent,
    QMouseEvent,
    QPainter,
    QPen,
    QResizeEvent,
)
from PySide6.QtWidgets import QToolTip

from workbench.arrays import Flags, Floats, Integers
from workbench.models.networks import layout
from workbench.models.networks.beliefs import ByState
from workbench.models.networks.document import NetworkDocument, Note, Point
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node
from workbench.ui.panels.networks.cards import Cards
from workbench.ui.panels.networks.kinds import kind_of
from workbench.ui.panels.networks.lagged_arcs import bows, paint_lagged_arcs
from workbench.ui.panels.networks.note_shape import note_box, paint_note
from workbench.ui.theme import colour
from workbench.ui.widgets.controls import as_tooltip
from workbench.ui.widgets.dragging import COLUMNS_TYPE, dropped_columns
from workbench.ui.widgets.graph.canvas import GraphCanvas
from workbench.ui.widgets.graph.geometry import Graph
from workbench.ui.widgets.graph.names import Gist
from workbench.ui.widgets.graph.painting import point_along
from workbench.wording import percent

_THINNEST, _THICKEST = 0.5, 6.0
_CUT_FROM_THE_HEAD = 16


class NetworkCanvas(GraphCanvas):
    """While `focused` is set, only its nodes are shown, at its positions, which are not saved."""

    columns_dropped = Signal(str, list, QPointF)
    lagged_arc_drawn = Signal(str, str)
    focus_changed = Signal()
    resized = Signal()
    routes_arcs = True

    def __init__(self) -> None:
        super().__init__("Network canvas")
        self.document = NetworkDocument(Network(""))
        self.cards = Cards(self.document)
        self.focused: Mapping[str, Point] | None = None
        self._nodes: Sequence[Node] = ()
        self._strengths: Sequence[float] | None = None
        self.cycle_closed_by = self._cycle_closed_by
        self.setAcceptDrops(True)

    @property
    def posteriors(self) -> ByState:
        return self.cards.shown.beliefs.posteriors

    @property
    def notes(self) -> Sequence[Note]:
        return self.document.drawing.notes if self.focused is None else ()

    def show_document(self, document: NetworkDocument) -> None:
        old, self.document, self.cards.document = self.document, document, document
        if self.focused is not None and document.network.names != old.network.names:
            self._strengths = None
            self.focus_on(None)
        elif document.network is not old.network or document.drawing.submodels != old.drawing.submodels:
            self._strengths = self._strengths if document.network.arcs == old.network.arcs else None
            self._build_graph()
        elif document.drawing.positions != old.drawing.positions:
            self.show_graph(replace(self.graph, centres=self._centres(self.graph.names)))
        self.update()

    def focus_on(self, positions: Mapping[str, Point] | None) -> None:
        if positions != self.focused:
            only_moved = positions and self.focused and positions.keys() == self.focused.keys()
            self.focused = positions
            self._build_graph()
            if not only_moved:
                self.zoom_to_fit()
            self.focus_changed.emit()

    def show_strengths(self, strengths: Sequence[float] | None) -> None:
        """One for each of the network's arcs."""
        if strengths is not self._strengths:
            self._strengths = strengths
            self._build_graph()
        self.update()

    def _build_graph(self) -> None:
        network = self.document.network
        self._nodes = [node for node in network.nodes if self.is_drawn(node.name)]
        index = {node.name: place for place, node in enumerate(self._nodes)}
        shown = [place for place, arc in enumerate(network.arcs) if arc[0] in index and arc[1] in index]
        arcs = np.array([index[name] for place in shown for name in network.arcs[place]], dtype=np.intp).reshape(-1, 2)
        undecided, widths = set(network.undecided_arcs), None
        if self._strengths is not None:
            widths = np.round(2 * (_THINNEST + (_THICKEST - _THINNEST) * np.array(self._strengths)[shown])) / 2
        directed = np.array([network.arcs[place] not in undecided for place in shown], dtype=np.bool_)
        names = tuple(index)
        graph = Graph(names, self._centres(names), layout.card_sizes(self._nodes), arcs, widths, directed)
        self.show_graph(self.completed(graph))

    def is_drawn(self, name: str) -> bool:
        return self.focused is None or name in self.focused

    def completed(self, graph: Graph) -> Graph:
        """With any boxes that follow the cards."""
        return graph

    def _centres(self, names: Sequence[str]) -> Floats:
        positions = self.focused or self.document.drawing.positions
        return np.array([positions[name] for name in names], dtype=float).reshape(-1, 2)

    def content_bounds(self) -> QRectF:
        curves = (path.boundingRect() for path, _ in bows(self.document.network, self.graph))
        return reduce(QRectF.united, [*map(note_box, self.notes), *curves], self.graph.bounds())

    def node_colours(self, node: int) -> tuple[str, str]:
        return self.cards.colours(self.graph.names[node])

    def node_label(self, node: int) -> str:
        return self._nodes[node].label

    def paint_box(self, painter: QPainter, node: int, box: QRectF, radius: float) -> None:
        network = self.document.network
        name = self.graph.names[node]
        outline = kind_of(network[name]).outline if name in network.index else None
        outline(painter, box) if outline else super().paint_box(painter, node, box, radius)

    def paint_content(self, painter: QPainter, node: int, box: QRectF) -> None:
        self.cards.paint(painter, self._nodes[node], box)

    def node_gist(self, node: int) -> Gist:
        return self.cards.gist(self._nodes[node])

    def paint_beneath(self, painter: QPainter, graph: Graph, area: QRectF, selected: set[str]) -> None:
        for note in self.notes:
            paint_note(painter, note)
        paint_lagged_arcs(painter, self.document.network, graph)
        arcs = graph.arcs_in(area)
        is_cut = self._are_cut(arcs)
        self.paint_plain_arcs(painter, graph, arcs[~is_cut], selected)
        for path in map(graph.path, arcs[is_cut]):
            painter.setPen(QPen(colour("faint"), 1.3, Qt.PenStyle.DashLine))
            painter.drawPolyline([QPointF(*point) for point in path.tolist()])
            painter.setPen(QPen(colour("good"), 2))
            cut = point_along(path, 0.5, _CUT_FROM_THE_HEAD)
            painter.drawLines([QLineF(cut - arm, cut + arm) for arm in (QPointF(4, 4), QPointF(4, -4))])

    def _are_cut(self, arcs: Integers) -> Flags:
        set_nodes = [self.graph.index.get(name, -1) for name in self.document.scenario.interventions]
        return np.isin(self.graph.arcs[arcs, 1], set_nodes)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """With Shift, an arc comes from the step before, and may end where it began."""
        drag = self._drag
        if drag and drag.begun and drag.kind == "arc" and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._drag = None
            self.update()
            if drag.node is not None and (target := self.drawn().node_at(drag.pointer)) is not None:
                self.lagged_arc_drawn.emit(self.graph.names[drag.node], self.graph.names[target])
        super().mouseReleaseEvent(event)

    def _cycle_closed_by(self, parent: str, child: str) -> list[str] | None:
        is_lagged = QGuiApplication.keyboardModifiers() & Qt.KeyboardModifier.ShiftModifier
        return None if is_lagged else self.document.network.cycle_closed_by(parent, child)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.resized.emit()

    def cursor_over(self, node: int, place: QPointF) -> Qt.CursorShape:
        shown = self._nodes[node]
        is_clickable = self.shows_detail and kind_of(shown).card.is_clickable(shown, place.y())
        return Qt.CursorShape.PointingHandCursor if is_clickable else Qt.CursorShape.SizeAllCursor

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            QToolTip.showText(event.globalPos(), as_tooltip(self.tip_at(QPointF(event.pos()))), self)
            return True
        return super().event(event)

    def tip_at(self, position: QPointF) -> str:
        point, network = self.to_surface(position), self.document.network
        if (node := self.drawn().node_at(point)) is not None:
            return self.cards.tip(self._nodes[node])
        if (found := self.drawn().arc_at(point, 6 / self.zoom)) is None:
            return ""
        arc = self.graph.arc_names(found)
        lines = [(" – " if arc in network.undecided_arcs else " → ").join(arc)]
        if arc in network.undecided_arcs:
            lines.append("The data could not tell its direction. Right-click to choose one.")
        if arc[1] in self.document.scenario.interventions:
            lines.append("Cut by the intervention.")
        if self._strengths is not None:
            lines.append(f"Strength of influence: {percent(self._strengths[network.arcs.index(arc)])}")
        return "\n".join(lines)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(event.mimeData().hasFormat(COLUMNS_TYPE))

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.setFocus()
        self.columns_dropped.emit(*dropped_columns(event.mimeData()), self.to_surface(event.position()))
