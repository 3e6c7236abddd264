"""Values over a grid, as a picture to lay on the map and a read-out for the pointer."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PySide6.QtGui import QImage

from workbench.analyses.positioning.evaluation import metres
from workbench.arrays import Array, Floats, Integers
from workbench.engine.positioning.grid import Grid
from workbench.models.figures.figure import Colour
from workbench.models.positioning.site_map import Signals, SiteMap
from workbench.ui.panels.positioning.painting import as_image, tinted
from workbench.ui.theme import colour

FULLEST = 0.6
_FAINTEST = 0.07
"""So that the least error still differs from no figure at all."""
_SERVER_COLOURS = 7


@dataclass(frozen=True, eq=False)
class Shading:
    """`values` are one floor of `grid`, NaN where blank. Without a `span` they are classes, not amounts.

    With a colour for values `below` 0, the span lies evenly about 0.
    """

    label: str
    grid: Grid
    values: Array
    colour: Colour
    span: tuple[float, float] | None
    describe: Callable[[float], str]
    opacity: float = FULLEST
    below: Colour | None = None
    faintest: float = 0.0

    @cached_property
    def corners(self) -> Floats:
        rows, columns = self.values.shape
        return self.grid.corner + self.grid.step * np.array([(0, 0), (columns, 0), (0, rows)])

    @cached_property
    def image(self) -> QImage:
        if self.span is None:
            palette = [tinted(colour(place), np.array([0.35]))[0] for place in range(_SERVER_COLOURS)]
            return as_image(np.array([*palette, 0])[_apart(np.nan_to_num(self.values, nan=-1).astype(int))])
        if self.below is not None:
            opacities = np.nan_to_num(np.clip(np.abs(self.values) / self.span[1], 0, 1)) * self.opacity
            under, over = (tinted(colour(tint), opacities) for tint in (self.below, self.colour))
            return as_image(np.where(self.values < 0, under, over))
        shares = np.clip((self.values - self.span[0]) / (self.span[1] - self.span[0]), 0, 1)
        opacities = np.nan_to_num(self.faintest + shares * (self.opacity - self.faintest))
        return as_image(tinted(colour(self.colour), opacities))

    def read_out(self, point: Floats) -> str:
        column, row = np.floor((point - self.grid.corner) / self.grid.step).astype(int)
        inside = 0 <= row < self.values.shape[0] and 0 <= column < self.values.shape[1]
        if not inside or np.isnan(value := self.values[row, column]):
            return ""
        return f"{self.label}: {self.describe(float(value))}"


def _apart(classes: Integers) -> Integers:
    """A colour for each class, differing from its neighbours' where the palette allows; -1 stays."""
    pairs = np.hstack([[classes[1:].ravel(), classes[:-1].ravel()], [classes[:, 1:].ravel(), classes[:, :-1].ravel()]])
    pairs = np.hstack([pairs, pairs[::-1]]).compress(np.tile(pairs[0] != pairs[1], 2), axis=1)
    colours = np.full(classes.max() + 2, -1)
    for own in np.unique(classes[classes >= 0]):
        taken = colours[pairs[1, pairs[0] == own]]
        colours[own] = np.bincount(taken[taken >= 0], minlength=_SERVER_COLOURS).argmin()
    return colours[classes]


def _on_floor(grid: Grid, values: Array, floor: int) -> Array:
    return grid.raster(values)[min(floor, len(grid.mask) - 1)]


def signal_shading(site: SiteMap, signals: Signals, transmitter: int | None, floor: int) -> Shading:
    """One transmitter's predicted signal, or the strongest."""
    levels = np.fmax.reduce(signals.levels.astype(np.float32)) if transmitter is None else signals.levels[transmitter]
    label = "Strongest signal" if transmitter is None else f"Signal of {site.ids[transmitter]}"
    values = _on_floor(signals.grid, levels, floor)
    return Shading(label, signals.grid, values, "accent", site.strengths, lambda level: f"{level:.0f} dB")


def server_shading(site: SiteMap, signals: Signals, floor: int) -> Shading:
    levels = np.fmax(signals.levels.astype(np.float32), -np.inf)
    values = _on_floor(signals.grid, np.where(np.isfinite(levels.max(axis=0)), levels.argmax(axis=0), np.nan), floor)
    return Shading("Strongest transmitter", signals.grid, values, 2, None, lambda index: site.ids[int(index)])


def error_shading(site: SiteMap, errors: Array, floor: int) -> Shading:
    grid = site.error_grid or site.area
    low, high = np.nan_to_num(np.nanquantile(errors, (0.02, 0.95))).tolist()
    span = (low, high) if high > 1.2 * low else (0.0, high or 1.0)
    label = "Error" if site.outlook is None else "Expected error"
    return Shading(label, grid, _on_floor(grid, errors, floor), "bad", span, metres, faintest=_FAINTEST)


def change_shading(grid: Grid, changes: Array, floor: int) -> Shading:
    def signed(change: float) -> str:
        return f"{'−' if change < 0 else '+'}{metres(abs(change), 2)}"

    most = float(np.quantile(np.abs(changes), 0.995)) or 1.0
    values = _on_floor(grid, changes, floor)
    return Shading("Change in the error", grid, values, "bad", (-most, most), signed, below="accent")


def posterior_shading(grid: Grid, picture: Array, floor: int) -> Shading:
    values = _on_floor(grid, picture / 255, floor)
    return Shading("Likely places", grid, values, "evidence", (0, 1), lambda root: f"{root**2:.0%} of its peak", 0.9)


def shading_named(name: str, site: SiteMap, signals: Signals | None, chosen: int | None, floor: int) -> Shading | None:
    """None if the site has nothing of that kind to show."""
    if name == "error" and site.errors is not None:
        return error_shading(site, site.errors, floor)
    if name == "change" and site.outlook is not None and site.outlook.changes is not None:
        return change_shading(site.error_grid or site.area, site.outlook.changes, floor)
    if name == "server" and signals is not None:
        return server_shading(site, signals, floor)
    if name == "signal" and signals is not None:
        return signal_shading(site, signals, chosen, floor)
    return None
