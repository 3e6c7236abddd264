"""The step that makes one row of each group."""

import zlib
from dataclasses import replace
from typing import Literal

import numpy as np

from workbench.analyses.settings import option
from workbench.analyses.tables.preparation.operation import Operation, Outcome, column_option
from workbench.analyses.tables.preparation.row_identity import group_ids
from workbench.arrays import Floats, Integers
from workbench.errors import InputError
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.wording import counted, listed, unused_name


class Summarise(Operation):
    title = "Summarise by group"
    by: tuple[str, ...] = column_option("One row for each", "The columns whose values make a group.")
    columns: tuple[str, ...] = option((), "Summarise", "The number columns to summarise.", columns=("number",))
    statistic: Literal["mean", "median", "sum", "min", "max", "sd"] = option(
        "mean", "Statistic", "Taken over the values that are not missing.",
        choices={"min": "Smallest", "max": "Largest", "sd": "Standard deviation"},
    )  # fmt: skip

    def summary(self) -> str:
        return f"Summarise by {listed(self.by, 4)}"

    def apply(self, table: Dataset, other: Dataset) -> Outcome:
        if not self.by:
            raise InputError("Tick at least one column to group by.", "by")
        keys = [table.column(name, "by") for name in self.by]
        groups = np.zeros(table.rows, dtype=np.int64)
        for key in keys:
            codes, labels = key.categories()
            combined = groups * (len(labels) + 1) + codes.astype(np.int64) % (len(labels) + 1)
            _, firsts, groups = np.unique(combined, return_index=True, return_inverse=True)
        columns = [replace(key.take(firsts), trained_on=None) for key in keys]
        columns.append(Column.of_numbers(unused_name("rows", self.by), np.bincount(groups)))
        for column in (table.column(name, "columns") for name in self.columns):
            name = unused_name(f"{self.statistic} of {column.name}", (taken.name for taken in columns))
            columns.append(Column.of_numbers(name, self._of_groups(column.numbers(), groups, len(firsts))))
        origin = zlib.crc32(f"{table.origin} {len(keys)}".encode()) << 29
        summarised = Dataset(table.name, tuple(columns), table.notes, origin, group_ids(columns[: len(keys)]))
        return Outcome(summarised, f"Made {counted(len(firsts), 'group')} of {counted(table.rows, 'row')}.")

    def _of_groups(self, numbers: Floats, groups: Integers, count: int) -> Floats:
        numbers, groups = numbers[~np.isnan(numbers)], groups[~np.isnan(numbers)]
        sizes, sums = np.bincount(groups, minlength=count), np.bincount(groups, numbers, count)
        with np.errstate(all="ignore"):
            if self.statistic in ("sum", "mean"):
                values = sums if self.statistic == "sum" else sums / sizes
            elif self.statistic == "sd":
                values = np.sqrt(np.bincount(groups, (numbers - (sums / sizes)[groups]) ** 2, count) / (sizes - 1))
            else:
                ranked = np.append(numbers[np.lexsort((numbers, groups))], np.nan)
                share = {"min": 0, "median": 0.5, "max": 1}[self.statistic]
                places = sizes.cumsum() - sizes + share * (sizes - 1)
                values = ranked[np.floor(places).astype(int)] / 2 + ranked[np.ceil(places).astype(int)] / 2
        return np.where(sizes > 0, values, np.nan)
