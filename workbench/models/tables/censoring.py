"""What is known of numbers that may be limits, such as `<0.5`, `60+` and `10–20`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.arrays import Flags, Floats, Integers
from workbench.checks import Checked, check_shapes, require
from workbench.models.tables import arrow

NOT_DETECTED = "ND"
OVER_RANGE = ">ULOQ"


@dataclass(frozen=True, eq=False)
class Bounds(Checked):
    """Each row's number lies from `lower` to `upper`. They are equal if it is exact, and an open end is infinite.

    So a gap has two open ends. An end is NaN if the cell does not state its limit, as `ND` does not.
    `strict` marks `<` and `>`, whose number is not the limit itself, and bands that stop short of their upper end.
    """

    lower: Floats
    upper: Floats
    strict: Flags

    def check(self) -> None:
        check_shapes((self.lower, "n"), (self.upper, "n"), (self.strict, "n"))
        require(self.lower.dtype.kind == self.upper.dtype.kind == "f", "the limits are not numbers")
        require(self.strict.dtype == bool and not (self.lower > self.upper).any(), "the limits are reversed")

    @classmethod
    def exactly(cls, numbers: Floats) -> "Bounds":
        """NaN is a gap."""
        return cls(np.fmax(numbers, -np.inf), np.fmin(numbers, np.inf), np.zeros(len(numbers), dtype=bool))

    @classmethod
    def between(cls, lower: Floats, upper: Floats) -> "Bounds":
        """With one end open, the number lies strictly beyond the other."""
        return cls(lower, upper, np.isinf(lower) != np.isinf(upper))

    @classmethod
    def stacked(cls, parts: Sequence["Bounds"]) -> "Bounds":
        return cls(
            np.concatenate([part.lower for part in parts]),
            np.concatenate([part.upper for part in parts]),
            np.concatenate([part.strict for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.lower)

    def take(self, rows: Integers | Flags | slice) -> "Bounds":
        return Bounds(self.lower[rows], self.upper[rows], self.strict[rows])

    def where(self, kept: Flags, other: "Bounds") -> "Bounds":
        """These in the `kept` rows, and `other`, which may be one row for all, in the rest."""
        return Bounds(
            np.where(kept, self.lower, other.lower),
            np.where(kept, self.upper, other.upper),
            np.where(kept, self.strict, other.strict),
        )

    def is_gap(self) -> Flags:
        return (self.lower == -np.inf) & (self.upper == np.inf)

    def is_limit(self) -> Flags:
        return (self.lower != self.upper) & ~self.is_gap()

    def is_unstated(self) -> Flags:
        return np.isnan(self.lower) | np.isnan(self.upper)

    def stand_ins(self) -> Floats:
        """A limit itself or the middle of a range; NaN for a gap. An unstated limit is the most extreme of those."""
        with np.errstate(invalid="ignore"):
            middles = np.where(self.lower == self.upper, self.lower, self.lower / 2 + self.upper / 2)
        places = np.where(self.lower == -np.inf, self.upper, np.where(self.upper == np.inf, self.lower, middles))
        places[self.is_gap()] = np.nan
        known = places[np.isfinite(places)]
        places[np.isnan(self.upper)] = known.min() if len(known) else 0.0
        places[np.isnan(self.lower)] = known.max() if len(known) else 0.0
        return places

    def ranks(self) -> Integers:
        """Equal for equal rows, and rising with them: `<0.5`, `0.5`, `>0.5`. Gaps come last."""
        # An unstated limit sorts outside a stated one at the same place.
        lower = np.where(np.isnan(self.lower), np.inf, self.lower)
        upper = np.where(np.isnan(self.upper), -np.inf, self.upper)
        keys = np.array([self.strict, upper, lower, np.nan_to_num(self.stand_ins(), nan=np.inf)])
        order = np.lexsort(keys)
        ranks = np.zeros(len(self), dtype=np.int64)
        ranks[order[1:]] = (keys[:, order[1:]] != keys[:, order[:-1]]).any(axis=0).cumsum()
        return ranks

    def texts(self) -> pa.Array:
        """Spelt so that they read back the same, and null for a gap."""
        lower = arrow.from_numpy(self.lower).cast(pa.string())
        upper = arrow.from_numpy(self.upper).cast(pa.string())
        # A dash beside a minus sign would be hard to read.
        joint = _either(self.lower < 0, " to ", "–")
        nothing = arrow.string("")
        forms = (
            (self.is_gap(), arrow.NO_STRING),
            (self.lower == self.upper, lower),
            (np.isnan(self.upper), arrow.string(NOT_DETECTED)),
            (np.isnan(self.lower), arrow.string(OVER_RANGE)),
            (self.lower == -np.inf, pc.binary_join_element_wise(_either(self.strict, "<", "<="), upper, nothing)),
            (self.upper == np.inf, pc.binary_join_element_wise(_either(self.strict, ">", ">="), lower, nothing)),
        )
        texts = pc.binary_join_element_wise(lower, upper, joint)
        for rows, form in reversed(forms):
            texts = pc.if_else(arrow.from_numpy(rows), form, texts)
        return texts


GAP = Bounds.exactly(np.array([np.nan]))


def _either(rows: Flags, there: str, elsewhere: str) -> pa.Array:
    return pc.if_else(arrow.from_numpy(rows), arrow.string(there), arrow.string(elsewhere))
