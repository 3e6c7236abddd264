"""Saves a table or a network in another format."""

from workbench.analyses.tables.importing import ImportSettings
from workbench.cli.command import Command
from workbench.cli.files import Files
from workbench.cli.importing import import_table
from workbench.engine.progress import Progress
from workbench.formats.files import extension
from workbench.formats.networks import NETWORKS, NetworkFile
from workbench.formats.tables import TABLES
from workbench.models.networks.document import NetworkDocument
from workbench.models.result import Result
from workbench.models.tables.dataset import Dataset


def _run(files: Files, settings: ImportSettings, progress: Progress) -> Result:
    item: object = files.in_project("in", (Dataset, NetworkDocument))
    is_network = extension(files["in"]) in NETWORKS.readable if item is None else isinstance(item, NetworkDocument)
    files.will_save("out", NETWORKS if is_network else TABLES)
    files.save("out", NetworkFile(files.document("in")) if is_network else import_table(files, "in", settings))
    return Result(f"Saved {files['out']}.")


COMMAND = Command(ImportSettings, _run, {"in": "A table or a network.", "out": "Where to save it."})
