"""Learns a network's tables."""

from dataclasses import replace

from workbench.analyses.networks.fit import FIT, FitInputs, FitSettings
from workbench.cli.command import Command
from workbench.cli.files import Files
from workbench.engine.progress import Progress
from workbench.formats.networks import NETWORKS, NetworkFile
from workbench.models.result import Result


def _run(files: Files, settings: FitSettings, progress: Progress) -> Result:
    files.will_save("out", NETWORKS)
    document = files.document()
    result = FIT(FitInputs(document.finished_network(), files.table()), settings, progress)
    files.save("out", NetworkFile(document.with_network(result.outputs["network"])))
    # The probabilities are in the file, and would bury the verdict on a terminal.
    return replace(result, tables=())


COMMAND = Command(
    FitSettings,
    _run,
    {"network": "The network file.", "table": "The cases, one a row.", "--out": "Where to save the fitted network."},
)
