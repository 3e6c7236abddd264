"""A survey that has been fitted, from which scans can be located again and again."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

from workbench.checks import Checked, check_shapes, require
from workbench.engine.positioning.locator import Locator
from workbench.models.positioning.frame import Frame
from workbench.models.revision import Revised
from workbench.wording import counted

Figures: TypeAlias = Mapping[str, float | None]
FIGURES = ("mean_error", "median_error", "error_95", "coverage_90", "mean_radius")


@dataclass(frozen=True, eq=False)
class FittedSite(Revised, Checked):
    """`floors` are empty for a site with one. `held_out` has each method's `FIGURES` at held-out survey places."""

    frame: Frame
    ids: tuple[str, ...]
    floors: tuple[str, ...]
    locator: Locator
    held_out: Mapping[str, Figures]

    def check(self) -> None:
        check_shapes((self.ids, "n"), (self.locator.transmitters.powers, "n"))
        require(max(1, len(self.floors)) == len(self.locator.grid.mask), "the floors differ from the map's")
        require(self.held_out.keys() == self.locator.scales.keys(), "a method lacks its figures")
        require(all(figures.keys() >= set(FIGURES) for figures in self.held_out.values()), "a figure is lacking")

    def summary(self) -> str:
        return f"{counted(len(self.ids), 'transmitter')}, {counted(len(self.locator.survey.points), 'survey scan')}"
