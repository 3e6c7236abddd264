"""A quantity at each step, with its band."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from workbench.arrays import Array, Floats
from workbench.engine.sequences.kalman import Moments
from workbench.models.figures.figure import Band, Colour, Layer, Line
from workbench.models.tables.column import Column


@dataclass(frozen=True, eq=False)
class Estimate:
    mean: Floats
    low: Floats
    high: Floats

    @classmethod
    def of(cls, best: Moments, others: Sequence[Moments], confidence: float) -> "Estimate":
        """The `others` come from other values of the parameters that the data allows, and widen the band."""
        squares = (np.maximum(other.variances, 0) + (other.means - best.means) ** 2 for other in others or [best])
        reach = special.ndtri((1 + confidence) / 2) * np.sqrt(sum(squares) / max(1, len(others)))
        return cls(best.means, best.means - reach, best.means + reach)

    def mapped(self, change: Callable[[Floats], Floats]) -> "Estimate":
        """`change` picks cells out, or is a rising function of them."""
        with np.errstate(over="ignore"):
            return Estimate(change(self.mean), change(self.low), change(self.high))

    def __getitem__(self, cells: int | slice | Array | tuple[slice, int]) -> "Estimate":
        return Estimate(self.mean[cells], self.low[cells], self.high[cells])

    def layers(self, x: Floats, label: str, colour: Colour, dashed: bool = False) -> list[Layer]:
        known = ~np.isnan(self.mean)
        steps = slice(known.argmax(), None) if known[known.argmax() :].all() else np.flatnonzero(known)
        band = Band(x[steps], self.low[steps], self.high[steps], colour=colour)
        return [band, Line(x, self.mean, label, colour, dashed)] if known.any() else []

    def columns(self, name: str, level: str) -> list[Column]:
        names = (name, f"{name} low {level}", f"{name} high {level}")
        return list(map(Column.of_numbers, names, (self.mean, self.low, self.high)))
