"""Asking which file to open or save, and running the export."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFileDialog, QLineEdit, QMessageBox, QWidget

from workbench.engine.progress import Progress
from workbench.formats.files import extension
from workbench.formats.registry import Formats
from workbench.ui.jobs import Job
from workbench.ui.workspace import Workspace

Filters = Mapping[str, Sequence[str]]
"""Extensions by the title of their format."""


def _patterns(filters: Filters, endings: Sequence[str] = ("",)) -> dict[str, Sequence[str]]:
    return {
        f"{title} ({' '.join(f'*{suffix}{ending}' for suffix in suffixes for ending in endings)})": suffixes
        for title, suffixes in filters.items()
    }


def _folder(workspace: Workspace) -> Path:
    return Path(str(workspace.preferences.value("folder", str(Path.cwd()))))


def _drop_suggestions(parent: QWidget) -> None:
    """Qt's own dialog lists suggestions under a typed path, and that list swallows the click on Open or Save."""

    def drop() -> None:
        for field in parent.findChildren(QLineEdit, "fileNameEdit"):
            field.setCompleter(None)  # type: ignore[arg-type]

    QTimer.singleShot(0, parent, drop)


def ask_files_to_open(parent: QWidget, workspace: Workspace, filters: Filters) -> list[Path]:
    patterns = ";;".join([*_patterns(filters, ("", ".gz")), "All files (*)"])
    options = QFileDialog.Option.HideNameFilterDetails
    _drop_suggestions(parent)
    names, _ = QFileDialog.getOpenFileNames(parent, "Open", str(_folder(workspace)), patterns, options=options)
    if names:
        workspace.preferences.setValue("folder", str(Path(names[0]).parent))
    return [Path(name) for name in names]


def ask_file_to_save(parent: QWidget, workspace: Workspace, title: str, name: str, filters: Filters) -> Path | None:
    patterns = _patterns(filters)
    first = next(iter(patterns.values()))
    folder = workspace.saving_folder or _folder(workspace)
    suggestion = folder / (re.sub(r'[\\/:*?"<>|]', "_", name) + first[0])
    _drop_suggestions(parent)
    chosen, pattern = QFileDialog.getSaveFileName(parent, title, str(suggestion), ";;".join(patterns))
    if not chosen:
        return None
    path = Path(chosen)
    if not any(extension(path) in suffixes for suffixes in filters.values()):
        path = path.with_name(path.name + patterns.get(pattern, first)[0])
        if path.exists() and ask(parent, f"{path.name} already exists.", "Replace") is None:
            return None
    workspace.saving_folder = path.parent
    return path


def ask(parent: QWidget, question: str, *answers: str) -> str | None:
    """A modal question, only ever to prevent a loss. The first answer is the default; None is Cancel."""
    box = QMessageBox(
        QMessageBox.Icon.Warning, "Inference Workbench", question, QMessageBox.StandardButton.Cancel, parent
    )
    box.setTextFormat(Qt.TextFormat.PlainText)
    buttons = {box.addButton(answer, QMessageBox.ButtonRole.AcceptRole): answer for answer in answers}
    box.setDefaultButton(next(iter(buttons)))
    box.exec()
    box.deleteLater()
    return next((answer for choice, answer in buttons.items() if choice is box.clickedButton()), None)


def start_export(workspace: Workspace, path: Path, write: Callable[[Progress], Sequence[str]]) -> None:
    """Writes off the GUI thread. `write` returns what the format could not hold."""

    def done(warnings: Sequence[str]) -> None:
        workspace.notified.emit(" ".join([f"Exported {path.name}.", *warnings]), "warning" if warnings else "info")

    workspace.jobs.start(Job(f"export/{path}", f"Exporting {path.name}", write, done))


def export_model(parent: QWidget, workspace: Workspace, formats: Formats[Any], model: object, name: str) -> None:
    filters = {form.title: form.extensions for form in formats.formats if form.writer}
    if path := ask_file_to_save(parent, workspace, "Export", name, filters):
        start_export(workspace, path, lambda progress: formats.write(model, path, progress))
