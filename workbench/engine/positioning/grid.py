"""The cells in which a device may be, and the estimate that a posterior over them gives."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from workbench.arrays import Array, Flags, Floats, Integers
from workbench.checks import Checked, check_shapes, require
from workbench.engine.kernel import summing_kernel
from workbench.engine.positioning.survey import floors_apart

SCANS_AT_ONCE = 96
_CELLS = 4500
_FEWEST_CELLS = 1200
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
        require(0 < self.step < np.inf and bool(np.isfinite(self.corner).all()), "the cells have no size or place")

    @cached_property
    def points(self) -> Floats:
        """(cells, 3): x, y and floor."""
        floor, row, column = np.nonzero(self.mask)
        return np.column_stack([self.corner + (np.column_stack([column, row]) + 0.5) * self.step, floor])

    @cached_property
    def axes(self) -> Array:
        """(3, cells): metres from the corner, and the floor."""
        return np.ascontiguousarray((self.points - (*self.corner, 0)).T, np.float32)

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(floors_apart(self.points))

    def nearest(self, points: Floats) -> Integers:
        return self._tree.query(floors_apart(points))[1]

    def raster(self, values: Array, blank: float = np.nan) -> Array:
        filled = np.full(self.mask.shape, blank, np.float32)
        filled[self.mask] = values
        return filled


def _box(low: Floats, high: Floats, step: float, floors: int) -> Grid:
    columns, rows = np.ceil((high - low) / step).astype(int)
    return Grid(low, step, np.ones((floors, rows, columns), bool))


def grid_over(points: Floats, cells: int = _CELLS) -> Grid:
    """One floor that covers the points' bounding box, with a margin."""
    margin = 0.05 * np.ptp(points[:, :2], axis=0).max()
    low, high = points[:, :2].min(axis=0) - margin, points[:, :2].max(axis=0) + margin
    return _box(low, high, float(np.sqrt(np.prod(high - low) / cells)), 1)


def grid_near(points: Floats, reach: float, fine_enough: float) -> Grid:
    """The cells within `reach` of a point on the same floor, with sides of `fine_enough` metres if they can."""
    floors, tree = int(points[:, 2].max()) + 1, KDTree(floors_apart(points))
    margin = min(reach, 0.1 * np.ptp(points[:, :2], axis=0).max())
    low, high = points[:, :2].min(axis=0) - margin, points[:, :2].max(axis=0) + margin
    finest = float(np.sqrt(floors * np.prod(high - low) / _MOST_RASTER))

    def with_step(step: float) -> Grid:
        box = _box(low, high, step, floors)
        distances = tree.query(floors_apart(box.points), distance_upper_bound=max(reach, step))[0]
        return Grid(low, step, np.isfinite(distances).reshape(box.mask.shape))

    trial = with_step(4 * finest)
    area = trial.step**2 * trial.mask.sum()
    return with_step(float(max(finest, np.clip(fine_enough, np.sqrt(area / _CELLS), np.sqrt(area / _FEWEST_CELLS)))))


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
    def joined(cls, parts: Sequence["Estimates"]) -> "Estimates":
        return cls(np.concatenate([part.points for part in parts]), np.concatenate([part.spreads for part in parts]))

    @classmethod
    def gathered(cls, count: int, parts: Iterable[tuple[Integers, "Estimates"]]) -> "Estimates":
        points, spreads = np.full((count, 3), np.nan), np.full(count, np.nan)
        for rows, part in parts:
            points[rows], spreads[rows] = part.points, part.spreads
        return cls(points, spreads)


@summing_kernel
def _summarise(
    chances: Array, cells: Array, axes: Array, blur: float, steps: int, found: Floats, floors: Floats
) -> None:
    """From the mean, or the mode if `steps` is negative, takes Weiszfeld's steps towards the geometric median."""
    east = np.empty(chances.shape[1], np.float32)
    north = np.empty_like(east)
    for scan in range(len(chances)):
        own = chances[scan]
        if scan < len(cells):
            for cell in range(len(own)):
                east[cell] = axes[0, cells[scan, cell]]
                north[cell] = axes[1, cells[scan, cell]]
        for cell in range(len(own) if floors.shape[1] > 1 else 0):
            floors[scan, int(axes[2, cells[min(scan, len(cells) - 1), cell]])] += own[cell]
        x = y = np.float32(0)
        for cell in range(len(own)):
            x += own[cell] * east[cell]
            y += own[cell] * north[cell]
        if steps < 0:
            x = east[own.argmax()]
            y = north[own.argmax()]
        for _ in range(max(steps, 0) + 1):
            total = across = up = spread = np.float32(0)
            for cell in range(len(own)):
                distance = np.sqrt((east[cell] - x) ** 2 + (north[cell] - y) ** 2 + np.float32(blur))
                pull = own[cell] / distance
                spread += own[cell] * distance
                total += pull
                across += pull * east[cell]
                up += pull * north[cell]
            found[scan, 0] = x
            found[scan, 1] = y
            found[scan, 2] = spread
            x = across / total
            y = up / total


def summarise(posteriors: Array, grid: Grid, summary: str, cells: Array | None = None) -> Estimates:
    """The `mode`, the `mean`, or the geometric `median`, which has the least expected error.

    The spread is the expected distance from the estimate. `cells` say where the posteriors are, if not everywhere.
    """
    cells = np.arange(len(grid.points), dtype=np.uint32)[None] if cells is None else np.ascontiguousarray(cells)
    found = np.empty((len(posteriors), 3))
    floors = np.zeros((len(posteriors), len(grid.mask)))
    steps = {"mode": -1, "mean": 0, "median": _MEDIAN_STEPS}[summary]
    _summarise(np.ascontiguousarray(posteriors, np.float32), cells, grid.axes, grid.step**2 / 2, steps, found, floors)
    return Estimates(np.column_stack([found[:, :2] + grid.corner, floors.argmax(axis=1)]), found[:, 2])


def warm_up() -> None:
    summarise(np.full((2, 2), 0.5), Grid(np.zeros(2), 1.0, np.ones((1, 1, 2), bool)), "mean")
