"""One kept result, or several in columns with the tables that they share across them."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QMenu, QSizePolicy, QWidget

from workbench.models.kept import KeptResult
from workbench.models.result import Result
from workbench.projects.comparing import LETTERS, compare
from workbench.projects.keeping import MOST_COMPARED
from workbench.projects.reporting import change_since
from workbench.projects.sharing import Sharing
from workbench.projects.state import ProjectState
from workbench.ui.widgets.controls import boxed, column, label, literal, row
from workbench.ui.widgets.notice import Notice
from workbench.ui.widgets.result_view import ResultView
from workbench.ui.workspace import Workspace

_LEAST_COLUMN_WIDTH = 270
_WITHHELD = "It used a column that has since been dropped, so a saved project holds only its options."


class _Head(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.name, self.finding, self.notice = label(role="strong", wrap=True), label(wrap=True), Notice()
        column(self.name, self.finding, self.notice, None, margins=(12, 16, 20, 0), spacing=4, on=self)


class SideBySide(QWidget):
    """`whole` is all that is on view as one result, to be copied."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.whole = Result("")
        self._shown: object = None
        self._count = 0
        self.heads = [_Head() for _ in range(MOST_COMPARED)]
        self.views = [ResultView(workspace) for _ in range(MOST_COMPARED)]
        self.shared = ResultView(workspace)
        for part in (*self.heads, *self.views):
            # Equal columns, whatever is in them.
            part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        for view in (self.shared, *self.views):
            view.headline.hide()
        self._rows = row(*self.heads, spacing=0), row(*self.views, spacing=0)
        parts = boxed(self._rows[0]), self.shared, boxed(self._rows[1])
        column(*parts, spacing=0, on=self).setStretchFactor(parts[-1], 1)

    def show_kept(self, kept: Sequence[KeptResult], state: ProjectState) -> None:
        if (kept, state.items) == self._shown:
            return
        self._shown = (kept, state.items)
        self._count = len(kept)
        is_one = len(kept) <= 1
        tables, rests = ((), [one.result for one in kept]) if is_one else compare(kept, state)
        names = [one.name if is_one else f"{letter}: {one.name}" for letter, one in zip(LETTERS, kept, strict=False)]
        self.shared.show_result(Result("", tables=tables))
        self.shared.setVisible(not is_one)
        if not is_one:
            rests = [replace(rest, headline=name) for name, rest in zip(names, rests, strict=True)]
        for place, (head, view) in enumerate(zip(self.heads, self.views, strict=True)):
            head.setVisible(place < len(kept))
            view.setVisible(place < len(kept))
            view.show_result(rests[place] if place < len(kept) else None)
        sharing = Sharing(state)
        for head, name, one in zip(self.heads, names, kept, strict=False):
            head.name.setText(name)
            head.finding.setText(one.result.headline)
            cause = change_since(one.request, state)
            remarks = [cause and f"Kept as it was: {cause}.", _WITHHELD * sharing.withholds(one)]
            head.notice.say(" ".join(filter(None, remarks)), "info")
        findings = "\n".join(f"{name}. {one.result.headline}" for name, one in zip(names, kept, strict=True))
        self.whole = replace(rests[0], headline=findings) if len(kept) == 1 else Result(findings, tables=tables)
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        """Without room for a column each, they go one below another, each under its name."""
        is_stacked = self._count > 1 and self.width() < self._count * _LEAST_COLUMN_WIDTH
        for layout in self._rows:
            layout.setDirection(QBoxLayout.Direction.TopToBottom if is_stacked else QBoxLayout.Direction.LeftToRight)
        for view in self.views:
            view.headline.setVisible(is_stacked)

    def fill_export_menu(self, menu: QMenu) -> None:
        menu.clear()
        if self.shared.isHidden():
            self.views[0].fill_export_menu(menu)
            return
        self.shared.fill_export_menu(menu)
        for head, view in zip(self.heads, self.views, strict=True):
            if view.result is not None and (view.result.figures or view.result.tables):
                menu.addSection(literal(head.name.text()))
                view.fill_export_menu(menu)
