"""Edits a node's sheet like a spreadsheet. What the cells mean is left to the sheet's rule."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QKeyEvent

from workbench.analyses.networks.preview import Preview
from workbench.arrays import Floats
from workbench.engine.networks.structure import normalised
from workbench.errors import InputError
from workbench.models.networks.document import NetworkDocument
from workbench.ui.panels.networks.editing import Editing
from workbench.ui.panels.networks.sheet_menu import SheetMenu
from workbench.ui.panels.networks.sheet_model import BarDelegate, SheetModel
from workbench.ui.widgets.controls import boxed, button, row
from workbench.ui.widgets.editable_table import SheetGrid
from workbench.ui.widgets.grid import pasted_cells

_CHOOSING_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space, Qt.Key.Key_1)


class _Grid(SheetGrid):
    def __init__(self, editor: "SheetEditor", leave: Callable[[], None]) -> None:
        super().__init__(editor.model, "Probability table", editor.paste, editor.clear_cells)
        self._choose = editor.choose
        self._leave = leave
        self.clicked.connect(self._choose)
        self.setItemDelegate(BarDelegate(self))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._leave()
        elif not (event.key() in _CHOOSING_KEYS and self._choose(self.currentIndex())):
            super().keyPressEvent(event)


class SheetEditor:
    def __init__(self, editing: Editing, leave: Callable[[], None]) -> None:
        self._editing = editing
        self._name = ""
        self.model = SheetModel(self._on_typed)
        self.body = _Grid(self, leave)
        self.normalise = button("Normalise", self._normalise, tip="Scales each unfinished row to sum to 1.")
        tip = "Makes each row sum to 1 by changing its empty cells, or else those you did not type over."
        self.fill = button("Fill remainder", self._fill_remainder, tip=tip)
        self.revert = button("Revert", self._revert, tip="Brings back the last complete values of the unfinished rows.")
        self.tools = boxed(row(self.revert, self.fill, self.normalise, spacing=6))
        self.menu = SheetMenu(self.body, self.model, self._change, [self.fill, self.normalise, self.revert])

    @property
    def title(self) -> str:
        return self.model.sheet.title

    def show_node(self, document: NetworkDocument, name: str, preview: Preview | None) -> None:
        self._name = name
        sheet = document.network.sheet(name) if preview is None else preview.sheet(name)
        cells = document.drafts.get(name, sheet.cells) if preview is None else sheet.cells
        if self.model.show(name, sheet, cells, editable=preview is None):
            self.body.fit_columns()
        self.body.viewport().update()
        is_draft = name in document.drafts
        self.revert.setVisible(is_draft)
        for control in (self.fill, self.normalise):
            control.setEnabled(is_draft and preview is None)
            control.setVisible(is_draft and sheet.rule.is_distribution)

    def take_focus(self) -> None:
        self.body.setCurrentIndex(self.model.index(0, self.model.first))
        self.body.setFocus()

    def paste(self) -> None:
        def pasted(rows: Floats) -> None:
            cells = pasted_cells()
            selected_rows, selected_columns = self._selection()
            if len({len(line) for line in cells}) != 1:
                raise InputError(
                    "The clipboard holds no block of numbers. Copy rows of equal length from a spreadsheet."
                )
            top = selected_rows.start
            left = selected_columns.start
            if len(cells[0]) == len(self.model.headings):
                cells = [line[self.model.first :][: rows.shape[1]] for line in cells]
                left = 0
            block = np.array([[self.model.sheet.rule.parsed(text) for text in line] for line in cells])
            area = rows[selected_rows, left : selected_columns.stop]
            if area.size and self.body.selectionModel().hasSelection() and not any(np.mod(area.shape, block.shape)):
                block = np.tile(block, np.floor_divide(area.shape, block.shape))
            target = rows[top : top + len(block), left : left + block.shape[1]]
            if target.shape != block.shape:
                sizes = [" × ".join(map(str, part.shape)) for part in (block, rows[top:, left:])]
                raise InputError(
                    f"A block of {sizes[0]} cells does not fit the {sizes[1]} from here on. Select its top left cell."
                )
            target[...] = block

        self._change(self._step("Paste"), pasted)

    def choose(self, index: QModelIndex) -> bool:
        """Where rows are chosen rather than typed, makes this cell its row's choice; says whether it could be one."""
        column = self.model.among_cells(index.column())
        if column is None or not self.model.sheet.rule.is_chosen:
            return False
        if not self.model.cells[index.row(), column]:
            choice = np.arange(len(self.model.sheet.headings)) == column
            self._change("Choose an outcome", lambda rows: np.copyto(rows[index.row()], choice))
        return True

    def clear_cells(self) -> None:
        self._change(self._step("Clear"), lambda rows: rows[self._selection()].fill(np.nan))

    def _step(self, verb: str) -> str:
        return f"{verb} {'probabilities' if self.model.sheet.rule.is_distribution else 'numbers'}"

    def _selection(self) -> tuple[slice, slice]:
        rows, columns = self.body.block()
        start = max(0, columns.start - self.model.first)
        stop = min(len(self.model.sheet.headings), max(0, columns.stop - self.model.first))
        return slice(rows.start, rows.stop), slice(start, stop)

    def _change(self, step: str, edit: Callable[[Floats], object]) -> None:
        """`edit` changes a copy of the rows in place."""

        def changed(document: NetworkDocument) -> NetworkDocument:
            if not self.model.editable:
                raise InputError("The table is showing a fit in progress. Let it end, or move the replay to its end.")
            rows = document.typed_cells(self._name).copy()
            edit(rows)
            return document.with_cells(self._name, rows)

        self._editing.apply(step, changed)

    def _on_typed(self, row_index: int, column: int, text: str) -> None:
        rule = self.model.sheet.rule

        def typed(rows: Floats) -> None:
            rows[row_index, column] = rule.parsed(text)
            rows[row_index] = rule.after_typing(rows[row_index], column)

        self._change("Edit a probability" if rule.is_distribution else "Edit a number", typed)

    def _normalise(self) -> None:
        unfinished = self.model.unfinished
        self._change(
            "Normalise", lambda rows: np.copyto(rows, normalised(np.nan_to_num(rows)), where=unfinished[:, None])
        )

    def _fill_remainder(self) -> None:
        def filled(rows: Floats) -> None:
            unfinished = np.flatnonzero(self.model.unfinished)
            typed = rows[unfinished]
            takers = np.isnan(typed)
            # Without empty cells, the cells that were not typed over give way; failing that, the selected ones.
            takers |= ~takers.any(axis=1, keepdims=True) & (typed == self.model.sheet.cells[unfinished])
            takers[:, self._selection()[1]] |= ~takers.any(axis=1, keepdims=True)
            remainder = (1 - np.where(takers, 0, typed).sum(axis=1, keepdims=True)).round(14)
            if (stuck := (remainder[:, 0] < 0) | ~takers.any(axis=1)).any():
                raise InputError(
                    f"Row {unfinished[stuck.argmax()] + 1:,} has no remainder to give. Lower a cell, or use Normalise."
                )
            shares = normalised(np.where(takers, np.nan_to_num(typed, nan=1.0) + 1e-300, 0))
            rows[unfinished] = np.where(takers, remainder * shares, typed)

        self._change("Fill the remainder", filled)

    def _revert(self) -> None:
        self._change("Revert rows", lambda rows: np.copyto(rows, self.model.sheet.cells))
