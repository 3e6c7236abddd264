"""Marks of missing values that are themselves numbers or dates."""

from collections.abc import Sequence

import numpy as np

from workbench.models.tables.column import Column


def without_marked_values(column: Column, marks: Sequence[str], decimal: str | None) -> tuple[Column, list[str]]:
    """Also gives the marks that were found. `-999` matches −999.0, and `1900-01-01` that midnight."""
    found = []
    for mark in marks if column.kind in ("number", "date") else ():
        spelled = mark.replace(",", ".") if decimal == "comma" else mark
        try:
            value = np.datetime64(mark, "ms") if column.kind == "date" else float(spelled)
        except ValueError:
            continue
        if (marked := (column.stored == value) & ~column.is_limit()).any():
            column = column.with_gaps(marked)
            found.append(mark)
    return column, found
