"""The heart of a fit: from a network and its cases to new tables and equations."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.analyses.networks.binding import Binding, case_codes
from workbench.analyses.networks.fit_numbers import (
    NumberPrior,
    mixed_problem,
    number_columns,
    number_warnings,
    with_equations,
)
from workbench.analyses.networks.fit_settings import FitSettings
from workbench.analyses.networks.fitted_nodes import with_record
from workbench.analyses.networks.preview import Preview, Previewed, with_bare_frames
from workbench.analyses.networks.spanning_limits import with_spans
from workbench.arrays import Flags, Floats, Integers
from workbench.engine.em import EmFit, run_em
from workbench.engine.em_history import EmHistory
from workbench.engine.networks.learning.table_learning import TableBeliefs, TableLearning
from workbench.engine.networks.numbers.learning import Expected, MixedLearning
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.networks.discrete_form import DiscreteForm
from workbench.models.networks.fit_record import FitRecord, FittedCases
from workbench.models.networks.mixed_form import mixed_form
from workbench.models.networks.network import Network
from workbench.models.tables.dataset import Dataset
from workbench.wording import quoted

FREE_THE_ZEROS = "To use them, change those zeros, or start from random tables, which frees the unlocked ones."
_STARTS_AGAINST_LOCAL_OPTIMA = 5
CLOSER_FOR_NUMBERS = 20
"""An intercept lies many standard deviations from the data, and magnifies what is left in the slopes."""


@dataclass(frozen=True, eq=False)
class Learned:
    """`network` has its record for intervals. It was found `by_em` unless the cases had no gaps."""

    network: Network
    history: EmHistory
    by_em: bool
    impossible_rows: Flags
    warnings: list[str]


def learn(
    network: Network,
    bindings: Sequence[Binding],
    table: Dataset,
    weights: Floats,
    subjects: Integers | None,
    settings: FitSettings,
    progress: Progress,
) -> Learned:
    mixed = mixed_form(network)
    form = mixed.discrete
    locked = {network.find(name).name for name in settings.lock}
    prior = _prior(form, locked, settings)
    bindings, spans = with_spans(bindings, table)
    codes = form.with_hidden_helpers(case_codes(bindings, table, progress))
    numbers = number_columns(mixed, bindings, table)
    model: TableLearning | MixedLearning
    if numbers:
        problem = mixed_problem(network, codes, numbers, weights, prior, _number_prior(settings), locked)
        model = MixedLearning(problem, progress)
    else:
        model = TableLearning(form.structure, codes, weights, prior, progress, spans)
    weights = weights * ~model.impossible_rows
    if not weights.any():
        raise InputError(f"Zeros in the tables make every row of “{table.name}” impossible. {FREE_THE_ZEROS}")
    has_numbers = isinstance(model, MixedLearning) and model.equations.informed.any()
    if len(model.uninformed) == len(codes) and not has_numbers:
        raise InputError(f"The columns of “{table.name}” that match nodes are empty. Choose other columns.", "columns")

    fit = _climb(model, network, settings, progress)
    tables, equations = mixed.split(fit.best.parameters.tables)
    expected = fit.best.statistics
    counts = expected.counts if isinstance(expected, Expected) else expected
    assert isinstance(counts, np.ndarray)
    fitted = _with_tables(network, tables, counts, model.observed_counts, prior)
    warnings = _node_warnings(bindings, model)
    if spanned := quoted(dict.fromkeys(bindings[span.node].column for span in spans)):
        warnings.append(f"Some limits in {spanned} span several states. Such a row counts as being in one of them.")
    leans_on_current = settings.prior == "current"
    known_counts = prior.pseudo_counts if leans_on_current else None
    cases = FittedCases(table.revision, codes[: len(bindings)], weights, subjects)
    if isinstance(model, MixedLearning) and isinstance(expected, Expected):
        fitted = with_equations(fitted, equations, expected.moments, model)
        warnings += number_warnings(mixed, equations, model)
        cases = replace(cases, numbers=tuple(replace(column, typed=None) for column in numbers))
        prior_weight = settings.prior_weight if leans_on_current else 0.0
        record = FitRecord(fitted.nodes, model.free, known_counts, None, cases, model.equations.fixed, prior_weight)
        fitted = replace(fitted, fit_record=record)
    else:
        fitted = with_record(fitted, cases, None if model.has_gaps else counts, model.free, known_counts)
    return Learned(fitted, with_bare_frames(fit.history), model.has_gaps, model.impossible_rows, warnings)


def _climb(
    model: TableLearning | MixedLearning, network: Network, settings: FitSettings, progress: Progress
) -> EmFit[Preview]:
    is_free_to_choose = model.has_gaps and settings.starts is None
    is_wary = is_free_to_choose and model.may_have_local_optima() and not model.starts_at_an_optimum()
    options = settings.em_options(_STARTS_AGAINST_LOCAL_OPTIMA if is_wary else 1)
    if not model.has_gaps:
        options = replace(options, starts=1)
    if isinstance(model, MixedLearning):
        options = replace(options, tolerance=options.tolerance / CLOSER_FOR_NUMBERS)
    return run_em(Previewed(model, network), options, progress)


def _prior(form: DiscreteForm, also_locked: set[str], settings: FitSettings) -> TableBeliefs:
    tables = form.tables
    locked = np.array([node.locked or node.name in also_locked for node in form.nodes])[form.owners]
    from_tables = settings.start == "current"
    pseudo_counts = settings.pseudo_counts(tables)
    allowed = form.allowed_entries(from_tables)
    return TableBeliefs(tables, pseudo_counts, allowed, locked | form.rigid, from_tables, form.owners)


def _number_prior(settings: FitSettings) -> NumberPrior:
    if settings.prior == "current":
        return NumberPrior(settings.prior_weight, leans_on_current=True)
    return NumberPrior() if settings.pseudo_count is None else NumberPrior(settings.pseudo_count)


def _with_tables(network: Network, tables: Floats, counts: Floats, observed: Floats, prior: TableBeliefs) -> Network:
    form = mixed_form(network).discrete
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


def _node_warnings(bindings: Sequence[Binding], model: TableLearning | MixedLearning) -> list[str]:
    warnings = []
    hidden = [bindings[node].node for node in model.hidden if node < len(bindings)]
    if names := quoted(node.name for node in hidden if not node.locked):
        warnings.append(f"Hidden: {names}. With no column, the data cannot tell which state deserves which name.")
    uninformed = (bindings[node].node for node in model.uninformed if node < len(bindings))
    if names := quoted(node.name for node in uninformed if not node.is_number):
        warnings.append(f"Left unchanged, since nothing in the data bears on them: {names}.")
    return warnings
