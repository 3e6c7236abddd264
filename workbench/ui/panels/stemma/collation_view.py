"""The aligned witnesses, with variants in colour."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QBrush, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from workbench.arrays import Integers
from workbench.engine.stemma import LOST, OMITTED
from workbench.engine.stemma.variants import ranked
from workbench.models.result import Cell
from workbench.models.stemma.collation import LACUNA, Collation, plain
from workbench.ui.theme import colour, font
from workbench.ui.widgets.grid import LEFT, Grid, GridModel, Index

Ignored = tuple[bool, ...]
"""Whether case, punctuation and accents are ignored."""
_OMISSION, _LACUNA = "om.", "lacuna"
# Looking a Qt enum up is slow, and every cell needs these.
_SELECTED, _HATCHED, _ELIDED = QStyle.StateFlag.State_Selected, Qt.BrushStyle.BDiagPattern, Qt.TextElideMode.ElideRight
_BY_SCRIPT, _AT_LEFT = Qt.LayoutDirection.LayoutDirectionAuto, LEFT | Qt.AlignmentFlag.AlignAbsolute


@lru_cache(1024)
def ranks_in(collation: Collation, ignored: Ignored, row: int) -> Integers:
    """Each column's reading on a row: 0 for the commonest, and so on, or LOST."""
    codes, words = collation.rows[row], {"": OMITTED}
    same = [words.setdefault(plain(collation.words[code], *ignored), len(words)) for code in codes.tolist()]
    return ranked(np.where(codes == LOST, LOST, same)[None])[0]


def reading_text(collation: Collation, row: int, column: int) -> str:
    code = collation.rows[row, column]
    return _LACUNA if code == LOST else collation.words[code] or _OMISSION


class _Model(GridModel):
    """`places` are the collation's rows on view. `changes`, if any, fill two columns before the witnesses."""

    collation: Collation
    ignored: Ignored = ()
    places: Integers = np.zeros(0, int)
    changes: Sequence[tuple[str, str]] = ()
    leading = 1

    def text(self, row: int, column: int) -> str:
        if column >= self.leading:
            return reading_text(self.collation, self.places[row], column - self.leading)
        return self.changes[row][column - 1] if column else f"{self.places[row] + 1:,}"

    def exact(self, row: int, column: int) -> Cell:
        if column < self.leading:
            return self.text(row, column)
        code = self.collation.rows[self.places[row], column - self.leading]
        return LACUNA if code == LOST else self.collation.words[code]

    def is_numeric(self, column: int) -> bool:
        return column == 0

    def colour_role(self, row: int, column: int) -> str | None:
        return None if column else "muted"


class _Readings(QStyledItemDelegate):
    """A variant is tinted and bold, an omission in italics, and a lacuna hatched."""

    def __init__(self, model: _Model) -> None:
        super().__init__(model)
        self._model = model
        self._faces = {(bold, italic): font(bold=bold) for bold in (False, True) for italic in (False, True)}
        for (_, italic), face in self._faces.items():
            face.setItalic(italic)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        model, column = self._model, index.column() - self._model.leading
        if column < 0:
            super().paint(painter, option, index)
            return
        place = int(model.places[index.row()])
        rank, code = int(ranks_in(model.collation, model.ignored, place)[column]), model.collation.rows[place, column]
        cell = option.rect
        if option.state & _SELECTED:
            painter.fillRect(cell, colour("accent_soft"))
        if rank:
            tint = QBrush(colour("border"), _HATCHED) if rank == LOST else colour(rank, 0.28)
            painter.fillRect(cell.adjusted(1, 1, -1, -1), tint)
        box, text = cell.adjusted(8, 0, -6, 0), reading_text(model.collation, place, column)
        painter.save()
        painter.setFont(self._faces[rank > 0, bool(code <= OMITTED)])
        painter.setPen(colour("text" if code > OMITTED or rank > 0 else "muted"))
        painter.setLayoutDirection(_BY_SCRIPT)
        painter.drawText(box, _AT_LEFT, painter.fontMetrics().elidedText(text, _ELIDED, box.width()))
        painter.restore()


class CollationView(Grid):
    place_chosen = Signal()

    def __init__(self) -> None:
        self._rows = _Model()
        super().__init__(self._rows, "Collation")
        self.setItemDelegate(_Readings(self._rows))
        self.setMinimumHeight(170)
        self.selectionModel().currentRowChanged.connect(lambda: self.place_chosen.emit())

    @property
    def place(self) -> int | None:
        """The collation's row that the cursor is on."""
        return int(self._rows.places[row]) if (row := self.currentIndex().row()) >= 0 else None

    def show_places(
        self, collation: Collation, ignored: Ignored, places: Integers, ends: Sequence[str] = (),
        changes: Sequence[tuple[str, str]] = (),
    ) -> None:  # fmt: skip
        """`changes` are the readings, at each place, of the two `ends` of an edge."""
        model = self._rows
        model.beginResetModel()
        model.collation, model.ignored, model.places, model.changes = collation, ignored, places, changes
        model.headings = ("Row", *(f"In {name}" for name in ends), *collation.witnesses)
        model.row_count, model.leading = len(places), 1 + len(ends)
        model.endResetModel()
        self.fit_columns(min(40, 2000 // len(model.headings)))
