"""A small table that the user types and pastes into. Its cells stay text, so a half-finished table can be saved."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractItemDelegate, QLineEdit, QWidget

from workbench import limits
from workbench.analyses.tables.typed_cells import Cells
from workbench.errors import InputError
from workbench.typed_numbers import typed_number
from workbench.ui.widgets.controls import action, column, literal, row, tool_button
from workbench.ui.widgets.grid import ROW_HEIGHT, Grid, GridModel, Index, pasted_cells
from workbench.wording import unused_name

WIDE_SIDEBAR = 420
"""A width for a sidebar that holds such a table."""
_EDIT = int(Qt.ItemDataRole.EditRole)
_MOST_VISIBLE_ROWS = 8


def _is_number(text: str) -> bool:
    try:
        typed_number(text)
    except ValueError:
        return False
    return True


class _Model(GridModel):
    def __init__(self, labels: int, locked: int, on_typed: Callable[[int, int, str], None]) -> None:
        super().__init__()
        self.cells: Cells = ()
        self.labels, self.locked, self._on_typed = labels, locked, on_typed

    def text(self, row: int, column: int) -> str:
        return self.cells[row][column]

    def is_numeric(self, column: int) -> bool:
        return column >= self.labels

    def colour_role(self, row: int, column: int) -> str | None:
        return "bad" if self.is_numeric(column) and not _is_number(self.cells[row][column]) else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return flags if index.column() < self.locked else flags | Qt.ItemFlag.ItemIsEditable

    def data(self, index: Index, role: int = 0) -> Any:
        return self.text(index.row(), index.column()) if role == _EDIT else super().data(index, role)

    def setData(self, index: Index, value: Any, role: int = _EDIT) -> bool:
        self._on_typed(index.row(), index.column(), str(value).strip())
        return True


class SheetGrid(Grid):
    """A grid with a spreadsheet's keys: typing or Enter edits, then Enter moves down and Tab to the next cell."""

    def __init__(self, model: GridModel, name: str, paste: Callable[[], None], clear: Callable[[], None]) -> None:
        super().__init__(model, name)
        self.paste, self.delete_selection = paste, clear
        triggers = Grid.EditTrigger
        self.setEditTriggers(triggers.DoubleClicked | triggers.EditKeyPressed | triggers.AnyKeyPressed)

    def cut(self) -> None:
        self.copy()
        self.delete_selection()

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        hints, model, index = QAbstractItemDelegate.EndEditHint, self.model(), self.currentIndex()
        super().closeEditor(editor, hints.NoHint)
        width = model.columnCount()
        step = {hints.SubmitModelCache: width, hints.EditNextItem: 1, hints.EditPreviousItem: -1}.get(hint, 0)
        place = index.row() * width + index.column()
        while step and 0 <= (place := place + step) < model.rowCount() * width:
            if model.flags(following := model.index(*divmod(place, width))) & Qt.ItemFlag.ItemIsEditable:
                self.setCurrentIndex(following)
                return

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.state() != Grid.State.EditingState:
            self.edit(self.currentIndex())
        else:
            super().keyPressEvent(event)


