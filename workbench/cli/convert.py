"""Saves a table or a network in another format."""

from pathlib import Path
from typing import Any

from workbench.analyses.importing import ImportSettings
from workbench.cli.command import Command, Files
from workbench.cli.reading import project_item, read_network
from workbench.cli.tables import import_table
from workbench.engine.progress import Progress
from workbench.formats.files import extension
from workbench.formats.networks import NETWORKS
from workbench.formats.registry import Formats
from workbench.formats.tables import TABLES
from workbench.models.dataset import Dataset
from workbench.models.network_document import NetworkDocument
from workbench.models.result import Result


def _convert(files: Files, settings: ImportSettings, progress: Progress) -> Result:
    source: Path = files["in"]
    item: object = project_item(source, progress, (Dataset, NetworkDocument))
    is_network = extension(source) in NETWORKS.readable if item is None else isinstance(item, NetworkDocument)
    formats: Formats[Any] = NETWORKS if is_network else TABLES
    formats.check_writable(files["out"])
    model: Any = read_network(source, progress) if is_network else import_table(source, settings, progress)
    remarks = model.warnings if is_network else model.notes
    return Result(f"Saved {files['out']}.", warnings=(*remarks, *formats.write(model, files["out"], progress)))


CONVERT_COMMAND = Command(ImportSettings, _convert, {"in": "A table or a network.", "out": "Where to save it."})
