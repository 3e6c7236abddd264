"""The step that cuts a number column into states."""

from dataclasses import replace
from typing import Literal

import numpy as np

from workbench.analyses.settings import option
from workbench.analyses.tables.preparation.operation import Operation, Outcome, column_option, free_name, with_changed
from workbench.arrays import Floats
from workbench.engine.tables import discretisation
from workbench.errors import InputError
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.intervals import as_states, clear_of_limits, cut_column, numbers_to_cut, spanning_note
from workbench.models.tables.row_set import RowSet
from workbench.typed_numbers import typed_number
from workbench.wording import counted, quoted

_BY_COUNT = {
    "default": discretisation.default_cuts,
    "frequency": discretisation.equal_frequency,
    "width": discretisation.equal_width,
}


class Discretise(Operation):
    title = "Cut numbers into states"
    column: str = column_option("Column", "The number column to cut.", "number")
    method: Literal["default", "frequency", "width", "target", "histogram", "manual"] = option(
        "default", "Method", "Automatic fills the states equally, but gives a very common value a state of its own.",
        choices={
            "default": "Automatic", "frequency": "Equal numbers of rows", "width": "Equal width",
            "target": "To predict a column (MDL)", "histogram": "By the histogram (MDL)", "manual": "My own cut points",
        },
    )  # fmt: skip
    states: int = option(3, "States", "How many states to make.", ge=2, le=100, shown_if={"method": tuple(_BY_COUNT)})
    target: str | None = column_option(
        "Column to predict", "The column that the states should predict, by Fayyad and Irani's rule.", optional=True,
        blank="Choose…", shown_if={"method": ("target",)},
    )  # fmt: skip
    cuts: str = option(
        "", "Cut points", "Numbers with spaces between them. Each begins a state.", shown_if={"method": ("manual",)}
    )
    name: str | None = option(None, "New column", "A name, to keep the numbers as well.", blank="Replace the numbers")

    def summary(self) -> str:
        return f"Cut {self.column} into states"

    def cut_points(self, table: Dataset) -> Floats:
        column = table.column(self.column, "column")
        numbers = numbers_to_cut(column)
        if self.method == "manual":
            return self._typed_cuts()
        if self.method == "histogram":
            cuts = discretisation.mdl_histogram(numbers)
        elif self.method == "target":
            if self.target in (None, self.column):
                raise InputError("Choose another column as the target.", "target")
            # numba takes longer to import than most steps take to run.
            from workbench.engine.tables.supervised_cuts import fayyad_irani

            cuts = fayyad_irani(numbers, as_states(table.column(self.target, "target")).values)
        else:
            cuts = _BY_COUNT[self.method](numbers, self.states)
        if not len(cuts):
            raise InputError(f"This method finds no place to cut “{self.column}”. Choose another.", "method")
        return clear_of_limits(column, cuts)

    def apply(self, table: Dataset, other: Dataset) -> Outcome:
        column = table.column(self.column, "column")
        cut = cut_column(column, self.cut_points(table))
        if self.method == "target":
            cut = replace(cut, trained_on=RowSet.of(table.row_ids()).union(cut.trained_on))
        if self.name:
            cut = replace(cut, name=free_name(table, self.name))
        made = f"Made {counted(len(cut.states), 'state')}: {quoted(cut.states)}."
        return Outcome(with_changed(table, [cut]), " ".join([made, *spanning_note(column, cut.is_missing())]))

    def _typed_cuts(self) -> Floats:
        try:
            cuts = np.unique([float(typed_number(word.rstrip(",;"))) for word in self.cuts.split()])
        except ValueError:
            cuts = np.zeros(0)
        if not len(cuts) or not np.isfinite(cuts).all():
            raise InputError("Enter numbers with spaces between them, such as 18 65.", "cuts")
        return cuts
