"""Groups a table's rows into hidden classes."""

from workbench.analyses.structure.cluster import CLUSTER, ClusterSettings
from workbench.analyses.tables.describe import TableInputs
from workbench.analyses.tables.preparation.replay import with_results
from workbench.cli.command import Command
from workbench.cli.files import Files
from workbench.engine.progress import Progress
from workbench.formats.networks import NETWORKS, NetworkFile
from workbench.formats.tables import TABLES
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.layout import placed
from workbench.models.result import Result


def _run(files: Files, settings: ClusterSettings, progress: Progress) -> Result:
    files.will_save("network", NETWORKS)
    files.will_save("out", TABLES)
    table = files.table()
    result = CLUSTER(TableInputs(table), settings, progress)
    if files["network"]:
        files.save("network", NetworkFile(placed(NetworkDocument(result.outputs["network"]))))
    if files["out"]:
        files.save("out", with_results(table, result.outputs["columns"]))
    return result


COMMAND = Command(
    ClusterSettings,
    _run,
    {"table": "The cases, one a row."},
    {"--out": "Where to save the table with its memberships.", "--network": "Where to save the model."},
)
