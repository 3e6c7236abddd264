"""Learns a network's tables from a table of cases: by counting if nothing is missing, otherwise by EM."""

from dataclasses import dataclass, replace
from functools import reduce
from typing import Annotated, Literal

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.iterative import IterativeSettings, fit_values, fit_warnings
from workbench.analyses.networks.binding import Binding, bind, binding_warnings, case_codes
from workbench.analyses.networks.fit_states import with_missing_states, with_rechosen_cuts
from workbench.analyses.networks.fitted_nodes import with_record
from workbench.analyses.networks.fitted_tables import probability_table
from workbench.analyses.networks.inputs import GivenNetwork
from workbench.analyses.networks.preview import Previewed, with_bare_frames
from workbench.analyses.networks.prior import pseudo_count_option
from workbench.analyses.outputs import Saved
from workbench.analyses.settings import option
from workbench.analyses.tables.inputs import Cases
from workbench.analyses.tables.roles import counts_of, overridden, related_rows
from workbench.analyses.tables.variables import earlier_results_notes
from workbench.arrays import Flags, Floats
from workbench.engine.em import run_em
from workbench.engine.networks.learning import expected_counts
from workbench.engine.networks.learning.table_learning import TableBeliefs, TableLearning
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.networks.discrete_form import DiscreteForm, discrete_form
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.fit_record import FittedCases
from workbench.models.networks.network import Network
from workbench.models.result import Result
from workbench.models.tables.row_set import RowSet
from workbench.wording import counted, listed, quoted

_STARTS_AGAINST_LOCAL_OPTIMA = 5
_FREE_THE_ZEROS = "To use them, change those zeros, or start from random tables, which frees the unlocked ones."


@dataclass(frozen=True)
class FitInputs:
    network: GivenNetwork
    table: Cases


@dataclass(frozen=True)
class Fitted:
    """A project also keeps the network as it was `before`, so that the fit can be repeated."""

    network: Annotated[Network, Saved("Where to save the fitted network.", suggested="fitted.xdsl")]
    before: NetworkDocument | None = None


class FitSettings(IterativeSettings):
    prior: Literal["pseudo-counts", "current"] = option(
        "pseudo-counts", "Prior", "What the tables lean on where the data is thin.",
        choices={"pseudo-counts": "Pseudo-counts", "current": "The current tables"},
    )  # fmt: skip
    pseudo_count: float | None = pseudo_count_option(ge=0, le=1e12, shown_if={"prior": ("pseudo-counts",)})
    prior_weight: float = option(
        10.0, "Weight of the current tables", "How many cases each row of the current tables is worth.",
        gt=0, le=1e12, shown_if={"prior": ("current",)},
    )  # fmt: skip
    weight: str | None = option(
        None, "Weight column", "A column that says how many cases each row stands for, or none.",
        columns=("number",), blank="The table's Count, if any", metavar="COLUMN", role="count",
    )  # fmt: skip
    recut: bool = option(
        False, "Rechoose cut points",
        "Cuts each number column again where it best predicts its node's parents and children.",
    )  # fmt: skip
    missing_as_state: tuple[str, ...] = option(
        (), "Missing is a state in", "Columns whose gaps tell you something: their nodes get a state named missing.",
        columns=(),
    )  # fmt: skip
    start: Literal["current", "random"] = option(
        "current", "First start", "Starting from the current tables keeps their zeros; random tables have none.",
        choices={"current": "The current tables", "random": "Random tables"}, advanced=True,
    )  # fmt: skip
    lock: tuple[str, ...] = option((), "Locked nodes", "Nodes whose tables are left as they are.", in_form=False)
    columns: dict[str, str] = option(
        {}, "Columns", "The column that feeds a node; nothing after = hides the node.",
        flag="column", metavar="NODE=COLUMN", in_form=False,
    )  # fmt: skip
    values: dict[str, str] = option(
        {}, "Values", "The state that a value stands for; nothing after = treats it as missing.",
        flag="map", metavar="NODE:VALUE=STATE", in_form=False,
    )  # fmt: skip


