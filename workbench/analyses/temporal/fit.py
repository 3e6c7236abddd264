"""The heart of a temporal fit: from panel data in long format to new tables."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.analyses.networks.binding import Binding, case_codes
from workbench.analyses.networks.fit_learning import FREE_THE_ZEROS, Learned
from workbench.analyses.networks.fit_settings import FitSettings
from workbench.analyses.networks.preview import Previewed, with_bare_frames
from workbench.analyses.sequences.timeline import Timeline
from workbench.analyses.temporal.findings import panel_codes
from workbench.arrays import Floats
from workbench.engine.em import run_em
from workbench.engine.networks.learning.table_learning import TableBeliefs
from workbench.engine.progress import Progress
from workbench.engine.temporal.learning import AllImpossibleError, PanelLearning
from workbench.errors import InputError
from workbench.models.networks.definitions.repeating import Repeating
from workbench.models.networks.definitions.table import Table
from workbench.models.networks.network import Network
from workbench.models.temporal.form import temporal_form, with_tables
from workbench.wording import counted, quoted

_STARTS_AGAINST_LOCAL_OPTIMA = 5


def learn_over_time(
    network: Network, bindings: Sequence[Binding], timeline: Timeline, settings: FitSettings, progress: Progress
) -> Learned:
    """A sequence that zeros in the tables make impossible is left out whole."""
    table = timeline.table
    codes = panel_codes(network, case_codes(bindings, table, progress), timeline)
    if codes.max() < 0:
        raise InputError(f"The columns of “{table.name}” that match nodes are empty. Choose other columns.", "columns")
    prior = _prior(network, settings)
    try:
        model = PanelLearning(temporal_form(network).template, codes, timeline.firsts, prior, progress)
    except AllImpossibleError:
        raise InputError(
            f"Zeros in the tables make every sequence of “{table.name}” impossible. {FREE_THE_ZEROS}"
        ) from None
    options = settings.em_options(_STARTS_AGAINST_LOCAL_OPTIMA if model.may_have_local_optima() else 1)
    fit = run_em(Previewed(model, network), options if model.has_gaps else replace(options, starts=1), progress)
    counts = fit.best.statistics
    assert isinstance(counts, np.ndarray)
    fitted = replace(
        _with_fit(network, fit.best.parameters.tables, counts, model.observed_counts, prior),
        fit_record=None,
        step_length=timeline.clock.step_length if timeline.clock else None,
    )
    rows = timeline.taken_rows()[np.repeat(model.impossible, timeline.lasts + 1 - timeline.firsts)]
    impossible = np.isin(np.arange(table.rows), rows)
    warnings = [*timeline.warnings, *_warnings(network, model)]
    return Learned(fitted, with_bare_frames(fit.history), model.has_gaps, impossible, warnings)


def _prior(network: Network, settings: FitSettings) -> TableBeliefs:
    form = temporal_form(network)
    also_locked = {network.find(name).name for name in settings.lock}
    locked = np.array(
        [
            node.locked or node.name in also_locked or not isinstance(node.definition, Table | Repeating)
            for node in network.nodes
        ]
    )
    from_tables = settings.start == "current"
    zeros_fixed = np.array([table.zeros_fixed and from_tables for table in form.definitions])
    allowed = (form.tables > 0) | ~form.template.tables.per_entry(zeros_fixed)
    return TableBeliefs(
        form.tables, settings.pseudo_counts(form.tables), allowed, locked[form.template.owners], from_tables
    )


def _with_fit(network: Network, tables: Floats, counts: Floats, observed: Floats, prior: TableBeliefs) -> Network:
    structure = temporal_form(network).template.tables
    fitted = {}
    for place in np.flatnonzero(~prior.locked).tolist():
        cases, seen = (np.asarray(structure.table(flat, place).sum(axis=-1)) for flat in (counts, observed))
        table = structure.table(tables, place).copy()
        # A zero that the fit could have left came from the data, and is no statement.
        has_learned_zeros = bool((structure.table(prior.allowed, place) & (table == 0)).any())
        if cases.any():
            fitted[place] = Table(table, cases, seen, zeros_fixed=not has_learned_zeros)
    return with_tables(network, fitted)


def _warnings(network: Network, model: PanelLearning) -> list[str]:
    warnings = []
    if model.impossible.any():
        warnings.append(
            f"{counted(int(model.impossible.sum()), 'sequence')} had an impossible step, and went out whole."
        )
    if names := quoted(network.names[node] for node in model.hidden_nodes if not network.nodes[node].locked):
        warnings.append(f"Hidden: {names}. With no column, the data cannot tell which state deserves which name.")
    if names := quoted(network.names[node] for node in model.uninformed_nodes):
        warnings.append(f"Left unchanged, since nothing in the data bears on them: {names}.")
    if names := quoted(node.name for node in network.nodes if not isinstance(node.definition, Table | Repeating)):
        warnings.append(f"Left unchanged, since a temporal fit learns only full tables: {names}.")
    return warnings
