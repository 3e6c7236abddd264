"""What the monitor offers under Export."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QMenu

from workbench.formats.tables import TABLES
from workbench.models.figures.em_figures import gain_figure, objective_figure, starts_table
from workbench.models.figures.figure import Figure
from workbench.models.figures.style import PLAIN, figure_key
from workbench.models.report import View
from workbench.models.result import Result, Table
from workbench.ui.widgets.controls import literal
from workbench.ui.widgets.file_dialogs import export_model
from workbench.ui.widgets.panel import Panel
from workbench.ui.widgets.picture_export import export_picture
from workbench.ui.widgets.plot import picture_on_paper


def fill_export_menu(monitor: Panel, current: Callable[[], Result | None], menu: QMenu) -> None:
    if (result := current()) is None or (history := result.history) is None:
        return
    end = (history.best_start, len(history.best_start.trace) - 1)
    for figure in (objective_figure(history, end), gain_figure(history, end)):
        menu.addAction(f"Plot: {literal(figure.title)}…", partial(_export_plot, monitor, figure, result))
    for table in (replace(starts_table(history), title="Starts"), *result.tables):
        name = table.title or table.headings[0]
        menu.addAction(f"Table: {literal(name)}…", partial(_export_table, monitor, table, name))


def _export_plot(monitor: Panel, figure: Figure, result: Result) -> None:
    """At a page's width rather than the monitor's."""
    state = monitor.workspace.state
    style = state.styles_of(state.subject_of(result)).get(figure_key(figure), PLAIN)
    with picture_on_paper(monitor.workspace, figure, style, View()) as picture:
        export_picture(monitor, monitor.workspace, picture.title, picture.size, picture.paint)


def _export_table(monitor: Panel, table: Table, name: str) -> None:
    export_model(monitor, monitor.workspace, TABLES, table.as_dataset(), name)
