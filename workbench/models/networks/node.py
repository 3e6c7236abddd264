"""A node of a network: its values, its parents, and how it depends on them."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from workbench import limits
from workbench.arrays import Floats, Integers
from workbench.errors import InputError
from workbench.models.matching import match_names
from workbench.models.networks.definition import Definition
from workbench.models.networks.definitions.table import Table
from workbench.models.networks.diagnostic_parts import DiagnosticPart, Fault
from workbench.models.networks.domains import Domain, Intervals, Payoff, Real, States
from workbench.wording import quoted

Item = TypeVar("Item", bound=Hashable)


@dataclass(frozen=True, slots=True)
class Parent:
    """`lag` counts the steps back in time; 0 is the node's own step."""

    name: str
    lag: int = 0

    def __post_init__(self) -> None:
        if self.lag < 0:
            raise ValueError("a parent lies in a later step than its child")


@dataclass(frozen=True, eq=False)
class Node:
    """Fits leave the definition of a `locked` node alone."""

    name: str
    domain: Domain
    parents: tuple[Parent, ...]
    definition: Definition
    locked: bool = False
    title: str = ""
    description: str = ""
    diagnostic: DiagnosticPart | None = None

    @classmethod
    def uniform(cls, name: str, states: Sequence[str], intervals: Intervals | None = None) -> "Node":
        return cls(name, States(tuple(states), intervals), (), Table.uniform(max(1, len(states))))

    def __post_init__(self) -> None:
        if not self.name.strip():
            raise InputError("A node needs a name.")
        if isinstance(self.domain, States):
            self._check_states(self.domain.names)
        if len(self.parents) > 1 and len(set(self.parents)) < len(self.parents):
            twice = quoted(parent.name for parent in repeated(self.parents))
            raise InputError(f"“{self.name}” has the parent {twice} twice. Rename or remove one.")

    def _check_states(self, states: Sequence[str]) -> None:
        if not states or not all(map(str.strip, states)):
            raise InputError(f"“{self.name}” needs at least one state, and each state needs a name.")
        limits.NODE_STATES.check(len(states), f"“{self.name}”", "Merge some of its states.")
        if len(set(states)) < len(states):
            raise InputError(f"“{self.name}” has the state {quoted(repeated(states))} twice. Rename or remove one.")

    @property
    def label(self) -> str:
        return self.title or self.name

    @property
    def parent_names(self) -> tuple[str, ...]:
        """One for each axis, whatever its lag."""
        return tuple([parent.name for parent in self.parents])

    @property
    def is_number(self) -> bool:
        return isinstance(self.domain, Real)

    @property
    def scale(self) -> Real:
        """Refuses a node of states."""
        if isinstance(self.domain, Real):
            return self.domain
        raise InputError(f"“{self.name}” has states, and this needs a number node.")

    @property
    def states(self) -> tuple[str, ...]:
        """Refuses a node of numbers, so that code written for states can never take one for something else."""
        if isinstance(self.domain, States):
            return self.domain.names
        if isinstance(self.domain, Payoff):
            raise InputError(f"“{self.name}” is a utility, and this needs a node with states. Choose another node.")
        raise InputError(f"“{self.name}” holds numbers, and this needs a node with states. Cut it into ranges.")

    @property
    def states_if_any(self) -> tuple[str, ...]:
        """For lists and menus, in which a node of numbers simply has nothing to offer."""
        return self.domain.names if isinstance(self.domain, States) else ()

    @property
    def faulty_states(self) -> tuple[str, ...]:
        marked = self.diagnostic.states if isinstance(self.diagnostic, Fault) else ()
        return tuple(state for index, state in enumerate(self.states_if_any) if index in marked)

    @property
    def intervals(self) -> Intervals | None:
        return self.domain.intervals if isinstance(self.domain, States) else None

    def states_of_numbers(self, numbers: Floats) -> Integers:
        """-1 for NaN, and for a number that no interval holds."""
        codes = np.full(len(numbers), -1, dtype=np.int16)
        for index, (low, high) in enumerate(self.intervals or ()):
            codes[(low <= numbers) & (numbers < high)] = index
        return codes

    def state_index(self, state: str) -> int:
        """Forgives case and spaces, and takes a number for the interval that holds it."""
        states = self.states
        if state in states:
            return states.index(state)
        found = match_names([state], states).get(state)
        if found is None and self.intervals is not None:
            with suppress(ValueError):
                (index,) = self.states_of_numbers(np.array([float(state)]))
                found = states[index] if index >= 0 else None
        if found is None:
            raise InputError(f"“{self.name}” has no state “{state}”. Its states are {quoted(states, 12)}.")
        return states.index(found)


def same_step(names: Iterable[str]) -> tuple[Parent, ...]:
    """These nodes as parents without a lag."""
    return tuple(map(Parent, names))


def repeated(items: Iterable[Item]) -> list[Item]:
    return [item for item, count in Counter(items).items() if count > 1]
