"""What a user can change in one block of the report."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QLineEdit, QListWidget, QListWidgetItem, QPlainTextEdit, QWidget

from workbench.models.report import Block, Illustration
from workbench.models.result import Table
from workbench.ui.widgets.controls import as_tooltip, column
from workbench.ui.widgets.option_form import Field

_MOST_PARTS_ON_VIEW = 4


def _parts(block: Block) -> dict[str, Illustration | Table]:
    """By title."""
    if (excerpt := block.excerpt) is None:
        return {}
    parts: tuple[Illustration | Table, ...] = (*excerpt.illustrations, *excerpt.tables)
    return {part.title: part for part in parts}


def _lists_rows(part: Illustration | Table) -> bool:
    return isinstance(part, Table) and part.lists_rows


class BlockForm(QWidget):
    """`edit` gets the name of an undo step, and the block's new fields."""

    def __init__(self, edit: Callable[..., None]) -> None:
        super().__init__()
        self.heading, self.note, self.parts = QLineEdit(), QPlainTextEdit(tabChangesFocus=True), QListWidget()
        self.kept = QCheckBox("Keep as it is")
        self.kept.setToolTip("Refreshing passes over this block, so that it can show an earlier state.")
        self.note.setPlaceholderText("Your own words")
        self.note.setUndoRedoEnabled(False)
        self.note.setFixedHeight(72)
        self.parts.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._parts_field = Field("Include", self.parts, "The pictures and tables that the report shows.")
        self._parts: dict[str, Illustration | Table] = {}
        heading = Field("Heading", self.heading, "Stands above this block.")
        note = Field("Note", self.note, "Follows the result's sentence.")
        column(heading, note, self.kept, self._parts_field, spacing=10, on=self)

        self.heading.textEdited.connect(lambda text: edit("Edit heading", heading=text))
        self.note.textChanged.connect(lambda: edit("Edit note", note=self.note.toPlainText()))
        self.parts.itemChanged.connect(lambda: edit("Choose what to include", **self._included()))
        self.kept.clicked.connect(lambda kept: edit("Keep block" if kept else "Release block", kept=kept))

    def show_block(self, block: Block) -> None:
        if self.heading.text() != block.heading:
            self.heading.setText(block.heading)
        with QSignalBlocker(self.note), QSignalBlocker(self.parts):
            if self.note.toPlainText() != block.note:
                self.note.setPlainText(block.note)
            earlier = list(self._parts)
            self._parts = _parts(block)
            if list(self._parts) != earlier:
                self.parts.clear()
                for title, part in self._parts.items():
                    text = f"Individual rows: {title}" if _lists_rows(part) else title or "Plot"
                    QListWidgetItem(text, self.parts).setToolTip(as_tooltip(text))
            for row, part in enumerate(self._parts.values()):
                ticked = Qt.CheckState.Checked if block.includes(part) else Qt.CheckState.Unchecked
                self.parts.item(row).setCheckState(ticked)
        self.parts.setFixedHeight(max(0, self.parts.sizeHintForRow(0)) * min(len(self._parts), _MOST_PARTS_ON_VIEW) + 4)
        self._parts_field.setVisible(bool(self._parts))
        self.kept.setVisible(block.excerpt is not None)
        self.kept.setChecked(block.kept)

    def _included(self) -> dict[str, object]:
        states = (self.parts.item(row).checkState() for row in range(self.parts.count()))
        left_out = tuple(
            title for title, state in zip(self._parts, states, strict=True) if state != Qt.CheckState.Checked
        )
        rows_added = any(_lists_rows(part) and title not in left_out for title, part in self._parts.items())
        return {"left_out": left_out, "rows_added": rows_added}
