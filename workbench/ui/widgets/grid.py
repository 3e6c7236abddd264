"""The table view that every panel uses. Its cost depends on what is visible, never on the number of rows."""

import csv
import html
import io
import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QMimeData, QModelIndex, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QFontMetrics, QGuiApplication, QPainter, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from workbench.errors import InputError
from workbench.models.result import Cell
from workbench.ui.theme import colour, font
from workbench.ui.widgets.controls import as_tooltip
from workbench.wording import listed

Index = QModelIndex | QPersistentModelIndex
NO_INDEX = QModelIndex()
ROW_HEIGHT = 28
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_SECOND_LINE, _WIDEST_COLUMN, _PADDING = 12, 420, 20
_LEAST_SQUEEZED_COLUMN = 140
_MOST_COPIED_CELLS = 1_000_000
_FORMULA = re.compile(r"\s*([=@]|[+-](?![\d.,eE+-]*$))")
# Looking a Qt enum up is slow, and `data` runs thousands of times a frame.
_TEXT, _ALIGNMENT, _COLOUR, _FONT, _TIP = (
    int(getattr(Qt.ItemDataRole, f"{name}Role"))
    for name in ("Display", "TextAlignment", "Foreground", "Font", "ToolTip")
)


class GridModel(QAbstractTableModel):
    """Subclasses set `row_count` and `headings` between `beginResetModel` and `endResetModel`, and give `text`."""

    row_count = 0
    headings: Sequence[str] = ()

    def text(self, row: int, column: int) -> str:
        raise NotImplementedError

    def exact(self, row: int, column: int) -> Cell:
        """What is copied: the cell at full precision."""
        return self.text(row, column)

    def is_numeric(self, column: int) -> bool:
        return False

    def colour_role(self, row: int, column: int) -> str | None:
        return None

    def is_bold(self, row: int) -> bool:
        return False

    def tip(self, row: int, column: int) -> str:
        return self.text(row, column)

    def rowCount(self, parent: Index = NO_INDEX) -> int:
        return self.row_count

    def columnCount(self, parent: Index = NO_INDEX) -> int:
        return len(self.headings)

    def data(self, index: Index, role: int = _TEXT) -> Any:
        if role == _TEXT:
            return self.text(index.row(), index.column())
        if role == _ALIGNMENT:
            return RIGHT if self.is_numeric(index.column()) else LEFT
        if role == _COLOUR:
            name = self.colour_role(index.row(), index.column())
            return name and colour(name)
        if role == _FONT:
            return font(bold=True) if self.is_bold(index.row()) else None
        return as_tooltip(self.tip(index.row(), index.column())) if role == _TIP else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _TEXT) -> Any:
        if role not in (_TEXT, _TIP):
            return None
        if orientation == Qt.Orientation.Vertical:
            return f"{section + 1:,}" if role == _TEXT else None
        heading = self.headings[section] if section < len(self.headings) else ""
        return heading if role == _TEXT else as_tooltip(heading)


class GridHeader(QHeaderView):
    """Paints itself, because the stock header visits every row to see whether a column is selected."""

    def __init__(self, model: GridModel, height: int = ROW_HEIGHT) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._model, self._height, self.wraps = model, height, False
        self.setSectionsClickable(True)
        self.setMinimumSectionSize(36)

    def sizeHint(self) -> QSize:
        return QSize(0, self._height + _SECOND_LINE * self.wraps)

    def set_wrapping(self, wraps: bool) -> None:
        """Gives the headings two lines."""
        if wraps != self.wraps:
            self.wraps = wraps
            self.geometriesChanged.emit()

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        painter.fillRect(rect, colour("window"))
        painter.setFont(font(12, bold=True))
        painter.setPen(colour("muted"))
        line = QRect(rect.x() + 9, rect.y(), rect.width() - 18, ROW_HEIGHT + _SECOND_LINE * self.wraps)
        metrics, heading = painter.fontMetrics(), self._model.headings[section]
        wraps = self.wraps and metrics.horizontalAdvance(heading) > line.width()
        parts = _two_lines(heading, metrics) if wraps else (heading,)
        shown = "\n".join(metrics.elidedText(part, Qt.TextElideMode.ElideRight, line.width()) for part in parts)
        painter.drawText(line, RIGHT if self._model.is_numeric(section) else LEFT, shown)


def _two_lines(heading: str, metrics: QFontMetrics) -> tuple[str, ...]:
    """Broken at the space that leaves it narrowest."""
    breaks = [(heading[: space.start()], heading[space.end() :]) for space in re.finditer(" ", heading[:200])]
    return min([(heading,), *breaks], key=lambda parts: max(map(metrics.horizontalAdvance, parts)))


