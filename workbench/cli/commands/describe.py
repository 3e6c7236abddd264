"""Lists a table's columns."""

from workbench.analyses.tables.describe import DESCRIBE, TableInputs
from workbench.analyses.tables.importing import ImportSettings
from workbench.cli.command import Command
from workbench.cli.files import Files
from workbench.cli.importing import import_table
from workbench.engine.progress import Progress
from workbench.models.result import Result


def _run(files: Files, settings: ImportSettings, progress: Progress) -> Result:
    return DESCRIBE(TableInputs(import_table(files, "table", settings)), settings, progress)


COMMAND = Command(ImportSettings, _run, {"table": "The table to describe."})
