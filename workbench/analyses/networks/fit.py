"""Learns a network from a table of cases: directly if nothing is missing, otherwise by EM."""

import math
from dataclasses import dataclass, replace
from functools import reduce
from typing import Annotated

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.decisions.fitting import check_decisions_are_recorded, with_fitted_chances
from workbench.analyses.iterative import fit_values, fit_warnings
from workbench.analyses.networks.binding import bind, binding_warnings
from workbench.analyses.networks.fit_learning import FREE_THE_ZEROS, learn
from workbench.analyses.networks.fit_numbers import (
    equation_table,
    limits_sentence,
    warm_up,
)
from workbench.analyses.networks.fit_settings import FitSettings as FitSettings
from workbench.analyses.networks.fit_states import with_missing_states, with_rechosen_cuts
from workbench.analyses.networks.fitted_nodes import recorded_from
from workbench.analyses.networks.fitted_tables import probability_table
from workbench.analyses.networks.inputs import GivenNetwork
from workbench.analyses.outputs import Saved
from workbench.analyses.sequences.timeline import lay_out
from workbench.analyses.tables.inputs import Cases
from workbench.analyses.tables.observed import as_observed
from workbench.analyses.tables.roles import counts_of, likely_subjects, overridden
from workbench.analyses.tables.variables import earlier_results_notes
from workbench.analyses.temporal.findings import measured_columns
from workbench.analyses.temporal.fit import learn_over_time
from workbench.analyses.temporal.unroll import with_time
from workbench.arrays import Flags, Floats
from workbench.engine.progress import Progress
from workbench.models.decisions.nodes import chance_part
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.network import Network
from workbench.models.networks.plain_layout import plain_nodes
from workbench.models.result import Result
from workbench.models.tables.row_set import RowSet
from workbench.models.temporal.nodes import is_temporal
from workbench.wording import counted, listed

_MOST_ROWS_IN_THE_ANSWER = 20_000


@dataclass(frozen=True)
class FitInputs:
    network: GivenNetwork
    table: Cases


@dataclass(frozen=True)
class Fitted:
    """A project also keeps the network as it was `before`, so that the fit can be repeated."""

    network: Annotated[Network, Saved("Where to save the fitted network.", suggested="fitted.xdsl", refits="network")]
    before: NetworkDocument | None = None


def run(inputs: FitInputs, settings: FitSettings, progress: Progress) -> Result[Fitted]:
    whole = with_time(inputs.network, "sequence") if settings.sequence else inputs.network
    network = whole if is_temporal(whole) else chance_part(whole)
    table, fill_notes = as_observed(inputs.table)
    bindings = bind(network, table, settings.columns, settings.values, progress)
    locked = {network.find(name).name for name in settings.lock}
    check_decisions_are_recorded(inputs.network, bindings, locked)
    changes: list[str] = []
    uncut: list[str] = []
    if settings.recut:
        network, changes, uncut = with_rechosen_cuts(network, bindings, table, locked, progress)
        bindings = bind(network, table, settings.columns, settings.values, progress)
    if settings.missing_as_state:
        names = [table.column(name, "missing_as_state").name for name in settings.missing_as_state]
        network, bindings = with_missing_states(network, bindings, names, locked)
    modelled = [binding.column for binding in bindings if binding.column]
    counted_table = overridden(table, "count", settings.weight, "weight")
    timeline = lay_out(counted_table, settings, measured_columns(table, modelled)) if is_temporal(network) else None
    counts = counts_of(counted_table, modelled)
    weights = np.ones(table.rows) if counts is None else counts.values
    related = likely_subjects(table, modelled) if timeline is None else None
    if timeline is None:
        subjects = None if related is None else related.codes
        learned = learn(network, bindings, table, weights, subjects, settings, progress)
    else:
        learned = learn_over_time(network, bindings, timeline, settings, progress)
    history = learned.history
    impossible = learned.impossible_rows
    used = ~impossible & (weights > 0)
    if timeline is not None:
        used &= np.isin(np.arange(table.rows), timeline.taken_rows())
    shaped_by = (table.column(name).trained_on for name in modelled)
    trained_on = reduce(RowSet.union, shaped_by, RowSet.of(table.row_ids()[used]).union(network.trained_on))
    fitted = replace(recorded_from(learned.network, inputs.table), trained_on=trained_on)

    rows = int(used.sum())
    some = f"{rows:,} of {table.rows:,} rows" if rows < table.rows else f"all {rows:,} rows" if rows > 1 else "1 row"
    some += "" if timeline is None else f" ({timeline.summary()})"
    has_missing = any(binding.column and binding.counts.sum() < table.rows for binding in bindings)
    assumption = " Missing cells are assumed to be missing at random." if has_missing else ""
    numbers = [table.column(binding.column) for binding in bindings if binding.column and binding.node.is_number]
    directly = "The equations could be solved directly." if numbers else "The tables could be counted directly."
    verdict = history.verdict() if learned.by_em else directly
    spacing = "" if timeline is None else timeline.spacing()
    sentences = (*changes, verdict + assumption, spacing, limits_sentence(numbers), history.score_sentence())
    return Result(
        f"Fitted “{network.name}” to {some} of “{table.name}”.",
        " ".join(filter(None, sentences)),
        tables=tuple(shown for shown in (probability_table(fitted), equation_table(fitted)) if shown.rows),
        warnings=(
            *uncut,
            *fill_notes,
            *([counts.note] if counts else []),
            *([related.note("Intervals on beliefs allow for that")] if related else []),
            *binding_warnings(bindings),
            *earlier_results_notes(table, (), {binding.column or "" for binding in bindings}),
            *_row_warnings(impossible, weights),
            *learned.warnings,
            *fit_warnings(history),
        ),
        values={
            **fit_values(history),
            "rows_used": rows,
            "rows_impossible": int(impossible.sum()),
            "hidden": [binding.node.name for binding in bindings if not binding.counts.any()],
            **(_layout(fitted) if timeline is None else {"sequences": len(timeline.firsts), "steps": len(timeline)}),
        },
        outputs=Fitted(with_fitted_chances(whole, fitted)),
        history=history,
    )


def _layout(network: Network) -> dict[str, object]:
    """Left out where the tables are too large to print; the saved file has them."""
    families = map(network.family, network.nodes)
    rows = sum(math.prod(len(parent.states) for parent in family.discrete_parents) for family in families)
    return {"nodes": plain_nodes(network)} if rows <= _MOST_ROWS_IN_THE_ANSWER else {}


def _row_warnings(impossible: Flags, weights: Floats) -> list[str]:
    warnings = []
    if impossible.any():
        rows = np.flatnonzero(impossible) + 1
        warnings.append(
            f"Left out {counted(len(rows), 'row')} that zeros in the tables make impossible "
            f"(data {'row' if len(rows) == 1 else 'rows'} {listed(rows)}). {FREE_THE_ZEROS}"
        )
    if weightless := int(np.count_nonzero(weights == 0)):
        warnings.append(f"Left out {counted(weightless, 'row')} of weight 0.")
    return warnings


# The probabilities are in the file, and would bury the verdict on a terminal.
FIT = Analysis("fit", "Network fit", run, warm_up, prints_tables=False)
