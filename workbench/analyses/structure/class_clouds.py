"""Classes of numbers, drawn over the rows: ellipses for two columns, and bell curves for one."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from workbench.analyses.structure.class_profiles import SHAPES, captions
from workbench.analyses.tables.number_variables import Number
from workbench.arrays import Floats, Integers
from workbench.engine.structure.mixtures.model import Mixture
from workbench.models.figures.figure import Axis, Bars, Figure, Layer, Line, Points

_MOST_POINTS = 1500
_MOST_CANDIDATES = 12
_RADIUS_OF_90_PERCENT = float(np.sqrt(-2 * np.log(0.1)))
_TURN = np.linspace(0, 2 * np.pi, 61)
_MOST_BARS = 40
_CURVE_STEPS = 200


def telling_numbers(mixture: Mixture) -> list[int]:
    """The two numbers in which the classes overlap least, or the only one."""
    if mixture.form.numbers <= 2:
        return list(range(mixture.form.numbers))
    within = np.tensordot(mixture.weights, mixture.covariances, 1)
    one, other = np.triu_indices(mixture.form.classes, 1)
    gaps = mixture.means[one] - mixture.means[other]
    stakes = np.sqrt(mixture.weights[one] * mixture.weights[other])

    def overlap(numbers: Sequence[int]) -> float:
        """Bhattacharyya's bound on the error."""
        apart = gaps[:, numbers]
        distances = (apart @ np.linalg.pinv(within[np.ix_(numbers, numbers)]) * apart).sum(axis=1)
        return float(stakes @ np.exp(-distances / 8))

    alone = sorted(range(mixture.form.numbers), key=lambda number: overlap([number]))
    return list(min(combinations(sorted(alone[:_MOST_CANDIDATES]), 2), key=lambda pair: overlap(list(pair))))


def cloud_figure(
    mixture: Mixture, drawn: dict[int, Number], classes: Integers | None = None, weights: Floats | None = None
) -> Figure:
    """`drawn` has one or two of the mixture's numbers, by their places. `classes` colour the rows."""
    if len(drawn) == 1:
        ((place, number),) = drawn.items()
        return _curves(mixture, place, number, weights)
    across, up = drawn.values()
    total = len(across.column)
    rows = np.arange(total)
    if total > _MOST_POINTS:
        rows = np.sort(np.random.default_rng(0).choice(total, _MOST_POINTS, replace=False))
    x, y = (number.column.take(rows).stand_ins() for number in drawn.values())
    is_shown = np.isfinite(x) & np.isfinite(y)
    layers: list[Layer] = []
    if classes is None:
        layers.append(Points(x[is_shown], y[is_shown], colour="faint", size=5))
    for index, caption in enumerate(captions(mixture)):
        if classes is not None:
            own = is_shown & (classes[rows] == index)
            layers.append(Points(x[own], y[own], caption, index, SHAPES[index % len(SHAPES)], size=6))
    for index, caption in enumerate(captions(mixture)):
        outline = _ellipse(mixture, index, list(drawn))
        label = caption if classes is None else ""
        layers.append(Line(across.scale.unscaled(outline[0]), up.scale.unscaled(outline[1]), label, index))
    parts = [f"2 of {mixture.form.numbers} numbers"] if mixture.form.numbers > 2 else []
    if is_shown.sum() < total:
        parts.append(f"{is_shown.sum():,} of {total:,} rows")
    title = "Each ellipse holds 90% of its class" + (f" ({', '.join(parts)})" if parts else "")
    return Figure(title, _axis(across, x[is_shown]), _axis(up, y[is_shown]), tuple(layers))


def _ellipse(mixture: Mixture, index: int, places: list[int]) -> Floats:
    sizes, directions = np.linalg.eigh(mixture.covariances[index][np.ix_(places, places)])
    circle = _RADIUS_OF_90_PERCENT * np.array([np.cos(_TURN), np.sin(_TURN)])
    return np.asarray(mixture.means[index, places, None] + (directions * np.sqrt(np.maximum(sizes, 0))) @ circle)


def _axis(number: Number, values: Floats) -> Axis:
    """Its limits are the rows', so that it stands still while the classes move."""
    limits = None
    if len(values) and values.min() < values.max():
        ends = number.scale.scaled(np.array([values.min(), values.max()]))
        low, high = number.scale.unscaled(ends + np.ptp(ends) * np.array([-0.04, 0.04])).tolist()
        limits = (low, high)
    return Axis(number.column.name, "log" if number.scale.logarithmic else "linear", limits=limits)


def _curves(mixture: Mixture, place: int, number: Number, weights: Floats | None) -> Figure:
    values = number.scale.scaled(number.column.stand_ins())
    is_known = np.isfinite(values)
    bars = min(_MOST_BARS, len(np.unique(values[is_known])))
    counts, edges = np.histogram(values[is_known], bars, weights=None if weights is None else weights[is_known])
    width = edges[1] - edges[0]
    centres = number.scale.unscaled(edges[:-1] + width / 2)
    thickness = width / np.log(10) if number.scale.logarithmic else width
    layers: list[Layer] = [Bars(centres, counts / counts.sum(), "rows", "faint", 0.95 * thickness)]
    steps = np.linspace(edges[0], edges[-1], _CURVE_STEPS)
    for index, caption in enumerate(captions(mixture)):
        variance = mixture.covariances[index, place, place]
        density = np.exp(-np.square(steps - mixture.means[index, place]) / (2 * variance)) / np.sqrt(
            2 * np.pi * variance
        )
        layers.append(Line(number.scale.unscaled(steps), mixture.weights[index] * width * density, caption, index))
    title = "The classes" + (f" (1 of {mixture.form.numbers} numbers)" if mixture.form.numbers > 1 else "")
    x = _axis(number, number.scale.unscaled(edges))
    return Figure(title, x, Axis("Share of the rows", style="percent"), tuple(layers))
