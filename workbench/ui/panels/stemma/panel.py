"""Opens collations and plain texts, and shows their stemma."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer

from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.features import Example
from workbench.formats.files import extension
from workbench.formats.stemma import COLLATIONS
from workbench.formats.tables import TABLES
from workbench.models.stemma.collation import Collation
from workbench.ui.jobs import Job
from workbench.ui.panels.stemma.page import StemmaPage
from workbench.ui.widgets.analysis_panel import AnalysisPanel
from workbench.ui.widgets.controls import button
from workbench.ui.widgets.panel import empty_state
from workbench.ui.workspace import Workspace

_OPEN_TIP = "A table with a column or row for each witness, CollateX JSON, TEI, NEXUS, or several .txt files at once."


class StemmaPanel(AnalysisPanel):
    def __init__(self, workspace: Workspace) -> None:
        def ask() -> None:
            workspace.open_requested.emit("stemma")

        placeholder = empty_state(
            workspace,
            "Which manuscript was copied from which?",
            "Open aligned witnesses (a table, CollateX JSON, TEI or NEXUS), or select several plain text files to have "
            "them aligned. Their variants suggest a family tree.",
            "stemma",
            button("Open witnesses…", ask, "primary", _OPEN_TIP),
        )
        page = StemmaPage(workspace, placeholder)
        super().__init__(workspace, "stemma", "Stemma", {"Stemma": page})
        page.controls.insertWidget(1, button("Open witnesses…", ask, tip=_OPEN_TIP))
        self._texts: list[Path] = []

    def open_file(self, path: Path) -> None:
        """Text files that are opened together arrive one by one, and make one collation."""
        if extension(path) == ".txt":
            self._texts.append(path)
            QTimer.singleShot(0, self, self._open_texts)
        else:
            self._open(path, partial(COLLATIONS.read, path))

    def start_example(self, example: Example) -> None:
        self.page.refresh()

    def _open_texts(self) -> None:
        paths, self._texts = self._texts, []
        if len(paths) == 1:
            self._open(paths[0], partial(COLLATIONS.read, paths[0]))
        elif paths:
            folder = paths[0].parent
            self._open(
                folder,
                partial(_read_texts, paths),
                sorted(path for path in folder.glob("*") if extension(path) == ".txt") == sorted(paths),
            )

    def _open(self, path: Path, read: Callable[[Progress], Collation], is_whole: bool = True) -> None:
        """`is_whole` says that the command, given `path`, would read the same."""
        add = partial(self.workspace.add_item, f"Open {path.name}", opened_from=path if is_whole else None)

        def refused(error: InputError) -> None:
            may_be_a_table = extension(path) in TABLES.readable
            way_out = " To open it as an ordinary table, go to Data and open it there." if may_be_a_table else ""
            self.workspace.notified.emit(f"{error}{way_out}", "error")

        self.workspace.jobs.start(Job(f"open/{path}", f"Opening {path.name}", read, add, refused))


def _read_texts(paths: Sequence[Path], progress: Progress) -> Collation:
    # Imported on the job's thread, since it loads the kernels that align texts.
    from workbench.formats.stemma.plain_texts import read_together

    return read_together(paths, progress)
