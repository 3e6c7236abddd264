"""Which of a table's columns are filled, which inform the filling, and how its roles relate the rows."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from workbench import limits
from workbench.analyses.tables.blanks import blank_notes
from workbench.analyses.tables.observed import as_observed
from workbench.analyses.tables.roles import bookkeeping_columns, counts_of, related_rows
from workbench.analyses.tables.variables import named_columns, usable_columns
from workbench.arrays import Floats
from workbench.engine.fill.variables import Rows
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.intervals import as_states
from workbench.wording import counted, quoted

_MOST_LABELS = 1_000
_WHY_NOT = {"date": "dates", "text": "free text"}


@dataclass(frozen=True, eq=False)
class Plan:
    """The model takes the `columns`, of which the `targets` are filled. The `table` has earlier fills taken out."""

    table: Dataset
    columns: list[Column]
    targets: list[int]
    rows: Rows
    keeps_limits: bool
    warnings: list[str]
    notes: list[str]

    @classmethod
    def of(
        cls, table: Dataset, ignored: Collection[str], included: Collection[str], keeps_limits: bool, progress: Progress
    ) -> "Plan":
        passed_over = named_columns(table, ignored, "ignore")
        usable, notes = usable_columns(table, ignored, included, progress)
        table, _ = as_observed(table, {*passed_over, *named_columns(table, included, "include")})
        columns = [_bands_as_labels(column) for column in usable if len(column.states) <= _MOST_LABELS]
        gappy = {column.name: column for column in columns if column.missing}
        table = replace(table, columns=tuple(gappy.get(each.name, each) for each in table.columns))
        limits.FILL_COLUMNS.check(len(columns), f"“{table.name}”", "Leave some columns out.")
        for column in columns:
            if column.kind == "number" and np.isinf(column.stored).any():
                cell = column.first_cell(np.isinf(column.stored))
                raise InputError(f"{cell} is infinite. Mark it as missing in the Data panel, or leave the column out.")
        targets = [
            index for index, column in enumerate(columns) if column.missing or (column.limits and not keeps_limits)
        ]
        warnings = _left_empty(table, {column.name for column in columns}, passed_over)
        if not targets:
            return cls(table, columns, targets, Rows(np.ones(table.rows)), keeps_limits, warnings, [])
        warnings += blank_notes(columns, "no trial can check the guesses there")
        dates = [column for column in table.columns if column.kind == "date" and column.name not in passed_over]
        columns += [Column.of_numbers(each.name, _as_numbers(each)) for each in dates if each.missing < table.rows]
        rows, role_notes = _rows(table, passed_over)
        notes = [note for note in notes if not note.startswith("Left out as dates")]
        return cls(table, columns, targets, rows, keeps_limits, warnings, [*notes, *role_notes])

    def cells_in(self, column: Column) -> int:
        return column.missing + (0 if self.keeps_limits else int(column.is_limit().sum()))

    @property
    def cells(self) -> int:
        return sum(self.cells_in(self.columns[index]) for index in self.targets)

    @property
    def cells_left(self) -> int:
        filled = {self.columns[index].name for index in self.targets}
        return sum(each.missing for each in self.table.columns if each.trained_on is None and each.name not in filled)


def _bands_as_labels(column: Column) -> Column:
    """An age group is an answer as it stands, and not a limit on a number that is wanted."""
    return as_states(column) if column.banded else column


def _left_empty(table: Dataset, modelled: Collection[str], passed_over: Collection[str]) -> list[str]:
    bookkeeping = bookkeeping_columns(table)
    left = defaultdict(list)
    for column in table.columns:
        if column.missing and column.name not in modelled and column.trained_on is None:
            reason = "left out by choice" if column.name in passed_over else bookkeeping.get(column.name)
            left[reason or _why_not(column)].append(column)
    return [
        f"Still empty: {counted(sum(column.missing for column in columns), 'cell')} of "
        f"{quoted(column.name for column in columns)} ({reason})."
        for reason, columns in left.items()
    ]


def _why_not(column: Column) -> str:
    if column.missing == len(column):
        return "no known cell"
    if column.kind in _WHY_NOT:
        return _WHY_NOT[column.kind]
    if len(column.categories()[1]) == 1:
        return "only one value is known, and a blank may mean its opposite"
    return "too many different values, as in an identifier"


def _rows(table: Dataset, passed_over: Collection[str]) -> tuple[Rows, list[str]]:
    notes = []
    if counts := counts_of(table):
        notes.append(counts.note)
    if subjects := related_rows(table):
        effect = "Copies are filled alike" if subjects.column is None else "A subject’s other rows help to fill a gap"
        notes.append(subjects.note(effect))
    times = None
    time = table.roles.column_of("time")
    if time in table.names and time not in passed_over and table.column(time).kind in ("number", "date"):
        times = _as_numbers(table.column(time))
        notes.append(f"A gap is also filled from the rows just before and after it, by “{time}”.")
    weights = np.ones(table.rows) if counts is None else counts.values
    return Rows(weights, None if subjects is None else subjects.codes, times), notes


def _as_numbers(column: Column) -> Floats:
    if column.kind == "number":
        return column.stored
    return np.where(column.is_missing(), np.nan, column.stored.astype(np.int64))
