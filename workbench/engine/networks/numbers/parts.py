"""A table's rows in parts, each small enough for the cache and solved by itself: numbers, then states, then numbers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.arrays import Array, Flags, Floats, Integers
from workbench.engine.gaussian.blocks import block_spans, row_costs
from workbench.engine.gaussian.cells import KNOWN, MISSING, Cells, pattern_order
from workbench.engine.gaussian.conditionals import Conditionals
from workbench.engine.networks.learning.batches import elimination_ranks
from workbench.engine.networks.numbers.equations import Equations, Group, distinct_columns
from workbench.engine.networks.numbers.group_rows import Frame, GroupRows
from workbench.engine.networks.numbers.row_factors import RowFactors, Scope
from workbench.engine.networks.structure import Structure
from workbench.engine.progress import Progress

_MOST_CHOICES = 200_000
"""Configurations that one row may leave open for one group."""
_FEW_CHOICES = 16
_CHOICES_WORTH_A_PART = 4_000
"""Rows with the same gaps get a part to themselves, where their groups are smallest, once they leave so many open."""
_MOST_MERGED = 24
"""Groups with the same discrete parents are solved as one up to this many numbers, which spares calls."""


@dataclass(frozen=True, eq=False)
class Table:
    """`codes` (variables, rows) has -1 for a missing state, and `cells` has a column for each number.

    For a fit, a number is left out where nothing is known of it or below it. It is wanted all the same `to_complete`.
    """

    structure: Structure
    frame: Frame
    codes: Integers
    cells: Cells
    to_complete: bool
    progress: Progress

    @cached_property
    def patterns(self) -> Array:
        return self.cells.patterns() if self.cells.columns else np.zeros((0, self.codes.shape[1]), dtype=np.uint8)

    @cached_property
    def rank(self) -> Integers:
        return elimination_ranks(self.structure, self.codes, self.progress)

    def groups(self, rows: Integers) -> Iterator[tuple[Group, Flags]]:
        """Each with the rows, among these, in which it has a part."""
        equations = self.frame.equations
        patterns = self.patterns[:, rows]
        is_said = (patterns != MISSING) | self.to_complete
        numbers = equations.ancestral(np.flatnonzero(is_said.any(axis=1)).tolist())
        unknown = set(np.flatnonzero((patterns != KNOWN).any(axis=1)).tolist())
        for group in _merged(equations, equations.groups(numbers, unknown)):
            yield group, is_said[list(group.members)].any(axis=0)

    def split(self, rows: Integers) -> tuple[list[Integers], Integers, float]:
        """The rows in parts; those that leave too much open for any; and about how many slots there are in all."""
        rows = rows[pattern_order(self.patterns[:, rows])]
        if self._parents:
            rows = rows[np.lexsort(self.codes[self._parents][:, rows])]
        choices = self._choices(rows)
        costly = np.flatnonzero(choices > _FEW_CHOICES)
        sets = [(rows, choices)]
        if len(costly):
            _, pattern = distinct_columns(self.patterns[:, rows[costly]])
            apart = np.flatnonzero(np.bincount(pattern, choices[costly]) > _CHOICES_WORTH_A_PART)
            own = (rows[costly[pattern == each]] for each in apart)
            stays = np.delete(np.arange(len(rows)), costly[np.isin(pattern, apart)])
            sets = [(rows[stays], choices[stays]), *((some, self._choices(some)) for some in own)]
        parts = []
        too_wide = []
        slots = 0.0
        costs = row_costs(self.patterns) + len(self._parents) + self.to_complete * len(self.codes)
        for some, open_choices in sets:
            fits = open_choices <= _MOST_CHOICES
            too_wide.append(some[~fits])
            some = some[fits]
            parts += [some[first:stop] for first, stop in block_spans(costs[some] * open_choices[fits])]
            slots += open_choices[fits].sum()
        return parts, np.sort(np.concatenate(too_wide)), slots

    @cached_property
    def _parents(self) -> list[int]:
        return sorted({parent for parents in self.frame.equations.discrete_parents for parent in parents})

    def _choices(self, rows: Integers) -> Floats:
        """How many configurations each row leaves open in its widest group."""
        most = np.ones(len(rows))
        for group, has_a_part in self.groups(rows) if self._parents else ():
            choices = has_a_part.astype(float)
            for variable in group.scope:
                choices[self.codes[variable][rows] < 0] *= self.structure.sizes[variable]
            np.maximum(most, choices, out=most)
        return most


class Part:
    """`factors` has, beside the numbers' own, a flat one for each of the `wanted` variables where it is missing."""

    def __init__(self, table: Table, rows: Integers, weights: Floats, wanted: Sequence[int] = ()) -> None:
        self.rows = rows
        self.weights = weights
        # A variable with one state is never in doubt.
        has_choice = np.array(table.structure.sizes)[:, None] > 1
        self.codes = table.codes[:, rows]
        known = np.where(has_choice, self.codes, 0)
        cells = table.cells.take(rows)
        self.groups = [
            GroupRows(table.frame, group, cells, known, np.flatnonzero(has_a_part))
            for group, has_a_part in table.groups(rows)
        ]
        self.scopes: dict[Scope, Flags] = {(node,): known[node] < 0 for node in wanted if (known[node] < 0).any()}
        for group in self.groups:
            for scope, is_open in group.open_scopes():
                self.scopes.setdefault(scope, np.zeros(len(rows), dtype=np.bool_))[group.rows[is_open]] = True
        self.factors = None
        if self.scopes:
            self.factors = RowFactors(table.structure, table.rank, self.codes, weights, self.scopes, table.progress)
            for group in self.groups:
                group.join(self.factors, self.scopes)

    def conditioned(self, flat: Floats) -> tuple[list[Conditionals], Floats, Floats]:
        """Under these equations: each group's conditionals, the scaled factors, and the rest of each row's density."""
        found = [Conditionals(group.block, group.gaussians(flat)) for group in self.groups]
        log_likelihoods = np.zeros(len(self.rows))
        logarithms = np.zeros(0 if self.factors is None else self.factors.cells)
        for group, of_group in zip(self.groups, found, strict=True):
            densities = of_group.log_densities
            logarithms[group.cells] += densities[group.open_slots]
            densities[group.open_slots] = 0
            log_likelihoods += np.bincount(group.slot_rows, densities, len(self.rows))
        if self.factors is None:
            return found, logarithms, log_likelihoods
        factors, log_scales = self.factors.scaled(logarithms)
        return found, factors, log_likelihoods + log_scales

    def slot_weights(self, group: GroupRows, masses: Floats) -> Floats:
        """`masses` are the expected counts of the factors' cells."""
        weights = self.weights[group.slot_rows]
        weights[group.open_slots] = masses[group.cells]
        return weights


def _merged(equations: Equations, groups: list[Group]) -> list[Group]:
    together: dict[Scope, list[list[int]]] = {}
    for group in groups:
        sets = together.setdefault(group.scope, [[]])
        if sets[-1] and len(sets[-1]) + len(group.members) > _MOST_MERGED:
            sets.append([])
        sets[-1] += group.members
    return [equations.group(members) for sets in together.values() for members in sets]
