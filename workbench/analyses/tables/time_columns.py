"""Tells a table's time from what was measured, by the columns' kinds and names."""

import re
from collections.abc import Collection

from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.roles.role import Roles

_TIME_NAMES = {"time", "year", "date", "day", "t"}
_TIME_WORDS = {"time", "year", "date", "day", "timestamp", "month", "week", "quarter", "hour"}


def is_called_time(column: Column) -> bool:
    return column.kind == "date" or (column.kind == "number" and column.name.strip().lower() in _TIME_NAMES)


def may_be_time(column: Column) -> bool:
    return is_called_time(column) or not _TIME_WORDS.isdisjoint(re.findall(r"[a-z]+", column.name.lower()))


def measured_names(table: Dataset, kinds: Collection[str]) -> list[str]:
    """The columns of these kinds, without the time and the subject unless there is no other."""
    roles = table.settled or Roles()
    placing = (roles.column_of("time"), roles.column_of("subject"))
    columns = [column for column in table.columns if column.kind in kinds]
    measured = [column for column in columns if not is_called_time(column) and column.name not in placing]
    return [column.name for column in measured or columns]
