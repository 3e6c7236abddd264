"""Which rows shaped a model, so that a score on those rows is never passed off as a test."""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Flags, Integers
from workbench.checks import Checked, check_shapes


@dataclass(frozen=True, eq=False)
class RowSet(Checked):
    """Row ids (see `Dataset.row_ids`) as sorted, disjoint ranges from `starts[i]` up to `stops[i]`."""

    starts: Integers
    stops: Integers

    def check(self) -> None:
        check_shapes((self.starts, "n"), (self.stops, "n"))

    @classmethod
    def of(cls, row_ids: Integers) -> "RowSet":
        return cls._merged(row_ids, row_ids + 1)

    def union(self, other: "RowSet | None") -> "RowSet":
        if other is None:
            return self
        return self._merged(np.concatenate([self.starts, other.starts]), np.concatenate([self.stops, other.stops]))

    def contains(self, row_ids: Integers) -> Flags:
        return np.searchsorted(self.starts, row_ids, "right") > np.searchsorted(self.stops, row_ids, "right")

    def __len__(self) -> int:
        return int((self.stops - self.starts).sum())

    @classmethod
    def _merged(cls, starts: Integers, stops: Integers) -> "RowSet":
        starts, stops = np.sort(starts, kind="stable"), np.sort(stops, kind="stable")
        breaks = np.flatnonzero(starts[1:] > stops[:-1])
        return cls(np.concatenate([starts[:1], starts[breaks + 1]]), np.concatenate([stops[breaks], stops[-1:]]))