class EditableTable(QWidget):
    """It changes only through `show_cells`: its owner files each `edited` in the project, which gives undo.

    The first `labels` columns hold names and the rest numbers; the first `locked` cannot be edited. With a `row_noun`,
    rows can be added and removed. With a `column_noun`, so can the columns after the first `fixed`, and renamed.
    """

    edited = Signal(str, object, object)
    """The name of the undo step, the new headings and the new rows."""

    def __init__(
        self, name: str, row_noun: str = "", column_noun: str = "", labels: int = 1, locked: int = 0, fixed: int = 1
    ) -> None:
        super().__init__()
        self._row_noun, self._column_noun, self._fixed = row_noun, column_noun, fixed
        self._model = _Model(labels, locked, self._type)
        self.grid = SheetGrid(self._model, name, self._paste, self._clear)
        self.grid.setShowGrid(True)
        self.grid.setToolTip("Type in a cell to change it, or paste a block from a spreadsheet.")
        self.grid.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.setFocusProxy(self.grid)
        self._heading_editor, self._renamed = QLineEdit(self.grid.horizontalHeader()), 0
        self._heading_editor.hide()
        self._heading_editor.setAccessibleName(f"Name of the {column_noun}")
        self._heading_editor.editingFinished.connect(self._finish_renaming)
        self.grid.horizontalHeader().sectionDoubleClicked.connect(self._rename)
        self.buttons = row(spacing=0)
        if row_noun:
            self._offer(f"Add {row_noun}", self._add_row, "table-row-plus-after")
            self._offer(f"Remove the selected {row_noun}", self._remove_rows, "table-row-remove")
        if column_noun:
            self._offer(f"Add {column_noun}", self._add_column, "table-column-plus-after")
            self._offer(f"Remove the selected {column_noun}", self._remove_columns, "table-column-remove")
            self._offer(f"Rename the selected {column_noun}", lambda: self._rename(self._current_column()), "rename")
        self.buttons.addStretch(1)
        column(self.grid, self.buttons, spacing=2, on=self)

    @property
    def headings(self) -> tuple[str, ...]:
        return tuple(self._model.headings)

    @property
    def cells(self) -> Cells:
        return self._model.cells

    def show_cells(self, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        model, cells = self._model, tuple(map(tuple, rows))
        if (tuple(headings), cells) == (self.headings, self.cells):
            return
        reshaped = (len(headings), len(cells)) != (len(model.headings), model.row_count)
        if reshaped:
            model.beginResetModel()
        model.headings, model.cells, model.row_count = tuple(headings), cells, len(cells)
        if reshaped:
            model.endResetModel()
        self.grid.setFixedHeight(ROW_HEIGHT * (1 + min(len(cells), _MOST_VISIBLE_ROWS)) + 13)
        self.grid.fit_columns()
        self.grid.horizontalHeader().viewport().update()
        self.grid.viewport().update()

    def _offer(self, text: str, on_trigger: Callable[[], None], icon_name: str) -> None:
        made = tool_button(action(self.grid, literal(text), on_trigger, icon_name=icon_name))
        if text.startswith("Add"):
            made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.buttons.addWidget(made)

    def _draft(self) -> list[list[str]]:
        return [list(line) for line in self.cells]

    def _emit(self, step: str, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        if (changed := (tuple(headings), tuple(map(tuple, rows)))) != (self.headings, self.cells):
            self.edited.emit(step, *changed)

    def _go_to(self, row_index: int, column_index: int) -> None:
        self.grid.setFocus()
        self.grid.setCurrentIndex(self._model.index(row_index, column_index))

    def _selection(self) -> tuple[range, range]:
        """Without a selection, the last cell."""
        rows, columns = self.grid.block()
        return (rows, columns) if self.grid.selectionModel().hasSelection() else (rows[-1:], columns[-1:])

    def _current_column(self) -> int:
        return max(self._fixed, self._selection()[1].start)

    def _type(self, row_index: int, column_index: int, text: str) -> None:
        rows = self._draft()
        rows[row_index][column_index] = text
        self._emit("Edit a cell", self.headings, rows)

    def _clear(self) -> None:
        rows, (chosen_rows, chosen_columns) = self._draft(), self._selection()
        for index in chosen_rows:
            for place in chosen_columns:
                if place >= self._model.locked:
                    rows[index][place] = ""
        self._emit("Clear cells", self.headings, rows)

    def _paste(self) -> None:
        """Grows to fit where it may. A block with headings, pasted at the top left, replaces the whole table."""
        block = [[cell.strip() for cell in line] for line in pasted_cells()]
        if not block:
            return
        width, (chosen_rows, chosen_columns) = max(map(len, block)), self.grid.block()
        limits.TYPED_CELLS.check(len(block) * width, "The pasted block", "Paste less, or open it as a dataset.")
        headings, rows, top, left = list(self.headings), self._draft(), chosen_rows.start, chosen_columns.start
        numbers = block[0][self._model.labels : max(self._model.labels + 1, self._fixed)]
        if (top, left) == (0, 0) and len(block) > 1 and any(numbers) and not any(map(_is_number, numbers)):
            given, *block = block
            if self._column_noun:
                headings[self._fixed :] = given[self._fixed :]
            rows = [] if self._row_noun else rows
        elif (len(block), width) == (1, 1) and self.grid.selectionModel().hasSelection():
            block, width = [block[0] * len(chosen_columns)] * len(chosen_rows), len(chosen_columns)
        while self._column_noun and len(headings) < left + width:
            headings.append(unused_name(self._column_noun, headings))
        if self._row_noun:
            rows += [[] for _ in range(top + len(block) - len(rows))]
        if top + len(block) > len(rows) or left + width > len(headings):
            room = f"{len(rows) - top:,} × {len(headings) - left:,}" if not self._row_noun else len(headings) - left
            unit = "columns" if self._row_noun else "cells"
            raise InputError(f"A block of {len(block):,} × {width:,} does not fit the {room} {unit} from here on.")
        rows = [(line + [""] * len(headings))[: len(headings)] for line in rows]
        skipped = max(0, self._model.locked - left)
        for line, pasted in zip(rows[top:], block, strict=False):
            line[left + skipped : left + max(skipped, len(pasted))] = pasted[skipped:]
        self._emit("Paste cells", headings, rows)

    def _add_row(self) -> None:
        name = unused_name(self._row_noun, (line[0] for line in self.cells)) if self._model.labels else ""
        self._emit(f"Add {self._row_noun}", self.headings, [*self.cells, (name, *[""] * (len(self.headings) - 1))])
        self._go_to(len(self.cells) - 1, self._model.locked)

    def _remove_rows(self) -> None:
        chosen = self._selection()[0]
        kept = [line for index, line in enumerate(self.cells) if index not in chosen]
        self._emit(f"Remove {self._row_noun}", self.headings, kept or [[""] * len(self.headings)])

    def _add_column(self) -> None:
        headings = (*self.headings, unused_name(self._column_noun, self.headings))
        self._emit(f"Add {self._column_noun}", headings, [(*line, "") for line in self.cells])
        self._go_to(0, len(self.headings) - 1)
        self._rename(len(self.headings) - 1)

    def _remove_columns(self) -> None:
        chosen = self._selection()[1]
        if chosen.stop <= self._fixed:
            raise InputError(f"Select a cell of the {self._column_noun} to remove first.")
        kept = [index for index in range(len(self.headings)) if index < self._fixed or index not in chosen]
        headings, *rows = ([line[index] for index in kept] for line in (self.headings, *self.cells))
        self._emit(f"Remove {self._column_noun}", headings, rows)

    def _rename(self, index: int) -> None:
        if self._column_noun and self._fixed <= index < len(self.headings):
            header, editor, self._renamed = self.grid.horizontalHeader(), self._heading_editor, index
            editor.setGeometry(QRect(header.sectionViewportPosition(index), 0, header.sectionSize(index), ROW_HEIGHT))
            editor.setText(self.headings[index])
            editor.selectAll()
            editor.show()
            editor.setFocus()

    def _finish_renaming(self) -> None:
        editor, headings = self._heading_editor, list(self.headings)
        if editor.isVisible():
            if editor.hasFocus():
                self.grid.setFocus()
            editor.hide()
            if (name := editor.text().strip()) and self._renamed < len(headings):
                headings[self._renamed] = name
                self._emit(f"Rename {self._column_noun}", headings, self.cells)
