"""Denoises an image, a sound or a column as soon as it is opened, and compares the methods."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from workbench.analyses.analysis import Analysis
from workbench.analyses.denoising.comparison import COMPARE
from workbench.analyses.denoising.denoise import DENOISE
from workbench.analyses.denoising.source import DenoiseInputs
from workbench.formats.recordings import ARRAY_FORMAT, IMAGE_FORMATS, RECORDINGS, SOUND_FORMAT
from workbench.models.dataset import Dataset
from workbench.models.figure import Line
from workbench.models.recording import Recording
from workbench.models.result import Result
from workbench.ui.jobs import Job
from workbench.ui.panels.denoise.image_view import ImageComparison
from workbench.ui.panels.denoise.signal_divider import SignalDivider
from workbench.ui.widgets.analysis_page import AnalysisPage, Source
from workbench.ui.widgets.analysis_panel import AnalysisPanel
from workbench.ui.widgets.controls import button
from workbench.ui.widgets.file_dialogs import export_model
from workbench.ui.widgets.panel import empty_state
from workbench.ui.widgets.time_zoom import TimeZoom
from workbench.ui.workspace import Workspace

_OPEN = "Open an image or a sound…"
_SOURCES = (
    Source("recording", "Image or sound", Recording, needed_if={"source": ("recording",)}),
    Source("table", "Data", needed_if={"source": ("table",)}),
)


class DenoisePanel(AnalysisPanel):
    def __init__(self, workspace: Workspace) -> None:
        def ask_to_open() -> None:
            workspace.open_requested.emit("denoise")

        def use_a_column() -> None:
            self.page.edit(source="table")
            if not workspace.state.of_kind(Dataset):
                workspace.open_requested.emit("data")

        def page(title: str, analysis: Analysis[Any, Any], purpose: str) -> AnalysisPage:
            ways_in = button(_OPEN, ask_to_open, "primary"), button("Use a table's column", use_a_column)
            placeholder = empty_state(workspace, title, purpose, "denoise", *ways_in)
            made = AnalysisPage(
                workspace, analysis.name, title, analysis, _SOURCES, DenoiseInputs, True, placeholder=placeholder
            )
            made.form.insert_below("source", opener := button(_OPEN, ask_to_open))
            made.refreshed.connect(lambda: opener.setVisible(made.options()["source"] == "recording"))
            return made

        self.cleaning = page(
            "Remove noise", DENOISE, "From an image, a sound or a column. The noise level is found for you."
        )
        self.comparing = page(
            "Compare methods", COMPARE, "Adds known noise to a clean input, and measures each method's error."
        )
        super().__init__(
            workspace, "denoise", "Denoise", {shown.title: shown for shown in (self.cleaning, self.comparing)}
        )
        self.images, self._zoom = ImageComparison(), TimeZoom(self.cleaning)
        self.divider: SignalDivider | None = None
        self._shown: Result | None = None
        self.keep = button("Save the result…", self._keep, "primary")
        self.cleaning.controls.addWidget(self.keep)
        self.cleaning.view.extras.addWidget(self.images)
        self.cleaning.refreshed.connect(self._show_result)
        self.export_menu.aboutToShow.connect(self._offer_the_result)
        self.images.hide()

    def open_file(self, path: Path) -> None:
        job = Job(
            f"open/{path}",
            f"Opening {path.name}",
            lambda progress: RECORDINGS.read(path, progress),
            lambda recording: self.workspace.add_item(f"Open {path.name}", recording, opened_from=path),
        )
        self.workspace.jobs.start(job)

    def refresh(self) -> None:
        """A recording that was just opened, or clicked in the navigator, becomes the input.

        The comparison begins with the input of the first page.
        """
        state = self.workspace.state
        if (asked := state.view.get("denoise")) in state.items:
            saved = state.settings.get(self.page.key, {})
            options = {**saved.get("options", {}), "source": "recording"}
            chosen = {"items": {**saved.get("items", {}), "recording": asked}, "options": options}
            self.workspace.project.amend(state.with_settings(self.page.key, chosen).with_view("denoise", ""))
        elif self.page is self.comparing and self.comparing.key not in state.settings and self.cleaning.result:
            options = {name: self.cleaning.options()[name] for name in ("source", "column")}
            chosen = {**state.settings.get(self.cleaning.key, {}), "options": options}
            self.workspace.project.amend(state.with_settings(self.comparing.key, chosen))
        super().refresh()

    def _show_result(self) -> None:
        view = self.cleaning.view
        self.keep.setEnabled(self.cleaning.is_current())
        self.keep.setText("Add to the project" if self.cleaning.options()["source"] == "table" else "Save the result…")
        if (result := view.result) is self._shown:
            return
        self._shown = result
        before = None if result is None else result.outputs["before"]
        self.images.setVisible(before is not None and before.is_image)
        if result is not None and before is not None and before.is_image:
            self.images.show_images(result)
        line = result.figures[0].layers[0] if result and before and not before.is_image and result.figures else None
        if self.divider is None and line is not None:
            self.divider = SignalDivider(view.plots[0])
        if self.divider is not None:
            self.divider.show_for((line.x[0], line.x[-1]) if isinstance(line, Line) else None)

    def _offer_the_result(self) -> None:
        result = self.cleaning.result
        if self.page is self.cleaning and result is not None and "table" not in result.outputs:
            self.export_menu.addAction("The denoised image or sound…", self._keep)

    def _keep(self) -> None:
        assert self.cleaning.result is not None
        outputs = self.cleaning.result.outputs
        if "table" in outputs:
            self.workspace.add_item("Add dataset", outputs["table"])
            return
        after: Recording = outputs["after"]
        images = IMAGE_FORMATS if after.depth in ("uint8", "uint16") else IMAGE_FORMATS[1:2]
        suitable = images if after.is_image else (SOUND_FORMAT,) if after.rate else ()
        export_model(self, self.workspace, replace(RECORDINGS, formats=(*suitable, ARRAY_FORMAT)), after, after.name)
