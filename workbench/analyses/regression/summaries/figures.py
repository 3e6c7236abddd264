"""The curves of a number column's groups, and the groups side by side."""

import numpy as np

from workbench.analyses.regression.figures import reading_points, scattered
from workbench.analyses.regression.summaries.groups import Groups
from workbench.analyses.regression.survival_figure import MOST_CURVES, MOST_POINTS, SURVIVING, marked_line
from workbench.arrays import Floats
from workbench.engine.regression.readings import stand_in_values
from workbench.models.figures.figure import Axis, Band, Figure, Layer, Line, Points

_MOST_BANDS = 4
_MOST_UPRIGHT = 8
_ROWS_ON_SHOW = 2000
# Values that are positive and span this ratio are drawn on a log scale.
_WIDE_RATIO = 50
_SHARE_ABOVE = Axis("Share above", style="percent", limits=(0, 1))


def figures_of(groups: Groups) -> tuple[Figure, ...]:
    if groups.are_lifetimes:
        return (_curves(groups), _side_by_side(groups))[: 1 + (len(groups.summaries) > MOST_CURVES)]
    return _side_by_side(groups), _curves(groups)


def whiskers(places: Floats, low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """One line, broken between the intervals."""
    return places.repeat(3), np.column_stack([low, high, np.full(len(low), np.nan)]).ravel()


def _value_axis(groups: Groups) -> Axis:
    least, most = groups.extent
    is_wide = not groups.are_lifetimes and least > 0 and most > _WIDE_RATIO * least
    return Axis(groups.name, "log" if is_wide else "linear")


def _title(groups: Groups, what: str) -> str:
    return f"{what} by {groups.sample.by}" if groups.sample.by else what


def _curves(groups: Groups) -> Figure:
    largest = sorted(groups.summaries, key=lambda label: -groups.summaries[label].curve.rows)[:MOST_CURVES]
    shown = {label: summary for label, summary in groups.summaries.items() if label in largest}
    bands: list[Layer] = []
    lines: list[Layer] = []
    for place, (label, summary) in enumerate(shown.items()):
        drawn = summary.curve.points_to_draw(MOST_POINTS)
        if groups.are_lifetimes:
            drawn = np.append(0, drawn)
        x = summary.curve.x[drawn]
        if groups.are_lifetimes:
            x[0] = 0
        bands.append(Band(x, summary.bands.low[drawn], summary.bands.high[drawn], "", place))
        lines += marked_line(x, summary.curve.above[drawn], label if len(shown) > 1 else "", place)
    method = "Kaplan-Meier curve" if groups.censored else "Share above each value"
    if any(np.isfinite(each.upper - each.lower)[each.lower != each.upper].any() for each in shown.values()):
        method = "Turnbull curve"
    title = _title(groups, method)
    if len(shown) < len(groups.summaries):
        title += f", the {MOST_CURVES} largest groups"
    if len(shown) <= _MOST_BANDS:
        title += f", with {groups.level} intervals"
        lines = bands + lines
    return Figure(title, _value_axis(groups), SURVIVING if groups.are_lifetimes else _SHARE_ABOVE, tuple(lines))


def _side_by_side(groups: Groups) -> Figure:
    """Many groups lie on their side, without their rows, so that their names have room."""
    summaries = list(groups.summaries.values())
    places = np.arange(len(summaries), dtype=float)
    is_upright = len(summaries) <= _MOST_UPRIGHT
    values = _value_axis(groups)
    medians = np.array([summary.quantile(0.5) for summary in summaries]).T
    means = np.array([(each.mean.estimate, each.mean.low, each.mean.high) for each in summaries]).T
    layers = _rows(groups) if is_upright else []
    offsets = (0.18, 0.32) if is_upright else (-0.15, 0.15)
    for label, (estimates, *ends), offset in zip(("Median", "Mean"), (medians, means), offsets, strict=True):
        known = np.isfinite(estimates)
        # An open end, or one that a log scale cannot show, runs to the edge of the data.
        low, high = (end[known].clip(*groups.extent) for end in ends)
        line = whiskers(places[known] + offset, np.minimum(low, estimates[known]), np.maximum(high, estimates[known]))
        points = (places[known] + offset, estimates[known])
        x, y = (0, 1) if is_upright else (1, 0)
        is_median = label == "Median"
        layers.append(Line(line[x], line[y], "", "text" if is_median else "good"))
        layers.append(
            Points(
                points[x], points[y], label, "text" if is_median else "good", "diamond" if is_median else "square", 11
            )
        )
    limits = (-0.6, len(summaries) - 0.4)
    names = Axis(groups.sample.by or "", categories=groups.sample.labels, limits=limits, inverted=not is_upright)
    title = f"{_title(groups, groups.name)}, with {groups.level} intervals"
    if is_upright and len(groups.sample.rows) > _ROWS_ON_SHOW:
        title += " (a sample of the rows)"
    return Figure(title, *((names, values) if is_upright else (values, names)), tuple(layers))


def _rows(groups: Groups) -> list[Layer]:
    parts = []
    room = _ROWS_ON_SHOW if len(groups.sample.rows) <= _ROWS_ON_SHOW else _ROWS_ON_SHOW // len(groups.summaries)
    for place, summary in enumerate(groups.summaries.values()):
        rows = np.random.default_rng(0).choice(summary.curve.rows, min(summary.curve.rows, room), replace=False)
        parts.append([place - 0.15 + 0.8 * scattered(len(rows)), summary.lower[rows], summary.upper[rows]])
    x, lower, upper = np.concatenate(parts, axis=1)
    return reading_points(x, stand_in_values(lower, upper), lower, upper)
