"""Reads a table as a command's import flags say."""

from workbench.analyses.tables.importing import ImportSettings
from workbench.cli.files import Files
from workbench.errors import InputError
from workbench.formats.tables.opening import open_table
from workbench.formats.tables.parsed import ImportOptions
from workbench.models.tables.dataset import Dataset


def import_table(files: Files, name: str, settings: ImportSettings) -> Dataset:
    if settings.model_fields_set and files.is_in_project(name):
        raise InputError("A project's table has been read already. Leave out the flags that say how to read it.")
    options = ImportOptions(**settings.model_dump())
    return files.table(name, lambda path, progress: open_table(path, options, progress).table)
