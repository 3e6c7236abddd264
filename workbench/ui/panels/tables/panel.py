"""Opens tables, shows them, and prepares them step by step."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QItemSelectionModel, QModelIndex, QPoint, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QStackedWidget, QWidget

from workbench.analyses.tables.describe import DESCRIBE
from workbench.analyses.tables.missingness import MISSINGNESS
from workbench.analyses.tables.preparation.replay import OPERATIONS
from workbench.formats.tables import TABLES
from workbench.models.result import Result
from workbench.models.tables.dataset import Dataset
from workbench.ui.panels.tables.cell_edits import CellEdits
from workbench.ui.panels.tables.importing import Importing
from workbench.ui.panels.tables.question_bar import QuestionBar
from workbench.ui.panels.tables.roles_page import RolesLine, RolesOnView, RolesPage
from workbench.ui.panels.tables.steps_view import StepsView
from workbench.ui.panels.tables.table_page import TablePage
from workbench.ui.panels.tables.views import Computed, PairPage, ProfileView, ResultPage
from workbench.ui.widgets.column_list import ColumnList
from workbench.ui.widgets.controls import (
    action,
    boxed,
    button,
    column,
    drop_down_button,
    label,
    row,
    scrolling,
    tab_bar,
)
from workbench.ui.widgets.file_dialogs import export_model
from workbench.ui.widgets.foldable import Foldable
from workbench.ui.widgets.panel import Panel, empty_state
from workbench.ui.widgets.result_buttons import ResultButtons
from workbench.ui.workspace import Workspace

_FIRST_OF_A_GROUP = ("mark-missing", "filter", "append")
_TABS = ("Table", "Missing", "Plot", "Roles")
_NO_TABLE = Dataset("", ())
_SEARCH_WORDS = {
    "drop": "delete, remove, select variables",
    "retype": "type, convert, numeric, factor, date",
    "compute": "formula, calculate, derive, new variable, transform",
    "edit-cell": "correct, change a value, fix a typo",
    "split-answers": "multi-select, multiple choice, dummies, one-hot, tick boxes",
    "mark-missing": "NA code, -999, blank",
    "missing-state": "NA as a category, fill gaps",
    "states": "recode, relabel, levels, categories",
    "discretise": "discretise, discretize, bin, bucket",
    "filter": "subset, select cases, exclude, where",
    "split": "train, test, hold-out, partition",
    "append": "stack, concatenate, add rows",
    "join": "merge, lookup, vlookup",
    "summarise": "aggregate, group by, pivot, mean",
}
_PURPOSE = (
    "Open a CSV, Excel, Parquet, ARFF, JSON, SPSS, Stata or SAS file with one case a row, or paste cells from a "
    "spreadsheet. Empty cells are fine: every row is used."
)


class DataPanel(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Data")
        self._dataset, self.columns, self.cells = Dataset("", ()), ColumnList(), TablePage(workspace)
        self._key = ""
        self.columns.setLayoutMode(ColumnList.LayoutMode.Batched)
        self._importing = Importing(self, workspace, self.cells.seen.update)
        self.steps = StepsView(workspace, lambda preview, then: self._importing.reload(self._dataset, preview, then))
        self.missing, self.pairs = ResultPage(workspace, MISSINGNESS, "Mapping the gaps"), PairPage(workspace)
        self._roles_on_view = RolesOnView(self, workspace)
        self.roles = RolesPage(workspace, self._roles_on_view)
        self.roles_line = RolesLine(workspace, self._roles_on_view)
        self.roles_line.change_requested.connect(self._show_roles)
        self.cells.above.insertWidget(1, self.roles_line)
        self.questions = QuestionBar(workspace)
        self._described = Computed(self, workspace, DESCRIBE)
        self.table, self.profile = self.cells.grid, ProfileView(workspace, self._add_step)
        self._edits = CellEdits(workspace)
        self.table.allow_typing()
        self.table.cells.typed_over.connect(lambda *cell: self._edits.add(self._key, *cell))
        self._commands = {
            kind: action(self, f"{op.title}…", partial(self._add_step, kind)) for kind, op in OPERATIONS.items()
        }
        for kind, words in _SEARCH_WORDS.items():
            self._commands[kind].setWhatsThis(words)
        self._paste = action(self, "Paste as a new table", self.paste)
        self._options = action(self, "Import options…", lambda: self._importing.reload(self._dataset, True))
        self._replace = action(
            self, "Replay the steps on another file…", lambda: self._importing.replace_file(self._dataset)
        )
        self._build_header()
        self._build_pages()
        for computed in (self._described, self.missing.computed, self.pairs.computed):
            computed.changed.connect(self.result_buttons.refresh)
        self.columns.selectionModel().currentChanged.connect(self._show_column)
        self.table.selectionModel().currentColumnChanged.connect(self._follow_table)
        for view in (self.columns, self.table.horizontalHeader()):
            view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            view.customContextMenuRequested.connect(partial(self._pop_up_steps, view))
        for clicked in (self.columns.clicked, self.table.clicked, self.table.horizontalHeader().sectionClicked):
            clicked.connect(lambda: self.questions.choose(self.cells.chosen))

    def open_file(self, path: Path) -> None:
        self._importing.open_file(path)

    def paste(self) -> None:
        self._importing.paste()

    def menu_actions(self) -> Sequence[QAction | None]:
        return (self._paste, self._options, self.steps.reload, self._replace, None, *self._step_actions())

    def refresh(self) -> None:
        shown = self.workspace.state.shown("data", Dataset)
        self._pages.setCurrentIndex(int(shown is not None))
        for control in (self.tabs, self.result_buttons, self._draw):
            control.setVisible(shown is not None)
        for command in (self._replace, *self._commands.values()):
            command.setEnabled(shown is not None)
        self.title.setText(shown[1].name if shown else "Data")
        key, dataset = shown or ("", _NO_TABLE)
        if dataset is not self._dataset:
            self._show_dataset(key, dataset)
        self._options.setEnabled(self.steps.reload.isEnabled())
        self._views.setCurrentIndex(self.tabs.currentIndex())
        self.questions.setVisible(_TABS[self.tabs.currentIndex()] in ("Table", "Missing"))
        if shown is not None:
            self.questions.show_dataset(key, dataset)
            self._roles_on_view.ask(self._dataset)
            page = self._result_page()
            page.show_dataset(self._dataset) if page else self._described.ask(self._dataset)
        self.result_buttons.refresh()

    def _build_header(self) -> None:
        self.tabs = tab_bar("Views of the table", _TABS)
        self.tabs.currentChanged.connect(lambda: self.refresh())
        self.result_buttons = ResultButtons(self.workspace, self._result, self._fill_export_menu, always_export=True)
        self._draw = button("Draw a network", lambda: self.workspace.panel_requested.emit("network"), "primary")
        opening = button("Open…", self._ask_to_open)
        self.fill_header(self.tabs, opening, None, self._draw, 2, self.result_buttons)

    def _build_pages(self) -> None:
        self.prepare = drop_down_button("Add a step…", QMenu(self))
        self.prepare.setToolTip("Renames, filters, cuts, joins or otherwise prepares the table.")
        for command in self._step_actions():
            self.prepare.menu().addAction(command) if command else self.prepare.menu().addSeparator()
        lists = column(label("Columns", "caption"), self.columns, self.steps, self.prepare, margins=12)
        lists.setStretchFactor(self.columns, 1)
        lists.setStretchFactor(self.steps, 1)
        sidebar, beside = boxed(lists, "sidebar"), scrolling(self.profile)
        sidebar.setFixedWidth(216)
        beside.setFixedWidth(256)
        self._views, self._pages = QStackedWidget(), QStackedWidget()
        for view in (
            boxed(row(self.cells, Foldable(beside, "column's summary", at_right=True, least_beside=400), spacing=0)),
            self.missing,
            self.pairs,
            self.roles,
        ):
            self._views.addWidget(view)
        ways_in = button("Open a table…", self._ask_to_open, "primary"), button("Paste cells", self.paste)
        self._pages.addWidget(empty_state(self.workspace, "Start with your data", _PURPOSE, "data", *ways_in))
        below = boxed(row(Foldable(sidebar, "columns and steps", least_beside=680), self._views, spacing=0))
        self._pages.addWidget(boxed(column(self.questions, below, spacing=0)))
        column(self._pages, on=self)

    def _show_roles(self) -> None:
        self.tabs.setCurrentIndex(_TABS.index("Roles"))
        self.roles.choices["subject"].setFocus()

    def _step_actions(self) -> list[QAction | None]:
        return [part for kind, step in self._commands.items() for part in (None, step)[kind not in _FIRST_OF_A_GROUP :]]

    def _result_page(self) -> ResultPage | None:
        return (None, self.missing, self.pairs, None)[self.tabs.currentIndex()]

    def _result(self) -> Result | None:
        page = self._result_page()
        result = (page.computed if page else self._described).result
        return result if result and result.inputs["table"] == self._dataset.revision else None

    def _show_dataset(self, key: str, dataset: Dataset) -> None:
        """Stays on the chosen column, or goes to one that a step has just added."""
        previous, self._dataset = self._dataset, dataset
        self._key = key
        known = set(previous.names) if dataset.origin == previous.origin else set(dataset.names)
        wanted = next((name for name in dataset.names if name not in known), self.cells.chosen)
        if dataset.filled and not previous.filled:
            wanted = next(each.name for each in dataset.columns if each.is_filled().any())
        self.cells.show_dataset(dataset)
        self.columns.show_dataset(key, dataset)
        self.steps.show_dataset(key, dataset)
        self._choose(dataset.names.index(wanted) if wanted in dataset.names else 0)

    def _choose(self, place: int) -> None:
        index = self.columns.model().index(place, 0)
        self.columns.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def _follow_table(self, index: QModelIndex) -> None:
        if index.isValid():
            self._choose(index.column())

    def _show_column(self, index: QModelIndex) -> None:
        if index.isValid():
            chosen = self._dataset.columns[index.row()]
            self.cells.choose(chosen.name)
            self.profile.show_column(self._dataset, chosen)
            self.table.show_column(index.row())

    def _add_step(self, kind: str) -> None:
        if kind == "edit-cell":
            self.tabs.setCurrentIndex(0)
            self.table.edit_current()
            return
        self.steps.add(kind, [self._dataset.column(name) for name in self.columns.selected_names()])

    def _pop_up_steps(self, view: QWidget, place: QPoint) -> None:
        if view is not self.columns and (section := self.table.horizontalHeader().logicalIndexAt(place)) >= 0:
            self._choose(section)
        self.prepare.menu().popup(view.mapToGlobal(place))

    def _ask_to_open(self) -> None:
        self.workspace.open_requested.emit("data")

    def _export_table(self) -> None:
        export_model(self, self.workspace, TABLES, self._dataset, self._dataset.name)

    def _fill_export_menu(self, menu: QMenu) -> None:
        menu.addAction("The whole table…", self._export_table)
        if (page := self._result_page()) and self._result():
            page.view.fill_export_menu(menu)
