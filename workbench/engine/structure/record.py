"""A search's climb, as the monitor shows it."""

import math
import time

import numpy as np

from workbench.engine.em_history import EmHistory, Ending, StartHistory
from workbench.engine.progress import Progress
from workbench.engine.structure.constraints import Graph, arcs_of, named

_WATCH_SECONDS = 6.0
_REPLAY_FRAMES = 100
_NODES_FOR_A_SKIPPED_STEP = 100
"""Naming every arc at every step would take longer than finding them."""


class Record:
    """The best graph so far, and the way to it. A frame is the arcs by name."""

    def __init__(self, names: tuple[str, ...], objective_name: str, progress: Progress) -> None:
        self._names = names
        self._objective_name = objective_name
        self._progress = progress
        self._began = time.perf_counter()
        self._graphs: list[Graph] = []
        self._trace: list[float] = []

    @property
    def graph(self) -> Graph:
        return self._graphs[-1]

    def add(self, graph: Graph, merit: float) -> None:
        self._graphs.append(graph)
        self._trace.append(merit)
        step = len(self._trace) - 1
        if step % (1 + len(graph) // _NODES_FOR_A_SKIPPED_STEP) == 0:
            linger = _WATCH_SECONDS / (len(graph) + 6) * 0.5 ** (len(self._trace) / len(graph))
            self._progress.publish(self.history("running", [step]), linger)

    def rise_to(self, merit: float) -> None:
        """Moves the curve so far to end here, when more nodes join the score."""
        self._trace = [earlier - self._trace[-1] + merit for earlier in self._trace]

    def history(self, ending: Ending, steps: list[int] | None = None) -> EmHistory:
        steps = steps or np.unique(np.linspace(0, len(self._trace) - 1, _REPLAY_FRAMES).round().astype(int)).tolist()
        seconds = max(0.0, time.perf_counter() - self._began - self._progress.seconds_waited)
        start = StartHistory(np.array(self._trace), math.nan, ending)
        frames = tuple((step, named(arcs_of(self._graphs[step]), self._names)) for step in steps)
        return EmHistory((start,), 1, 0, frames, self._objective_name, seconds)
