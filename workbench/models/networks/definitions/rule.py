"""A deterministic node: its parents decide its state."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from workbench.arrays import Floats
from workbench.checks import require
from workbench.errors import InputError
from workbench.models.networks.definitions.probability_rows import SumsToOne
from workbench.models.networks.definitions.table import EveryCombination, Table
from workbench.models.networks.family import Family
from workbench.models.networks.sheet import Combinations, Sheet


class _OneOutcome(SumsToOne):
    is_chosen = True

    def shown(self, cell: float) -> str:
        return "●" if cell else "○"

    def settled(self, cells: Floats) -> Floats:
        if self.unfinished(cells).any() or not _is_certain(cells):
            raise InputError("Each row of a deterministic node has exactly one outcome. Click a state to choose it.")
        return cells


_RULE = _OneOutcome()


@dataclass(frozen=True, eq=False)
class Rule(EveryCombination):
    """Each row is certain of one state."""

    def check(self) -> None:
        super().check()
        require(_is_certain(self.probabilities), "a row of a deterministic node is not certain of one state")

    @classmethod
    def nearest(cls, table: Floats) -> Self:
        return cls(_most_probable(table))

    @classmethod
    def if_certain(cls, table: Table) -> "Self | Table":
        if not _is_certain(table.probabilities):
            return table
        return cls(table.probabilities, zeros_fixed=table.zeros_fixed)

    @property
    def outcomes(self) -> list[int]:
        """The state in each row."""
        return self.rows.argmax(axis=1).tolist()

    def without_parents(self, family: Family, axes: Sequence[int]) -> "Self | Table":
        """It stays a rule only if those parents never mattered."""
        return self.if_certain(self._averaged(axes))

    def sheet(self, family: Family) -> Sheet:
        return self._sheet(family, Combinations.of_parents(family), _RULE, is_counted=False)

    def _rows_from(self, masses: Floats) -> Floats:
        return _most_probable(masses)


def _is_certain(table: Floats) -> bool:
    return bool(((table == 0) | (table == 1)).all())


def _most_probable(table: Floats) -> Floats:
    return (np.arange(table.shape[-1]) == table.argmax(axis=-1, keepdims=True)).astype(float)
