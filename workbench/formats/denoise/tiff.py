"""TIFF, with the pixel size that ImageJ and OME give it and the place that GeoTIFF does."""

import re
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import tifffile
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, RESUNIT

from workbench import limits
from workbench.arrays import Array
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.denoise.pixels import decoding, image_of, profile_of, stored_pixels, upright
from workbench.formats.files import plain_name, read_bytes
from workbench.models.denoise.recording import MOST_CHANNELS, Recording, Scale

_COLOURS = {PHOTOMETRIC.MINISBLACK: 1, PHOTOMETRIC.RGB: 3, PHOTOMETRIC.YCBCR: 3}
_ALPHAS = (EXTRASAMPLE.ASSOCALPHA, EXTRASAMPLE.UNASSALPHA)
_UNITS = {RESUNIT.INCH: "inch", RESUNIT.CENTIMETER: "cm", RESUNIT.MILLIMETER: "mm", RESUNIT.MICROMETER: "um"}
_STANDARD_UNITS = {"inch": RESUNIT.INCH, "cm": RESUNIT.CENTIMETER}
_MAP_TAGS = {"33550": "d", "33922": "d", "34264": "d", "34735": "H", "34736": "d", "34737": "s", "42113": "s"}
"""GeoTIFF's tags and GDAL's value for no data, with their types."""
_USUAL_LUMA = (299, 1000, 587, 1000, 114, 1000)


def read(path: Path, progress: Progress) -> Recording:
    content = read_bytes(path, progress)
    with decoding("TIFF"), tifffile.TiffFile(BytesIO(content)) as tiff:
        page = tiff.pages.first
        if sum(not other.aspage().is_reduced for other in tiff.pages) > 1 or page.imagedepth > 1:
            raise InputError("it holds several images. Save the one you want as a file of its own.")
        if (colours := _COLOURS.get(page.photometric)) is None:  # type: ignore[call-overload]
            raise InputError("it is neither plain grey nor RGB. Convert it first.")
        alpha_at = next((colours + place for place, kind in enumerate(page.extrasamples) if kind in _ALPHAS), None)
        channels = page.samplesperpixel - (alpha_at is not None)
        if channels > MOST_CHANNELS:
            raise InputError(f"it has {channels} bands. Save it in parts of up to {MOST_CHANNELS}.")
        limits.IMAGE_PIXELS.check(page.imagewidth * page.imagelength, "the image")
        image = replace(
            image_of(plain_name(path), _pixels(page), alpha_at, page.iccprofile),
            bands=channels - colours,
            is_premultiplied=EXTRASAMPLE.ASSOCALPHA in page.extrasamples,
            scale=_scale(tiff, page),
            map_tags={code: _tag_value(page, code) for code in _MAP_TAGS if int(code) in page.tags},
        )
        return upright(image, page.tags.valueof("Orientation"))


def _pixels(page: tifffile.TiffPage) -> Array:
    """The JPEG decoder makes RGB of YCbCr by itself."""
    is_ycbcr = page.photometric == PHOTOMETRIC.YCBCR and page.compression not in (COMPRESSION.JPEG, COMPRESSION.OJPEG)
    if is_ycbcr and page.subsampling not in (None, (1, 1)):
        raise InputError("its colours are subsampled YCbCr. Convert it to RGB first.")
    pixels = np.moveaxis(page.asarray(), 0, -1) if page.axes == "SYX" else page.asarray()
    if is_ycbcr:
        pixels[..., :3] = _rgb(pixels[..., :3], page)
    return pixels


def _rgb(pixels: Array, page: tifffile.TiffPage) -> Array:
    """By section 21 of TIFF 6.0."""
    top = 2**page.bitspersample - 1
    middle = (top + 1) // 2
    red, green, blue = _fractions(page.tags.valueof("YCbCrCoefficients", _USUAL_LUMA))
    ranges = page.tags.valueof("ReferenceBlackWhite", (0, 1, top, 1, *(middle, 1, top, 1) * 2))
    black, white = _fractions(ranges).reshape(3, 2).T
    levels = (pixels - black) * [top, middle - 1, middle - 1] / (white - black)
    luma, to_blue, to_red = np.moveaxis(levels, -1, 0)
    reds = luma + to_red * (2 - 2 * red)
    blues = luma + to_blue * (2 - 2 * blue)
    greens = (luma - red * reds - blue * blues) / green
    return np.dstack([reds, greens, blues]).round().clip(0, top)


def _fractions(numbers: Any) -> Array:
    return np.divide(numbers[::2], numbers[1::2])


def _scale(tiff: tifffile.TiffFile, page: tifffile.TiffPage) -> Scale | None:
    ome = dict(re.findall(r'PhysicalSize(X|Y|XUnit)="([^"]*)"', page.description if page.is_ome else ""))
    if float(ome.get("X", 0)) > 0 and float(ome.get("Y", 0)) > 0:
        return Scale.if_stated(1 / float(ome["X"]), 1 / float(ome["Y"]), ome.get("XUnit", "um"))
    if "XResolution" not in page.tags:
        return None
    unit = _UNITS.get(page.resolutionunit) or (tiff.imagej_metadata or {}).get("unit", "")  # type: ignore[call-overload]
    return Scale.if_stated(*page.resolution, str(unit))


def _tag_value(page: tifffile.TiffPage, code: str) -> tuple[float, ...] | str:
    value = page.tags[int(code)].value
    return str(value) if _MAP_TAGS[code] == "s" else tuple(np.ravel(value).astype(float).tolist())


def write(image: Recording, file: BinaryIO, path: Path, progress: Progress) -> tuple[str, ...]:
    if not image.is_image or image.colours not in (1, 3):
        raise InputError("Only a grey or colour image can be saved as TIFF. Choose .wav or .npy.")
    extras = ["unspecified"] * image.bands
    if image.alpha is not None:
        extras.append("assocalpha" if image.is_premultiplied else "unassalpha")
    tags = [
        (int(code), kind, len(value), tuple(map(int, value)) if kind == "H" else value, True)
        for code, kind in _MAP_TAGS.items()
        if (value := image.map_tags.get(code))
    ]
    tifffile.imwrite(
        content := BytesIO(),
        stored_pixels(image),
        photometric="rgb" if image.colours == 3 else "minisblack",
        planarconfig="contig" if extras else None,
        extrasamples=extras or None,
        iccprofile=profile_of(image),
        extratags=tags,
        **_scale_options(image.scale),
    )
    file.write(content.getbuffer())
    return ()


def _scale_options(scale: Scale | None) -> dict[str, Any]:
    """TIFF itself knows only inches and centimetres. ImageJ names any other unit in the description."""
    if scale is None:
        return {}
    options = {
        "resolution": (scale.across, scale.down),
        "resolutionunit": _STANDARD_UNITS.get(scale.unit, RESUNIT.NONE),
    }
    if scale.unit and scale.unit not in _STANDARD_UNITS:
        unit = scale.unit.encode("ascii", "backslashreplace").decode()
        return options | {"description": f"ImageJ=1.11a\nunit={unit}\n", "metadata": None}
    return options
