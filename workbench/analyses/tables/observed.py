"""A table as it was observed. A filled cell only repeats what a model made of its row, so it is no evidence."""

from collections.abc import Collection
from dataclasses import replace

from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.fills import is_wholly_modelled, with_fills_recognised
from workbench.wording import counted, quoted


def as_observed(table: Dataset, kept: Collection[str] = ()) -> tuple[Dataset, tuple[str, ...]]:
    """With gaps again where a model filled cells in, but for the columns `kept`; and a note if there were any."""
    if all(column.trained_on is None for column in table.columns):
        table = with_fills_recognised(table)
    emptied = {column.name: column for column in table.columns if _has_fills(column) and column.name not in kept}
    if not emptied:
        return table, ()
    columns = tuple(_with_gaps(column) if column.name in emptied else column for column in table.columns)
    cells = counted(sum(int(column.is_filled().sum()) for column in emptied.values()), "cell")
    note = f"Taken as missing: {cells} of {quoted(emptied)} that a model filled in."
    return replace(table, columns=columns, settled=table.roles), (note,)


def _has_fills(column: Column) -> bool:
    return column.filled is not None and bool(column.filled.any()) and not is_wholly_modelled(column)


def _with_gaps(column: Column) -> Column:
    return replace(column.with_gaps(column.is_filled()), filled=None, trained_on=None)
