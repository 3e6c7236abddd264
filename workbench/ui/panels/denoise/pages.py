"""The page that removes noise, and what it shares with the one that compares methods."""

from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QMenu

from workbench.analyses.analysis import Analysis
from workbench.analyses.denoise.denoise import DENOISE, Denoised
from workbench.formats.denoise import RECORDINGS
from workbench.models.figures.figure import Line
from workbench.models.result import Made, Result
from workbench.models.tables.dataset import Dataset
from workbench.ui.panels.denoise.image_view import ImageComparison
from workbench.ui.panels.denoise.signal_divider import SignalDivider
from workbench.ui.widgets.analysis_page import AnalysisPage
from workbench.ui.widgets.controls import button
from workbench.ui.widgets.file_dialogs import export_model
from workbench.ui.widgets.panel import empty_state
from workbench.ui.widgets.time_zoom import TimeZoom
from workbench.ui.workspace import Workspace

_OPEN = "Open an image or a sound…"


class InputPage(AnalysisPage[Made]):
    """Works on an image, a sound or a column as soon as one is chosen."""

    def __init__(self, workspace: Workspace, title: str, analysis: Analysis[Any, Any, Made], purpose: str) -> None:
        ways_in = button(_OPEN, self._ask_to_open, "primary"), button("Use a table's column", self._use_a_column)
        placeholder = empty_state(workspace, title, purpose, "denoise", *ways_in)
        super().__init__(workspace, analysis.name, title, analysis, live=True, placeholder=placeholder)
        self._opener = button(_OPEN, self._ask_to_open)
        self.form.insert_below("source", self._opener)

    def refresh(self) -> None:
        super().refresh()
        self._opener.setVisible(self.options()["source"] == "recording")

    def _ask_to_open(self) -> None:
        self.workspace.open_requested.emit("denoise")

    def _use_a_column(self) -> None:
        self.edit(source="table")
        if not self.workspace.state.of_kind(Dataset):
            self.workspace.open_requested.emit("data")


class CleaningPage(InputPage[Denoised]):
    def __init__(self, workspace: Workspace) -> None:
        purpose = "From an image, a sound or a column. The noise level is found for you."
        super().__init__(workspace, "Remove noise", DENOISE, purpose)
        self.images, self.keep = ImageComparison(), button("", self._keep, "primary")
        self.divider: SignalDivider | None = None
        self._drawn: Result | None = None
        self.controls.addWidget(self.keep)
        self.view.extras.addWidget(self.images)
        self.images.hide()
        TimeZoom(self)

    def refresh(self) -> None:
        super().refresh()
        self.keep.setEnabled(self.is_current())
        self.keep.setText("Add to the project" if self.options()["source"] == "table" else "Save the result…")
        if self.view.result is not self._drawn:
            self._drawn = self.view.result
            self._draw(self._drawn)

    def fill_export_menu(self, menu: QMenu) -> None:
        if self.outputs is not None and self.outputs.table is None:
            menu.addAction("The denoised image or sound…", self._keep)
        super().fill_export_menu(menu)

    def _draw(self, result: Result | None) -> None:
        made = result.outputs_as(Denoised) if result else None
        is_image = made is not None and made.before.is_image
        self.images.setVisible(is_image)
        span = None
        if result is not None and made is not None and is_image:
            self.images.show_images(result.with_outputs(made))
        elif result is not None and result.figures and isinstance(line := result.figures[0].layers[0], Line):
            self.divider, span = self.divider or SignalDivider(self.view.plots[0]), (line.x[0], line.x[-1])
        if self.divider is not None:
            self.divider.show_for(span)

    def _keep(self) -> None:
        assert self.result is not None
        outputs = self.result.outputs
        if outputs.table is not None:
            self.workspace.add_item("Add dataset", outputs.table)
            return
        after = outputs.after
        suitable = [form for form in RECORDINGS.formats if form.extensions[0] in after.extensions]
        suitable.sort(key=lambda form: after.usual_extension not in form.extensions)
        export_model(self, self.workspace, replace(RECORDINGS, formats=tuple(suitable)), after, after.name)
