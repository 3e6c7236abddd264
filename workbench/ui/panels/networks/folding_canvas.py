"""The network's canvas with its submodels: a folded one is a box among the cards, and an open one a frame."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFontMetricsF, QMouseEvent, QPainter, QPen

from workbench.arrays import Floats, Integers
from workbench.models.networks import layout
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.folding import Floor
from workbench.models.networks.submodels import Nesting, box_key, submodel_of
from workbench.ui.panels.networks.canvas import NetworkCanvas
from workbench.ui.theme import colour, font, icon
from workbench.ui.widgets.graph.geometry import Graph
from workbench.ui.widgets.graph.names import Gist
from workbench.ui.widgets.graph.painting import paint_arcs
from workbench.ui.widgets.graph.view import Arc
from workbench.ui.widgets.grid import LEFT
from workbench.wording import counted, listed

_NO_SUBMODELS = Nesting(())
_TAB_HEIGHT = 22
_TAB_ICON = 24
"""In pixels, whatever the zoom."""
_WIDEST_TAB = 220
_ELIDE = Qt.TextElideMode.ElideRight


class FoldingCanvas(NetworkCanvas):
    """Boxes follow the cards in the graph, under their keys. A frame has a tab at its corner, which folds it."""

    fold_requested = Signal(str)
    open_requested = Signal(str)
    uncover_requested = Signal(str)
    """A node whose submodels should be opened at once."""

    def __init__(self) -> None:
        self._bounds: dict[str, QRectF] = {}
        self._has_just_toggled = False
        super().__init__()
        self.node_clicked.connect(self._click_box)

    @property
    def nesting(self) -> Nesting:
        """A neighbourhood shows its nodes whatever they lie in."""
        return self.document.drawing.nesting if self.focused is None else _NO_SUBMODELS

    @property
    def selected(self) -> list[str]:
        return [key for key in self.selected_boxes if submodel_of(key) is None]

    @property
    def selected_within(self) -> list[str]:
        """The selected nodes, and all those in the selected boxes."""
        return [name for key in self.selected_boxes for name in self.nesting.nodes_of(key)]

    @property
    def frames(self) -> dict[str, QRectF]:
        return {each.name: self._bounds[each.name] for each in self.nesting.visible if not each.folded}

    def show_document(self, document: NetworkDocument) -> None:
        if document.drawing is not self.document.drawing or document.network is not self.document.network:
            self._bounds = {}
            if visible := document.drawing.nesting.visible:
                floor = Floor(document)
                for submodel in visible:
                    low, high = floor.bounds(box_key(submodel.name)).tolist()
                    self._bounds[submodel.name] = QRectF(QPointF(*low), QPointF(*high))
        super().show_document(document)

    def go_to(self, name: str) -> None:
        """Selects a node and brings it into view, wherever it is."""
        if self.focused is not None and name not in self.focused:
            self.focus_on(None)
        if name in self.nesting.hidden_in:
            self.uncover_requested.emit(name)
        self.select([name])
        self.reveal(name, closely=True)

    def select(self, names: Iterable[str] = (), arcs: Iterable[Arc] = ()) -> None:
        """An arc to a box stands for many, and is not edited."""
        super().select(names, [arc for arc in arcs if not any(map(submodel_of, arc))])

    def is_drawn(self, name: str) -> bool:
        return super().is_drawn(name) and name not in self.nesting.hidden_in

    def completed(self, graph: Graph) -> Graph:
        boxes = [submodel.name for submodel in self.nesting.visible if submodel.folded]
        if not boxes:
            return graph
        names = (*graph.names, *map(box_key, boxes))
        index = {name: place for place, name in enumerate(names)}
        added = np.array([(index[tail], index[head]) for tail, head in self._box_arcs()], dtype=np.intp).reshape(-1, 2)
        return replace(
            graph,
            names=names,
            centres=self._centres(names),
            sizes=np.vstack([graph.sizes, [self._bounds[name].size().toTuple() for name in boxes]]),
            arcs=np.vstack([graph.arcs, added]),
            widths=None if graph.widths is None else np.append(graph.widths, np.ones(len(added))),
            directed=None if graph.directed is None else np.append(graph.directed, np.ones(len(added), dtype=bool)),
        )

    def _box_arcs(self) -> Counter[Arc]:
        """How many of the network's arcs each arc to or from a box stands for."""
        hidden = self.nesting.hidden_in
        ends = ((hidden.get(tail, tail), hidden.get(head, head)) for tail, head in self.document.network.arcs)
        return Counter(arc for arc in ends if arc[0] != arc[1] and any(map(submodel_of, arc)))

    def _centres(self, names: Sequence[str]) -> Floats:
        boxes = [self._bounds[name].center().toTuple() for name in map(submodel_of, names) if name]
        return np.vstack([super()._centres(names[: len(names) - len(boxes)]), np.reshape(boxes, (-1, 2))])

    def content_bounds(self) -> QRectF:
        bounds = super().content_bounds()
        for frame in self.frames.values():
            bounds = bounds.united(frame)
        return bounds

    def _box_at(self, node: int) -> str | None:
        return submodel_of(self.graph.names[node])

    def can_join(self, node: int) -> bool:
        return self._box_at(node) is None

    def node_label(self, node: int) -> str:
        return self._box_at(node) or super().node_label(node)

    def node_colours(self, node: int) -> tuple[str, str]:
        if (name := self._box_at(node)) is None:
            return super().node_colours(node)
        if any(member in self.cards.conflicting for member in self.nesting.contents[name]):
            return "bad_soft", "bad"
        return "track", "evidence" if self._known_in(name) else "muted"

    def node_gist(self, node: int) -> Gist:
        name = self._box_at(node)
        return super().node_gist(node) if name is None else Gist(counted(len(self.nesting.contents[name]), "node"))

    def _known_in(self, name: str) -> int:
        return len(set(self.document.scenario.nodes).intersection(self.nesting.contents[name]))

    def _summary(self, name: str) -> str:
        known = self._known_in(name)
        nodes = counted(len(self.nesting.contents[name]), "node")
        return f"{nodes}, {known:,} with evidence" if known else nodes

    def paint_content(self, painter: QPainter, node: int, box: QRectF) -> None:
        if (name := self._box_at(node)) is None:
            super().paint_content(painter, node, box)
            return
        inner = box.adjusted(layout.PADDING, 2, -layout.PADDING, 0)
        icon("arrow-expand", "muted").paint(painter, QRectF(inner.right() - 15, box.top() + 7, 16, 16).toRect())
        lines = ((name, "text"), (self._summary(name), "text"), ("Double-click to open", "muted"))
        for line, (text, role) in enumerate(lines):
            painter.setFont(font(12) if line else font(bold=True))
            painter.setPen(colour(role))
            place = QRectF(inner.left(), inner.top() + 22 * line, inner.width() - (0 if line else 18), 26)
            painter.drawText(place, LEFT, painter.fontMetrics().elidedText(text, _ELIDE, int(place.width())))

    def paint_beneath(self, painter: QPainter, graph: Graph, area: QRectF, selected: set[str]) -> None:
        painter.setPen(QPen(colour("faint"), 0))
        painter.setBrush(colour("muted", 0.06))
        for frame in self.frames.values():
            painter.drawRoundedRect(frame, 10, 10)
        super().paint_beneath(painter, graph, area, selected)
        zoom = painter.transform().m11() if painter.device() is self else 1.0
        for name in self.frames:
            self._paint_tab(painter, name, zoom)

    def paint_plain_arcs(self, painter: QPainter, graph: Graph, arcs: Integers, selected: set[str]) -> None:
        """While a submodel is open, the arcs to other boxes recede behind its own."""
        if self.frames:
            chosen = graph.arcs_at([graph.index[name] for name in selected])
            recedes = (graph.arcs[arcs] >= len(self._nodes)).any(axis=1) & ~np.isin(arcs, chosen)
            paint_arcs(painter, graph, arcs[recedes], "border")
            arcs = arcs[~recedes]
        super().paint_plain_arcs(painter, graph, arcs, selected)

    def _tab(self, name: str, zoom: float) -> QRectF:
        """It keeps its size on screen. Zoomed out, it grows upwards, where it covers none of the frame's cards."""
        width = min(_WIDEST_TAB, QFontMetricsF(font(12, bold=True)).horizontalAdvance(name) + _TAB_ICON + 10)
        corner = self._bounds[name].topLeft() + QPointF(8, 8 + _TAB_HEIGHT - _TAB_HEIGHT / zoom)
        return QRectF(corner.x(), corner.y(), width / zoom, _TAB_HEIGHT / zoom)

    def _paint_tab(self, painter: QPainter, name: str, zoom: float) -> None:
        tab = self._tab(name, zoom)
        painter.save()
        painter.translate(tab.topLeft())
        painter.scale(1 / zoom, 1 / zoom)
        place = QRectF(0, 0, tab.width() * zoom, _TAB_HEIGHT)
        painter.setPen(colour("muted"))
        painter.setBrush(colour("track"))
        painter.drawRoundedRect(place, 5, 5)
        icon("arrow-collapse", "text").paint(painter, 5, 4, 14, 14)
        painter.setFont(font(12, bold=True))
        painter.setPen(colour("text"))
        place.setLeft(_TAB_ICON)
        painter.drawText(place, LEFT, painter.fontMetrics().elidedText(name, _ELIDE, int(place.width())))
        painter.restore()

    def tab_at(self, position: QPointF) -> str | None:
        point = self.to_surface(position)
        if not self.frames or self.drawn().node_at(point) is not None:
            return None
        return next((name for name in reversed(self.frames) if self._tab(name, self.zoom).contains(point)), None)

    def frame_at(self, point: QPointF) -> str | None:
        return next((name for name, frame in reversed(self.frames.items()) if frame.contains(point)), None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        name = self.tab_at(event.position()) if event.button() == Qt.MouseButton.LeftButton else None
        self._has_just_toggled = name is not None
        if name is None:
            super().mousePressEvent(event)
        else:
            self.fold_requested.emit(name)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """After a click that folded or opened a submodel, something else lies under the pointer."""
        if not self._has_just_toggled:
            super().mouseDoubleClickEvent(event)
        self._has_just_toggled = False

    def _click_box(self, key: str, place: QPointF) -> None:
        if (name := submodel_of(key)) and self.shows_detail:
            self._has_just_toggled = max(place.y(), self._bounds[name].width() - place.x()) < layout.TITLE_HEIGHT
            if self._has_just_toggled:
                self.open_requested.emit(name)

    def cursor_over(self, node: int, place: QPointF) -> Qt.CursorShape:
        return Qt.CursorShape.SizeAllCursor if self._box_at(node) else super().cursor_over(node, place)

    def tip_at(self, position: QPointF) -> str:
        point = self.to_surface(position)
        node = self.drawn().node_at(point)
        if name := self.tab_at(position) if node is None else self._box_at(node):
            labels = listed((self.document.network[member].label for member in self.nesting.contents[name]), 8)
            advice = "Click to fold it." if node is None else "Double-click to open it."
            lines = (f"{name}: {self._summary(name)}", self.nesting.by_name[name].description, labels, advice)
            return "\n".join(filter(None, lines))
        found = self.drawn().arc_at(point, 6 / self.zoom) if node is None else None
        if found is not None and (count := self._box_arcs()[self.graph.arc_names(found)]):
            tail, head = map(self.node_label, self.graph.arcs[found].tolist())
            return f"{tail} → {head}: {counted(count, 'arc')}"
        return super().tip_at(position)

    def ask_to_move(self, moved: Graph) -> None:
        """A box takes its nodes along."""
        places = self.focused or self.document.drawing.positions
        positions = {}
        for key in self.selected_boxes:
            step = moved.centres[moved.index[key]] - self._centres([key])[0]
            for name in self.nesting.nodes_of(key):
                positions[name] = tuple((step + places[name]).tolist())
        if positions:
            self.nodes_moved.emit(positions)
