"""The commands that learn a network from a table alone."""

from pathlib import Path

from workbench.analyses.describe import TableInputs
from workbench.analyses.learning.cluster import CLUSTER, ClusterSettings
from workbench.analyses.learning.review import REVIEW, ReviewInputs, ReviewSettings
from workbench.analyses.learning.structure import STRUCTURE, StructureSettings
from workbench.analyses.preparation.replay import with_results
from workbench.cli.command import Command, Files
from workbench.cli.output import with_warnings
from workbench.cli.reading import read_network, read_table
from workbench.engine.progress import Progress
from workbench.formats.networks import NETWORKS, NetworkFile
from workbench.formats.tables import TABLES
from workbench.models.network import Network
from workbench.models.network_document import NetworkDocument
from workbench.models.network_layout import placed
from workbench.models.result import Result


def check_outputs(network: Path | None, table: Path | None = None) -> None:
    if network is not None:
        NETWORKS.check_writable(network)
    if table is not None:
        TABLES.check_writable(table)


def write_network(network: Network, path: Path | None, progress: Progress) -> list[str]:
    return [] if path is None else list(NETWORKS.write(NetworkFile(placed(NetworkDocument(network))), path, progress))


def _structure(files: Files, settings: StructureSettings, progress: Progress) -> Result:
    check_outputs(files["out"])
    table = read_table(files["table"], progress)
    result = STRUCTURE(TableInputs(table), settings, progress)
    return with_warnings(result, *table.notes, *write_network(result.outputs["network"], files["out"], progress))


def _review(files: Files, settings: ReviewSettings, progress: Progress) -> Result:
    opened = [
        read_network(files[name], progress) for name in ("network", "rival", "rival-2", "rival-3") if files[name]
    ]
    network, *rivals = (file.document.network for file in opened)
    table = read_table(files["table"], progress)
    result = REVIEW(ReviewInputs(network, table, *rivals), settings, progress)
    return with_warnings(result, *(warning for file in opened for warning in file.warnings), *table.notes)


def _cluster(files: Files, settings: ClusterSettings, progress: Progress) -> Result:
    check_outputs(files["network"], files["out"])
    table = read_table(files["table"], progress)
    result = CLUSTER(TableInputs(table), settings, progress)
    lost = write_network(result.outputs["network"], files["network"], progress)
    if files["out"]:
        lost += TABLES.write(with_results(table, result.outputs["columns"]), files["out"], progress)
    return with_warnings(result, *table.notes, *lost)


CASES = {"table": "The cases, one a row."}
STRUCTURE_COMMAND = Command(StructureSettings, _structure, CASES, {"--out": "Where to save the network."})
REVIEW_COMMAND = Command(
    ReviewSettings,
    _review,
    {"network": "The network file.", **CASES},
    {"--rival": "A network to compare it with.", "--rival-2": "A second one.", "--rival-3": "A third one."},
)
CLUSTER_COMMAND = Command(
    ClusterSettings,
    _cluster,
    CASES,
    {"--out": "Where to save the table with its memberships.", "--network": "Where to save the model."},
)
