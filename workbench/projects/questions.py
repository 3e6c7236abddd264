"""The questions that a table's columns allow, in the user's words, each with the choices that answer it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from workbench.analyses.regression.clues import likely_response
from workbench.analyses.tables.roles import bookkeeping_columns
from workbench.analyses.tables.time_columns import is_called_time
from workbench.analyses.tables.variables import earlier_results, flaw
from workbench.engine.progress import Progress
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.projects.pages import (
    ASSOCIATED_COLUMNS,
    COMPARE_CLASSIFIERS,
    FILL_THE_GAPS,
    FIND_CLASSES,
    KALMAN,
    REGRESSION,
    SUMMARY,
    PageId,
)
from workbench.wording import quoted

FILL, GROUPS = "Fill the gaps", "Find groups"
DRIVERS, PREDICT, COMPARE, FORECAST = "What drives it?", "Predict it", "Compare groups", "Forecast it"

_OUTCOME_NAME = re.compile(r"y$|(.*[\W_])?(class|outcome|target|label|response|diagnosis|disease|surviv\w+|churn\w*)$")
_FEWEST_ROWS, _MOST_GROUPS, _MOST_CLASSES = 10, 8, 30
_MOST_TERMS, _ROWS_A_TERM = 100, 3
_ROWS_LOOKED_AT_FIRST = 1000


@dataclass(frozen=True)
class Question:
    """Running `page` with these options, and the defaults for all others, answers it."""

    caption: str
    tip: str
    page: PageId
    options: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Questions:
    """`levels` has the columns that can carry a pattern, each with its number of classes, or 0 for a measurement.

    `readings` are the options for a response that takes more than its own cells, such as a lifetime.
    """

    table: Dataset
    levels: Mapping[str, int]
    readings: Mapping[str, str]
    time: str | None
    has_prose: bool

    @classmethod
    def of(cls, table: Dataset, progress: Progress) -> "Questions":
        readings = likely_response(table)
        time = None if "event" in readings else _time_of(table)
        passed_over = {*bookkeeping_columns(table), *earlier_results(table), time}
        levels = {}
        for column in table.columns:
            progress.check()
            if column.name not in passed_over and not flaw(column):
                levels[column.name] = _levels(column)
        return cls(table, levels, readings, time, any(column.kind == "text" for column in table.columns))

    @property
    def likely_outcome(self) -> str:
        """By its cells, then by its name. Failing both, tables tend to end with it."""
        by_cells = self.readings.get("response") or self.readings.get("lower")
        backwards = list(self.levels)[::-1]
        by_name = (name for name in backwards if _OUTCOME_NAME.match(name.lower()))
        series = (name for name in backwards if self.time and not self.levels[name])
        candidates = (by_cells, *by_name, *series, *backwards)
        return next((name for name in candidates if name is not None and name in self.levels), "")

    def about_the_table(self) -> Iterator[Question]:
        """An empty end of an interval is no gap: it says that there is no limit on that side."""
        ends = tuple(self.readings[end] for end in ("lower", "upper") if end in self.readings)
        if self.table.gaps > sum(self.table.column(end).missing for end in ends):
            tip = "Guesses each empty cell from the rest of its row, in a copy of the table."
            yield Question(FILL, tip, FILL_THE_GAPS, {"ignore": ends})
        if len(self.levels.keys() - ends) > 1 and self.table.rows >= _FEWEST_ROWS:
            tip = "Looks for groups of rows that are alike, and says what marks each."
            yield Question(GROUPS, tip, FIND_CLASSES, {"ignore": ends})

    def about(self, name: str) -> Iterator[Question]:
        if name not in self.levels:
            return
        column = self.table.column(name)
        is_read_so = name in (self.readings.get(part) for part in ("response", "lower", "upper"))
        response = dict(self.readings) if is_read_so else {"response": name}
        others = [other for other in self.levels if other != name and other not in response.values()]
        known = len(column) - column.missing
        if known >= _FEWEST_ROWS:
            yield from (
                self._of_a_class(name, others) if self.levels[name] else self._of_a_number(name, response, others)
            )
        if by := next((other for other in others if 0 < self.levels[other] <= _MOST_GROUPS), None):
            tip = f"Compares “{name}” between the groups of “{by}”. You can then choose other groups."
            yield Question(COMPARE, tip, SUMMARY, {**response, "by": by})
        if self.time and not self.levels[name] and column.limits is None and known >= _FEWEST_ROWS:
            tip = f"Finds the trend and the season of “{name}” over “{self.time}”, and looks ahead."
            yield Question(FORECAST, tip, KALMAN, {"columns": (name,), "time": self.time})

    def _of_a_class(self, name: str, others: list[str]) -> Iterator[Question]:
        if self.levels[name] > _MOST_CLASSES:
            return
        if others:
            tip = f"Ranks the other columns by how strongly each goes with “{name}”. That need not be a cause."
            yield Question(DRIVERS, tip, ASSOCIATED_COLUMNS, {"target": name})
        if others or self.has_prose:
            tip = f"Finds the best way to predict “{name}” from the other columns, and how often it is wrong."
            yield Question(PREDICT, tip, COMPARE_CLASSIFIERS, {"target": name})

    def _of_a_number(self, name: str, response: Mapping[str, str], others: list[str]) -> Iterator[Question]:
        predictors = tuple(other for other in others if self.levels[other] <= _MOST_CLASSES)
        terms = sum(max(self.levels[other] - 1, 1) for other in predictors)
        if 0 < terms <= min(_MOST_TERMS, self.table.rows // _ROWS_A_TERM):
            options = {**response, "predictors": predictors}
            tip = f"Fits a regression of “{name}” on {quoted(predictors)}."
            yield Question(DRIVERS, f"{tip} What goes with it need not be a cause.", REGRESSION, options)
            yield Question(PREDICT, f"{tip} Then it predicts for any case that you type.", REGRESSION, options)


def _levels(column: Column) -> int:
    """Numbers that take two values, such as 0 and 1, are classes."""
    if column.kind == "category":
        return len(column.states)
    if column.limits is not None:
        return 0
    present = column.values[~column.is_missing()]
    return 2 * all(len(np.unique(part)) <= 2 for part in (present[:_ROWS_LOOKED_AT_FIRST], present))


def _time_of(table: Dataset) -> str | None:
    """The column that puts the rows in one series, if any does."""
    for column in table.columns:
        is_time = column.name == table.roles.column_of("time") or is_called_time(column)
        if is_time and column.kind != "text" and len(np.unique(column.sort_keys())) == len(column):
            return column.name
    return None
