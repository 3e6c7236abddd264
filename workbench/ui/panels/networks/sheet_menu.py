"""The context menu of a sheet, and the commands that fill whole rows."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QPushButton

from workbench.arrays import Floats
from workbench.errors import InputError
from workbench.ui.panels.networks.sheet_model import SheetModel
from workbench.ui.widgets.controls import action, context_menu
from workbench.ui.widgets.editable_table import SheetGrid

Change = Callable[[str, Callable[[Floats], object]], None]
"""Makes one named step of an edit to the sheet's cells."""


class SheetMenu:
    """`finishers` are the buttons for unfinished rows, which the menu repeats while they show."""

    def __init__(self, grid: SheetGrid, model: SheetModel, change: Change, finishers: list[QPushButton]) -> None:
        self._grid = grid
        self._model = model
        self._change = change
        self._finishers = finishers
        self.between = action(grid, "Fill between the first and last rows", self._fill_between, "Ctrl+Shift+D")
        self.down = action(grid, "Fill down from the first row", self._fill_down, "Ctrl+D")
        grid.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        grid.customContextMenuRequested.connect(self._show)

    def _show(self, position: QPoint) -> None:
        grid = self._grid
        rule = self._model.sheet.rule
        menu = context_menu(grid)
        menu.addAction("Copy", grid.copy)
        menu.addAction("Paste", grid.paste)
        if not rule.is_chosen:
            menu.addAction("Clear", grid.delete_selection)
        menu.addAction("Select all", grid.selectAll)
        if rule.is_distribution:
            menu.addSeparator()
            menu.addAction(self.down)
        if rule.is_distribution and not rule.is_chosen:
            menu.addAction(self.between)
            menu.addAction("Make the states equally likely", self._make_even)
        menu.addSeparator()
        for finisher in filter(QPushButton.isVisible, self._finishers):
            menu.addAction(finisher.text(), finisher.click)
        menu.popup(grid.viewport().mapToGlobal(position))

    def _selected(self, cells: Floats, least: int, advice: str) -> Floats:
        """A view of the selected rows."""
        rows = self._grid.block()[0]
        if not self._model.sheet.rule.is_distribution:
            raise InputError("Only rows of probabilities can be filled in this way. Copy and paste these instead.")
        if len(rows) < least:
            raise InputError(advice)
        return cells[rows.start : rows.stop]

    def _fill_between(self) -> None:
        def fill(cells: Floats) -> None:
            rows = self._selected(cells, 3, "Select two typed rows and the rows between them first.")
            if self._model.sheet.rule.unfinished(rows[[0, -1]]).any():
                raise InputError("The first and last selected rows must each sum to 1. Finish them first.")
            rows[1:-1] = np.linspace(rows[0], rows[-1], len(rows))[1:-1].round(14)

        self._change("Fill between rows", fill)

    def _fill_down(self) -> None:
        def fill(cells: Floats) -> None:
            rows = self._selected(cells, 2, "Select a typed row and the rows below it first.")
            rows[1:] = rows[0]

        self._change("Fill down", fill)

    def _make_even(self) -> None:
        self._change("Even out rows", lambda cells: self._selected(cells, 1, "").fill(1 / cells.shape[1]))
