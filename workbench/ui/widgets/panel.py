"""What every panel has: a header that is also its dock's title bar, and a view that follows the project."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QTabBar, QWidget

from workbench.features import Example
from workbench.features.catalogue import EXAMPLES
from workbench.ui.widgets.controls import ElidedLabel, Part, boxed, button, column, label, row
from workbench.ui.widgets.header import Header
from workbench.ui.workspace import Workspace

if TYPE_CHECKING:
    from workbench.projects.questions import Question

USABLE_WIDTH = 480
"""Every panel works at this width. A test holds them to it."""


class Panel(QWidget):
    """A panel keeps nothing worth saving: it draws `workspace.state` in `refresh`, and edits the project."""

    help_requested = Signal(str)
    """Asks for a page of the manual, perhaps with `#section`."""

    def __init__(self, workspace: Workspace, title: str) -> None:
        super().__init__()
        self.workspace = workspace
        self.title = ElidedLabel(title, "title")
        self.header = Header(self.title)
        self.setAutoFillBackground(True)
        workspace.changed.connect(self._refresh_if_visible)

    def fill_header(self, *parts: Part) -> None:
        self.header.fill(*parts)

    def page_tabs(self) -> QTabBar | None:
        """The tabs of the pages that the panel's catalogue entry lists."""
        return self.header.findChild(QTabBar)

    def refresh(self) -> None:
        """Brings the view up to date. It is called after every change, so it should skip what is unchanged."""

    def open_file(self, path: Path) -> None:
        """Opens a file in one of the formats that the panel's catalogue entry names."""
        raise NotImplementedError

    def start_example(self, example: Example) -> None:
        """Takes an example that has just been added to the project on to its result."""

    def answer(self, question: "Question") -> None:
        """Takes a question, whose choices have just been made on its page, on to its result."""
        raise NotImplementedError

    def menu_actions(self) -> Sequence[QAction | None]:
        """The panel's menu in the menu bar, None being a separator."""
        return ()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def _refresh_if_visible(self) -> None:
        if self.isVisible():
            self.refresh()


def empty_state(workspace: Workspace, headline: str, purpose: str, examples_of: str, *buttons: QWidget) -> QWidget:
    """Says what a panel is for, and offers ways to begin and the examples of the panel `examples_of`."""
    texts = label(headline, "headline", wrap=True), label(purpose, "muted", wrap=True)
    for text in texts:
        text.setAlignment(Qt.AlignmentFlag.AlignCenter)

    def link(example: Example) -> QWidget:
        return button(
            f"Example: {example.title}", lambda: workspace.example_requested.emit(example), "link", example.blurb
        )

    links = [row(None, link(example), None) for example in EXAMPLES if example.panel == examples_of]
    content = boxed(column(*texts, 6, row(None, *buttons, None), 6, column(*links, spacing=0)))
    content.setMaximumWidth(480)
    centred = row(None, content, None)
    centred.setStretchFactor(content, 100)
    return boxed(column(None, centred, None, margins=16))
