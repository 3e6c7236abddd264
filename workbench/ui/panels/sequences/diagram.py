"""A Markov chain's states on a ring, with an arrow for each move that is at all likely."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from workbench.arrays import Floats
from workbench.models.report import View
from workbench.models.result import Result
from workbench.ui.theme import colour, font
from workbench.ui.widgets.graph.canvas import GraphCanvas
from workbench.ui.widgets.graph.geometry import Graph
from workbench.ui.widgets.graph.painting import paint_name
from workbench.ui.widgets.picture_export import Picture
from workbench.ui.workspace import Workspace
from workbench.wording import percent

_NODE_SIZE = (112.0, 52.0)
_LEAST_CHANCE, _MOST_ARCS = 0.01, 120
_LANE = 11.0


class _TwoWayGraph(Graph):
    @cached_property
    def arc_ends(self) -> Floats:
        """Arcs between the same two states keep to their own side."""
        ends = Graph(self.names, self.centres, self.sizes, self.arcs).arc_ends
        along = ends[:, 1] - ends[:, 0]
        aside = along[:, ::-1] * (-1, 1) / np.maximum(np.hypot(*along.T), 1e-9)[:, None]
        opposed = np.array([(head, tail) in self.arc_index for tail, head in self.arc_index], dtype=bool)
        inwards = along * np.minimum(0.2, 5 / np.maximum(np.hypot(*along.T), 1e-9))[:, None]
        return ends + opposed[:, None, None] * (_LANE * aside[:, None] + np.stack([inwards, -inwards], axis=1))


class TransitionDiagram(GraphCanvas):
    in_page = True

    def __init__(self) -> None:
        super().__init__("Transition diagram")
        self._transitions = np.zeros((0, 0))
        self.setMinimumHeight(340)
        self.setToolTip(f"Moves under {_LEAST_CHANCE:.0%} are not drawn, nor more than {_MOST_ARCS}. Drag to arrange.")
        self.nodes_moved.connect(self._move)

    def show_result(self, result: Result | None) -> None:
        if result is None or result.values["transitions"] is self._transitions:
            return
        names, self._transitions = tuple(result.values["states"]), result.values["transitions"]
        moves = self._transitions * (1 - np.eye(len(names)))
        arcs = np.argwhere(moves >= _LEAST_CHANCE)
        arcs = arcs[np.argsort(-moves[*arcs.T], kind="stable")[:_MOST_ARCS]]
        chances, is_new = moves[*arcs.T], names != self.graph.names
        centres, sizes = _ring(len(names)) if is_new else self.graph.centres, np.tile(_NODE_SIZE, (len(names), 1))
        labels = tuple(f"{chance:.0%}" for chance in chances)
        self.show_graph(_TwoWayGraph(names, centres, sizes, arcs, 1.2 + 4 * chances, labels=labels))
        if is_new:
            self.zoom_to_fit()

    def _move(self, places: dict[str, tuple[float, float]]) -> None:
        centres = self.graph.centres.copy()
        centres[[self.graph.index[name] for name in places]] = list(places.values())
        self.show_graph(replace(self.graph, centres=centres))

    def paint_content(self, painter: QPainter, node: int, box: QRectF) -> None:
        painter.setFont(font(bold=True))
        painter.setPen(colour("text"))
        paint_name(painter, box.adjusted(0, 5, 0, -box.height() / 2), self.graph.names[node])
        painter.setFont(font(12))
        painter.setPen(colour("muted"))
        paint_name(painter, box.adjusted(0, box.height() / 2, 0, -5), f"stays {percent(self._transitions[node, node])}")


def drawings(workspace: Workspace, result: Result, items: Mapping[str, Any], view: View) -> list[Picture]:
    diagram = TransitionDiagram()
    diagram.show_result(result)
    return [diagram.picture(f"The likeliest moves between states (none under {_LEAST_CHANCE:.0%})")]


def _ring(count: int) -> Floats:
    angles = 2 * np.pi * (np.arange(count) - 0.5) / count
    return (np.column_stack([1.35 * np.sin(angles), -np.cos(angles)]) * max(150, 28 * count)).round()
