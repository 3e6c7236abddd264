import imagecodecs
import numpy as np
import pytest
import soundfile
import tifffile
from PySide6.QtCore import QPointF

from workbench.models.tables.dataset import Dataset


def error(estimate, clean):
    return np.sqrt(np.nanmean((np.asarray(estimate, float) - clean) ** 2))


@pytest.mark.parametrize(
    ("suffix", "depth", "channels"),
    [("png", "uint8", 1), ("png", "uint8", 4), ("png", "uint16", 3), ("tif", "float32", 2), ("tif", "uint16", 4)],
)
def test_an_image_keeps_its_size_depth_and_alpha(command, tmp_path, suffix, depth, channels):
    scale = {"uint8": 1, "uint16": 200, "float32": 1e-3}[depth]
    clean = scale * np.dstack([np.broadcast_to(np.linspace(70, 180, 45), (37, 45))] * channels)
    noisy = (clean + np.random.default_rng(0).normal(0, 10 * scale, clean.shape)).astype(depth)
    source, out = tmp_path / f"in.{suffix}", tmp_path / f"out.{suffix}"
    if suffix == "png":
        source.write_bytes(imagecodecs.png_encode(noisy))
    else:
        tifffile.imwrite(source, noisy, photometric="rgb" if channels > 2 else "minisblack", extrasamples=[2])
    assert command.json("denoise", source, "--out", out)["noise_sd"] == pytest.approx(10 * scale, rel=0.15)
    result, colours = np.atleast_3d(imagecodecs.imread(out)), 3 if channels > 2 else 1
    assert (result.shape, result.dtype) == (noisy.shape, noisy.dtype)
    assert (result[..., colours:] == noisy[..., colours:]).all()
    assert error(result[..., :colours], clean[..., :colours]) < 3 * scale


def test_a_sound_keeps_its_rate_channels_and_bits(command, tmp_path):
    clean = 0.5 * np.sin(np.arange(5001)[:, None] / (30, 50))
    soundfile.write(tmp_path / "in.wav", clean + np.random.default_rng(0).normal(0, 0.05, clean.shape), 8000, "PCM_24")
    command.json("denoise", tmp_path / "in.wav", "--out", tmp_path / "out.wav")
    with soundfile.SoundFile(tmp_path / "out.wav") as sound:
        assert (sound.samplerate, sound.subtype) == (8000, "PCM_24")
        assert error(sound.read(), clean) < 0.02


@pytest.mark.parametrize("method", ["auto", "mdl", "mdl-original"])
@pytest.mark.parametrize("shape", [(17,), (1001,), (8, 9), (21, 30, 1), (21, 30, 3)])
def test_an_array_of_any_size_keeps_its_shape_and_its_gaps(command, tmp_path, method, shape):
    values = np.random.default_rng(0).normal(-500, 1, shape)
    values.flat[3] = np.nan
    np.save(tmp_path / "in.npy", values)
    answer = command.json("denoise", tmp_path / "in.npy", "--out", tmp_path / "out.npy", "--method", method)
    result = np.load(tmp_path / "out.npy")
    assert (np.isnan(result) == np.isnan(values)).all() and "1 gap" in answer["warnings"][0]
    assert error(result, -500) <= 1.05 * error(values, -500)


def test_a_constant_input_is_returned_as_it_is(command, tmp_path):
    np.save(tmp_path / "in.npy", np.full(100, 7))
    assert "constant" in command.text("denoise", tmp_path / "in.npy", "--out", tmp_path / "out.npy")
    assert (np.load(tmp_path / "out.npy") == 7).all()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "x\n1\n2\n3\n", "takes 16"), ("a.csv", "x,y\n1,2\n3,4\n", "--column"), ("a.png", "text", "not a PNG"),
        ("a.jpg", "", "not a JPEG"), ("a.tif", "II*", "not a TIFF"), ("a.wav", "RIFF", "not a WAV"),
        ("a.npy", "x", "damaged"),
    ],
)  # fmt: skip
def test_bad_input_names_its_cause(command, tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    assert cause in command.refusal("denoise", tmp_path / name, "--out", tmp_path / "out.npy")


def test_the_picture_example_is_compared_saved_and_reopened(user, tmp_path):
    user.open_example("A noisy picture")
    panel = user.panel("denoise")
    page, pane = panel.cleaning, panel.cleaning.images.compared
    assert page.result.values["noise_sd"] == pytest.approx(25, rel=0.1)
    user.drag(pane, QPointF(pane.width() / 2, 90), QPointF(pane.width() / 4, 90))
    user.keys("+")
    assert pane.divider == pytest.approx(0.25, abs=0.01) and panel.cleaning.images.removed.zoom == pane.zoom
    user.will_pick(tmp_path / "clean")
    user.click(panel.cleaning.keep)
    user.settle()
    assert imagecodecs.imread(tmp_path / "clean.png").shape == (384, 576, 3)
    user.choose(page.form.fields["method"], "MDL with refinements")
    user.settle()
    headline = page.result.headline
    user.save_and_reopen(tmp_path / "a.wbench")
    assert user.panel("denoise").cleaning.view.headline.text() == headline


def test_the_comparison_shows_the_original_method_breaking_down(user):
    user.open_example("A noisy signal")
    panel = user.panel("denoise")
    user.click(panel.tabs, panel.tabs.tabRect(1).center())
    user.settle()
    _, auto, refined, original, *_ = panel.comparing.result.tables[0].rows[-1]
    assert auto < refined < original / 2
    assert not panel.comparing.result.warnings
    user.choose(panel.comparing.pickers["recording"], "noisy Doppler")
    user.settle()
    assert "noise of its own" in panel.comparing.view.warnings.text


def test_a_column_is_denoised_into_a_new_dataset(user, tmp_path):
    clean = np.repeat([0.0, 10, 4], 100)
    noisy = clean + np.random.default_rng(0).normal(size=300)
    (tmp_path / "log.csv").write_text("level\n" + "\n".join(f"{value:.4f}" for value in noisy))
    user.open(tmp_path / "log.csv")
    panel = user.go_to("denoise")
    user.press_button("Use a table's column")
    user.settle()
    user.click(panel.cleaning.keep)
    table = user.state.shown("data", Dataset)[1]
    assert error(table.column("level denoised").numbers(), clean) < 0.4


@pytest.mark.parametrize(("times", "is_even"), [(range(40), True), ([*range(20), *range(25, 45)], False)])
def test_the_time_is_passed_over_and_pointed_out_if_uneven(command, tmp_path, times, is_even):
    (tmp_path / "log.csv").write_text("time,level\n" + "".join(f"{time},{time * 7 % 11}.5\n" for time in times))
    said = command.text("denoise", tmp_path / "log.csv", "--out", tmp_path / "out.csv")
    assert "“level”" in said and ("even steps" not in said) == is_even
