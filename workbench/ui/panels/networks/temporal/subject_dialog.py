"""Takes the findings of one subject of a table."""

from dataclasses import replace

from PySide6.QtWidgets import QWidget

from workbench.analyses.temporal.findings import Subjects, as_scenario, subjects_in
from workbench.engine.progress import Progress
from workbench.models.networks.document import NetworkDocument
from workbench.models.tables.dataset import Dataset
from workbench.projects.fits import fit_key
from workbench.ui.panels.networks.editing import Editing
from workbench.ui.widgets.controls import Choice, label
from workbench.ui.widgets.dialog import Dialog
from workbench.ui.widgets.follower import Follower
from workbench.ui.widgets.option_form import Field

STEPS_AHEAD = 3
_HOW = (
    "Step 0 is the subject's earliest row. The steps after its last are forecast. This replaces the present findings."
)


class SubjectDialog(Dialog):
    def __init__(self, parent: QWidget, editing: Editing) -> None:
        super().__init__(parent, "Take findings from a subject", "Take findings")
        self._editing = editing
        state = editing.workspace.state
        self._tables = state.of_kind(Dataset)
        self._fit = state.page(fit_key(editing.key))
        self._found = Follower[tuple[Subjects, list[str]]](
            editing.workspace.jobs, "subjects", "Finding the subjects", self._show_subjects
        )
        self.table = Choice("Data", {key: table.name for key, table in self._tables.items()})
        fitted_to = self._fit.items.get("table")
        self.table.choose(fitted_to if fitted_to in self._tables else list(self._tables)[-1])
        self.table.activated.connect(self._look)
        self.subject = Choice("Subject")
        self.fill(Field("Data", self.table), Field("Subject", self.subject), label(_HOW, "caption", wrap=True), None)
        self.resize(560, 340)
        self.finished.connect(self._found.clear)
        self._look()

    def _look(self) -> None:
        network = self._editing.document.network
        table = self._tables[self.table.key]
        options = self._fit.options if self._fit.items.get("table") == self.table.key else {}

        def work(progress: Progress) -> tuple[Subjects, list[str]]:
            subjects = subjects_in(network, table, options, progress)
            return subjects, subjects.names

        self.confirm.setEnabled(False)
        self._found.ask(self.table.key, work)

    def _show_subjects(self) -> None:
        found = self._found.current
        self.subject.set_choices({str(place): name for place, name in enumerate(found[1])} if found else {})
        self.subject.setCurrentIndex(0)
        self.confirm.setEnabled(found is not None)
        if self._found.error is not None:
            self.show_problem(self._found.error)
        else:
            self.notice.say(" ".join([found[0].timeline.spacing(), *found[0].notes]) if found else "", "info")

    def commit(self) -> None:
        assert self._found.current is not None
        codes = self._found.current[0].at(self.subject.currentIndex())

        def change(document: NetworkDocument) -> NetworkDocument:
            network = document.network
            steps = max(document.steps or network.steps, len(codes) + STEPS_AHEAD)
            return replace(document, steps=steps, scenario=as_scenario(network, codes))

        self._editing.apply(f"Take the findings of {self.subject.currentText()}", change)
        self._editing.forecast_requested.emit()
