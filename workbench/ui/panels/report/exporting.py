"""Saves a project's report, with the window or without."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QLocale
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication

from workbench.errors import InputError
from workbench.formats.registry import Format, Formats
from workbench.formats.report_layout import ReportPages
from workbench.projects.reporting import Illustrate, caveat
from workbench.projects.state import ProjectState
from workbench.ui.theme import apply_theme
from workbench.ui.widgets.illustrator import Illustrator
from workbench.ui.workspace import Workspace

REPORTS = Formats[ReportPages](
    "a report",
    (
        Format("Web page", (".html", ".htm"), None, "workbench.formats.report:write"),
        Format("PDF document", (".pdf",), None, "workbench.ui.panels.report.pdf:write"),
        Format("Word document", (".docx",), None, "workbench.formats.report_word:write"),
    ),
)


def pages_of(state: ProjectState, untitled: str) -> ReportPages:
    blocks = state.report.blocks
    caveats = {block.id: caveat(block, state) for block in blocks}
    is_american = QLocale().measurementSystem() == QLocale.MeasurementSystem.ImperialUSSystem
    return ReportPages(state.report.title or untitled, blocks, caveats, is_american)


@contextmanager
def drawing_unseen(state: ProjectState) -> Iterator[Illustrate]:
    """Starts as much of Qt as it takes to draw, which needs no display."""
    if QApplication.instance() is None:
        # Windows always has a desktop to draw for, and offscreen Qt finds none of its fonts.
        os.environ["QT_QPA_PLATFORM"] = "windows" if sys.platform == "win32" else "offscreen"
        QApplication([])
        apply_theme("light")
    if not QFontDatabase.families():
        raise InputError("This computer has no fonts. On Debian or Ubuntu, run: sudo apt install fonts-dejavu-core")
    workspace = Workspace(None)
    workspace.project.reset(state, None)
    try:
        yield Illustrator.of(workspace).illustrate
    finally:
        workspace.jobs.close()
