"""Beliefs about every node, given evidence."""

import math
from contextlib import suppress
from dataclasses import dataclass

from workbench.analyses.analysis import Analysis
from workbench.analyses.networks.evidence import EvidenceSettings, read_scenario
from workbench.analyses.networks.inputs import GivenNetwork
from workbench.analyses.networks.query import Query, blame, pose
from workbench.analyses.networks.query_parts import Part, cut_structure, lineages, pruned, whole
from workbench.analyses.settings import option, seed_option
from workbench.arrays import Floats
from workbench.engine.networks.exact import propagation
from workbench.engine.networks.exact.propagation import Beliefs, Propagator
from workbench.engine.networks.importance_sampling import estimate_beliefs
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.limits import OverBudgetError
from workbench.models.networks.beliefs import BeliefIntervals, ByState, NetworkBeliefs, Sampling
from workbench.models.result import Result
from workbench.wording import counted, from_logarithm, listed

_FEW_EFFECTIVE_SAMPLES = 200
_MOST_PIECES = 500
_MOST_COST_OF_PIECES = 2e9


@dataclass(frozen=True)
class NetworkInputs:
    """`tables`, flat, stand in for the network's own while a fit is watched or replayed."""

    network: GivenNetwork
    tables: Floats | None = None


@dataclass(frozen=True)
class Inferred:
    beliefs: NetworkBeliefs
    intervals: BeliefIntervals | None = None


class InferSettings(EvidenceSettings):
    nodes: tuple[str, ...] = option(
        (), "Nodes", "Only these nodes' beliefs. The parts of the network that they do not need are left out."
    )
    samples: int = option(
        100_000, "Samples", "How many cases to draw if the network is too large for exact inference.",
        ge=100, le=1_000_000_000, advanced=True,
    )  # fmt: skip
    seed: int = seed_option()


def run(inputs: NetworkInputs, settings: InferSettings, progress: Progress) -> Result[Inferred]:
    network = inputs.network
    query = pose(network, read_scenario(network, settings), inputs.tables)
    wanted = [network.index[network.find(name).name] for name in settings.nodes]
    part = pruned(query, cut_structure(query), wanted) if wanted else whole(query)
    try:
        beliefs = _beliefs(query, part, propagation.propagator_for(part.structure, progress), progress)
    except OverBudgetError as error:
        return _piece_by_piece(query, part, progress) or _sampled(query, part, settings, str(error), progress)
    return _exact(query, beliefs.log_probability, part.by_state(beliefs.flat))


def _beliefs(query: Query, part: Part, propagator: Propagator, progress: Progress) -> Beliefs:
    beliefs = propagator.beliefs(part.tables, part.findings, progress)
    if math.isinf(beliefs.log_probability):
        conflict = propagation.conflicting_findings(propagator, part.tables, part.findings, progress)
        raise blame(query, [part.variables[index] for index in conflict])
    return beliefs


def _exact(query: Query, log_probability: float, posteriors: ByState) -> Result[Inferred]:
    found = NetworkBeliefs(log_probability, posteriors)
    headline = f"Exact beliefs {_given(query, log_probability)}."
    return Result(headline, values=found.as_values(), outputs=Inferred(found))


def _piece_by_piece(query: Query, part: Part, progress: Progress) -> Result[Inferred] | None:
    """Observed nodes break loops, and unobserved effects are often dense together but not one at a time.

    None if neither is of help.
    """
    with suppress(OverBudgetError):
        if observed := propagation.observed_in(part.findings):
            beliefs = _beliefs(query, part, Propagator(part.structure, progress, observed), progress)
            return _exact(query, beliefs.log_probability, part.by_state(beliefs.flat))
    cut, posteriors, cost = cut_structure(query), {}, 0
    groups = lineages(cut, part.variables[: len(part.nodes)])
    if len(groups) > _MOST_PIECES:
        return None
    for done, group in enumerate(groups):
        progress.report(done / len(groups))
        piece = pruned(query, cut, group)
        try:
            propagator = Propagator(piece.structure, progress, propagation.observed_in(piece.findings))
        except OverBudgetError:
            return None
        cost += propagator.cost
        if cost / (done + 1) * (len(groups) - 1) > _MOST_COST_OF_PIECES:
            return None
        beliefs = _beliefs(query, piece, propagator, progress)
        posteriors.update(piece.by_state(beliefs.flat))
    return _exact(query, beliefs.log_probability, {name: posteriors[name] for name in part.nodes})


def _sampled(query: Query, part: Part, settings: InferSettings, reason: str, progress: Progress) -> Result[Inferred]:
    estimate = estimate_beliefs(part.structure, part.tables, part.findings, settings.samples, settings.seed, progress)
    if estimate is None:
        raise InputError(
            f"None of {settings.samples:,} sampled cases agrees with the evidence, so it is impossible or very rare. "
            f"Clear a finding, or draw more samples. {reason}",
            "samples",
        )
    effective = estimate.effective_samples
    sampling = Sampling(part.by_state(estimate.errors), effective)
    found = NetworkBeliefs(estimate.beliefs.log_probability, part.by_state(estimate.beliefs.flat), sampling)
    warning = f"These beliefs are approximate. {reason}"
    if effective < _FEW_EFFECTIVE_SAMPLES:
        warning += (
            f" The sample is worth only {counted(round(effective), 'case')} under this evidence, so the true "
            "errors may be much larger than stated. Draw more samples."
        )
    return Result(
        f"Approximate beliefs (standard error up to {100 * sampling.largest_error:.2g} points) "
        f"{_given(query, found.log_probability)}.",
        f"From {settings.samples:,} weighted cases, worth {effective:,.0f} plain ones.",
        warnings=(warning,),
        values=found.as_values(),
        outputs=Inferred(found),
    )


def _given(query: Query, log_probability: float) -> str:
    counts = ((len(query.findings), "finding"), (len(query.interventions), "intervention"))
    if not (given := [counted(count, noun) for count, noun in counts if count]):
        return "with no evidence"
    return f"given {listed(given)}" + (f"; P(evidence) = {from_logarithm(log_probability)}" if query.findings else "")


INFER = Analysis("infer", "Beliefs", run, propagation.warm_up)
