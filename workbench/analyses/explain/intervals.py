"""A 90% interval for every belief of a fitted network, from the cases behind its tables."""

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.explain.case import Case
from workbench.analyses.explain.variation import FEWEST_DRAWS, OldPrior, variation_of
from workbench.analyses.networks.evidence import EvidenceSettings
from workbench.analyses.networks.infer import NetworkInputs
from workbench.analyses.networks.number_inference import moments_of, solve
from workbench.analyses.networks.query import pose
from workbench.analyses.settings import option, seed_option
from workbench.arrays import Flags, Floats
from workbench.engine.networks.exact import propagation
from workbench.engine.networks.explain.belief_intervals import belief_intervals
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.networks.beliefs import BeliefIntervals
from workbench.models.networks.definitions.linear_gaussian import LinearGaussian
from workbench.models.networks.definitions.probability_rows import ProbabilityRows
from workbench.models.networks.network import Network
from workbench.models.result import Result, Table
from workbench.wording import quoted

WHY_NO_INTERVAL = (
    "Tables that fit the data equally well give other beliefs. Observe a hidden node or more of its effects, or lock "
    "a table that you know. If the network or its data has changed since the fit, fit it again."
)


class IntervalSettings(EvidenceSettings):
    pseudo_count: float = option(1.0, "Pseudo-count", "The pseudo-count of the fit.", ge=0)
    prior_weight: float = option(0.0, "Prior weight", "The cases that the fit's prior tables were worth a row.", ge=0)
    draws: int = option(400, "Draws", "The most networks that are drawn.", ge=FEWEST_DRAWS)
    seed: int = seed_option()


def is_fitted(network: Network) -> bool:
    definitions = (node.definition for node in network.nodes)
    return any(isinstance(rows, ProbabilityRows | LinearGaussian) and rows.cases is not None for rows in definitions)


def run(inputs: NetworkInputs, settings: IntervalSettings, progress: Progress) -> Result[BeliefIntervals]:
    network = inputs.network
    if not is_fitted(network):
        raise InputError(f"“{network.name}” has no record of the cases behind its tables. Fit it to data first.")
    case = Case(network, settings, progress)
    mixed = case.query.mixed
    nodes = mixed.discrete.nodes
    count = sum(len(node.states) for node in nodes)

    numbers = [node for node in network.nodes if node.name in case.shapes]
    # A mean is followed in its belief's standard deviations, so that one measure of a wide interval serves all.
    units = np.array([moments_of(case.shapes[node.name], node.scale)[1] or 1.0 for node in numbers])

    def beliefs_under(parameters: Floats) -> Floats:
        if not mixed.numbers:
            tables = pose(network, case.scenario, parameters).tables if case.scenario.interventions else parameters
            return case.propagator.beliefs(tables, case.findings, progress).flat[:count].copy()
        solved = solve(pose(network, case.scenario, parameters), progress)
        chances = solved.propagator.beliefs(solved.factored.tables, solved.factored.findings, progress).flat[:count]
        return np.append(chances, [moments_of(solved.shapes[node.name], node.scale)[0] for node in numbers] / units)

    prior = OldPrior(settings.pseudo_count, settings.prior_weight)
    variation = variation_of(network, prior, settings.draws, settings.seed, progress)
    found = belief_intervals(mixed.parameters, variation, beliefs_under, progress)

    def marked(flags: Flags) -> tuple[str, ...]:
        marks = iter(flags.tolist())
        of_states = [
            node.name for node in nodes if sum(next(marks) for _ in node.states) and node.name not in mixed.places
        ]
        return (*of_states, *(node.name for node in numbers if next(marks)))

    limits = iter(zip(found.low.tolist(), found.high.tolist(), strict=True))
    intervals = {node.name: {state: next(limits) for state in node.states} for node in nodes}
    on_prior = marked(found.on_prior)
    unfounded = marked(found.unfounded)
    means = {
        node.name: (low * unit, high * unit)
        for node, unit, (low, high) in zip(numbers, units.tolist(), limits, strict=True)
    }
    for name in (*unfounded, *mixed.places):
        intervals.pop(name, None)
    means = {name: ends for name, ends in means.items() if name not in unfounded}
    answer = BeliefIntervals(intervals, on_prior, unfounded, means)
    rows = tuple((name, state, *ends) for name, by_state in intervals.items() for state, ends in by_state.items())
    of_states = Table("90% intervals", ("Node", "State", "From", "To"), rows, {"From": "percent", "To": "percent"})
    of_means = Table(
        "90% intervals of the means",
        ("Node", "From", "To"),
        tuple((name, low, high) for name, (low, high) in means.items()),
    )
    return Result(
        f"The beliefs in {quoted(on_prior)} rest mostly on the prior." if on_prior else "The beliefs rest on the data.",
        tables=(of_states, of_means) if means else (of_states,),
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


INTERVALS = Analysis("intervals", "Intervals on beliefs", run, propagation.warm_up)
