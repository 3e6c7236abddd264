"""The list of the manual's pages, under the headings of its parts."""

from itertools import groupby

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from workbench.ui.shell.help.manual import manual
from workbench.ui.theme import font
from workbench.ui.widgets.controls import set_role


class Contents(QListWidget):
    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        set_role(self, "navigator")
        self.setAccessibleName("Pages of the manual")
        self.setFixedWidth(220)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._pages: list[str] = []
        for part, names in groupby(manual(), lambda name: manual()[name].part):
            heading = self._add(part.upper(), "")
            heading.setFlags(Qt.ItemFlag.NoItemFlags)
            heading.setFont(font(11))
            for name in names:
                # The heading above says what a title such as "Classify: method" ends in.
                self._add(manual()[name].title.partition(":")[0], name)
        self.currentRowChanged.connect(lambda place: self.chosen.emit(self._pages[place]))

    def mark(self, page: str) -> None:
        with QSignalBlocker(self):
            self.setCurrentRow(self._pages.index(page))

    def _add(self, text: str, page: str) -> QListWidgetItem:
        item = QListWidgetItem(text, self)
        item.setSizeHint(QSize(0, 26))
        self._pages.append(page)
        return item
