"""Columns to the engine's variables, and back with their gaps filled."""

from dataclasses import replace

import numpy as np

from workbench.analyses.impute.number_fills import with_numbers
from workbench.arrays import Floats
from workbench.engine.fill.variables import Variable
from workbench.models.tables.column import Column


def variable_of(column: Column) -> Variable:
    """Of a category or number column."""
    if column.kind == "category":
        return Variable(np.where(column.stored < 0, np.nan, column.stored), len(column.states))
    if column.limits is None:
        return Variable(np.asarray(column.stored, dtype=np.float64))
    bounds = column.stated_bounds()
    return Variable(np.where(column.is_limit(), np.nan, column.stored), limits=(bounds.lower, bounds.upper))


def with_values(column: Column, values: Floats) -> Column:
    """Its gaps and limits take these numbers or codes, and are marked as filled."""
    if not column.missing and column.limits is None:
        return column
    if column.kind == "number":
        return with_numbers(column, values)
    codes = values.astype(column.stored.dtype)
    return replace(column, stored=codes, typed=None, filled=column.is_filled() | column.is_missing())
