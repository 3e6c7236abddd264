"""The views that are computed from a table: a column's profile, the missing cells, and two columns together."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QHeaderView, QWidget

from workbench.analyses.analysis import AnyAnalysis
from workbench.analyses.tables.inputs import TableInputs
from workbench.analyses.tables.pair_plot import PAIR_PLOT
from workbench.analyses.tables.profile import PROFILE
from workbench.engine.progress import Progress
from workbench.models.result import Result
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.ui.widgets.controls import Choice, ElidedLabel, Part, button, column, label, row, scrolling
from workbench.ui.widgets.follower import Follower
from workbench.ui.widgets.plot import Plot
from workbench.ui.widgets.reporting import add_to_report
from workbench.ui.widgets.result_view import ResultTable, ResultView
from workbench.ui.workspace import Workspace

_SHORTCUTS: dict[str, tuple[str, Callable[[Column], object]]] = {
    "discretise": ("Cut into states…", lambda shown: shown.kind == "number"),
    "mark-missing": ("Mark a value as missing…", lambda shown: shown.kind == "number"),
    "states": ("Edit states…", lambda shown: shown.kind == "category"),
    "missing-state": ("Make missing a state…", lambda shown: shown.kind == "category" and shown.missing),
    "retype": ("Change kind…", lambda shown: True),
}


class Computed(QObject):
    """An analysis of the table on view."""

    changed = Signal()

    def __init__(self, parent: QObject, workspace: Workspace, analysis: AnyAnalysis, title: str = "") -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._analysis = analysis
        self._follower = Follower[Result](workspace.jobs, f"data/{analysis.name}", title, self._landed, retries=True)

    @property
    def result(self) -> Result | None:
        """None while it is being worked out."""
        return self._follower.current

    def ask(self, table: Dataset, **options: str) -> None:
        def work(progress: Progress) -> Result:
            return self._analysis(TableInputs(table), self._analysis.settings.parse(options), progress)

        if self._follower.ask((table.revision, options), work):
            self.changed.emit()

    def _landed(self) -> None:
        if self._follower.is_current and self._follower.error:
            self._workspace.notified.emit(str(self._follower.error), "error")
        self.changed.emit()


class ProfileView(QWidget):
    def __init__(self, workspace: Workspace, add_step: Callable[[str], None]) -> None:
        super().__init__()
        self.computed = Computed(self, workspace, PROFILE)
        self.computed.changed.connect(self._show)
        self.name, self.facts = ElidedLabel(role="strong"), ElidedLabel(role="muted")
        self.plot, self.table = Plot(workspace, 170), ResultTable(most_rows=7)
        self._links = {step: button(text, partial(add_step, step), "link") for step, (text, _) in _SHORTCUTS.items()}
        report = button("Add this column to the report", partial(self._add_to_report, workspace), "link")
        links = column(*self._links.values(), report, spacing=0)
        column(column(self.name, self.facts, spacing=2), self.plot, self.table, links, None, margins=12, on=self)

    def show_column(self, table: Dataset, shown: Column) -> None:
        for step, link in self._links.items():
            link.setVisible(bool(_SHORTCUTS[step][1](shown)))
        self.computed.ask(table, column=shown.name)

    def _add_to_report(self, workspace: Workspace) -> None:
        if self.computed.result is not None:
            add_to_report(workspace, self.computed.result, self)

    def _show(self) -> None:
        if (result := self.computed.result) is None:
            return
        self.name.setText(result.settings["column"])
        self.facts.setText(result.detail)
        self.plot.setVisible(bool(result.figures))
        self.table.setVisible(bool(result.tables))
        for figure in result.figures:
            self.plot.setFixedHeight(max(190, 90 + 19 * len(figure.y.categories)))
            self.plot.show_figure(figure, result)
        for table in result.tables:
            self.table.show_table(table)
            self.table.grid.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)


class ResultPage(QWidget):
    def __init__(self, workspace: Workspace, analysis: AnyAnalysis, title: str, *above: Part) -> None:
        super().__init__()
        self.view, self.computed = ResultView(workspace), Computed(self, workspace, analysis, title)
        self.computed.changed.connect(self._show)
        column(*above, scrolling(self.view), spacing=0, on=self)

    def show_dataset(self, dataset: Dataset) -> None:
        self.computed.ask(dataset)

    def _show(self) -> None:
        self.view.set_dimmed(self.computed.result is None)
        self.view.show_result(self.computed.result or self.view.result)


class PairPage(ResultPage):
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self.across, self.up = workspace, Choice("Across"), Choice("Up")
        pickers = row(label("Across", "caption"), self.across, 12, label("Up", "caption"), self.up, None)
        pickers.setContentsMargins(26, 14, 26, 0)
        super().__init__(workspace, PAIR_PLOT, "Plotting", pickers)
        for choice in (self.across, self.up):
            choice.setMinimumWidth(170)
            choice.activated.connect(self._remember)

    def show_dataset(self, dataset: Dataset) -> None:
        plottable = [part.name for part in dataset.columns if part.kind != "text"] or list(dataset.names)
        for choice, key, default in ((self.across, "data across", plottable[0]), (self.up, "data up", plottable[-1])):
            chosen = self._workspace.state.view.get(key)
            choice.set_choices({name: name for name in dataset.names})
            choice.choose(chosen if chosen in dataset.names else default)
        self.computed.ask(dataset, across=self.across.key, up=self.up.key)

    def _remember(self) -> None:
        state = self._workspace.state.with_view("data across", self.across.key).with_view("data up", self.up.key)
        self._workspace.project.amend(state)
