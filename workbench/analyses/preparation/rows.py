"""Steps that choose rows. A row keeps its id."""

from typing import Literal

import numpy as np

from workbench.analyses.preparation.formula import computed_column, truth
from workbench.analyses.preparation.operation import Operation, Outcome, column_option
from workbench.analyses.preparation.values import containing, equal_to, magnitude, magnitudes
from workbench.analyses.settings import option, seed_option
from workbench.arrays import Flags, Floats, Integers
from workbench.errors import InputError
from workbench.models.column import Column
from workbench.models.dataset import Dataset
from workbench.wording import counted, quoted

_ORDERS = {"below": np.less, "at most": np.less_equal, "above": np.greater, "at least": np.greater_equal}
_WITH_VALUE = ("equal", "unequal", *_ORDERS, "contains")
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
        return Outcome(table.take(kept), report)

    def _holds(self, table: Dataset) -> Floats:
        if self.column is None:
            raise InputError("Choose a column.", "column")
        column = table.column(self.column, "column")
        if self.test not in _WITH_VALUE:
            return (column.is_missing() == (self.test == "missing")).astype(np.float64)
        return np.where(column.is_missing(), np.nan, self._passes(column))

    def _passes(self, column: Column) -> Flags:
        if column.kind == "text" and not self.value:
            raise InputError("Enter the text to look for.", "value")
        if self.test == "contains":
            return containing(column, self.value)
        if column.kind != "text" and magnitude(column, self.value) is None:
            wanted = {"number": "a number", "date": "a date such as 2024-01-31"}.get(column.kind)
            raise InputError(f"Enter {wanted or 'one of ' + quoted(column.states, 12)}.", "value")
        if self.test in _ORDERS:
            return _ORDERS[self.test](magnitudes(column), magnitude(column, self.value) or 0)
        return equal_to(column, self.value) == (self.test == "equal")


class Split(Operation):
    title = "Split into training and test"
    method: Literal["random", "stratified", "group", "time"] = option(
        "random", "Choose test rows", "How the test rows are set aside.",
        choices={
            "random": "At random", "stratified": "Keeping each state's share", "group": "In whole groups",
            "time": "The latest",
        },
    )  # fmt: skip
    column: str | None = column_option(
        "By column", "The column of states, groups or times.", optional=True, blank="Choose…",
        shown_if={"method": ("stratified", "group", "time")},
    )  # fmt: skip
    share: float = option(0.25, "Test share", "How much of the table is set aside.", gt=0, lt=1, percent=True)
    seed: int = seed_option()
    part: Literal["training", "test"] = option("training", "Part", "Which part this table is.", in_form=False)

    def summary(self) -> str:
        how = "at random" if self.method == "random" else f"by {self.column}"
        return f"{self.part.capitalize()} part, split {how}"

    def apply(self, table: Dataset, other: Dataset) -> Outcome:
        if self.method != "random" and self.column is None:
            raise InputError("Choose a column.", "column")
        in_test = self._test_rows(table)
        if in_test.all() or not in_test.any():
            raise InputError("One part would be empty. Change the share, or split by a column with more values.")
        rows = np.flatnonzero(in_test == (self.part == "test"))
        return Outcome(
            table.take(rows), f"{counted(int((~in_test).sum()), 'row')} for training, {in_test.sum():,} for test."
        )

    def _test_rows(self, table: Dataset) -> Flags:
        random = np.random.default_rng(self.seed)
        if self.method == "random" or self.column is None:
            return random.permutation(table.rows) < round(self.share * table.rows)
        column = table.column(self.column, "column")
        if self.method != "stratified" and column.missing:
            problem = f"“{column.name}” is missing in {counted(column.missing, 'row')}, which belong to neither part."
            raise InputError(f"{problem} Filter them out first.", "column")
        if self.method == "time":
            if column.kind not in ("number", "date"):
                raise InputError(f"“{column.name}” holds neither dates nor numbers. Choose another column.", "column")
            return self._last_groups(np.unique(column.values, return_inverse=True)[1])
        codes, labels = column.categories()
        if self.method == "group":
            return self._last_groups(random.permutation(len(labels))[codes])
        # Evenly spaced picks from rows shuffled within their strata give each stratum its share, to within a row.
        order = np.lexsort((random.permutation(table.rows), codes))
        in_test = np.empty(table.rows, dtype=bool)
        in_test[order] = np.diff(np.round(np.arange(table.rows + 1) * self.share)) > 0
        return in_test

    def _last_groups(self, ranks: Integers) -> Flags:
        before = np.bincount(ranks).cumsum()[:-1]
        return ranks > (np.abs(before - (1 - self.share) * len(ranks)).argmin() if len(before) else 0)
