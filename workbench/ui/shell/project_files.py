"""New, Open, Save and crash recovery for the project, none of which may lose work."""

import threading
import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QDialog, QWidget

from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.files import obstacle
from workbench.locations import state_folder
from workbench.projects.damage import DamagedError
from workbench.projects.recovery import Abandoned, Recovery, abandoned_work
from workbench.projects.state import ProjectState
from workbench.ui.jobs import Job
from workbench.ui.shell.recent import remember_file
from workbench.ui.widgets.file_dialogs import ask, ask_file_to_save
from workbench.ui.widgets.notice import Notice
from workbench.ui.workspace import Workspace

PROJECT_EXTENSION = ".wbench"
_RECOVERY_DELAY_MILLISECONDS = 1000
_FORGETTING = "To save memory, the oldest steps can no longer be undone. The project itself is whole."


def _stamp(path: Path) -> int | None:
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return None


class ProjectFiles(QObject):
    def __init__(self, window: QWidget, workspace: Workspace, recovery_notice: Notice) -> None:
        super().__init__(window)
        self._window, self._workspace, self._project = window, workspace, workspace.project
        self._notice = recovery_notice
        self._recovery = Recovery()
        self._stamp_on_disk: int | None = None
        self._saving = threading.Lock()
        self._after_saving: Callable[[], object] | None = None
        self._cannot_recover = False
        self._recovery_timer = QTimer(self, singleShot=True, interval=_RECOVERY_DELAY_MILLISECONDS)
        self._recovery_timer.timeout.connect(self._keep_for_recovery)
        workspace.changed.connect(self._on_change)
        workspace.jobs.changed.connect(self._go_on_after_saving)
        self._project.on_first_forgetting = lambda: workspace.notified.emit(_FORGETTING, "info")

    @property
    def name(self) -> str:
        return self._project.path.stem if self._project.path else "Untitled"

    def once_safe(self, proceed: Callable[[], object]) -> None:
        """Proceeds when no work would be lost: at once, after saving, or when the user lets it go."""
        if self._is_saving:
            self._after_saving = lambda: self.once_safe(proceed)
        elif not self._project.modified:
            proceed()
        elif (answer := ask(self._window, f"Save the changes to “{self.name}”?", "Save", "Don't save")) == "Save":
            self.save(then=lambda: self.once_safe(proceed))
        elif answer is not None:
            proceed()

    def new(self) -> None:
        self.once_safe(lambda: self._replace(ProjectState(), None))

    def open(self, path: Path, then: Callable[[], object] = lambda: None) -> None:
        def opened(state: ProjectState) -> None:
            self._replace(state, path)
            remember_file(self._workspace, path)
            then()

        def read(progress: Progress) -> ProjectState:
            from workbench.projects.archive import load_project

            return load_project(path, progress)

        self._load(f"Opening {path.name}", read, opened)

    def save(self, then: Callable[[], object] = lambda: None, ask_where: bool = False) -> None:
        if self._is_saving:
            self._after_saving = lambda: self.save(then, ask_where)
            return
        path = None if ask_where else self._project.path
        if path is not None and _stamp(path) not in (self._stamp_on_disk, None):
            question = f"{path.name} has been changed since this window opened it, perhaps in another window."
            if (answer := ask(self._window, question, "Save as…", "Overwrite")) is None:
                return
            path = path if answer == "Overwrite" else None
        filters = {"Workbench project": (PROJECT_EXTENSION,)}
        if (
            target := path or ask_file_to_save(self._window, self._workspace, "Save project", self.name, filters)
        ) is None:
            return
        step = self._project.step

        def write(progress: Progress) -> None:
            from workbench.projects.archive import save_project

            # A save that was cancelled may still be winding down, and must not land on top of this one.
            with self._saving:
                save_project(step.state, target, progress)

        def saved(_: None) -> None:
            self._stamp_on_disk = _stamp(target)
            remember_file(self._workspace, target)
            self._project.mark_saved(step, target)
            then()

        def failed(error: InputError) -> None:
            self._after_saving = None
            self._workspace.notified.emit(f"{error} Your work is still open here, unsaved.", "error")

        self._workspace.jobs.start(Job("save", f"Saving {target.name}", write, saved, failed))

    def offer_recovery(self) -> None:
        if not (found := abandoned_work()):
            self._notice.clear()
            return
        work = found[0]

        def discard() -> None:
            if ask(self._window, "The unsaved work will be gone for good.", "Discard"):
                work.discard()
                self.offer_recovery()

        name, when = (
            work.path.stem if work.path else "Untitled",
            time.strftime("%d %b %H:%M", time.localtime(work.modified)),
        )
        self._notice.say(
            f"A window closed unexpectedly with unsaved work on “{name}” ({when}).",
            "warning",
            {"Recover": lambda: self._recover(work), "Discard": discard, "Later": self._notice.clear},
        )

    def close(self) -> None:
        self._recovery_timer.stop()
        self._recovery.clear()

    @property
    def _is_saving(self) -> bool:
        return "save" in self._workspace.jobs.running

    def _go_on_after_saving(self) -> None:
        if self._after_saving is not None and not self._is_saving:
            waiting, self._after_saving = self._after_saving, None
            waiting()

    def _recover(self, work: Abandoned) -> None:
        def recovered(state: ProjectState) -> None:
            self._replace(state, work.path, saved=False)
            self._recovery.take_over(work)
            self.offer_recovery()

        self._load("Recovering", lambda progress: work.load(), recovered)

    def _load(self, title: str, read: Callable[[Progress], ProjectState], use: Callable[[ProjectState], None]) -> None:
        """Asks about unsaved work only once the other project has proved readable."""

        def failed(error: InputError) -> None:
            if not isinstance(damage := error.__cause__, DamagedError):
                self._workspace.notified.emit(str(error), "error")
                return
            question = f"The project is damaged: {damage.lost} cannot be read. The rest can be opened as a new project."
            if ask(self._window, question, "Open the rest"):
                self.once_safe(lambda: self._replace(damage.rest, None, saved=False))

        self._workspace.jobs.start(
            Job("open project", title, read, lambda state: self.once_safe(lambda: use(state)), failed)
        )

    def _replace(self, state: ProjectState, path: Path | None, saved: bool = True) -> None:
        for dialog in self._window.findChildren(QDialog):
            if dialog.isVisible() and dialog.isModal():
                dialog.reject()
        self._workspace.jobs.cancel_all(sparing=("export/", "warm up"))
        self._stamp_on_disk = _stamp(path) if path and saved else None
        self._workspace.saving_folder = path and path.parent
        self._project.reset(state, path, saved)
        panel = state.view.get("panel", "welcome")
        if state.view.get("fit of network") in state.results:
            self._workspace.monitor_requested.emit("network")
        self._workspace.panel_requested.emit(panel)

    def _on_change(self) -> None:
        if not self._recovery_timer.isActive():
            self._recovery_timer.start()

    def _keep_for_recovery(self) -> None:
        if "recovery" in self._workspace.jobs.running:
            self._recovery_timer.start()
            return
        state, path, modified = self._project.state, self._project.path, self._project.modified

        def keep(progress: Progress) -> str | None:
            try:
                self._recovery.write(state, path, progress) if modified else self._recovery.clear()
            except (OSError, InputError) as error:
                refusal = error if isinstance(error, OSError) else error.__cause__
                return obstacle(refusal)[0] if isinstance(refusal, OSError) else str(error)
            return None

        self._workspace.jobs.start(Job("recovery", "", keep, self._on_kept))

    def _on_kept(self, cause: str | None) -> None:
        """Warns when it begins to fail, and not again after every change."""
        if cause and not self._cannot_recover:
            self._workspace.notified.emit(
                f"Cannot keep a copy for crash recovery in {state_folder()}: {cause}. Save your work often, or set "
                "WORKBENCH_STATE to another folder.",
                "warning",
            )
        self._cannot_recover = cause is not None
