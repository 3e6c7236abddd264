"""The step that makes yes/no columns of survey answers, where opening the file did not."""

from dataclasses import replace
from typing import Literal

from workbench.analyses.settings import option
from workbench.analyses.tables.preparation.operation import Operation, Outcome, column_option
from workbench.errors import InputError
from workbench.models.tables.cells.choices import MOST_OPTIONS, SEPARATORS, Choices, option_columns
from workbench.models.tables.dataset import Dataset
from workbench.wording import counted, quoted, unused_name

_MARKS = {"comma": ",", "semicolon": ";", "bar": "|", "space": " ", "slash": "/"}


class SplitAnswers(Operation):
    title = "Make yes/no columns"
    column: str = column_option("Column", "A column whose cells list options, such as “Email, Post”.")
    separator: Literal["comma", "semicolon", "bar", "space", "slash"] | None = option(
        None, "Between options", "What stands between the options in a cell."
    )

    def summary(self) -> str:
        return f"Make yes/no columns of {self.column}"

    def apply(self, table: Dataset, other: Dataset) -> Outcome:
        column = table.column(self.column, "column")
        spellings = column.spellings()[1]
        occurring = (mark for mark in SEPARATORS if any(mark in spelling for spelling in spellings))
        separator = _MARKS[self.separator] if self.separator else next(occurring, ",")
        recurring = sum(count > 1 for count in Choices.of(column, separator).mentions().values())
        if not 0 < recurring <= MOST_OPTIONS:
            found = counted(recurring, "recurring option")
            raise InputError(
                f"“{column.name}” has {found}, and 1 to {MOST_OPTIONS} are needed. Choose another.", "column"
            )
        options = [part.renamed(unused_name(part.name, table.names)) for part in option_columns(column, separator)]
        place = table.names.index(column.name)
        columns = (*table.columns[:place], *options, *table.columns[place + 1 :])
        return Outcome(replace(table, columns=columns), f"Made {quoted(part.name for part in options)}.")
