"""A 90% interval for every belief of a fitted network, from the cases behind each table row."""

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.explain.case import Case
from workbench.analyses.networks.evidence import EvidenceSettings
from workbench.analyses.networks.infer import NetworkInputs
from workbench.analyses.networks.query import pose
from workbench.analyses.settings import option, seed_option
from workbench.arrays import Flags, Floats
from workbench.engine.networks.exact import propagation
from workbench.engine.networks.explain.belief_intervals import belief_intervals
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.networks.beliefs import BeliefIntervals
from workbench.models.networks.definitions.probability_rows import ProbabilityRows
from workbench.models.networks.discrete_form import DiscreteForm
from workbench.models.networks.network import Network
from workbench.models.result import Result, Table
from workbench.wording import quoted

WHY_NO_INTERVAL = "The belief rests on a table that no case shows whole, as around a hidden or noisy node."


class IntervalSettings(EvidenceSettings):
    pseudo_count: float = option(1.0, "Pseudo-count", "The pseudo-count of the fit.", ge=0)
    prior_weight: float = option(0.0, "Prior weight", "The cases that the fit's prior tables were worth a row.", ge=0)
    draws: int = option(400, "Draws", "How many networks are drawn.", ge=40)
    seed: int = seed_option()


def is_fitted(network: Network) -> bool:
    definitions = (node.definition for node in network.nodes)
    return any(isinstance(rows, ProbabilityRows) and rows.cases is not None for rows in definitions)


def run(inputs: NetworkInputs, settings: IntervalSettings, progress: Progress) -> Result[BeliefIntervals]:
    network = inputs.network
    if not is_fitted(network):
        raise InputError(f"“{network.name}” has no record of the cases behind its tables. Fit it to data first.")
    case = Case(network, settings, progress)
    count = sum(len(node.states) for node in network.nodes)

    def beliefs_under(tables: Floats) -> Floats:
        tables = pose(network, case.scenario, tables).tables if case.query.interventions else tables
        return case.propagator.beliefs(tables, case.findings, progress).flat[:count].copy()

    found = belief_intervals(
        case.form.structure, case.form.tables, *_dirichlet(case.form, settings), beliefs_under,
        settings.draws, settings.seed, progress,
    )  # fmt: skip

    def marked(flags: Flags) -> tuple[str, ...]:
        marks = iter(flags.tolist())
        return tuple(node.name for node in network.nodes if sum(next(marks) for _ in node.states))

    limits = iter(zip(found.low.tolist(), found.high.tolist(), strict=True))
    intervals = {node.name: {state: next(limits) for state in node.states} for node in network.nodes}
    on_prior = marked(found.on_prior)
    unfounded = marked(found.unfounded)
    for name in unfounded:
        del intervals[name]
    answer = BeliefIntervals(intervals, on_prior, unfounded)
    rows = tuple((name, state, *ends) for name, by_state in intervals.items() for state, ends in by_state.items())
    return Result(
        f"The beliefs in {quoted(on_prior)} rest mostly on the prior." if on_prior else "The beliefs rest on the data.",
        tables=(Table("90% intervals", ("Node", "State", "From", "To"), rows, {"From": "percent", "To": "percent"}),),
        warnings=tuple(cautions(BeliefIntervals(unfounded=unfounded))),
        values=answer.as_values(),
        outputs=answer,
    )


def cautions(found: BeliefIntervals) -> list[str]:
    """What the marks on the cards say."""
    on_prior = quoted(found.on_prior)
    unfounded = quoted(found.unfounded)
    sentences = {
        f"The beliefs in {on_prior} rest mostly on the prior: few cases bear on them.": on_prior,
        f"No interval for {unfounded}. {WHY_NO_INTERVAL}": unfounded,
    }
    return [sentence for sentence, names in sentences.items() if names]


def _dirichlet(form: DiscreteForm, settings: IntervalSettings) -> tuple[Floats, Flags, Flags]:
    """Each entry's concentration, 0 in rows that were typed in; whether its row has more prior than cases; and
    whether its table was never seen whole.

    Only the cases seen whole count, since those that EM filled in repeat what the others said.

    Prior tables are knowledge and count in full. Pseudo-counts only smooth, and would pull the intervals of rare states
    off their mark, while none at all would claim certainty from two cases. So one case a row replaces them (Perks).
    """
    concentrations = np.zeros(len(form.tables))
    thin, unseen = np.zeros((2, len(concentrations)), dtype=np.bool_)
    for node, rows in zip(form.nodes, form.definitions, strict=True):
        if rows.cases is None:
            continue
        cases = rows.cases[..., None]
        free = (rows.probabilities > 0) | (not rows.zeros_fixed)
        cells = free.sum(axis=-1, keepdims=True)
        prior = settings.prior_weight + settings.pseudo_count * cells
        counts = np.maximum(0, rows.probabilities * (cases + prior) - settings.pseudo_count)
        seen = cases if rows.seen is None else np.minimum(cases, rows.seen[..., None])
        counts *= (seen + settings.prior_weight) / np.maximum(cases + settings.prior_weight, 1e-300)
        form.table_in(concentrations, node.name)[...] = np.nan_to_num(counts + free / cells)
        form.table_in(thin, node.name)[...] = seen < np.maximum(prior, 1)
        form.table_in(unseen, node.name)[...] = np.nansum(cases) > 0 and not np.nansum(seen)
    return concentrations, thin, unseen


INTERVALS = Analysis("intervals", "Intervals on beliefs", run, propagation.warm_up)
