"""A signal or an image."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.arrays import Array
from workbench.checks import Checked, require
from workbench.models.revision import Revised
from workbench.wording import counted


@dataclass(frozen=True, eq=False)
class Recording(Revised, Checked):
    """`planes` is (channels, samples) or (channels, rows, columns), in the file's own units; NaN marks a gap.

    `depth` is the type in which the file held its samples, and `alpha` an image's opacity. A sound has its `rate`
    and `encoding`.
    """

    planes: Array
    depth: str = "float64"
    alpha: Array | None = None
    rate: int | None = None
    encoding: str | None = None
    colour_profile: Array | None = None

    def check(self) -> None:
        require(self.planes.ndim in (2, 3), "it is neither a signal nor an image")
        require(np.dtype(self.depth).kind in "fiub", "its samples are not numbers")

    @property
    def is_image(self) -> bool:
        return self.planes.ndim == 3

    @property
    def usual_extension(self) -> str:
        """Of a format that holds it without loss."""
        if self.is_image and len(self.planes) in (1, 3):
            return ".png" if self.depth in ("uint8", "uint16") else ".tif"
        return ".wav" if self.rate else ".npy"

    def summary(self) -> str:
        channels = len(self.planes)
        if self.is_image:
            colour = {1: "grey", 3: "colour"}.get(channels, counted(channels, "channel"))
            return f"{self.planes.shape[2]:,} × {self.planes.shape[1]:,} pixels, {colour}"
        return f"{counted(self.planes.shape[1], 'sample')}, {counted(channels, 'channel')}"

    def with_planes(self, name: str, planes: Array) -> "Recording":
        return replace(self, name=name, planes=planes)

    def as_stored(self) -> Array:
        """Channels last and in the file's type, rounded and clipped if that is a whole number."""
        planes, depth = self.planes, np.dtype(self.depth)
        if depth.kind in "iu" and planes.dtype != depth:
            planes = planes.round().clip(np.iinfo(depth).min, np.iinfo(depth).max)
        return np.moveaxis(planes.astype(depth), 0, -1)
