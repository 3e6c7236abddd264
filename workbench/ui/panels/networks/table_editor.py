"""Edits the selected node's table like a spreadsheet."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from workbench.arrays import Floats
from workbench.errors import InputError
from workbench.models.networks.document import NetworkDocument, unfinished_rows
from workbench.models.networks.edits import normalised
from workbench.typed_numbers import typed_number
from workbench.ui.panels.networks.editing import Editing
from workbench.ui.panels.networks.kind_choice import KindChoice
from workbench.ui.panels.networks.table_model import BarDelegate, TableModel
from workbench.ui.widgets.controls import ElidedLabel, boxed, button, column, label, row
from workbench.ui.widgets.editable_table import SheetGrid
from workbench.ui.widgets.grid import pasted_cells

_CHOOSING_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space, Qt.Key.Key_1)


def _probability(text: str) -> float:
    if not text.strip():
        return np.nan
    try:
        value = typed_number(text)
    except ValueError:
        raise InputError(f"“{text[:40]}” is not a number. Type a probability such as 0.25, 25% or 1/4.") from None
    if not 0 <= value < np.inf:
        raise InputError(f"{text} cannot be a probability. Type a number from 0 to 1, or counts to normalise.")
    return value


class _Sheet(SheetGrid):
    def __init__(self, editor: "TableEditor") -> None:
        super().__init__(editor.model, "Probability table", editor.paste, editor.clear_cells)
        self._choose, self._leave = editor.choose_outcome, editor.left.emit
        self.clicked.connect(self._choose)
        self.setItemDelegate(BarDelegate(self))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._leave()
        elif not (event.key() in _CHOOSING_KEYS and self._choose(self.currentIndex())):
            super().keyPressEvent(event)


class TableEditor(QWidget):
    states_requested = Signal()
    left = Signal()
    """Escape was pressed outside a cell's editor."""

    def __init__(self, editing: Editing) -> None:
        super().__init__()
        self._editing = editing
        self.model = TableModel(self._on_typed)
        self.sheet, self.title = _Sheet(self), ElidedLabel(role="strong")
        self.normalise = button("Normalise", self._normalise, tip="Scales each unfinished row to sum to 1.")
        self.fill = button(
            "Fill remainder",
            self._fill_remainder,
            tip="Makes each row sum to 1 by changing its empty cells, or else those you did not type over.",
        )
        self.revert = button("Revert", self._revert, tip="Brings back the last complete values of the unfinished rows.")
        self.states = button("States…", self.states_requested.emit, tip="Adds, renames, reorders and removes states.")
        self.lock = button("Lock", self._toggle_lock, tip="Fitting leaves a locked table as it is.")
        self.lock.setCheckable(True)
        self.kind = KindChoice(editing)
        heading = row(
            self.title, None, self.revert, self.fill, self.normalise, self.kind, self.states, self.lock, spacing=6
        )
        self._content = boxed(column(heading, self.sheet, spacing=6))
        self._hint = label(role="muted", wrap=True)
        self._hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        column(self._content, self._hint, margins=(16, 7, 14, 4), on=self)

    def show_node(self, document: NetworkDocument, name: str | None, preview: Floats | None) -> None:
        """`preview` holds all the network's tables, flat, while a fit is on show."""
        self._content.setVisible(name is not None)
        self._hint.setVisible(name is None)
        if name is None:
            return
        network, node = document.network, document.network[name]
        rows = document.typed_rows(name)
        if preview is not None:
            rows = network.table_in(preview, name).reshape(rows.shape)
        if self.model.show(network, node, rows, preview is None):
            self.sheet.fit_columns()
        self.sheet.viewport().update()
        given = ", ".join(network[parent].label for parent in node.parents)
        self.title.setText(f"P({node.label} | {given})" if given else f"P({node.label})")
        self.kind.show_node(node)
        self.kind.setVisible(name not in document.drafts)
        self.lock.setChecked(node.locked)
        self.revert.setVisible(name in document.drafts)
        for control in (self.fill, self.normalise):
            control.setEnabled(name in document.drafts and preview is None)
            control.setVisible(name in document.drafts)

    def show_hint(self, bars_show: bool) -> None:
        bars = (
            "Click a state's bar to observe it." if bars_show else "Double-click one, or zoom in, to see the beliefs."
        )
        self._hint.setText(f"Select a node to see and edit its probabilities. {bars}")

    def paste(self) -> None:
        def pasted(rows: Floats) -> None:
            cells, (selected_rows, selected_states) = pasted_cells(), self._selection()
            if len({len(line) for line in cells}) != 1:
                raise InputError(
                    "The clipboard holds no block of numbers. Copy rows of equal length from a spreadsheet."
                )
            top, left = selected_rows.start, selected_states.start
            if len(cells[0]) == len(self.model.headings):
                cells, left = [line[self.model.first :][: rows.shape[1]] for line in cells], 0
            block = np.array([[_probability(text) for text in line] for line in cells])
            area = rows[selected_rows, left : selected_states.stop]
            if area.size and self.sheet.selectionModel().hasSelection() and not any(np.mod(area.shape, block.shape)):
                block = np.tile(block, np.floor_divide(area.shape, block.shape))
            target = rows[top : top + len(block), left : left + block.shape[1]]
            if target.shape != block.shape:
                sizes = [" × ".join(map(str, part.shape)) for part in (block, rows[top:, left:])]
                raise InputError(
                    f"A block of {sizes[0]} cells does not fit the {sizes[1]} from here on. Select its top left cell."
                )
            target[...] = block

        self._change("Paste probabilities", pasted)

    def choose_outcome(self, index: QModelIndex) -> bool:
        """In a deterministic node, makes this cell's state the row's outcome; says whether there was such a cell."""
        node, state = self.model.node, self.model.state_of(index.column())
        if node.kind != "deterministic" or state is None:
            return False
        if not node.rows[index.row(), state]:
            self._change(
                "Choose an outcome", lambda rows: np.copyto(rows[index.row()], np.arange(rows.shape[1]) == state)
            )
        return True

    def clear_cells(self) -> None:
        self._change("Clear probabilities", lambda rows: rows[self._selection()].fill(np.nan))

    def _selection(self) -> tuple[slice, slice]:
        rows, columns = self.sheet.block()
        first, states = self.model.first, len(self.model.node.states)
        return slice(rows.start, rows.stop), slice(
            max(0, columns.start - first), min(states, max(0, columns.stop - first))
        )

    def _change(self, step: str, edit: Callable[[Floats], object]) -> None:
        """`edit` changes a copy of the rows in place."""

        def changed(document: NetworkDocument) -> NetworkDocument:
            if not self.model.editable:
                raise InputError("The table is showing a fit in progress. Let it end, or move the replay to its end.")
            rows = document.typed_rows(self.model.node.name).copy()
            edit(rows)
            if self.model.node.kind == "deterministic" and unfinished_rows(rows).any():
                raise InputError(
                    "Each row of a deterministic node has exactly one outcome. Click a state to choose it."
                )
            return document.with_rows(self.model.node.name, rows)

        self._editing.apply(step, changed)

    def _on_typed(self, row_index: int, state: int, text: str) -> None:
        def typed(rows: Floats) -> None:
            line = rows[row_index]
            line[state] = _probability(text)
            # In a noisy node the last state, "off", takes whatever the others leave.
            if self.model.node.kind == "noisy" and state < len(line) - 1 and line[:-1].sum() <= 1:
                line[-1] = round(1 - line[:-1].sum(), 14)

        self._change("Edit a probability", typed)

    def _normalise(self) -> None:
        unfinished = self.model.unfinished
        self._change(
            "Normalise", lambda rows: np.copyto(rows, normalised(np.nan_to_num(rows)), where=unfinished[:, None])
        )

    def _fill_remainder(self) -> None:
        def filled(rows: Floats) -> None:
            unfinished = np.flatnonzero(self.model.unfinished)
            typed, takers = rows[unfinished], np.isnan(rows[unfinished])
            # Without empty cells, the cells that were not typed over give way; failing that, the selected ones.
            takers |= ~takers.any(axis=1, keepdims=True) & (typed == self.model.node.rows[unfinished])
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
        self._change("Revert rows", lambda rows: np.copyto(rows, self.model.node.rows))

    def _toggle_lock(self) -> None:
        node = replace(self.model.node, locked=not self.model.node.locked)
        self._editing.change_network("Lock" if node.locked else "Unlock", lambda network: network.with_nodes([node]))
