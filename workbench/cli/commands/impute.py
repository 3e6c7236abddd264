"""Applies a network to a table."""

from workbench.analyses.impute.apply_network import IMPUTE, ImputeInputs, ImputeSettings
from workbench.cli.command import Command
from workbench.cli.files import Files
from workbench.engine.progress import Progress
from workbench.formats.tables import TABLES
from workbench.models.result import Result


def _run(files: Files, settings: ImputeSettings, progress: Progress) -> Result:
    files.will_save("out", TABLES)
    result = IMPUTE(ImputeInputs(files.network(), files.table()), settings, progress)
    files.save("out", result.outputs["table"])
    return result


COMMAND = Command(
    ImputeSettings,
    _run,
    {"network": "The network file.", "table": "The cases, one a row.", "--out": "Where to save the filled table."},
)
