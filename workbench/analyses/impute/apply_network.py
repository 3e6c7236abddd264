"""Applies a network to a table: fills its missing cells, adds posteriors, and ranks its most surprising rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.impute.imputed_columns import filled_columns, posterior_columns
from workbench.analyses.networks.binding import Binding, bind, binding_warnings, case_codes
from workbench.analyses.networks.fit import FitSettings
from workbench.analyses.networks.fit_states import MISSING, with_missing_states
from workbench.analyses.networks.inputs import GivenNetwork
from workbench.analyses.outputs import Saved
from workbench.analyses.settings import Settings, option
from workbench.analyses.tables.inputs import Cases
from workbench.arrays import Floats, Integers
from workbench.engine.networks.learning import expected_counts
from workbench.engine.networks.learning.row_beliefs import row_beliefs
from workbench.engine.progress import Progress
from workbench.models.figures.figure import Axis, Bars, Figure
from workbench.models.networks.discrete_form import discrete_form
from workbench.models.networks.network import Network
from workbench.models.result import Result, Table
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.row_set import RowSet
from workbench.wording import counted, listed, percent, quoted, unused_name

_MOST_LISTED = 20


@dataclass(frozen=True)
class ImputeInputs:
    network: GivenNetwork
    table: Cases


@dataclass(frozen=True)
class Imputed:
    """`ranked` has the most surprising rows first."""

    table: Annotated[Dataset, Saved("Where to save the filled table.", suggested="filled.csv")]
    ranked: Dataset


class ImputeSettings(Settings):
    fill: bool = option(True, "Fill missing cells", "Gives each missing cell its most probable value.")
    posteriors: tuple[str, ...] = option(
        (),
        "Add predictions for",
        "Adds each row's probability of every state of these nodes.",
        columns=(),
        in_form=False,
    )
    predict: bool = option(
        True, "Predict them from other cells only",
        "Leaves each node's own cell out of its prediction, so that the two can be compared.", advanced=True,
    )  # fmt: skip
    probabilities: bool = option(
        True, "Add each filled value's probability",
        "Adds a column for each one that had gaps, empty where nothing was filled.", shown_if={"fill": (True,)},
        advanced=True,
    )  # fmt: skip
    surprise: bool = option(
        False, "Add each row's surprise", "Adds how unlikely the row is: −ln P(its cells), divided by their number.",
        advanced=True,
    )  # fmt: skip
    columns: dict[str, str] = FitSettings.model_fields["columns"]  # type: ignore[assignment]
    values: dict[str, str] = FitSettings.model_fields["values"]  # type: ignore[assignment]


def run(inputs: ImputeInputs, settings: ImputeSettings, progress: Progress) -> Result[Imputed]:
    network = inputs.network
    table = inputs.table
    form = discrete_form(network)
    asked = list(dict.fromkeys(network.index[network.find(name).name] for name in settings.posteriors))
    bindings = bind(network, table, settings.columns, settings.values, progress)
    gaps_count = [binding.column for binding in bindings if binding.column and _gaps_are_a_state(binding, table.rows)]
    _, bindings = with_missing_states(network, bindings, gaps_count, ())
    codes = case_codes(bindings, table, progress)

    def solved(known: Integers, nodes: Sequence[int]) -> tuple[Floats, dict[int, Floats]]:
        found = row_beliefs(form.structure, form.tables, form.with_hidden_helpers(known), nodes, progress)
        return found.log_likelihoods, dict(zip(nodes, found.posteriors, strict=True))

    gappy = [node for node, binding in enumerate(bindings) if binding.column and (codes[node] < 0).any()]
    gappy = gappy if settings.fill else []
    log_likelihoods, posteriors = solved(codes, sorted({*gappy, *asked}))
    changed, added = filled_columns(
        table, bindings, codes, {node: posteriors[node] for node in gappy}, settings.probabilities
    )
    own_rows = RowSet.of(table.row_ids())

    def from_own_rows(column: Column) -> Column:
        """It repeats what other cells of its row say, so no test on these rows may count it as an input."""
        return replace(column, trained_on=own_rows.union(column.trained_on))

    changed, added = {name: from_own_rows(column) for name, column in changed.items()}, list(map(from_own_rows, added))
    for node in asked:
        known, beliefs = codes, posteriors[node]
        if settings.predict and bindings[node].column:
            known = codes.copy()
            known[node] = -1
            beliefs = solved(known, [node])[1][node]
        predictions = posterior_columns(network.nodes[node], known[node], beliefs)
        added += map(from_own_rows, predictions) if (known[node] >= 0).any() else predictions
    observed = np.count_nonzero(codes >= 0, axis=0)
    surprise = np.divide(-log_likelihoods, observed, out=np.zeros(table.rows), where=observed > 0) + 0.0
    surprise_column = Column.of_numbers("Surprise", np.where(np.isinf(surprise), np.nan, surprise))
    added += [surprise_column] * settings.surprise
    order = np.argsort(-surprise, kind="stable")
    oddest = order[:_MOST_LISTED].tolist()

    confidence = {bindings[node].column or "": _confidence(posteriors[node]) for node in gappy}
    cells = sum(map(len, confidence.values()))
    impossible = np.flatnonzero(np.isinf(log_likelihoods)) + 1
    return Result(
        _headline(table, confidence, settings.fill, order[0] + 1 if table.rows else None),
        "Each cell is filled on its own, given the rest of its row, assuming that it is missing at random. Filled "
        "values are guesses: fit models to the original table." if cells else "",
        (_histogram(np.concatenate(list(confidence.values()))) if cells else _surprise_histogram(surprise),),
        (*([_filled_table(confidence)] if cells else []), _surprise_table(bindings, codes, surprise, oddest)),
        (*binding_warnings(bindings), *_warnings(bindings, gaps_count, impossible)),
        {
            "cells_filled": cells,
            "rows": table.rows,
            "rows_impossible": len(impossible),
            "log_likelihood": float(log_likelihoods.sum()),
            "surprising_rows": [{"row": row + 1, "surprise": float(surprise[row])} for row in oddest],
        },
        Imputed(
            _extended(table, "filled" if cells else "with beliefs", changed, added, network),
            _ranked(table, surprise_column, order, network),
        ),
    )  # fmt: skip


def _gaps_are_a_state(binding: Binding, rows: int) -> bool:
    """As after a fit that made "missing" a state: the node has that state, and no cell spells it out."""
    return MISSING in binding.node.states and MISSING not in binding.states.values() and binding.counts.sum() < rows


def _confidence(posteriors: Floats) -> Floats:
    best = posteriors.max(axis=1)
    return best[~np.isnan(best)]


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


def _headline(table: Dataset, confidence: Mapping[str, Floats], fill: bool, oddest: int | None) -> str:
    if cells := sum(map(len, confidence.values())):
        right = percent(sum(chances.sum() for chances in confidence.values()) / cells)
        return f"Filled {counted(cells, 'cell')} of “{table.name}”; expect {right} to be right."
    start = "No cell could be filled" if confidence else "There is nothing to fill" if fill else "Applied the network"
    return (
        f"{start}." if oddest is None else f"{start}; the most surprising row of “{table.name}” is data row {oddest:,}."
    )


def _histogram(chances: Floats) -> Figure:
    counts, edges = np.histogram(np.minimum(chances, 1), 20, (0, 1))
    axis = Axis("Probability of the filled value", style="percent", limits=(0, 1))
    bars = Bars(edges[1:] - 0.025, counts, thickness=0.045)
    return Figure("How sure the filled values are", axis, Axis("Cells", style="whole"), (bars,))


def _surprise_histogram(surprise: Floats) -> Figure:
    counts, edges = np.histogram(surprise[np.isfinite(surprise)], 30)
    bars = Bars((edges[1:] + edges[:-1]) / 2, counts, thickness=0.9 * float(edges[1] - edges[0]))
    return Figure(
        "How surprising the rows are", Axis("Surprise (higher is odder)"), Axis("Rows", style="whole"), (bars,)
    )


def _filled_table(confidence: Mapping[str, Floats]) -> Table:
    rows = tuple((name, len(chances), float(chances.mean())) for name, chances in confidence.items() if len(chances))
    return Table("Filled cells", ("Column", "Cells", "Expected to be right"), rows, {"Expected to be right": "percent"})


def _surprise_table(bindings: Sequence[Binding], codes: Integers, surprise: Floats, oddest: list[int]) -> Table:
    counts = [np.bincount(states + 1)[1:] for states in codes]

    def cells(row: int) -> str:
        known = [(node, state) for node, state in enumerate(codes[:, row].tolist()) if state >= 0]
        known.sort(key=lambda cell: counts[cell[0]][cell[1]] / counts[cell[0]].sum())
        return listed((f"{bindings[node].column} = {bindings[node].node.states[state]}" for node, state in known), 4)

    rows = tuple(
        (row + 1, "impossible" if np.isinf(surprise[row]) else float(surprise[row]), cells(row)) for row in oddest
    )
    return Table("Most surprising rows", ("Data row", "Surprise", "Its cells, rarest first"), rows)


def _warnings(bindings: Sequence[Binding], gaps_count: Sequence[str], impossible: Integers) -> list[str]:
    warnings = []
    if hidden := quoted(binding.node.name for binding in bindings if not binding.column):
        warnings.append(f"Treated as unobserved, having no column: {hidden}.")
    if gaps_count:
        warnings.append(f"Gaps in {quoted(gaps_count)} count as the state “{MISSING}”, so they are not filled.")
    if len(impossible):
        warnings.append(
            f"Zeros in the tables make {counted(len(impossible), 'row')} impossible (data "
            f"{'row' if len(impossible) == 1 else 'rows'} {listed(impossible)}). Their gaps are left empty."
        )
    return warnings


IMPUTE = Analysis("impute", "The network applied to data", run, expected_counts.warm_up)
