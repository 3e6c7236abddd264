"""What errors on a test set say about the true error."""

import math
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.bounds import confidence as sure
from workbench.analyses.bounds.confidence import needed, rounded_down, rounded_up
from workbench.analyses.bounds.predictions import Mistakes, find_mistakes
from workbench.analyses.inputs import Input
from workbench.analyses.settings import Settings, option
from workbench.engine.bounds import tails
from workbench.engine.progress import Progress
from workbench.engine.subjects import effective_errors
from workbench.errors import InputError
from workbench.models.figures.figure import Axis, Bars, Figure, Layer, Line, Points, Rule
from workbench.models.result import Cell, Result, Style, Table
from workbench.models.tables.dataset import Dataset
from workbench.wording import counted, number, p_equals, percent

_TYPED: dict[str, Any] = {"shown_if": {"source": ("typed",)}, "blank": ""}
_COLUMN: dict[str, Any] = {"shown_if": {"source": ("dataset",)}, "columns": ()}
_METHODS = {
    "binomial": ("Binomial tail (exact)", tails.binomial_lower, tails.binomial_upper, "Each case is right or wrong"),
    "chernoff": ("Chernoff", tails.chernoff_lower, tails.chernoff_upper, "The loss lies between 0 and 1"),
    "hoeffding": ("Hoeffding", tails.hoeffding_lower, tails.hoeffding_upper, "You want a formula to quote"),
}
_ENDS = (sure.AT_LEAST, sure.AT_MOST)
_STYLES: dict[str, Style] = {**sure.BOUND_STYLES, "Observed": "percent"}
_ASSUMPTION = "these cases were drawn independently, like future ones, and played no part in training"
_MOST_BARS = 120


class HeldOutSettings(Settings):
    source: Literal["typed", "dataset"] = option(
        "typed", "Counts come from", "Type the counts, or have them counted in a table.",
        choices={"typed": "Typed numbers", "dataset": "A table's columns"}, in_command=False, exclusive=True,
    )  # fmt: skip
    trials: int | None = option(
        None, "Test cases", "How many cases the model was tested on.", ge=1, le=sure.MOST_CASES, first=30, **_TYPED
    )
    errors: int | None = option(None, "Errors", "How many of them it got wrong.", ge=0, first=10, **_TYPED)
    truth: str | None = option(None, "True answers", "The column with the right answers.", blank="Choose…", **_COLUMN)
    prediction: str | None = option(
        None, "Predictions", "The column with the model's answers.", blank="Choose…", **_COLUMN
    )
    rival: str | None = option(
        None, "Compare with", "A second column of predictions, compared case by case.", blank="Nothing", **_COLUMN
    )
    confidence: float = sure.confidence_option()
    models: int = sure.models_option()
    side: Literal["upper", "lower", "both"] = option(
        "upper", "Bound the error", "A two-sided bound gives each side half of the risk.", advanced=True,
        choices={"upper": "From above", "lower": "From below", "both": "From both sides"},
    )  # fmt: skip
    delta: float | None = sure.delta_option()


@dataclass(frozen=True)
class _Test:
    errors: int
    trials: int
    delta: float
    models: int
    side: str

    @property
    def share(self) -> tuple[float, float]:
        """δ for one side, and the cost of the models compared."""
        return self.delta / (2 if self.side == "both" else 1), math.log(self.models)

    @property
    def sides(self) -> tuple[int, ...]:
        """Which of a (lower, upper) pair were asked for."""
        return {"lower": (0,), "upper": (1,), "both": (0, 1)}[self.side]

    def bounds(self, method: str) -> tuple[float, float]:
        _, lower, upper, _ = _METHODS[method]
        return float(lower(self.errors, self.trials, *self.share)), float(upper(self.errors, self.trials, *self.share))


@dataclass(frozen=True)
class HeldOutInputs:
    table: Annotated[
        Dataset | None,
        Input(
            "Table",
            "A table with true and predicted columns, in place of typed counts.",
            "table",
            needed_if={"source": ("dataset",)},
        ),
    ] = None


