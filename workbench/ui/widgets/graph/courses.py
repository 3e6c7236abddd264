"""The bends of a graph's arcs, in the forms that painting and culling need."""

from itertools import starmap

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPolygonF

from workbench.arrays import Floats, Integers

_POINTS_IN_A_BEND = 3


class Courses:
    """Course i has the points from `starts[i]` up to `starts[i + 1]`, and may have none.

    `ends` holds the first and last point of each that has any, and `corners` those of its bounding box.
    """

    def __init__(self, points: Floats, starts: Integers) -> None:
        self._points = points
        self._starts = starts.tolist()
        self._polygons: dict[tuple[int, bool], QPolygonF] = {}
        self.is_bent = np.diff(starts) > 0
        self.ends = np.zeros((len(self.is_bent), 2, 2))
        self.corners = np.zeros_like(self.ends)
        firsts = starts[:-1][self.is_bent]
        self.ends[self.is_bent, 0] = points[firsts]
        self.ends[self.is_bent, 1] = points[starts[1:][self.is_bent] - 1]
        self.corners[self.is_bent, 0] = np.minimum.reduceat(points, firsts)
        self.corners[self.is_bent, 1] = np.maximum.reduceat(points, firsts)

    def points(self, course: int) -> Floats:
        return self._points[self._starts[course] : self._starts[course + 1]]

    def polygon(self, course: int, is_rough: bool) -> QPolygonF:
        """A rough one has sharp bends, which look the same from afar and are far quicker."""
        if (course, is_rough) not in self._polygons:
            points = self.points(course).tolist()
            if is_rough:
                points = [points[0], *points[1::_POINTS_IN_A_BEND], points[-1]]
            self._polygons[course, is_rough] = QPolygonF(list(starmap(QPointF, points)))
        return self._polygons[course, is_rough]
