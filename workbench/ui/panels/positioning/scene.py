"""What is on the map at one moment: its layers, their legend, and how they are painted."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PySide6.QtGui import QImage

from workbench.analyses.positioning.storeys import floor_title
from workbench.arrays import Array, Floats, Integers
from workbench.engine.positioning.survey import Transmitters
from workbench.models.figures.figure import Axis, Figure, Heatmap, Layer, Line, Points
from workbench.models.positioning.site_map import SiteMap
from workbench.ui.panels.positioning.painting import Brushes
from workbench.ui.panels.positioning.shading import FULLEST, Shading, posterior_shading
from workbench.ui.theme import colour

LAYERS = {
    "plan": "Floor plan",
    "survey": "Survey points",
    "transmitters": "Transmitters",
    "names": "Transmitter names",
    "estimates": "Estimates and tracks",
    "errors": "Lines from true positions",
    "scan": "Selected scan",
    "suggested": "Suggested survey points",
}
_NONE = np.empty(0)
_MARGIN = 0.06


@dataclass(frozen=True, eq=False)
class PlacedPicture:
    image: QImage
    corners: Floats


@dataclass(frozen=True, eq=False)
class Scene:
    """`scans` are the rows of `site.located` that are on view, in order, and `scan` is the selected one."""

    site: SiteMap
    layers: frozenset[str]
    floor: int
    shading: Shading | None
    plan: PlacedPicture | None
    scans: Integers
    scan: int | None
    movable: bool = True

    def _here(self, points: Floats) -> Array:
        """Points without a floor are on every floor."""
        return (points[:, 2] == self.floor) | np.isnan(points[:, 2])

    def on_this_floor(self, transmitters: Transmitters) -> Floats:
        """Their positions, NaN for those on another floor."""
        if transmitters.floors is None:
            return transmitters.positions
        here = self._here(np.column_stack([transmitters.positions, transmitters.floors]))
        return np.where(here[:, None], transmitters.positions, np.nan)

    def can_move(self, transmitter: int) -> bool:
        """In a plan, only the new ones."""
        outlook = self.site.outlook
        return self.movable and (outlook is None or transmitter >= len(self.site.ids) - outlook.added)

    @cached_property
    def _unlike(self) -> Integers:
        located = self.site.located
        scans = self.shown_scans
        return scans[:0] if located is None or located.unlike is None else scans[located.unlike[scans]]

    def _limits(self) -> tuple[Floats, Floats]:
        """Of this floor's survey and suggested points, if there are several floors."""
        area = self.site.area
        if not self.site.floors or len(self._survey) < 2:
            return area.corner, area.corner + area.step * np.array(area.mask.shape[:0:-1])
        points = self._survey
        if (outlook := self.site.outlook) is not None:
            points = np.vstack([points, outlook.suggested[self._here(outlook.suggested), :2]])
        margin = _MARGIN * np.ptp(points, axis=0).max() + area.step
        return points.min(axis=0) - margin, points.max(axis=0) + margin

    @cached_property
    def _survey(self) -> Floats:
        return self.site.survey[self._here(self.site.survey), :2]

    @cached_property
    def shown_scans(self) -> Integers:
        located = self.site.located
        return self.scans if located is None else self.scans[self._here(located.estimates[self.scans])]

    @cached_property
    def _posterior(self) -> Shading | None:
        located, scan = self.site.located, self.scan
        if located is None or scan is None or located.grid is None or located.pictures is None:
            return None
        return (
            posterior_shading(located.grid, located.pictures[scan], self.floor)
            if scan < len(located.pictures)
            else None
        )

    def figure(self) -> Figure:
        """The axes and the legend. Its layers are empty, since `paint` draws them."""
        located = self.site.located
        legend = list[Layer]()
        if self.shading is not None:
            legend.append(Heatmap(np.zeros((1, 1)), (0, 0, 0, 0), self.shading.label, self.shading.colour))
        if "transmitters" in self.layers and len(self.site.transmitters.placed):
            legend.append(Points(_NONE, _NONE, "Transmitter", "text", "diamond"))
        if "survey" in self.layers and len(self.site.survey):
            legend.append(Points(_NONE, _NONE, "Survey", "faint"))
        if (outlook := self.site.outlook) is not None:
            if "transmitters" in self.layers and len(outlook.off):
                legend.append(Points(_NONE, _NONE, "Switched off", "text", "cross"))
            if "suggested" in self.layers and len(outlook.suggested):
                legend.append(Points(_NONE, _NONE, "Survey next", "good"))
        if located is not None:
            if "estimates" in self.layers:
                legend.append(Points(_NONE, _NONE, "Estimate", "good"))
            if "estimates" in self.layers and len(self._unlike):
                legend.append(Points(_NONE, _NONE, "Unlike the survey", "text", "cross"))
            if self.layers & {"errors", "scan"} and np.isfinite(located.truth[:, 0]).any():
                legend.append(Points(_NONE, _NONE, "True", 3, "square"))
            if "scan" in self.layers:
                legend.append(Line(_NONE, _NONE, "90% circle", "evidence", dashed=True))
                if self._posterior is not None:
                    legend.append(Heatmap(np.zeros((1, 1)), (0, 0, 0, 0), self._posterior.label, "evidence"))
        low, high = self._limits()
        titles = ("x (m)", "y (m)") if self.site.frame.centre is None else ("East (m)", "North (m)")
        x, y = (Axis(titles[axis], limits=(low[axis], high[axis])) for axis in (0, 1))
        title = floor_title(self.site.floors[self.floor]) if self.site.floors else "Map"
        return Figure(title, x, y, tuple(legend), equal_axes=True)

    def paint(self, brushes: Brushes, transmitters: Transmitters, chosen: int | None) -> None:
        """`transmitters` may be in the middle of a drag."""
        if self.plan is not None and "plan" in self.layers:
            brushes.picture(self.plan.image, self.plan.corners, 0.45 if colour("surface").lightnessF() > 0.5 else 0.25)
        if (shading := self.shading) is not None:
            brushes.picture(shading.image, shading.corners, smooth=shading.span is not None)
        if "survey" in self.layers:
            brushes.dots(self._survey, colour("faint", 0.7), brushes.dot_size(self._survey, 3))
        if "scan" in self.layers and self._posterior is not None:
            brushes.picture(self._posterior.image, self._posterior.corners)
        self._paint_scans(brushes)
        if "transmitters" in self.layers:
            self._paint_transmitters(brushes, transmitters, chosen)
        if self.site.outlook is not None and "suggested" in self.layers:
            suggested = self.site.outlook.suggested
            for rank in np.flatnonzero(self._here(suggested))[::-1]:
                brushes.badge(suggested[rank], str(rank + 1), colour("good"))
        self._paint_selected_scan(brushes)
        brushes.scale_bar()
        if shading is not None and shading.span is not None:
            low, high = map(shading.describe, shading.span)
            below = None if shading.below is None else colour(shading.below, FULLEST)
            brushes.colour_bar(colour(shading.colour, FULLEST), low, high, below)

    def _paint_transmitters(self, brushes: Brushes, transmitters: Transmitters, chosen: int | None) -> None:
        positions = self.on_this_floor(transmitters)
        outlook = self.site.outlook
        off = np.isin(np.arange(len(positions)), outlook.off if outlook else [])
        brushes.arrows(positions[~off], transmitters.directions[~off], colour("text", 0.7))
        brushes.crosses(positions[off], colour("text"), 10)
        for index in np.flatnonzero(np.isfinite(positions[:, 0])).tolist():
            is_new = outlook is not None and self.can_move(index)
            if "names" in self.layers or index == chosen or is_new:
                brushes.name(positions[index], self.site.ids[index])
        if chosen is not None:
            brushes.arrows(positions[[chosen]], transmitters.directions[[chosen]], colour("accent"))

    def _paint_scans(self, brushes: Brushes) -> None:
        if (located := self.site.located) is None:
            return
        estimates, truth = located.estimates[self.shown_scans], located.truth[self.shown_scans]
        if "errors" in self.layers:
            brushes.segments(truth, estimates, colour(3, 0.4))
            brushes.dots(truth, colour(3, 0.8), brushes.dot_size(truth, 4), square=True)
        if "estimates" in self.layers:
            found = self.shown_scans[np.isfinite(estimates[:, 0])]
            tracks, points = located.tracks[found], located.estimates[found]
            joined = (tracks[1:] == tracks[:-1]) & (tracks[1:] >= 0)
            brushes.segments(points[:-1][joined], points[1:][joined], colour("good"), 1.5)
            brushes.dots(points, colour("good"), brushes.dot_size(points, 5))
            brushes.crosses(located.estimates[self._unlike], colour("text"), 7)

    def _paint_selected_scan(self, brushes: Brushes) -> None:
        located, scan = self.site.located, self.scan
        if located is None or scan is None or "scan" not in self.layers or not self._here(located.estimates[[scan]]):
            return
        estimate, truth = located.estimates[[scan]], located.truth[[scan]]
        if np.isfinite(located.radii[scan]):
            brushes.circle(estimate[0], located.radii[scan], colour("evidence"))
        brushes.segments(truth, estimate, colour("text"), 1.5)
        for point, tint, size, square in ((truth, colour(3), 8, True), (estimate, colour("good"), 10, False)):
            brushes.dots(point, colour("surface"), size + 3, square)
            brushes.dots(point, tint, size, square)
