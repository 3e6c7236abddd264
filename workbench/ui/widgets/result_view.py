"""Shows any `Result`: the sentence, then the plots, then the tables."""

from functools import partial
from itertools import takewhile

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QGridLayout, QMenu, QScrollArea, QSizePolicy, QWidget

from workbench.formats.tables import TABLES
from workbench.models.result import Cell, Result, Table
from workbench.models.tables.dataset import Dataset
from workbench.ui.theme import colour
from workbench.ui.widgets.controls import ElidedLabel, boxed, column, delayed, label, literal, set_role
from workbench.ui.widgets.file_dialogs import export_model
from workbench.ui.widgets.grid import ROW_HEIGHT, Grid, GridModel
from workbench.ui.widgets.notice import Notice
from workbench.ui.widgets.plot import Plot
from workbench.ui.widgets.squaring import is_square
from workbench.ui.widgets.stage import Stage
from workbench.ui.workspace import Workspace
from workbench.wording import without_flags

_MOST_VISIBLE_ROWS = 12
_TALLEST_PLOT = 600
_BETWEEN_PLOTS_MILLISECONDS = 10
_TWO_ABREAST_WIDTH, _LARGE_HEADLINE_WIDTH = 1100, 600
_TWO_SQUARES_WIDTH = 780
_MAIN_PLOT_SHARE = 0.55


class _TableModel(GridModel):
    table = Table("", (), ())

    def show(self, table: Table) -> None:
        self.beginResetModel()
        self.table, self.row_count, self.headings = table, len(table.rows), table.headings
        self._numeric = [table.is_numeric(column) for column in range(len(table.headings))]
        self.endResetModel()

    def text(self, row: int, column: int) -> str:
        return self.table.shown(row, column)

    def exact(self, row: int, column: int) -> Cell:
        return self.table.rows[row][column]

    def is_numeric(self, column: int) -> bool:
        return self._numeric[column]

    def is_bold(self, row: int) -> bool:
        return row == self.table.emphasised


class ResultTable(QWidget):
    """A titled table, as tall as its rows up to a limit."""

    def __init__(self, most_rows: int = _MOST_VISIBLE_ROWS) -> None:
        super().__init__()
        self._title, self._model, self._most_rows = label(role="strong", wrap=True), _TableModel(), most_rows
        self.grid = Grid(self._model, "Result table")
        self.grid.squeezes_text = True
        column(self._title, self.grid, spacing=6, on=self)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)

    def show_table(self, table: Table) -> None:
        self._title.setText(table.title)
        self._title.setVisible(bool(table.title))
        self._model.show(table)
        self.grid.setAccessibleName(table.title)
        self.grid.setFixedHeight(ROW_HEIGHT * (1 + min(len(table.rows), self._most_rows)) + 13)
        self.grid.fit_columns()


