"""The rows that a summary is of, with their groups and subjects."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench import limits
from workbench.analyses.regression.rows import usable_rows
from workbench.analyses.regression.summaries.settings import SummarySettings
from workbench.analyses.tables.roles import counts_of, overridden, subjects_of
from workbench.arrays import Flags, Integers
from workbench.engine.regression.summaries.comparison import Comparison
from workbench.errors import InputError
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.wording import p_equals

ALL_ROWS = "all"


@dataclass(frozen=True, eq=False)
class Sample:
    """`rows` are places in the table, each as often as its count says. `groups` and `subjects` count from 0."""

    rows: Integers
    by: str | None
    groups: Integers
    labels: tuple[str, ...]
    subjects: Integers | None
    notes: tuple[str, ...]

    @cached_property
    def members(self) -> list[Integers]:
        """Each group's places among the `rows`."""
        return np.split(np.argsort(self.groups, kind="stable"), np.bincount(self.groups).cumsum()[:-1])

    def subjects_in(self, members: Integers) -> Integers | None:
        return None if self.subjects is None else self.subjects[members]


def gather_sample(table: Dataset, settings: SummarySettings, name: str, gaps: Flags, used: list[str]) -> Sample:
    """`name` is what is summed up, from the `used` columns."""
    by = None if settings.by is None else table.column(settings.by, "by")
    if by is not None and by.name in used:
        raise InputError(f"“{by.name}” is already being summed up. Choose another column to compare by.", "by")
    by_name = None if by is None else by.name
    modelled = used if by is None else [*used, by.name]
    subjects = subjects_of(overridden(table, "subject", settings.group, "group"), modelled)
    lacking = {name: gaps} if by is None else {name: gaps, by.name: by.is_missing()}
    rows, notes = usable_rows(table, lacking, counts_of(table, modelled))
    groups: Integers = np.zeros(len(rows), dtype=np.intp)
    labels: tuple[str, ...] = (ALL_ROWS,)
    if by is not None:
        way_out = "Cut it into ranges or merge its values in the Data panel, or choose another column."
        groups, labels = present_categories(by, rows)
        try:
            limits.GROUPS.check(len(labels), f"“{by.name}”, with {len(labels):,} values,", way_out)
        except InputError as error:
            raise InputError(str(error), "by") from None
    if subjects is None:
        return Sample(rows, by_name, groups, labels, None, notes)
    note = subjects.note("The intervals and the test allow for that")
    return Sample(rows, by_name, groups, labels, subjects.take(rows).codes, (*notes, note))


def present_categories(column: Column, rows: Integers) -> tuple[Integers, tuple[str, ...]]:
    """Codes from 0 up for these rows, and the labels that occur among them."""
    codes, labels = column.categories()
    present = np.bincount(codes[rows], minlength=len(labels)) > 0
    return (present.cumsum() - 1)[codes[rows]], tuple(labels[code] for code in np.flatnonzero(present))


def verdict(name: str, by: str, comparison: Comparison, confidence: float) -> tuple[bool, str]:
    """Whether the groups clearly differ, and the start of a sentence that says so."""
    if np.isnan(comparison.p_value):
        return False, f"There are too few subjects to test whether {name} differs by {by}"
    p_value = p_equals(comparison.p_value)
    if comparison.p_value < 1 - confidence:
        return True, f"There is a difference in {name} by {by} ({p_value})"
    return False, f"There is no clear difference in {name} by {by} ({p_value})"
