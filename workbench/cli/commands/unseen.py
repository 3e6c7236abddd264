"""Bounds the share of new cases that a sample has seen."""

from workbench.analyses.bounds.unseen import UNSEEN, UnseenSettings
from workbench.cli.command import Command
from workbench.cli.counts import typed_or_counted
from workbench.cli.files import Files
from workbench.engine.progress import Progress
from workbench.models.result import Result


def _run(files: Files, settings: UnseenSettings, progress: Progress) -> Result:
    return typed_or_counted(UNSEEN, files, settings, progress, "column" if settings.column else "dataset")


COMMAND = Command(UnseenSettings, _run, optional_files={"table": "The cases, in place of --rows and --repetitions."})
