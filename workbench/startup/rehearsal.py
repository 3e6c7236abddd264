"""Compiles kernels that only some tables need. Every run pays for its analysis's warm-up, which so leaves them out."""

import numpy as np

from workbench.analyses.classify.compare import CLASSIFY
from workbench.analyses.classify.settings import ClassifyInputs, ClassifySettings
from workbench.analyses.structure.cluster import CLUSTER, ClusterSettings
from workbench.analyses.structure.search import STRUCTURE, StructureSettings
from workbench.analyses.tables.inputs import TableInputs
from workbench.engine.progress import Progress
from workbench.engine.structure import search
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset

_ROWS = 120


def rehearse() -> None:
    search.warm_up_for_gaps()
    table = _mixed_table()
    for target in ("pair", "trio"):
        CLASSIFY(ClassifyInputs(table), ClassifySettings(target=target), Progress())
    STRUCTURE(TableInputs(table), StructureSettings(), Progress())
    CLUSTER(TableInputs(table), ClusterSettings(classes=2), Progress())


def _mixed_table() -> Dataset:
    random = np.random.default_rng(0)
    pair = random.integers(2, size=_ROWS)
    trio = pair + random.integers(2, size=_ROWS)
    whole = trio + random.normal(size=_ROWS)
    with_gaps = np.where(random.random(_ROWS) < 0.1, np.nan, whole + random.normal(size=_ROWS))
    columns = (
        Column.of_categories("pair", pair, ("a", "b")),
        Column.of_categories("trio", trio, ("a", "b", "c")),
        Column.of_numbers("whole", whole),
        Column.of_numbers("with gaps", with_gaps),
    )
    return Dataset("", columns)
