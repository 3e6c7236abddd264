"""Denoises an image, a sound or a column as soon as it is opened, and compares the methods."""

from functools import partial
from pathlib import Path

from workbench.analyses.denoise.comparison import COMPARE
from workbench.formats.denoise import RECORDINGS
from workbench.ui.jobs import Job
from workbench.ui.panels.denoise.pages import CleaningPage, InputPage
from workbench.ui.widgets.analysis_panel import AnalysisPanel
from workbench.ui.workspace import Workspace


class DenoisePanel(AnalysisPanel):
    def __init__(self, workspace: Workspace) -> None:
        purpose = "Adds known noise to a clean input, and measures each method's error."
        self.cleaning, self.comparing = (
            CleaningPage(workspace),
            InputPage(workspace, "Compare methods", COMPARE, purpose),
        )
        super().__init__(
            workspace, "denoise", "Denoise", {page.title: page for page in (self.cleaning, self.comparing)}
        )

    def open_file(self, path: Path) -> None:
        add = partial(self.workspace.add_item, f"Open {path.name}", opened_from=path)
        self.workspace.jobs.start(Job(f"open/{path}", f"Opening {path.name}", partial(RECORDINGS.read, path), add))

    def refresh(self) -> None:
        """A recording that was just opened, or clicked in the navigator, becomes the input.

        The comparison begins with the input of the first page.
        """
        state = self.workspace.state
        if asked := self.asked_item:
            self.workspace.project.amend(
                state.handed_over(self.id_of(self.page), {"recording": asked}, {"source": "recording"})
            )
        elif self.page is self.comparing and self.comparing.key not in state.pages and self.cleaning.result:
            options = {name: self.cleaning.options()[name] for name in ("source", "column")}
            self.workspace.project.amend(
                state.handed_over(self.id_of(self.comparing), self.cleaning.saved.items, options)
            )
        super().refresh()
