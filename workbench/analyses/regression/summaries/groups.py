"""A number column's summaries, group by group."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.analyses.regression.summaries.sample import Sample
from workbench.engine.regression.summaries.group import GroupSummary
from workbench.wording import number


@dataclass(frozen=True, eq=False)
class Groups:
    name: str
    sample: Sample
    summaries: dict[str, GroupSummary]
    are_lifetimes: bool
    horizon: float | None
    confidence: float

    @cached_property
    def censored(self) -> int:
        return sum(summary.censored for summary in self.summaries.values())

    @cached_property
    def extent(self) -> tuple[float, float]:
        """The least and greatest of the values and limits."""
        curves = [summary.curve for summary in self.summaries.values()]
        return float(min(curve.x[0] for curve in curves)), float(max(curve.x[-1] for curve in curves))

    @property
    def level(self) -> str:
        return f"{100 * self.confidence:g}%"


def quantile_cells(summary: GroupSummary, share: float) -> list[float | str]:
    """The estimate and its two ends. One that lies beyond all of the group's values and limits says so."""
    beyond = {-np.inf: f"<{number(summary.curve.x[0])}", np.inf: f">{number(summary.curve.x[-1])}"}
    return [beyond.get(value, value) for value in summary.quantile(share)]
