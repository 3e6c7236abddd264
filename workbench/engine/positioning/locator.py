"""Everything that a fit to a survey leaves behind for locating scans."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from workbench.checks import Checked, check_shapes, require
from workbench.engine.positioning.auto import Auto
from workbench.engine.positioning.fingerprints import Powing
from workbench.engine.positioning.grid import Grid
from workbench.engine.positioning.propagation import Propagation
from workbench.engine.positioning.survey import Survey, Transmitters

SUMMARIES = {"propagation": "mean", "propagation-ml": "mode"}
"""The methods that rest on the propagation model, and what each makes of a posterior."""


@dataclass(frozen=True, eq=False)
class Locator(Checked):
    """`scales` turn each fitted method's spreads into 90% radii. Fingerprints use `powing` and that many `neighbours`.

    `least_spread` is added to theirs, since a lone neighbour has no spread yet is no surer than the survey is dense.
    """

    survey: Survey
    transmitters: Transmitters
    grid: Grid
    powing: Powing
    neighbours: int
    least_spread: float
    propagation: Propagation | None
    auto: Auto | None
    scales: Mapping[str, float]

    def check(self) -> None:
        levels = self.auto.signals.levels if self.auto else None
        check_shapes(
            (self.survey.readings, "rows n"),
            (self.transmitters.powers, "n"),
            (self.grid.points, "cells 3"),
            (levels, "n cells"),
        )
        floors = self.survey.points[:, 2]
        require(self.grid.mask.dtype == bool and bool(self.grid.mask.any()), "there are no cells")
        require(floors.min() >= 0 and floors.max() < len(self.grid.mask), "a floor is out of range")
        require(1 <= self.neighbours <= len(floors), "the number of neighbours is out of range")
        require(
            0 < self.least_spread < np.inf and bool(np.isfinite(self.transmitters.powers).all()),
            "a figure is not a number",
        )
        placed = len(self.transmitters.placed) > 0
        modelled = placed and self.propagation is not None
        able = {"auto": self.auto, "fingerprint": True, "cell-id": placed, **dict.fromkeys(SUMMARIES, modelled)}
        require(all(able.get(name) for name in self.scales), "a method lacks its model")
        require(placed or self.propagation is None, "the propagation model has no transmitters")
