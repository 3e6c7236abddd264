"""Draws results for the report, from any thread."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, wait
from functools import partial
from typing import Any, TypeVar

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from workbench.engine.progress import Progress
from workbench.features.catalogue import ANALYSES
from workbench.lazy import resolve
from workbench.models.figures.em_figures import objective_figure
from workbench.models.figures.figure import Figure
from workbench.models.figures.style import PLAIN, FigureStyle, figure_key
from workbench.models.figures.thinning import thinned
from workbench.models.report import Illustration, View
from workbench.models.result import Result
from workbench.ui.theme import on_paper
from workbench.ui.widgets.picture_export import Picture, as_image, as_png
from workbench.ui.widgets.plot import picture_on_paper
from workbench.ui.workspace import Workspace

Outcome = TypeVar("Outcome")
_MOST_PIXELS_ACROSS = 3000


def _figures(result: Result, view: View) -> Sequence[Figure]:
    """A fit shows how it converged if it has no plot of its own, or was added from the monitor."""
    figures = list(result.figures)
    for place, full in enumerate(result.full_figures[: len(figures)]):
        if zoom := view.zooms.get(full.title):
            figures[place] = thinned(full, zoom[0], zoom[1])
    history = result.history
    if (figures and "convergence" not in view.choices) or history is None or history.best_start.iterations <= 1:
        return figures
    return [objective_figure(history, (history.best_start, history.best_start.iterations)), *figures]


def plot_image(workspace: Workspace, figure: Figure, style: FigureStyle, view: View) -> QImage:
    """Without its title, which the report gives in the caption."""
    with picture_on_paper(workspace, figure, style, view, titled=False) as picture:
        return as_image(picture, _MOST_PIXELS_ACROSS)


def illustration_of(title: str, image: QImage, figure: Figure | None, is_diagnostic: bool) -> Illustration:
    size, png = image.deviceIndependentSize().toSize(), np.frombuffer(as_png(image), np.uint8)
    return Illustration(title, png, size.width(), size.height(), True, figure, is_diagnostic)


class Illustrator(QObject):
    """Widgets paint only on the GUI thread, so a job hands each picture over to it and compresses the image itself."""

    _asked = Signal(object, object)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._asked.connect(self._serve)

    @staticmethod
    def of(workspace: Workspace) -> "Illustrator":
        return workspace.findChild(Illustrator) or Illustrator(workspace)

    def illustrate(
        self, result: Result, items: Mapping[str, Any], view: View, progress: Progress
    ) -> tuple[Illustration, ...]:
        made = []
        drawings = ANALYSES[result.analysis].drawings
        draw = resolve(drawings) if drawings else lambda *_: ()
        images = self._images(partial(draw, self._workspace, result, items, view), _figures(result, view), view)
        while drawn := self._on_gui_thread(partial(next, images, None), progress):
            title, image, figure = drawn
            is_diagnostic = figure is not None and not result.figures and "convergence" not in view.choices
            made.append(illustration_of(title, image, figure, is_diagnostic))
        return tuple(made)

    def _images(
        self, draw: Callable[[], Sequence[Picture]], figures: Sequence[Figure], view: View
    ) -> Iterator[tuple[str, QImage, Figure | None]]:
        for picture in draw():
            yield picture.title, as_image(picture, _MOST_PIXELS_ACROSS), None
        for figure in figures:
            style = view.styles.get(figure_key(figure), PLAIN)
            yield figure.title, plot_image(self._workspace, figure, style, view), figure

    def _on_gui_thread(self, work: Callable[[], Outcome], progress: Progress) -> Outcome:
        outcome: Future[Outcome] = Future()
        self._asked.emit(work, outcome)
        # A window that is closing waits for its jobs, and would never serve this one.
        while not wait([outcome], 0.05).done:
            progress.check()
        return outcome.result()

    def _serve(self, work: Callable[[], object], outcome: Future[object]) -> None:
        try:
            with on_paper():
                outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)
