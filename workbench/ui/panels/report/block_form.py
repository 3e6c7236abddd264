"""What a user can change in one block of the report."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QLineEdit, QListWidget, QListWidgetItem, QPlainTextEdit, QWidget

from workbench.models.report import Block
from workbench.ui.widgets.controls import as_tooltip, column
from workbench.ui.widgets.option_form import Field

_MOST_PARTS_ON_VIEW = 4


def _parts(block: Block) -> list[str]:
    if (excerpt := block.excerpt) is None:
        return []
    pictures, tables = (part.title for part in excerpt.illustrations), (part.title for part in excerpt.tables)
    return list(dict.fromkeys((*pictures, *tables)))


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
        self._titles: list[str] = []
        heading = Field("Heading", self.heading, "Stands above this block.")
        note = Field("Note", self.note, "Follows the result's sentence.")
        column(heading, note, self.kept, self._parts_field, spacing=10, on=self)

        self.heading.textEdited.connect(lambda text: edit("Edit heading", heading=text))
        self.note.textChanged.connect(lambda: edit("Edit note", note=self.note.toPlainText()))
        self.parts.itemChanged.connect(lambda: edit("Choose what to include", left_out=self._left_out()))
        self.kept.clicked.connect(lambda kept: edit("Keep block" if kept else "Release block", kept=kept))

    def show_block(self, block: Block) -> None:
        if self.heading.text() != block.heading:
            self.heading.setText(block.heading)
        with QSignalBlocker(self.note), QSignalBlocker(self.parts):
            if self.note.toPlainText() != block.note:
                self.note.setPlainText(block.note)
            if (titles := _parts(block)) != self._titles:
                self._titles = titles
                self.parts.clear()
                for title in titles:
                    QListWidgetItem(title or "Plot", self.parts).setToolTip(as_tooltip(title))
            for row, title in enumerate(titles):
                ticked = Qt.CheckState.Unchecked if title in block.left_out else Qt.CheckState.Checked
                self.parts.item(row).setCheckState(ticked)
        self.parts.setFixedHeight(max(0, self.parts.sizeHintForRow(0)) * min(len(titles), _MOST_PARTS_ON_VIEW) + 4)
        self._parts_field.setVisible(bool(titles))
        self.kept.setVisible(block.excerpt is not None)
        self.kept.setChecked(block.kept)

    def _left_out(self) -> tuple[str, ...]:
        states = (self.parts.item(row).checkState() for row in range(self.parts.count()))
        return tuple(title for title, state in zip(self._titles, states, strict=True) if state != Qt.CheckState.Checked)
