"""Decides which fits the EM monitor opens for."""

from PySide6.QtCore import QObject

from workbench.ui.shell.docks import Docks
from workbench.ui.shell.window_notice import WindowNotice
from workbench.ui.widgets.controls import delayed
from workbench.ui.workspace import Workspace

_WORTH_WATCHING_MILLISECONDS = 1500
_WITHOUT_A_RESULT_PAGE = "network"


class MonitorOpener(QObject):
    """A fit is worth watching if it is slowed down to be watched, or if it takes a while."""

    def __init__(self, workspace: Workspace, docks: Docks, notice: WindowNotice) -> None:
        super().__init__(docks)
        self._workspace, self._docks, self._notice = workspace, docks, notice
        self._panel = ""
        self._patience = delayed(self, _WORTH_WATCHING_MILLISECONDS, self._open_if_running)
        workspace.fit_began.connect(self._on_began)
        workspace.fit_ended.connect(self._on_ended)
        workspace.monitor_requested.connect(self._open)

    def _open(self, panel: str) -> bool:
        return self._docks.show_beside("monitor", panel)

    def _on_began(self, panel: str) -> None:
        self._panel = panel
        self._patience.start()
        if (job := self._workspace.monitored) is not None and job.progress.watched:
            self._open(panel)

    def _open_if_running(self) -> None:
        if self._workspace.is_fitting:
            self._open(self._panel)

    def _on_ended(self, panel: str, key: str) -> None:
        """How a network's fit went is told only in the monitor, so without that it takes a message."""
        result = self._workspace.state.results.get(key)
        if panel != _WITHOUT_A_RESULT_PAGE or result is None or result.history is None:
            return
        has_course = result.history.best_start.iterations > 1
        if not (self._docks.docks["monitor"].isVisible() or ((has_course or result.warnings) and self._open(panel))):
            message = "\n".join([result.headline, *result.warnings])
            way_on = {"Show the EM monitor": lambda: self._docks.show("monitor")}
            self._notice.tell(message, "warning" if result.warnings else "info", way_on)
