"""Sums up a column by group: lifetimes, non-detects, ranges, ordinary numbers or categories."""

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.regression.summaries.categories import summarise_categories
from workbench.analyses.regression.summaries.numbers import summarise_numbers
from workbench.analyses.regression.summaries.settings import SummarySettings
from workbench.analyses.tables.inputs import TableInputs
from workbench.arrays import Floats
from workbench.engine.progress import Progress
from workbench.engine.regression import censored, turnbull
from workbench.errors import InputError
from workbench.models.result import Result
from workbench.models.tables.column import Column

# A column with more than this many labels that hold digits, for each that holds none, is numbers with a slip in it.
_NUMBERS_FOR_EACH_WORD = 3
_FEWEST_SPOILT_NUMBERS = 13
_CODES = ((0, 1), (1, 2))


def summarise(inputs: TableInputs, settings: SummarySettings, progress: Progress) -> Result:
    limited = (settings.event, settings.flag, settings.floor, settings.ceiling, settings.bin_width)
    if settings.response is not None:
        column = inputs.table.column(settings.response, "response")
        if column.kind == "date" and not settings.event:
            raise InputError(
                f"“{column.name}” holds dates. Choose numbers or categories, or work out a length of time with a "
                "formula in the Data panel.",
                "response",
            )
        if settings.given_as == "cells" and all(each is None for each in limited) and _holds_categories(column):
            return summarise_categories(inputs.table, column, settings, progress)
    return summarise_numbers(inputs.table, settings, progress)


def _holds_categories(column: Column) -> bool:
    if column.kind == "number":
        return column.limits is None and _is_two_codes(column.values[~column.is_missing()])
    labels = column.categories()[1]
    numbers = sum(label.lstrip("<>+- ").replace(".", "", 1).isdecimal() for label in labels)
    words = len(labels) - numbers
    return not (words and numbers >= _FEWEST_SPOILT_NUMBERS and numbers > _NUMBERS_FOR_EACH_WORD * words)


def _is_two_codes(values: Floats) -> bool:
    """As statistics packages store no and yes."""
    return bool(len(values)) and (ends := (values.min(), values.max())) in _CODES and bool(np.isin(values, ends).all())


def warm_up() -> None:
    censored.warm_up()
    turnbull.warm_up()


SUMMARISE = Analysis("summarise", "Summary", summarise, warm_up)
