"""All that a panel may know of the window: the project, the jobs, and ways to ask the shell for something."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QSettings, Signal

from workbench.errors import InputError
from workbench.features.catalogue import PANELS, panel_for
from workbench.locations import state_folder
from workbench.projects.pages import PageId
from workbench.projects.project import Project
from workbench.projects.state import Item, ProjectState, new_id
from workbench.ui.jobs import Job, JobRunner

if TYPE_CHECKING:
    from workbench.analyses.analysis import AnyAnalysis
    from workbench.analyses.settings import Settings


class Workspace(QObject):
    changed = Signal()
    """The project's state was replaced."""
    previewed = Signal(str, object)
    """A fit's key, and the parameters to show for it while it runs or is replayed; None ends the preview."""
    notified = Signal(str, str)
    """A message for the whole window, and its level: info, warning or error."""
    offered = Signal(str, object)
    """A message for the whole window, and a mapping from the captions of its buttons to what they do."""
    save_requested = Signal(object)
    """Asks for the project to be saved, and for this function to be called once it has been."""
    panel_requested = Signal(str)
    monitor_requested = Signal(str)
    """Asks for the EM monitor beside this panel."""
    fit_began = Signal(str)
    """The monitored fit, which is of this panel, has something to show."""
    fit_ended = Signal(str, str)
    """The panel of the monitored fit, and the key under which its result has been filed."""
    open_requested = Signal(str)
    """Asks for the Open dialog, for one panel's files or, given "", for all."""
    files_requested = Signal(list)
    example_requested = Signal(object)
    question_asked = Signal(str, object)
    """A table's id, and the `Question` to answer about it."""

    def __init__(self, parent: QObject | None) -> None:
        super().__init__(parent)
        self.project = Project()
        self.jobs = JobRunner(self)
        self.preferences = QSettings(str(state_folder() / "preferences.ini"), QSettings.Format.IniFormat, self)
        self.monitored: Job | None = None
        self._inputs_unchanged: dict[Job, Callable[[], bool]] = {}
        self.saving_folder: Path | None = None
        self._opening_for = ""
        self.open_requested.connect(self._note_who_asks)
        self.project.subscribe(self._on_project_changed)
        self.jobs.failed.connect(lambda error: self.notified.emit(str(error), "error"))

    @property
    def state(self) -> ProjectState:
        return self.project.state

    @property
    def is_fitting(self) -> bool:
        return self.monitored is not None and self.jobs.running.get(self.monitored.key) is self.monitored

    def add_item(self, label: str, item: Item, opened_from: Path | None = None) -> str:
        """Adds it as one undoable step, and returns its id.

        It is shown in its own panel, unless it is from a file that another panel has just asked for.
        """
        key, panel = new_id(), panel_for(item).name
        state = self.state.with_item(key, item).with_view(panel, key)
        self.project.apply(label, state if opened_from is None else state.with_file(key, opened_from))
        asker = self._opening_for if opened_from and self._opening_for == self.state.view.get("panel") else panel
        if asker == panel:
            self.panel_requested.emit(panel)
        elif getattr(item, "notes", ()):
            # What was assumed in reading it has to be seen.
            self.panel_requested.emit(panel)
            title = next(entry.title for entry in PANELS if entry.name == asker)
            back = {f"Back to {title}": partial(self.panel_requested.emit, asker)}
            self.offered.emit(f"Opened “{item.name}”. Check how it was read.", back)
        else:
            self.offered.emit(
                f"Opened “{item.name}”: {item.summary()}.", {"Show it": partial(self._show_if_there, key)}
            )
        return key

    def _show_if_there(self, key: str) -> None:
        if key in self.state.items:
            self.show_item(key)

    def _note_who_asks(self, kind: str) -> None:
        self._opening_for = self.state.view.get("panel", "") if kind else ""

    def show_item(self, key: str) -> None:
        panel = panel_for(self.state.items[key]).name
        self.project.amend(self.state.with_view(panel, key))
        self.panel_requested.emit(panel)

    def hand_over(
        self, page: PageId, items: Mapping[str, str] | None = None, options: Mapping[str, Any] | None = None
    ) -> None:
        """Shows a page of any panel, with these choices made in it."""
        self.project.amend(self.state.handed_over(page, items, options))
        self.panel_requested.emit(page.panel)

    def analyse(
        self,
        key: str,
        title: str,
        analysis: "AnyAnalysis",
        current_inputs: Callable[[], Any],
        settings: "Settings",
        monitored: bool = False,
        watch: bool = False,
        **callbacks: Any,
    ) -> Job:
        """Runs an analysis as a job with the given `Job` callbacks. It is cancelled as soon as an input changes.

        `current_inputs` reads the inputs from the project, raising LookupError if one has gone. A `monitored` fit
        appears in the EM monitor, which replays it if `on_done` files the result under `key`.
        """
        from workbench.analyses.inputs import revisions

        inputs = current_inputs()
        job = Job(key, title, lambda progress: analysis(inputs, settings, progress), **callbacks)
        self._inputs_unchanged[job] = lambda: revisions(current_inputs()) == revisions(inputs)
        if monitored:
            self.monitored = job
            job.progress.set_watched(watch or self.preferences.value("pace") == "watch")
            self._monitor_once_under_way(job)
        return self.jobs.start(job)

    def _monitor_once_under_way(self, job: Job) -> None:
        """A fit that is refused at the outset never opens the monitor."""
        panel, on_snapshot, on_done = self.state.view.get("panel", ""), job.on_snapshot, job.on_done

        def done(outcome: object) -> None:
            on_done(outcome)
            self.fit_ended.emit(panel, job.key)

        def first(then: Callable[[Any], object], outcome: object) -> None:
            job.on_snapshot, job.on_done = on_snapshot, done
            self.project.amend(self.state.with_view("monitor", job.key).with_view(f"fit of {panel}", job.key))
            self.fit_began.emit(panel)
            then(outcome)

        job.on_snapshot, job.on_done = partial(first, on_snapshot), partial(first, done)

    def _on_project_changed(self) -> None:
        checks = {job: check for job, check in self._inputs_unchanged.items() if self.jobs.running.get(job.key) is job}
        self._inputs_unchanged = dict(checks)
        for job, check in checks.items():
            try:
                unchanged = check()
            except (LookupError, InputError):
                unchanged = False
            if not unchanged:
                self.jobs.cancel(job.key)
                if job is self.monitored:
                    self.notified.emit(f"{job.title} was stopped because its inputs changed. Run it again.", "info")
        self.changed.emit()
