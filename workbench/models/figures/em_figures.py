"""The plots and the table of a fit's history."""

import numpy as np

from workbench.arrays import Floats
from workbench.engine.em_history import EmHistory, StartHistory
from workbench.models.figures.figure import Axis, Colour, Figure, Layer, Line, Points
from workbench.models.result import Table

_MOST_CURVES = 12


def _roles(history: EmHistory) -> list[tuple[StartHistory, str, Colour]]:
    """Each drawn start with its label and colour; later ones lie on top."""
    newest = history.starts[-1]
    running = newest.ending == "running"
    others = [start for start in history.starts if start is not history.best_start and start.ending != "running"]
    drawn: list[tuple[StartHistory, str, Colour]] = [
        (start, "other starts", "faint") for start in others[-_MOST_CURVES:]
    ]
    if not (running and newest is history.best_start):
        drawn.append((history.best_start, "best" if len(history.starts) > 1 else "", "good"))
    return [*drawn, (newest, "running", "accent")] if running else drawn


def _figure(history: EmHistory, title: str, y: Axis, gains: bool, marked: tuple[StartHistory, int]) -> Figure:
    layers: list[Layer] = []
    for start, label, colour in _roles(history):
        values = np.diff(start.trace, prepend=np.nan) if gains else start.trace
        # A rejected leap gains nothing, which a logarithmic axis cannot show.
        shown = np.flatnonzero(np.isfinite(values) & (values > 0 if gains else True))
        width = 1.2 if colour == "faint" else 2.0
        layers.append(Line(shown, values[shown], "" if gains else label, colour, width=width))
        if start is marked[0] and marked[1] in shown:
            layers.append(Points(np.array([marked[1]]), values[[marked[1]]], colour=colour))
    longest = max(start.iterations for start in history.starts)
    return Figure(title, Axis("Iteration", style="whole", limits=(0, max(longest, 5))), y, tuple(layers))


def _finite(objectives: Floats) -> Floats:
    return objectives[np.isfinite(objectives)]


def objective_figure(history: EmHistory, marked: tuple[StartHistory, int]) -> Figure:
    """A random starting point can lie so low that it would flatten the rest, so the axis may cut it off."""
    after_start = _finite(np.concatenate([start.trace[1:] for start in history.starts]))
    spread = np.ptp(after_start) if len(after_start) else 0
    lowest = _finite(np.array([start.trace[0] for start in history.starts])).min()
    top = history.best_start.objective
    limits = (max(lowest, top - 1.5 * spread), top + spread / 20) if spread > 0.01 else None
    return _figure(history, history.objective_name, Axis("", limits=limits), False, marked)


def gain_figure(history: EmHistory, marked: tuple[StartHistory, int]) -> Figure:
    return _figure(history, "Gain per iteration", Axis("", scale="log"), True, marked)


def starts_table(history: EmHistory) -> Table:
    def outcome(start: StartHistory) -> str:
        if start.ending != "converged":
            return {"limit": "hit the limit", "failed": "broke down"}.get(start.ending, start.ending)
        if start.degenerate:
            return "collapsed"
        if start is history.best_start:
            return "best"
        return "converged" if history.agrees(start) else "local optimum"

    rows = tuple(
        (str(number), None if start.ending == "failed" else start.objective, outcome(start))
        for number, start in enumerate(history.starts, 1)
    )
    return Table("", ("Start", history.objective_name, "Outcome"), rows, emphasised=history.best)
