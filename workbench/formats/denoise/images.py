"""PNG and JPEG. Pillow would cut 16-bit colour to 8 bits, so it decodes only JPEG."""

import math
import struct
import zlib
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

import imagecodecs
import numpy as np
from PIL import ExifTags, Image, ImageFile, JpegImagePlugin, PngImagePlugin

from workbench import limits
from workbench.arrays import Array
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.denoise.pixels import decoding, image_of, profile_of, stored_pixels, upright
from workbench.formats.files import plain_name, read_bytes
from workbench.models.denoise.recording import Recording, Scale

_JPEG_QUALITY = 95
_PNG_HEADER_BYTES = 33
_MOST_PNG_DENSITY = 2**31 - 1
_MOST_JPEG_DENSITY = 2**16 - 1


def read_png(path: Path, progress: Progress) -> Recording:
    content = read_bytes(path, progress)
    with decoding("PNG"):
        header = PngImagePlugin.PngImageFile(BytesIO(content))
        limits.IMAGE_PIXELS.check(math.prod(header.size), "the image")
        return _recording(path, imagecodecs.png_decode(content), header)


def read_jpeg(path: Path, progress: Progress) -> Recording:
    content = read_bytes(path, progress)
    with decoding("JPEG"):
        image = JpegImagePlugin.JpegImageFile(BytesIO(content))
        limits.IMAGE_PIXELS.check(math.prod(image.size), "the image")
        if image.mode not in ("L", "RGB"):
            raise InputError(f"its colours are {image.mode}. Convert it to RGB first.")
        return _recording(path, np.asarray(image), image)


def _recording(path: Path, pixels: Array, header: ImageFile.ImageFile) -> Recording:
    """Of two or four channels, the last is opacity."""
    channels = np.atleast_3d(pixels).shape[-1]
    image = image_of(plain_name(path), pixels, None if channels % 2 else channels - 1, header.info.get("icc_profile"))
    across, down = map(float, header.info.get("dpi") or header.info.get("aspect") or (0, 0))
    scale = Scale.if_stated(across, down, "inch" if "dpi" in header.info else "")
    # The base class's method, since PNG's own would decode the image once more.
    return upright(replace(image, scale=scale), Image.Image.getexif(header).get(ExifTags.Base.Orientation))


def _pixels(image: Recording, kind: str, depths: tuple[str, ...]) -> Array:
    if image.bands:
        raise InputError(f"{kind} cannot hold this image's {len(image.planes)} bands. Choose TIFF.")
    if not image.is_image or len(image.planes) not in (1, 3):
        raise InputError(f"Only a grey or colour image can be saved as {kind}. Choose .wav or .npy.")
    if image.depth not in depths:
        raise InputError(f"{kind} cannot hold this image's {image.depth} samples. Choose TIFF.")
    if image.is_premultiplied and image.alpha is not None:
        planes = image.planes * (np.iinfo(image.depth).max / np.maximum(image.alpha, 1))
        image = replace(image, planes=planes, is_premultiplied=False)
    return stored_pixels(image)


def _density(image: Recording, unit: str, most: int) -> tuple[int, int] | None:
    """Whole pixels to the unit, if the format has room for them."""
    scale = image.scale and image.scale.in_unit(unit)
    if not scale or not all(1 <= round(density) <= most for density in (scale.across, scale.down)):
        return None
    return round(scale.across), round(scale.down)


def _losses(image: Recording, kind: str, density: tuple[int, int] | None) -> tuple[str, ...]:
    lost = {"pixel size": image.scale and not density, "place on the map": image.map_tags}
    return tuple(f"{kind} cannot hold this image's {what}. TIFF keeps it." for what, is_lost in lost.items() if is_lost)


def write_png(image: Recording, file: BinaryIO, path: Path, progress: Progress) -> tuple[str, ...]:
    content = imagecodecs.png_encode(_pixels(image, "PNG", ("uint8", "uint16")), level=3)
    file.write(content[:_PNG_HEADER_BYTES])
    if profile := profile_of(image):
        file.write(_png_chunk(b"iCCP", b"ICC Profile\0\0" + zlib.compress(profile)))
    if density := _density(image, "m", _MOST_PNG_DENSITY):
        file.write(_png_chunk(b"pHYs", struct.pack(">II?", *density, True)))
    file.write(content[_PNG_HEADER_BYTES:])
    return _losses(image, "PNG", density)


def _png_chunk(kind: bytes, content: bytes) -> bytes:
    return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(kind + content))


def write_jpeg(image: Recording, file: BinaryIO, path: Path, progress: Progress) -> tuple[str, ...]:
    if image.alpha is not None:
        raise InputError("JPEG cannot hold this image's transparency. Choose PNG or TIFF.")
    picture = Image.fromarray(_pixels(image, "JPEG", ("uint8",)))
    density = _density(image, "inch", _MOST_JPEG_DENSITY)
    picture.save(
        file, "JPEG", quality=_JPEG_QUALITY, subsampling=0, icc_profile=profile_of(image), dpi=density or (0, 0)
    )
    return ("JPEG changes the pixels slightly. PNG and TIFF keep them exactly.", *_losses(image, "JPEG", density))
