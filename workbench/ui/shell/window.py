"""The main window: the navigator, the docks and the bars around them."""

import logging
from collections.abc import Sequence
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QByteArray, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QResizeEvent
from PySide6.QtWidgets import QTabBar, QToolBar, QWidget

from workbench.errors import InputError
from workbench.locations import state_folder
from workbench.projects.project import Step
from workbench.ui.jobs import Job
from workbench.ui.shell.frame import WindowFrame
from workbench.ui.shell.menus import Menus
from workbench.ui.shell.monitor_opener import MonitorOpener
from workbench.ui.shell.search.popup import SearchPopup
from workbench.ui.shell.undo_keys import UndoKeys
from workbench.ui.shell.warm_up import warm_up
from workbench.ui.widgets.panel import USABLE_WIDTH
from workbench.ui.widgets.tab_order import order_tab_stops

_LEAST_WIDTH_UNFOLDED = 1100
_FRAME, _LEAST_SIZE = QSize(8, 40), QSize(540, 400)


def log_file() -> Path:
    return state_folder() / "workbench.log"


class MainWindow(WindowFrame):
    def __init__(self) -> None:
        super().__init__()
        workspace = self.workspace
        self.menus = Menus(self, self._open_search)
        UndoKeys(self)
        MonitorOpener(workspace, self.docks, self.notice)
        self._may_close = False
        self._add_navigator(self.navigator)
        self.setStatusBar(self.status)
        self.setAcceptDrops(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)

        self.docks.current_changed.connect(self._on_panel_changed)
        self.docks.help_requested.connect(self.show_help)
        self.docks.width_needed.connect(self._fold_navigator)
        workspace.changed.connect(self._show_title)
        workspace.project.on_undo_or_redo = self._show_where
        workspace.notified.connect(self.notify)
        workspace.offered.connect(lambda message, ways_on: self.notice.tell(message, "info", ways_on))
        workspace.save_requested.connect(lambda then: self.files.save(then=then))
        workspace.panel_requested.connect(self.show_panel)
        workspace.open_requested.connect(self.ask_to_open)
        workspace.files_requested.connect(self.open_files)
        workspace.example_requested.connect(self.open_example)
        workspace.question_asked.connect(self.answer)

        # A stated minimum keeps Qt from growing the window to suit its contents.
        self.setMinimumSize(_LEAST_SIZE)
        self.resize((self.screen().availableSize() - _FRAME).boundedTo(QSize(1440, 860)))
        if isinstance(geometry := workspace.preferences.value("geometry"), QByteArray):
            self.restoreGeometry(geometry)
        if isinstance(layout := workspace.preferences.value("layout"), QByteArray):
            self.docks.restore(layout)
        self.show_panel("welcome")
        self._show_title()

    def begin(self, files: Sequence[Path]) -> None:
        """The part of starting that can wait until the window is on screen."""
        self.files.offer_recovery()
        self.open_files(files)
        self.workspace.jobs.start(Job("warm up", "", warm_up, lambda _: self.docks.panel("monitor")))

    def report_exception(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        """The last stop for an exception. The project is immutable state, so it is whole whatever went wrong."""
        if isinstance(error, InputError):
            self.notify(str(error), "error")
            return
        logging.getLogger("workbench").error("Unexpected exception", exc_info=(kind, error, trace))
        problem = f"Something went wrong inside the program ({kind.__name__}: {str(error)[:200]})."
        self.notify(f"{problem} Your work is intact. The details are in {log_file()}.", "error")

    def _open_search(self) -> None:
        SearchPopup(self, self.menus)

    def _add_navigator(self, navigator: QWidget) -> None:
        bar = QToolBar("Navigator", self, movable=False)
        bar.setObjectName("navigator")
        bar.addWidget(navigator)
        self.addToolBar(Qt.ToolBarArea.LeftToolBarArea, bar)

    def _fold_navigator(self, panels: int, side_width: int) -> None:
        self.navigator.set_folded(self.width() - side_width < _LEAST_WIDTH_UNFOLDED + (panels - 1) * USABLE_WIDTH)
        # At once, since the docks are about to share out what is left.
        for holder in (self.navigator.parentWidget(), self):
            if holder is not None and (layout := holder.layout()) is not None:
                layout.activate()

    def _on_panel_changed(self, name: str) -> None:
        self.navigator.set_current(name)
        self.notice.keep_in_place()
        state = self.workspace.state.with_view("panel", name)
        if (key := state.view.get(f"fit of {name}", "")) in state.results and not self.workspace.is_fitting:
            state = state.with_view("monitor", key)
        self.workspace.project.amend(state)

    def _show_where(self, step: Step) -> None:
        """An undo in a panel that is out of sight would go unnoticed."""
        self.show_panel(self.docks.current if step.panel in ("", "welcome") else step.panel, take_focus=False)

    def _show_title(self) -> None:
        self.setWindowTitle(f"{self.files.name}[*] - Inference Workbench")
        self.setWindowModified(self.workspace.project.modified)

    def focusNextPrevChild(self, forward: bool) -> bool:
        for unseen in self.findChildren(QTabBar, options=Qt.FindChildOption.FindDirectChildrenOnly):
            unseen.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        order_tab_stops(self)
        return super().focusNextPrevChild(forward)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.docks.share_width()
        self.notice.keep_in_place()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_files([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._may_close:
            event.ignore()
            self.files.once_safe(self._close_soon)
            return
        if self.help is not None:
            self.help.close()
        self.workspace.preferences.setValue("geometry", self.saveGeometry())
        self.workspace.preferences.setValue("layout", self.saveState())
        self.workspace.preferences.sync()

    def _close_soon(self) -> None:
        """Lets any file that is being written finish first."""
        writing = any(key.startswith(("save", "export/")) for key in self.workspace.jobs.running)
        QTimer.singleShot(50 * writing, self, self._close_soon if writing else self.close_now)

    def close_now(self) -> None:
        """Closes without asking."""
        self._may_close = True
        self.close()
        self.workspace.jobs.close()
        self.files.close()
