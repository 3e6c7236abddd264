"""A picture laid under the map."""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array, Floats
from workbench.checks import Checked, check_shapes
from workbench.errors import InputError


@dataclass(frozen=True, eq=False)
class FloorPlan(Checked):
    """`content` is the image file's bytes. `corners` (3, 2) are its top left, top right and bottom left corners.

    They are in the survey's own coordinates, east before north, so they outlast a change of survey.
    """

    name: str
    content: Array
    corners: Floats

    def check(self) -> None:
        check_shapes((self.content, "n"), (self.corners, "3 2"))


def corner_pixels(width: int, height: int) -> Floats:
    return np.array([(0, 0), (width, 0), (0, height)], float)


def corners_from_two_points(pixels: Floats, places: Floats, size: tuple[int, int], mirrored: bool) -> Floats:
    """The corners in metres, given two `pixels` and their `places`: the picture is scaled, turned and moved."""
    as_complex = np.array([1, 1j if mirrored else -1j])
    (first, second), (here, there) = pixels @ as_complex, places @ np.array([1, 1j])
    if abs(second - first) < 3 or here == there:
        raise InputError("The two points are the same. Choose points that lie far apart.")
    corners = here + (corner_pixels(*size) @ as_complex - first) * (there - here) / (second - first)
    return np.column_stack([corners.real, corners.imag])
