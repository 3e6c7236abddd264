"""What a table holds: each column's kind, states and missing count."""

from typing import Any

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.settings import Settings
from workbench.analyses.tables.inputs import TableInputs
from workbench.engine.progress import Progress
from workbench.models.result import Result, Table
from workbench.models.tables.column import Column
from workbench.wording import listed, number


def run(inputs: TableInputs, settings: Settings, progress: Progress) -> Result:
    table = inputs.table
    described, rows = [], []
    for index, column in enumerate(table.columns):
        progress.report(index / len(table.columns))
        facts, values = _describe(column)
        described.append({"name": column.name, "kind": column.kind, "missing": column.missing, **facts})
        rows.append((column.name, column.kind, column.missing, values))
    return Result(
        f"{table.summary()}.",
        tables=(Table("Columns", ("Column", "Kind", "Missing", "Values"), tuple(rows)),),
        warnings=table.notes,
        values={"rows": table.rows, "columns": described},
    )


def _describe(column: Column) -> tuple[dict[str, Any], str]:
    if column.kind == "category":
        return {"states": list(column.states)}, listed(column.states)
    present = column.values[~column.is_missing()]
    if column.kind == "text" or not len(present):
        return {}, ""
    if column.kind == "date":
        return {}, " to ".join(np.datetime_as_string([present.min(), present.max()], unit="auto"))
    with np.errstate(all="ignore"):
        mean = float(present.mean())
    return {"mean": mean}, f"{number(present.min())} to {number(present.max())}, mean {number(mean)}"


DESCRIBE = Analysis("describe", "The table", run)
