"""One group of numbers in many rows: each row under every configuration that its discrete cells leave open."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.arrays import Array, Flags, Floats, Integers
from workbench.engine.gaussian.blocks import Block, Segments, ranges, starts_of
from workbench.engine.gaussian.cells import Cells, pattern_order
from workbench.engine.gaussian.gaussians import Gaussians, Moments
from workbench.engine.networks.numbers import equation_kernels
from workbench.engine.networks.numbers.equation_kernels import Members, Rows
from workbench.engine.networks.numbers.equations import Equations, Group, distinct_columns
from workbench.engine.networks.numbers.row_factors import RowFactors, Scope


@dataclass(frozen=True, eq=False)
class Frame:
    """The `equations`, with for each number a value near its usual ones and the least variance that it may have."""

    equations: Equations
    origins: Floats
    floors: Floats

    @cached_property
    def first_rows(self) -> Integers:
        """Where each number's rows begin among all the rows, then their number."""
        return starts_of(self._shapes[:, 0])

    @cached_property
    def rows(self) -> Rows:
        widths = np.repeat(self._shapes[:, 1], self._shapes[:, 0])
        return Rows(starts_of(widths), starts_of(widths**2))

    def per_row(self, per_number: Array) -> Array:
        return np.repeat(per_number, self._shapes[:, 0])

    @cached_property
    def _shapes(self) -> Integers:
        shapes = [self.equations.shape(number) for number in range(len(self.equations))]
        return np.array(shapes, dtype=np.int64).reshape(-1, 2)


class GroupRows:
    """`rows` are the places of the block's rows among those given. `numbers` are the block's columns."""

    def __init__(self, frame: Frame, group: Group, cells: Cells, codes: Integers, rows: Integers) -> None:
        equations = frame.equations
        self._frame = frame
        self._scope = group.scope
        self.members = group.members
        self.numbers = equations.involved(group.members)
        cells = cells.select(self.numbers)
        rows = rows[pattern_order(cells.patterns()[:, rows])]
        self._known, set_of_row = distinct_columns(codes[list(group.scope)][:, rows])
        self.rows = rows[np.argsort(set_of_row, kind="stable")]
        self._set_starts = starts_of(np.bincount(set_of_row))

        sizes = np.array([equations.sizes[variable] for variable in group.scope], dtype=np.int64)
        choices = np.where(self._known < 0, sizes[:, None], 1)
        counts = choices.prod(axis=0)
        sets = np.repeat(np.arange(len(counts)), counts)
        self._choice_of_segment = left = ranges(np.zeros(len(counts), dtype=np.int64), counts)
        states = np.maximum(self._known[:, sets], 0)
        for axis in reversed(range(len(sizes))):
            left, state = np.divmod(left, choices[axis, sets])
            states[axis] += state.astype(states.dtype)
        configurations, components = distinct_columns(states)
        self.block = Block.of(cells.take(self.rows), Segments(components, *self._set_starts[[sets, sets + 1]]))

        families = [[self.numbers.index(one) for one in equations.family(member)] for member in group.members]
        used = [frame.first_rows[one] + equations.row_of(one, group.scope, configurations) for one in group.members]
        self._members = Members(
            starts_of(np.array(list(map(len, families)))),
            np.concatenate(families),
            np.column_stack(used),
            frame.origins[self.numbers],
            frame.floors[list(group.members)],
        )
        self.wanted = np.zeros((len(self.numbers), len(self.numbers)), dtype=np.bool_)
        for family in families:
            self.wanted[np.ix_(family, family)] = True
        self.slot_rows = self.rows[self.block.slot_rows()].astype(np.int32)
        self.open_slots = self.cells = np.zeros(0, dtype=np.int32)

    def open_scopes(self) -> Iterator[tuple[Scope, Flags]]:
        """Each set of the group's discrete parents that is missing together, and the block's rows where it is."""
        patterns, pattern_of_set = distinct_columns((self._known < 0).astype(np.int8))
        pattern_of_row = np.repeat(pattern_of_set, np.diff(self._set_starts))
        for place, pattern in enumerate(patterns.T):
            if pattern.any():
                yield tuple(self._scope[axis] for axis in np.flatnonzero(pattern)), pattern_of_row == place

    def join(self, factors: RowFactors, scopes: dict[Scope, Flags]) -> None:
        """Finds the `open_slots`, whose rows leave a choice, and the factors' `cells` that they belong to."""
        firsts = np.full(len(factors.rows), -1)
        for scope, is_open in self.open_scopes():
            rows = self.rows[is_open]
            firsts[rows] = factors.firsts(scope)[np.cumsum(scopes[scope])[rows] - 1]
        self.open_slots = np.flatnonzero(firsts[self.slot_rows] >= 0).astype(np.int32)
        cells = firsts[self.slot_rows] + self._choice_of_segment[self.block.slot_segments()]
        self.cells = cells[self.open_slots].astype(np.int32)

    def gaussians(self, flat: Floats) -> Gaussians:
        components, members = self._members.rows.shape
        centres = np.empty((components, len(self.numbers)))
        roots = np.zeros((components, members, len(self.numbers)))
        log_peaks = np.empty(components)
        equation_kernels.build(self._members, self._frame.rows, flat, centres, roots, log_peaks)
        return Gaussians(centres, roots, log_peaks)

    def add_to(self, family_moments: Floats, moments: Moments) -> None:
        equation_kernels.gather(self._members, self._frame.rows, moments.centres, moments.products, family_moments)
