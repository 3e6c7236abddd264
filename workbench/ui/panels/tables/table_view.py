"""A dataset's cells, under a header that gives each column's kind, missing count and shape."""

from functools import lru_cache
from typing import Any

from PySide6.QtCore import QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractItemDelegate, QHeaderView, QWidget

from workbench.analyses.tables.profile import thumbnail
from workbench.arrays import Integers
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.fills import is_wholly_modelled
from workbench.ui.theme import colour, font, icon
from workbench.ui.widgets.column_list import column_facts
from workbench.ui.widgets.grid import LEFT, RIGHT, ROW_HEIGHT, Grid, GridHeader, GridModel, Index
from workbench.wording import number

_NARROWEST, _USUAL_WIDTH, _WIDEST = 88, 136, 280
_MOST_FITTED_COLUMNS, _FITTED_ROWS = 24, 6
_PADDING = 9
_BAR_HEIGHT = 22
_ELIDE = Qt.TextElideMode.ElideRight


class DatasetModel(GridModel):
    """`order` lists the rows on view, if they are sorted or searched. `sorted_by` is (column, descending)."""

    typed_over = Signal(int, str, str)
    """The row in the dataset, the column's name, and the text."""

    def __init__(self) -> None:
        super().__init__()
        self.is_editable = False
        self.sorted_by: tuple[str, bool] | None = None
        self.show(Dataset("", ()), None)

    def show(self, dataset: Dataset, order: Integers | None) -> None:
        self.beginResetModel()
        self.order = order
        self.headings = dataset.names
        self.row_count = dataset.rows if order is None else len(order)
        self._take(dataset)
        self.endResetModel()

    def show_edited(self, dataset: Dataset) -> None:
        """Other values in the same rows and columns. The selection, the scrolling and an open editor all stay."""
        self._take(dataset)
        self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, len(self.headings) - 1)

    def _take(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self._cell = lru_cache(4096)(lambda row, column: dataset.columns[column].cell(self.source_row(row)))
        self.thumbnail = lru_cache(256)(lambda column: thumbnail(dataset.columns[column]).tolist())

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsEditable if self.is_editable else flags

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.EditRole:
            return self._cell(index.row(), index.column()) or ""
        return super().data(index, role)

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        if value != self.data(index, Qt.ItemDataRole.EditRole):
            self.typed_over.emit(self.source_row(index.row()), self.headings[index.column()], value)
        return True

    def tip(self, row: int, column: int) -> str:
        """Says what a cell was read from, and whether a model filled it in."""
        source = self.dataset.columns[column]
        text = self.text(row, column)
        typed = None if source.typed is None else source.typed[self.source_row(row)].as_py()
        if self._is_filled(row, column):
            return f"{text}, filled in by a model"
        return f"{text}, read from “{typed.strip()[:60]}”" if typed and typed.strip()[:500] != text else text

    def _is_filled(self, row: int, column: int) -> bool:
        filled = self.dataset.columns[column].filled
        return filled is not None and bool(filled[self.source_row(row)])

    def source_row(self, row: int) -> int:
        return row if self.order is None else int(self.order[row])

    def text(self, row: int, column: int) -> str:
        cell = self._cell(row, column)
        if cell is None:
            return "missing"
        source = self.dataset.columns[column]
        # A model's own figures have more digits than mean anything. Copying and exporting keep them.
        if self.is_numeric(column) and source.limits is None and is_wholly_modelled(source):
            return number(float(source.stored[self.source_row(row)]))
        return cell[:500]

    def exact(self, row: int, column: int) -> str | None:
        return self._cell(row, column)

    def is_numeric(self, column: int) -> bool:
        return self.dataset.columns[column].kind == "number"

    def colour_role(self, row: int, column: int) -> str | None:
        return "faint" if self._cell(row, column) is None else "accent" if self._is_filled(row, column) else None


class _Header(GridHeader):
    def __init__(self, model: DatasetModel) -> None:
        super().__init__(model, 52 + _BAR_HEIGHT)
        self._cells = model

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        super().paintSection(painter, rect, section)
        column, is_numeric = self._cells.dataset.columns[section], self._cells.is_numeric(section)
        painter.setFont(font(11))
        painter.setPen(colour("muted"))
        line = QRect(rect.x() + 9, rect.y() + 24, rect.width() - 18, 16)
        facts = painter.fontMetrics().elidedText(column_facts(column), _ELIDE, line.width())
        painter.drawText(line, RIGHT if is_numeric else LEFT, facts)
        heights, base, tint = self._cells.thumbnail(section), rect.bottom() - 6, colour("accent", 0.65)
        step = min(18.0, (line.width() - 16) / max(1, len(heights)))
        left = line.right() + 2 - step * len(heights) if is_numeric else line.left()
        for place, height in enumerate(heights):
            pixels = max(1.0, height * _BAR_HEIGHT) if height else 0
            painter.fillRect(QRectF(left + place * step, base - pixels, step - 1, pixels), tint)
        if (order := self._cells.sorted_by) and order[0] == column.name:
            corner = QRect(line.left() if is_numeric else line.right() - 14, base - 14, 14, 14)
            icon("arrow-down" if order[1] else "arrow-up").paint(painter, corner)


class _RowNumbers(QHeaderView):
    """The stock header measures two thousand rows to find its width."""

    def __init__(self, model: DatasetModel) -> None:
        super().__init__(Qt.Orientation.Vertical)
        self._cells = model
        self.setDefaultSectionSize(ROW_HEIGHT)
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setSectionsClickable(True)

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance(f"{self._cells.dataset.rows:,}") + 24, 0)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        painter.fillRect(rect, colour("window"))
        painter.setFont(font(12))
        painter.setPen(colour("muted"))
        painter.drawText(rect.adjusted(0, 0, -_PADDING, 0), RIGHT, f"{self._cells.source_row(section) + 1:,}")


