"""Finds the lengths of season that are worth trying, from the periodogram of what a model could not foresee."""

import numpy as np

from workbench.arrays import Floats
from workbench.engine.sequences.structural.model import MOST_HARMONICS

FEWEST_CYCLES = 3
"""A season that no calendar suggests must come round this often."""
_LONGEST_WHOLE_PERIOD = 400
_FEWEST_FOR_MEMORY = 30
_PADDING = 8
_NEIGHBOURS = 32
"""The background at a frequency is the median of about so many around it."""
_FRACTION_COST = 2.0
"""In log-likelihood: seasons of a whole number of steps are the commoner."""


def likely_periods(innovations: Floats) -> list[float]:
    """The whole number of steps that stands out most, and any fraction that stands out more. None if nothing does."""
    steps = len(innovations)
    if steps < 2 * FEWEST_CYCLES + 2 or np.isnan(innovations).all():
        return []
    length = _PADDING * 2 ** int(np.ceil(np.log2(steps)))
    raw = np.abs(np.fft.rfft(np.nan_to_num(innovations - np.nanmean(innovations)), length)) ** 2
    power = raw / _background(raw, length / steps)
    whole = np.arange(2.0, min(steps // FEWEST_CYCLES, _LONGEST_WHOLE_PERIOD) + 1)
    fractions = _peak_period(raw, power, length, steps) * np.arange(1, 4)
    fractions = fractions[fractions <= steps / FEWEST_CYCLES]
    # Among so many frequencies, chance alone makes one stand out by the logarithm of their number.
    best_score = np.log(steps)
    periods = []
    for candidates, cost in ((whole, 0.0), (fractions, _FRACTION_COST)):
        scores = _scores(power, length, candidates.astype(float)) - cost
        if len(scores) and scores.max() > best_score:
            best_score = scores.max()
            periods.append(float(f"{candidates[scores.argmax()]:.5g}"))
    return list(dict.fromkeys(periods))


def memory_gain(innovations: Floats) -> float:
    """The log-likelihood to be gained by foreseeing each innovation from the last two, less BIC's penalty.

    Short memory and loose cycles gain by it, and would otherwise pass for a long season.
    """
    known = ~np.isnan(innovations)
    count = int(known.sum())
    if count < _FEWEST_FOR_MEMORY:
        return 0.0
    filled = np.nan_to_num(innovations)
    variance = filled @ filled + 1e-300
    first, second = (filled[lag:] @ filled[:-lag] / variance for lag in (1, 2))
    partial = (second - first**2) / (1 - first**2)
    gains = np.cumsum([0, *(-count * np.log1p(-np.square([first, partial])) - np.log(count)) / 2])
    return float(gains.max())


def _background(power: Floats, spacing: float) -> Floats:
    """The mean power of noise, which a few peaks do not move. `spacing` parts frequencies that are independent."""
    blocks = max(1, round(len(power) / spacing / _NEIGHBOURS))
    width = len(power) // blocks
    medians = np.median(power[: blocks * width].reshape(blocks, width), axis=1)
    return np.interp(np.arange(len(power)), (np.arange(blocks) + 0.5) * width, medians) / np.log(2) + 1e-300


def _peak_period(raw: Floats, power: Floats, length: int, steps: int) -> float:
    """By a parabola through the highest point and its neighbours."""
    lowest = min(FEWEST_CYCLES * length // steps, len(power) - 2)
    peak = lowest + int(power[lowest:-1].argmax())
    before, top, after = raw[peak - 1 : peak + 2]
    bend = 2 * top - before - after
    shift = np.clip((after - before) / (2 * bend), -1, 1) if bend > 0 else 0
    return max(2.0, length / (peak + shift))


def _scores(power: Floats, length: int, periods: Floats) -> Floats:
    """About −ln of the chance that noise gives the first few harmonics so much power, for the best number of them."""
    harmonics = np.arange(1, MOST_HARMONICS + 1)
    places = np.rint(length * harmonics / periods[:, None]).astype(np.intp)
    means = np.maximum(power[np.minimum(places, len(power) - 1)].cumsum(axis=1) / harmonics, 1)
    return (harmonics * (means - 1 - np.log(means)) * (places < len(power))).max(axis=1)
