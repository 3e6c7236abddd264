"""The columns as named boxes, with the learned arcs and the user's constraints between them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from workbench.analyses.structure.search import Learned
from workbench.arrays import Floats
from workbench.engine.graph_layout import layered_layout
from workbench.engine.graphs import directed_path
from workbench.models.networks.document import Point
from workbench.models.report import View
from workbench.models.result import Result
from workbench.ui.theme import colour, font
from workbench.ui.widgets.graph.canvas import GraphCanvas
from workbench.ui.widgets.graph.geometry import Graph
from workbench.ui.widgets.graph.painting import paint_arcs
from workbench.ui.widgets.graph.view import Arc

KEY = "Thicker arcs are surer. Arcs without a head could point either way."
_LEAST_HEIGHT, _MOST_HEIGHT, _CANVAS_SHAPE = 330, 440, 1.4
_BOX_HEIGHT, _GAP_DOWN, _MOST_IN_A_RING = 34, 38, 24


@dataclass(frozen=True)
class Sketch:
    """What to draw. The nodes are laid out for `layout_arcs`, so they stay put while `arcs` grow."""

    names: tuple[str, ...] = ()
    arcs: Sequence[Arc] = ()
    layout_arcs: Sequence[Arc] = ()
    undecided: Collection[Arc] = ()
    confidence: Mapping[Arc, float] = field(default_factory=dict)
    required: Sequence[Arc] = ()
    forbidden: Sequence[Arc] = ()
    tiers: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, result: Result[Learned]) -> "Sketch":
        arcs, confidence = result.values["arcs"], result.values["confidence"] or ()
        names, undecided = result.outputs.network.names, result.values["undecided"]
        return cls(names, arcs, arcs, undecided, dict(zip(arcs, confidence, strict=False)))


class StructureCanvas(GraphCanvas):
    in_page = True
    content_zoom = 0.8
    routes_arcs = True

    def __init__(self) -> None:
        super().__init__("Columns and their arcs")
        self.sketch = Sketch()
        self.cycle_closed_by = self._cycle_of_required_arcs
        self.nodes_moved.connect(self.move_nodes)
        self.setMinimumHeight(_LEAST_HEIGHT)

    def show_sketch(self, sketch: Sketch) -> None:
        if sketch == self.sketch:
            return
        is_new = (sketch.names, sketch.layout_arcs) != (self.sketch.names, self.sketch.layout_arcs)
        self.sketch, index = sketch, {name: place for place, name in enumerate(sketch.names)}
        sizes = np.array([(min(190, 28 + 7.6 * len(name)), _BOX_HEIGHT) for name in sketch.names]).reshape(-1, 2)
        layout_arcs = [(index[parent], index[child]) for parent, child in sketch.layout_arcs]
        rules = {*sketch.required, *sketch.forbidden}
        learned = [arc for arc in sketch.arcs if arc[::-1] not in sketch.required]
        arcs = [
            arc for arc in dict.fromkeys((*learned, *sketch.required, *sketch.forbidden)) if set(arc) <= index.keys()
        ]
        undecided = set(sketch.undecided) - rules
        labels = {arc: "forbidden" for arc in sketch.forbidden if arc[::-1] not in sketch.forbidden or arc < arc[::-1]}
        labels |= dict.fromkeys(sketch.required, "required")
        self.show_graph(
            Graph(
                sketch.names,
                _places(sizes, layout_arcs) if is_new else self.graph.centres,
                sizes,
                np.array([(index[parent], index[child]) for parent, child in arcs], dtype=np.intp).reshape(-1, 2),
                np.array([0.6 + 2.6 * sketch.confidence.get(arc, 0.3) for arc in arcs]),
                np.array([arc not in undecided for arc in arcs], dtype=np.bool_),
                tuple(labels.get(arc, "") for arc in arcs),
            )
        )
        if is_new:
            self.setMinimumHeight(int(np.clip(0.6 * self.graph.bounds().height(), _LEAST_HEIGHT, _MOST_HEIGHT)))
            self.zoom_to_fit()

    def report_view(self) -> View:
        return View(
            places={name: (x, y) for name, (x, y) in zip(self.graph.names, self.graph.centres.tolist(), strict=True)}
        )

    def paint_overlay(self, painter: QPainter) -> None:
        graph = self.drawn()
        for arcs, role in ((self.sketch.required, "good"), (self.sketch.forbidden, "bad")):
            shown = [graph.arc_index[arc] for arc in arcs if arc in graph.arc_index and arc not in self.selected_arcs]
            paint_arcs(painter, graph, shown, role)
        for name, tier in self.sketch.tiers.items():
            if name in graph.index:
                corner = graph.box(graph.index[name]).topLeft()
                tag = QRectF(corner.x() + 4, corner.y() - 10, 44, 16)
                painter.setPen(colour("evidence"))
                painter.setBrush(colour("evidence_soft"))
                painter.drawRoundedRect(tag, 4, 4)
                painter.setFont(font(11, bold=True))
                painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, f"tier {tier}")
        super().paint_overlay(painter)

    def _cycle_of_required_arcs(self, parent: str, child: str) -> list[str] | None:
        parents: dict[str, list[str]] = {name: [] for name in self.sketch.names}
        for tail, head in self.sketch.required:
            if (tail, head) in self.graph.arc_index:
                parents[head].append(tail)
        return directed_path(parents, child, parent)

    def move_nodes(self, places: Mapping[str, Point]) -> None:
        centres = self.graph.centres.copy()
        centres[[self.graph.index[name] for name in places]] = list(places.values())
        self.show_graph(replace(self.graph, centres=centres))


def _places(sizes: Floats, arcs: Sequence[tuple[int, int]]) -> Floats:
    """Without arcs a few nodes form a ring, in which no arc that comes later hides behind a node."""
    if arcs or len(sizes) > _MOST_IN_A_RING:
        centres = layered_layout(sizes, arcs, _GAP_DOWN)
        if len(sizes) > _MOST_IN_A_RING:
            # Zoomed out to fit a wide graph, the layers would touch and hide the arcs between them.
            width, height = np.ptp(centres, axis=0) + sizes.max(axis=0)
            centres[:, 1] = (centres[:, 1] * np.clip(width / height / _CANVAS_SHAPE, 1, 2.5)).round()
        return centres
    heights = np.linspace(-1, 1, (len(sizes) + 1) // 2).repeat(2)[: len(sizes)]
    sides = np.resize([-1, 1], len(sizes))
    across = sizes[:, 0].max(initial=0) / 2 + 16 + 70 * np.sqrt(1 - heights**2)
    return np.column_stack([sides * across, heights * 16 * len(sizes)]).round()
