"""Multiple imputations: a table several times over, each with its gaps drawn at random."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from workbench.analyses.fill.columns import variable_of, with_values
from workbench.arrays import Floats, Integers
from workbench.engine.fill.draws import Imputer
from workbench.engine.fill.variables import Rows
from workbench.engine.parallel import cores, parallel_map, spans
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.fills import STACK_NAMES
from workbench.wording import unused_name


def draw_imputations(
    columns: Sequence[Column],
    count: int,
    seed: int,
    progress: Progress,
    subjects: Integers | None = None,
    weights: Floats | None = None,
    times: Floats | None = None,
) -> Iterator[list[Column]]:
    """These category and number columns `count` times over, with a draw in each gap and within each limit."""
    for column in columns:
        if column.missing == len(column):
            raise InputError(f"“{column.name}” has no known cell to fill its gaps from. Leave it out.")
    # The cells as typed would be spelt afresh for every copy.
    columns = [replace(column, typed=None) if column.missing or column.limits else column for column in columns]
    rows = Rows(np.ones(len(columns[0])) if weights is None else weights, subjects, times)
    imputer = Imputer([variable_of(column) for column in columns], rows, progress)

    def imputation(index: int) -> list[Column]:
        return list(map(with_values, columns, imputer.draw(np.random.default_rng([seed, index]))))

    for first, stop in spans(count, cores()):
        progress.report(first / count, f"Imputation {first + 1} of {count}")
        yield from parallel_map(imputation, range(first, stop), progress)


def stacked(table: Dataset, imputations: Iterable[Sequence[Column]], keeps_limits: bool = False) -> Dataset:
    """The copies one below another, behind columns that number them and their rows from 1."""
    copies = [{column.name: column for column in columns} for columns in imputations]
    whole = table.take(np.tile(np.arange(table.rows), len(copies)))

    def drawn(column: Column) -> Column:
        if column.name not in copies[0] or copies[0][column.name].filled is None:
            return column
        stored = np.concatenate([copy[column.name].stored for copy in copies])
        if keeps_limits:
            stored = np.where(column.is_limit(), np.nan, stored)
        return with_values(replace(column, typed=None), stored)

    return behind_counters(replace(whole, columns=tuple(map(drawn, whole.columns))), table.rows)


def behind_counters(stack: Dataset, rows: int) -> Dataset:
    """The counters keep their names, which other programs look for, so one of the table's own gives way."""
    own = (
        column.renamed(unused_name(column.name, [*STACK_NAMES, *stack.names])) if column.name in STACK_NAMES else column
        for column in stack.columns
    )
    counters = map(Column.of_numbers, STACK_NAMES, np.add(np.divmod(np.arange(stack.rows), rows or 1), 1))
    return replace(stack, columns=(*counters, *own))
