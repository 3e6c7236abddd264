"""What the formats of images share."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from workbench.arrays import Array
from workbench.errors import InputError
from workbench.models.denoise.recording import Recording

_TURNED = (5, 6, 7, 8)
_UPSIDE_DOWN = (3, 4, 7, 8)
_MIRRORED = (2, 3, 6, 7)
"""The orientations of TIFF and Exif in which the image, once turned, has its right on the left."""


@contextmanager
def decoding(kind: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, SyntaxError, RuntimeError, LookupError, struct.error) as error:
        raise InputError(f"it is damaged or not a {kind} image ({error}). Save it again from its source.") from error


def image_of(name: str, pixels: Array, alpha_at: int | None, profile: bytes | None) -> Recording:
    """`pixels` has its channels last, of which the one at `alpha_at` is opacity."""
    planes = np.moveaxis(np.atleast_3d(pixels), -1, 0)
    if planes.dtype.kind not in "iuf":
        raise InputError("only grey and colour images of 8 bits or more can be denoised. Convert it first.")
    return Recording(
        name,
        planes.copy() if alpha_at is None else np.delete(planes, alpha_at, axis=0).copy(),
        planes.dtype.name,
        None if alpha_at is None else planes[alpha_at].copy(),
        colour_profile=np.frombuffer(profile, np.uint8) if profile else None,
    )


def upright(image: Recording, orientation: object) -> Recording:
    """As a viewer shows it, so that it needs no orientation in any format."""

    def turned(planes: Array) -> Array:
        planes = planes.swapaxes(-1, -2) if orientation in _TURNED else planes
        planes = planes[..., ::-1, :] if orientation in _UPSIDE_DOWN else planes
        return np.ascontiguousarray(planes[..., ::-1] if orientation in _MIRRORED else planes)

    scale = image.scale
    if scale and orientation in _TURNED:
        scale = replace(scale, across=scale.down, down=scale.across)
    alpha = None if image.alpha is None else turned(image.alpha)
    return replace(image, planes=turned(image.planes), alpha=alpha, scale=scale)


def stored_pixels(image: Recording) -> Array:
    """Channels last, with opacity after the others."""
    pixels = image.as_stored()
    if image.alpha is not None:
        if image.is_premultiplied and pixels.dtype.kind != "f":
            colours = pixels[..., : image.colours]
            np.minimum(colours, image.alpha[..., None], out=colours)
        pixels = np.dstack([pixels, image.alpha])
    return np.ascontiguousarray(pixels[..., 0] if pixels.shape[-1] == 1 else pixels)


def profile_of(image: Recording) -> bytes | None:
    return None if image.colour_profile is None else image.colour_profile.tobytes()
