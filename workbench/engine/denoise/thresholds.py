"""Classical wavelet shrinkage, which is given a noise level."""

import math

import numpy as np

from workbench.arrays import Array
from workbench.engine.denoise.wavelets import Band, Shrink


def universal_thresholds(bands: dict[Band, Array], noise_sd: float) -> dict[Band, float]:
    """VisuShrink (Donoho and Johnstone 1994): pure noise is almost surely all below it."""
    threshold = noise_sd * math.sqrt(2 * math.log(sum(band.size for band in bands.values())))
    return {band: threshold * ("d" in band[1]) for band in bands}


def bayes_thresholds(bands: dict[Band, Array], noise_sd: float) -> dict[Band, float]:
    """BayesShrink (Chang, Yu and Vetterli 2000): the noise's variance over each band's signal deviation."""
    signal = {band: float(np.square(values).mean()) - noise_sd**2 for band, values in bands.items()}
    return {band: noise_sd**2 / math.sqrt(max(signal[band], 1e-20)) * ("d" in band[1]) for band in bands}


def soft_thresholding(thresholds: dict[Band, float]) -> Shrink:
    return lambda band, values: values - np.clip(values, -thresholds[band], thresholds[band])


def wiener(noise_sd: float) -> Shrink:
    """Scales each detail by the share of signal that a first estimate finds there."""

    def shrink(band: Band, values: Array, estimate: Array) -> Array:
        energy = np.square(estimate)
        return values * (energy / (energy + noise_sd**2)) if "d" in band[1] else values

    return shrink
