"""Applies a network to a table: fills its missing cells, adds posteriors, and ranks its most surprising rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.fill.imputations import behind_counters
from workbench.analyses.impute.applied import Applied
from workbench.analyses.impute.applied_report import (
    applied_warnings,
    chance_histogram,
    filled_headline,
    filled_table,
    surprise_histogram,
    surprise_table,
)
from workbench.analyses.impute.imputations import Refit, imputations
from workbench.analyses.impute.imputed_columns import Filling, of_numbers, of_states
from workbench.analyses.impute.predictions import Prediction, prediction_table
from workbench.analyses.inputs import Input
from workbench.analyses.networks.binding import binding_warnings
from workbench.analyses.networks.fit import FitSettings
from workbench.analyses.networks.fit_numbers import warm_up
from workbench.analyses.networks.inputs import GivenNetwork
from workbench.analyses.outputs import Saved
from workbench.analyses.settings import Settings, option, seed_option
from workbench.arrays import Floats, Integers
from workbench.engine.networks.numbers.completion import Completed
from workbench.engine.progress import Progress
from workbench.models.networks.network import Network
from workbench.models.result import Result
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.row_set import RowSet
from workbench.wording import counted, unused_name

_MOST_LISTED = 20
_BEST_GUESSES = (
    "Each cell is filled on its own, given the rest of its row, assuming that it is missing at random. Filled values "
    "are guesses: fit models to the original table. An all-positive column gets no negative values."
)
_DRAWN = (
    "Each row's gaps are drawn together, given the rest of the row, assuming that they are missing at random. An "
    "all-positive column gets no negative values."
)
_REFITTED = "For each imputation the network was refitted to a resample of the rows."
_NOT_REFITTED = "The network was taken as it stands, so the imputations hold no doubt about it."


@dataclass(frozen=True)
class ImputeInputs:
    network: GivenNetwork
    table: Annotated[Dataset, Input("Data", "The cases, one a row.")]


@dataclass(frozen=True)
class Imputed:
    """`ranked` has the most surprising rows first."""

    table: Annotated[Dataset, Saved("Where to save the filled table.", suggested="filled.csv")]
    ranked: Dataset


class ImputeSettings(Settings):
    fill: bool = option(
        True, "Fill missing cells", "Gives each missing cell its most probable label, or its mean number."
    )
    imputations: int | None = option(
        None,
        "Multiple imputations",
        "Stacks this many copies of the table instead, each with its gaps drawn at random, for honest intervals later.",
        ge=1,
        le=10_000,
        blank="None: the best guesses",
        metavar="M",
        shown_if={"fill": (True,)},
    )
    refit: Refit = option(
        "auto",
        "Refit for each imputation",
        "Refitting to a resample of the rows carries the doubt about the network itself into the imputations.",
        choices={"auto": "If it was fitted to these rows", "yes": "Always", "no": "Never"},
        advanced=True,
    )
    posteriors: tuple[str, ...] = option(
        (),
        "Add predictions for",
        "Adds each row's likeliest state of these nodes with the probability of every state, or a number's mean.",
        columns=(),
        in_form=False,
    )
    predict: bool = option(
        True, "Predict them from other cells only",
        "Leaves each node's own cell out of its prediction, so that the two can be compared.", advanced=True,
    )  # fmt: skip
    probabilities: bool = option(
        True,
        "Add how sure each filled value is",
        "Adds a label's probability or a number's standard deviation, empty where nothing was filled.",
        shown_if={"fill": (True,)},
        advanced=True,
    )
    surprise: bool = option(
        False, "Add each row's surprise", "Adds how unlikely the row is: −ln P(its cells), divided by their number.",
        advanced=True,
    )  # fmt: skip
    seed: int = seed_option()
    columns: dict[str, str] = FitSettings.model_fields["columns"]  # type: ignore[assignment]
    values: dict[str, str] = FitSettings.model_fields["values"]  # type: ignore[assignment]


def run(inputs: ImputeInputs, settings: ImputeSettings, progress: Progress) -> Result[Imputed]:
    network = inputs.network
    table = inputs.table
    asked = list(dict.fromkeys(network.index[network.find(name).name] for name in settings.posteriors))
    applied = Applied(network, table, settings.columns, settings.values, progress)
    gappy = applied.nodes_with_gaps() if settings.fill else []
    found, posteriors = applied.beliefs(sorted({*gappy, *asked}))
    fillings = [_filling(applied, node, found, posteriors, settings.probabilities) for node in gappy]
    own_rows = RowSet.of(table.row_ids())

    def from_own_rows(column: Column) -> Column:
        """It repeats what other cells of its row say, so no test on these rows may count it as an input."""
        return replace(column, trained_on=own_rows.union(column.trained_on))

    extra: list[Column] = []
    predictions = []
    for node in asked:
        is_left_out = settings.predict and bool(applied.bindings[node].column)
        beliefs = applied.beliefs([node], without=node) if is_left_out else (found, posteriors)
        predictions.append(_prediction(applied, node, *beliefs, is_left_out))
        columns = predictions[-1].columns
        extra += columns if is_left_out or not applied.bindings[node].counts.any() else map(from_own_rows, columns)
    surprise = applied.surprise(found.log_likelihoods)
    surprise_column = Column.of_numbers("Surprise", np.where(np.isinf(surprise), np.nan, surprise))
    extra += [surprise_column] if settings.surprise else []
    order = np.argsort(-surprise, kind="stable")
    oddest = order[:_MOST_LISTED].tolist()

    cells = sum(filling.cells for filling in fillings)
    if settings.imputations is None:
        changed = {filling.column.name: from_own_rows(filling.column) for filling in fillings}
        added = [from_own_rows(column) for filling in fillings for column in filling.added]
        made = _extended(table, "filled" if cells else "with beliefs", changed, [*added, *extra], network)
        headline = filled_headline(table, fillings, settings.fill, order[0] + 1 if table.rows else None)
        detail = _BEST_GUESSES if cells else ""
        if predictions:
            detail = f"{headline} {detail}".strip()
            headline = predictions[0].headline(table.name)
    else:
        count = settings.imputations
        possible = np.isfinite(found.log_likelihoods)
        stacked, drawn, refitted = imputations(applied, gappy, possible, count, settings.refit, settings.seed)
        rows = np.tile(np.arange(table.rows), count)
        changed = {name: from_own_rows(column) for name, column in drawn.items()}
        made = _extended(stacked, "imputations", changed, [column.take(rows) for column in extra], network)
        made = behind_counters(made, table.rows)
        headline = f"Drew {counted(count, 'imputation')} of “{table.name}”, each with {counted(cells, 'cell')} filled."
        detail = f"{_DRAWN} {_REFITTED if refitted else _NOT_REFITTED}"
    impossible = np.flatnonzero(np.isinf(found.log_likelihoods)) + 1
    chances = np.concatenate([np.empty(0), *(filling.chances for filling in fillings)])
    return Result(
        headline,
        detail,
        (chance_histogram(chances) if len(chances) else surprise_histogram(surprise),),
        (
            *([prediction_table(predictions, table.rows)] if predictions else []),
            *([filled_table(fillings)] if cells else []),
            surprise_table(applied, surprise, oddest),
        ),
        (
            *binding_warnings(applied.bindings),
            *applied_warnings(applied, impossible, np.flatnonzero(found.unsolved) + 1),
        ),
        {
            "cells_filled": cells,
            "rows": table.rows,
            "rows_impossible": len(impossible),
            "log_likelihood": float(np.nansum(applied.in_own_units(found.log_likelihoods))),
            "surprising_rows": [{"row": row + 1, "surprise": float(surprise[row])} for row in oddest],
        },
        Imputed(made, _ranked(table, surprise_column, order, network)),
    )


def _filling(
    applied: Applied, node: int, found: Completed, posteriors: Mapping[int, Floats], with_doubt: bool
) -> Filling:
    column = applied.column_of(node)
    if (place := applied.place_of(node)) is None:
        return of_states(column, applied.bindings[node], applied.codes[node], posteriors[node], with_doubt)
    return of_numbers(column, found.means[place], np.sqrt(found.variances[place]), with_doubt)


def _prediction(
    applied: Applied, node: int, found: Completed, posteriors: Mapping[int, Floats], is_left_out: bool
) -> Prediction:
    predicted = applied.network.nodes[node]
    if (place := applied.place_of(node)) is None:
        codes = np.full(applied.table.rows, -1) if is_left_out else applied.codes[node]
        return Prediction.of_states(predicted, codes, posteriors[node])
    return Prediction.of_numbers(predicted, found.means[place], np.sqrt(found.variances[place]))


def _extended(
    table: Dataset, suffix: str, changed: Mapping[str, Column], added: Sequence[Column], network: Network
) -> Dataset:
    """What the network made remembers the rows that the network was fitted to."""

    def marked(column: Column) -> Column:
        fitted = network.trained_on
        return column if fitted is None else replace(column, trained_on=fitted.union(column.trained_on))

    columns = {column.name: column for column in table.columns} | {name: marked(new) for name, new in changed.items()}
    for column in added:
        name = unused_name(column.name, columns)
        columns[name] = marked(replace(column, name=name))
    made = tuple(columns.values())
    return replace(table, name=f"{table.name} {suffix}", columns=made, notes=(), settled=table.roles.for_other_rows())


def _ranked(table: Dataset, surprise: Column, order: Integers, network: Network) -> Dataset:
    ranked = _extended(table, "by surprise", {}, [surprise], network)
    numbers = Column.of_numbers(unused_name("Data row", ranked.names), np.arange(1, table.rows + 1))
    return replace(ranked, columns=(numbers, ranked.columns[-1], *ranked.columns[:-1])).take(order)


IMPUTE = Analysis("impute", "The network applied to data", run, warm_up)
