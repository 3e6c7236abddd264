"""Copy, Export, Keep and Add to report, as every result has them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, QSize
from PySide6.QtWidgets import QAbstractButton, QMenu, QSizePolicy, QToolButton, QWidget

from workbench.models.result import Result
from workbench.ui.widgets.controls import as_tooltip, boxed, button, drop_down_button, menu_button, row, set_icon
from workbench.ui.widgets.grid import copy_cells
from workbench.ui.widgets.panel import Panel
from workbench.ui.workspace import Workspace
from workbench.wording import without_flags

_COPY_TIP = "Copies the sentence and the tables at full precision."
_KEEP_TIP = "Sets the result aside, to reopen it or compare it with the next."
_ADD_TIP = "Adds the result, with its settings and data source, to the Report panel."


def _icon_button(name: str, icon_name: str, on_click: Callable[[], object], tip: str) -> QToolButton:
    made = QToolButton()
    made.setAccessibleName(name)
    made.setToolTip(as_tooltip(f"{name}\n{tip}"))
    made.clicked.connect(lambda: on_click())
    set_icon(made, icon_name, "muted")
    return made


def copy_result(result: Result) -> None:
    rows = [row for table in result.tables for row in ((), table.headings, *table.rows)]
    copy_cells(rows, [without_flags(line) for line in (result.headline, result.detail, *result.warnings) if line])


class ResultButtons(QWidget):
    """`current` gives the result on view, or None while there is none or it is out of date.

    They are icons if `compact`, or if words would crowd the row that they are in.
    """

    def __init__(
        self,
        workspace: Workspace,
        current: Callable[[], Result | None],
        fill_export_menu: Callable[[QMenu], None],
        compact: bool = False,
        always_export: bool = False,
    ) -> None:
        super().__init__()
        self._workspace, self._current, self._fill = workspace, current, fill_export_menu
        self._compact, self._always_export = compact, always_export
        self.export_menu = QMenu(self)
        self.export_menu.aboutToShow.connect(self._fill_export_menu)
        self._words = (
            button("Copy", self.copy, tip=_COPY_TIP),
            drop_down_button("Export…", self.export_menu),
            button("Keep", self.keep, tip=_KEEP_TIP),
            button("Add to report", self.add_to_report, tip=_ADD_TIP),
        )
        self._icons = (
            _icon_button("Copy", "content-copy", self.copy, _COPY_TIP),
            menu_button("Export…", "tray-arrow-down", self.export_menu),
            _icon_button("Keep", "bookmark-plus-outline", self.keep, _KEEP_TIP),
            _icon_button("Add to report", "file-document-plus-outline", self.add_to_report, _ADD_TIP),
        )
        self._word_box, self._icon_box = boxed(row(*self._words, spacing=6)), boxed(row(*self._icons, spacing=2))
        row(self._word_box, self._icon_box, spacing=0, on=self)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)
        self._show_words(not compact)
        self.refresh()

    @property
    def copy_button(self) -> QAbstractButton:
        return self._shown[0]

    @property
    def export_button(self) -> QAbstractButton:
        return self._shown[1]

    @property
    def keep_button(self) -> QAbstractButton:
        return self._shown[2]

    @property
    def add_button(self) -> QAbstractButton:
        return self._shown[3]

    @property
    def _shown(self) -> tuple[QAbstractButton, ...]:
        return self._icons if self._word_box.isHidden() else self._words

    def refresh(self) -> None:
        has_result = self._current() is not None
        for copy, export, keep, add in (self._words, self._icons):
            copy.setEnabled(has_result)
            export.setEnabled(has_result or self._always_export)
            keep.setEnabled(has_result)
            add.setEnabled(has_result)

    def copy(self) -> None:
        if (result := self._current()) is not None:
            copy_result(result)

    # These are imported late, since they bring in the analyses' machinery.
    def keep(self) -> None:
        from workbench.ui.widgets import keeping

        self._pass_on(keeping.keep)

    def copy_as_command(self) -> None:
        from workbench.ui.widgets import reporting

        self._pass_on(reporting.copy_as_command)

    def copy_as_python(self) -> None:
        from workbench.ui.widgets import reporting

        self._pass_on(reporting.copy_as_python)

    def add_to_report(self) -> None:
        from workbench.ui.widgets import reporting

        # Not among its ancestors: a panel's header is its dock's title bar.
        panel = next(
            panel
            for panel in self.window().findChildren(Panel)
            if panel.header.isAncestorOf(self) or panel.isAncestorOf(self)
        )
        self._pass_on(partial(reporting.add_to_report, shown_in=panel))

    def _pass_on(self, how: Callable[[Workspace, Result], None]) -> None:
        if (result := self._current()) is None:
            self._workspace.notified.emit("There is no up-to-date result here yet. Run the analysis first.", "info")
        else:
            how(self._workspace, result)

    def _fill_export_menu(self) -> None:
        self.export_menu.clear()
        self._fill(self.export_menu)
        self.export_menu.addSeparator()
        for text, copy in (("Copy as command", self.copy_as_command), ("Copy as Python", self.copy_as_python)):
            self.export_menu.addAction(text, copy).setEnabled(self._current() is not None)

    def _show_words(self, words: bool) -> None:
        self._word_box.setVisible(words)
        self._icon_box.setVisible(not words)

    def minimumSizeHint(self) -> QSize:
        return self._icon_box.sizeHint()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ParentChange and not self._compact and (parent := self.parentWidget()):
            parent.installEventFilter(self)
        return super().event(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest) and watched is (row := self.parentWidget()):
            assert row is not None
            others = row.sizeHint().width() - self.sizeHint().width()
            self._show_words(others + self._word_box.sizeHint().width() <= row.width())
        return False
