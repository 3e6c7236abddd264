"""A dataset's columns as a list from which they can be dragged."""

from collections.abc import Collection, Sequence
from typing import Any

from PySide6.QtCore import QAbstractListModel, QMimeData, QModelIndex, Qt
from PySide6.QtWidgets import QListView

from workbench.analyses.tables.profile import kind_in_words
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.ui.theme import colour, icon
from workbench.ui.widgets.controls import as_tooltip
from workbench.ui.widgets.dragging import COLUMNS_TYPE, dragged_columns
from workbench.ui.widgets.grid import NO_INDEX, Index
from workbench.wording import counted

KIND_ICONS = {"category": "shape-outline", "number": "numeric", "date": "calendar-outline", "text": "text"}


def column_facts(column: Column) -> str:
    kind = counted(len(column.states), "state") if column.kind == "category" else kind_in_words(column)
    return f"{kind}, {column.missing:,} missing" if column.missing else kind


class _Columns(QAbstractListModel):
    dataset_id = ""
    columns: Sequence[Column] = ()
    used: Collection[str] = ()

    def rowCount(self, parent: Index = NO_INDEX) -> int:
        return len(self.columns)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        column = self.columns[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return column.name
        if role == Qt.ItemDataRole.DecorationRole:
            return icon("check" if column.name in self.used else KIND_ICONS[column.kind], "muted")
        if role == Qt.ItemDataRole.ForegroundRole and column.name in self.used:
            return colour("muted")
        return as_tooltip(f"{column.name}\n{column_facts(column)}") if role == Qt.ItemDataRole.ToolTipRole else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsDragEnabled

    def mimeTypes(self) -> list[str]:
        return [COLUMNS_TYPE]

    def mimeData(self, indexes: Sequence[QModelIndex]) -> QMimeData:
        rows = sorted(index.row() for index in indexes)
        return dragged_columns(self.dataset_id, [self.columns[row].name for row in rows])


class ColumnList(QListView):
    def __init__(self) -> None:
        super().__init__(uniformItemSizes=True)
        self._columns = _Columns(self)
        self.setModel(self._columns)
        self.setAccessibleName("Columns")
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setDragDropMode(QListView.DragDropMode.DragOnly)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def show_dataset(self, dataset_id: str, dataset: Dataset, used: Collection[str] = ()) -> None:
        """Columns in `used` are ticked off."""
        self._columns.dataset_id, self._columns.used = dataset_id, used
        if dataset.columns is not self._columns.columns:
            self._columns.beginResetModel()
            self._columns.columns = dataset.columns
            self._columns.endResetModel()
        self.viewport().update()

    def selected_names(self) -> list[str]:
        return [self._columns.columns[row].name for row in sorted(index.row() for index in self.selectedIndexes())]
