"""Saves a table or a network in another format."""

from dataclasses import dataclass
from typing import Annotated

from workbench.analyses.analysis import Analysis
from workbench.analyses.inputs import Input
from workbench.analyses.outputs import Saved
from workbench.analyses.settings import Settings
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.networks.document import NetworkDocument
from workbench.models.result import Result
from workbench.models.tables.dataset import Dataset

_IN, _OUT = "A table or a network.", "Where to save it."


@dataclass(frozen=True)
class ConvertInputs:
    table: Annotated[Dataset | None, Input("Table", _IN, "in", as_read=True)] = None
    network: Annotated[NetworkDocument | None, Input("Network", _IN, "in")] = None


@dataclass(frozen=True)
class Converted:
    table: Annotated[Dataset | None, Saved(_OUT, "out", needs="table", suggested="converted.csv")]
    network: Annotated[NetworkDocument | None, Saved(_OUT, "out", needs="network", suggested="converted.xdsl")]


def run(inputs: ConvertInputs, settings: Settings, progress: Progress) -> Result[Converted]:
    if (item := inputs.table or inputs.network) is None:
        raise InputError("Name a table or a network to convert.")
    return Result(f"Converted “{item.name}”: {item.summary()}.", outputs=Converted(inputs.table, inputs.network))


CONVERT = Analysis("convert", "Another format", run)
