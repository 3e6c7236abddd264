"""A table's columns as the observations of a hidden Markov model."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench import limits
from workbench.analyses.sequences.series import Series, category_series, number_series
from workbench.analyses.sequences.timeline import Timeline
from workbench.engine.sequences.hmm_starts import Family
from workbench.errors import InputError
from workbench.models.matching import match_names
from workbench.models.sequences.hidden_markov import HiddenMarkovModel
from workbench.models.tables.column import Column
from workbench.wording import counted, quoted

IMPOSSIBLE = "Chances of 0% in the model make this data impossible. Raise them, or check the order of the rows."


def series_of(timeline: Timeline, columns: Sequence[Column], family: Family) -> Series:
    if family == "categorical":
        return category_series(timeline, columns)
    return number_series(timeline, columns, counts=family == "poisson")


def series_for(model: HiddenMarkovModel, timeline: Timeline, columns: Sequence[Column]) -> Series:
    """In the model's order of columns, and with its numbering of categories."""
    if len(columns) != len(model.columns):
        wanted = f"{counted(len(model.columns), 'column')}: {quoted(model.columns)}"
        raise InputError(f"“{model.name}” describes {wanted}. Choose as many.", "columns")
    by_name = {column.name: column for column in columns}
    matches = match_names(model.columns, by_name)
    if len(set(matches.values())) == len(columns):
        columns = [by_name[matches[name]] for name in model.columns]
    series = series_of(timeline, columns, model.family)
    if not series.observed_steps:
        raise InputError(f"There are no values in {quoted(series.names)}. Choose other columns.", "columns")
    for name, column, labels, known in zip(
        series.names, series.values, series.categories, model.categories, strict=False
    ):
        meant, present = match_names(labels, known), ~np.isnan(column)
        if unknown := quoted(label for label in labels if label not in meant):
            problem = f"“{name}” holds {unknown}, which “{model.name}” has never seen."
            raise InputError(f"{problem} Recode or empty those cells, or fit a new model.", "columns")
        column[present] = np.array([known.index(meant[label]) for label in labels])[column[present].astype(np.intp)]
    return replace(series, categories=model.categories)


def check_size(series: Series, states: int) -> None:
    limits.HIDDEN_STATES.check(states, "The model", "Use fewer states.")
    needed = 8 * len(series.timeline) * (2 * states + 3 * len(series.names) + 4)
    limits.check_memory(needed, f"Decoding {series.timeline.summary()}", "Use fewer rows or states.")
