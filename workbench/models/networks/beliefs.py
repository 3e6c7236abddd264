"""What a network believes under one scenario, and how far that can be trusted."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

ByState: TypeAlias = Mapping[str, Mapping[str, float]]
"""By node, then by state."""


@dataclass(frozen=True, eq=False)
class Sampling:
    """The precision of beliefs that were estimated from drawn cases."""

    standard_errors: ByState
    effective_samples: float

    @cached_property
    def largest_error(self) -> float:
        return max(max(of_node.values()) for of_node in self.standard_errors.values())


@dataclass(frozen=True, eq=False)
class NetworkBeliefs:
    """`log_probability` is that of the findings. Without `sampling` the beliefs are exact."""

    log_probability: float = 0.0
    posteriors: ByState = field(default_factory=dict)
    sampling: Sampling | None = None

    @property
    def exact(self) -> bool:
        return self.sampling is None

    def as_values(self) -> dict[str, Any]:
        """The command's JSON keys."""
        values = {"log_probability": self.log_probability, "exact": self.exact, "posteriors": self.posteriors}
        if self.sampling is not None:
            values["standard_errors"] = self.sampling.standard_errors
            values["largest_error"] = self.sampling.largest_error
            values["effective_samples"] = self.sampling.effective_samples
        return values


@dataclass(frozen=True, eq=False)
class BeliefIntervals:
    """90% `limits` by node, then by state. The nodes `on_prior` rest on few cases; the `unfounded` have no limits."""

    limits: Mapping[str, Mapping[str, tuple[float, float]]] = field(default_factory=dict)
    on_prior: tuple[str, ...] = ()
    unfounded: tuple[str, ...] = ()

    def as_values(self) -> dict[str, Any]:
        """The command's JSON keys."""
        return {"intervals": self.limits, "on_prior": list(self.on_prior), "no_interval": list(self.unfounded)}
