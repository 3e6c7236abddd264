"""A signal or an image."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from workbench.arrays import Array
from workbench.checks import Checked, require
from workbench.models.revision import Revised
from workbench.wording import counted

MOST_CHANNELS = 4
_METRES = {"m": 1, "inch": 0.0254, "cm": 1e-2, "mm": 1e-3, "um": 1e-6, "nm": 1e-9}
_MICROMETRES = ("µm", "μm", "micron", "microns", "\\u00B5m")


@dataclass(frozen=True)
class Scale(Checked):
    """An image's pixels to the `unit`. With no unit, they give only a pixel's shape."""

    across: float
    down: float
    unit: str

    def check(self) -> None:
        require(0 < self.across < math.inf and 0 < self.down < math.inf, "the pixels have no size")

    @classmethod
    def if_stated(cls, across: float, down: float, unit: str) -> "Scale | None":
        if not (0 < across < math.inf and 0 < down < math.inf) or (across == down == 1 and not unit):
            return None
        return cls(across, down, "um" if unit in _MICROMETRES else unit)

    def in_unit(self, unit: str) -> "Scale | None":
        if self.unit not in _METRES:
            return None
        ratio = _METRES[unit] / _METRES[self.unit]
        return Scale(self.across * ratio, self.down * ratio, unit)


@dataclass(frozen=True, eq=False)
class Recording(Revised, Checked):
    """`planes` is (channels, samples) or (channels, rows, columns), in the file's own units; NaN marks a gap.

    `depth` is the type in which the file held its samples, and `alpha` an image's opacity. A sound has its `rate`
    and `encoding`. An image's last planes may be further `bands` beside its colours, such as near infrared.
    `map_tags` place it on a map, as GeoTIFF does.
    """

    planes: Array
    depth: str = "float64"
    alpha: Array | None = None
    rate: int | None = None
    encoding: str | None = None
    colour_profile: Array | None = None
    bands: int = 0
    is_premultiplied: bool = False
    scale: Scale | None = None
    map_tags: Mapping[str, tuple[float, ...] | str] = field(default_factory=dict)

    def check(self) -> None:
        require(self.planes.ndim in (2, 3), "it is neither a signal nor an image")
        require(np.dtype(self.depth).kind in "fiub", "its samples are not numbers")
        require(0 <= self.bands < max(1, len(self.planes)), "it has more bands than planes")

    @property
    def is_image(self) -> bool:
        return self.planes.ndim == 3

    @property
    def colours(self) -> int:
        return len(self.planes) - self.bands

    @property
    def extensions(self) -> tuple[str, ...]:
        """Of the formats that can hold it."""
        if not self.is_image or self.colours not in (1, 3):
            return (".wav", ".npy") if self.rate else (".npy",)
        png = (".png",) if self.depth in ("uint8", "uint16") and not self.bands else ()
        jpeg = (".jpg", ".jpeg") if png and self.depth == "uint8" and self.alpha is None else ()
        return (*png, ".tif", ".tiff", *jpeg, ".npy")

    @property
    def usual_extension(self) -> str:
        """Of a format that holds it without loss."""
        has_odd_scale = self.scale is not None and self.scale.unit != "inch"
        return ".tif" if self.is_premultiplied or self.map_tags or has_odd_scale else self.extensions[0]

    def summary(self) -> str:
        channels = len(self.planes)
        if self.is_image:
            colour = {1: "grey", 3: "colour"}.get(channels, counted(channels, "channel"))
            colour = counted(channels, "band") if self.bands else colour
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
