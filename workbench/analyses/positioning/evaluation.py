"""How well the methods did where the truth is known."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from workbench.analyses.positioning.settings import METHODS
from workbench.arrays import Array, Floats
from workbench.engine.positioning.grid import Grid
from workbench.models.figures.figure import Axis, Figure, Line
from workbench.models.result import Table

_HEADINGS = ("Method", "Mean (m)", "Median (m)", "95th (m)", "In 90% circle", "Located")
_CURVE_POINTS = 400


@dataclass(frozen=True, eq=False)
class Score:
    """Estimates (scans, 3) and their 90% radii, beside the true positions."""

    estimates: Floats
    radii: Floats
    truth: Floats

    @property
    def errors(self) -> Floats:
        """NaN for a scan without a position."""
        return np.hypot(*(self.estimates[:, :2] - self.truth[:, :2]).T)

    def values(self, has_floors: bool) -> dict[str, float | None]:
        located = np.isfinite(self.errors)
        keys = ("mean_error", "median_error", "error_95", "coverage_90")
        if not located.any():
            return {**dict.fromkeys(keys), "scored": 0}
        errors = self.errors[located]
        figures = (errors.mean(), np.median(errors), np.quantile(errors, 0.95), np.mean(errors <= self.radii[located]))
        values: dict[str, float | None] = {**dict(zip(keys, map(float, figures), strict=True)), "scored": len(errors)}
        floors = np.column_stack([self.estimates[:, 2], self.truth[:, 2]])
        if has_floors and len(floors := floors[np.isfinite(floors).all(axis=1)]):
            values["floor_accuracy"] = float(np.mean(floors[:, 0] == floors[:, 1]))
        return values


def metres(distance: float) -> str:
    return f"{distance:,.0f} m" if distance >= 99.95 else f"{distance:.3g} m"


def title_of(method: str) -> str:
    return METHODS.get(method, "With tracking")


def comparison_table(title: str, scores: Mapping[str, Score], chosen: str, has_floors: bool) -> Table:
    keys = ("mean_error", "median_error", "error_95", "coverage_90", "scored", *(["floor_accuracy"] * has_floors))
    rows = tuple((title_of(name), *map(score.values(has_floors).get, keys)) for name, score in scores.items())
    headings = (*_HEADINGS, *(["Right floor"] * has_floors))
    return Table(
        title, headings, rows, {"In 90% circle": "percent", "Right floor": "percent"}, list(scores).index(chosen)
    )


def error_curves(title: str, scores: Mapping[str, Score]) -> Figure:
    shares, lines, ends = np.linspace(0, 1, _CURVE_POINTS), [], [1e-3]
    for name, score in scores.items():
        if np.isfinite(score.errors).any():
            place = [*METHODS, name].index(name)
            lines.append(
                Line(np.nanquantile(score.errors, shares), shares, title_of(name), place, dashed=place % 2 == 1)
            )
            ends.append(float(np.nanquantile(score.errors, 0.95)))
    x, y = Axis("Error (m)", limits=(0, max(ends))), Axis("Scans within this error", style="percent", limits=(0, 1))
    return Figure(title, x, y, tuple(lines))


def error_map(score: Score, area: Grid) -> Array | None:
    """In each cell, the mean error of the nearest scans; NaN where none is near."""
    known = np.isfinite(score.errors)
    if not known.any():
        return None
    points, errors = score.truth[known, :2], np.append(score.errors[known], 0)
    reach = 4 * area.step
    distances, nearest = KDTree(points).query(area.points[:, :2], list(range(1, 17)), distance_upper_bound=reach)
    weights = np.exp(-4 * np.square(distances / reach))
    with np.errstate(invalid="ignore"):
        return ((weights * errors[nearest]).sum(axis=1) / weights.sum(axis=1)).astype(np.float32)
