"""Beliefs about every node, given evidence."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

from workbench.analyses.analysis import Analysis
from workbench.analyses.decisions.beliefs import with_prospects
from workbench.analyses.decisions.solved import solve
from workbench.analyses.networks import number_inference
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
from workbench.models.decisions.nodes import chance_part, is_diagram
from workbench.models.networks.beliefs import BeliefIntervals, ByState, NetworkBeliefs, NumberBelief, Sampling
from workbench.models.networks.findings import AtValue
from workbench.models.networks.network import Network
from workbench.models.result import Result
from workbench.wording import counted, listed, quoted

_FEW_EFFECTIVE_SAMPLES = 200
_MOST_PIECES = 500
_MOST_COST_OF_PIECES = 2e9
_before_evidence: WeakKeyDictionary[Network, NetworkBeliefs] = WeakKeyDictionary()


@dataclass(frozen=True)
class NetworkInputs:
    """`tables`, as the parameters of a `MixedForm`, stand in for the network's own while a fit is watched."""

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
    network = inputs.network if inputs.tables is None else chance_part(inputs.network)
    if is_diagram(network):
        return _with_the_best_strategy(network, settings, progress)
    query = pose(network, read_scenario(network, settings), inputs.tables)
    wanted = [network.index[network.find(name).name] for name in settings.nodes]
    if query.mixed.numbers:
        return _with_numbers(query, {network.names[node] for node in wanted} or set(network.names), settings, progress)
    part = pruned(query, cut_structure(query), wanted) if wanted else whole(query)
    try:
        beliefs = _beliefs(query, part, propagation.propagator_for(part.structure, progress), progress)
    except OverBudgetError as error:
        return _piece_by_piece(query, part, progress) or _sampled(query, part, settings, str(error), progress)
    return _exact(query, NetworkBeliefs(beliefs.log_probability, part.by_state(beliefs.flat)))


def _with_the_best_strategy(diagram: Network, settings: InferSettings, progress: Progress) -> Result[Inferred]:
    solved = solve(diagram, read_scenario(diagram, settings), None, progress)
    result = run(NetworkInputs(solved.form.solved(solved.strategy)), settings, progress)
    found = with_prospects(result.outputs.beliefs, solved)
    return replace(
        result,
        detail=f"Open decisions follow the best strategy, with {solved.memory} memory. {result.detail}".strip(),
        warnings=(*result.warnings, *solved.warnings()),
        values=found.as_values(),
        outputs=Inferred(found),
    )


def before_evidence(network: Network, progress: Progress) -> NetworkBeliefs:
    """Remembered for each network, since every click of evidence is drawn against them."""
    if network not in _before_evidence:
        _before_evidence[network] = run(NetworkInputs(network), InferSettings(), progress).outputs.beliefs
    return _before_evidence[network]


def numbers_before_evidence(network: Network, progress: Progress) -> Mapping[str, NumberBelief]:
    return before_evidence(network, progress).numbers


def _beliefs(query: Query, part: Part, propagator: Propagator, progress: Progress) -> Beliefs:
    beliefs = propagator.beliefs(part.tables, part.findings, progress)
    if math.isinf(beliefs.log_probability):
        conflict = propagation.conflicting_findings(propagator, part.tables, part.findings, progress)
        raise blame(query, [part.variables[index] for index in conflict])
    return beliefs


def _exact(query: Query, found: NetworkBeliefs) -> Result[Inferred]:
    headline = f"{'Exact' if found.exact else 'Approximate'} beliefs {_given(query, found)}."
    return Result(
        headline, warnings=limit_warnings(found.joint_limits), values=found.as_values(), outputs=Inferred(found)
    )


def limit_warnings(joint_limits: tuple[str, ...]) -> tuple[str, ...]:
    if not joint_limits:
        return ()
    return (
        f"The limits on {quoted(joint_limits)} bear on each other, so these beliefs are approximate: as a rule "
        "to within a hundredth of a standard deviation.",
    )


