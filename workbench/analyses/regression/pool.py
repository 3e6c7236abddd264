"""Fits one regression to each of a stack of imputed tables, and pools the fits by Rubin's rules."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.inputs import Input
from workbench.analyses.regression.cases import Cases, gather_cases
from workbench.analyses.regression.fit import warm_up
from workbench.analyses.regression.fitting import Fitted, Regressed, fit_one, with_the_rest
from workbench.analyses.regression.gap_report import GapReport
from workbench.analyses.regression.response import response_columns
from workbench.analyses.regression.settings import ModelSettings, errors_option
from workbench.analyses.settings import option
from workbench.analyses.tables.identifiers import is_identifier
from workbench.analyses.tables.roles import bookkeeping_columns
from workbench.engine.progress import Progress
from workbench.engine.regression.uncertainty import uncertainty_of
from workbench.errors import InputError
from workbench.models.matching import match_names
from workbench.models.result import Result
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.fills import STACK_NAMES
from workbench.models.tables.roles.stacks import copy_column
from workbench.models.tables.row_set import RowSet
from workbench.wording import quoted

# The columns that number the rows of a copy: ours, then those of mice and Stata.
_ROW_NAMES = (STACK_NAMES[1], ".id", "_mi_id", "_mi_miss")
_SIGNS = {"robust": "unequal spread", "serial": "carry-over from row to row", "repeats": "repeated measurements"}


class PoolSettings(ModelSettings):
    predictors: tuple[str, ...] = option(
        (), "Predictors", "The columns that may explain the response; with none, all the others.", columns=()
    )
    errors: Literal["auto", "classical", "robust", "serial"] = errors_option("classical")


@dataclass(frozen=True)
class PoolInputs:
    table: Annotated[Dataset, Input("Imputations", "Completed copies of a table, numbered in the column “imputation”.")]


def pool(inputs: PoolInputs, settings: PoolSettings, progress: Progress) -> Result[Regressed]:
    copies = _copies(inputs.table)
    settings = settings.model_copy(update={"predictors": settings.predictors or _other_columns(copies[0], settings)})
    first = gather_cases(copies[0], settings, keeps_gaps=False)
    is_grouped = settings.errors == "classical" and first.layout.groups is not None
    fitted = fit_one(first, settings, "grouped" if is_grouped else settings.errors, progress)
    fitted = with_the_rest(fitted, _later_cases(copies, first, settings, progress), progress)
    report = fitted.report
    assert report.findings.missing_information is not None
    report = replace(report, gaps=GapReport(len(copies), report.findings.missing_information))
    result = replace(fitted, report=report).result(RowSet.of(inputs.table.row_ids()))
    coefficients = report.coefficients
    lower, upper = map(coefficients.by_name, replace(coefficients, confidence=0.95).intervals.T)
    return replace(
        result,
        warnings=(*result.warnings, *_doubts(fitted, progress)),
        values={**result.values, "lower_95": lower, "upper_95": upper},
    )


def _copies(table: Dataset) -> list[Dataset]:
    """Without the columns that number them. Other programs keep the table with its gaps as copy 0."""
    if (column := copy_column(table.columns)) is None:
        raise InputError(
            f"“{table.name}” has no column “{STACK_NAMES[0]}”, so it is no stack of imputations. Draw some with Fill "
            "the gaps (fill --imputations), or use Fit (regress), which takes a table with its gaps."
        )
    codes, labels = column.categories()
    if (codes < 0).any():
        raise InputError(f"Row {codes.argmin() + 1:,} has no “{column.name}”. Give it the number of its imputation.")
    places = [np.flatnonzero(codes == code) for code, label in enumerate(labels) if label != "0"]
    places = [rows for rows in places if len(rows)]
    if len(places) < 2:
        raise InputError(f"“{column.name}” numbers only one imputation. Pooling needs at least two; 20 is usual.")
    if len(sizes := sorted(set(map(len, places)))) > 1:
        raise InputError(
            f"The imputations in “{column.name}” have from {sizes[0]:,} to {sizes[-1]:,} rows. Give each the same rows."
        )
    counters = {column.name, *match_names(_ROW_NAMES, table.names).values()}
    own = replace(table, columns=tuple(part for part in table.columns if part.name not in counters))
    return [own.take(rows) for rows in places]


def _other_columns(table: Dataset, settings: PoolSettings) -> tuple[str, ...]:
    named = match_names(filter(None, (settings.flag, settings.group)), table.names).values()
    skipped = {*response_columns(table, settings), *bookkeeping_columns(table), *named}
    usable = (column for column in table.columns if column.kind != "text" and not is_identifier(column))
    return tuple(column.name for column in usable if column.name not in skipped)


def _later_cases(copies: list[Dataset], first: Cases, settings: PoolSettings, progress: Progress) -> Iterator[Cases]:
    for place, copy in enumerate(copies[1:], 1):
        progress.report(place / len(copies), f"Imputation {place + 1} of {len(copies)}")
        cases = gather_cases(copy, settings, keeps_gaps=False, terms=first.terms)
        if cases.gaps:
            raise InputError(
                f"In imputation {place + 1}, {quoted(cases.gaps)} has a category that the first lacks. Merge it.",
                "predictors",
            )
        yield replace(cases, layout=first.layout) if np.array_equal(cases.rows, first.rows) else cases


def _doubts(fitted: Fitted, progress: Progress) -> tuple[str, ...]:
    if fitted.report.uncertainty.errors != "classical":
        return ()
    found = uncertainty_of(fitted.fit, fitted.report.cases.layout, "auto", progress).errors
    way_out = "To allow for it, let the standard errors be chosen for the case (--errors auto)."
    return (f"The residuals show {_SIGNS[found]}. {way_out}",) if found in _SIGNS else ()


POOL = Analysis("pool", "Pooled regression", pool, warm_up)
