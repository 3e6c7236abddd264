"""A temporal network by index, and the layout of all its tables in one flat array."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Literal, NamedTuple

from workbench.engine.networks.structure import Structure

Timing = Literal["constant", "repeating", "final"]
"""One value that the steps may depend on, a value at each step, or one value that depends on the last step."""


class Lagged(NamedTuple):
    node: int
    lag: int


@dataclass(frozen=True)
class Template:
    """`stages[node][step]` are the parents of the node's table at that step. Its last table serves from there on."""

    sizes: tuple[int, ...]
    timings: tuple[Timing, ...]
    stages: tuple[tuple[tuple[Lagged, ...], ...], ...]

    @cached_property
    def first_tables(self) -> list[int]:
        """The number of each node's first table, then the number of tables."""
        return list(accumulate(map(len, self.stages), initial=0))

    @cached_property
    def owners(self) -> list[int]:
        """The node of each table."""
        return [node for node, stages in enumerate(self.stages) for _ in stages]

    def stage_at(self, node: int, step: int) -> int:
        return min(step, len(self.stages[node]) - 1)

    def table_at(self, node: int, step: int) -> int:
        return self.first_tables[node] + self.stage_at(node, step)

    @cached_property
    def tables(self) -> Structure:
        """A variable for each table, under the tables that its parents have when it first serves."""
        parents = tuple(
            tuple([self.table_at(parent.node, step - parent.lag) for parent in stage])
            for stages in self.stages
            for step, stage in enumerate(stages)
        )
        return Structure(tuple([self.sizes[node] for node in self.owners]), parents)

    @cached_property
    def state_offsets(self) -> list[int]:
        return list(accumulate(self.sizes, initial=0))

    @cached_property
    def settled_step(self) -> int:
        """From here on, all steps are alike."""
        return max(2, *map(len, self.stages)) - 1

    @cached_property
    def interface(self) -> tuple[Lagged, ...]:
        """What a step must hand on, each with its age at that step. Given these, the past tells nothing more."""
        carried: set[Lagged] = set()
        for stages, timing in zip(self.stages, self.timings, strict=True):
            for stage in () if timing == "constant" else stages[1:] or stages:
                for node, lag in stage:
                    if self.timings[node] == "constant":
                        carried.add(Lagged(node, 0))
                    elif self.timings[node] == "repeating":
                        carried.update(Lagged(node, age) for age in range(lag + (timing == "final")))
        return tuple(sorted(carried))
