"""What a table holds: each column's kind, states and missing count."""

from typing import Any

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.settings import Settings
from workbench.analyses.tables.inputs import TableInputs
from workbench.analyses.tables.role_choices import OpenQuestionError
from workbench.analyses.tables.role_summary import RoleSummary
from workbench.engine.progress import Progress
from workbench.models.result import Result, Table
from workbench.models.tables.column import Column
from workbench.wording import counted, listed, number


def run(inputs: TableInputs, settings: Settings, progress: Progress) -> Result:
    table = inputs.table
    described, rows = [], []
    for index, column in enumerate(table.columns):
        progress.report(index / len(table.columns))
        facts, values = _describe(column)
        described.append({"name": column.name, "kind": column.kind, "missing": column.missing, **facts})
        described[-1] |= {"unit": column.unit} if column.unit else {}
        rows.append((column.name, column.kind, column.missing, values))
    roles = RoleSummary.of(table)
    return Result(
        f"{table.summary()}.",
        roles.line(),
        tables=(Table("Columns", ("Column", "Kind", "Missing", "Values"), tuple(rows)),),
        warnings=(*table.notes, *(str(OpenQuestionError(table, asked.roles)) for asked in roles.questions)),
        values={"rows": table.rows, "columns": described, "roles": roles.values()},
    )


def _describe(column: Column) -> tuple[dict[str, Any], str]:
    if column.kind == "category":
        return {"states": list(column.states)}, listed(column.states)
    if column.limits is not None:
        return _with_limits(column)
    present = column.values[~column.is_missing()]
    if column.kind == "text" or not len(present):
        return {}, ""
    if column.kind == "date":
        return {}, " to ".join(np.datetime_as_string([present.min(), present.max()], unit="auto"))
    with np.errstate(all="ignore"):
        mean = float(present.mean())
    return {"mean": mean}, f"{number(present.min())} to {number(present.max())}, mean {number(mean)}"


def _with_limits(column: Column) -> tuple[dict[str, Any], str]:
    """There is no one mean."""
    count = int(column.is_limit().sum())
    facts = {"mean": None, "limits": count}
    if column.banded:
        bands = column.categories()[1]
        return {**facts, "states": list(bands)}, listed(bands)
    places = column.stand_ins()
    ends = column.take(np.flatnonzero((places == np.nanmin(places)) | (places == np.nanmax(places))))
    ranks = ends.sort_keys()
    least, most = (ends.cell(int(row)) for row in (ranks.argmin(), ranks.argmax()))
    return facts, f"{least} to {most}, with {counted(count, 'limit')}"


DESCRIBE = Analysis("describe", "The table", run)
