"""Steps that bring in another table: its rows, its columns by key, or results by row id."""

from dataclasses import replace
from typing import Literal

import numpy as np

from workbench import limits
from workbench.analyses.settings import option
from workbench.analyses.tables.preparation.operation import Operation, Outcome, column_option, with_changed
from workbench.analyses.tables.preparation.stacking import stacked
from workbench.arrays import Integers
from workbench.errors import InputError
from workbench.models.matching import folded, pair_names
from workbench.models.tables.column import Column, recoded
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.intervals import shortest
from workbench.models.tables.row_set import RowSet
from workbench.wording import counted, quoted, unused_name


class Append(Operation):
    title = "Append another table"
    needs_other = True
    source_column: str | None = option(
        None, "Column for each row's source", "A new column that tells the two tables apart.", blank="None"
    )

    def summary(self) -> str:
        return "Append"

    def apply(self, table: Dataset, other: Dataset) -> Outcome:
        pairs = pair_names(table.names, other.names)
        if not pairs:
            raise InputError(f"The tables have no column in common: “{other.name}” has {quoted(other.names)}.")
        extra = [column for column in other.columns if column.name not in pairs.values()]
        limits.TABLE_CELLS.check((table.rows + other.rows) * (len(table.columns) + len(extra)), "The result")
        halves = [
            (c, other.column(pairs[c.name]) if c.name in pairs else c.all_gaps(other.rows)) for c in table.columns
        ]
        halves += [(column.all_gaps(table.rows), column) for column in extra]
        columns = [stacked(*pair) for pair in halves]
        if self.source_column:
            sources = np.repeat([0, 1], [table.rows, other.rows])
            name = unused_name(self.source_column, (column.name for column in columns))
            columns.append(Column.of_categories(name, sources, (table.name, unused_name(other.name, [table.name]))))
        report = f"Added {counted(other.rows, 'row')}."
        if alone := [*(name for name in table.names if name not in pairs), *(column.name for column in extra)]:
            report += f" In one table only, and so missing in the other: {quoted(alone)}."
        if clashes := [a.name for a, b in halves if a.kind != b.kind and a.missing < len(a) and b.missing < len(b)]:
            report += f" Of different kinds in the two tables, and so now labels: {quoted(clashes)}."
        positions = np.concatenate([table.row_ids(), other.row_ids()]) - table.origin
        return Outcome(replace(table, columns=tuple(columns), positions=positions), report)


class Join(Operation):
    title = "Join another table by key"
    needs_other = True
    key: str = column_option("Key in this table", "The column that says which row of the other table belongs here.")
    other_key: str = column_option("Key in the other table", "The column with the same values there.", of="other")
    unmatched: Literal["keep", "drop"] = option(
        "keep", "Rows with no match", "What becomes of this table's rows that find no partner.",
        choices={"keep": "Keep, with gaps", "drop": "Leave out"},
    )  # fmt: skip
    repeat: bool = option(
        False, "Repeat a row for each match", "Allows a key to occur several times in the other table."
    )

    def summary(self) -> str:
        return f"Join by {self.key}"

    def apply(self, table: Dataset, other: Dataset) -> Outcome:
        key, other_key = table.column(self.key, "key"), other.column(self.other_key, "other_key")
        own, theirs = _shared_keys(key, other_key)
        order = np.argsort(theirs, kind="stable")
        first, after = (np.searchsorted(theirs[order], own, side) for side in ("left", "right"))
        matches = np.where(own < 0, 0, after - first)
        self._check(matches, key, other)
        copies = np.maximum(matches, self.unmatched == "keep")
        limits.TABLE_CELLS.check(int(copies.sum()) * (len(table.columns) + len(other.columns)), "The result")
        rows = np.repeat(np.arange(table.rows), copies)
        nth = np.arange(len(rows)) - (copies.cumsum() - copies)[rows]
        partners = np.where(matches[rows] > 0, order[np.minimum(first[rows] + nth, other.rows - 1)], -1)
        joined = table if (copies == 1).all() else table.take(rows)
        columns = list(joined.columns)
        for column in (column for column in other.columns if column is not other_key):
            shaped_by = column.trained_on
            if shaped_by is not None:
                seen = (partners >= 0) & shaped_by.contains(other.row_ids()[partners])
                shaped_by = RowSet.of(joined.row_ids()[seen]).union(shaped_by)
            name = unused_name(column.name, (taken.name for taken in columns))
            columns.append(replace(column.looked_up(partners), name=name, trained_on=shaped_by))
        unused = np.flatnonzero((theirs < 0) | ~np.isin(theirs, own))
        fate = "kept with gaps" if self.unmatched == "keep" else "left out"
        report = (
            f"Matched {np.count_nonzero(matches):,} of {counted(table.rows, 'row')}."
            f"{_unmatched(key, np.flatnonzero(matches == 0), f'here, {fate}')}"
            f"{_unmatched(other_key, unused, f'in “{other.name}”')}"
        )
        return Outcome(replace(joined, columns=tuple(columns)), report)

    def _check(self, matches: Integers, key: Column, other: Dataset) -> None:
        if not matches.any():
            raise InputError("No key occurs in both tables. Choose other columns.", "other_key")
        if matches.max() > 1 and not self.repeat:
            raise InputError(
                f"“{key.cell(int(matches.argmax()))}” occurs {matches.max():,} times in “{other.name}”. Summarise that "
                "table by its key first, or repeat a row for each match.",
                "repeat",
            )


def _shared_keys(first: Column, second: Column) -> tuple[Integers, Integers]:
    """Keys match up to case and spaces; if either column holds numbers, 007 matches 7. A gap matches nothing."""
    if first.kind == second.kind and first.kind in ("number", "date") and first.limits is second.limits is None:
        values = np.concatenate([first.values, second.values])
        codes = np.where(np.isnan(values), -1, np.unique(values, return_inverse=True)[1])
        return codes[: len(first)], codes[len(first) :]
    index: dict[str, int] = {}

    def plain(label: str) -> str:
        try:
            return shortest(float(label)) if "number" in (first.kind, second.kind) else folded(label)
        except ValueError:
            return folded(label)

    own, theirs = (
        recoded(codes, [index.setdefault(plain(label), len(index)) for label in labels]).astype(np.int64)
        for codes, labels in (first.categories(), second.categories())
    )
    return own, theirs


def _unmatched(key: Column, rows: Integers, where: str) -> str:
    examples = quoted(dict.fromkeys(key.cell(int(row)) or "missing" for row in rows[:3]))
    return f" Unmatched {where}: {counted(len(rows), 'row')}, such as {examples}." if len(rows) else ""


class Attach(Operation):
    """Columns that an analysis made, which follow their rows by id."""

    title = "Add result columns"
    needs_other = True

    def summary(self) -> str:
        return "Add results"

    def apply(self, table: Dataset, other: Dataset) -> Outcome:
        table = replace(table, is_result=True)
        own, theirs = table.row_ids(), other.row_ids()
        if np.array_equal(own, theirs):
            return Outcome(with_changed(table, other.columns))
        order = np.argsort(theirs)
        nearest = np.append(order, -1)[np.searchsorted(theirs[order], own)]
        partners = np.where(np.append(theirs, -1)[nearest] == own, nearest, -1)
        new = int(np.count_nonzero(partners < 0))
        report = f"The analysis did not see {counted(new, 'row')}. Run it again to fill the gaps." if new else ""
        return Outcome(with_changed(table, (column.looked_up(partners) for column in other.columns)), report)
