"""The commands that work on tables alone."""

from pathlib import Path

from workbench.analyses.describe import DESCRIBE, TableInputs
from workbench.analyses.importing import ImportSettings
from workbench.cli.command import Command, Files
from workbench.cli.reading import project_item
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.tables.opening import open_table
from workbench.formats.tables.parsed import ImportOptions
from workbench.models.dataset import Dataset
from workbench.models.result import Result


def import_table(path: Path, settings: ImportSettings, progress: Progress) -> Dataset:
    if (table := project_item(path, progress, Dataset)) is None:
        return open_table(path, ImportOptions(**settings.model_dump()), progress).table
    if settings.model_fields_set:
        raise InputError("A project's table has been read already. Leave out the flags that say how to read it.")
    return table


def _describe(files: Files, settings: ImportSettings, progress: Progress) -> Result:
    return DESCRIBE(TableInputs(import_table(files["table"], settings, progress)), settings, progress)


DESCRIBE_COMMAND = Command(ImportSettings, _describe, {"table": "The table to describe."})
