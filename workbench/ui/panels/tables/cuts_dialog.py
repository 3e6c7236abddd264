"""Cutting a number column, with the cut points on its histogram to drag."""

from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QMouseEvent

from workbench.analyses.tables.profile import histogram_figure, state_counts
from workbench.engine.tables.discretisation import roundest
from workbench.models.result import Table
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.intervals import shortest
from workbench.ui.jobs import Job
from workbench.ui.panels.tables.step_dialog import StepDialog
from workbench.ui.theme import colour
from workbench.ui.widgets.controls import Part, boxed, column, label, row
from workbench.ui.widgets.plot import Plot
from workbench.ui.widgets.result_view import ResultTable

_GRAB_PIXELS = 6


class CutsDialog(StepDialog):
    def lay_out(self, *controls: Part) -> None:
        self.plot, self.states = Plot(self.workspace, 240), ResultTable(most_rows=5)
        self.plot.area.setMouseEnabled(False, False)
        self.plot.viewport().installEventFilter(self)
        self.lines: list[pg.InfiniteLine] = []
        self._plotted = ""
        form = boxed(column(*controls, self.outcome, None, spacing=12))
        form.setFixedWidth(240)
        hint = label("Drag a line to move a cut. Double-click to add one, or on a line to remove it.", "caption")
        self.fill(row(form, column(self.plot, hint, self.states), spacing=18))
        self.resize(860, 560)
        self.form.edited.connect(self._plot_column)
        self.finished.connect(lambda: self.workspace.jobs.cancel("data/histogram"))
        self._plot_column()

    def show_outcome(self, table: Dataset) -> None:
        values = self.form.values()
        cut = table.column(values["name"] or values["column"])
        counts = state_counts(cut.values, len(cut.states)).tolist()
        self.states.show_table(Table("", ("State", "Rows"), tuple(zip(cut.states, counts, strict=True))))
        cuts = [low for low, _ in (cut.intervals or ())[1:]]
        self._draw(cuts)
        if values["method"] != "manual":
            self.form.set_values({**values, "cuts": " ".join(map(shortest, cuts))})

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QMouseEvent) or event.type() != QEvent.Type.MouseButtonDblClick:
            return super().eventFilter(watched, event)
        view = self.plot.area.vb
        x = view.mapSceneToView(QPointF(self.plot.mapToScene(event.position().toPoint()))).x()
        cuts = [line.value() for line in self.lines]
        others = [cut for cut in cuts if abs(cut - x) > _GRAB_PIXELS * view.viewPixelSize()[0]]
        self._take(others if len(others) < len(cuts) else [*cuts, self._rounded(x)])
        return True

    def _plot_column(self) -> None:
        if (name := self.form.values()["column"]) and name != self._plotted:
            self._plotted, numbers = name, self.place.before.column(name)
            self._draw([])
            job = Job("data/histogram", "", lambda _: histogram_figure(numbers, 60), self.plot.show_figure)
            self.workspace.jobs.start(job)

    def _draw(self, cuts: Sequence[float]) -> None:
        if list(cuts) == [line.value() for line in self.lines]:
            return
        for line in self.lines:
            self.plot.area.removeItem(line)
        pen, hover = (pg.mkPen(colour("evidence"), width=width) for width in (2, 4))
        self.lines = [pg.InfiniteLine(cut, 90, pen, movable=True, hoverPen=hover) for cut in cuts]
        for line in self.lines:
            line.setZValue(10)
            line.setCursor(Qt.CursorShape.SizeHorCursor)
            line.sigPositionChangeFinished.connect(self._dropped)
            self.plot.area.addItem(line, ignoreBounds=True)

    def _rounded(self, x: float) -> float:
        pixel = self.plot.area.vb.viewPixelSize()[0]
        return roundest(x - 2 * pixel, x + 2 * pixel)

    def _dropped(self, moved: pg.InfiniteLine) -> None:
        self._take([self._rounded(line.value()) if line is moved else line.value() for line in self.lines])

    def _take(self, cuts: Sequence[float]) -> None:
        self.form.set_values({**self.form.values(), "method": "manual", "cuts": " ".join(map(shortest, sorted(cuts)))})
        if not cuts:
            self._draw([])
        self.changed()
