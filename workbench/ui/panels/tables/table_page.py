"""The cells, with search and sorting, and what was assumed in reading them."""

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QLineEdit, QWidget

from workbench.analyses.tables.preparation.replay import recipe_of
from workbench.analyses.tables.row_order import shown_rows
from workbench.arrays import Integers
from workbench.models.tables.dataset import Dataset
from workbench.ui.jobs import Job
from workbench.ui.panels.tables.table_view import DatasetView
from workbench.ui.widgets.controls import ElidedLabel, action, button, column, delayed, row, tool_button
from workbench.ui.widgets.notice import Notice
from workbench.ui.workspace import Workspace
from workbench.wording import counted

_JOB = "data/rows"
_NOTES_SHOWN_UNASKED = 3


class TablePage(QWidget):
    """Searching and sorting only change the view.

    `chosen` is the column that the sort buttons act on. Notes that have been `seen` in a preview start folded.
    """

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._dataset = workspace, Dataset("", ())
        self.chosen = ""
        self.seen: set[str] = set()
        self.grid, self.notes, self.count = DatasetView(), Notice(), ElidedLabel(role="muted")
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.setAccessibleName("Search the cells")
        self.search.setMinimumWidth(80)
        self.search.setMaximumWidth(150)
        self._typing = delayed(self, 150, self._arrange)
        self.search.textChanged.connect(lambda: self._typing.start())
        action(self, "Search", self.search.setFocus, QKeySequence.StandardKey.Find)
        self.sorting = {
            False: action(self, "Sort rising", lambda: self._sort(False), "Alt+Up", "sort-ascending"),
            True: action(self, "Sort falling", lambda: self._sort(True), "Alt+Down", "sort-descending"),
        }
        for command in self.sorting.values():
            command.setCheckable(True)
        self.grid.horizontalHeader().sectionDoubleClicked.connect(self._cycle_sort)
        self._notes_link = button("", lambda: self._show_notes(not self.notes.text), "link")
        tools = row(
            self.search, *map(tool_button, self.sorting.values()), 4, self.count, None, self._notes_link, spacing=4
        )
        self.above = column(tools, self.notes, margins=(10, 8, 10, 8))
        column(self.above, self.grid, spacing=0, on=self)

    def show_dataset(self, dataset: Dataset) -> None:
        previous, self._dataset = self._dataset, dataset
        cells = self.grid.cells
        if _differ_by_an_edit(previous, dataset):
            cells.show_edited(dataset)
            self.grid.viewport().update()
            self._count_rows()
            return
        if dataset.origin != previous.origin:
            self.search.clear()
            cells.sorted_by = None
        if dataset.origin != previous.origin or dataset.notes != previous.notes:
            self._show_notes(len(dataset.notes) <= _NOTES_SHOWN_UNASKED and not self.seen.issuperset(dataset.notes))
        if cells.sorted_by and cells.sorted_by[0] not in dataset.names:
            cells.sorted_by = None
        self._show(None)
        if self.search.text() or cells.sorted_by:
            self._arrange()
        else:
            self._workspace.jobs.cancel(_JOB)

    def choose(self, name: str) -> None:
        self.chosen = name
        for descending, command in self.sorting.items():
            command.setChecked(self.grid.cells.sorted_by == (name, descending))

    def _show_notes(self, shown: bool) -> None:
        notes = self._dataset.notes
        self.notes.warn(notes if shown else (), "info")
        self._notes_link.setText("Hide notes" if shown else f"{counted(len(notes), 'note')} on reading")
        self._notes_link.setVisible(bool(notes))

    def _sort(self, descending: bool) -> None:
        cells, wanted = self.grid.cells, (self.chosen, descending)
        cells.sorted_by = None if cells.sorted_by == wanted else wanted
        self.choose(self.chosen)
        self._arrange()

    def _cycle_sort(self, section: int) -> None:
        self.chosen, order = self._dataset.names[section], self.grid.cells.sorted_by
        self._sort(order is not None and order[0] == self.chosen)

    def _arrange(self) -> None:
        dataset, search = self._dataset, self.search.text().strip()
        by, descending = self.grid.cells.sorted_by or (None, False)
        if not search and by is None:
            self._workspace.jobs.cancel(_JOB)
            if self.grid.cells.order is not None:
                self._show(None)
            return
        title = "Searching" if search else "Sorting"
        job = Job(_JOB, title, lambda progress: shown_rows(dataset, search, by, descending, progress), self._show)
        self._workspace.jobs.start(job)

    def _show(self, order: Integers | None) -> None:
        dataset, across = self._dataset, self.grid.horizontalScrollBar().value()
        self.grid.show_dataset(dataset, order)
        self.grid.horizontalScrollBar().setValue(across)
        self._count_rows()

    def _count_rows(self) -> None:
        dataset = self._dataset
        order = self.grid.cells.order
        found = order is not None and len(order) < dataset.rows
        self.count.setText(f"{self.grid.cells.row_count:,} of {dataset.rows:,} rows" if found else dataset.summary())


def _differ_by_an_edit(one: Dataset, other: Dataset) -> bool:
    """Then the rows stay where they are on view, even if they are sorted by that column."""
    shorter, longer = sorted((recipe_of(one), recipe_of(other)), key=lambda recipe: len(recipe.steps))
    is_edit = bool(longer.steps) and longer.steps[-1].kind == "edit-cell"
    return is_edit and shorter.base is longer.base and shorter.steps == longer.steps[:-1]
