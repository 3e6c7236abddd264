"""A column as the intervals that a regression is fitted to."""

import numpy as np

from workbench.arrays import Floats
from workbench.errors import InputError
from workbench.models.tables.cells.kinds import retyped
from workbench.models.tables.cells.spelled import Conventions
from workbench.models.tables.column import Column


def cell_intervals(
    column: Column, option: str, floor: float | None = None, ceiling: float | None = None
) -> tuple[Floats, Floats]:
    """Lower and upper ends, ±inf where there is none. `ND` lies below `floor`. `option` is the setting to blame."""
    column = column if column.kind == "number" else _as_numbers(column, option)
    bounds = column.as_bounds(option)
    if column.limits is None:
        return bounds.lower, bounds.upper
    for ends, given, name in ((bounds.upper, floor, "floor"), (bounds.lower, ceiling, "ceiling")):
        if given is None and np.isnan(ends).any():
            raise InputError(
                f"{column.first_cell(np.isnan(ends))} gives no limit. Type it as in <0.5 or >800, or choose “Values "
                f"with limits or bins” and set a {name}.",
                option,
            )
    lower = np.where(np.isnan(bounds.lower), ceiling or 0.0, bounds.lower)
    return lower, np.where(np.isnan(bounds.upper), floor or 0.0, bounds.upper)


def _as_numbers(column: Column, option: str) -> Column:
    """Labels are read as any file's numbers are, but none may be lost or guessed at."""
    shown = Column.of_text(column.name, column.as_text().to_pylist())
    numbers, remarks = retyped(shown, "number", Conventions())
    unread = numbers.is_missing() & ~column.is_missing()
    for row in np.flatnonzero(unread).tolist():
        if (shown.cell(row) or "").strip() in remarks.marks:
            unread[row] = False
    if column.kind == "category" and unread.any() and numbers.missing == len(numbers):
        raise InputError(
            f"“{column.name}” holds labels, such as “{shown.cell(int(unread.argmax()))}”, and a regression here needs "
            "numbers. To predict a label, as by logistic regression, use Classify.",
            option,
        )
    if unread.any():
        raise InputError(f"{shown.first_cell(unread)} is not a reading. Write it as 3.2, <0.5, >800 or 10–20.", option)
    if remarks.questions and not numbers.as_bounds().is_unstated().any():
        raise InputError(f"{remarks.questions[0]} Change its kind to number in the Data panel first.", option)
    return numbers
