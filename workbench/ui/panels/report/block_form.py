"""What a user can change in one block of the report."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QLineEdit, QListWidget, QListWidgetItem, QPlainTextEdit, QWidget

from workbench.models.report import Block, Illustration, Part, part_key
from workbench.models.result import Table
from workbench.ui.widgets.controls import as_tooltip, button, column, row
from workbench.ui.widgets.option_form import Field

_MOST_PARTS_ON_VIEW = 4


def _name(part: Part) -> str:
    if isinstance(part, Table):
        return f"{'Individual rows' if part.lists_rows else 'Table'}: {part.title}"
    return f"Figure: {part.title}" if part.title else "Figure"


class BlockForm(QWidget):
    """`edit` gets the name of an undo step, and the block's new fields."""

    def __init__(self, edit: Callable[..., None], edit_figure: Callable[[Illustration], None]) -> None:
        super().__init__()
        self.heading, self.note, self.parts = QLineEdit(), QPlainTextEdit(tabChangesFocus=True), QListWidget()
        self.kept = QCheckBox("Keep as it is")
        self.kept.setToolTip("Refreshing passes over this block, so that it can show an earlier state.")
        self.note.setPlaceholderText("Your own words")
        self.note.setUndoRedoEnabled(False)
        self.note.setFixedHeight(72)
        self.parts.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._parts_field = Field("Include", self.parts, "The pictures and tables that the report shows.")
        self._parts: tuple[Part, ...] = ()
        self._ticked: list[Part] = []
        tip = "Changes the title, labels, size and series of the figure that is selected under Include."
        self.edit_figure = button("Edit figure…", lambda: self._on_picture(edit_figure), tip=tip)
        heading = Field("Heading", self.heading, "Stands above this block.")
        note = Field("Note", self.note, "Follows the result's sentence.")
        column(heading, note, self._parts_field, row(self.kept, None, self.edit_figure), spacing=10, on=self)

        self.heading.textEdited.connect(lambda text: edit("Edit heading", heading=text))
        self.note.textChanged.connect(lambda: edit("Edit note", note=self.note.toPlainText()))
        self.parts.itemChanged.connect(lambda: edit("Choose what to include", shown=self._included()))
        self.kept.clicked.connect(lambda kept: edit("Keep block" if kept else "Release block", kept=kept))

    def show_block(self, block: Block) -> None:
        if self.heading.text() != block.heading:
            self.heading.setText(block.heading)
        with QSignalBlocker(self.note), QSignalBlocker(self.parts):
            if self.note.toPlainText() != block.note:
                self.note.setPlainText(block.note)
            earlier = list(map(_name, self._parts))
            self._parts = block.excerpt.parts if block.excerpt else ()
            self._ticked = list(filter(block.includes, self._parts))
            if (names := list(map(_name, self._parts))) != earlier:
                self.parts.clear()
                for text in names:
                    QListWidgetItem(text, self.parts).setToolTip(as_tooltip(text))
            for place, part in enumerate(self._parts):
                ticked = Qt.CheckState.Checked if block.includes(part) else Qt.CheckState.Unchecked
                self.parts.item(place).setCheckState(ticked)
        self.parts.setFixedHeight(max(0, self.parts.sizeHintForRow(0)) * min(len(self._parts), _MOST_PARTS_ON_VIEW) + 4)
        self._parts_field.setVisible(bool(self._parts))
        self.edit_figure.setVisible(self._picture() is not None)
        self.kept.setVisible(block.excerpt is not None)
        self.kept.setChecked(block.kept)

    def _included(self) -> tuple[str, ...]:
        ticks = (self.parts.item(place).checkState() == Qt.CheckState.Checked for place in range(self.parts.count()))
        return tuple(part_key(part) for part, is_ticked in zip(self._parts, ticks, strict=True) if is_ticked)

    def _picture(self) -> Illustration | None:
        """The one that is selected, or else the first that is included."""
        selected = [self._parts[index.row()] for index in self.parts.selectedIndexes()]
        parts = (*selected, *self._ticked, *self._parts)
        return next((part for part in parts if isinstance(part, Illustration)), None)

    def _on_picture(self, edit_figure: Callable[[Illustration], None]) -> None:
        if (picture := self._picture()) is not None:
            edit_figure(picture)
