"""A table of cases drawn from a network."""

from dataclasses import dataclass
from typing import Annotated

from workbench import limits
from workbench.analyses.analysis import Analysis
from workbench.analyses.networks.inputs import GivenNetwork
from workbench.analyses.outputs import Saved
from workbench.analyses.settings import Settings, option, seed_option
from workbench.engine.networks.sampling import sample_cases
from workbench.engine.progress import Progress
from workbench.models.networks.discrete_form import discrete_form
from workbench.models.result import Result
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset


@dataclass(frozen=True)
class SampleInputs:
    network: GivenNetwork


@dataclass(frozen=True)
class Sampled:
    table: Annotated[Dataset, Saved("Where to save the table.", suggested="sample.csv")]


class SampleSettings(Settings):
    rows: int = option(1000, "Rows", "How many cases to draw.", ge=1)
    missing: float = option(
        0.0, "Cells left empty", "Each cell is blanked at random with this probability.", ge=0, le=1, percent=True
    )
    seed: int = seed_option()


def run(inputs: SampleInputs, settings: SampleSettings, progress: Progress) -> Result[Sampled]:
    network = inputs.network
    form = discrete_form(network)
    limits.TABLE_CELLS.check(settings.rows * len(form.structure.sizes), "The sample", "Draw fewer rows.")
    codes = sample_cases(form.structure, form.tables, settings.rows, settings.missing, settings.seed, progress)
    columns = (
        Column.of_categories(node.name, row, node.states) for node, row in zip(network.nodes, codes, strict=False)
    )
    table = Dataset(f"{network.name} sample", tuple(columns))
    return Result(f"Drew {table.summary()}.", values={"rows": table.rows}, outputs=Sampled(table))


SAMPLE = Analysis("sample", "Sampled cases", run)
