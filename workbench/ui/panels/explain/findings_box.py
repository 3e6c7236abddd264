"""The evidence on the network as a list, to add to and take from without going back to the canvas."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from PySide6.QtCore import QRect, QStringListModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QCompleter, QLineEdit, QToolButton, QWidget

from workbench.analyses.networks.evidence import number_finding
from workbench.errors import InputError
from workbench.models.matching import with_every_word
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.findings import Finding, InState
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node
from workbench.ui.widgets.controls import as_tooltip, boxed, column, empty_layout, label, row, set_icon
from workbench.ui.widgets.node_list import full_name

_MOST_LISTED = 8
_WIDEST_LIST = 560
_LIST_MARGINS = 50
_TO_BE_TYPED = "…"


class _FindingField(QLineEdit):
    """A click or the Down key lists every finding, and each word typed narrows the list."""

    def __init__(self, network: Callable[[], Network], observe: Callable[[str, Finding], None]) -> None:
        super().__init__(placeholderText="Add a finding…")
        self.setAccessibleName("Add a finding")
        self._network, self._observe, self._texts = network, observe, QStringListModel(self)
        self._findings: dict[str, tuple[str, Finding | None]] = {}
        self.choices = QCompleter(self._texts, self, maxVisibleItems=14)
        self.choices.setWidget(self)
        self.choices.activated.connect(self._take)
        self.textEdited.connect(self._offer)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        self._offer()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        popup = self.choices.popup()
        is_open = popup is not None and popup.isVisible()
        if is_open and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape, Qt.Key.Key_Tab):
            event.ignore()
        elif event.key() == Qt.Key.Key_Down and not is_open:
            self._offer()
        else:
            super().keyPressEvent(event)

    def _offer(self) -> None:
        nodes = self._network().nodes
        self._findings = {
            f"{full_name(node)} = {state}": (node.name, InState(state))
            for node in nodes
            for state in node.states_if_any
        }
        self._findings.update(_on_numbers([node for node in nodes if node.is_number], self.text()))
        offered = with_every_word(self.text(), self._findings)
        self._texts.setStringList(offered)
        longest = max(offered, key=len, default="")
        width = min(_WIDEST_LIST, self.fontMetrics().horizontalAdvance(longest) + _LIST_MARGINS)
        self.choices.complete(QRect(0, 0, max(width, self.width()), self.height()))
        if popup := self.choices.popup():
            # The state comes last, so it is the middle of a long name that gives way.
            popup.setTextElideMode(Qt.TextElideMode.ElideMiddle)
            popup.setCurrentIndex(self.choices.completionModel().index(0, 0))

    def _take(self, text: str) -> None:
        name, finding = self._findings[text]
        if finding is None:
            self.setText(text.removesuffix(_TO_BE_TYPED))
        else:
            self.clear()
            self._observe(name, finding)


def _on_numbers(nodes: Sequence[Node], typed: str) -> Iterator[tuple[str, tuple[str, Finding | None]]]:
    """A number is offered for its value to be typed, and then as what has been typed, once that is a finding."""
    for node in nodes:
        yield f"{full_name(node)} = {_TO_BE_TYPED}", (node.name, None)
        if found := re.fullmatch(rf"\s*{re.escape(full_name(node))}\s*([=<>≤≥].*)", typed, re.IGNORECASE):
            with suppress(InputError):
                yield typed, (node.name, number_finding(node, found[1]))


class FindingsBox(QWidget):
    finding_changed = Signal(str, object)
    """A node, and its finding or None."""

    def __init__(self) -> None:
        super().__init__()
        self._document = NetworkDocument(Network(""))
        self._listed: list[tuple[str, str]] = []
        self._lines = column(spacing=0)
        self.field = _FindingField(lambda: self._document.network, self.finding_changed.emit)
        column(self._lines, self.field, spacing=4, on=self)

    def show_document(self, document: NetworkDocument) -> None:
        self._document, scenario = document, document.scenario
        if (listed := list(zip(scenario.nodes, scenario.lines(document.network), strict=True))) == self._listed:
            return
        self._listed = listed
        empty_layout(self._lines)
        for name, text in listed[-_MOST_LISTED:]:
            self._lines.addWidget(self._line(name, text))
        if len(listed) > _MOST_LISTED:
            self._lines.addWidget(label(f"and {len(listed) - _MOST_LISTED:,} more, on the network", "muted"))

    def _line(self, name: str, text: str) -> QWidget:
        remove = QToolButton()
        remove.setAccessibleName(f"Remove {text}")
        remove.setToolTip(as_tooltip("Removes this from the evidence."))
        set_icon(remove, "close", "muted")
        # A new line is painted once before the box has grown, and would squeeze the icon to less than nothing.
        remove.setMinimumSize(remove.sizeHint())
        remove.clicked.connect(lambda: self._remove(name))
        return boxed(row(label(text, wrap=True), remove, spacing=2))

    def _remove(self, name: str) -> None:
        self.field.setFocus()
        self.finding_changed.emit(name, None)
