"""The errors by floor, building, device or any other column."""

import numpy as np

from workbench.analyses.positioning import roles
from workbench.analyses.positioning.evaluation import Score, figures_table
from workbench.analyses.positioning.settings import LocateSettings
from workbench.arrays import Integers
from workbench.models.positioning.fitted_site import Figures
from workbench.models.result import Table
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset

_MOST_GROUPS = 30
_MOST_NUMBERS = 20
_RANGES = 5


def errors_by(
    table: Dataset, rows: Integers, score: Score, has_floors: bool, settings: LocateSettings
) -> tuple[list[Table], dict[str, dict[str, Figures]]]:
    """`rows` are the scans' in the table. Without a choice of columns, the usual ones serve if they vary."""
    usual = [roles.find(table, role, settings) for role in ("floor", "building", "handset", "track")]
    columns = [table.column(name, "by") for name in settings.by] or [column for column in usual if column is not None]
    tables = []
    values: dict[str, dict[str, Figures]] = {}
    for column in columns:
        codes, labels = _groups(column.take(rows))
        every = {label: score.take(codes == code).values(has_floors) for code, label in enumerate(labels)}
        groups: dict[str, Figures] = {label: figures for label, figures in every.items() if figures["scored"]}
        if settings.by or len(groups) > 1:
            values[column.name] = groups
            tables.append(figures_table(f"Errors by “{column.name}”", "Group", groups))
    return tables, values


def _groups(column: Column) -> tuple[Integers, list[str]]:
    """Many numbers or dates are cut into ranges of equal counts. Of many names, the commonest are kept apart."""
    codes, labels = column.categories()
    counts = np.bincount(codes[codes >= 0], minlength=len(labels))
    if column.kind in ("number", "date") and np.count_nonzero(counts) > _MOST_NUMBERS:
        group = np.unique((np.cumsum(counts) - counts) * _RANGES // counts.sum(), return_inverse=True)[1]
        ends = (np.flatnonzero(group == own)[[0, -1]] for own in range(group.max() + 1))
        names = [labels[first] if first == last else f"{labels[first]} to {labels[last]}" for first, last in ends]
    else:
        kept = np.sort(np.argsort(-counts, kind="stable")[:_MOST_GROUPS])
        group = np.full(len(labels), len(kept))
        group[kept] = np.arange(len(kept))
        names = [*(labels[code] for code in kept), "(all others)"]
    return np.append(group, len(names))[codes], [*names, "(empty)"]
