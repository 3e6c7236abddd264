"""How large a test must be, and how many errors it can afford."""

import math
from typing import Any

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.bounds import confidence as sure
from workbench.analyses.settings import Settings, option
from workbench.engine.bounds.planning import errors_affordable, errors_to_allow, trials_needed
from workbench.engine.bounds.tails import at_most
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.figures.figure import Axis, Figure, Layer, Line, Points
from workbench.models.result import Result, Style, Table
from workbench.wording import counted, number, percent

_USUAL_ERRORS = (0, 1, 2, 5, 10, 20, 50, 100)
_MARGINS = (1.1, 1.25, 1.5, 2.0)
"""Levels to offer, as multiples of the expected error."""
_PASSING = "Chance of passing"
_POWER = 0.9
"""A test is worth its cost if a model as good as expected passes it nine times in ten."""
_MOST_ERRORS = 10**9
_CONDITIONS = "Fix the number of cases first; they must be independent, like future ones, and new to the model."


class PlanSettings(Settings):
    level: float = option(
        0.05, "Certify an error below", "The true error that you must rule out.", ge=1e-10, le=0.999, percent=True
    )
    expected: float | None = option(
        None,
        "Error you expect",
        "Your guess at the true error. The closer it is to the level, the more cases it takes to pass.",
        ge=0,
        le=1,
        percent=True,
        blank="Half of that level",
    )
    available: int | None = option(
        None, "Test cases available", "If the size of the test is fixed, finds how many errors it can afford.",
        ge=1, le=sure.MOST_CASES, blank="Not fixed",
    )  # fmt: skip
    errors: int | None = option(
        None,
        "Errors to allow for",
        "How many errors the test may show and pass.",
        ge=0,
        le=_MOST_ERRORS,
        blank="Enough to pass 9 times in 10",
    )
    confidence: float = sure.confidence_option()
    models: int = option(1, "Models to compare", "How many models will be scored on these cases.", ge=1, le=10**100)
    delta: float | None = sure.delta_option()


def run(inputs: None, settings: PlanSettings, progress: Progress) -> Result:
    level = settings.level
    delta = sure.risk(settings) / settings.models
    expected = level / 2 if settings.expected is None else settings.expected
    most = min(_MOST_ERRORS, int(level * sure.MOST_CASES))
    if (settings.errors or 0) > most:
        raise InputError(f"That needs over the limit of {sure.MOST_CASES:,} cases. Allow fewer errors.", "errors")
    ample = errors_to_allow(expected, _POWER, level, delta, most) if expected < level else None
    goal = f"an error below {100 * level:.6g}% with {sure.confidence_level(sure.risk(settings))} confidence"
    model = f"model whose true error is {number(100 * expected)}%"
    errors = ample if settings.errors is None else settings.errors
    if settings.available is not None:
        errors = errors_affordable(settings.available, level, delta)
    if errors is None:
        return Result(
            f"No test is likely to certify {goal} for a {model}.",
            "The level must be clearly above the true error. Raise it, or improve the model first.",
            tables=(_levels_within_reach(expected, delta),),
            values={"trials": None, "errors": None, "passing": None},
        )
    is_too_small = errors < 0
    errors = max(errors, 0)
    trials = trials_needed(errors, level, delta)
    if is_too_small:
        cases = counted(settings.available or 0, "test case")
        headline = f"{cases} cannot certify {goal}: even a faultless test needs {trials:,}."
    else:
        trials = settings.available or trials
        headline = f"To certify {goal}, test {counted(trials, 'case')} and find {_allowed(errors)}."
    passing = float(at_most(errors, trials, expected))
    chance = f"A {model} has a {percent(passing)} chance of passing."
    if passing < _POWER and ample is not None:
        ample_cases = counted(trials_needed(ample, level, delta), "case")
        chance += f" To pass nine times in ten, test {ample_cases} and allow {counted(ample, 'error')}."
    return Result(
        f"{headline} {chance}" if passing < _POWER else headline,
        _CONDITIONS if passing < _POWER else f"{chance} {_CONDITIONS}",
        (_figure(errors, trials, level, delta),),
        (_table(errors, level, expected, delta),),
        values={"trials": trials, "errors": errors, "passing": passing},
    )


def _allowed(errors: int) -> str:
    return f"at most {counted(errors, 'error')}" if errors else "no errors"


def _table(errors: int, level: float, expected: float, delta: float) -> Table:
    counts = sorted({*_USUAL_ERRORS, errors})
    sizes = [trials_needed(count, level, delta) for count in counts]
    columns: dict[str, list[Any]] = {
        "Errors allowed": counts,
        "Fewest test cases": sizes,
        "Observed error at most": [count / size for count, size in zip(counts, sizes, strict=True)],
        _PASSING: at_most(np.array(counts), np.array(sizes), expected).tolist(),
    }
    styles: dict[str, Style] = {"Observed error at most": "percent", _PASSING: "percent"}
    return Table("", tuple(columns), tuple(zip(*columns.values(), strict=True)), styles, counts.index(errors))


def _levels_within_reach(expected: float, delta: float) -> Table:
    rows = []
    for level in (expected * margin for margin in _MARGINS):
        if not 0 < level < 1:
            continue
        errors = errors_to_allow(expected, _POWER, level, delta, min(_MOST_ERRORS, int(level * sure.MOST_CASES)))
        if errors is not None:
            rows.append((level, trials_needed(errors, level, delta), errors))
    headings = ("Certify an error below", "Test cases", "Errors allowed")
    return Table("Tests that it would pass nine times in ten", headings, tuple(rows), {headings[0]: "percent"})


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
