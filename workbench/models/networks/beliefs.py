"""What a network believes under one scenario, and how far that can be trusted."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

from workbench.wording import from_logarithm, number

ByState: TypeAlias = Mapping[str, Mapping[str, float]]
"""By node, then by state."""


@dataclass(frozen=True, eq=False)
class Sampling:
    """The precision of beliefs that were estimated from drawn cases."""

    standard_errors: ByState
    effective_samples: float

    @cached_property
    def largest_error(self) -> float:
        return max((max(of_node.values()) for of_node in self.standard_errors.values()), default=0.0)


@dataclass(frozen=True, eq=False)
class NumberBelief:
    """In the node's own units. For drawing, `shares` are the probabilities of equal steps across the `span`, which is
    on the node's scale; a number that is certain has none."""

    mean: float
    sd: float
    lower_90: float
    upper_90: float
    span: tuple[float, float]
    shares: tuple[float, ...] = ()

    def as_values(self) -> dict[str, float]:
        return {"mean": self.mean, "sd": self.sd, "lower_90": self.lower_90, "upper_90": self.upper_90}

    def shown(self, value: float) -> str:
        """To about a hundredth of the belief's width."""
        width = min(self.upper_90 - self.lower_90, 3 * self.sd)
        if not (0 < width < math.inf and 1e-4 <= max(width, abs(value)) < 1e9):
            return number(value, 4 if width else 8)
        decimals = min(10, max(0, math.ceil(-math.log10(width / 40))))
        # A skewed number's low end can lie far below its width.
        is_lost = 0 < self.lower_90 == value < 10.0**-decimals
        return number(value, 2) if is_lost else f"{round(value, decimals) + 0.0:,.{decimals}f}"


@dataclass(frozen=True, eq=False)
class Prospects:
    """What to expect of a diagram's best strategy: in `total`, of each open decision's `options`, and of `utilities`.

    A decision whose best option varies `depends_on` the nodes with these labels.
    """

    total: float = math.nan
    options: ByState = field(default_factory=dict)
    depends_on: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    utilities: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class NetworkBeliefs:
    """`log_probability` is that of the findings; with `is_density`, some are values and it is a log density.

    The beliefs are exact unless there is `sampling`, or `joint_limits` names numbers whose limits bear on each other.
    """

    log_probability: float = 0.0
    posteriors: ByState = field(default_factory=dict)
    sampling: Sampling | None = None
    numbers: Mapping[str, NumberBelief] = field(default_factory=dict)
    is_density: bool = False
    joint_limits: tuple[str, ...] = ()
    prospects: Prospects = field(default_factory=Prospects)

    @property
    def exact(self) -> bool:
        return self.sampling is None and not self.joint_limits

    def evidence_text(self) -> str:
        """Such as `P(evidence) = 0.05`. A density depends on the units, and is no probability."""
        subject = "density of the evidence" if self.is_density else "P(evidence)"
        return f"{subject} {'=' if self.exact else '≈'} {from_logarithm(self.log_probability)}"

    def as_values(self) -> dict[str, Any]:
        """The command's JSON keys."""
        values = {"log_probability": self.log_probability, "exact": self.exact, "posteriors": self.posteriors}
        values["numbers"] = {name: belief.as_values() for name, belief in self.numbers.items()}
        if self.prospects.utilities:
            values["utilities"] = self.prospects.utilities
        if self.sampling is not None:
            values["standard_errors"] = self.sampling.standard_errors
            values["largest_error"] = self.sampling.largest_error
            values["effective_samples"] = self.sampling.effective_samples
        return values


@dataclass(frozen=True, eq=False)
class BeliefIntervals:
    """90% `limits` by node, then by state. The nodes `on_prior` rest on few cases; the `unfounded` have no limits.

    `means` has the limits of each number node's mean.
    """

    limits: Mapping[str, Mapping[str, tuple[float, float]]] = field(default_factory=dict)
    on_prior: tuple[str, ...] = ()
    unfounded: tuple[str, ...] = ()
    means: Mapping[str, tuple[float, float]] = field(default_factory=dict)

    def as_values(self) -> dict[str, Any]:
        """The command's JSON keys."""
        values = {"intervals": self.limits, "on_prior": list(self.on_prior), "no_interval": list(self.unfounded)}
        return {**values, "mean_intervals": self.means} if self.means else values
