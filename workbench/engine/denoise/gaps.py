"""Stand-ins for missing samples, so that a transform can run across them."""

import numpy as np
from scipy.ndimage import distance_transform_edt, uniform_filter

from workbench.arrays import Array
from workbench.engine.denoise.wavelets import noise_sd_of


def with_gaps_filled(plane: Array, random: np.random.Generator) -> Array:
    """The local level nearby plus noise like the rest. Smooth filling would pass for a stretch without any noise."""
    present = np.isfinite(plane)
    values = np.where(present, plane, 0.0)
    level = uniform_filter(values, 3) / np.maximum(uniform_filter(present.astype(float), 3), 1e-9)
    if plane.ndim == 1:
        level = np.interp(np.arange(len(plane)), np.flatnonzero(present), level[present])
    else:
        level = level[tuple(distance_transform_edt(~present, return_distances=False, return_indices=True))]
    noise = random.normal(0, noise_sd_of(np.diff(plane[present]) / 2**0.5), np.count_nonzero(~present))
    values[~present] = level[~present] + noise
    return values
