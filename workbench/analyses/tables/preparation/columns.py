"""Steps that change columns and their states."""

import re
from dataclasses import replace
from typing import Literal

import numpy as np

from workbench.analyses.settings import REQUIRED, option
from workbench.analyses.tables.preparation.formula import columns_in, computed_column
from workbench.analyses.tables.preparation.operation import Operation, Outcome, column_option, free_name, with_changed
from workbench.analyses.tables.preparation.values import equal_to, open_note
from workbench.arrays import Flags
from workbench.errors import InputError
from workbench.models.tables.cells.kinds import retyped
from workbench.models.tables.cells.spelled import Conventions, blanked
from workbench.models.tables.column import Column, Kind, recoded
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.intervals import as_states, spanning_note
from workbench.wording import counted, listed, quoted


class Rename(Operation):
    title = "Rename a column"
    column: str = column_option("Column", "The column to rename.")
    name: str = option(REQUIRED, "New name", "What to call it.")

    def summary(self) -> str:
        return f"Rename {self.column} to {self.name}"

    def apply(self, table: Dataset, other: Dataset) -> Outcome:
        old, name = table.column(self.column, "column"), free_name(table, self.name)
        columns = tuple(old.renamed(name) if column is old else column for column in table.columns)
        return Outcome(replace(table, columns=columns, settled=table.roles.renamed(old.name, name)))


class Drop(Operation):
    title = "Drop columns"
    columns: tuple[str, ...] = column_option("Columns", "The columns to leave out.")

    def summary(self) -> str:
        return f"Drop {listed(self.columns, 4)}"

    def apply(self, table: Dataset, other: Dataset) -> Outcome:
        dropped = {table.column(name, "columns").name for name in self.columns}
        if not 0 < len(dropped) < len(table.columns):
            raise InputError("Tick at least one column, and leave at least one.", "columns")
        return Outcome(replace(table, columns=tuple(c for c in table.columns if c.name not in dropped)))


class Retype(Operation):
    title = "Change a column's kind"
    column: str = column_option("Column", "The column to read again, from its cells as they were typed.")
    kind: Kind = option("category", "Kind", "What the column holds.")
    decimal: Literal["point", "comma"] | None = option(
        None, "Decimal mark", "The mark before the decimals.", shown_if={"kind": ("number",)}
    )
    date_order: Literal["day-first", "month-first"] | None = option(
        None, "Date order", "Whether 01/02/2024 is in February or in January.", shown_if={"kind": ("date",)}
    )

    def summary(self) -> str:
        return f"Read {self.column} as {self.kind}"

    def apply(self, table: Dataset, other: Dataset) -> Outcome:
        given = Conventions(decimal=self.decimal, date_order=self.date_order)
        column, remarks = retyped(table.column(self.column, "column"), self.kind, given)
        return Outcome(with_changed(table, [column]), " ".join([*remarks.questions, *remarks.notes]))


class MarkMissing(Operation):
    title = "Mark a value as missing"
    value: str = option(REQUIRED, "Value", "The value that stands for no value, such as -999.")
    columns: tuple[str, ...] = option((), "In columns", "With none ticked, it is marked everywhere.", columns=())

    def summary(self) -> str:
        return f"{self.value} is missing in {listed(self.columns, 4) or 'every column'}"

    def apply(self, table: Dataset, other: Dataset) -> Outcome:
        changed, count = [], 0
        for column in (table.column(name, "columns") for name in self.columns or table.names):
            if (marked := equal_to(column, self.value)).any():
                changed.append(_blanked(column, marked))
                count += int(marked.sum())
        report, result = f"Marked {counted(count, 'cell')} as missing.", with_changed(table, changed)
        if elsewhere := [column.name for column in result.columns if equal_to(column, self.value).any()]:
            report += f" {self.value} is left as it is in {quoted(elsewhere)}."
        return Outcome(result, report)


def _blanked(column: Column, marked: Flags) -> Column:
    typed = None if column.typed is None else blanked(column.typed, marked)
    if column.kind == "category":
        kept = np.ones(len(column.states), dtype=bool)
        kept[column.values[marked]] = False
        names = [state if keep else None for state, keep in zip(column.states, kept, strict=True)]
        return replace(_with_state_names(column, names), typed=typed)
    return replace(column.with_gaps(marked), typed=typed)


