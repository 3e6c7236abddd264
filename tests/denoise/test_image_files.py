"""Colour, orientation, opacity, bands and pixel size survive denoising."""

from dataclasses import replace

import imagecodecs
import numpy as np
import pytest
import soundfile
import tifffile
from PIL import Image, ImageOps

from workbench.engine.progress import Progress
from workbench.formats.denoise import RECORDINGS

ROWS, COLUMNS = np.mgrid[:32, :48]
RGB = np.dstack([200 - 2 * ROWS, 20 + 2 * COLUMNS, 40 + ROWS + COLUMNS]).astype(np.uint8)


def read(path):
    return RECORDINGS.read(path, Progress())


def copied(path, suffix):
    RECORDINGS.write(read(path), copy := path.with_name(f"copy{suffix}"), Progress())
    return copy


@pytest.mark.parametrize("compression", [None, "lzw", "jpeg"])
def test_ycbcr_becomes_the_same_colours(tmp_path, compression):
    ycbcr = RGB if compression == "jpeg" else np.asarray(Image.fromarray(RGB).convert("YCbCr"))
    options = {} if compression == "jpeg" else {"photometric": "ycbcr", "subsampling": (1, 1)}
    tifffile.imwrite(tmp_path / "a.tif", ycbcr, compression=compression, **options)
    assert np.abs(read(tmp_path / "a.tif").as_stored() - RGB.astype(int)).mean() < 1.5


@pytest.mark.parametrize("suffix", [".png", ".tif", ".jpg"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_an_image_is_the_way_up_that_viewers_show_it(tmp_path, suffix, orientation):
    picture = Image.fromarray(RGB)
    picture.getexif()[274] = orientation
    picture.save(path := tmp_path / f"a{suffix}", exif=picture.getexif(), dpi=(300, 150))
    expected = np.asarray(ImageOps.exif_transpose(picture)).astype(int)
    with Image.open(copied(path, suffix)) as copy:
        assert np.abs(np.asarray(ImageOps.exif_transpose(copy)) - expected).mean() < 2
        assert tuple(map(float, copy.info["dpi"])) == pytest.approx(
            (300, 150)[:: -1 if orientation > 4 else 1], abs=0.1
        )


def test_premultiplied_opacity_stays_so_in_tiff_and_is_undone_in_png(tmp_path):
    pixels = np.dstack([RGB // 2, np.full(ROWS.shape, 128, np.uint8)])
    tifffile.imwrite(path := tmp_path / "a.tif", pixels, photometric="rgb", extrasamples=["assocalpha"])
    with tifffile.TiffFile(copied(path, ".tif")) as copy:
        assert copy.pages.first.extrasamples == (1,)
        assert (copy.asarray() == pixels).all()
    assert np.abs(imagecodecs.imread(copied(path, ".png"))[..., :3] - RGB.astype(int)).max() <= 2


@pytest.mark.parametrize(("photometric", "extras"), [("rgb", (0,)), ("minisblack", (0,) * 3), ("rgb", (0, 2))])
def test_further_bands_are_denoised_and_are_not_opacity(command, tmp_path, photometric, extras):
    clean = np.dstack([RGB, 60 + ROWS, 255 - COLUMNS])[..., : len(extras) + (3 if photometric == "rgb" else 1)]
    noisy = (clean + np.random.default_rng(0).normal(0, 6, clean.shape)).clip(0, 255).astype(np.uint8)
    tifffile.imwrite(tmp_path / "a.tif", noisy, photometric=photometric, planarconfig="contig", extrasamples=extras)
    command.text("denoise", tmp_path / "a.tif", "--out", tmp_path / "b.tif")
    with tifffile.TiffFile(tmp_path / "b.tif") as result:
        assert result.pages.first.extrasamples == extras
        assert (result.asarray() - clean)[..., 3].std() < 3
    assert "saved as .tif" in command.refusal("denoise", tmp_path / "a.tif", "--out", tmp_path / "b.png")


@pytest.mark.parametrize(
    "options",
    [
        {"imagej": True, "resolution": (2, 4), "metadata": {"unit": "um"}},
        {"ome": True, "metadata": {"PhysicalSizeX": 0.5, "PhysicalSizeY": 0.25}},
    ],
)
def test_a_microscope_s_pixel_size(tmp_path, options):
    tifffile.imwrite(path := tmp_path / "a.tif", RGB[..., 0].astype(np.uint16), **options)
    with tifffile.TiffFile(copied(path, ".tif")) as copy:
        assert (copy.pages.first.resolution, copy.imagej_metadata["unit"]) == ((2, 4), "um")
    with Image.open(copied(path, ".png")) as copy:
        assert copy.info["dpi"] == pytest.approx((50800, 101600))
    assert "pixel size" in RECORDINGS.write(replace(read(path), depth="uint8"), tmp_path / "a.jpg", Progress())[-1]


def test_a_place_on_the_map_survives_a_project_too(user, tmp_path):
    keys = (1, 1, 0, 1, 3072, 0, 1, 32633)
    tags = [(33550, "d", 3, (30.0, 30.0, 0.0)), (33922, "d", 6, (0, 0, 0, 5e5, 6e6, 0)), (34735, "H", 8, keys)]
    nir = np.dstack([RGB, RGB[..., 0]])
    options = {"photometric": "rgb", "extrasamples": [0], "resolution": (4, 4), "resolutionunit": "CENTIMETER"}
    tifffile.imwrite(path := tmp_path / "a.tif", nir, extratags=tags, **options)
    user.open(path)
    user.save_and_reopen(tmp_path / "a.wbench")
    RECORDINGS.write(next(iter(user.state.items.values())), tmp_path / "b.tif", Progress())
    with tifffile.TiffFile(path) as before, tifffile.TiffFile(tmp_path / "b.tif") as after:
        assert after.geotiff_metadata == before.geotiff_metadata
        assert (after.pages.first.resolution, after.pages.first.resolutionunit) == ((4, 4), 3)


@pytest.mark.parametrize("subtype", ["GSM610", "IMA_ADPCM", "G721_32", "ULAW"])
def test_compressed_sounds(command, tmp_path, subtype):
    soundfile.write(tmp_path / "a.wav", 0.5 * np.sin(np.arange(4000) / 9), 8000, subtype)
    command.text("denoise", tmp_path / "a.wav", "--out", tmp_path / "b.wav")
    assert soundfile.info(tmp_path / "b.wav").frames == soundfile.info(tmp_path / "a.wav").frames


@pytest.mark.parametrize("name", ["ycbcr.tif", "orient6.tif", "orient6.png", "assoc.tif", "rgbnir.tif", "scale.tif"])
def test_reference_images(command, reference, tmp_path, name):
    before = read(reference / "faults/files" / name)
    command.text("denoise", reference / "faults/files" / name, "--out", tmp_path / name)
    after = read(tmp_path / name)
    assert after.planes.shape[1:] == ((48, 32) if "orient" in name else (32, 48))
    assert after.planes.mean(axis=(1, 2)) == pytest.approx(before.planes.mean(axis=(1, 2)), abs=2)
    kept = (after.is_premultiplied, after.bands, after.scale and after.scale.across)
    assert kept == (name == "assoc.tif", name == "rgbnir.tif", 2 if name == "scale.tif" else None)


def test_the_reference_sound(command, reference, tmp_path):
    command.text("denoise", reference / "faults/files/gsm610.wav", "--out", tmp_path / "b.wav")
    assert soundfile.info(tmp_path / "b.wav").frames == 8320
