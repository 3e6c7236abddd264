"""The step that makes one row of each group."""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from workbench.analyses.settings import option
from workbench.analyses.tables.preparation.operation import Operation, Outcome, column_option
from workbench.analyses.tables.preparation.row_identity import group_ids
from workbench.analyses.tables.roles import check_cells, one_row_a_case
from workbench.arrays import Floats, Integers
from workbench.engine.tables.group_statistics import (
    group_deviations,
    group_means,
    group_quantiles,
    group_sizes,
    group_sums,
    own_decimals,
    significant,
)
from workbench.errors import InputError
from workbench.models.tables.censoring import Bounds
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.limit_arithmetic import statistic
from workbench.wording import counted, listed, quoted, unused_name

# An average is more exact than its values: by two digits in a group of ten thousand.
_MORE_DECIMALS = 2
_FEWEST_DIGITS = 4


def _quantile(share: float, numbers: Floats, groups: Integers, count: int) -> Floats:
    return group_quantiles(numbers, groups, count, np.array([share]))[0]


_STATISTICS: dict[str, Callable[..., Floats]] = {
    "mean": group_means,
    "sd": group_deviations,
    "median": partial(_quantile, 0.5),
    "min": partial(_quantile, 0.0),
    "max": partial(_quantile, 1.0),
    "sum": group_sums,
}


class Summarise(Operation):
    title = "Summarise by group"
    by: tuple[str, ...] = column_option("One row for each", "The columns whose values make a group.")
    columns: tuple[str, ...] = option((), "Summarise", "The number columns to summarise.", columns=("number",))
    mean: bool = option(True, "Mean", "The average of the values present.")
    sd: bool = option(False, "Standard deviation", "How far the values present lie from their mean.")
    median: bool = option(False, "Median", "The middle one of the values present.")
    min: bool = option(False, "Smallest", "The least of the values present.")
    max: bool = option(False, "Largest", "The greatest of the values present.")
    sum: bool = option(False, "Sum", "The total of the values present.")

    def summary(self) -> str:
        return f"Summarise by {listed(self.by, 4)}"

    def apply(self, table: Dataset, other: Dataset) -> Outcome:
        if not self.by:
            raise InputError("Tick at least one column to group by.", "by")
        used = [table.column(name, "by").name for name in self.by]
        used += [table.column(name, "columns").name for name in self.columns]
        check_cells(table, used)
        table, counting = one_row_a_case(table, used)
        keys = [table.column(name, "by") for name in self.by]
        groups = np.zeros(table.rows, dtype=np.int64)
        for key in keys:
            codes, labels = key.categories()
            combined = groups * (len(labels) + 1) + codes.astype(np.int64) % (len(labels) + 1)
            _, firsts, groups = np.unique(combined, return_index=True, return_inverse=True)
        columns = [replace(key.take(firsts), trained_on=None, filled=None) for key in keys]
        columns.append(Column.of_numbers(unused_name("rows", self.by), np.bincount(groups)))
        chosen = [table.column(name, "columns") for name in self.columns]
        for column in chosen:
            for made in self._of_groups(column, groups, len(firsts)):
                columns.append(made.renamed(unused_name(made.name, (taken.name for taken in columns))))
        origin = zlib.crc32(f"{table.origin} {len(keys)}".encode()) << 29
        summarised = Dataset(table.name, tuple(columns), table.notes, origin, group_ids(columns[: len(keys)]))
        report = f"Made {counted(len(firsts), 'group')} of {counted(table.rows, 'row')}."
        if limited := [column.name for column in chosen if column.limits is not None]:
            report += f" A statistic that depends on the limits in {quoted(limited)} is a limit too, or else missing."
        return Outcome(summarised, " ".join([report, *counting]))

    def _of_groups(self, column: Column, groups: Integers, count: int) -> Iterator[Column]:
        numbers = column.stand_ins("columns")
        yield Column.of_numbers(f"count of {column.name}", group_sizes(numbers, groups, count))
        decimals = own_decimals(numbers) + _MORE_DECIMALS
        for name in (name for name in _STATISTICS if getattr(self, name)):
            of_groups = partial(_STATISTICS[name], groups=groups, count=count)
            if column.limits is None or name == "sd":
                has_limits = np.bincount(groups, column.is_limit(), count) > 0
                found = Bounds.exactly(np.where(has_limits, np.nan, of_groups(numbers)))
            else:
                found = statistic(of_groups, column.stated_bounds())
            if name not in ("min", "max"):
                lower, upper = (significant(ends, _FEWEST_DIGITS, decimals) for ends in (found.lower, found.upper))
                found = Bounds(lower, upper, found.strict)
            yield Column.of_bounds(f"{name} of {column.name}", found, column.unit)
