"""A regression's readings and lines along one predictor."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

from workbench.arrays import Floats
from workbench.engine.regression.readings import stand_in_values
from workbench.models.figures.figure import Axis, Band, Colour, Figure, Layer, Line, Points
from workbench.models.regression.model import Scene
from workbench.models.regression.terms import SECONDS_IN_A_YEAR, Bases, Predictor
from workbench.wording import number

_STEPS = 120
_GOLDEN_RATIO = (1 + 5**0.5) / 2
_HALF_A_GROUP = 0.35
_MOST_CODES = 6
_LEAST_ROWS_A_CODE = 3
_Shape = Literal["circle", "square", "down", "up"]
_KINDS: tuple[tuple[str, Colour, _Shape], ...] = (
    ("Exact", 0, "circle"),
    ("Binned", 0, "square"),
    ("Below a limit", "evidence", "down"),
    ("Above a limit", "evidence", "up"),
)


@dataclass(frozen=True, eq=False)
class Sweep:
    """The plotted predictor run through its range with the others held still: `design` has a row for each `x`.

    `readings` are the places of the rows on show along the same axis. Between groups, `x` is NaN.
    """

    axis: Axis
    x: Floats
    design: Floats
    readings: Floats


def groups_along(predictor: Predictor, values: Floats) -> dict[float, str]:
    """The label at each value of a category, or of a number that is only a few codes. Empty for any other."""
    if predictor.levels:
        return {float(place): level for place, level in enumerate(predictor.levels)}
    distinct = np.unique(values)
    are_codes = len(distinct) <= min(_MOST_CODES, len(values) / _LEAST_ROWS_A_CODE) and not (distinct % 1).any()
    if predictor.is_date or predictor.is_logged or not (are_codes or len(distinct) <= 2):
        return {}
    return {float(value): number(value) for value in distinct}


def scattered(count: int) -> Floats:
    """Offsets of up to a quarter either way that keep the points of a group apart."""
    return (np.arange(count) * _GOLDEN_RATIO % 1 - 0.5) / 2


def sweep(scene: Scene, held: Bases) -> Sweep:
    predictor = scene.predictor_on_show()
    if predictor is None:
        rows = np.arange(1.0, len(scene.lower) + 1)
        return Sweep(Axis("Reading", style="whole"), rows[[0, -1]], scene.terms.design(held, 2), rows)
    readings = scene.values[predictor.name]
    if groups := groups_along(predictor, readings):
        places = np.array(list(groups))
        spacing = np.diff(places).min() if len(places) > 1 else 1.0
        positions = () if predictor.levels else tuple(groups)
        axis = Axis(predictor.name, categories=tuple(groups.values()), category_positions=positions)
        grid = places.repeat(3)
        x = grid + spacing * np.resize([-_HALF_A_GROUP, _HALF_A_GROUP, np.nan], len(grid))
        readings = readings + spacing * scattered(len(readings))
    else:
        style: Literal["number", "whole"] = "number" if predictor.is_logged or (readings % 1).any() else "whole"
        axis = Axis(predictor.name, "log" if predictor.is_logged else "linear", style)
        x = grid = (np.geomspace if predictor.is_logged else np.linspace)(readings.min(), readings.max(), _STEPS)
        if predictor.is_date:
            axis = Axis(predictor.name, style="date")
    design = scene.terms.design({**held, predictor.name: predictor.basis(grid)}, len(grid))
    return Sweep(axis, places_on(axis, x), design, places_on(axis, readings))


def places_on(axis: Axis, values: Floats) -> Floats:
    return (values - 1970) * SECONDS_IN_A_YEAR if axis.style == "date" else values


def response_axis(scene: Scene) -> Axis:
    return Axis(scene.response, "log" if scene.logged else "linear")


def reading_points(x: Floats, y: Floats, lower: Floats, upper: Floats) -> list[Layer]:
    """Censored readings are triangles that point to where the truth lies."""
    kind = np.select([lower == upper, np.isinf(lower), np.isinf(upper)], [0, 2, 3], 1)
    size = 7.0 if len(x) <= 500 else 5.0
    return [
        Points(x[kind == index], y[kind == index], label, colour, shape, size + 2 * (index > 1))
        for index, (label, colour, shape) in enumerate(_KINDS)
        if index in kind
    ]


def line_figure(scene: Scene, coefficients: Floats, sigmas: Callable[[Floats], Floats]) -> Figure:
    """`sigmas` gives the noise at each row of a design."""
    along = sweep(scene, scene.averages)
    fitted = along.design @ coefficients
    margin = sigmas(along.design) * special.ndtri(0.95)
    low, median, high = (scene.in_original_units(fitted + shift) for shift in (-margin, 0, margin))
    layers: list[Layer] = [Band(along.x, low, high, "90% range", "accent")]
    readings = stand_in_values(scene.lower, scene.upper)
    drawn = scene.imputed.get(scene.against or "", np.zeros(len(readings), bool))
    if drawn.any():
        layers.append(Points(along.readings[drawn], readings[drawn], f"{scene.against} imputed", "muted", "cross", 10))
    layers += reading_points(*(numbers[~drawn] for numbers in (along.readings, readings, scene.lower, scene.upper)))
    if scene.complete is not None:
        complete = scene.in_original_units(along.design @ scene.complete)
        layers.append(Line(along.x, complete, "Complete rows only", 2, dashed=True))
    if scene.biased is not None:
        biased = scene.in_original_units(along.design @ scene.biased)
        layers.append(Line(along.x, biased, "Censored rows dropped (biased)", "bad", dashed=True))
    layers.append(Line(along.x, median, "Fit", "text", width=2.5))
    title = f"{scene.response} by {scene.against}" if scene.against else scene.response
    if len(scene.terms.predictors) > 1:
        title += ", other predictors at their averages"
    return Figure(title + sample_note(scene), along.axis, response_axis(scene), tuple(layers))


def sample_note(scene: Scene) -> str:
    shown = len(scene.lower)
    return f" ({shown:,} random rows of {scene.rows:,})" if shown < scene.rows else ""