def _squeezed(widths: list[int], room: int) -> list[int]:
    """With the widest cut short, if that brings every column into view."""
    cuts = ([min(width, most) for width in widths] for most in range(max(widths), _LEAST_SQUEEZED_COLUMN, -4))
    return next((cut for cut in cuts if sum(cut) <= room), widths)


class Grid(QTableView):
    squeezes_text = False

    def __init__(self, model: GridModel, name: str, header: GridHeader | None = None) -> None:
        super().__init__()
        self._model = model
        self._header, self._may_wrap = header or GridHeader(model), header is None
        self.setHorizontalHeader(self._header)
        self.setModel(model)
        model.setParent(self)
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.ContiguousSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        rows = self.verticalHeader()
        rows.setDefaultSectionSize(ROW_HEIGHT)
        rows.setDefaultAlignment(RIGHT)
        rows.setHighlightSections(False)
        rows.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        rows.hide()
        self._natural_widths: list[int] = []
        self._tight_widths: list[int] = []

    def block(self) -> tuple[range, range]:
        """The selected rows and columns; the whole table if nothing is selected."""
        selection = self.selectionModel().selection()
        parts = [selection.at(index) for index in range(selection.count())]
        if not parts:
            return range(self._model.row_count), range(len(self._model.headings))
        return (
            range(min(part.top() for part in parts), max(part.bottom() for part in parts) + 1),
            range(min(part.left() for part in parts), max(part.right() for part in parts) + 1),
        )

    def copy(self) -> None:
        rows, columns = self.block()
        if len(rows) * len(columns) > _MOST_COPIED_CELLS:
            raise InputError(f"That is over {_MOST_COPIED_CELLS:,} cells, too many for the clipboard. Use Export.")
        copy_cells([[self._model.exact(row, column) for column in columns] for row in rows])

    def fit_columns(self, sample_rows: int = 40) -> None:
        """Sizes the columns by their first rows, and shares out spare room. Headings wrap if that saves scrolling."""
        plain, bold, small = (QFontMetrics(face) for face in (font(), font(bold=True), font(12, bold=True)))
        model, self._natural_widths, self._tight_widths = self._model, [], []
        rows = [(row, bold if model.is_bold(row) else plain) for row in range(min(sample_rows, model.row_count))]
        for column, heading in enumerate(model.headings):
            cells = max((metrics.horizontalAdvance(model.text(row, column)) for row, metrics in rows), default=0)
            lines = _two_lines(heading, small) if self._may_wrap else (heading,)
            for widths, parts in ((self._natural_widths, (heading,)), (self._tight_widths, lines)):
                width = _PADDING + min(_WIDEST_COLUMN, max(cells, *map(small.horizontalAdvance, parts)))
                widths.append(max(width, self._header.minimumSectionSize()))
        self.setAccessibleName(self.accessibleName() or listed(model.headings, 4))
        self._share_width()

    def _share_width(self) -> None:
        room = self.viewport().width()
        # Wrapping can itself bring a scroll bar, which must not undo it.
        leeway = self.verticalScrollBar().sizeHint().width() * self._header.wraps
        wraps = sum(self._tight_widths) - leeway <= room < sum(self._natural_widths)
        self._header.set_wrapping(wraps)
        widths = self._tight_widths if wraps else self._natural_widths
        if self.squeezes_text and sum(widths) > room:
            widths = _squeezed(widths, room)
        spare = max(0, room - sum(widths))
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width + spare // len(widths))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()


def copy_cells(rows: Iterable[Sequence[Cell]], above: Sequence[str] = ()) -> None:
    """Puts a block on the clipboard as TSV and HTML, below any sentences given in `above`."""
    cells = [[_as_pasted(cell) for cell in row] for row in rows]
    plain = io.StringIO()
    csv.writer(plain, "excel-tab", lineterminator="\n").writerows(cells)
    table = "".join(f"<tr>{''.join(f'<td>{html.escape(cell)}</td>' for cell in row)}</tr>" for row in cells)
    content = QMimeData()
    content.setText("".join(f"{line}\n" for line in above) + plain.getvalue())
    content.setHtml("".join(f"<p>{html.escape(line)}</p>" for line in above) + f"<table>{table}</table>")
    QGuiApplication.clipboard().setMimeData(content)


def _as_pasted(cell: Cell) -> str:
    """Text that a spreadsheet would run as a formula gets the apostrophe that keeps it text."""
    if isinstance(cell, str):
        return f"'{cell}" if _FORMULA.match(cell) else cell
    return "" if cell is None or math.isnan(cell) else str(cell)


def pasted_cells() -> list[list[str]]:
    """The clipboard as rows of cells, less any empty rows."""
    text = QGuiApplication.clipboard().text()
    return [row for row in csv.reader(io.StringIO(text, newline=""), "excel-tab") if any(map(str.strip, row))]
