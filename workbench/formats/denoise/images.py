"""PNG, TIFF and JPEG. Pillow would cut 16-bit colour to 8 bits, so it decodes only JPEG."""

import math
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

import imagecodecs
import numpy as np
import tifffile
from PIL import Image, ImageOps, JpegImagePlugin, PngImagePlugin

from workbench import limits
from workbench.arrays import Array
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.files import plain_name, read_bytes
from workbench.models.denoise.recording import Recording

_JPEG_QUALITY = 95


@contextmanager
def _decoding(kind: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, SyntaxError, RuntimeError, LookupError, struct.error) as error:
        raise InputError(f"it is damaged or not a {kind} image ({error}). Save it again from its source.") from error


def _recording(path: Path, pixels: Array, profile: bytes | None) -> Recording:
    """`pixels` has its channels last. Of two or four channels, the last is opacity."""
    planes = np.moveaxis(np.atleast_3d(pixels), -1, 0)
    if planes.dtype.kind not in "iuf" or len(planes) > 4:
        raise InputError("only grey and colour images of 8 bits or more can be denoised. Convert it first.")
    colours = 3 if len(planes) >= 3 else 1
    alpha = planes[colours].copy() if len(planes) > colours else None
    colour_profile = np.frombuffer(profile, np.uint8) if profile else None
    return Recording(plain_name(path), planes[:colours].copy(), planes.dtype.name, alpha, colour_profile=colour_profile)


def read_png(path: Path, progress: Progress) -> Recording:
    content = read_bytes(path, progress)
    with _decoding("PNG"):
        header = PngImagePlugin.PngImageFile(BytesIO(content))
        limits.IMAGE_PIXELS.check(math.prod(header.size), "the image")
        return _recording(path, imagecodecs.png_decode(content), header.info.get("icc_profile"))


def read_jpeg(path: Path, progress: Progress) -> Recording:
    content = read_bytes(path, progress)
    with _decoding("JPEG"):
        image = JpegImagePlugin.JpegImageFile(BytesIO(content))
        limits.IMAGE_PIXELS.check(math.prod(image.size), "the image")
        if image.mode not in ("L", "RGB"):
            raise InputError(f"its colours are {image.mode}. Convert it to RGB first.")
        return _recording(path, np.asarray(ImageOps.exif_transpose(image)), image.info.get("icc_profile"))


def read_tiff(path: Path, progress: Progress) -> Recording:
    content = read_bytes(path, progress)
    with _decoding("TIFF"), tifffile.TiffFile(BytesIO(content)) as tiff:
        page, kinds = tiff.pages.first, tifffile.PHOTOMETRIC
        if sum(not other.aspage().is_reduced for other in tiff.pages) > 1 or page.imagedepth > 1:
            raise InputError("it holds several images. Save the one you want as a file of its own.")
        if page.photometric not in (kinds.MINISBLACK, kinds.RGB, kinds.YCBCR) or page.samplesperpixel > 4:
            raise InputError("it is neither plain grey nor RGB. Convert it first.")
        limits.IMAGE_PIXELS.check(page.imagewidth * page.imagelength, "the image")
        pixels = page.asarray()
        return _recording(path, np.moveaxis(pixels, 0, -1) if page.axes == "SYX" else pixels, page.iccprofile)


def _pixels(image: Recording, kind: str, depths: tuple[str, ...] = ()) -> Array:
    if not image.is_image or len(image.planes) not in (1, 3):
        raise InputError(f"Only a grey or colour image can be saved as {kind}. Choose .wav or .npy.")
    if depths and image.depth not in depths:
        raise InputError(f"{kind} cannot hold this image's {image.depth} samples. Choose TIFF.")
    pixels = image.as_stored() if image.alpha is None else np.dstack([image.as_stored(), image.alpha])
    return np.ascontiguousarray(pixels[..., 0] if pixels.shape[-1] == 1 else pixels)


def _profile(image: Recording) -> bytes | None:
    return None if image.colour_profile is None else image.colour_profile.tobytes()


def write_png(image: Recording, file: BinaryIO, path: Path, progress: Progress) -> tuple[str, ...]:
    pixels = _pixels(image, "PNG", ("uint8", "uint16"))
    if image.depth == "uint8":
        Image.fromarray(pixels).save(file, "PNG", icc_profile=_profile(image), compress_level=3)
        return ()
    file.write(imagecodecs.png_encode(pixels, level=3))
    return ("The colour profile was left out of this 16-bit PNG. TIFF keeps it.",) if _profile(image) else ()


def write_jpeg(image: Recording, file: BinaryIO, path: Path, progress: Progress) -> tuple[str, ...]:
    if image.alpha is not None:
        raise InputError("JPEG cannot hold this image's transparency. Choose PNG or TIFF.")
    picture = Image.fromarray(_pixels(image, "JPEG", ("uint8",)))
    picture.save(file, "JPEG", quality=_JPEG_QUALITY, subsampling=0, icc_profile=_profile(image))
    return ("JPEG changes the pixels slightly. PNG and TIFF keep them exactly.",)


def write_tiff(image: Recording, file: BinaryIO, path: Path, progress: Progress) -> tuple[str, ...]:
    tifffile.imwrite(
        content := BytesIO(),
        _pixels(image, "TIFF"),
        photometric="rgb" if len(image.planes) == 3 else "minisblack",
        extrasamples=None if image.alpha is None else ["unassalpha"],
        iccprofile=_profile(image),
    )
    file.write(content.getbuffer())
    return ()
