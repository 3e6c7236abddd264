"""How well the methods did where the truth is known."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from workbench.analyses.positioning.settings import METHODS
from workbench.arrays import Array, Flags, Floats
from workbench.engine.positioning.grid import Grid
from workbench.engine.positioning.survey import floors_apart
from workbench.models.figures.figure import Axis, Figure, Line
from workbench.models.positioning.fitted_site import FIGURES, Figures
from workbench.models.result import Style, Table

_HEADINGS = {
    "mean_error": "Mean (m)",
    "median_error": "Median (m)",
    "error_95": "95th (m)",
    "coverage_90": "In 90% circle",
    "scored": "Located",
    "floor_accuracy": "Right floor",
}
_MAP_NEIGHBOURS = 16
_MAP_REACH_IN_CELLS = 5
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

    def take(self, scans: Flags) -> "Score":
        return Score(self.estimates[scans], self.radii[scans], self.truth[scans])

    def values(self, has_floors: bool) -> dict[str, float | None]:
        located = np.isfinite(self.errors)
        if not located.any():
            return {**dict.fromkeys(FIGURES), "scored": 0}
        errors = self.errors[located]
        radii = self.radii[located]
        figures = (errors.mean(), np.median(errors), np.quantile(errors, 0.95), np.mean(errors <= radii), radii.mean())
        values: dict[str, float | None] = {
            **dict(zip(FIGURES, map(float, figures), strict=True)),
            "scored": len(errors),
        }
        floors = np.column_stack([self.estimates[:, 2], self.truth[:, 2]])
        if has_floors and len(floors := floors[np.isfinite(floors).all(axis=1)]):
            values["floor_accuracy"] = float(np.mean(floors[:, 0] == floors[:, 1]))
        return values


def metres(distance: float, digits: int = 3) -> str:
    return f"{distance:,.0f} m" if abs(distance) >= 10**digits - 0.5 else f"{distance:.{digits}g} m"


def title_of(method: str) -> str:
    return METHODS.get(method, "With tracking")


def figures_table(title: str, noun: str, rows: Mapping[str, Figures], emphasised: int | None = None) -> Table:
    keys = [key for key in _HEADINGS if any(key in figures for figures in rows.values())]
    cells = tuple((name, *map(figures.get, keys)) for name, figures in rows.items())
    styles: dict[str, Style] = {"In 90% circle": "percent", "Right floor": "percent"}
    return Table(title, (noun, *(_HEADINGS[key] for key in keys)), cells, styles, emphasised)


def comparison_table(title: str, methods: Mapping[str, Figures], chosen: str) -> Table:
    rows = {title_of(name): figures for name, figures in methods.items()}
    return figures_table(title, "Method", rows, list(methods).index(chosen))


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
    points = np.where(np.isfinite(score.truth), score.truth, score.estimates)[known]
    errors = np.append(score.errors[known], 0)
    reach = _MAP_REACH_IN_CELLS * area.step
    tree = KDTree(floors_apart(np.nan_to_num(points)))
    distances, nearest = tree.query(floors_apart(area.points), _MAP_NEIGHBOURS, distance_upper_bound=reach)
    weights = np.exp(-4 * np.square(distances / reach))
    with np.errstate(invalid="ignore"):
        return ((weights * errors[nearest]).sum(axis=1) / weights.sum(axis=1)).astype(np.float32)
