"""What a definition is told about its node and that node's parents."""

from typing import NamedTuple, Protocol

from workbench.models.networks.domains import Domain, Real


class Link(Protocol):
    @property
    def lag(self) -> int: ...


class Member(Protocol):
    """A node, less its definition."""

    @property
    def parents(self) -> tuple[Link, ...]: ...

    @property
    def name(self) -> str: ...

    @property
    def label(self) -> str: ...

    @property
    def domain(self) -> Domain: ...

    @property
    def states(self) -> tuple[str, ...]:
        """Refuses a node of numbers, by name."""


class Family(NamedTuple):
    """A parent's place in `parents` is its axis."""

    node: Member
    parents: tuple[Member, ...]

    @property
    def size(self) -> int:
        return len(self.node.states)

    @property
    def parent_sizes(self) -> list[int]:
        return [len(parent.states) for parent in self.parents]

    @property
    def discrete_parents(self) -> list[Member]:
        return [parent for parent in self.parents if not isinstance(parent.domain, Real)]

    @property
    def numeric_parents(self) -> list[Member]:
        return [parent for parent in self.parents if isinstance(parent.domain, Real)]

    def place_among_its_like(self, axis: int) -> int:
        """Of that parent, among the discrete or among the numeric ones."""
        is_number = isinstance(self.parents[axis].domain, Real)
        return sum(isinstance(parent.domain, Real) == is_number for parent in self.parents[:axis])

    def with_parent(self, added: Member) -> "Family":
        return Family(self.node, (*self.parents, added))

    def with_parent_at(self, axis: int, changed: Member) -> "Family":
        return Family(self.node, (*self.parents[:axis], changed, *self.parents[axis + 1 :]))