def run(inputs: FitInputs, settings: FitSettings, progress: Progress) -> Result[Fitted]:
    network, table = inputs.network, inputs.table
    bindings = bind(network, table, settings.columns, settings.values, progress)
    locked = {network.find(name).name for name in settings.lock}
    changes: list[str] = []
    uncut: list[str] = []
    if settings.recut:
        network, changes, uncut = with_rechosen_cuts(network, bindings, table, locked, progress)
        bindings = bind(network, table, settings.columns, settings.values, progress)
    if settings.missing_as_state:
        names = [table.column(name, "missing_as_state").name for name in settings.missing_as_state]
        network, bindings = with_missing_states(network, bindings, names, locked)
    form = discrete_form(network)
    prior = _prior(form, locked, settings)
    modelled = [binding.column for binding in bindings if binding.column]
    counts = counts_of(overridden(table, "count", settings.weight, "weight"), modelled)
    weights = np.ones(table.rows) if counts is None else counts.values
    related = related_rows(table, modelled)
    codes = form.with_hidden_helpers(case_codes(bindings, table, progress))
    model = TableLearning(form.structure, codes, weights, prior, progress)
    impossible = model.expected_counts.impossible_rows
    used = ~impossible & (weights > 0)
    if not used.any():
        raise InputError(f"Zeros in the tables make every row of “{table.name}” impossible. {_FREE_THE_ZEROS}")
    if len(model.uninformed) == len(codes):
        raise InputError(f"The columns of “{table.name}” that match nodes are empty. Choose other columns.", "columns")

    by_em = model.expected_counts.has_gaps
    wary = by_em and settings.starts is None and model.may_have_local_optima() and not model.starts_at_an_optimum()
    options = settings.em_options(_STARTS_AGAINST_LOCAL_OPTIMA if wary else 1)
    fit = run_em(Previewed(model, network), options if by_em else replace(options, starts=1), progress)
    assert isinstance(fit.best.statistics, np.ndarray)
    fitted = _with_tables(
        network, fit.best.parameters.tables, fit.best.statistics, model.expected_counts.observed_counts, prior
    )
    shaped_by = (table.column(binding.column).trained_on for binding in bindings if binding.column)
    trained_on = reduce(RowSet.union, shaped_by, RowSet.of(table.row_ids()[used]).union(network.trained_on))
    fitted = with_record(
        replace(fitted, trained_on=trained_on),
        FittedCases(table.revision, codes[: len(bindings)], weights * used, None if related is None else related.codes),
        None if by_em else fit.best.statistics,
        model.free,
        prior.pseudo_counts if settings.prior == "current" else None,
    )

    rows = int(used.sum())
    some = f"{rows:,} of {table.rows:,} rows" if rows < table.rows else f"all {rows:,} rows" if rows > 1 else "1 row"
    has_missing = any(binding.column and binding.counts.sum() < table.rows for binding in bindings)
    assumption = " Missing cells are assumed to be missing at random." if has_missing else ""
    verdict = fit.history.verdict() if by_em else "The tables could be counted directly."
    return Result(
        f"Fitted “{network.name}” to {some} of “{table.name}”; log-likelihood {fit.best.log_likelihood:,.4f}.",
        " ".join([*changes, verdict + assumption]),
        tables=(probability_table(fitted),),
        warnings=(
            *uncut,
            *([counts.note] if counts else []),
            *([related.note("Intervals on beliefs allow for that")] if related else []),
            *binding_warnings(bindings),
            *earlier_results_notes(table, (), {binding.column or "" for binding in bindings}),
            *_row_warnings(impossible, weights),
            *_node_warnings(bindings, model),
            *fit_warnings(fit.history),
        ),
        values={
            **fit_values(fit.history),
            "rows_used": rows,
            "rows_impossible": int(impossible.sum()),
            "hidden": [binding.node.name for binding in bindings if not binding.counts.any()],
        },
        outputs=Fitted(fitted),
        history=with_bare_frames(fit.history),
    )


def _prior(form: DiscreteForm, also_locked: set[str], settings: FitSettings) -> TableBeliefs:
    tables = form.tables
    locked = np.array([node.locked or node.name in also_locked for node in form.nodes])[form.owners]
    from_tables = settings.start == "current"
    pseudo_counts = None
    if settings.prior == "current":
        pseudo_counts = settings.prior_weight * tables
    elif settings.pseudo_count is not None:
        pseudo_counts = np.full(len(tables), settings.pseudo_count)
    allowed = form.allowed_entries(from_tables)
    return TableBeliefs(tables, pseudo_counts, allowed, locked | form.rigid, from_tables, form.owners)


def _with_tables(network: Network, tables: Floats, counts: Floats, observed: Floats, prior: TableBeliefs) -> Network:
    form = discrete_form(network)
    # A zero that the fit could have left came from the data, and is no statement.
    has_learned_zeros = np.logical_or.reduceat(prior.allowed & (tables == 0), form.structure.offsets[:-1])
    with_learned_zeros = set(form.owners[has_learned_zeros].tolist())
    nodes = []
    for place, (node, definition) in enumerate(zip(form.nodes, form.definitions, strict=True)):
        cases = np.asarray(form.table_in(counts, node.name).sum(axis=-1))
        if not prior.locked[form.first_variables[place]] and cases.any():
            table = form.table_in(tables, node.name).copy()
            seen = np.asarray(form.table_in(observed, node.name).sum(axis=-1))
            fitted = type(definition)(table, cases, seen, zeros_fixed=place not in with_learned_zeros)
            nodes.append(replace(node, definition=fitted))
    return network.with_nodes(nodes)


def _row_warnings(impossible: Flags, weights: Floats) -> list[str]:
    warnings = []
    if impossible.any():
        rows = np.flatnonzero(impossible) + 1
        warnings.append(
            f"Left out {counted(len(rows), 'row')} that zeros in the tables make impossible "
            f"(data {'row' if len(rows) == 1 else 'rows'} {listed(rows)}). {_FREE_THE_ZEROS}"
        )
    if weightless := int(np.count_nonzero(weights == 0)):
        warnings.append(f"Left out {counted(weightless, 'row')} of weight 0.")
    return warnings


def _node_warnings(bindings: list[Binding], model: TableLearning) -> list[str]:
    warnings = []
    hidden = [bindings[node].node for node in model.hidden if node < len(bindings)]
    if names := quoted(node.name for node in hidden if not node.locked):
        warnings.append(f"Hidden: {names}. With no column, the data cannot tell which state deserves which name.")
    if model.uninformed:
        names = quoted(bindings[node].node.name for node in model.uninformed if node < len(bindings))
        warnings.append(f"Left unchanged, since nothing in the data bears on them: {names}.")
    return warnings


# The probabilities are in the file, and would bury the verdict on a terminal.
FIT = Analysis("fit", "Network fit", run, expected_counts.warm_up, prints_tables=False)
