"""Shows a graph with its selection. Subclasses choose how a node looks."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import starmap

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen

from workbench.ui.theme import colour, font, theme
from workbench.ui.widgets.graph.geometry import Graph
from workbench.ui.widgets.graph.painting import paint_arcs, paint_name
from workbench.ui.widgets.graph.viewport import DETAIL_ZOOM, Viewport
from workbench.ui.widgets.picture_export import Picture, export_picture
from workbench.ui.workspace import Workspace

Arc = tuple[str, str]
_NAME_ZOOM = 0.22


class GraphView(Viewport):
    """`selected` lists node names in the order in which they were selected."""

    selection_changed = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self.graph = Graph()
        self.selected: list[str] = []
        self.selected_arcs: list[Arc] = []
        self.setAccessibleName(name)
        theme().changed.connect(self.update)

    @property
    def shows_detail(self) -> bool:
        return self.zoom >= DETAIL_ZOOM

    def show_graph(self, graph: Graph) -> None:
        self.graph = graph
        self.select(self.selected, self.selected_arcs)

    def select(self, names: Iterable[str] = (), arcs: Iterable[Arc] = ()) -> None:
        nodes = [name for name in dict.fromkeys(names) if name in self.graph.index]
        present = [arc for arc in dict.fromkeys(arcs) if arc in self.graph.arc_index]
        if (nodes, present) != (self.selected, self.selected_arcs):
            self.selected, self.selected_arcs = nodes, present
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

    def content_bounds(self) -> QRectF:
        return self.graph.bounds()

    def picture(self, title: str) -> Picture:
        bounds = self.content_bounds().adjusted(-20, -20, 20, 20)

        def paint(painter: QPainter, area: QRectF) -> None:
            painter.translate(-bounds.topLeft())
            self._paint_graph(painter, bounds, 1.0, set())

        return Picture(title, bounds.size().toSize(), paint)

    def export(self, workspace: Workspace, name: str) -> None:
        picture = self.picture(name)
        export_picture(self, workspace, picture.title, picture.size, picture.paint)

    def node_colours(self, node: int) -> tuple[str | int, str | int]:
        """The colours of a node's fill and rim: the theme's, or `#rrggbb`."""
        return "surface", "faint"

    def node_label(self, node: int) -> str:
        return self.graph.names[node]

    def paint_beneath(self, painter: QPainter, area: QRectF) -> None:
        """The arcs in this area, and anything else that lies under the nodes."""
        paint_arcs(painter, self.graph, self.graph.arcs_in(area), "muted")

    def paint_content(self, painter: QPainter, node: int, box: QRectF) -> None:
        """What is inside a node, when it is large enough to be read."""
        painter.setFont(font(bold=True))
        painter.setPen(colour("text"))
        paint_name(painter, box, self.node_label(node))

    def paint_above(self, painter: QPainter, area: QRectF) -> None:
        """What lies over nodes that are large enough to be read, in exports too."""

    def paint_overlay(self, painter: QPainter) -> None:
        """Whatever lies on top, in the surface's coordinates."""

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour("canvas"))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setTransform(self.transform)
            self._paint_graph(painter, self.visible_area(), self.zoom, set(self.selected))
            paint_arcs(painter, self.graph, [self.graph.arc_index[arc] for arc in self.selected_arcs], "accent", 1.2)
            self.paint_overlay(painter)

    def _paint_graph(self, painter: QPainter, area: QRectF, zoom: float, selected: set[str]) -> None:
        graph = self.graph
        self.paint_beneath(painter, area)
        shown = graph.nodes_in(area)
        places = np.hstack([graph.centres - graph.sizes / 2, graph.sizes])[shown].tolist()
        boxes = dict(zip(shown, starmap(QRectF, places), strict=True))
        by_look = defaultdict(list)
        for node in boxes:
            by_look[graph.names[node] in selected, *self.node_colours(node)].append(node)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, zoom >= DETAIL_ZOOM or len(boxes) < 100)
        for (is_selected, fill, rim), nodes in sorted(by_look.items(), key=lambda group: group[0][0]):
            pen = QPen(_tint("accent" if is_selected else rim), 2 if is_selected else 1, Qt.PenStyle.SolidLine)
            pen.setCosmetic(True)
            if zoom < DETAIL_ZOOM and len(boxes) >= 100:
                painter.setPen(pen)
                painter.setBrush(_tint(fill))
                painter.drawRects([boxes[node] for node in nodes])
                continue
            for node in nodes:
                painter.setPen(pen)
                painter.setBrush(_tint(fill))
                painter.drawRoundedRect(boxes[node], 7, 7)
                if zoom >= DETAIL_ZOOM:
                    self.paint_content(painter, node, boxes[node])
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if _NAME_ZOOM <= zoom < DETAIL_ZOOM:
            self._paint_names(painter, boxes, zoom)
        elif zoom >= DETAIL_ZOOM:
            self.paint_above(painter, area)

    def _paint_names(self, painter: QPainter, boxes: dict[int, QRectF], zoom: float) -> None:
        transform = painter.transform()
        painter.resetTransform()
        painter.setFont(font(round(7 + 10 * zoom), bold=True))
        painter.setPen(colour("text"))
        for node, box in boxes.items():
            paint_name(painter, transform.mapRect(box), self.node_label(node))
        painter.setTransform(transform)

    def position_of(self, name: str) -> QPointF:
        """Where a node's centre is on screen."""
        return self.transform.map(self.graph.box(self.graph.index[name]).center())


def _tint(role: str | int) -> QColor:
    return QColor(role) if isinstance(role, str) and role.startswith("#") else colour(role)