class _Veil(QWidget):
    """Dims its parent. An opacity effect would turn the plots black."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.resize(20_000, 20_000)
        self.hide()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), colour("surface", 0.65))


class ResultView(QWidget):
    """`extras` is a place between the sentence and the plots for a panel's own views.

    The first plot is drawn at once and the others one at a time, since together they would hold up the window.
    """

    plot_drawn = Signal(object)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.least_plot_height = 250
        self._plots_due: list[int] = []
        self._plot_timer = delayed(self, _BETWEEN_PLOTS_MILLISECONDS, self._draw_next_plot)
        self._workspace = workspace
        self.result: Result | None = None
        self.headline, self.detail = label(role="headline", wrap=True), label(role="muted", wrap=True)
        for text in (self.headline, self.detail):
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._gist = ElidedLabel(role="muted")
        self.notice, self.warnings = Notice(), Notice()
        self.plots: list[Plot] = []
        self.tables: list[ResultTable] = []
        self.extras, self._plot_box, self._table_box = column(spacing=14), QGridLayout(), column(spacing=6)
        self._plot_box.setSpacing(14)
        self._arranged = (0, 1)
        self._sentence = column(self.headline, self.detail, spacing=6)
        self._layout = column(self._sentence, self.warnings, self.extras, self._plot_box, self._table_box, spacing=14)
        self._layout.addStretch(1)
        self._body = boxed(self._layout)
        self._veil = _Veil(self._body)
        self._margins = column(self.notice, self._body, margins=(12, 20, 20, 12), spacing=14, on=self)
        self._margins.setStretchFactor(self._body, 1)

    def give_room_to(self, main: QWidget) -> QAction:
        """`main` then fills the view below the headline. The action shows the detail, the tables and the plots."""
        self._sentence.removeWidget(self.detail)
        self._sentence.addWidget(self._gist)
        self._sentence.setSpacing(2)
        for box in (self._plot_box, self._table_box):
            self._layout.removeItem(box)
            box.setParent(None)
        figures = column(self.detail, self._table_box, self._plot_box, None, margins=(8, 4, 8, 4), spacing=14)
        stage = Stage(main, boxed(figures))
        self.extras.addWidget(stage)
        self._layout.setSpacing(8)
        self._margins.setContentsMargins(4, 12, 12, 6)
        stage.toggle.toggled.connect(self._gist.setHidden)
        return stage.toggle

    def put_tables_first(self, is_first: bool = True) -> None:
        """Above the plots, for a result whose answer is a table."""
        if is_first == (self._layout.indexOf(self._table_box) < self._layout.indexOf(self._plot_box)):
            return
        self._layout.removeItem(self._table_box)
        self._table_box.setParent(None)
        self._layout.insertLayout(self._layout.indexOf(self._plot_box) + (not is_first), self._table_box)

    def set_dimmed(self, dimmed: bool) -> None:
        self._veil.raise_()
        self._veil.setVisible(dimmed)

    def show_result(self, result: Result | None) -> None:
        if result is self.result:
            return
        self.result, result = result, result or Result("")
        self.headline.setText(result.headline)
        self.detail.setText(without_flags(result.detail))
        self._gist.setText(self.detail.text())
        self.detail.setVisible(bool(result.detail))
        self.warnings.warn(result.warnings)
        # Those that are still waiting keep their turn, or a running fit would never let the last be drawn.
        waiting = [index for index in self._plots_due if index < len(result.figures)]
        self._plots_due = list(dict.fromkeys([0, *waiting, *range(len(result.figures))])) if result.figures else []
        self._draw_next_plot()
        while len(self.tables) < len(result.tables):
            self.tables.append(ResultTable())
            self._table_box.addWidget(self.tables[-1])
        for index, plot in enumerate(self.plots):
            plot.setVisible(index < len(result.figures))
        for index, view in enumerate(self.tables):
            view.setVisible(index < len(result.tables))
        for view, table in zip(self.tables, result.tables, strict=False):
            view.show_table(table)
        self._layout.setStretchFactor(self._plot_box, 1000 * bool(result.figures))
        self._layout.setStretchFactor(self.extras, 2000 * bool(self.extras.count()))

    @property
    def is_drawn(self) -> bool:
        return not self._plots_due

    def _draw_next_plot(self) -> None:
        if self._plots_due and self.result is not None:
            index = self._plots_due.pop(0)
            if index == len(self.plots):
                self.plots.append(Plot(self._workspace, self.least_plot_height))
                self.plots[-1].setMaximumHeight(_TALLEST_PLOT)
            self._arrange_plots()
            self.plots[index].show_figure(self.result.figures[index], self.result)
            self.plot_drawn.emit(self.plots[index])
        if self._plots_due and not self._plot_timer.isActive():
            self._plot_timer.start()

    def resizeEvent(self, event: QResizeEvent) -> None:
        set_role(self.headline, "headline" if self.width() >= _LARGE_HEADLINE_WIDTH else "title")
        self._arrange_plots()

    def _arrange_plots(self) -> None:
        """Two abreast where there is room. Leading plots that share their x axis stay one above the other."""
        titles = [figure.x.title for figure in self.result.figures] if self.result else []
        stacked = len(list(takewhile(lambda title: title == titles[0], titles)))
        whole_width = len(titles) if self.width() < _TWO_ABREAST_WIDTH else stacked * (stacked > 1)
        whole_width += (len(titles) - whole_width) % 2
        if self.result and sum(map(is_square, self.result.figures[:2])) == 2 and self.width() >= _TWO_SQUARES_WIDTH:
            whole_width = 0
        viewport = self.parentWidget()
        if self.plots and self.result and titles and viewport and isinstance(viewport.parent(), QScrollArea):
            # A few bars gain nothing from height, and a page's own drawing or a stack of plots is the main thing.
            has_company = stacked > 1 or any(extra.height() > self.least_plot_height for extra in self._extra_views())
            is_main = not has_company and not self.result.figures[0].y.categories
            wanted = min(round(viewport.height() * _MAIN_PLOT_SHARE), _TALLEST_PLOT) * is_main
            self.plots[0].set_least_height(max(self.least_plot_height, wanted))
        if (len(self.plots), whole_width) != self._arranged:
            self._arranged = (len(self.plots), whole_width)
            for index, plot in enumerate(self.plots):
                self._plot_box.removeWidget(plot)
                if index < whole_width:
                    self._plot_box.addWidget(plot, index, 0, 1, 2)
                else:
                    below, side = divmod(index - whole_width, 2)
                    self._plot_box.addWidget(plot, whole_width + below, side)

    def _extra_views(self) -> list[QWidget]:
        views = self._body.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
        return [view for view in views if self.extras.indexOf(view) >= 0 and not view.isHidden()]

    def fill_export_menu(self, menu: QMenu) -> None:
        """Offers each plot and table, and adds any dataset among the outputs to the project."""
        if (result := self.result) is None:
            return
        while self._plots_due:
            self._draw_next_plot()
        for plot, figure in zip(self.plots, result.figures, strict=False):
            menu.addAction(f"Plot: {literal(figure.title)}…", plot.export)
        for plot in self.plots[: len(result.figures)]:
            plot.offer_editing(menu, named=True)
        for table in result.tables:
            menu.addAction(f"Table: {literal(table.title or table.headings[0])}…", partial(self._export, table))
        for output in result.named_outputs().values():
            if isinstance(output, Dataset):
                text = f"Add “{literal(output.name)}” to the project"
                menu.addAction(text, partial(self._workspace.add_item, "Add dataset", output))

    def _export(self, table: Table) -> None:
        export_model(self, self._workspace, TABLES, table.as_dataset(), table.title or "table")
