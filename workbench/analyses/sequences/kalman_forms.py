"""Turns the choice of a model into each column's form, searching for what the user left open."""

from collections.abc import Sequence

import numpy as np

from workbench.analyses.sequences.kalman_settings import KalmanSettings
from workbench.analyses.sequences.series import Series
from workbench.arrays import Floats
from workbench.engine.parallel import parallel_map
from workbench.engine.progress import Progress
from workbench.engine.sequences.structural.choice import Wanted, chosen_form
from workbench.engine.sequences.structural.model import Form
from workbench.engine.sequences.structural.readings import Readings
from workbench.errors import InputError
from workbench.wording import counted, number

TOO_SHORT = "The sequences are too short to learn this model from. Use more steps or a simpler model."


def readings_of(series: Series) -> list[Readings]:
    columns = [Readings(values, series.timeline.opens) for values in series.values]
    for name, readings in zip(series.names, columns, strict=True):
        if not readings.size:
            problem = f"“{name}” never changes within a sequence, so its noise cannot be told."
            raise InputError(f"{problem} Check the column that separates the sequences.", "sequence")
    return columns


def calendar_periods(series: Series) -> Sequence[float]:
    return series.timeline.clock.periods() if series.timeline.clock else ()


def chosen_forms(
    series: Series, columns: Sequence[Readings], settings: KalmanSettings, progress: Progress
) -> tuple[list[Form], list[Floats | None]]:
    """Also the variances that the search ended on, if there was one."""
    for name, readings in zip(series.names, columns, strict=True):
        _check(name, readings, settings)
    if settings.model in ("level", "trend", "velocity"):
        return [Form(settings.model, (), settings.scale == "log")] * len(columns), [None] * len(columns)
    progress.report(None, "Looking for a trend and a season")
    is_log = None if settings.scale == "auto" else settings.scale == "log"
    wanted = Wanted(calendar_periods(series), settings.period, settings.model == "seasonal", is_log)
    choices = parallel_map(lambda readings: chosen_form(readings, wanted, progress), columns, progress)
    for name, choice in zip(series.names, choices, strict=True):
        if wanted.needs_season and not choice.form.periods:
            problem = f"No season stands out in “{name}”, and the time suggests none that comes round twice."
            raise InputError(f"{problem} Give its length in steps, or choose the automatic model.", "period")
    return [choice.form for choice in choices], [choice.variances for choice in choices]


def _check(name: str, readings: Readings, settings: KalmanSettings) -> None:
    unknown = 1 + (settings.model in ("trend", "velocity"))
    if np.maximum(0, readings.cells - unknown).sum() < 2:
        raise InputError(TOO_SHORT, "model")
    if settings.scale == "log" and (least := np.nanmin(readings.recorded)) <= 0:
        raise InputError(f"“{name}” holds {number(least)}, which has no logarithm. Choose another scale.", "scale")
    if settings.model in ("auto", "seasonal") and settings.period and settings.period >= readings.longest:
        problem = f"A season of {settings.period:g} steps never comes round in {counted(readings.longest, 'step')}."
        raise InputError(f"{problem} Give a shorter one, or use more rows.", "period")
