"""A stack of imputations holds one table several times over."""

from collections.abc import Sequence

import numpy as np

from workbench.models.matching import match_names
from workbench.models.tables.column import Column

COPY_NAMES = ("imputation", ".imp", "Imputation_", "_Imputation_", "_mi_m")
"""Of the column that numbers the copies: ours, then those of mice, SPSS, SAS and Stata."""


def copy_column(columns: Sequence[Column]) -> Column | None:
    named = {column.name: column for column in columns}
    found = match_names(COPY_NAMES, named)
    return next((named[found[name]] for name in COPY_NAMES if name in found), None)


def first_copy(columns: Sequence[Column]) -> Sequence[Column]:
    """Of a stack, in which a value that occurs once would seem to recur. Any other table is whole."""
    copies = copy_column(columns)
    if copies is None or copies.kind != "number" or copies.missing:
        return columns
    rows = np.flatnonzero(copies.stored == copies.stored.min())
    return [column.take(rows) for column in columns]
