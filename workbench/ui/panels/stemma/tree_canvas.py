"""The stemma on the shared graph canvas."""

from collections.abc import Collection, Mapping
from functools import cached_property

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QResizeEvent

from workbench.arrays import Floats
from workbench.engine.stemma.layout import is_crowded
from workbench.models.report import View
from workbench.models.stemma.stemma import Stemma
from workbench.ui.theme import colour, font
from workbench.ui.widgets.graph.canvas import GraphCanvas
from workbench.ui.widgets.graph.geometry import Graph
from workbench.ui.widgets.graph.painting import paint_name

_HEIGHT, _LOST_SIZE, _WIDEST = 26.0, 18.0, 170
_FLAG = " ⚑"
_SURE = 0.95
_MOST_IN_KEY = 14
_READABLE_ZOOM = 0.5


def _letter(tint: int) -> str:
    return chr(ord("a") + tint % 26) + str(tint // 26 or "")


def node_sizes(stemma: Stemma, flagged: Collection[str]) -> Floats:
    metrics, sizes = QFontMetrics(font(14, bold=True)), np.full((len(stemma.names), 2), _LOST_SIZE)
    for node, name in enumerate(stemma.names[: stemma.witnesses]):
        sizes[node] = np.clip(metrics.horizontalAdvance(name + _FLAG * (name in flagged)) + 16, 32, _WIDEST), _HEIGHT
    return sizes


class _SidewaysGraph(Graph):
    @cached_property
    def arc_ends(self) -> Floats:
        """Edges join the sides of boxes, so that they pass behind no neighbour."""
        ends = self.centres[self.arcs]
        ends[..., 0] += np.sign(ends[:, ::-1, 0] - ends[..., 0]) * self.sizes[self.arcs, 0] / 2
        return ends


class TreeCanvas(GraphCanvas):
    """Witnesses are boxes and lost copies numbered dots. A `tint` is a node's place in the series palette."""

    in_page, content_zoom = True, 0.75

    def __init__(self) -> None:
        super().__init__("Stemma")
        self._witnesses, self._flagged = 0, frozenset[str]()
        self.tints: Mapping[int, int] = {}
        self.readings: Mapping[int, str] = {}
        self.setMinimumHeight(330)

    def show_stemma(self, stemma: Stemma, centres: Floats, flagged: Collection[str]) -> None:
        self._witnesses, self._flagged = stemma.witnesses, frozenset(flagged)
        support = np.ones(len(stemma.edges)) if stemma.support is None else stemma.support
        labels = () if stemma.support is None else tuple("" if share >= _SURE else f"{share:.0%}" for share in support)
        directed, sizes = np.full(len(support), stemma.root is not None), node_sizes(stemma, flagged)
        widths = np.full(len(support), 1.4) if stemma.support is None else 0.5 + 3 * support**2
        kind = _SidewaysGraph if is_crowded(stemma.tree, sizes) else Graph
        self.show_graph(kind(stemma.names, centres, sizes, stemma.edges, widths, directed, labels))

    def zoom_to_read(self, root: int | None) -> None:
        """The whole tree if its names can then be read, or else its middle or its root."""
        self.zoom_to_fit(_READABLE_ZOOM)
        if root is not None:
            self.reveal(self.graph.names[root])

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._fitted:
            self.zoom_to_fit(min(self.zoom, _READABLE_ZOOM))

    def tint(self, tints: Mapping[int, int], readings: Mapping[int, str]) -> None:
        self.tints, self.readings = tints, readings
        self.update()

    def report_view(self) -> View:
        key = tuple(f"{_letter(tint)}: {reading[:40]}" for tint, reading in sorted(self.readings.items()))
        return View(
            names={"readings": key}, numbers={self.graph.names[node]: (tint,) for node, tint in self.tints.items()}
        )

    def paint_overlay(self, painter: QPainter) -> None:
        """The key to the readings. Their letters are repeated at the witnesses, so that colour is not the only sign."""
        super().paint_overlay(painter)
        painter.setFont(font(12, bold=True))
        for node, tint in self.tints.items():
            if node < min(self._witnesses, len(self.graph.names)):
                painter.setPen(colour(tint))
                painter.drawText(self.graph.box(node).topRight() + QPointF(2, 4), _letter(tint))
        painter.resetTransform()
        for line, (tint, reading) in enumerate(sorted(self.readings.items())[:_MOST_IN_KEY]):
            painter.setPen(colour(tint))
            painter.drawText(QPointF(8, 18 + 17 * line), _letter(tint))
            painter.drawText(QPointF(26, 18 + 17 * line), reading[:40])

    def node_label(self, node: int) -> str:
        name = self.graph.names[node]
        return name + _FLAG * (name in self._flagged) if node < self._witnesses else ""

    def node_colours(self, node: int) -> tuple[str | int, str | int]:
        if node in self.tints:
            share = 0.3 if node < self._witnesses else 0.5
            tint, ground = (np.array(colour(role).getRgb()) for role in (self.tints[node], "surface"))
            return "#" + bytes((share * tint + (1 - share) * ground)[:3].astype(np.uint8)).hex(), self.tints[node]
        if node >= self._witnesses:
            return "track", "muted"
        return ("evidence_soft", "evidence") if self.graph.names[node] in self._flagged else ("surface", "muted")

    def paint_content(self, painter: QPainter, node: int, box: QRectF) -> None:
        painter.setPen(colour("text"))
        if node < self._witnesses:
            painter.setFont(font(14, bold=True))
            paint_name(painter, box, self.node_label(node))
        else:
            painter.setFont(font(10))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, str(node - self._witnesses + 1))
