"""Fills every gap of a table with its best guess, or draws multiple imputations."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from workbench import limits
from workbench.analyses.analysis import Analysis
from workbench.analyses.fill.accuracy import Accuracy, accuracy_figures, accuracy_tables, accuracy_warnings, verdict
from workbench.analyses.fill.columns import variable_of, with_values
from workbench.analyses.fill.imputations import draw_imputations, stacked
from workbench.analyses.fill.plan import Plan
from workbench.analyses.inputs import Input
from workbench.analyses.outputs import Saved
from workbench.analyses.settings import Settings, option, seed_option
from workbench.analyses.tables.roles import one_row_a_case
from workbench.analyses.tables.variables import ignore_option, include_option
from workbench.arrays import Floats
from workbench.engine.fill.guesses import MOST_ROWS_FOR_TREES, Guesser
from workbench.engine.fill.trial import trials
from workbench.engine.fill.variables import believable
from workbench.engine.progress import Progress
from workbench.models.result import Result, Table
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.fills import CHANCE_NAME, SD_NAME
from workbench.models.tables.row_set import RowSet
from workbench.wording import counted, unused_name

_TREES = 40
_LINEAR = "linear"
_WITH_TREES = "linear with trees"
_DRAWS = "linear with matched draws"
_AT_RANDOM = "Gaps are assumed to depend only on cells that are known."


@dataclass(frozen=True)
class FillInputs:
    table: Annotated[Dataset, Input("Data", "The cases, one a row.")]


@dataclass(frozen=True)
class Filled:
    table: Annotated[Dataset, Saved("Where to save the filled table.", suggested="filled.csv")]


class FillSettings(Settings):
    imputations: int | None = option(
        None,
        "Multiple imputations",
        "Stacks this many copies of the table instead, each with its gaps drawn at random, for honest intervals later.",
        ge=1,
        le=10_000,
        blank="None: the best guesses",
        metavar="M",
    )
    keep_limits: bool = option(False, "Leave limits as they are", "Cells such as <0.5 then get no number of their own.")
    ignore: tuple[str, ...] = ignore_option()
    include: tuple[str, ...] = include_option()
    probabilities: bool = option(
        True,
        "Add how sure each filled value is",
        "Adds a label's probability or a number's standard deviation, by which an exported file shows what was filled.",
        advanced=True,
    )
    seed: int = seed_option()


def run(inputs: FillInputs, settings: FillSettings, progress: Progress) -> Result[Filled]:
    table, notes = inputs.table, tuple[str, ...]()
    if settings.imputations:
        # One draw for all of a row's cases would make them alike.
        table, notes = one_row_a_case(table)
        cells = settings.imputations * table.rows * (len(table.columns) + 2)
        limits.TABLE_CELLS.check(cells, "The stacked table", "Draw fewer imputations.")
    plan = Plan.of(table, settings.ignore, settings.include, settings.keep_limits, progress)
    if settings.imputations:
        result = _imputations(plan, settings.imputations, settings.seed, progress)
    elif plan.targets:
        result = _best_guesses(plan, settings, progress)
    else:
        headline = f"“{table.name}” has no gaps {'that can be filled' if plan.cells_left else 'to fill'}."
        result = Result(headline, values={"model": "none"}, outputs=Filled(_named(table, "filled", table.columns)))
    values = {"cells_filled": plan.cells, "cells_left_empty": plan.cells_left, **result.values}
    return replace(
        result, warnings=(*plan.warnings, *result.warnings, *dict.fromkeys([*notes, *plan.notes])), values=values
    )


def _best_guesses(plan: Plan, settings: FillSettings, progress: Progress) -> Result[Filled]:
    table = plan.table
    variables = [variable_of(column) for column in plan.columns]
    progress.report(0, "Trying the model on hidden cells")
    tried = trials(variables, plan.rows, settings.seed, progress)
    progress.report(0.4, "Filling the gaps")
    guesser = Guesser(variables, plan.rows, progress)
    guesses = guesser.gaps(_TREES, settings.seed)
    columns = {column.name: column for column in table.columns}
    found = []
    for index in plan.targets:
        progress.check()
        column, variable = plan.columns[index], variables[index]
        values, doubts = np.full((2, table.rows), np.nan)
        values[variable.is_gap], doubts[variable.is_gap] = guesses[index].values, guesses[index].doubts
        if column.limits is not None and not plan.keeps_limits:
            within = guesser.within_limits(index, np.flatnonzero(variable.is_limit))
            values[variable.is_limit], doubts[variable.is_limit] = within.values, within.doubts
        columns[column.name] = _from_own_rows(with_values(column, believable(variable, values)), table)
        if settings.probabilities:
            doubt = _doubt_column(column, doubts, columns)
            columns[doubt.name] = _from_own_rows(doubt, table)
        model = _WITH_TREES if guesses[index].uses_trees else _LINEAR
        found.append(Accuracy(column, plan.cells_in(column), model, tried.get(index), not variable.is_right_or_wrong))
    detail = f"{_AT_RANDOM} Best guesses vary less than real values do: for intervals, draw multiple imputations."
    if limited := sum(each.cells - each.column.missing for each in found):
        detail = f"Each limit, {limited:,} in all, got its expected number, which no trial can check. {detail}"
    if table.rows > MOST_ROWS_FOR_TREES:
        detail += f" The trees learn from up to {MOST_ROWS_FOR_TREES:,} of each column’s cells, drawn at random."
    return Result(
        f"Filled {counted(plan.cells, 'cell')} of “{table.name}”. {verdict(found)}".strip(),
        detail,
        accuracy_figures(found),
        accuracy_tables(found),
        tuple(accuracy_warnings(found)),
        {
            "model": _WITH_TREES if any(each.model == _WITH_TREES for each in found) else _LINEAR,
            "columns": {each.column.name: each.as_values() for each in found},
        },
        Filled(_named(table, "filled", tuple(columns.values()))),
    )


def _doubt_column(column: Column, doubts: Floats, columns: Mapping[str, Column]) -> Column:
    """It takes the place of one from an earlier filling, but never of the table's own."""
    name = (SD_NAME if column.kind == "number" else CHANCE_NAME).format(column.name)
    own = [other.name for other in columns.values() if other.trained_on is None or other.filled is not None]
    return Column.of_numbers(unused_name(name, own), doubts, column.unit)


