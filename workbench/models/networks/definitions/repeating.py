"""A node that has a value at every step: a table for each of the first steps, and one for all the rest."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from workbench.arrays import Floats
from workbench.checks import Checked, require
from workbench.models.networks.definitions.probability_rows import SumsToOne
from workbench.models.networks.definitions.table import Table
from workbench.models.networks.domains import StatePlan
from workbench.models.networks.family import Family, Member
from workbench.models.networks.sheet import Combinations, Sheet, Stacked

_RULE = SumsToOne()


@dataclass(frozen=True, eq=False)
class Stage:
    """`axes` are the places, among the node's parents, of those that this table runs over."""

    axes: tuple[int, ...]
    table: Table

    def family(self, whole: Family) -> Family:
        return Family(whole.node, tuple([whole.parents[axis] for axis in self.axes]))


@dataclass(frozen=True, eq=False)
class Repeating(Checked):
    """Stage k serves step k, and the last one every step from there on."""

    stages: tuple[Stage, ...]

    def check(self) -> None:
        require(bool(self.stages), "a repeating node has no table")

    def check_family(self, family: Family) -> None:
        lags = [parent.lag for parent in family.node.parents]
        used = {axis for stage in self.stages for axis in stage.axes}
        require(used == set(range(len(lags))), "the tables of a repeating node do not fit its parents")
        for step, stage in enumerate(self.stages):
            require(list(stage.axes) == sorted(set(stage.axes)), "a table has its parents out of order")
            require(all(lags[axis] <= step for axis in stage.axes), "a table looks back past the first step")
            stage.table.check_family(stage.family(family))

    def at(self, step: int) -> Stage:
        return self.stages[min(step, len(self.stages) - 1)]

    def entry_count(self, family: Family) -> int:
        return math.prod(family.parent_sizes) * family.size

    def with_parent(self, family: Family, added: Member, lag: int = 0) -> "Repeating":
        """The steps that have no such past keep the tables that they had."""
        stages = [self.at(step) for step in range(max(len(self.stages), lag + 1))]
        stages[lag:] = [
            Stage((*stage.axes, len(family.parents)), stage.table.with_parent(stage.family(family), added))
            for stage in stages[lag:]
        ]
        return Repeating(tuple(stages))

    def without_parents(self, family: Family, axes: Sequence[int]) -> "Repeating":
        """A last table that no longer differs in its parents from the one before takes that one's place."""
        kept = [axis for axis in range(len(family.parents)) if axis not in axes]
        stages = []
        for stage in self.stages:
            gone = [place for place, axis in enumerate(stage.axes) if axis in axes]
            table = stage.table.without_parents(stage.family(family), gone) if gone else stage.table
            stages.append(Stage(tuple(kept.index(axis) for axis in stage.axes if axis in kept), table))
        while len(stages) > 1 and set(stages[-1].axes) == set(stages[-2].axes):
            del stages[-2]
        return Repeating(tuple(stages))

    def with_states(self, family: Family, plan: StatePlan) -> "Repeating":
        return self._changed(lambda stage: stage.table.with_states(stage.family(family), plan))

    def with_parent_states(self, family: Family, axis: int, plan: StatePlan) -> "Repeating":
        def followed(stage: Stage) -> Table:
            if axis not in stage.axes:
                return stage.table
            return stage.table.with_parent_states(stage.family(family), stage.axes.index(axis), plan)

        return self._changed(followed)

    def sheet(self, family: Family) -> Sheet:
        """The tables one under the other."""
        lags = (parent.lag for parent in family.node.parents)
        headings = [lagged_label(parent.label, lag) for parent, lag in zip(family.parents, lags, strict=True)]
        blocks = []
        for step, stage in enumerate(self.stages):
            states = [parent.states if axis in stage.axes else ("",) for axis, parent in enumerate(family.parents)]
            blocks.append(Combinations(("Step", *headings), ((self.steps_of(step),), *states)))
        given = f" | {', '.join(headings)}" if headings else ""
        return Sheet(
            f"P({family.node.label}{given})",
            Stacked(tuple(blocks)),
            family.node.states,
            np.vstack([stage.table.rows for stage in self.stages]),
            _RULE,
            True,
            self._by_row(lambda table: table.cases),
            self._by_row(lambda table: table.cases if table.seen is None else table.seen),
        )

    def steps_of(self, stage: int) -> str:
        """In words, those that it serves."""
        if stage < len(self.stages) - 1:
            return str(stage)
        return f"{stage} and later" if stage else "every"

    def with_cells(self, cells: Floats) -> "Repeating":
        ends = list(accumulate(len(stage.table.rows) for stage in self.stages))
        blocks = iter(np.split(cells, ends[:-1]))
        return self._changed(lambda stage: stage.table.with_cells(next(blocks)))

    def _changed(self, change: Callable[[Stage], Table]) -> "Repeating":
        return Repeating(tuple([replace(stage, table=change(stage)) for stage in self.stages]))

    def _by_row(self, counts_of: Callable[[Table], Floats | None]) -> Floats | None:
        counts = [(counts_of(stage.table), len(stage.table.rows)) for stage in self.stages]
        if all(found is None for found, _ in counts):
            return None
        return np.concatenate([np.full(rows, np.nan) if found is None else found.ravel() for found, rows in counts])


def lagged_label(label: str, lag: int) -> str:
    return f"{label} (t−{lag})" if lag else label
