"""The first thing a user sees: Open, recent files and the examples."""

from pathlib import Path

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QLayout, QPushButton, QSizePolicy, QWidget

from workbench.features import Example
from workbench.features.catalogue import EXAMPLES, PANELS
from workbench.ui.shell.example_groups import example_groups
from workbench.ui.shell.help.manual import FIRST_PAGE
from workbench.ui.shell.recent import recent_files
from workbench.ui.widgets.controls import (
    ElidedLabel,
    boxed,
    button,
    column,
    empty_layout,
    label,
    mark,
    row,
    scrolling,
    set_icon,
)
from workbench.ui.widgets.flow import Flow
from workbench.ui.widgets.panel import Panel
from workbench.ui.workspace import Workspace

_MOST_CARDS_ACROSS, _LEAST_CARD_WIDTH = 3, 270
_RECENT_SHOWN = 4


class WelcomePanel(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Welcome")
        self.fill_header(None)
        self.open_button = button(
            "Open a table, network or project…", lambda: workspace.open_requested.emit(""), "primary"
        )
        draw = button("Draw a network", lambda: workspace.panel_requested.emit("network"))
        self.cards = {example.title: self._card(example) for example in EXAMPLES}
        self._grids: list[tuple[QGridLayout, list[Example]]] = []
        self._across = 0
        gallery = column(*(self._group(aim, examples) for aim, examples in example_groups().items()), spacing=18)
        tutorial = button("Five-minute tutorial", lambda: self.help_requested.emit(FIRST_PAGE))
        drop = ElidedLabel("or drop a file on this window", "muted")
        self._recent_list, self._shown_recent = column(spacing=0), list[Path]()
        self._recent = boxed(column(12, label("Recent", "strong"), self._recent_list, spacing=4))
        content = boxed(
            column(
                label("Learn from data, even where it has gaps.", "headline", wrap=True),
                label("Open a table, draw how its columns relate, and watch the model fit.", "muted", wrap=True),
                8, Flow(self.open_button, draw, tutorial, drop),
                self._recent, 14, label("Examples, each one click from a result", "title"), gallery, None,
                margins=(28, 24, 28, 20),
            )
        )  # fmt: skip
        content.setMaximumWidth(1060)
        centred = row(None, content, None, spacing=0)
        centred.setStretchFactor(content, 1000)
        column(scrolling(boxed(centred)), on=self)

    def refresh(self) -> None:
        recent = recent_files(self.workspace)[:_RECENT_SHOWN]
        self._recent.setVisible(bool(recent))
        if recent != self._shown_recent:
            self._shown_recent = recent
            empty_layout(self._recent_list)
            for path in recent:
                self._recent_list.addWidget(self._recent_link(path))

    def _recent_link(self, path: Path) -> QWidget:
        link = button(path.name, lambda: self.workspace.files_requested.emit([path]), "link")
        return boxed(row(link, ElidedLabel(str(path.parent), "caption"), None))

    def _group(self, aim: str, examples: list[Example]) -> QLayout:
        cards = QGridLayout()
        cards.setSpacing(10)
        self._grids.append((cards, examples))
        return column(label(aim, "muted", wrap=True), cards, spacing=6)

    def resizeEvent(self, event: QResizeEvent) -> None:
        across = max(1, min(self.width() // _LEAST_CARD_WIDTH, _MOST_CARDS_ACROSS))
        if across != self._across:
            self._across = across
            for cards, examples in self._grids:
                for index, example in enumerate(examples):
                    cards.removeWidget(card := self.cards[example.title])
                    cards.addWidget(card, *divmod(index, across))
                    card.show()
                for place in range(_MOST_CARDS_ACROSS):
                    cards.setColumnStretch(place, int(place < across))

    def _card(self, example: Example) -> QPushButton:
        card = button("", lambda: self.workspace.example_requested.emit(example), "card")
        card.setAccessibleName(f"Example: {example.title}")
        card.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        card.setFixedHeight(92)
        emblem = mark()
        panel = next(entry for entry in PANELS if entry.name == example.panel)
        set_icon(emblem, panel.icon, "accent")
        card.setToolTip(f"Opens in {panel.title}")
        card.setAccessibleDescription(example.blurb)
        heading = row(emblem, ElidedLabel(example.title, "strong"), None, spacing=4)
        column(heading, label(example.blurb, "caption", wrap=True), None, margins=(14, 8, 14, 4), spacing=2, on=card)
        return card
