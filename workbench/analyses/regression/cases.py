"""The rows and terms that a regression is fitted to."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from workbench.analyses.regression.predictors import check_values, terms_of
from workbench.analyses.regression.response import Response, read_response, response_columns
from workbench.analyses.regression.rows import case_rows, repeat_codes, repeated_measurements, time_order, usable_rows
from workbench.analyses.regression.settings import ModelSettings
from workbench.analyses.tables.observed import as_observed
from workbench.analyses.tables.roles import Subjects, counts_of, overridden, subjects_of
from workbench.arrays import Flags, Floats, Integers
from workbench.engine.regression.uncertainty import Layout
from workbench.errors import InputError
from workbench.models.matching import match_names
from workbench.models.regression.model import on_scale
from workbench.models.regression.terms import Bases, Predictor, Terms
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.fills import doubt_columns
from workbench.wording import counted, quoted


@dataclass(frozen=True, eq=False)
class Cases:
    """`rows` are the places in the table of the rows that can be fitted, each as often as its count says.

    Every array has one entry for each, and `values` are NaN in gaps. Rows without a response can still inform those:
    `unanswered` holds their predictors. Any `subjects` are numbered for both kinds of row, one after the other.
    """

    response: str
    rows: Integers
    lower: Floats
    upper: Floats
    terms: Terms
    values: Mapping[str, Floats]
    layout: Layout
    is_lifetime: bool
    notes: tuple[str, ...]
    swap_warning: str
    unanswered_rows: Integers
    unanswered: Mapping[str, Floats]
    subjects: Integers | None

    @cached_property
    def gaps(self) -> dict[str, Flags]:
        """Of the predictors that have any."""
        return {name: flags for name, values in self.values.items() if (flags := np.isnan(values)).any()}

    @cached_property
    def complete_rows(self) -> Integers:
        """Places among `rows`."""
        return np.flatnonzero(~np.logical_or.reduce([np.zeros(len(self.rows), bool), *self.gaps.values()]))

    def gap_counts(self) -> dict[str, int]:
        """By column, the response included."""
        counts = {self.response: len(self.unanswered_rows)}
        for name, values in self.values.items():
            counts[name] = int(np.isnan(values).sum() + np.isnan(self.unanswered[name]).sum())
        return {name: count for name, count in counts.items() if count}

    def design(self) -> Floats:
        return self.terms.design(self.terms.bases(self.values), len(self.rows))

    def averages(self) -> Bases:
        return {name: basis.mean(axis=1, keepdims=True) for name, basis in self.terms.bases(self.values).items()}

    def take(self, places: Integers) -> "Cases":
        return replace(
            self,
            rows=self.rows[places],
            lower=self.lower[places],
            upper=self.upper[places],
            values={name: values[places] for name, values in self.values.items()},
            layout=self.layout.take(places),
        )

    def ends(self, logged: bool) -> tuple[Floats, Floats]:
        return on_scale(self.lower, logged), on_scale(self.upper, logged)


def gather_cases(table: Dataset, settings: ModelSettings, keeps_gaps: bool, terms: Terms | None = None) -> Cases:
    """Unless it `keeps_gaps`, only rows with every predictor. `terms` are those of another table of the same fit."""
    columns = list({(column := table.column(name, "predictors")).name: column for name in settings.predictors}.values())
    names = [column.name for column in columns]
    response = read_response(table, settings, names)
    if own := [column.name for column in columns if column.name in response_columns(table, settings)]:
        raise InputError(f"{quoted(own)} is part of the response, so it cannot also be a predictor.", "predictors")
    modelled = [*response_columns(table, settings), *names]
    subjects = _subjects(table, settings, modelled)
    counts = counts_of(table, modelled)

    is_lifetime = response.is_lifetime or settings.distribution != "auto"
    if response.is_lifetime:
        response = _without_zero_times(response)
    silent = response.is_silent()
    if is_lifetime or settings.scale == "log":
        silent |= (response.lower <= 0) & (response.upper == np.inf)
    gaps = {column.name: column.is_missing() for column in columns}
    imputes = keeps_gaps and any((flags & ~silent).any() for flags in gaps.values())
    rows, notes = usable_rows(table, {response.name: silent, **({} if keeps_gaps else gaps)}, counts, imputes)
    unanswered_rows = case_rows(silent & keeps_gaps, counts)
    kept = slice(None) if len(rows) == table.rows and counts is None else rows
    taken = [column.take(rows) for column in columns] if kept is rows else columns

    terms = terms or terms_of(taken, settings, rows)
    values = {part.name: part.values(column) for part, column in zip(terms.predictors, taken, strict=True)}
    check_values(terms, values)
    unanswered = {
        part.name: _usable_values(part, column.take(unanswered_rows))
        for part, column in zip(terms.predictors, columns, strict=True)
    }
    if subjects is not None:
        layout = Layout(groups=subjects.take(rows).codes)
        notes += () if settings.group or settings.errors != "auto" else (subjects.note("The errors allow for that"),)
    elif settings.group_repeats:
        layout = Layout(groups=repeat_codes(values, len(rows)))
    elif counts is not None:
        layout = Layout()
    else:
        layout = _suspected_layout(table, settings, rows, terms, values, is_lifetime)
    _check_groups(layout, settings)
    return Cases(
        response.name,
        rows,
        response.lower[kept],
        response.upper[kept],
        terms,
        values,
        layout,
        is_lifetime,
        (*response.notes, *notes),
        response.swap_warning,
        unanswered_rows,
        unanswered,
        None if subjects is None else subjects.take(np.append(rows, unanswered_rows)).codes,
    )


def observed_cases(table: Dataset, settings: ModelSettings, keeps_gaps: bool) -> Cases:
    """Cells that a model filled in are gaps again, or the errors would take guesses for readings."""
    if not keeps_gaps:
        return gather_cases(table, settings, keeps_gaps)
    doubts = doubt_columns(table)
    named = match_names(settings.predictors, table.names)
    passed_over = [name for name in settings.predictors if named.get(name) in doubts]
    kept = tuple(name for name in settings.predictors if name not in passed_over)
    settings = settings.model_copy(update={"predictors": kept})
    table, notes = as_observed(table, set(table.names) - {*response_columns(table, settings), *named.values()})
    if passed_over:
        notes = (*notes, f"Left out, as they only say how sure the filled cells are: {quoted(passed_over)}.")
    cases = gather_cases(table, settings, keeps_gaps)
    return replace(cases, notes=(*notes, *cases.notes))


def _usable_values(predictor: Predictor, column: Column) -> Floats:
    """A row without a response is no reason to refuse the fit, so a cell that has no terms is a gap there."""
    needs_exact = column.limits is not None and not predictor.levels
    values = predictor.values(column.with_gaps(column.is_limit()) if needs_exact else column)
    return np.where(np.isinf(values) | (predictor.is_logged & (values <= 0)), np.nan, values)


def _subjects(table: Dataset, settings: ModelSettings, modelled: list[str]) -> Subjects | None:
    table = overridden(table, "subject", settings.group, "group")
    if settings.group_repeats and settings.group and table.roles.column_of("subject"):
        raise InputError("Group by a column or by repeated rows, not by both.", "group_repeats")
    if settings.group_repeats:
        return None
    # Grouping by a column whose values never repeat still makes the errors robust.
    return subjects_of(table, modelled, even_if_single=bool(settings.group))


def _without_zero_times(response: Response) -> Response:
    """An event at time 0 has no logarithm. It came before the shortest time that was recorded."""
    at_zero = response.upper == 0
    positive = response.lower > 0
    if not at_zero.any() or not positive.any():
        return response
    least = response.lower[positive].min()
    note = f"{counted(at_zero.sum(), 'event')} at time 0 counted as coming before {least:g}, the least other time."
    lower = np.where(at_zero, -np.inf, response.lower)
    return replace(response, lower=lower, upper=np.where(at_zero, least, response.upper), notes=(*response.notes, note))


def _suspected_layout(
    table: Dataset,
    settings: ModelSettings,
    rows: Integers,
    terms: Terms,
    values: Mapping[str, Floats],
    is_lifetime: bool,
) -> Layout:
    """For a table that names no groups. Lifetimes are often sorted by their outcome, so their order says nothing."""
    repeats = None
    if not table.roles.is_declined("subject") and not settings.group:
        measured = [part.name for part in terms.predictors if not part.levels]
        repeats = repeated_measurements(values, measured, terms.count())
    if (order := time_order(table, rows, response_columns(table, settings))) is not None:
        return Layout(repeats=repeats, order=order, is_timed=True)
    return Layout(repeats=repeats, order=None if is_lifetime else slice(None))


def _check_groups(layout: Layout, settings: ModelSettings) -> None:
    if layout.groups is not None and not layout.groups.any() and settings.errors == "auto":
        raise InputError(
            "1 group cannot give errors. Group more finely, or take the rows as independent by setting Subject to "
            "none in Data (--group none).",
            "group_repeats" if settings.group_repeats else "group",
        )
