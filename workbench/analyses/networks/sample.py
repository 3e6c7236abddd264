"""A table of cases drawn from a network."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from workbench import limits
from workbench.analyses.analysis import Analysis
from workbench.analyses.networks.inputs import GivenNetwork
from workbench.analyses.outputs import Saved
from workbench.analyses.settings import Settings, option, seed_option
from workbench.engine.networks.numbers.equations import draw_numbers
from workbench.engine.networks.sampling import sample_cases
from workbench.engine.progress import Progress
from workbench.models.networks.mixed_form import mixed_form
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
    form = mixed_form(network)
    structure = form.discrete.structure
    limits.TABLE_CELLS.check(settings.rows * len(structure.sizes), "The sample", "Draw fewer rows.")
    tables, equations = form.split(form.parameters)
    random = np.random.default_rng(settings.seed)
    codes = sample_cases(structure, tables, settings.rows, 0.0, random, progress)
    values = draw_numbers(form.equations, equations, codes, random)
    columns = []
    for node, states in zip(network.nodes, codes, strict=False):
        progress.check()
        if node.name in form.places:
            column = Column.of_numbers(node.name, node.scale.unscaled(values[form.places[node.name]]))
        else:
            column = Column.of_categories(node.name, states, node.states)
        columns.append(
            column.with_gaps(random.random(settings.rows) < settings.missing) if settings.missing else column
        )
    table = Dataset(f"{network.name} sample", tuple(columns))
    return Result(f"Drew {table.summary()}.", values={"rows": table.rows}, outputs=Sampled(table))


SAMPLE = Analysis("sample", "Sampled cases", run)
