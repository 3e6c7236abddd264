"""A 90% interval for every belief of a fitted network, from the cases behind its tables."""

from workbench.analyses.analysis import Analysis
from workbench.analyses.explain.case import Case
from workbench.analyses.explain.variation import FEWEST_DRAWS, OldPrior, variation_of
from workbench.analyses.networks.evidence import EvidenceSettings
from workbench.analyses.networks.infer import NetworkInputs
from workbench.analyses.networks.number_inference import solve
from workbench.analyses.networks.query import pose
from workbench.analyses.settings import option, seed_option
from workbench.arrays import Flags, Floats
from workbench.engine.networks.exact import propagation
from workbench.engine.networks.explain.belief_intervals import belief_intervals
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.networks.beliefs import BeliefIntervals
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
    return any(isinstance(rows, ProbabilityRows) and rows.cases is not None for rows in definitions)


def run(inputs: NetworkInputs, settings: IntervalSettings, progress: Progress) -> Result[BeliefIntervals]:
    network = inputs.network
    if not is_fitted(network):
        raise InputError(f"“{network.name}” has no record of the cases behind its tables. Fit it to data first.")
    case = Case(network, settings, progress)
    mixed = case.query.mixed
    nodes = mixed.discrete.nodes
    count = sum(len(node.states) for node in nodes)

    def beliefs_under(parameters: Floats) -> Floats:
        query = pose(network, case.scenario, parameters) if case.scenario.interventions or mixed.numbers else None
        tables = parameters if query is None else query.tables
        if query is not None and mixed.numbers:
            tables = solve(query, progress).factored.tables
        return case.propagator.beliefs(tables, case.findings, progress).flat[:count].copy()

    prior = OldPrior(settings.pseudo_count, settings.prior_weight)
    variation = variation_of(network, prior, settings.draws, settings.seed, progress)
    found = belief_intervals(mixed.parameters, variation, beliefs_under, progress)

    def marked(flags: Flags) -> tuple[str, ...]:
        marks = iter(flags.tolist())
        return tuple(node.name for node in nodes if sum(next(marks) for _ in node.states))

    limits = iter(zip(found.low.tolist(), found.high.tolist(), strict=True))
    intervals = {node.name: {state: next(limits) for state in node.states} for node in nodes}
    on_prior = marked(found.on_prior)
    unfounded = marked(found.unfounded)
    for name in (*unfounded, *mixed.places):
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


INTERVALS = Analysis("intervals", "Intervals on beliefs", run, propagation.warm_up)
