"""The step that types over one cell. It finds its row by id, so it survives sorting and new rows in the file."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from workbench.analyses.settings import REQUIRED, option
from workbench.analyses.tables.preparation.operation import Operation, Outcome, with_changed
from workbench.analyses.tables.preparation.stacking import stacked
from workbench.analyses.tables.preparation.values import reading
from workbench.errors import InputError
from workbench.models.matching import match_names
from workbench.models.tables import arrow
from workbench.models.tables.cells.kinds import interpret
from workbench.models.tables.cells.spelled import Conventions
from workbench.models.tables.column import Column, recoded
from workbench.models.tables.dataset import Dataset, Step
from workbench.wording import quoted


class EditCell(Operation):
    title = "Type over a cell"
    value: str = option("", "New value", "What the cell should hold. Leave it empty for a missing value.")
    column: str = option(REQUIRED, "Column", "The cell's column.", in_form=False)
    row_id: int = option(REQUIRED, "Row", "The id of the cell's row.", in_form=False)
    repeat: int = option(0, "Repeat", "Which of the rows with that id, if a join repeated it.", ge=0, in_form=False)
    was: str = option("", "Old value", "What the cell held when it was typed over.", in_form=False)

    def summary(self) -> str:
        return f"{self.column}: {self.was[:30] or 'missing'} → {self.value.strip()[:30] or 'missing'}"

    def apply(self, table: Dataset, other: Dataset) -> Outcome:
        column = table.column(self.column)
        rows = np.flatnonzero(table.row_ids() == self.row_id)
        if self.repeat >= len(rows):
            return Outcome(table, "Its row is no longer in the table, so nothing was changed.")
        row = int(rows[self.repeat])
        held = column.cell(row) or ""
        if held != self.was and not _same_number(column, row, self.was):
            return Outcome(table, f"Row {row + 1:,} now holds “{held[:60]}” there, so it was left as it is.")
        order = np.arange(table.rows)
        order[row] = table.rows
        edited = stacked(column, _one_cell(column, self.value.strip())).take(order)
        report = f"Changed row {row + 1:,}."
        if len(edited.states) > len(column.states):
            report += f" “{edited.states[-1]}” is a new state."
        return Outcome(with_changed(table, [_without_emptied_state(edited, held)]), report)


def edit_step(table: Dataset, row: int, name: str, value: str) -> Step:
    ids = table.row_ids()
    options = {
        "column": name,
        "row_id": int(ids[row]),
        "repeat": int(np.count_nonzero(ids[:row] == ids[row])),
        "was": table.column(name).cell(row) or "",
        "value": value,
    }
    return Step("edit-cell", options)


def _same_number(column: Column, row: int, was: str) -> bool:
    """A spreadsheet may save 2.50 again as 2.5."""
    old = reading(was) if column.kind == "number" and was else None
    return old is not None and bool(old.lower[0] == old.upper[0] == column.shown(row))


def _one_cell(column: Column, text: str) -> Column:
    if not text:
        return column.all_gaps(1)
    typed = pa.chunked_array([arrow.strings([text])])
    if column.kind == "text":
        return Column.of_text(column.name, [text])
    if column.kind == "category":
        if column.intervals and not match_names([text], column.states):
            raise InputError(f"“{column.name}” was cut into ranges. Type one of {quoted(column.states, 12)}.", "value")
        return Column.of_categories(column.name, np.zeros(1, dtype=np.int8), [text])
    if column.kind == "date":
        date, remarks = interpret(column.name, typed, Conventions(), "date")
        if remarks.questions or date.missing or text.isdecimal():
            raise InputError(f"“{text[:60]}” is not a date that reads one way. Type it as in 2024-01-31.", "value")
        return date
    bounds = reading(text, column.unit)
    if bounds is None:
        in_unit = f" in {column.unit}" if column.unit else ""
        raise InputError(
            f"“{text[:60]}” is not a number{in_unit}. Type one such as 3.2 or <0.5, or change the kind of "
            f"“{column.name}” first.",
            "value",
        )
    return replace(Column.of_bounds(column.name, bounds), typed=typed)


def _without_emptied_state(column: Column, state: str) -> Column:
    """A misspelling goes once its last cell has been corrected."""
    if state not in column.states or column.intervals:
        return column
    code = column.states.index(state)
    if (column.values == code).any():
        return column
    new_codes = np.arange(len(column.states))
    new_codes[code:] -= 1
    states = column.states[:code] + column.states[code + 1 :]
    return replace(column, stored=recoded(column.values, new_codes), states=states)
