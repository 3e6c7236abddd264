"""The number nodes of a network by index, and the layout of all their equations in one flat array."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.arrays import Array, Floats, Integers


@dataclass(frozen=True)
class Group:
    """Numbers whose equations are tied by unknown ones, parents first. `scope` holds their discrete parents."""

    members: tuple[int, ...]
    scope: tuple[int, ...]


@dataclass(frozen=True)
class Equations:
    """Numbers are counted parents first. `discrete_parents` are variables of a `Structure` with these `sizes`.

    A number has a row for each configuration of its discrete parents, the last running fastest. A row holds the
    intercept, a slope for each of its `numeric_parents`, and the variance.
    """

    sizes: tuple[int, ...]
    discrete_parents: tuple[tuple[int, ...], ...]
    numeric_parents: tuple[tuple[int, ...], ...]

    def __len__(self) -> int:
        return len(self.numeric_parents)

    def configurations(self, variables: Iterable[int]) -> int:
        return math.prod(self.sizes[variable] for variable in variables)

    def shape(self, number: int) -> tuple[int, int]:
        return self.configurations(self.discrete_parents[number]), len(self.numeric_parents[number]) + 2

    @cached_property
    def offsets(self) -> Integers:
        """Where each number's rows start in the flat array, then the array's length."""
        return np.cumsum([0, *(math.prod(self.shape(number)) for number in range(len(self)))])

    def rows(self, flat: Array, number: int) -> Array:
        """A view of one number's part of a flat array."""
        return flat[self.offsets[number] : self.offsets[number + 1]].reshape(self.shape(number))

    def row_of(self, number: int, scope: Sequence[int], states: Integers) -> Integers:
        """The row that each case uses. `states` has a line for each variable of `scope`, and a column for each case."""
        rows = np.zeros(states.shape[1], dtype=np.int64)
        for parent in self.discrete_parents[number]:
            rows = rows * self.sizes[parent] + states[scope.index(parent)]
        return rows

    def family(self, number: int) -> tuple[int, ...]:
        return (*self.numeric_parents[number], number)

    def involved(self, numbers: Iterable[int]) -> list[int]:
        """These numbers and their numeric parents, in order."""
        return sorted({member for number in numbers for member in self.family(number)})

    def ancestral(self, numbers: Iterable[int]) -> list[int]:
        """These numbers and all the numbers above them, in order."""
        found = set(numbers)
        for number in reversed(range(len(self))):
            if number in found:
                found.update(self.numeric_parents[number])
        return sorted(found)

    def group(self, members: Iterable[int]) -> Group:
        members = tuple(sorted(members))
        return Group(members, tuple(sorted({parent for member in members for parent in self.discrete_parents[member]})))

    def groups(self, numbers: Iterable[int], unknown: Collection[int]) -> list[Group]:
        """Given the discrete nodes and the known numbers, these are independent. `numbers` come parents first."""
        together: dict[int, list[int]] = {}
        for number in numbers:
            members = together[number] = [number]
            for parent in self.numeric_parents[number]:
                if parent in unknown and (others := together[parent]) is not members:
                    if len(others) > len(members):
                        members, others = others, members
                    members += others
                    together.update(dict.fromkeys(others, members))
        return [self.group(members) for members in {id(members): members for members in together.values()}.values()]


def distinct_columns(states: Integers) -> tuple[Integers, Integers]:
    """The different columns, and the place of each column among them."""
    order = np.lexsort(states[::-1]) if len(states) else np.arange(states.shape[1])
    ordered = states[:, order]
    is_new = np.append(True, (ordered[:, 1:] != ordered[:, :-1]).any(axis=0))[: len(order)]
    places = np.empty(len(order), dtype=np.int64)
    places[order] = np.cumsum(is_new) - 1
    return ordered[:, is_new], places


def draw_numbers(equations: Equations, flat: Floats, codes: Integers, random: np.random.Generator) -> Floats:
    """Of shape (numbers, cases), for cases with the discrete states `codes` (variables, cases)."""
    values = np.empty((len(equations), codes.shape[1]))
    for number, parents in enumerate(equations.numeric_parents):
        rows = equations.rows(flat, number)
        used = equations.row_of(number, range(len(codes)), codes)
        values[number] = rows[used, 0] + np.sqrt(rows[used, -1]) * random.standard_normal(len(used))
        for place, parent in enumerate(parents, 1):
            values[number] += rows[used, place] * values[parent]
    return values
