"""The step that sets rows aside for a test."""

from typing import Literal

import numpy as np

from workbench.analyses.settings import option, seed_option
from workbench.analyses.tables.preparation.operation import Operation, Outcome, column_option
from workbench.analyses.tables.preparation.row_identity import group_ids, mixed
from workbench.analyses.tables.roles import Subjects, refuse_counts, related_rows
from workbench.arrays import Flags, Integers
from workbench.errors import InputError
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.wording import counted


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
    steady: bool = option(
        False, "Steady", "Rows stay in their part when the file changes. Splits saved without this draw by position.",
        in_form=False,
    )  # fmt: skip

    def summary(self) -> str:
        how = "at random" if self.method == "random" else f"by {self.column}"
        return f"{self.part.capitalize()} part, split {how}"

    def apply(self, table: Dataset, other: Dataset) -> Outcome:
        if self.method != "random" and self.column is None:
            raise InputError("Choose a column.", "column")
        related = self._related_rows(table)
        in_test = self._test_rows(table) if related is None else self._test_subjects(table, related)
        if in_test.all() or not in_test.any():
            raise InputError("One part would be empty. Change the share, or split by a column with more values.")
        rows = np.flatnonzero(in_test == (self.part == "test"))
        report = f"{counted(int((~in_test).sum()), 'row')} for training, {in_test.sum():,} for test."
        if related is not None:
            report += f" {related.note('Each stays in one part')}"
        return Outcome(table.take(rows), report)

    def _related_rows(self, table: Dataset) -> Subjects | None:
        """Groups and times are the user's own way of keeping rows together."""
        if self.method in ("group", "time"):
            return None
        refuse_counts(table, "A split at random")
        return related_rows(
            table, [table.column(self.column, "column").name] if self.method == "stratified" and self.column else []
        )

    def _test_subjects(self, table: Dataset, related: Subjects) -> Flags:
        firsts = np.unique(related.codes, return_index=True)[1]
        ids = (table.row_ids() - table.origin)[firsts]
        if related.column is not None:
            named = related.column.take(firsts)
            ids = np.where(named.is_missing(), ids, group_ids([named]))
        places = self._shuffled(ids)
        if self.method == "random" or self.column is None:
            return self._last_groups(places[related.codes])
        strata = table.column(self.column, "column").categories()[0][firsts]
        return self._evenly(places, strata)[related.codes]

    def _test_rows(self, table: Dataset) -> Flags:
        if self.method == "random" or self.column is None:
            return self._shuffled(table.row_ids() - table.origin) < round(self.share * table.rows)
        column = table.column(self.column, "column")
        if self.method != "stratified" and column.missing:
            problem = f"“{column.name}” is missing in {counted(column.missing, 'row')}, which belong to neither part."
            raise InputError(f"{problem} Filter them out first.", "column")
        if self.method == "time":
            if column.kind not in ("number", "date"):
                raise InputError(f"“{column.name}” holds neither dates nor numbers. Choose another column.", "column")
            return self._last_groups(np.unique(column.sort_keys(), return_inverse=True)[1])
        codes, labels = column.categories()
        if self.method == "group":
            return self._last_groups(self._shuffled(group_ids([Column.of_text("", labels)]))[codes])
        return self._evenly(self._shuffled(table.row_ids() - table.origin), codes)

    def _evenly(self, places: Integers, strata: Integers) -> Flags:
        """Evenly spaced picks from shuffled places within the strata give each stratum its share, to within one."""
        order = np.lexsort((places, strata))
        picks = np.diff(np.round(np.arange(len(places) + 1) * self.share)) > 0
        in_test = np.empty(len(places), dtype=bool)
        in_test[order] = picks[np.lexsort((picks, strata[order]))] if self.steady else picks
        return in_test

    def _shuffled(self, ids: Integers) -> Integers:
        """A random place for each id. In a steady split, adding ids does not change the order of the others."""
        random = np.random.default_rng(self.seed)
        if not self.steady:
            return random.permutation(len(ids))
        places = np.empty(len(ids), dtype=np.int64)
        keys = mixed(ids.astype(np.uint64) + random.integers(2**63, dtype=np.uint64))
        places[np.argsort(keys, kind="stable")] = np.arange(len(ids))
        return places

    def _last_groups(self, ranks: Integers) -> Flags:
        before = np.bincount(ranks).cumsum()[:-1]
        return ranks > (np.abs(before - (1 - self.share) * len(ranks)).argmin() if len(before) else 0)
