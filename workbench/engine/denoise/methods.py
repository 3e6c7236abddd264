"""The denoising methods, on planes of the shape (channels, samples) or (channels, rows, columns)."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from scipy.fft import dct

from workbench.arrays import Array
from workbench.engine.denoise import thresholds
from workbench.engine.denoise.mdl import Refinements, Split, split_coefficients
from workbench.engine.denoise.patches import filter_groups, patch_noise_sd
from workbench.engine.denoise.wavelets import Band, Transform, finest_noise_sd
from workbench.engine.parallel import parallel_map
from workbench.engine.progress import Progress

_SIGNAL_WAVELETS = ("haar", "db2", "db3", "sym6")
_SIGNAL_SHIFTS, _SIGNAL_MARGIN = 32, 256
_NEGLIGIBLE_NOISE = 1e-6


@dataclass(frozen=True)
class Method:
    name: Literal["auto", "mdl", "visushrink", "bayesshrink"] = "auto"
    refinements: Refinements = field(default_factory=Refinements)
    wavelet: str = "db3"
    shifts: int = 1


@dataclass(frozen=True, eq=False)
class Estimate:
    """`shares` (kept in each band), `split` and `wavelet` describe the first plane, which for colour is brightness."""

    planes: Array
    noise_sd: float
    wavelet: str
    shares: dict[Band, float]
    split: Split | None


def denoise(planes: Array, method: Method, progress: Progress) -> Estimate:
    """An image's channels are rotated into brightness and colour differences. The planes must not be constant."""
    # Single precision is quicker, and loses nothing once the offset and the unit are taken out.
    low, high = float(planes.min()), float(planes.max())
    offset, unit = min(max(0.0, low), high), high - low
    scaled = np.empty(planes.shape, np.float32)
    for channel, plane in enumerate(planes):
        progress.check()
        scaled[channel] = (plane.astype(np.float64) - offset) / unit
    is_image = planes.ndim == 3
    rotation = dct(np.eye(len(planes), dtype=np.float32), axis=0, norm="ortho")
    if is_image and len(planes) > 1:
        scaled = np.einsum("ij,jyx->iyx", rotation, scaled)

    if method.name == "auto" and is_image:
        estimate = _auto_image(scaled, progress)
    else:
        parts = []
        for channel, plane in enumerate(scaled):
            progress.report(channel / len(scaled) if len(scaled) > 1 else None)
            parts.append(
                _auto_signal(plane, progress) if method.name == "auto" else _by_wavelets(plane, method, progress)
            )
        noise_sd = float(np.sqrt(np.mean([part.noise_sd**2 for part in parts])))
        estimate = replace(parts[0], planes=np.stack([part.planes for part in parts]), noise_sd=noise_sd)

    cleaned = estimate.planes
    if is_image and len(planes) > 1:
        cleaned = np.einsum("ji,jyx->iyx", rotation, cleaned)
    cleaned = cleaned.astype(np.result_type(planes.dtype, np.float32), copy=False)
    cleaned *= unit
    cleaned += offset
    return replace(estimate, planes=cleaned, noise_sd=estimate.noise_sd * unit)


def _by_wavelets(plane: Array, method: Method, progress: Progress, margin: int = 0) -> Estimate:
    """The thresholds are chosen once, without a shift, and serve for every shift."""
    transform = Transform.suiting(plane.shape, method.wavelet)
    padded = transform.padded(plane, margin)
    bands, split = transform.bands(padded), None
    progress.check()
    if method.name in ("auto", "mdl"):
        split = split_coefficients(bands, method.refinements)
        noise_sd, shrink = split.noise_sd, split.shrink
        cuts = {band: cluster.threshold for band, cluster in split.clusters.items()}
    else:
        noise_sd = finest_noise_sd(bands)
        choose = thresholds.universal_thresholds if method.name == "visushrink" else thresholds.bayes_thresholds
        shrink = thresholds.soft_thresholding(cuts := choose(bands, noise_sd))
    progress.check()
    shares = {band: float((np.abs(values) >= cuts[band]).mean()) for band, values in bands.items()}
    del bands
    cleaned = transform.shrunk(padded, shrink, method.shifts, progress)
    return Estimate(cleaned[tuple(map(slice, plane.shape))], noise_sd, method.wavelet, shares, split)


def _auto_signal(signal: Array, progress: Progress) -> Estimate:
    """MDL with the wavelet that gives the shortest code, then Wiener filters guided by that estimate."""
    lengths = {}
    for wavelet in _SIGNAL_WAVELETS:
        progress.check()
        transform = Transform.suiting(signal.shape, wavelet)
        padded = transform.padded(signal, _SIGNAL_MARGIN)
        lengths[wavelet] = split_coefficients(transform.bands(padded), Refinements()).length
    best, runner_up, *_ = sorted(lengths, key=lengths.__getitem__)
    first = _by_wavelets(signal, Method("mdl", wavelet=best, shifts=_SIGNAL_SHIFTS), progress, _SIGNAL_MARGIN)
    noise_sd = finest_noise_sd(Transform("db3", 1).bands(signal))
    if noise_sd < _NEGLIGIBLE_NOISE:
        return replace(first, planes=signal, noise_sd=0.0)
    guide, wiener = transform.padded(first.planes, _SIGNAL_MARGIN), thresholds.wiener(noise_sd)
    passes = [
        Transform(wavelet, transform.levels).shrunk(padded, wiener, _SIGNAL_SHIFTS, progress, guide)
        for wavelet in (best, runner_up)
    ]
    return replace(first, planes=((passes[0] + passes[1]) / 2)[: len(signal)], noise_sd=noise_sd)


def _auto_image(planes: Array, progress: Progress) -> Estimate:
    """Similar patches are found in an MDL estimate; their groups are thresholded, then Wiener filtered."""
    progress.report(None, "Finding a first estimate")
    first = _by_wavelets(planes[0], Method("mdl", shifts=4), progress)
    noise_sds = np.array(parallel_map(patch_noise_sd, list(planes), progress))
    noise_sd = float(np.sqrt(np.mean(noise_sds**2)))
    if noise_sd < _NEGLIGIBLE_NOISE:
        return replace(first, planes=planes, noise_sd=0.0)
    progress.report(0.0, "Filtering similar patches")
    noise_sds = noise_sds.clip(_NEGLIGIBLE_NOISE)
    guide = filter_groups(planes, (first.planes[None] + planes[:1]) / 2, noise_sds, False, progress, 0.0)
    return replace(first, planes=filter_groups(planes, guide, noise_sds, True, progress, 0.5), noise_sd=noise_sd)


def warm_up() -> None:
    denoise(np.random.default_rng(0).random((1, 24, 24)), Method(), Progress())
