"""Keeps a view's arcs clear of its boxes, without ever making the window wait for long."""

from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from functools import cache

import numpy as np
from PySide6.QtCore import QObject

from workbench.ui.widgets.controls import delayed
from workbench.ui.widgets.graph.courses import Courses
from workbench.ui.widgets.graph.geometry import Graph

_MOST_ARCS_AT_ONCE = 400
"""Up to here routing takes a few milliseconds, so a frame waits for it, even in a drag."""
_PATIENCE_SECONDS = 0.02
_POLL_MILLISECONDS = 15


@cache
def _thread() -> Executor:
    return ThreadPoolExecutor(1, "arc routes")


def _with_courses(graph: Graph) -> Graph:
    from workbench.engine.arc_routes import route_arcs

    courses = Courses(*route_arcs(graph.centres, graph.sizes, graph.arcs))
    return replace(graph, courses=courses, course_of=np.where(courses.is_bent, np.arange(len(graph.arcs)), -1))


def _lie_alike(one: Graph, other: Graph) -> bool:
    pairs = ((one.centres, other.centres), (one.sizes, other.sizes), (one.arcs, other.arcs))
    return all(np.array_equal(*pair) for pair in pairs)


class Router:
    """Until new routes are ready, arcs whose ends have not moved keep their old ones and the others are straight."""

    def __init__(self, owner: QObject, repaint: Callable[[], None]) -> None:
        self._known = Graph()
        self._pending: Future[Graph] | None = None
        self._answer = (self._known, self._known, self._known)
        self._repaint = repaint
        self._poll = delayed(owner, _POLL_MILLISECONDS, self._look)

    def routed(self, graph: Graph, is_moving: bool = False, to_the_end: bool = False) -> Graph:
        if not len(graph.arcs) or len(graph.names) < 3:
            return graph
        is_small = len(graph.arcs) <= _MOST_ARCS_AT_ONCE
        self._collect()
        if not _lie_alike(graph, self._known):
            if to_the_end:
                self._pending = None
                self._known = _with_courses(graph)
            elif self._pending is None and (is_small or not is_moving):
                self._pending = _thread().submit(_with_courses, graph)
                wait([self._pending], _PATIENCE_SECONDS * is_small)
                self._collect()
        if self._pending is not None:
            self._poll.start()
        if self._answer[:2] != (graph, self._known):
            self._answer = (graph, self._known, self._borrowing(graph))
        return self._answer[2]

    def _collect(self) -> None:
        if self._pending is not None and self._pending.done():
            finished = self._pending
            self._pending = None
            self._known = finished.result()

    def _look(self) -> None:
        if self._pending is None or self._pending.done():
            self._repaint()
        else:
            self._poll.start()

    def _borrowing(self, graph: Graph) -> Graph:
        known = self._known
        if known.course_of is None:
            return graph
        if np.array_equal(graph.arcs, known.arcs):
            same = np.arange(len(graph.arcs))
        else:
            same = np.array([known.arc_index.get(graph.arc_names(arc), -1) for arc in range(len(graph.arcs))])
        stayed = (graph.centres[graph.arcs] == known.centres[known.arcs[same]]).all(axis=(1, 2)) & (same >= 0)
        return replace(graph, courses=known.courses, course_of=np.where(stayed, known.course_of[same], -1))
