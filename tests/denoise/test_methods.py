import numpy as np
import pytest
import pywt
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.special import gammaln
from skimage.restoration import denoise_wavelet

from workbench.engine.denoise.mdl import Refinements, split_coefficients
from workbench.engine.denoise.methods import Method, denoise
from workbench.engine.denoise.standard_signals import standard_signals
from workbench.engine.denoise.wavelets import Transform
from workbench.engine.progress import Progress

ORIGINAL = Method("mdl", Refinements(False, False, False))
SIGNALS = list(standard_signals().values())


def cleaned(values, method):
    return denoise(values[None], method, Progress()).planes[0]


def psnr(clean, estimate):
    return 10 * np.log10(255**2 / np.mean((estimate - clean) ** 2))


def mean_psnr(inputs, method, noise_sd, repeats=1):
    random = np.random.default_rng(noise_sd)
    return np.mean([psnr(x, cleaned(x + random.normal(0, noise_sd, x.shape), method)) for x in inputs * repeats])


@given(st.integers(0, 10**6), st.booleans())
def test_the_split_is_the_shortest_of_all(seed, index_cost):
    random = np.random.default_rng(seed)
    values = random.normal(size=60) * np.where(random.random(60) < 0.2, 8, 1)
    squares = np.sort(values**2)[::-1]

    def length(k):
        clusters = sum(len(part) / 2 * np.log(part.mean()) + np.log(len(part)) / 2 for part in np.split(squares, [k]))
        return clusters + index_cost * (gammaln(61) - gammaln(k + 1) - gammaln(61 - k))

    split = split_coefficients({(0, "d"): values}, Refinements(index_cost, False, False))
    assert split.clusters[0, "d"].kept == min(range(1, 58), key=length)
    assert split.length == pytest.approx(length(split.clusters[0, "d"].kept))


@pytest.mark.parametrize("shape", [(64,), (32, 48)])
def test_shared_shifts_equal_shifting_the_input(shape):
    values, axes = np.random.default_rng(0).normal(size=shape), tuple(range(len(shape)))
    expected = []
    for shift in np.ndindex((16,) if len(shape) == 1 else (4, 4)):
        levels = pywt.wavedecn(np.roll(values, shift, axes), "haar", "periodization", level=4)
        flat, places = pywt.coeffs_to_array(levels)
        kept = pywt.array_to_coeffs(flat * (np.abs(flat) > 1), places)
        expected.append(np.roll(pywt.waverecn(kept, "haar", "periodization"), -np.array(shift), axes))
    ours = Transform("haar", 4).shrunk(values, lambda band, part: part * (np.abs(part) > 1), 16, Progress())
    assert ours == pytest.approx(np.mean(expected, axis=0))


@pytest.mark.parametrize(("ours", "theirs"), [("bayesshrink", "BayesShrink"), ("visushrink", "VisuShrink")])
def test_the_classical_methods_agree_with_scikit_image(ours, theirs):
    noisy = SIGNALS[1] + np.random.default_rng(0).normal(0, 10, 2048)
    peer = denoise_wavelet(noisy, wavelet="haar", wavelet_levels=7, method=theirs)
    assert cleaned(noisy, Method(ours, wavelet="haar")) == pytest.approx(peer, abs=1e-2)


@pytest.mark.parametrize(
    ("method", "published"),
    [
        (ORIGINAL, (30.2, 25.1, 18.6)),
        (Method("mdl"), (30.6, 26.1, 23.3)),
        (Method("mdl", shifts=16), (32.5, 27.5, 24.2)),
    ],
)
def test_mdl_reproduces_the_reference_figures_on_images(reference, method, published):
    images = [np.asarray(Image.open(path).convert("L"), float) for path in sorted((reference / "images").glob("*.png"))]
    assert [mean_psnr(images, method, noise_sd) for noise_sd in (10, 25, 50)] == pytest.approx(published, abs=0.3)


def test_the_index_cost_stops_pure_noise_from_being_kept():
    bands = Transform("db3", 7).bands(np.random.default_rng(0).normal(size=8192))
    original, indexed = (split_coefficients(bands, Refinements(flag, False, False)) for flag in (False, True))
    assert 1 - original.noise_count / 8192 == pytest.approx(0.61, abs=0.04)
    assert indexed.noise_count > 8180


def rings(size=96):
    return 128 + 100 * np.sign(np.sin(np.hypot(*np.mgrid[:size, : size + 5]) / 5))


@pytest.mark.parametrize("noise_sd", [5, 25, 100])
def test_auto_improves_on_the_input_and_on_plain_mdl(noise_sd):
    for inputs in (SIGNALS, [rings()]):
        auto = mean_psnr(inputs, Method(), noise_sd)
        assert auto > mean_psnr(inputs, Method("mdl"), noise_sd) + 1
        assert auto > 20 * np.log10(255 / noise_sd) + 3


def test_auto_leaves_a_clean_input_almost_untouched():
    assert all(np.abs(cleaned(clean, Method()) - clean).max() < 0.1 for clean in SIGNALS)
    assert np.abs(cleaned(rings(), Method()) - rings()).max() < 0.1


@pytest.mark.parametrize("shape", [(2000,), (100, 130)])
def test_auto_removes_nearly_all_of_pure_noise_and_measures_it(shape):
    estimate = denoise(np.random.default_rng(1).normal(1e6, 3, (1, *shape)), Method(), Progress())
    assert np.mean((estimate.planes - 1e6) ** 2) < 0.03 * 9
    assert estimate.noise_sd == pytest.approx(3, rel=0.08)
