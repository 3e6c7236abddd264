"""The part that a node plays in a diagnosis."""

import math
from dataclasses import dataclass
from typing import TypeAlias

from workbench.errors import InputError
from workbench.models.networks.domains import StatePlan


@dataclass(frozen=True)
class Fault:
    """Something that may be wrong. `states` are the indexes of the states in which it is."""

    states: tuple[int, ...]

    def following(self, plan: StatePlan) -> "Fault | None":
        states = tuple(index for index, (_, old) in enumerate(plan) if old in self.states)
        return Fault(states) if states else None


@dataclass(frozen=True)
class Observable:
    """A test, a symptom or a question. Only the ratios between costs matter."""

    cost: float = 1.0

    def __post_init__(self) -> None:
        if not 0 <= self.cost < math.inf:
            raise InputError(f"A test cannot cost {self.cost:g}. Enter 0 or more.", "cost")

    def following(self, plan: StatePlan) -> "Observable":
        return self


DiagnosticPart: TypeAlias = Fault | Observable
