"""Shows a graph with its selection. Subclasses choose how a node looks."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import starmap

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen

from workbench.ui.theme import colour, font, theme
from workbench.ui.widgets.graph.geometry import Graph
from workbench.ui.widgets.graph.names import LINE_HEIGHT, room_for_names
from workbench.ui.widgets.graph.painting import name_fits, paint_arcs, paint_name
from workbench.ui.widgets.graph.viewport import DETAIL_ZOOM, Viewport
from workbench.ui.widgets.picture_export import Picture, export_picture
from workbench.ui.workspace import Workspace

Arc = tuple[str, str]
_CROWD, _CROWD_NAME_ZOOM, _WIDEST_NAME = 160, 0.22, 150


class GraphView(Viewport):
    """`selected` lists node names in the order in which they were selected.

    Below `content_zoom` a node shows only its name, which then keeps a size that can be read.
    """

    selection_changed = Signal()
    content_zoom = DETAIL_ZOOM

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
                if zoom >= self.content_zoom:
                    self.paint_content(painter, node, boxes[node])
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if zoom < self.content_zoom and (len(boxes) <= _CROWD or zoom >= _CROWD_NAME_ZOOM):
            self._paint_names(painter, boxes, zoom, selected)
        if zoom >= DETAIL_ZOOM:
            self.paint_above(painter, area)

    def _paint_names(self, painter: QPainter, boxes: dict[int, QRectF], zoom: float, selected: set[str]) -> None:
        transform = painter.transform()
        painter.resetTransform()
        painter.setFont(font(min(12, max(10, round(7 + 10 * zoom))), bold=True))
        painter.setPen(colour("text"))
        on_screen = {node: transform.mapRect(box) for node, box in boxes.items() if self.node_label(node)}
        if len(boxes) <= _CROWD:
            self._widen_for_names(painter, on_screen, selected)
        for node, box in on_screen.items():
            paint_name(painter, box, self.node_label(node))
        painter.setTransform(transform)

    def _widen_for_names(self, painter: QPainter, boxes: dict[int, QRectF], selected: set[str]) -> None:
        """Repaints boxes larger where their names need it, and drops those with no room. Hubs are named first."""
        nodes, metrics = list(boxes), painter.fontMetrics()
        widths = np.array([min(_WIDEST_NAME, metrics.horizontalAdvance(self.node_label(node)) + 6) for node in nodes])
        degrees = np.bincount(self.graph.arcs.ravel(), minlength=len(self.graph.names))[nodes]
        order = np.lexsort((-degrees, np.array([self.graph.names[node] not in selected for node in nodes]))).tolist()
        centres = np.array([box.center().toTuple() for box in boxes.values()]).reshape(-1, 2)
        for node, width in zip(nodes, room_for_names(centres, widths, order).tolist(), strict=True):
            box = boxes.pop(node)
            if not width:
                continue
            boxes[node] = tag = QRectF(0, 0, max(width, box.width()), max(LINE_HEIGHT, box.height()))
            tag.moveCenter(box.center())
            if name_fits(painter, box, self.node_label(node)):
                boxes[node] = box
            else:
                (fill, rim), is_selected = self.node_colours(node), self.graph.names[node] in selected
                painter.setPen(QPen(_tint("accent" if is_selected else rim), 1 + is_selected))
                painter.setBrush(_tint(fill))
                painter.drawRoundedRect(tag, 3, 3)
        painter.setPen(colour("text"))

    def position_of(self, name: str) -> QPointF:
        """Where a node's centre is on screen."""
        return self.transform.map(self.graph.box(self.graph.index[name]).center())


def _tint(role: str | int) -> QColor:
    return QColor(role) if isinstance(role, str) and role.startswith("#") else colour(role)
