"""How large a test must be, and how many errors it can afford."""

import math
from typing import Any

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.bounds import confidence as sure
from workbench.analyses.settings import Settings, option
from workbench.engine.bounds.planning import errors_affordable, trials_needed
from workbench.engine.bounds.tails import at_most
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.figures.figure import Axis, Figure, Layer, Line, Points
from workbench.models.result import Result, Style, Table
from workbench.wording import counted, number, percent

_USUAL_ERRORS = (0, 1, 2, 5, 10, 20, 50, 100)
_PASSING = "Chance of passing"


class PlanSettings(Settings):
    level: float = option(
        0.05, "Certify an error below", "The true error that you must rule out.", ge=1e-10, le=0.999, percent=True
    )
    errors: int = option(0, "Errors to allow for", "How many errors the test may show and pass.", ge=0, le=10**9)
    available: int | None = option(
        None, "Test cases available", "If the size of the test is fixed, finds how many errors it can afford.",
        ge=1, le=sure.MOST_CASES, blank="Not fixed",
    )  # fmt: skip
    expected: float | None = option(
        None, "Error you expect", "Your guess at the true error, which gives the chance of passing the test.",
        ge=0, le=1, percent=True, blank="No guess",
    )  # fmt: skip
    confidence: float = sure.confidence_option()
    models: int = option(1, "Models to compare", "How many models will be scored on these cases.", ge=1, le=10**100)
    delta: float | None = sure.delta_option()


def run(inputs: None, settings: PlanSettings, progress: Progress) -> Result:
    level, delta, available = settings.level, sure.risk(settings) / settings.models, settings.available
    if settings.errors / level > sure.MOST_CASES:
        raise InputError(f"That needs over the limit of {sure.MOST_CASES:,} cases. Allow fewer errors.", "errors")
    goal = f"an error below {100 * level:.6g}% with {sure.confidence_level(sure.risk(settings))} confidence"
    errors = settings.errors if available is None else errors_affordable(available, level, delta)
    if errors < 0:
        errors, trials = 0, trials_needed(0, level, delta)
        headline = (
            f"{counted(available or 0, 'test case')} cannot certify {goal}: even a faultless test needs {trials:,}."
        )
    else:
        trials, allowed = available or trials_needed(errors, level, delta), _allowed(errors)
        headline = f"To certify {goal}, test {counted(trials, 'case')} and find {allowed}."
    detail = "Fix the number of cases before testing; they must be independent, like future ones, and new to the model."
    if settings.expected is not None:
        passing = percent(float(at_most(errors, trials, settings.expected)))
        detail += f" A model whose true error is {number(100 * settings.expected)}% has a {passing} chance of passing."
    return Result(
        headline,
        detail,
        (_figure(errors, trials, level, delta),),
        (_table(errors, settings, delta),),
        values={"trials": trials, "errors": errors},
    )


def _allowed(errors: int) -> str:
    return f"at most {counted(errors, 'error')}" if errors else "no errors"


def _table(errors: int, settings: PlanSettings, delta: float) -> Table:
    counts = sorted({*_USUAL_ERRORS, errors})
    sizes = [trials_needed(count, settings.level, delta) for count in counts]
    columns: dict[str, list[Any]] = {
        "Errors allowed": counts,
        "Fewest test cases": sizes,
        "Observed error at most": [count / size for count, size in zip(counts, sizes, strict=True)],
    }
    if settings.expected is not None:
        columns[_PASSING] = at_most(np.array(counts), np.array(sizes), settings.expected).tolist()
    styles: dict[str, Style] = {"Observed error at most": "percent", _PASSING: "percent"}
    return Table("", tuple(columns), tuple(zip(*columns.values(), strict=True)), styles, counts.index(errors))


def _figure(errors: int, trials: int, level: float, delta: float) -> Figure:
    most = max(10, 2 * errors)
    counts = np.arange(0, most + 1, math.ceil(most / 40))
    sizes = np.array([trials_needed(int(count), level, delta) for count in counts])
    x, y = (np.repeat(sizes, 2)[1:], np.repeat(counts, 2)[:-1]) if len(counts) > most else (sizes, counts)
    layers: tuple[Layer, ...] = (
        Line(x, y, "Most errors that pass"),
        Points(np.array([trials]), np.array([errors]), "This plan", "evidence", size=11),
    )
    axes = Axis("Test cases", style="whole"), Axis("Errors", style="whole")
    return Figure("Errors that a test of each size can afford", *axes, layers)


PLAN = Analysis("plan", "Sample size", run)
