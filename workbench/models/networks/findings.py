"""What can be known of one node in one case."""

import math
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from workbench import limits
from workbench.arrays import Floats
from workbench.checks import Checked, require
from workbench.models.networks.definitions.repeating import Repeating
from workbench.models.networks.domains import Real, StatePlan
from workbench.models.networks.node import Node
from workbench.wording import listed, number


@dataclass(frozen=True)
class InState:
    state: str

    @property
    def text(self) -> str:
        return self.state

    def fits(self, node: Node) -> bool:
        return self.state in node.states_if_any

    def in_words(self, node: Node) -> str:
        return f"{node.label} = {self.state}"

    def following(self, old_states: tuple[str, ...], plan: StatePlan) -> "InState | None":
        """None if the state is gone."""
        return next((InState(new) for new, old in plan if old is not None and old_states[old] == self.state), None)

    def likelihood(self, node: Node) -> Floats:
        likelihood = np.zeros(len(node.states))
        likelihood[node.states.index(self.state)] = 1
        return likelihood


@dataclass(frozen=True)
class Likelihood:
    """How probable what was seen is under each state. A weight of 0 rules its state out."""

    weights: tuple[float, ...]

    @classmethod
    def unless_equal(cls, weights: tuple[float, ...]) -> "Likelihood | None":
        """Equal weights say nothing."""
        return cls(weights) if len(set(weights)) > 1 else None

    def fits(self, node: Node) -> bool:
        return len(self.weights) == len(node.states_if_any)

    def in_words(self, node: Node) -> str:
        if len(set(self.weights) - {0}) > 1:
            return f"{node.label}: likelihood {' : '.join(number(weight, 3) for weight in self.weights)}"
        ruled_out = (state for state, weight in zip(node.states, self.weights, strict=True) if not weight)
        return f"{node.label} ≠ {listed(ruled_out, 4)}"

    def following(self, old_states: tuple[str, ...], plan: StatePlan) -> "Likelihood | None":
        """A new state is as likely as the likeliest."""
        return self.unless_equal(tuple(max(self.weights) if old is None else self.weights[old] for _, old in plan))

    def likelihood(self, node: Node) -> Floats:
        """Only the ratios matter to the beliefs, and a likelihood is never above 1."""
        return np.array(self.weights) / max(1.0, *self.weights)


@dataclass(frozen=True)
class AtValue(Checked):
    """Of a number node, in its own units whatever its scale."""

    value: float

    def check(self) -> None:
        require(math.isfinite(self.value), "a value is not a number")

    @property
    def text(self) -> str:
        return _shown(self.value)

    def fits(self, node: Node) -> bool:
        return isinstance(node.domain, Real) and (self.value > 0 or not node.domain.logarithmic)

    def in_words(self, node: Node) -> str:
        return f"{node.label} = {self.text}"


@dataclass(frozen=True)
class WithinLimits(Checked):
    """Of a number node. One of the two may be infinite."""

    lower: float
    upper: float

    def check(self) -> None:
        require(self.lower < self.upper, "the limits are reversed")

    @property
    def text(self) -> str:
        if math.isinf(self.lower):
            return f"< {_shown(self.upper)}"
        return f"> {_shown(self.lower)}" if math.isinf(self.upper) else f"{_shown(self.lower)} to {_shown(self.upper)}"

    def fits(self, node: Node) -> bool:
        return isinstance(node.domain, Real) and (self.upper > 0 or not node.domain.logarithmic)

    def in_words(self, node: Node) -> str:
        is_range = math.isfinite(self.lower) and math.isfinite(self.upper)
        return f"{node.label} from {self.text}" if is_range else f"{node.label} {self.text}"


@dataclass(frozen=True)
class OverTime(Checked):
    """Of a repeating node: each step at which it was seen, in order, with its state then."""

    seen: tuple[tuple[int, str], ...]

    def check(self) -> None:
        steps = [step for step, _ in self.seen]
        require(bool(steps) and steps == sorted(set(steps)), "the findings over time are out of order")
        require(steps[0] >= 0 and steps[-1] < limits.TIME_STEPS.most, "a finding lies outside the steps")

    def fits(self, node: Node) -> bool:
        return isinstance(node.definition, Repeating) and {state for _, state in self.seen} <= set(node.states)

    def in_words(self, node: Node) -> str:
        return f"{node.label} = {listed((f'{state} at step {step}' for step, state in self.seen), 4)}"

    def following(self, old_states: tuple[str, ...], plan: StatePlan) -> "OverTime | None":
        new_names = {old_states[old]: new for new, old in plan if old is not None}
        seen = tuple((step, new_names[state]) for step, state in self.seen if state in new_names)
        return OverTime(seen) if seen else None


def _shown(value: float) -> str:
    return f"{value:.12g}"


StateFinding: TypeAlias = InState | Likelihood
NumberFinding: TypeAlias = AtValue | WithinLimits
Finding: TypeAlias = StateFinding | NumberFinding | OverTime
Intervention: TypeAlias = InState | AtValue
