"""The plots of a denoising."""

import numpy as np

from workbench.engine.denoise.methods import Estimate
from workbench.models.denoise.recording import Recording
from workbench.models.figures.figure import Axis, Bars, Figure, Line, Points, Rule

_DIRECTIONS = {"d": "", "da": "Horizontal", "ad": "Vertical", "dd": "Diagonal"}
_MOST_CHANNELS_DRAWN = 2


def signal_figures(before: Recording, after: Recording) -> tuple[Figure, ...]:
    x = np.arange(before.planes.shape[1]) / before.rate if before.rate else np.arange(1.0, before.planes.shape[1] + 1)
    time = Axis("Seconds" if before.rate else "Sample", limits=(float(x[0]), float(x[-1])))
    value = Axis("Amplitude" if before.rate else before.name)
    figures = []
    for channel, (noisy, clean) in enumerate(zip(before.planes[:_MOST_CHANNELS_DRAWN], after.planes, strict=False)):
        which = f", channel {channel + 1} of {len(before.planes)}" if len(before.planes) > 1 else ""
        lines = (Line(x, noisy, "Before", "faint", width=1), Line(x, clean, "After", "accent", width=1.6))
        figures.append(Figure(f"Before and after{which}", time, value, lines))
        figures.append(Figure(f"Removed{which}", time, value, (Line(x, noisy - clean, colour="muted", width=1),)))
    return tuple(figures)


def model_figures(estimate: Estimate, is_first_step: bool) -> tuple[Figure, ...]:
    note = " (rough estimate)" if is_first_step else ""
    return (*_code_length(estimate, note), _shares(estimate, note))


def _code_length(estimate: Estimate, note: str) -> tuple[Figure, ...]:
    if (split := estimate.split) is None:
        return ()
    best = split.lengths.argmin()
    bits = (split.lengths - split.lengths[best]) / np.log(2)
    shown = np.union1d(np.searchsorted(split.counts, np.geomspace(1, split.counts[-1], 300).round()), [best])
    layers: list[Line | Points | Rule] = [
        Line(split.counts[shown], bits[shown], colour="accent"),
        Points(split.counts[[best]], bits[[best]], "Shortest", "evidence"),
    ]
    if split.refinements.subbands:
        layers.append(Rule((split.length - split.lengths[best]) / np.log(2), "With subbands", "good"))
    return (
        Figure(f"Code length{note}", Axis("Coefficients kept", "log"), Axis("Bits above the shortest"), tuple(layers)),
    )


def _shares(estimate: Estimate, note: str) -> Figure:
    keys = [key for key in _DIRECTIONS if (0, key) in estimate.shares]
    levels, width = np.arange(len(estimate.shares) // len(keys) - (len(keys) == 1)), 0.8 / len(keys)
    bars = (
        Bars(
            levels + 1 + (place - (len(keys) - 1) / 2) * width,
            np.array([estimate.shares[level, key] for level in levels.tolist()]), _DIRECTIONS[key], place, width,
        )
        for place, key in enumerate(keys)
    )  # fmt: skip
    share = Axis("Kept", style="percent", limits=(0, 1))
    return Figure(f"Share kept in each subband{note}", Axis("Level, finest first", style="whole"), share, tuple(bars))
