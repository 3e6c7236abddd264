"""Which rows to show, and in what order. The table itself is not changed."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.analyses.tables.preparation.values import containing, magnitudes
from workbench.arrays import Integers
from workbench.engine.parallel import parallel_map
from workbench.engine.progress import Progress
from workbench.models.tables import arrow
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset


def shown_rows(table: Dataset, search: str, by: str | None, descending: bool, progress: Progress) -> Integers:
    """The rows with `search` in some cell, sorted by a column. Ties keep their order, and gaps come last."""
    found = np.full(table.rows, not search)

    def look_in(column: Column) -> None:
        found[containing(column, search)] = True

    parallel_map(look_in, table.columns if search else (), progress)
    rows = np.flatnonzero(found)
    if by is None:
        return rows
    column = table.column(by)
    if column.kind == "text":
        order = [("cells", "descending" if descending else "ascending")]
        cells = pc.utf8_lower(column.as_text().take(arrow.from_numpy(rows)))
        return rows[arrow.to_numpy(pc.sort_indices(pa.table({"cells": cells}), order))]
    keys = magnitudes(column) if column.limits is None else np.where(column.is_missing(), np.nan, column.sort_keys())
    keys = keys[rows]
    return rows[np.argsort(-keys if descending else keys, kind="stable")]
