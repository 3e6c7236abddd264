"""A network's beliefs as a whole result: with the findings in words, a table and, after a fit, their intervals."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from workbench.analyses.analysis import Analysis
from workbench.analyses.explain import intervals
from workbench.analyses.networks import infer
from workbench.analyses.networks.evidence import pose
from workbench.analyses.networks.infer import InferSettings, NetworkInputs
from workbench.analyses.settings import option
from workbench.engine.networks.exact import propagation
from workbench.engine.progress import Progress
from workbench.models.networks.network import Network
from workbench.models.result import Cell, Result, Table

_NO_INTERVALS = "No intervals: they need exact beliefs, and a network that was fitted in a project."
_OF_THE_FIT: dict[str, Any] = {"ge": 0, "shown_if": {"intervals": (True,)}}


class BeliefSettings(InferSettings):
    """Intervals need the cases behind each table row, which only a project keeps."""

    intervals: bool = option(False, "90% intervals", "Adds an interval to each fitted belief.")
    pseudo_count: float = option(1.0, "Pseudo-count", "The pseudo-count of the fit.", **_OF_THE_FIT)
    prior_weight: float = option(0.0, "Prior weight", "The cases that the fit's prior was worth a row.", **_OF_THE_FIT)


def run(inputs: NetworkInputs, settings: BeliefSettings, progress: Progress) -> Result:
    result, found = infer.run(inputs, settings, progress), {}
    if settings.intervals and not (result.values["exact"] and intervals.is_fitted(inputs.network)):
        result = replace(result, warnings=(*result.warnings, _NO_INTERVALS))
    elif settings.intervals:
        shared = settings.model_dump(include=set(intervals.IntervalSettings.model_fields))
        found = dict(intervals.run(inputs, intervals.IntervalSettings.parse(shared), progress).values)
    return written_out(result, inputs.network, settings, found)


def written_out(result: Result, network: Network, settings: BeliefSettings, found: Mapping[str, Any]) -> Result:
    """`result` is an inference's, and `found` holds the values of its intervals, or nothing."""
    return replace(
        result,
        detail=" ".join(filter(None, [pose(network, settings).in_words(), result.detail])),
        tables=(_table(result.values, found.get("intervals")),),
        warnings=(*result.warnings, *intervals.cautions(found)),
        values={**result.values, **found},
        outputs={},
    )


def _table(values: Mapping[str, Any], ranges: Mapping[str, Any] | None) -> Table:
    errors = values.get("standard_errors")
    headings = ("Standard error",) if errors else ("90% from", "90% to") if ranges else ()

    def uncertainty(name: str, state: str) -> tuple[Cell, ...]:
        if errors:
            return (errors[name][state],)
        return ranges.get(name, {}).get(state, (None, None)) if ranges else ()

    rows = tuple(
        (name, state, probability, *uncertainty(name, state))
        for name, posterior in values["posteriors"].items()
        for state, probability in posterior.items()
    )
    return Table("Beliefs", ("Node", "State", "Probability", *headings), rows)


BELIEFS = Analysis("infer", BeliefSettings, run, propagation.warm_up)