def run(inputs: HeldOutInputs, settings: HeldOutSettings, progress: Progress) -> Result:
    delta = sure.risk(settings)
    if inputs.table is None:
        trials, errors = needed(settings, "trials"), needed(settings, "errors")
        sure.check_errors(errors, trials)
        return _bounded(_Test(errors, trials, delta, settings.models, settings.side))
    truth, chosen = needed(settings, "truth"), [(needed(settings, "prediction"), "prediction")]
    mistakes = find_mistakes(inputs.table, truth, chosen + ([(settings.rival, "rival")] if settings.rival else []))
    if len(set(mistakes.names)) < len(mistakes.names):
        raise InputError("That is the same column. Choose other predictions to compare with.", "rival")
    if not mistakes.trials:
        return mistakes.refusal()
    models = max(settings.models, len(mistakes.names))
    counts = [(errors, mistakes.trials) for errors in mistakes.errors()]
    notes = mistakes.notes
    if related := mistakes.related:
        counts = [effective_errors(errors, related.codes) for errors in mistakes.errors()]
        worth = counted(counts[0][1], "independent test case")
        notes += (related.note(f"They count as {worth}, with errors in the same proportion"),)
    tests = [_Test(errors, trials, delta, models, settings.side) for errors, trials in counts]
    result = _bounded(tests[0]) if len(tests) == 1 else _compared(mistakes, *tests)
    return replace(result, warnings=notes)


def _bounded(test: _Test) -> Result:
    bounds = {method: test.bounds(method) for method in _METHODS}
    rows: list[tuple[Cell, ...]] = [
        (name, *(bounds[method][side] for side in test.sides), use) for method, (name, _, _, use) in _METHODS.items()
    ]
    realizable = None if test.errors else float(tails.realizable_upper(test.trials, *test.share))
    if realizable is not None and test.side != "lower":
        rows.append(("Realizable", *((0.0, realizable)[side] for side in test.sides), "There were no errors"))
    headings = ("Bound", *(_ENDS[side] for side in test.sides), "Use it when")
    allowance = f" It allows for {test.models:,} models being compared." if test.models > 1 else ""
    return Result(
        _statement(test, *bounds["binomial"]),
        f"{counted(test.errors, 'error')} in {counted(test.trials, 'test case')} is "
        f"{percent(test.errors / test.trials)}. The bound holds if {_ASSUMPTION}.{allowance}",
        (_growth_figure(test, bounds["binomial"]), _tail_figure(test, bounds["binomial"])),
        (Table("", headings, tuple(rows), _STYLES, 0),),
        values={
            **{method: upper for method, (_, upper) in bounds.items()},
            "realizable": realizable,
            "lower": {method: lower for method, (lower, _) in bounds.items()},
            "errors": test.errors,
            "trials": test.trials,
        },
    )


def _statement(test: _Test, lower: float, upper: float) -> str:
    if test.side == "upper":
        return sure.guarantee(test.delta, "the true error", upper)
    if test.side == "lower" and lower <= 0:
        return "The lower bound is 0%, which is uninformative: this test cannot rule out that the model is never wrong."
    if test.side == "both" and (lower, upper) == (0, 1):
        return "The bounds are 0% and 100%, which is uninformative: test more cases."
    low, high = rounded_down(lower), rounded_up(upper)
    claim = f"at least {low}" if test.side == "lower" else f"between {low} and {high}"
    return f"{sure.with_confidence(test.delta)}, the true error is {claim}."


def _growth_figure(test: _Test, exact: tuple[float, float]) -> Figure:
    sizes, observed = sure.sizes_around(test.trials), test.errors / test.trials
    layers: list[Layer] = [Rule(observed, "observed error")] if observed else []
    for side in test.sides:
        for colour, (name, lower, upper, _) in enumerate(_METHODS.values()):
            curve = (lower, upper)[side](observed * sizes, sizes, *test.share)
            layers.append(Line(sizes, curve, name if side == test.sides[0] else "", colour, dashed=colour == 2))
        layers.append(Points(np.array([test.trials]), np.array([exact[side]]), size=11))
    title = "The bound as the test set grows, at the same error rate"
    y = Axis("True error", "log" if test.side == "upper" and observed < 0.01 else "linear", "percent")
    y = replace(y, limits=(0, 1)) if observed == 1 else y
    return Figure(title, Axis("Test cases", "log", "whole"), y, tuple(layers))