def _with_numbers(query: Query, wanted: set[str], settings: InferSettings, progress: Progress) -> Result[Inferred]:
    def by_state(flat: Floats) -> ByState:
        shares = whole(query).by_state(flat)
        return {name: shares[name] for name in shares if name in wanted and name not in query.mixed.places}

    estimate = None
    try:
        solved = number_inference.solve(query, progress)
        flat = solved.propagator.beliefs(solved.factored.tables, solved.factored.findings, progress).flat
        log_probability = solved.log_probability
        shapes = solved.shapes
        joint_limits = solved.joint_limits
    except OverBudgetError as error:
        reason = str(error)
        if (sampled := number_inference.sample(query, settings.samples, settings.seed, progress)) is None:
            raise _no_case_agrees(settings, reason) from None
        estimate, log_probability, shapes, joint_limits = sampled
        flat = estimate.beliefs.flat
    numbers = number_inference.number_beliefs(query, shapes, progress)
    found = NetworkBeliefs(
        log_probability,
        by_state(flat),
        None if estimate is None else Sampling(by_state(estimate.errors), estimate.effective_samples),
        {name: belief for name, belief in numbers.items() if name in wanted},
        any(isinstance(finding, AtValue) for finding in query.scenario.findings.values()),
        joint_limits,
    )
    return _exact(query, found) if found.sampling is None else _approximate(query, found, settings, reason)


def _piece_by_piece(query: Query, part: Part, progress: Progress) -> Result[Inferred] | None:
    """Observed nodes break loops, and unobserved effects are often dense together but not one at a time.

    None if neither is of help.
    """
    with suppress(OverBudgetError):
        if observed := propagation.observed_in(part.findings):
            beliefs = _beliefs(query, part, Propagator(part.structure, progress, observed), progress)
            return _exact(query, NetworkBeliefs(beliefs.log_probability, part.by_state(beliefs.flat)))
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
    return _exact(query, NetworkBeliefs(beliefs.log_probability, {name: posteriors[name] for name in part.nodes}))


def _sampled(query: Query, part: Part, settings: InferSettings, reason: str, progress: Progress) -> Result[Inferred]:
    estimate = estimate_beliefs(part.structure, part.tables, part.findings, settings.samples, settings.seed, progress)
    if estimate is None:
        raise _no_case_agrees(settings, reason)
    sampling = Sampling(part.by_state(estimate.errors), estimate.effective_samples)
    found = NetworkBeliefs(estimate.beliefs.log_probability, part.by_state(estimate.beliefs.flat), sampling)
    return _approximate(query, found, settings, reason)


def _no_case_agrees(settings: InferSettings, reason: str) -> InputError:
    return InputError(
        f"None of {settings.samples:,} sampled cases agrees with the evidence, so it is impossible or very rare. "
        f"Clear a finding, or draw more samples. {reason}",
        "samples",
    )


def _approximate(query: Query, found: NetworkBeliefs, settings: InferSettings, reason: str) -> Result[Inferred]:
    sampling = found.sampling
    assert sampling is not None
    effective = sampling.effective_samples
    warning = f"These beliefs are approximate. {reason}"
    if effective < _FEW_EFFECTIVE_SAMPLES:
        warning += (
            f" The sample is worth only {counted(round(effective), 'case')} under this evidence, so the true "
            "errors may be much larger than stated. Draw more samples."
        )
    return Result(
        f"Approximate beliefs (standard error up to {100 * sampling.largest_error:.2g} points) {_given(query, found)}.",
        f"From {settings.samples:,} weighted cases, worth {effective:,.0f} plain ones.",
        warnings=(warning, *limit_warnings(found.joint_limits)),
        values=found.as_values(),
        outputs=Inferred(found),
    )


def _given(query: Query, found: NetworkBeliefs) -> str:
    scenario = query.scenario
    counts = ((len(scenario.findings), "finding"), (len(scenario.interventions), "intervention"))
    if not (given := [counted(count, noun) for count, noun in counts if count]):
        return "with no evidence"
    return f"given {listed(given)}" + (f"; {found.evidence_text()}" if scenario.findings else "")


INFER = Analysis("infer", "Beliefs", run, propagation.warm_up)
