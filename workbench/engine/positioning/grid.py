"""The cells in which a device may be, and the estimate that a posterior over them gives."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from workbench.arrays import Array, Flags, Floats, Integers
from workbench.checks import Checked, check_shapes

_CELLS = 4500
_MOST_RASTER = 400_000
_MEDIAN_STEPS = 6


@dataclass(frozen=True, eq=False)
class Grid(Checked):
    """The squares of side `step` where `mask` (floors, rows, columns) is set; `corner` is at the bottom left."""

    corner: Floats
    step: float
    mask: Flags

    def check(self) -> None:
        check_shapes((self.corner, "2"), (self.mask, "floors rows columns"))

    @cached_property
    def points(self) -> Floats:
        """(cells, 3): x, y and floor."""
        floor, row, column = np.nonzero(self.mask)
        return np.column_stack([self.corner + (np.column_stack([column, row]) + 0.5) * self.step, floor])

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(_floors_apart(self.points))

    def nearest(self, points: Floats) -> Integers:
        return self._tree.query(_floors_apart(points))[1]

    def raster(self, values: Array, blank: float = np.nan) -> Array:
        filled = np.full(self.mask.shape, blank, np.float32)
        filled[self.mask] = values
        return filled


def _floors_apart(points: Floats) -> Floats:
    return points * (1, 1, 1e8)


def _box(low: Floats, high: Floats, step: float, floors: int) -> Grid:
    columns, rows = np.ceil((high - low) / step).astype(int)
    return Grid(low, step, np.ones((floors, rows, columns), bool))


def grid_over(points: Floats, cells: int = _CELLS) -> Grid:
    """One floor that covers the points' bounding box, with a margin."""
    margin = 0.05 * np.ptp(points[:, :2], axis=0).max()
    low, high = points[:, :2].min(axis=0) - margin, points[:, :2].max(axis=0) + margin
    return _box(low, high, float(np.sqrt(np.prod(high - low) / cells)), 1)


def grid_near(points: Floats, reach: float) -> Grid:
    """The cells within `reach` of a point on the same floor, as fine as the number of cells allows."""
    floors, tree = int(points[:, 2].max()) + 1, KDTree(_floors_apart(points))
    margin = min(reach, 0.1 * np.ptp(points[:, :2], axis=0).max())
    low, high = points[:, :2].min(axis=0) - margin, points[:, :2].max(axis=0) + margin
    finest = float(np.sqrt(floors * np.prod(high - low) / _MOST_RASTER))

    def with_step(step: float) -> Grid:
        box = _box(low, high, step, floors)
        distances = tree.query(_floors_apart(box.points), distance_upper_bound=max(reach, step))[0]
        return Grid(low, step, np.isfinite(distances).reshape(box.mask.shape))

    trial = with_step(4 * finest)
    return with_step(max(finest, trial.step * np.sqrt(trial.mask.sum() / _CELLS)))


def normalised(scores: Array) -> Array:
    """Probabilities along the last axis, from their logarithms up to a constant."""
    # The floor keeps denormal numbers, which are very slow, out of later sums.
    chances = np.exp(np.maximum(scores - scores.max(axis=-1, keepdims=True), -50))
    chances /= chances.sum(axis=-1, keepdims=True)
    return chances


@dataclass(frozen=True, eq=False)
class Estimates:
    """`points` (scans, 3), NaN for a scan without a position. `spreads` are uncalibrated sizes of their errors."""

    points: Floats
    spreads: Floats

    def errors(self, truth: Floats) -> Floats:
        return np.hypot(*(self.points[:, :2] - truth[:, :2]).T)

    @classmethod
    def gathered(cls, count: int, parts: Iterable[tuple[Integers, "Estimates"]]) -> "Estimates":
        points, spreads = np.full((count, 3), np.nan), np.full(count, np.nan)
        for rows, part in parts:
            points[rows], spreads[rows] = part.points, part.spreads
        return cls(points, spreads)


def summarise(posteriors: Array, grid: Grid, summary: str) -> Estimates:
    """The `mode`, the `mean`, or the geometric `median`, which has the least expected error.

    The spread is the expected distance from the estimate.
    """
    cells = (grid.points[:, :2] - grid.corner).astype(np.float32)

    def distances(centres: Array) -> Array:
        across, up = cells[:, 0] - centres[:, :1], cells[:, 1] - centres[:, 1:]
        return np.sqrt(across * across + up * up + np.float32(grid.step**2 / 2))

    centres = cells[posteriors.argmax(axis=1)] if summary == "mode" else posteriors @ cells
    for _ in range(_MEDIAN_STEPS if summary == "median" else 0):
        pulls = posteriors / distances(centres)
        centres = pulls @ cells / pulls.sum(axis=1, keepdims=True)
    floors = posteriors @ (grid.points[:, 2:] == np.arange(len(grid.mask))).astype(np.float32)
    spreads = np.einsum("sc,sc->s", posteriors, distances(centres)).astype(float)
    return Estimates(np.column_stack([centres + grid.corner, floors.argmax(axis=1)]), spreads)
