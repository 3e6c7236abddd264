"""The candidates side by side: their errors, and how those fall with more rows."""

from collections.abc import Sequence
from typing import Final

import numpy as np

from workbench.analyses.classify.candidates import family_name, way_caption
from workbench.engine.classify.selection import Task, Trained
from workbench.engine.classify.validation import HeldOut, learning_curve
from workbench.engine.progress import Progress
from workbench.models.figures.figure import Axis, Bars, Figure, Layer, Line, Points
from workbench.models.networks.network import Network
from workbench.models.result import Table

_SYMBOLS: Final = ("circle", "square", "diamond")


def leaderboard_table(names: list[str], picked: int, held_out: HeldOut, by_folds: bool) -> Table:
    errors, losses = (held_out.errors / len(held_out.labels)).tolist(), held_out.log_losses.tolist()
    order = sorted(range(len(names)), key=lambda index: (errors[index], losses[index]))
    rows = [(names[index], errors[index], losses[index], "picked" * (index == picked)) for index in order]
    if by_folds and len(names) > 2:
        rows.append(("Picking afresh in each fold", errors[-1], losses[-1], "the figure to expect"))
    return Table(
        "Leaderboard", ("Model", "Error", "Log loss", "Note"), tuple(rows), {"Error": "percent"}, order.index(picked)
    )


def error_bars(leaderboard: Table, scored_rows: str) -> Figure:
    errors, places = np.array([row[1] for row in leaderboard.rows]), np.arange(len(leaderboard.rows))
    is_picked = places == leaderboard.emphasised
    layers = (
        Bars(places[is_picked], errors[is_picked], "picked", "accent", horizontal=True),
        Bars(places[~is_picked], errors[~is_picked], colour="faint", horizontal=True),
    )
    models = Axis("", categories=tuple(str(row[0]) for row in leaderboard.rows), inverted=True)
    return Figure("Error of each model", Axis(f"Error on {scored_rows}", style="percent"), models, layers)


def learning_curve_figure(task: Task, trained: Trained, networks: Sequence[Network], progress: Progress) -> Figure:
    """For the picked model's family, trained each way that was compared."""
    shown = task.candidates[trained.picked or 1]
    tunings = {
        index: trained.tunings[index]
        for index, candidate in enumerate(task.candidates)
        if (candidate.family, candidate.network) == (shown.family, shown.network)
    }
    sizes, errors = learning_curve(task, tunings, progress)
    layers: list[Layer] = []
    for index, curve in zip(tunings, errors, strict=True):
        candidate = task.candidates[index]
        way = 2 if candidate.as_it_stands else int(candidate.discriminative)
        layers.append(Line(sizes, curve, colour=way))
        layers.append(Points(sizes, curve, way_caption(candidate), way, _SYMBOLS[way]))
    title = f"Learning curve: {family_name(shown, networks)}"
    return Figure(
        title, Axis("Labelled training rows", scale="log"), Axis("Held-out error", style="percent"), tuple(layers)
    )
