"""The share of values above each level, as Kaplan and Meier or Turnbull estimate it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.engine.progress import Progress
from workbench.engine.regression.turnbull import Places

# A share this near to a level is at it, as in R's survfit.
AT_THE_LEVEL = 1.5e-8


@dataclass(frozen=True, eq=False)
class Curve:
    """A path through every finite end among the rows, twice: just before it, and just after.

    `cuts` are the numbers of places that lie wholly below each point. Across a range the path runs straight.
    `measured_rows` have two finite ends.
    """

    places: Places
    masses: Floats
    x: Floats
    cuts: Integers
    measured_rows: int

    @classmethod
    def of(cls, lower: Floats, upper: Floats, progress: Progress) -> "Curve":
        places = Places.of(lower, upper)
        ends = np.unique(np.concatenate([lower, upper[upper != lower]]))
        ends = ends[np.isfinite(ends)]
        after = np.searchsorted(places.upper, ends, "right")
        before = np.searchsorted(places.lower, ends, "left").clip(max=after)
        masses = places.masses(np.ones(len(lower)), progress)
        measured = int(np.count_nonzero(np.isfinite(upper - lower)))
        return cls(places, masses, ends.repeat(2), np.column_stack([before, after]).ravel(), measured)

    @property
    def rows(self) -> int:
        return len(self.places.first)

    @cached_property
    def above(self) -> Floats:
        return shares_above(self.masses)[self.cuts]

    def quantile(self, share: float) -> float:
        """The middle of any stretch at exactly that share, and ±inf if it lies beyond the first or last end."""
        level = 1 - share
        if self.above[0] < level - AT_THE_LEVEL:
            return -np.inf
        if self.above[-1] > level + AT_THE_LEVEL:
            return np.inf
        reached = int(np.argmax(self.above <= level + AT_THE_LEVEL))
        passed = self.above < level - AT_THE_LEVEL
        if not passed[reached]:
            return float(self.x[reached] / 2 + self.x[passed.argmax() - 1 if passed.any() else reached] / 2)
        return float(np.interp(level, self.above[[reached, reached - 1]], self.x[[reached, reached - 1]]))

    def points_to_draw(self, most: int) -> Integers:
        """Places along the path, spaced both in x and in share, and in pairs so that steps stay square."""
        if len(self.x) <= most:
            return np.arange(len(self.x))
        by_share = np.searchsorted(-self.above, -np.linspace(self.above[0], self.above[-1], most // 4))
        by_level = np.searchsorted(self.x, np.linspace(self.x[0], self.x[-1], most // 4))
        pairs = np.unique(np.concatenate([by_share, by_level]).clip(max=len(self.x) - 1) // 2)
        return np.column_stack([2 * pairs, 2 * pairs + 1]).ravel()


def shares_above(masses: Floats) -> Floats:
    """For each number of places passed, from none to all."""
    shares = np.append(masses[::-1].cumsum()[::-1], 0).clip(max=1)
    shares[0] = 1
    return shares
