"""A sheet as the rows of a grid: its labels, its cells, and the cases behind them."""

import math
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from workbench.arrays import Flags, Floats
from workbench.models.networks.sheet import Sheet
from workbench.models.result import Cell
from workbench.ui.theme import colour
from workbench.ui.widgets.grid import GridModel, Index

_EDIT = int(Qt.ItemDataRole.EditRole)


class SheetModel(GridModel):
    """It has no rows until a sheet is shown. `cells` are the sheet's, as typed, and begin in the column `first`.

    `on_typed` is given the row, the column among the cells, and the text.
    """

    sheet: Sheet
    cells: Floats
    unfinished: Flags

    def __init__(self, on_typed: Callable[[int, int, str], None]) -> None:
        super().__init__()
        self._on_typed = on_typed
        self.first = 0
        self.editable = False
        self._layout: object = None

    def show(self, name: str, sheet: Sheet, cells: Floats, editable: bool) -> bool:
        """Says whether the rows or columns are other ones than before."""
        # Typing can change a row's label, and a reset would then destroy the cell's editor while it is at work.
        layout = (name, sheet.labels.headings, len(cells), sheet.headings, sheet.is_counted)
        is_new = layout != self._layout
        is_relabelled = is_new or sheet.labels != self.sheet.labels
        if is_new:
            self.beginResetModel()
        self._layout = layout
        self.sheet = sheet
        self.cells = cells
        self.editable = editable
        self.first = len(sheet.labels.headings)
        self.row_count = len(cells)
        self.unfinished = sheet.rule.unfinished(cells)
        self.headings = (*sheet.labels.headings, *sheet.headings, *(["Cases behind it"] if sheet.is_counted else []))
        if is_new:
            self.endResetModel()
        return is_relabelled

    @property
    def _cases_column(self) -> int:
        return self.first + len(self.sheet.headings)

    def among_cells(self, column: int) -> int | None:
        return column - self.first if self.first <= column < self._cases_column else None

    def exact(self, row: int, column: int) -> Cell:
        if column < self.first:
            return self.sheet.labels.text(row, column)
        if column < self._cases_column:
            return float(self.cells[row, column - self.first])
        return math.nan if self.sheet.cases is None else float(self.sheet.cases.flat[row])

    def text(self, row: int, column: int) -> str:
        cell = self.exact(row, column)
        if not isinstance(cell, float):
            return str(cell)
        if column < self._cases_column:
            return self.sheet.rule.shown(cell)
        if self.unfinished[row]:
            return f"⚠ {self.sheet.rule.fault(self.cells[row])}"
        return "–" if math.isnan(cell) else f"{cell:,.1f}"

    def tip(self, row: int, column: int) -> str:
        if column == self._cases_column:
            seen = self.sheet.seen
            whole = "" if seen is None else f" With no gap in this node or its parents: {seen.flat[row]:,.1f}."
            return f"How many cases the last fit had for this row. Incomplete cases count in part.{whole}"
        return str(self.exact(row, column))

    def is_numeric(self, column: int) -> bool:
        return column >= self.first

    def colour_role(self, row: int, column: int) -> str | None:
        if column >= self.first and self.unfinished[row]:
            return "bad"
        if self.sheet.rule.is_chosen and column >= self.first:
            return "accent" if self.exact(row, column) else "faint"
        return "muted" if column == self._cases_column else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        is_typed = self.editable and not self.sheet.rule.is_chosen and self.among_cells(index.column()) is not None
        return flags | Qt.ItemFlag.ItemIsEditable if is_typed else flags

    def data(self, index: Index, role: int = 0) -> Any:
        if role == _EDIT:
            return str(self.exact(index.row(), index.column())).removeprefix("nan")
        return super().data(index, role)

    def setData(self, index: Index, value: Any, role: int = _EDIT) -> bool:
        if value != self.data(index, _EDIT):
            self._on_typed(index.row(), index.column() - self.first, str(value))
        return True


class BarDelegate(QStyledItemDelegate):
    """Lays a bar as long as the probability over its cell."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        model = index.model()
        if not (isinstance(model, SheetModel) and model.sheet.rule.is_distribution):
            return
        column = model.among_cells(index.column())
        if column is not None and (probability := model.cells[index.row(), column]) > 0:
            bar = QRectF(option.rect).adjusted(8, 4, -2, -5)
            bar.setWidth(bar.width() * min(1.0, probability))
            painter.fillRect(bar, colour("accent", 0.15))
