"""Where a graph's boxes and arcs lie, as arrays, so that finding and culling them is quick."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from workbench.arrays import Flags, Floats, Integers
from workbench.ui.widgets.graph.courses import Courses

_ARC_CLEARANCE = 3.0


@dataclass(frozen=True, eq=False)
class Graph:
    """`centres` and `sizes` have shape (nodes, 2); `arcs` holds (from, to) node indices.

    `widths`, `directed` and `labels`, if given, have an entry for each arc. So has `course_of`: the arc's place among
    the `courses`, or -1 if it is straight.
    """

    names: tuple[str, ...] = ()
    centres: Floats = field(default_factory=lambda: np.zeros((0, 2)))
    sizes: Floats = field(default_factory=lambda: np.zeros((0, 2)))
    arcs: Integers = field(default_factory=lambda: np.zeros((0, 2), dtype=np.intp))
    widths: Floats | None = None
    directed: Flags | None = None
    labels: tuple[str, ...] = ()
    courses: Courses | None = None
    course_of: Integers | None = None

    @cached_property
    def index(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names)}

    @cached_property
    def arc_index(self) -> dict[tuple[str, str], int]:
        return {(self.names[tail], self.names[head]): index for index, (tail, head) in enumerate(self.arcs.tolist())}

    @cached_property
    def is_bent(self) -> Flags:
        return np.zeros(len(self.arcs), dtype=bool) if self.course_of is None else self.course_of >= 0

    @cached_property
    def arc_aims(self) -> Floats:
        """Shape (arcs, 2, 2): the point that each end of an arc faces, which is a bend or else the other box."""
        aims = self.centres[self.arcs[:, ::-1]].astype(float)
        if self.courses is not None and self.course_of is not None:
            aims[self.is_bent] = self.courses.ends[self.course_of[self.is_bent]]
        return aims

    @cached_property
    def arc_ends(self) -> Floats:
        """Shape (arcs, 2, 2): where each arc leaves one box and meets the other."""
        centres = self.centres[self.arcs]
        outwards = self.arc_aims - centres
        reach = (self.sizes[self.arcs] / 2 + _ARC_CLEARANCE) / np.maximum(np.abs(outwards), 1e-9)
        farthest = np.where(self.is_bent, 0.99, 0.5)[:, None, None]
        return centres + outwards * np.minimum(reach.min(axis=2, keepdims=True), farthest)

    @cached_property
    def _arc_bounds(self) -> tuple[Floats, Floats]:
        low = self.arc_ends.min(axis=1)
        high = self.arc_ends.max(axis=1)
        if self.courses is not None and self.course_of is not None:
            corners = self.courses.corners[self.course_of[self.is_bent]]
            low[self.is_bent] = np.minimum(low[self.is_bent], corners[:, 0])
            high[self.is_bent] = np.maximum(high[self.is_bent], corners[:, 1])
        return low, high

    def path(self, arc: int) -> Floats:
        """The points of an arc, from its tail to its head."""
        ends = self.arc_ends[arc]
        if self.courses is None or self.course_of is None or not self.is_bent[arc]:
            return ends
        return np.vstack([ends[0], self.courses.points(self.course_of[arc]), ends[1]])

    def arcs_at(self, nodes: Collection[int]) -> Integers:
        """Those that begin or end at one of the nodes."""
        return np.flatnonzero(np.isin(self.arcs, list(nodes)).any(axis=1))

    def arc_names(self, arc: int) -> tuple[str, str]:
        return self.names[self.arcs[arc, 0]], self.names[self.arcs[arc, 1]]

    def box(self, node: int) -> QRectF:
        (x, y), (width, height) = self.centres[node].tolist(), self.sizes[node].tolist()
        return QRectF(x - width / 2, y - height / 2, width, height)

    def bounds(self) -> QRectF:
        if not self.names:
            return QRectF(-200, -150, 400, 300)
        low, high = (self.centres - self.sizes / 2).min(axis=0), (self.centres + self.sizes / 2).max(axis=0)
        return QRectF(QPointF(*low), QPointF(*high))

    def nodes_in(self, area: QRectF) -> list[int]:
        centre, reach = area.center().toTuple(), (self.sizes + np.array([area.width(), area.height()])) / 2
        return np.flatnonzero((np.abs(self.centres - np.array(centre)) <= reach).all(axis=1)).tolist()

    def arcs_in(self, area: QRectF) -> Integers:
        """The arcs whose bounding boxes meet the area."""
        low, high = self._arc_bounds
        return np.flatnonzero(
            ((high >= (area.left(), area.top())) & (low <= (area.right(), area.bottom()))).all(axis=1)
        )

    def node_at(self, point: QPointF, margin: float = 0.0) -> int | None:
        found = self.nodes_in(QRectF(point.x() - margin, point.y() - margin, 2 * margin, 2 * margin))
        return found[-1] if found else None

    def arc_at(self, point: QPointF, margin: float) -> int | None:
        near = self.arcs_in(QRectF(point.x() - margin, point.y() - margin, 2 * margin, 2 * margin))
        if not len(near):
            return None
        paths = [self.path(arc) for arc in near]
        starts = np.vstack([path[:-1] for path in paths])
        along = np.vstack([path[1:] for path in paths]) - starts
        offset = np.array([point.x(), point.y()]) - starts
        share = np.clip((offset * along).sum(axis=1) / np.maximum((along**2).sum(axis=1), 1e-9), 0, 1)
        distances = np.hypot(*(offset - share[:, None] * along).T)
        owners = np.repeat(near, [len(path) - 1 for path in paths])
        return int(owners[distances.argmin()]) if distances.min() <= margin else None

    def neighbour(self, node: int, direction: tuple[int, int]) -> int | None:
        """The nearest node in a direction, for the arrow keys."""
        offsets = self.centres - self.centres[node]
        ahead, aside = offsets @ direction, np.abs(offsets @ direction[::-1])
        costs = np.where(ahead > 1, ahead + 2 * aside, np.inf)
        return int(costs.argmin()) if np.isfinite(costs.min()) else None

    def shifted(self, names: Collection[str], shift: QPointF) -> "Graph":
        centres = self.centres.copy()
        centres[[self.index[name] for name in names]] += (round(shift.x()), round(shift.y()))
        return replace(self, centres=centres)
