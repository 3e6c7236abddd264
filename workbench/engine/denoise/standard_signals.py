"""The four test functions of Donoho and Johnstone (1994), scaled to run from 0 to 255."""

import numpy as np

from workbench.arrays import Floats

_PLACES = np.array([0.1, 0.13, 0.15, 0.23, 0.25, 0.4, 0.44, 0.65, 0.76, 0.78, 0.81])
_JUMPS = np.array([4, -5, 3, -4, 5, -4.2, 2.1, 4.3, -3.1, 2.1, -4.2])
_PEAKS = np.array([4, 5, 3, 4, 5, 4.2, 2.1, 4.3, 3.1, 5.1, 4.2])
_WIDTHS = np.array([0.005, 0.005, 0.006, 0.01, 0.01, 0.03, 0.01, 0.01, 0.005, 0.008, 0.005])


def standard_signals(samples: int = 2048) -> dict[str, Floats]:
    time = (np.arange(samples) + 0.5) / samples
    offsets = time[:, None] - _PLACES
    signals = {
        "Blocks": (offsets > 0) @ _JUMPS,
        "Bumps": (1 + np.abs(offsets / _WIDTHS)) ** -4 @ _PEAKS,
        "HeaviSine": 4 * np.sin(4 * np.pi * time) - np.sign(time - 0.3) - np.sign(0.72 - time),
        "Doppler": np.sqrt(time * (1 - time)) * np.sin(2.1 * np.pi / (time + 0.05)),
    }
    return {name: 255 * (signal - signal.min()) / np.ptp(signal) for name, signal in signals.items()}