def _imputations(plan: Plan, count: int, seed: int, progress: Progress) -> Result[Filled]:
    table, rows = plan.table, plan.rows
    targets = [plan.columns[index] for index in plan.targets]
    copies: list[list[Column]] = [[]] * count
    if targets:
        drawn = draw_imputations(plan.columns, count, seed, progress, rows.subjects, rows.weights, rows.times)
        copies = [[columns[index] for index in plan.targets] for columns in drawn]
    whole = stacked(table, copies, plan.keeps_limits)
    columns = [column if column.filled is None else _from_own_rows(column, table) for column in whole.columns]
    counts = tuple((column.name, plan.cells_in(column)) for column in targets)
    return Result(
        f"Drew {counted(count, 'imputation')} of “{table.name}”, each with {counted(plan.cells, 'cell')} filled.",
        f"Each comes from a model refitted to the rows reweighted at random. {_AT_RANDOM} Analyse each copy and pool "
        "the answers: the stack is not one large table.",
        tables=(Table("Cells drawn in each copy", ("Column", "Cells"), counts),) if counts else (),
        values={"model": _DRAWS, "imputations": count},
        outputs=Filled(_named(whole, "imputations", columns)),
    )


def _from_own_rows(column: Column, table: Dataset) -> Column:
    """It repeats what other cells of its row say, so no test on these rows may count it as an input."""
    return replace(column, trained_on=RowSet.of(table.row_ids()).union(column.trained_on))


def _named(table: Dataset, suffix: str, columns: Sequence[Column]) -> Dataset:
    name = f"{table.name} {suffix}"
    return replace(table, name=name, columns=tuple(columns), notes=(), settled=table.roles.for_other_rows())


def warm_up() -> None:
    values = np.sin(np.arange(60.0) ** 2)
    table = Dataset(
        "", (Column.of_numbers("x", np.where(values > 0.9, np.nan, values)), Column.of_numbers("y", values))
    )
    for imputations in (None, 1):
        run(FillInputs(table), FillSettings(imputations=imputations), Progress())


FILL = Analysis("fill", "Gaps filled", run, warm_up)
