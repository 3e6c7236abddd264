"""Learns a network from a table alone."""

from workbench.analyses.structure.search import STRUCTURE, StructureSettings
from workbench.analyses.tables.describe import TableInputs
from workbench.cli.command import Command
from workbench.cli.files import Files
from workbench.engine.progress import Progress
from workbench.formats.networks import NETWORKS, NetworkFile
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.layout import placed
from workbench.models.result import Result


def _run(files: Files, settings: StructureSettings, progress: Progress) -> Result:
    files.will_save("out", NETWORKS)
    result = STRUCTURE(TableInputs(files.table()), settings, progress)
    if files["out"]:
        files.save("out", NetworkFile(placed(NetworkDocument(result.outputs["network"]))))
    return result


COMMAND = Command(StructureSettings, _run, {"table": "The cases, one a row."}, {"--out": "Where to save the network."})
