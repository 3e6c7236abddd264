"""A fit to lifetimes, drawn over the Kaplan-Meier curves of the same rows."""

from typing import Literal

import numpy as np

from workbench.analyses.regression.figures import groups_along, sample_note
from workbench.arrays import Flags, Floats
from workbench.engine.progress import Progress
from workbench.engine.regression.curve import Curve
from workbench.engine.regression.noise import noise_of
from workbench.models.figures.figure import Axis, Figure, Layer, Line, Points
from workbench.models.regression.model import DISTRIBUTIONS, Scene, on_scale
from workbench.wording import number

SURVIVING = Axis("Surviving", style="percent", limits=(0, 1))
MOST_CURVES = 6
_STEPS = 80
MOST_POINTS = 600
_MARKS = 4
_SHAPES: tuple[Literal["circle", "square", "diamond", "up", "cross", "down"], ...] = (
    "circle",
    "square",
    "diamond",
    "up",
    "cross",
    "down",
)


def survival_figure(scene: Scene, coefficients: Floats, sigma: float) -> Figure:
    """Each fitted curve is the mean over its group's own rows, so the two kinds should agree if the model holds."""
    assert scene.distribution is not None
    noise = noise_of(scene.distribution)
    fitted = scene.shown_design() @ coefficients
    groups, left_out = _groups(scene)
    layers: list[Layer] = []
    for colour, (label, rows) in enumerate(groups.items()):
        curve = Curve.of(scene.lower[rows], scene.upper[rows], Progress())
        drawn = curve.points_to_draw(MOST_POINTS)
        layers += marked_line(np.append(0, curve.x[drawn]), np.append(1, curve.above[drawn]), label, colour)
        times = np.linspace(0, curve.x[-1], _STEPS)
        surviving = noise.survival((on_scale(times, True) - fitted[rows, None]) / sigma).mean(axis=0)
        layers.append(Line(times, surviving, "", colour, dashed=True))
    # The dashes come in every colour, so their entry in the legend is a line with no points.
    layers.append(Line(np.empty(0), np.empty(0), f"{DISTRIBUTIONS[scene.distribution].capitalize()} fit", "text", True))
    title = f"Kaplan-Meier curves by {scene.against}" if scene.against else "Kaplan-Meier curve"
    if left_out:
        title += f", the {MOST_CURVES} largest groups"
    return Figure(title + sample_note(scene), Axis(scene.response), SURVIVING, tuple(layers))


def marked_line(x: Floats, y: Floats, label: str, place: int) -> list[Layer]:
    """A few marks tell the line from others where colours cannot."""
    at = ((np.arange(_MARKS) + 0.5) * len(x) / _MARKS).astype(int)
    return [Line(x, y, "", place), Points(x[at], y[at], label, place, _SHAPES[place % len(_SHAPES)], 9)]


def _groups(scene: Scene) -> tuple[dict[str, Flags], bool]:
    """The rows on show by the plotted predictor, whose numbers are cut into thirds, and whether any is left out."""
    predictor = scene.predictor_on_show()
    if predictor is None:
        return {"All rows": np.ones(len(scene.lower), bool)}, False
    values = scene.values[predictor.name]
    groups = {label: values == value for value, label in groups_along(predictor, values).items()}
    if not groups:
        thirds = np.searchsorted(np.quantile(values, (1 / 3, 2 / 3)), values)
        for rows in (thirds == third for third in np.unique(thirds)):
            ends = (values[rows].min(), values[rows].max())
            groups[" to ".join(f"{end:.1f}" if predictor.is_date else number(end) for end in ends)] = rows
    present = [label for label, rows in groups.items() if rows.any()]
    largest = sorted(present, key=lambda label: -groups[label].sum())[:MOST_CURVES]
    kept = {f"{label} ({groups[label].sum():,})": groups[label] for label in present if label in largest}
    return kept, len(present) > MOST_CURVES
