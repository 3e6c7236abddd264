"""Denoising: accuracy against scikit-image and published BM3D, speed, and a 24-megapixel photograph."""

import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from skimage.restoration import cycle_spin, denoise_nl_means, denoise_wavelet, estimate_sigma

from tests.benchmarks.timing import REFERENCE, run_command, seconds
from tests.denoise.test_methods import ORIGINAL, SIGNALS, cleaned, mean_psnr, psnr
from workbench.analyses.denoise.denoise import DENOISE, DenoiseSettings
from workbench.analyses.denoise.source import DenoiseInputs
from workbench.engine.denoise.methods import Method
from workbench.engine.parallel import cores
from workbench.engine.progress import Progress
from workbench.models.denoise.recording import Recording

LEVELS = (10, 25, 50)
IMAGES = [np.asarray(Image.open(path).convert("L"), float) for path in sorted((REFERENCE / "images").glob("*.png"))]


def spun(noisy, workers=1):
    options = {"wavelet": "db3", "wavelet_levels": 7 if noisy.ndim == 1 else 5}
    return cycle_spin(noisy, denoise_wavelet, 15 if noisy.ndim == 1 else 3, func_kw=options, workers=workers)


def peer(noisy):
    """scikit-image's best: BayesShrink with 16 shifts on signals, and non-local means on images."""
    if noisy.ndim == 1:
        return spun(noisy)
    noise_sd = estimate_sigma(noisy)
    return denoise_nl_means(noisy, 5, 6, 0.8 * noise_sd, sigma=noise_sd)


def figures(values):
    return " / ".join(f"{value:.2f}" for value in values)


VARIANTS = {
    "original": ORIGINAL,
    "refined": Method("mdl"),
    "refined, 16 shifts": Method("mdl", shifts=16),
    "Auto": Method(),
}
TARGETS = {
    "signals": ("35.7 / 26.7 / 18.7", "37.2 / 30.6 / 26.3", "39.5 / 32.1 / 27.2", "peer + 2 / 0.5 / 0.5"),
    "images": ("30.2 / 25.1 / 18.6", "30.6 / 26.1 / 23.3", "32.5 / 27.5 / 24.2", "34.4 / 30.1 / 26.6"),
}


def accuracy():
    for kind, inputs, repeats in (("signals", SIGNALS, 20), ("images", IMAGES, 1)):
        for (name, method), target in zip(VARIANTS.items(), TARGETS[kind], strict=True):
            scores = [mean_psnr(inputs, method, level, repeats) for level in LEVELS]
            yield f"{kind}, PSNR at noise 10 / 25 / 50: {name}", figures(scores), target
        random = np.random.default_rng(0)
        scores = [
            np.mean([psnr(x, peer(x + random.normal(0, level, x.shape))) for x in inputs * repeats]) for level in LEVELS
        ]
        yield f"{kind}: scikit-image's best", figures(scores), ""
        gains = [mean_psnr([x], Method(), level) - 20 * np.log10(255 / level) for x in inputs for level in (5, 100)]
        yield f"{kind}: Auto's least gain at noise 5 and 100", f"{min(gains):.1f} dB", "0 dB"
    yield "images: Auto on the clean originals", figures(psnr(x, cleaned(x, Method())) for x in IMAGES), ""


def timed(planes, **options):
    inputs, settings = DenoiseInputs(Recording("noisy", planes)), DenoiseSettings(**options)
    return min(DENOISE(inputs, settings, Progress()).seconds for _ in range(3))


def speed():
    random = np.random.default_rng(0)
    image = max(IMAGES, key=np.size) + random.normal(0, 25, (512, 512))
    signal = np.repeat(SIGNALS[3], 512) + random.normal(0, 25, 2**20)
    for name, noisy in (("512 x 512", image), ("1,048,576 samples", signal)):
        ours = timed(noisy[None], method="mdl", shifts="16")
        theirs = min(seconds(lambda x=noisy, n=workers: spun(x, n), 2) for workers in {1, cores()})
        yield f"MDL, 16 shifts, {name}, against cycle_spin", f"{theirs / ours:.1f}x ({ours:.3f} s)", "2x"
        yield f"Auto, {name}", f"{timed(noisy[None]):.2f} s", "2 s" * (noisy.ndim == 2)


def photograph():
    with tempfile.TemporaryDirectory() as folder:
        clean = np.asarray(Image.fromarray(IMAGES[1]).resize((6000, 4000)))[..., None]
        noisy = clean + 15 * np.random.default_rng(0).standard_normal((4000, 6000, 3), np.float32)
        Image.fromarray(noisy.clip(0, 255).astype(np.uint8)).save(source := Path(folder, "in.tif"))
        _, wall, peak = run_command("denoise", source, "--out", Path(folder, "out.tif"))
    yield "Auto, 24 megapixels in colour, whole command", f"{wall:.0f} s, {peak:,.0f} MB", "4,000 MB"


def run():
    yield from accuracy()
    yield from speed()
    yield from photograph()
