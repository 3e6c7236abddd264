"""Orthonormal wavelet transforms of signals and images, and averaging over shifts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pywt

from workbench.arrays import Array
from workbench.engine.parallel import parallel_map
from workbench.engine.progress import Progress

Band = tuple[int, str]
"""A level, 0 being the finest, and a letter for each axis: `d` for detail, `a` for approximation."""
Shrink = Callable[..., Array]
"""Takes a band, its coefficients, and those of any guides; gives the new coefficients."""

_MOST_LEVELS = {1: 7, 2: 5}
_MODE = "periodization"


@dataclass(frozen=True)
class Transform:
    wavelet: str
    levels: int

    @classmethod
    def suiting(cls, shape: Sequence[int], wavelet: str) -> "Transform":
        return cls(wavelet, max(1, min(_MOST_LEVELS[len(shape)], min(shape).bit_length() - 3)))

    def padded(self, values: Array, margin: int = 0) -> Array:
        """Mirrored past its far edges, by at least `margin` and to a size that halves evenly at every level.

        The first half of the padding mirrors the end and the second the beginning, where the transform wraps around.
        """
        extra = [margin + -(size + margin) % 2**self.levels for size in values.shape]
        padded = np.pad(values, [(more // 2, more - more // 2) for more in extra], "symmetric")
        return np.roll(padded, [-(more // 2) for more in extra], range(values.ndim))

    def bands(self, values: Array) -> dict[Band, Array]:
        """The last band is the coarsest approximation."""
        bands, smooth = {}, "a" * values.ndim
        for level in range(self.levels):
            parts = pywt.dwtn(values, self.wavelet, _MODE)
            values = parts.pop(smooth)
            bands.update({(level, key): part for key, part in parts.items()})
        return {**bands, (self.levels, smooth): values}

    def shrunk(self, values: Array, shrink: Shrink, shifts: int, progress: Progress, *guides: Array) -> Array:
        """The average over `shifts` circular shifts. Shifts that differ by two share their finest level, and so on."""
        shifted_levels, axes = (shifts.bit_length() - 1) // values.ndim, tuple(range(values.ndim))
        smooth = "a" * values.ndim

        def at_level(level: int, arrays: Sequence[Array]) -> Array:
            if level == self.levels:
                return shrink((level, smooth), *arrays)

            def at_phase(phase: tuple[int, ...]) -> Array:
                moved = (np.roll(array, phase, axes) if any(phase) else array for array in arrays)
                parts = [pywt.dwtn(array, self.wavelet, _MODE) for array in moved]
                progress.check()
                new = {key: shrink((level, key), *(part[key] for part in parts)) for key in parts[0] if key != smooth}
                coarser = [part[smooth] for part in parts]
                del parts
                new[smooth] = at_level(level + 1, coarser)
                progress.check()
                whole = pywt.idwtn(new, self.wavelet, _MODE)
                return np.roll(whole, [-step for step in phase], axes) if any(phase) else whole

            if level >= shifted_levels:
                return at_phase((0,) * len(axes))
            total, *others = parallel_map(at_phase, list(product((0, 1), repeat=len(axes))), progress)
            for other in others:
                total += other
            return total / (1 + len(others))

        return at_level(0, (values, *guides))


def noise_sd_of(details: Array) -> float:
    """From the median size of details of which few hold signal (Donoho and Johnstone)."""
    return float(np.median(np.abs(details))) / 0.6744897501960817


def finest_noise_sd(bands: dict[Band, Array]) -> float:
    return noise_sd_of(bands[0, "d" * next(iter(bands.values())).ndim])