def _with_state_names(column: Column, names: list[str | None]) -> Column:
    """Equal names merge, and None drops a state. Intervals survive unless states merge."""
    states = list(dict.fromkeys(filter(None, names)))
    index = {state: code for code, state in enumerate(states)}
    codes = recoded(column.values, [index.get(name or "", -1) for name in names])
    kept = [code for code, name in enumerate(names) if name]
    intervals = (
        tuple(column.intervals[code] for code in kept) if column.intervals and len(kept) == len(states) else None
    )
    return replace(column, stored=codes, states=tuple(states), typed=None, intervals=intervals)


class MissingAsState(Operation):
    title = "Make missing a state"
    columns: tuple[str, ...] = column_option("Columns", "Columns whose gaps tell you something. Numbers are cut first.")
    name: str = option("missing", "Name of the state", "What to call a gap.")

    def summary(self) -> str:
        return f"Gaps are “{self.name}” in {listed(self.columns, 4)}"

    def apply(self, table: Dataset, other: Dataset) -> Outcome:
        if not self.columns:
            raise InputError("Tick at least one column.", "columns")
        columns = [as_states(table.column(name, "columns")) for name in self.columns]
        reports = [f"Filled {counted(sum(column.missing for column in columns), 'cell')}."]
        for column in columns:
            reports += spanning_note(table.column(column.name), column.is_missing())
        return Outcome(with_changed(table, map(self._filled, columns)), " ".join(reports))

    def _filled(self, column: Column) -> Column:
        states = tuple(dict.fromkeys([*column.states, self.name]))
        codes = np.where(column.is_missing(), np.int32(states.index(self.name)), column.values)
        intervals = column.intervals and (*column.intervals, (np.nan, np.nan))[: len(states)]
        return replace(Column.of_categories(column.name, codes, states), intervals=intervals).made_from(column)


class EditStates(Operation):
    title = "Rename, merge and reorder states"
    column: str = column_option("Column", "The column whose states to change.", "category")
    states: tuple[tuple[str, str], ...] = option(
        (), "States", "Each state with its new name, in the new order. States with one name merge.", in_form=False
    )

    def summary(self) -> str:
        return f"Edit the states of {self.column}"

    def apply(self, table: Dataset, other: Dataset) -> Outcome:
        column, names = table.column(self.column, "column"), {old: new.strip() for old, new in self.states}
        if column.kind != "category":
            raise InputError(f"“{column.name}” has no states. Change its kind to category first.", "column")
        if unnamed := [old for old, new in names.items() if not new]:
            raise InputError(f"Give {quoted(unnamed)} a name.")
        edited = _with_state_names(column, [names.get(state, state) for state in column.states])
        edited = edited.with_states_in_order(list(dict.fromkeys(names.values())))
        new = [state for state in column.states if state not in names]
        return Outcome(with_changed(table, [edited]), f"Left as they were: {quoted(new)}." if new else "")


class Compute(Operation):
    title = "Add a computed column"
    replaced: str | None = column_option(
        "Put the result in",
        "A column to replace. The formula may use its old values.",
        optional=True,
        blank="A new column",
    )
    name: str = option("", "Name", "What to call the new column.", shown_if={"replaced": (None,)})
    formula: str = option(
        REQUIRED, "Formula", 'Such as weight / height^2, or if([age in years] < 18, "child", "adult").'
    )

    def summary(self) -> str:
        return f"{self.replaced or self.name} = {self.formula}"

    def apply(self, table: Dataset, other: Dataset) -> Outcome:
        name = table.column(self.replaced, "replaced").name if self.replaced else free_name(table, self.name)
        column = computed_column(name, self.formula, table)
        report = f"The formula has no value in {counted(column.missing, 'row')}." if column.missing else ""
        report += open_note(columns_in(self.formula, table), column.is_missing())
        if re.search(r"(?i)\blog\s*\(", self.formula):
            report += " Here log is the natural logarithm; a spreadsheet's LOG is log10."
        return Outcome(with_changed(table, [column]), report.strip())
