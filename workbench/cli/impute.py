"""The command that applies a network to a table."""

from workbench.analyses.impute import IMPUTE, ImputeInputs, ImputeSettings
from workbench.cli.command import Command, Files
from workbench.cli.output import with_warnings
from workbench.cli.reading import read_network, read_table
from workbench.engine.progress import Progress
from workbench.formats.tables import TABLES
from workbench.models.result import Result


def _impute(files: Files, settings: ImputeSettings, progress: Progress) -> Result:
    TABLES.check_writable(files["out"])
    opened, table = read_network(files["network"], progress), read_table(files["table"], progress)
    result = IMPUTE(ImputeInputs(opened.document.network, table), settings, progress)
    lost = TABLES.write(result.outputs["table"], files["out"], progress)
    return with_warnings(result, *opened.warnings, *table.notes, *lost)


IMPUTE_COMMAND = Command(
    ImputeSettings,
    _impute,
    {"network": "The network file.", "table": "The cases, one a row.", "--out": "Where to save the filled table."},
)