class DatasetView(Grid):
    def __init__(self) -> None:
        self.cells = DatasetModel()
        super().__init__(self.cells, "Cells", _Header(self.cells))
        self.horizontalHeader().setDefaultSectionSize(_USUAL_WIDTH)
        self.setVerticalHeader(_RowNumbers(self.cells))
        self.verticalHeader().show()
        self._resized: set[int] = set()
        self.horizontalHeader().sectionResized.connect(lambda index, *_: self._resized.add(index))

    def allow_typing(self) -> None:
        self.cells.is_editable = True
        triggers = Grid.EditTrigger
        self.setEditTriggers(triggers.DoubleClicked | triggers.EditKeyPressed | triggers.AnyKeyPressed)

    def edit_current(self) -> None:
        if not self.currentIndex().isValid():
            self.setCurrentIndex(self.cells.index(0, 0))
        self.setFocus()
        self.edit(self.currentIndex())

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        """Enter goes down a row, as in a spreadsheet."""
        super().closeEditor(editor, hint)
        if hint == QAbstractItemDelegate.EndEditHint.SubmitModelCache:
            self.setCurrentIndex(self.moveCursor(Grid.CursorAction.MoveDown, Qt.KeyboardModifier.NoModifier))

    def show_dataset(self, dataset: Dataset, order: Integers | None = None) -> None:
        """Columns keep their widths through the versions of a table."""
        shown, resized = self.cells.dataset, [index for index in self._resized if index < len(self.cells.headings)]
        kept = {shown.names[index]: self.columnWidth(index) for index in resized if dataset.origin == shown.origin}
        for index in resized:
            self.setColumnWidth(index, _USUAL_WIDTH)
        self._resized.clear()
        self.cells.show(dataset, order)
        for index, name in enumerate(dataset.names):
            if name in kept or index < _MOST_FITTED_COLUMNS:
                self.setColumnWidth(index, kept.get(name) or self._fitting(index))
        self.updateGeometries()

    def _fitting(self, index: int) -> int:
        column, rows = self.cells.dataset.columns[index], range(min(_FITTED_ROWS, self.cells.row_count))
        cells = [column.name[:20] + " ", *column.states[:_FITTED_ROWS], *(self.cells.text(row, index) for row in rows)]
        facts = QFontMetrics(font(11)).horizontalAdvance(column_facts(column))
        needed = max(facts, *map(self.fontMetrics().horizontalAdvance, cells))
        return min(_WIDEST, max(_NARROWEST, needed + 3 * _PADDING))

    def paintEvent(self, event: QPaintEvent) -> None:
        """The stock painting asks Python seven questions about each cell, which is too slow on a large screen."""
        cells, area, metrics = self.cells, event.rect(), self.fontMetrics()
        rows = _in_view(self.rowAt(area.top()), self.rowAt(area.bottom()), cells.row_count)
        columns = _in_view(self.columnAt(area.left()), self.columnAt(area.right()), len(cells.headings))
        tops = [self.rowViewportPosition(row) for row in rows]
        pens = {role: colour(role or "text") for role in ("faint", "accent", None)}
        with QPainter(self.viewport()) as painter:
            if self.selectionModel().hasSelection():
                painter.fillRect(self._area_of(*self.block()), colour("accent_soft"))
            right, border = self.horizontalHeader().length() - self.horizontalOffset(), colour("border")
            for top in tops:
                painter.fillRect(0, top + ROW_HEIGHT - 1, right, 1, border)
            for column in columns:
                left, room = self.columnViewportPosition(column) + _PADDING, self.columnWidth(column) - 2 * _PADDING
                side = int(RIGHT if cells.is_numeric(column) else LEFT) | int(Qt.TextFlag.TextSingleLine)
                for row, top in zip(rows, tops, strict=True):
                    painter.setPen(pens[cells.colour_role(row, column)])
                    text = metrics.elidedText(cells.text(row, column), _ELIDE, room)
                    painter.drawText(left, top, room, ROW_HEIGHT - 1, side, text)
            if self.hasFocus() and self.currentIndex().isValid():
                painter.setPen(colour("accent"))
                painter.drawRect(self.visualRect(self.currentIndex()).adjusted(0, 0, -1, -1))

    def _area_of(self, rows: range, columns: range) -> QRect:
        first, last = (self.visualRect(self.cells.index(rows[end], columns[end])) for end in (0, -1))
        return first.united(last)

    def show_column(self, index: int) -> None:
        self.scrollTo(self.cells.index(max(0, self.rowAt(0)), index))


def _in_view(first: int, last: int, count: int) -> range:
    """Qt gives -1 for a place past the end."""
    return range(0) if first < 0 else range(first, count if last < 0 else last + 1)
