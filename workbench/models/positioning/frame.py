"""Turns the coordinates that users give into metres on a flat map, and back."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from workbench.arrays import Floats


@dataclass(frozen=True)
class Frame:
    """`centre` is the longitude and latitude of an azimuthal equidistant map; None if coordinates are metres already.

    Coordinates are (points, 2), east before north.
    """

    centre: tuple[float, float] | None = None

    @classmethod
    def around(cls, degrees: Floats) -> "Frame":
        longitude = np.angle(np.exp(1j * np.radians(degrees[:, 0])).mean(), deg=True)
        return cls((float(longitude), float(degrees[:, 1].mean())))

    @cached_property
    def _projection(self) -> Any:
        from pyproj import Proj

        assert self.centre is not None
        return Proj(proj="aeqd", lon_0=self.centre[0], lat_0=self.centre[1], ellps="WGS84")

    def to_metres(self, coordinates: Floats) -> Floats:
        return self._projected(coordinates, inverse=False)

    def from_metres(self, points: Floats) -> Floats:
        return self._projected(points, inverse=True)

    def _projected(self, points: Floats, inverse: bool) -> Floats:
        if self.centre is None:
            return np.array(points[:, :2], float)
        moved = np.column_stack(self._projection(points[:, 0].tolist(), points[:, 1].tolist(), inverse=inverse))
        return np.where(np.isfinite(moved), moved, np.nan)

    def as_written(self, coordinates: Floats) -> dict[str, Floats]:
        """Columns by their usual names and in their usual order."""
        east, north = coordinates.T
        return {"x": east, "y": north} if self.centre is None else {"lat": north, "lon": east}
