"""What a definition is told about its node and that node's parents."""

from typing import NamedTuple, Protocol

from workbench.models.networks.domains import Domain


class Member(Protocol):
    """A node, less its own parents and definition."""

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

    def with_parent(self, added: Member) -> "Family":
        return Family(self.node, (*self.parents, added))

    def with_parent_at(self, axis: int, changed: Member) -> "Family":
        return Family(self.node, (*self.parents[:axis], changed, *self.parents[axis + 1 :]))
