"""A definition's numbers as a user sees and types them: headings, row labels, cells, and the rule for a row."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Flags, Floats
from workbench.models.networks.family import Family


@dataclass(frozen=True)
class Combinations:
    """A row for each combination of the states under the `headings`, the last running fastest."""

    headings: tuple[str, ...]
    states: tuple[tuple[str, ...], ...]

    @classmethod
    def of_parents(cls, family: Family) -> "Combinations":
        headings = tuple(parent.label for parent in family.parents)
        return cls(headings, tuple(parent.states for parent in family.parents))

    def text(self, row: int, column: int) -> str:
        repeats = math.prod(map(len, self.states[column + 1 :]))
        return self.states[column][row // repeats % len(self.states[column])]


@dataclass(frozen=True)
class Listed:
    """Rows that are spelt out one by one."""

    headings: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]

    def text(self, row: int, column: int) -> str:
        return self.rows[row][column]


@dataclass(frozen=True)
class Stacked:
    """Blocks of rows under the same headings."""

    blocks: tuple[Combinations, ...]

    @property
    def headings(self) -> tuple[str, ...]:
        return self.blocks[0].headings

    def text(self, row: int, column: int) -> str:
        for block in self.blocks:
            if row < (rows := math.prod(map(len, block.states))):
                break
            row -= rows
        return block.text(row, column)


class RowRule(ABC):
    """What a row must satisfy. One that does not yet is kept as a draft. An empty cell is NaN."""

    is_chosen = False
    """A row is set by choosing one cell, which becomes 1 and the others 0, rather than by typing."""
    is_distribution = False
    """The cells are shares of 1: they are drawn as bars, and can be normalised."""

    @abstractmethod
    def parsed(self, text: str) -> float:
        """Raises InputError for what cannot be in a cell."""

    @abstractmethod
    def shown(self, cell: float) -> str: ...

    @abstractmethod
    def unfinished(self, cells: Floats) -> Flags:
        """For each row, whether it breaks the rule."""

    @abstractmethod
    def fault(self, row: Floats) -> str:
        """What is wrong with an unfinished row, in a few words."""

    def after_typing(self, row: Floats, column: int) -> Floats:
        """The row with whatever follows from the cell that was just typed."""
        return row

    def settled(self, cells: Floats) -> Floats:
        """The cells as they are kept. Raises InputError if they cannot be kept even as a draft."""
        return cells


@dataclass(frozen=True, eq=False)
class Sheet:
    """`cells` has a row for each of the `labels` and a column for each of the `headings`.

    A sheet that `is_counted` has a last column for the `cases` behind each row, of which `seen` were observed whole.
    """

    title: str
    labels: Combinations | Listed | Stacked
    headings: tuple[str, ...]
    cells: Floats
    rule: RowRule
    is_counted: bool = False
    cases: Floats | None = None
    seen: Floats | None = None

    def changed_rows(self, cells: Floats) -> Flags:
        return np.asarray((cells != self.cells).any(axis=1))
