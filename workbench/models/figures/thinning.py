"""A figure of a very long series, reduced to what a screen can show of one stretch of it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.arrays import Array, Integers
from workbench.models.figures.figure import Band, Figure, Layer, Line, Points

_MOST_STEPS = 4000
_LINE_BUCKETS, _BAND_BUCKETS, _POINT_BUCKETS = 1600, 300, 400
_NOTE = " (overview: zoom in for every step)"


def for_display(figures: Sequence[Figure]) -> tuple[tuple[Figure, ...], tuple[Figure, ...]]:
    """The figures as they are first shown, and the full ones that zooming needs if any is long."""
    if not any(map(_is_long, figures)):
        return tuple(figures), ()
    return tuple(map(thinned, figures)), tuple(figures)


def _is_long(figure: Figure) -> bool:
    return any(isinstance(layer, Line | Points | Band) and len(layer.x) > _MOST_STEPS for layer in figure.layers)


def thinned(figure: Figure, low: float = -np.inf, high: float = np.inf) -> Figure:
    """Every layer's x must rise. Extremes survive, except in lines of percentages, which are averaged."""
    layers, reduced = [], False
    for layer in figure.layers:
        if isinstance(layer, Line | Points | Band):
            first, stop = np.searchsorted(layer.x, [low, high])
            # A line runs on to its neighbours outside the stretch.
            beyond = int(not isinstance(layer, Points) and stop > 0 and first < len(layer.x))
            layer = _taken(layer, slice(max(0, first - beyond), stop + beyond))
            if len(layer.x) > (_MOST_STEPS if isinstance(layer, Line) else _MOST_STEPS // 3):
                layer, reduced = _reduced(layer, figure.y.style == "percent"), True
        layers.append(layer)
    return replace(figure, title=figure.title + _NOTE * reduced, layers=tuple(layers))


def _taken(layer: Line | Points | Band, steps: slice | Integers) -> Line | Points | Band:
    if isinstance(layer, Band):
        return replace(layer, x=layer.x[steps], low=layer.low[steps], high=layer.high[steps])
    return replace(layer, x=layer.x[steps], y=layer.y[steps])


def _reduced(layer: Line | Points | Band, averaged: bool) -> Layer:
    def firsts(buckets: int) -> Array:
        return np.arange(buckets) * len(layer.x) // buckets

    if isinstance(layer, Band):
        cuts = firsts(_BAND_BUCKETS)
        low, high = np.fmin.reduceat(layer.low, cuts), np.fmax.reduceat(layer.high, cuts)
        x = np.append(layer.x[cuts], layer.x[-1])
        return replace(layer, x=x, low=np.append(low, low[-1]), high=np.append(high, high[-1]))
    if isinstance(layer, Points):
        cuts = firsts(_POINT_BUCKETS)
        picks = [(0, bucket.argmin(), bucket.argmax()) for bucket in np.split(layer.y, cuts[1:])]
        return _taken(layer, np.unique(cuts[:, None] + picks))
    if averaged:
        cuts = firsts(_BAND_BUCKETS)
        return replace(layer, x=layer.x[cuts], y=np.add.reduceat(layer.y, cuts) / np.diff(cuts, append=len(layer.x)))
    cuts = firsts(_LINE_BUCKETS)
    extremes = np.stack([np.fmin.reduceat(layer.y, cuts), np.fmax.reduceat(layer.y, cuts)], axis=1)
    return replace(layer, x=np.repeat(layer.x[cuts], 2), y=extremes.ravel())
