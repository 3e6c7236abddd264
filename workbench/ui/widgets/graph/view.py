"""Shows a graph with its selection. Subclasses choose how a node looks."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import starmap

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen

from workbench.arrays import Flags, Integers
from workbench.ui.theme import colour, font, theme
from workbench.ui.widgets.graph.geometry import Graph
from workbench.ui.widgets.graph.names import (
    LINE_HEIGHT,
    Gist,
    name_size,
    paint_names,
    room_for_names,
    width_wanted,
)
from workbench.ui.widgets.graph.painting import paint_arcs, paint_name
from workbench.ui.widgets.graph.router import Router
from workbench.ui.widgets.graph.viewport import DETAIL_ZOOM, Viewport
from workbench.ui.widgets.picture_export import Picture, export_picture
from workbench.ui.workspace import Workspace

Arc = tuple[str, str]
GIST_ZOOM = 0.29
"""From here on the smallest card has room for two lines."""
_CROWD = 160
"""With more nodes than this, boxes do not widen for their names."""
_NARROWEST_NAMED = 34
_WIDEST_NAME = 150
_MANY_BOXES = 100
_FEW_ARCS = 20
_MANY_ARCS = 400


class GraphView(Viewport):
    """`selected_boxes` lists names in the order in which they were selected.

    Below `content_zoom` a node shows only its name and perhaps its gist, which then keep a size that can be read. Its
    box widens for them where there is room. With `routes_arcs`, arcs go round the boxes in their way.
    """

    selection_changed = Signal()
    content_zoom = DETAIL_ZOOM
    routes_arcs = False

    def __init__(self, name: str) -> None:
        super().__init__()
        self.graph = Graph()
        self.selected_boxes: list[str] = []
        self.selected_arcs: list[Arc] = []
        self._router = Router(self, self.update)
        self._widened: tuple[object, Graph, Flags | None] = (None, self.graph, None)
        self.setAccessibleName(name)
        theme().changed.connect(self.update)

    @property
    def selected(self) -> list[str]:
        """The selected nodes. A subclass that has other boxes too leaves those out."""
        return self.selected_boxes

    @property
    def is_moving(self) -> bool:
        return False

    @property
    def shows_detail(self) -> bool:
        return self.zoom >= DETAIL_ZOOM

    def show_graph(self, graph: Graph) -> None:
        self.graph = graph
        self.select(self.selected_boxes, self.selected_arcs)

    def select(self, names: Iterable[str] = (), arcs: Iterable[Arc] = ()) -> None:
        nodes = [name for name in dict.fromkeys(names) if name in self.graph.index]
        present = [arc for arc in dict.fromkeys(arcs) if arc in self.graph.arc_index]
        if (nodes, present) != (self.selected_boxes, self.selected_arcs):
            self.selected_boxes = nodes
            self.selected_arcs = present
            self.selection_changed.emit()
        self.update()

    def selectAll(self) -> None:
        self.select(self.graph.names)

    def reveal(self, name: str, closely: bool = False) -> None:
        """Brings a node into view, and with `closely` zooms in far enough to read it."""
        box = self.graph.box(self.graph.index[name])
        if closely and not self.shows_detail:
            self.look_at(box.center(), 1.0)
        elif not self.visible_area().contains(box):
            self.look_at(box.center(), self.zoom)

    def drawn(self, wait: bool = False) -> Graph:
        """The graph as it is on screen: its boxes widened for their names, and its arcs led round them."""
        return self._routed(self._with_room_for_names()[0], wait)

    def _routed(self, graph: Graph, wait: bool) -> Graph:
        return self._router.routed(graph, self.is_moving, wait) if self.routes_arcs else graph

    def content_bounds(self) -> QRectF:
        return self.graph.bounds()

    def picture(self, title: str) -> Picture:
        bounds = self.content_bounds().adjusted(-20, -20, 20, 20)

        def paint(painter: QPainter, area: QRectF) -> None:
            painter.translate(-bounds.topLeft())
            self._paint_graph(painter, self._routed(self.graph, wait=True), bounds, 1.0, set())

        return Picture(title, bounds.size().toSize(), paint)

    def export(self, workspace: Workspace, name: str) -> None:
        picture = self.picture(name)
        export_picture(self, workspace, picture.title, picture.size, picture.paint)

    def node_colours(self, node: int) -> tuple[str | int, str | int]:
        """The colours of a node's fill and rim: the theme's, or `#rrggbb`."""
        return "surface", "faint"

    def node_label(self, node: int) -> str:
        return self.graph.names[node]

    def node_gist(self, node: int) -> Gist | None:
        """The one line that stands for a node's content at a middle zoom."""
        return None

    def paint_beneath(self, painter: QPainter, graph: Graph, area: QRectF, selected: set[str]) -> None:
        """The arcs in this area, and anything else that lies under the nodes."""
        self.paint_plain_arcs(painter, graph, graph.arcs_in(area), selected)

    def paint_plain_arcs(self, painter: QPainter, graph: Graph, arcs: Integers, selected: set[str]) -> None:
        """Among routed arcs, which may run side by side, those of the selected nodes stand out."""
        own = graph.arcs_at([graph.index[name] for name in selected] if self.routes_arcs else [])
        is_own = np.isin(arcs, own)
        is_faint = len(arcs) > _MANY_ARCS or (len(own) and len(graph.arcs) > _FEW_ARCS)
        paint_arcs(painter, graph, arcs[~is_own], "faint" if is_faint else "muted")
        paint_arcs(painter, graph, arcs[is_own], "text" if is_faint else "muted")

    def paint_box(self, painter: QPainter, node: int, box: QRectF, radius: float) -> None:
        painter.drawRoundedRect(box, radius, radius)

    def paint_content(self, painter: QPainter, node: int, box: QRectF) -> None:
        """What is inside a node, when it is large enough to be read."""
        painter.setFont(font(bold=True))
        painter.setPen(colour("text"))
        paint_name(painter, box, self.node_label(node))

    def paint_overlay(self, painter: QPainter) -> None:
        """Whatever lies on top, in the surface's coordinates."""

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour("canvas"))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setTransform(self.transform)
            graph = self.drawn()
            self._paint_graph(painter, graph, self.visible_area(), self.zoom, set(self.selected_boxes))
            paint_arcs(painter, graph, [graph.arc_index[arc] for arc in self.selected_arcs], "accent", 1.2)
            self.paint_overlay(painter)

    def _paint_graph(self, painter: QPainter, graph: Graph, area: QRectF, zoom: float, selected: set[str]) -> None:
        self.paint_beneath(painter, graph, area, selected)
        shown = graph.nodes_in(area)
        has_name = self._with_room_for_names()[1] if zoom < self.content_zoom else None
        places = np.hstack([graph.centres - graph.sizes / 2, graph.sizes])[shown].tolist()
        boxes = dict(zip(shown, starmap(QRectF, places), strict=True))
        by_look = defaultdict(list)
        for node in boxes:
            is_named = has_name is not None and bool(has_name[node])
            by_look[is_named, graph.names[node] in selected, *self.node_colours(node)].append(node)
        is_rough = zoom < DETAIL_ZOOM and len(boxes) >= _MANY_BOXES
        radius = max(7, 3 / zoom)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, not is_rough)
        for (_, is_selected, fill, rim), nodes in sorted(by_look.items(), key=lambda group: group[0][:2]):
            pen = QPen(_tint("accent" if is_selected else rim), 2 if is_selected else 1, Qt.PenStyle.SolidLine)
            pen.setCosmetic(True)
            if is_rough:
                painter.setPen(pen)
                painter.setBrush(_tint(fill))
                painter.drawRects([boxes[node] for node in nodes])
                continue
            for node in nodes:
                painter.setPen(pen)
                painter.setBrush(_tint(fill))
                self.paint_box(painter, node, boxes[node], radius)
                if zoom >= self.content_zoom:
                    self.paint_content(painter, node, boxes[node])
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if has_name is not None:
            self._paint_names(painter, {node: box for node, box in boxes.items() if has_name[node]})

    def _paint_names(self, painter: QPainter, boxes: dict[int, QRectF]) -> None:
        transform = painter.transform()
        painter.resetTransform()
        entries = [(transform.mapRect(box), self.node_label(node), self._gist(node)) for node, box in boxes.items()]
        paint_names(painter, entries, name_size(self.zoom))
        painter.setTransform(transform)

    def _gist(self, node: int) -> Gist | None:
        return self.node_gist(node) if self.zoom >= GIST_ZOOM else None

    def _with_room_for_names(self) -> tuple[Graph, Flags | None]:
        """The graph with wider boxes, and which of them show a name, if names are shown."""
        graph = self.graph
        if self.zoom >= self.content_zoom or not graph.names:
            return graph, None
        if len(graph.names) > _CROWD:
            return graph, graph.sizes[:, 0] * self.zoom >= _NARROWEST_NAMED
        case = (graph, self.zoom, self.selected_boxes)
        if self._widened[0] != case:
            self._widened = (case, *self._widen(graph))
        return self._widened[1:]

    def _widen(self, graph: Graph) -> tuple[Graph, Flags]:
        """Hubs are named first, and before them a selected node that would go without."""
        size = name_size(self.zoom)
        boxes = graph.sizes * self.zoom
        heights = np.maximum(boxes[:, 1], LINE_HEIGHT)
        labels = [self.node_label(node) for node in range(len(graph.names))]
        wanted = [width_wanted(label, heights[node], size, self.zoom >= GIST_ZOOM) for node, label in enumerate(labels)]
        widths = np.maximum(np.minimum(wanted, _WIDEST_NAME), boxes[:, 0])
        degrees = np.bincount(graph.arcs.ravel(), minlength=len(graph.names))
        order = [node for node in np.argsort(-degrees, kind="stable").tolist() if labels[node]]
        room = room_for_names(graph.centres * self.zoom, boxes[:, 0], widths, heights, order)
        if unnamed := [node for node in order if not room[node] and graph.names[node] in self.selected_boxes]:
            order = list(dict.fromkeys([*unnamed, *order]))
            room = room_for_names(graph.centres * self.zoom, boxes[:, 0], widths, heights, order)
        sizes = np.where(room[:, None] > 0, np.column_stack([room, heights]) / self.zoom, graph.sizes)
        return replace(graph, sizes=sizes), room > 0

    def position_of(self, name: str) -> QPointF:
        """Where a node's centre is on screen."""
        return self.transform.map(self.graph.box(self.graph.index[name]).center())


def _tint(role: str | int) -> QColor:
    return QColor(role) if isinstance(role, str) and role.startswith("#") else colour(role)
