"""Multiple imputations: the table several times over, each with its gaps drawn at random from the network."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from workbench import limits
from workbench.analyses.impute.applied import Applied
from workbench.analyses.impute.imputed_columns import with_labels
from workbench.analyses.impute.number_fills import RangeValues, is_cut, with_its_sign, with_numbers
from workbench.analyses.networks.fit_numbers import NumberPrior, mixed_problem
from workbench.analyses.tables.roles import counts_of, related_rows
from workbench.arrays import Flags
from workbench.engine.em import EmOptions, run_em
from workbench.engine.networks.learning.table_learning import TableBeliefs
from workbench.engine.networks.numbers.completion import draw
from workbench.engine.networks.numbers.learning import MixedLearning
from workbench.engine.networks.numbers.refits import MixedRefits
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset

Refit = Literal["auto", "yes", "no"]
_GAIN_FOR_EACH_PARAMETER = 0.1
"""Fitting gains a half for each parameter even from the true network, and next to nothing from one that is fitted."""
_TOLERANCE = 1e-4


def imputations(
    applied: Applied, nodes: Sequence[int], possible: Flags, count: int, refit: Refit, seed: int
) -> tuple[Dataset, dict[str, Column], bool]:
    """The stacked table with its gaps, the columns of these `nodes` as drawn, and whether the network was refitted."""
    table = applied.table
    form = applied.form
    limits.TABLE_CELLS.check(
        count * table.rows * (len(table.columns) + 2), "The stacked table", "Draw fewer imputations."
    )
    refits = None if refit == "no" else _refits(applied, possible, refit == "auto")
    discrete = [node for node in nodes if applied.place_of(node) is None]
    rows = applied.rows()
    drawn = []
    for imputation in range(count):
        applied.progress.report(imputation / count, f"Imputation {imputation + 1} of {count}")
        random = np.random.default_rng([seed, imputation])
        parameters = form.parameters if refits is None else refits.draw(1, random, applied.progress)[0][0]
        drawn.append(draw(rows, *form.split(parameters), discrete, possible, [seed, imputation]))
    stacked = table.take(np.tile(np.arange(table.rows), count))

    def columns() -> Iterator[Column]:
        random = np.random.default_rng(seed)
        for node in nodes:
            binding = applied.bindings[node]
            column = stacked.column(binding.column or "")
            if (place := applied.place_of(node)) is not None:
                numbers = binding.node.scale.unscaled(np.hstack([each[place] for _, each in drawn]))
                yield with_numbers(column, with_its_sign(applied.column_of(node), numbers.reshape(count, -1)).ravel())
                continue
            states = np.hstack([np.where(applied.codes[node] < 0, codes[node], -1) for codes, _ in drawn])
            if is_cut(binding.node, column):
                values = RangeValues(binding.node, applied.column_of(node), applied.codes[node])
                yield with_numbers(column, values.drawn(np.where(column.is_missing(), states, -1), random))
            else:
                yield with_labels(column, replace(binding, codes=np.tile(binding.codes, count)), states)

    return stacked, {column.name: column for column in columns()}, refits is not None


def _refits(applied: Applied, possible: Flags, only_if_fitted: bool) -> MixedRefits | None:
    """One fixed network would hide how little a small table says about it, and make later intervals too narrow."""
    form = applied.form
    discrete = form.discrete
    modelled = [binding.column for binding in applied.bindings if binding.column]
    counts = counts_of(applied.table, modelled)
    weights = np.where(possible, 1.0 if counts is None else counts.values, 0.0)
    if not weights.any():
        return None
    locked = np.array([node.locked for node in discrete.nodes])[discrete.owners] | discrete.rigid
    tables = TableBeliefs(discrete.tables, None, discrete.allowed_entries(True), locked, True, discrete.owners)
    codes = discrete.with_hidden_helpers(applied.codes)
    problem = mixed_problem(applied.network, codes, applied.number_columns, weights, tables, NumberPrior())
    inner = applied.progress.inner()
    model = MixedLearning(problem, inner, form.parameters)
    best = run_em(model, EmOptions(tolerance=_TOLERANCE), inner).best
    trained_on = applied.network.trained_on
    is_fitted = trained_on is not None and trained_on.contains(applied.table.row_ids()[weights > 0]).all()
    gain = best.log_likelihood - model.expectation(form.parameters).log_likelihood
    if only_if_fitted and not is_fitted and gain > _GAIN_FOR_EACH_PARAMETER * model.parameter_count:
        return None
    subjects = related_rows(applied.table, modelled)
    return MixedRefits(problem, best.parameters, None if subjects is None else subjects.codes, inner)
