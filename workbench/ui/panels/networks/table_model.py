"""One node's probability table as rows of a grid: its parents' states, its probabilities, and the cases behind them."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from workbench.arrays import Floats
from workbench.models.networks.document import unfinished_rows
from workbench.models.networks.network import Network, Node
from workbench.models.result import Cell
from workbench.ui.theme import colour
from workbench.ui.widgets.grid import GridModel, Index
from workbench.wording import number

_EDIT = int(Qt.ItemDataRole.EditRole)


class TableModel(GridModel):
    """`first` is the column of the first state. `on_typed` is given the row, the state and the text."""

    def __init__(self, on_typed: Callable[[int, int, str], None]) -> None:
        super().__init__()
        self._on_typed = on_typed
        self.node = Node.uniform("none", ["none"])
        self.rows: Floats = self.node.rows
        self.unfinished = np.zeros(0, dtype=np.bool_)
        self.first, self.editable = 0, False
        self._layout: object = None
        self._causes: list[tuple[str, str] | None] = []
        self._parent_states: list[tuple[str, ...]] = []

    def show(self, network: Network, node: Node, rows: Floats, editable: bool) -> bool:
        """Says whether the rows or columns are other ones than before."""
        parent_states = [network[parent].states for parent in node.parents]
        layout = (node.name, node.states, node.parents, parent_states, node.kind)
        if is_new := layout != self._layout:
            self.beginResetModel()
        self._layout, self._parent_states, self.node, self.rows, self.editable = (
            layout,
            parent_states,
            node,
            rows,
            editable,
        )
        causes = network.noisy_rows(node.name) if node.kind == "noisy" else []
        self._causes = [cause and (network[cause[0]].label, cause[1]) for cause in causes]
        given = ("Cause, acting alone", "In state") if causes else [network[name].label for name in node.parents]
        self.first, self.row_count, self.unfinished = len(given), len(rows), unfinished_rows(rows)
        self.headings = (*given, *node.states, *["Cases behind it"] * (node.kind != "deterministic"))
        if is_new:
            self.endResetModel()
        return is_new

    @property
    def _cases_column(self) -> int:
        return self.first + len(self.node.states)

    def state_of(self, column: int) -> int | None:
        return column - self.first if 0 <= column - self.first < len(self.node.states) else None

    def exact(self, row: int, column: int) -> Cell:
        if column < self.first and self._causes:
            return (self._causes[row] or ("Leak: all other causes", ""))[column]
        if column < self.first:
            states = self._parent_states[column]
            return states[row // math.prod(self.node.table.shape[column + 1 : -1]) % len(states)]
        if (state := self.state_of(column)) is not None:
            return float(self.rows[row, state])
        return math.nan if self.node.cases is None else float(self.node.cases.flat[row])

    def text(self, row: int, column: int) -> str:
        cell = self.exact(row, column)
        if not isinstance(cell, float):
            return str(cell)
        if self.state_of(column) is not None:
            return ("●" if cell else "○") if self.node.kind == "deterministic" else _probability(cell)
        if self.unfinished[row]:
            total = self.rows[row].sum()
            return "⚠ has an empty cell" if math.isnan(total) else f"⚠ sums to {number(total, 6)}"
        return "–" if math.isnan(cell) else f"{cell:,.1f}"

    def tip(self, row: int, column: int) -> str:
        if column == self._cases_column:
            seen = None if self.node.cases is None else self.node.seen
            whole = "" if seen is None else f" Seen whole, and so counted for the intervals: {seen.flat[row]:,.1f}."
            return f"How many cases the last fit had for this row. Incomplete cases count in part.{whole}"
        return str(self.exact(row, column))

    def is_numeric(self, column: int) -> bool:
        return column >= self.first

    def colour_role(self, row: int, column: int) -> str | None:
        if column >= self.first and self.unfinished[row]:
            return "bad"
        if self.node.kind == "deterministic" and column >= self.first:
            return "accent" if self.exact(row, column) else "faint"
        return "muted" if column == self._cases_column else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        is_typed = self.editable and self.node.kind != "deterministic" and self.state_of(index.column()) is not None
        return flags | Qt.ItemFlag.ItemIsEditable if is_typed else flags

    def data(self, index: Index, role: int = 0) -> Any:
        if role == _EDIT:
            return str(self.exact(index.row(), index.column())).removeprefix("nan")
        return super().data(index, role)

    def setData(self, index: Index, value: Any, role: int = _EDIT) -> bool:
        if value != self.data(index, _EDIT):
            self._on_typed(index.row(), index.column() - self.first, str(value))
        return True


def _probability(value: float) -> str:
    """Three decimals, or more where they would hide that an event is possible or uncertain."""
    if math.isnan(value) or value in (0, 1):
        return "" if math.isnan(value) else f"{value:.0f}"
    if value < 0.001:
        return f"{value:.2g}"
    return f"{value:.{min(12, max(3, 1 - math.floor(math.log10(abs(1 - value))) if 0.999 < value < 1 else 3))}f}"


class BarDelegate(QStyledItemDelegate):
    """Lays a bar as long as the probability over its cell."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        model = index.model()
        if isinstance(model, TableModel) and (state := model.state_of(index.column())) is not None:
            bar = QRectF(option.rect).adjusted(8, 4, -2, -5)
            if (probability := model.rows[index.row(), state]) > 0:
                bar.setWidth(bar.width() * min(1.0, probability))
                painter.fillRect(bar, colour("accent", 0.15))