def _tail_figure(test: _Test, exact: tuple[float, float]) -> Figure:
    """The errors to expect if the true error were at the bound. A wide range is shown in bins."""
    from_above = test.side != "lower" and not (test.side == "both" and exact[1] >= 1)
    rate, errors, trials = exact[from_above], test.errors, test.trials
    reach = 4.5 * math.sqrt(trials * rate * (1 - rate)) + 2
    low, high = max(0, min(errors, trials * rate) - reach), min(trials, max(errors, trials * rate) + reach)
    width, split = math.ceil((high - low + 1) / _MOST_BARS), errors if from_above else errors - 1
    edges = split + width * np.arange(math.floor((low - 1 - split) / width), math.ceil((high - split) / width) + 1)
    chances = np.diff(np.where(edges < 0, 0, tails.at_most(edges, trials, rate))) / width
    centres, in_tail = edges[1:] - (width - 1) / 2, (edges[1:] <= split) == from_above
    tail = (tails.at_most if from_above else tails.at_least)(errors, trials, rate)
    label = f"{errors:,} or {'fewer' if from_above else 'more'}: chance {number(100 * tail, 3)}%"
    layers = (
        Bars(centres[~in_tail], chances[~in_tail], "Other results", "faint", 0.8 * width),
        Bars(centres[in_tail], chances[in_tail], label, "evidence", 0.8 * width),
        Rule(split + 0.5, vertical=True),
    )
    title = f"Why: what a true error of {(rounded_up if from_above else rounded_down)(rate)} would give"
    x = Axis(f"Errors in {counted(trials, 'test case')}", style="whole")
    return Figure(title, x, Axis("Probability", style="percent"), layers)


def _compared(mistakes: Mistakes, first: _Test, second: _Test) -> Result:
    """Only the cases where one model is right and the other wrong say which is better."""
    names, tests = mistakes.names, (first, second)
    lead = mistakes.wrong[0].astype(float) - mistakes.wrong[1]
    if mistakes.related:
        lead = np.bincount(mistakes.related.codes, lead)
    alone = [int(np.count_nonzero(lead > 0)), int(np.count_nonzero(lead < 0))]
    decided = "subject where one did better" if mistakes.related else "case that only one got right"
    pairs = math.comb(first.models, 2)
    p_value = min(1.0, min(pairs, 1e300) * tails.sign_test(*alone))
    better, worse = (0, 1) if alone[0] <= alone[1] else (1, 0)
    if p_value <= first.delta:
        headline = (
            f"{sure.with_confidence(first.delta)}, “{names[better]}” has a lower true error than “{names[worse]}”."
        )
    else:
        level = sure.confidence_level(first.delta)
        headline = f"These cases cannot tell “{names[0]}” from “{names[1]}” with {level} confidence."
    shown = p_equals(p_value, 3)
    detail = (
        f"Of the {counted(sum(alone), decided, decided.replace(' ', 's ', 1))}, “{names[better]}” won {alone[worse]:,} "
        f"(exact McNemar test, {shown}{f', corrected for {pairs:,} pairs of models' if pairs > 1 else ''}). "
        f"This holds if {_ASSUMPTION}. The bounds allow for {first.models:,} models."
    )
    bounds = [test.bounds("binomial") for test in tests]
    rows: tuple[tuple[Cell, ...], ...] = tuple(
        (name, test.errors, test.errors / test.trials, only, *(bound[side] for side in test.sides))
        for name, test, only, bound in zip(names, tests, alone, bounds, strict=True)
    )
    headings = ("Predictions", "Errors", "Observed", "Only this one wrong", *(_ENDS[s] for s in first.sides))
    single = _bounded(first)
    return Result(
        headline,
        detail,
        tuple(replace(figure, title=f"{figure.title} (“{names[0]}”)") for figure in single.figures),
        (
            Table("", headings, rows, _STYLES, better if p_value <= first.delta else None),
            replace(single.tables[0], title=f"Bounds for “{names[0]}”", emphasised=None),
        ),
        values={**single.values, "rival": {"errors": second.errors, "binomial": bounds[1][1], "p_value": p_value}},
    )


HELD_OUT = Analysis("bound", "Bound on the true error", run)
