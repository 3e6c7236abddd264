"""A node's name, title, description and colour, or the description of the whole network."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtGui import QColor, QPixmap
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from workbench.models.networks.document import NetworkDocument
from workbench.ui.panels.networks.editing import Editing
from workbench.ui.widgets.controls import Choice
from workbench.ui.widgets.dialog import Dialog
from workbench.ui.widgets.option_form import Field
from workbench.wording import counted

_COLOURS = {
    "#2563c9": "Blue", "#4aa8de": "Sky", "#14906a": "Green", "#d8c030": "Yellow", "#d1453b": "Red",
    "#b8529b": "Pink", "#6f57c4": "Violet", "#7d889a": "Grey",
}  # fmt: skip


class DetailsDialog(Dialog):
    """Several nodes can only be coloured."""

    def __init__(self, parent: QWidget, editing: Editing, names: Sequence[str]) -> None:
        network, colours = editing.document.network, editing.document.drawing.colours
        subject = counted(len(names), "node") if len(names) > 1 else names[0] if names else network.name
        super().__init__(parent, f"Details of {subject}", "Apply")
        self._editing, self._names = editing, names
        fields = []
        if len(names) == 1:
            self.name, self.title = QLineEdit(subject), QLineEdit(network[subject].title, placeholderText="The name")
            fields.append(Field("Name", self.name, "How files, columns and commands refer to the node."))
            fields.append(Field("Title", self.title, "Shown on the card in place of the name."))
        if len(names) < 2:
            self.description = QPlainTextEdit(
                (network[subject] if names else network).description, tabChangesFocus=True
            )
            fields.append(Field("Description", self.description))
        if names:
            self.colour = _colour_choice(colours.get(names[-1], ""))
            fields.append(Field("Colour", self.colour))
        self.fill(*fields)
        self.setMinimumWidth(400)

    def commit(self) -> None:
        changed = self._changed(self._editing.document)
        if len(self._names) == 1 and (name := self.name.text().strip()) != self._names[0]:
            changed = changed.with_names({self._names[0]: name})
        self._editing.apply("Change details", lambda _: changed)

    def _changed(self, document: NetworkDocument) -> NetworkDocument:
        network = document.network
        if not self._names:
            return document.with_network(replace(network, description=self.description.toPlainText().strip()))
        if len(self._names) == 1:
            node, title, description = (
                network[self._names[0]],
                self.title.text().strip(),
                self.description.toPlainText(),
            )
            if (title, description) != (node.title, node.description):
                document = document.with_network(
                    network.with_nodes([replace(node, title=title, description=description)])
                )
        return document.coloured(self._names, self.colour.key)


def _colour_choice(current: str) -> Choice:
    colours = _COLOURS | ({current: "From the file"} if current and current not in _COLOURS else {})
    choice = Choice("Colour", {"": "None", **colours})
    for index, value in enumerate(colours, 1):
        swatch = QPixmap(14, 14)
        swatch.fill(QColor(value))
        choice.setItemIcon(index, swatch)
    choice.choose(current)
    return choice
