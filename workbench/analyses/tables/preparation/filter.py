"""The step that keeps the rows that pass a test. A row keeps its id."""

from typing import Literal

import numpy as np

from workbench.analyses.settings import option
from workbench.analyses.tables.preparation.formula import columns_in, computed_column, truth
from workbench.analyses.tables.preparation.operation import Operation, Outcome, column_option
from workbench.analyses.tables.preparation.values import compared, containing, equal_to, open_note
from workbench.arrays import Floats
from workbench.errors import InputError
from workbench.models.tables.dataset import Dataset
from workbench.wording import counted, quoted

_ORDERS = {"below": np.less, "at most": np.less_equal, "above": np.greater, "at least": np.greater_equal}
_COMPARED: dict[str, np.ufunc] = {"equal": np.equal, "unequal": np.not_equal, **_ORDERS}
_WITH_VALUE = (*_COMPARED, "contains")
_TESTS = {
    "equal": "is", "unequal": "is not", **{name: f"is {name}" for name in _ORDERS}, "contains": "contains",
    "present": "is not missing", "missing": "is missing", "formula": "A formula holds",
}  # fmt: skip


class Filter(Operation):
    title = "Filter rows"
    column: str | None = column_option(
        "Keep rows where", "The column to test.", optional=True, blank="Choose…",
        shown_if={"test": (*_WITH_VALUE, "present", "missing")},
    )  # fmt: skip
    test: Literal[
        "equal", "unequal", "below", "at most", "above", "at least", "contains", "present", "missing", "formula"
    ] = option("equal", "Test", "What must hold for a row to stay.", choices=_TESTS)
    value: str = option("", "Value", "A state, a number, or a date such as 2024-01-31.", shown_if={"test": _WITH_VALUE})
    formula: str = option("", "Formula", 'Such as age >= 18 and sex = "female".', shown_if={"test": ("formula",)})
    keep_unknown: bool = option(
        False, "Also keep rows where it is missing", "Keeps the rows in which a value that the test needs is missing.",
        shown_if={"test": (*_WITH_VALUE, "formula")},
    )  # fmt: skip

    def summary(self) -> str:
        condition = self.formula if self.test == "formula" else f"{self.column} {_TESTS[self.test]} {self.value}"
        return f"Keep rows where {condition.strip()}"

    def apply(self, table: Dataset, other: Dataset) -> Outcome:
        holds = truth(computed_column("", self.formula, table)) if self.test == "formula" else self._holds(table)
        unknown = np.isnan(holds)
        kept = np.flatnonzero((holds == 1) | (unknown & self.keep_unknown))
        if not len(kept):
            raise InputError("No row would be left. Change the test.")
        report = f"Kept {len(kept):,} of {counted(table.rows, 'row')}."
        if unknown.any() and not self.keep_unknown:
            report += f" Of those left out, {unknown.sum():,} lacked a value that the test needs."
            tested = columns_in(self.formula, table) if self.test == "formula" else [table.column(self.column or "")]
            report += open_note(tested, unknown)
        return Outcome(table.take(kept), report)

    def _holds(self, table: Dataset) -> Floats:
        if self.column is None:
            raise InputError("Choose a column.", "column")
        column = table.column(self.column, "column")
        if self.test not in _WITH_VALUE:
            return (column.is_missing() == (self.test == "missing")).astype(np.float64)
        if column.kind == "text" and not self.value:
            raise InputError("Enter the text to look for.", "value")
        if self.test == "contains":
            return np.where(column.is_missing(), np.nan, containing(column, self.value))
        if column.kind == "text" and self.test not in _ORDERS:
            return np.where(column.is_missing(), np.nan, equal_to(column, self.value) == (self.test == "equal"))
        if column.kind == "text":
            raise InputError(f"“{column.name}” is text, which has no order. Change its kind first.", "test")
        holds = compared(column, _COMPARED[self.test], self.value)
        if holds is None:
            wanted = {"number": "a number", "date": "a date such as 2024-01-31"}.get(column.kind)
            raise InputError(f"Enter {wanted or 'one of ' + quoted(column.states, 12)}.", "value")
        return holds
