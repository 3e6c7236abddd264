"""What is said about a model of level, slope and seasons."""

from collections.abc import Iterator

import numpy as np

from workbench.analyses.sequences.kalman_report import LEARNED_HEADINGS, Tracks
from workbench.analyses.sequences.kalman_settings import KalmanSettings
from workbench.analyses.sequences.series import Series
from workbench.engine.sequences.structural.model import Form, Models, Structural
from workbench.models.result import Cell, Table
from workbench.wording import counted, listed, number

_NEGLIGIBLE_SHARE = 1e-12
"""A variance this far below the model's largest is one at its floor, and is shown as 0."""


def part_names(form: Form) -> list[str]:
    head = ["position", "velocity"] if form.trend == "velocity" else ["level", "slope"][: 1 + form.has_slope]
    seasons = [f"season of {period:.5g}" for period in form.periods]
    return head + (seasons if len(seasons) > 1 else ["season"] * len(seasons))


def seasons_text(form: Form, series: Series) -> str:
    """As in “a season of 12 months”."""
    clock = series.timeline.clock
    is_dated = clock is not None and clock.column.kind == "date"
    lengths = [clock.span_text(period) if clock and is_dated else f"{period:.5g} steps" for period in form.periods]
    return f"{'seasons' if len(lengths) > 1 else 'a season'} of {listed(lengths)}"


def structure_headline(model: Structural, series: Series, tracks: Tracks) -> str:
    name = series.names[0]
    form = model.form
    deviation = float(model.variances[0]) ** 0.5
    noise = f"about {number(100 * deviation, 2)}%" if form.is_log else f"standard deviation {number(deviation, 3)}"
    season = f"“{name}” has {seasons_text(form, series)}." if form.periods else ""
    if len(series.timeline.firsts) > 1:
        subject = f"{season} It" if season else f"“{name}”"
        return f"{subject} is measured with noise of {noise}."
    level = tracks.states[0].smoothed
    standing = f"now stands at {number(level.mean[-1])} ± {number((level.high[-1] - level.low[-1]) / 2, 3)}"
    opening = f"{season} Beneath that and the noise, it" if season else f"Beneath noise of {noise}, “{name}”"
    return f"{opening} {standing}{_motion(form, series, tracks)}."


def _motion(form: Form, series: Series, tracks: Tracks) -> str:
    if not form.has_slope:
        return ""
    slope = tracks.states[1].smoothed
    if not slope.low[-1] * slope.high[-1] > 0:
        return ", with no clear direction"
    change = abs(slope.mean[-1])
    size = f"{number(100 * change, 2)}%" if form.is_log else number(change, 3)
    clock = series.timeline.clock
    step = clock.step_text() if clock and clock.column.kind == "date" else "1 step"
    pace = f"an {step[2:]}" if step == "1 hour" else f"a {step[2:]}" if step.startswith("1 ") else f"every {step}"
    return f", {'rising' if slope.mean[-1] > 0 else 'falling'} by {size} {pace}"


def structure_sentence(models: Models, series: Series, settings: KalmanSettings) -> str:
    """What the search chose."""
    if settings.model not in ("auto", "seasonal"):
        return "The model is of logarithms." if settings.scale == "log" else ""
    forms = {model.form for model in models}
    if len(forms) > 1:
        seasonal = sum(bool(model.form.periods) for model in models)
        return f"Each column has its own model, and {counted(seasonal, 'has', 'have')} a season."
    (form,) = forms
    parts = [
        "a level",
        *(["a trend"] if form.has_slope else []),
        *([seasons_text(form, series)] if form.periods else []),
    ]
    lacking = [part for part, found in (("trend", form.has_slope), ("season", form.periods)) if not found]
    scale = ", on a log scale" if form.is_log else ""
    absent = f"; no {' or '.join(lacking)} stands out" if lacking else ""
    return f"The model has {listed(parts)}{scale}{absent}."


def learned_table(models: Models, series: Series) -> Table:
    pairs = list(zip(series.names, models, strict=True))
    named = [(_of_column(name, model), model) for name, model in pairs]
    rows = [_row(f"Observation variance of {name}", model.variances[0]) for name, model in named]
    rows += [row for name, model in named for row in _state_rows(name, model)]
    return Table("What was learned", LEARNED_HEADINGS, tuple(rows))


def _of_column(name: str, model: Structural) -> str:
    return f"ln {name}" if model.form.is_log else name


def _state_rows(name: str, model: Structural) -> Iterator[tuple[Cell, ...]]:
    layout = model.form.layout
    pushes = np.bincount(layout.parts, (model.variances @ layout.pushes) * (layout.phases == 0))
    for part, variance in zip(part_names(model.form), pushes, strict=True):
        is_negligible = variance < _NEGLIGIBLE_SHARE * model.variances.max()
        yield _row(f"State variance of {name} {part}", 0.0 if is_negligible else variance)


def _row(quantity: str, variance: float) -> tuple[Cell, ...]:
    return quantity, float(variance), float(variance) ** 0.5
