"""A network's beliefs as a whole result: with the findings in words, a table and, after a fit, their intervals."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any

from workbench.analyses.analysis import Analysis
from workbench.analyses.decisions.solved import evidence_in_words
from workbench.analyses.explain import intervals
from workbench.analyses.inputs import Input
from workbench.analyses.networks import infer
from workbench.analyses.networks.belief_sentence import belief_sentence
from workbench.analyses.networks.evidence import read_scenario
from workbench.analyses.networks.infer import Inferred, InferSettings, NetworkInputs
from workbench.analyses.networks.query import pose
from workbench.analyses.settings import option
from workbench.analyses.temporal.infer import TimeSettings, over_time
from workbench.analyses.temporal.unroll import with_time
from workbench.engine.networks.exact import propagation
from workbench.engine.progress import Progress
from workbench.models.decisions.nodes import is_diagram
from workbench.models.networks.beliefs import BeliefIntervals, NetworkBeliefs
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.network import Network
from workbench.models.result import Cell, Result, Table
from workbench.models.tables.dataset import Dataset
from workbench.models.temporal.nodes import is_temporal
from workbench.wording import listed

_NO_INTERVALS = "No intervals: they need exact beliefs, and a network that was fitted in a project."
_OF_THE_FIT: dict[str, Any] = {"ge": 0, "shown_if": {"intervals": (True,)}}


@dataclass(frozen=True)
class BeliefInputs(NetworkInputs):
    findings: Annotated[
        Dataset | None, Input("Findings", "For a temporal network: a time column, and a column for each node seen.")
    ] = None


class BeliefSettings(TimeSettings):
    """Intervals need the cases behind each table row, which only a project keeps."""

    intervals: bool = option(False, "90% intervals", "Adds an interval to each fitted belief.")
    pseudo_count: float = option(1.0, "Pseudo-count", "The pseudo-count of the fit.", **_OF_THE_FIT)
    prior_weight: float = option(0.0, "Prior weight", "The cases that the fit's prior was worth a row.", **_OF_THE_FIT)


def run(inputs: BeliefInputs, settings: BeliefSettings, progress: Progress) -> Result[Inferred]:
    if is_temporal(inputs.network) or settings.steps or settings.filter or inputs.findings is not None:
        inputs = replace(inputs, network=with_time(inputs.network, "steps"))
        result = over_time(inputs, inputs.findings, settings, progress)
    else:
        result = with_finding(infer.run(inputs, settings, progress), inputs.network, settings, progress)
    found = None
    if settings.intervals and not (result.outputs.beliefs.exact and intervals.is_fitted(inputs.network)):
        result = replace(result, warnings=(*result.warnings, _NO_INTERVALS))
    elif settings.intervals:
        shared = settings.model_dump(include=set(intervals.IntervalSettings.model_fields))
        found = intervals.run(inputs, intervals.IntervalSettings.parse(shared), progress).outputs
    return written_out(result, inputs.network, settings, found)


def with_finding(
    result: Result[Inferred], network: Network, settings: InferSettings, progress: Progress
) -> Result[Inferred]:
    """An inference's result, led by what it found. How it was found goes to the detail."""
    if not (sentence := belief_sentence(network, settings, result.outputs.beliefs, progress)):
        return result
    return replace(result, headline=sentence, detail=f"{result.headline} {result.detail}".strip())


def written_out(
    result: Result[Inferred], network: Network, settings: BeliefSettings, found: BeliefIntervals | None
) -> Result[Inferred]:
    """`result` is an inference's."""
    given = ""
    if not is_temporal(network):
        scenario = read_scenario(network, settings)
        given = evidence_in_words(network, scenario) if is_diagram(network) else pose(network, scenario).in_words()
    result = replace(
        result,
        detail=" ".join(filter(None, [given, result.detail])),
        tables=_tables(result.outputs.beliefs, found or BeliefIntervals()),
    )
    if found is None:
        return result
    return replace(
        result,
        warnings=(*result.warnings, *intervals.cautions(found)),
        values={**result.values, **found.as_values()},
        outputs=replace(result.outputs, intervals=found),
    )


def _tables(beliefs: NetworkBeliefs, found: BeliefIntervals) -> tuple[Table, ...]:
    tables = (_of_states(beliefs, found), _of_numbers(beliefs, found))
    return tuple(table for table in tables if table.rows)


def _of_numbers(beliefs: NetworkBeliefs, found: BeliefIntervals) -> Table:
    headings = ("Node", "Mean", "Standard deviation", "90% range from", "90% range to", "Mean from", "Mean to")
    rows: list[tuple[Cell, ...]] = []
    for name, belief in beliefs.numbers.items():
        ends: tuple[Cell, ...] = found.means.get(name, (None, None)) if found.means else ()
        rows.append((name, belief.mean, belief.sd, belief.lower_90, belief.upper_90, *ends))
    return Table("Numbers", headings if found.means else headings[:-2], tuple(rows))


def _of_states(beliefs: NetworkBeliefs, found: BeliefIntervals) -> Table:
    headings = ("Standard error",) if beliefs.sampling else ("90% from", "90% to") if found.limits else ()

    def uncertainty(name: str, state: str) -> tuple[Cell, ...]:
        if beliefs.sampling:
            return (beliefs.sampling.standard_errors[name][state],)
        return found.limits.get(name, {}).get(state, (None, None)) if found.limits else ()

    rows = tuple(
        (name, state, probability, *uncertainty(name, state))
        for name, posterior in beliefs.posteriors.items()
        for state, probability in posterior.items()
    )
    return Table("Beliefs", ("Node", "State", "Probability", *headings), rows)


def _stored_findings(items: Mapping[str, object], settings: BeliefSettings) -> list[str]:
    document = items["network"]
    stored = document.scenario.observed_states if isinstance(document, NetworkDocument) else {}
    unused = listed(f"{name}={state}" for name, state in stored.items() if name not in settings.evidence)
    return [f"The findings stored in the file ({unused}) count only if given with --evidence."] if unused else []


BELIEFS = Analysis("infer", "Beliefs", run, propagation.warm_up, remarks=_stored_findings)
