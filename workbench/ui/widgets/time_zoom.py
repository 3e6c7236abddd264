"""Keeps a page's plots on the same stretch of time, and redraws a long series in the detail that the zoom allows."""

from PySide6.QtCore import QObject

from workbench.models.figures.figure import Figure
from workbench.models.figures.thinning import thinned
from workbench.ui.jobs import Job
from workbench.ui.widgets.analysis_page import AnalysisPage
from workbench.ui.widgets.controls import delayed
from workbench.ui.widgets.plot import Plot

_REST_MILLISECONDS = 120
_AXIS_WIDTH = 72


class TimeZoom(QObject):
    def __init__(self, page: AnalysisPage) -> None:
        super().__init__(page)
        self._page, self._linked, self._steering = page, 0, False
        self._rest = delayed(self, _REST_MILLISECONDS, self._refine)
        page.view.plot_drawn.connect(self._link)

    def _time_plots(self) -> list[Plot]:
        view = self._page.view
        figures = view.result.figures if view.result else ()
        return [plot for plot, figure in zip(view.plots, figures, strict=False) if figure.x.title == figures[0].x.title]

    def _link(self, drawn: Plot) -> None:
        view = self._page.view
        for plot in view.plots[self._linked :]:
            plot.area.vb.sigXRangeChanged.connect(lambda _, span, plot=plot: self._moved(plot, span))
        self._linked = len(view.plots)
        has_labels = any(figure.y.categories for figure in view.result.figures) if view.result else False
        drawn.area.getAxis("left").setWidth(_AXIS_WIDTH * (1 + has_labels))

    def _moved(self, moved: Plot, span: tuple[float, float]) -> None:
        if not self._steering and moved in self._time_plots():
            self._show(span, {}, but=moved)
            self._rest.start()

    def _show(self, span: tuple[float, float], figures: dict[Plot, Figure], but: Plot | None = None) -> None:
        self._steering = True
        for plot in self._time_plots():
            if plot in figures:
                plot.show_figure(figures[plot])
            if plot is not but:
                plot.area.setXRange(*span, padding=0)
        self._steering = False

    def _refine(self) -> None:
        view, plots = self._page.view, self._time_plots()
        if (result := view.result) is None or not view.isVisible() or not result.full_figures:
            return
        if not view.is_drawn:
            self._rest.start()
            return
        low, high = plots[0].area.vb.viewRange()[0]
        # A margin on each side keeps something in view while the user pans.
        margin, full = (high - low) / 2, result.full_figures[: len(plots)]

        def show(figures: list[Figure]) -> None:
            if view.result is result:
                self._show(plots[0].area.vb.viewRange()[0], dict(zip(plots, figures, strict=True)))

        def work(_: object) -> list[Figure]:
            return [thinned(figure, low - margin, high + margin) for figure in full]

        self._page.workspace.jobs.start(Job(f"{self._page.key} zoom", "", work, show))
