"""How a node depends on its parents: the kinds that there are, and what each must be able to do."""

from collections.abc import Sequence
from typing import Protocol, TypeAlias

from workbench.arrays import Floats
from workbench.models.decisions.definitions import Decision, Utility
from workbench.models.networks.definitions.linear_gaussian import LinearGaussian
from workbench.models.networks.definitions.noisy_max import NoisyMax
from workbench.models.networks.definitions.ranked import Ranked
from workbench.models.networks.definitions.repeating import Repeating
from workbench.models.networks.definitions.rule import Rule
from workbench.models.networks.definitions.table import Table
from workbench.models.networks.domains import StatePlan
from workbench.models.networks.family import Family, Member
from workbench.models.networks.sheet import Sheet

Definition: TypeAlias = Table | Rule | NoisyMax | Ranked | LinearGaussian | Decision | Utility | Repeating


class Contract(Protocol):
    """A definition is a frozen dataclass. Each `family` is as it stands before the change.

    A change keeps the numbers wherever they still mean something, and may be refused with an InputError.
    """

    def check(self) -> None:
        """Raises ValueError if its own numbers are not valid."""

    def check_family(self, family: Family) -> None:
        """Raises if it does not fit the node and its parents. Every new network asks."""

    def entry_count(self, family: Family) -> int:
        """How many numbers it would need in this family, which may be larger than its own."""

    def with_parent(self, family: Family, added: Member) -> Definition:
        """The new parent comes last, and has no effect at first."""

    def without_parents(self, family: Family, axes: Sequence[int]) -> Definition: ...

    def with_states(self, family: Family, plan: StatePlan) -> Definition: ...

    def with_parent_states(self, family: Family, axis: int, plan: StatePlan) -> Definition: ...

    def sheet(self, family: Family) -> Sheet: ...

    def with_cells(self, cells: Floats) -> Definition:
        """`cells` are those of its sheet, with every row finished."""


def _as_contract(definition: Definition) -> Contract:
    """For mypy, which says here what a new kind lacks."""
    return definition
