"""Draws a table of cases from the network into the project."""

from PySide6.QtWidgets import QWidget

from workbench.analyses.networks.sample import SAMPLE, SampleInputs, SampleSettings
from workbench.errors import InputError
from workbench.ui.jobs import Job
from workbench.ui.panels.networks.editing import Editing
from workbench.ui.widgets.controls import label
from workbench.ui.widgets.dialog import Dialog
from workbench.ui.widgets.option_form import OptionForm


class SampleDialog(Dialog):
    def __init__(self, parent: QWidget, editing: Editing) -> None:
        super().__init__(parent, "Sample a table", "Sample")
        self._editing, self.form = editing, OptionForm(SampleSettings)
        self.fill(
            label("Draws cases from the network's tables. Evidence plays no part.", "muted", wrap=True), self.form, None
        )
        self.setMinimumWidth(340)

    def commit(self) -> None:
        inputs, settings = SampleInputs(self._editing.document.finished_network()), self.form.settings()
        workspace = self._editing.workspace
        workspace.jobs.start(
            Job(
                "sample", "Sampling", lambda progress: SAMPLE(inputs, settings, progress),
                lambda result: workspace.add_item("Sample a table", result.outputs.table),
            )
        )  # fmt: skip

    def show_problem(self, error: InputError) -> None:
        self.notice.say("" if self.form.blame(error) else str(error))
