"""How far a regression's conclusion would move if the missing values were systematically higher or lower."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.inputs import Input
from workbench.analyses.regression import effects
from workbench.analyses.regression.cases import Cases, observed_cases
from workbench.analyses.regression.coefficients import Coefficients, interval_headings
from workbench.analyses.regression.fit import warm_up
from workbench.analyses.regression.fitting import comparisons_on_show, fit_cases
from workbench.analyses.regression.settings import GapSettings, column_option
from workbench.analyses.regression.shifts import predictor_named, shifted_effects, spread_of
from workbench.analyses.settings import option
from workbench.arrays import Floats
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.figures.figure import Axis, Band, Bars, Figure, Layer, Line, Points, Rule
from workbench.models.matching import match_names
from workbench.models.result import Result, Table
from workbench.models.tables.dataset import Dataset
from workbench.wording import counted, number, quoted

MOST_SHIFT = 2.0
"""In standard deviations."""
_SHIFTS = tuple(np.linspace(-MOST_SHIFT, MOST_SHIFT, 9).tolist())
_MOST_LEVELS = 12


class TippingSettings(GapSettings):
    column: str | None = column_option(
        "Gaps in", "The column whose missing values are moved.", "The one with the most", in_form=False
    )
    shift: float = option(
        1.0,
        "Were higher by",
        "How far the missing values lie above those of similar rows, in the column's standard deviations.",
        ge=-MOST_SHIFT,
        le=MOST_SHIFT,
        in_form=False,
    )


@dataclass(frozen=True)
class TippingInputs:
    table: Annotated[Dataset, Input("Table", "The table of the regression, with its gaps.")]


@dataclass(frozen=True, eq=False)
class _Scenarios:
    """One effect `as_fitted`, and `moved` under each supposition about the `gaps` of a `column`."""

    column: str
    gaps: int
    subject: str
    meaning: str
    axis: Axis
    as_fitted: Coefficients
    moved: Coefficients

    @property
    def side(self) -> float:
        """The effect's sign as fitted, or 0 if its interval holds zero."""
        return float(_sides(self.as_fitted.intervals)[0])

    def headline(self, turning: str | None, tried: str) -> str:
        """`turning` says where the verdict changes, if it does anywhere that was `tried`."""
        cells = f"the {counted(self.gaps, 'missing value')} of {self.column}"
        if turning is None:
            return f"{self.subject} stays {'clear' if self.side else 'unclear'} even if {cells} {tried}."
        return f"{self.subject} would {'no longer be' if self.side else 'become'} clear if {cells} were {turning}."

    def figure(self, along: Axis, layers: Sequence[Layer]) -> Figure:
        return Figure(self.meaning, along, self.axis, (Rule(0, "no effect"), *layers))


def find_tipping(inputs: TippingInputs, settings: TippingSettings, progress: Progress) -> Result:
    cases = observed_cases(inputs.table, settings, keeps_gaps=True)
    column = _column(cases, settings)
    fitted = fit_cases(cases, settings, progress.inner())
    report = fitted.report
    found = report.findings
    compared = comparisons_on_show(report.scene, fitted.ranges)
    sizes = effects.sizes_of(compared, found, settings.confidence)
    best = effects.strongest(sizes)
    effect = compared[best]

    predictor = predictor_named(cases, column)
    levels = predictor.levels if predictor else ()
    shifts = _commonest_levels(cases.values[column]) if levels else sorted({*_SHIFTS, settings.shift})
    weights = np.vstack([effect.weights, np.eye(len(effect.weights))])
    movements, growths = shifted_effects(cases, report, column, shifts, weights, settings, progress)
    response = f"ln({cases.response})" if report.scene.logged else cases.response
    term = cases.terms.names()[int(effect.weights.argmax())]
    as_fitted = sizes.take(np.array([best]))
    scenarios = _Scenarios(
        column,
        cases.gap_counts()[column],
        f"The interaction {term}" if effect.partner else f"The effect of {effect.predictor}",
        f"The coefficient of {term}" if effect.partner else f"The change in {response} where {effect.change}",
        Axis("Coefficient" if effect.partner else "Change"),
        as_fitted,
        _moved(as_fitted.take(np.zeros(len(shifts), int)), movements[:, 0], growths[:, 0]),
    )
    each = [_moved(report.coefficients, *pair) for pair in zip(movements[:, 1:], growths[:, 1:], strict=True)]
    values = {
        "column": column,
        "predictor": effect.predictor,
        "effects": scenarios.moved.estimates.tolist(),
        "effect_intervals": scenarios.moved.intervals.tolist(),
    }
    if levels:
        result = _for_a_category(scenarios, [levels[int(place)] for place in shifts], report.coefficients, each)
    else:
        spread = spread_of(cases, column, report)
        result = _for_a_number(scenarios, np.array(shifts), settings.shift, spread, report.coefficients, each)
    return replace(result, values={**values, **result.values})


def _column(cases: Cases, settings: TippingSettings) -> str:
    counts = cases.gap_counts()
    if not cases.terms.predictors:
        raise InputError("With no predictor there is no effect to move. Choose some.", "predictors")
    if not counts:
        raise InputError("The response and the predictors have no gaps, so the fit assumes nothing about any.")
    if settings.column is None:
        return max(counts, key=counts.__getitem__)
    if (name := match_names([settings.column], counts).get(settings.column)) is None:
        raise InputError(f"“{settings.column}” has no gaps in this fit. Choose among {quoted(counts)}.", "column")
    return name


def _commonest_levels(values: Floats) -> list[float]:
    counts = np.bincount(values[~np.isnan(values)].astype(int))
    return sorted(map(float, np.argsort(-counts, kind="stable")[:_MOST_LEVELS]))


def _moved(fitted: Coefficients, movements: Floats, growths: Floats) -> Coefficients:
    return replace(fitted, estimates=fitted.estimates + movements, errors=fitted.errors * np.sqrt(growths))


def _sides(intervals: Floats) -> Floats:
    return (intervals[:, 0] > 0) * 1.0 - (intervals[:, 1] < 0)


def _for_a_number(
    scenarios: _Scenarios,
    shifts: Floats,
    chosen: float,
    spread: tuple[float, bool],
    fitted: Coefficients,
    each: list[Coefficients],
) -> Result:
    moved = scenarios.moved
    fine = np.linspace(-MOST_SHIFT, MOST_SHIFT, 401)
    ends = np.column_stack([np.interp(fine, shifts, end) for end in moved.intervals.T])
    turned = fine[_sides(ends) != scenarios.side]
    tipping = float(turned[np.abs(turned).argmin()]) if len(turned) else None
    turning = None if tipping is None else f"{_distance(tipping, *spread)} than in similar rows"
    at = int(np.searchsorted(shifts, chosen))
    estimate, low, high = (number(value, 3) for value in (moved.estimates[at], *moved.intervals[at]))
    confidence = f"{100 * moved.confidence:g}% interval"
    layers = (
        Band(shifts, moved.intervals[:, 0], moved.intervals[:, 1], confidence, "accent"),
        Line(shifts, moved.estimates, "", "accent"),
        Points(np.zeros(1), scenarios.as_fitted.estimates, "As fitted", "text", "circle", 10),
        Points(shifts[[at]], moved.estimates[[at]], "As you suppose", "evidence", "diamond", 13),
    )
    then = each[at]
    columns = (fitted.estimates, then.estimates, *then.intervals.T)
    return Result(
        scenarios.headline(turning, f"are {MOST_SHIFT:g} standard deviations higher or lower than in similar rows"),
        f"{scenarios.meaning} is {number(scenarios.as_fitted.estimates[0], 3)} as fitted. If the missing values are "
        f"{_distance(chosen, *spread)}, it is {estimate} ({confidence} {low} to {high}). The table cannot tell which "
        "is so.",
        (scenarios.figure(Axis(f"Shift of the gaps in {scenarios.column}, in standard deviations"), layers),),
        (
            Table(
                f"Coefficients if they are {_distance(chosen, *spread)}",
                ("Term", "As fitted", "As you suppose", *interval_headings(moved.confidence)),
                tuple(zip(fitted.names, *(numbers.tolist() for numbers in columns), strict=True)),
            ),
        ),
        values={
            "shifts": shifts.tolist(),
            "tipping_point": tipping,
            "coefficients": then.by_name(then.estimates),
            "intervals": then.by_name(then.intervals),
        },
    )


def _distance(shift: float, spread: float, is_logged: bool) -> str:
    amount = abs(shift) * spread
    size = f"a factor of {number(np.exp(amount), 3)}" if is_logged else number(amount, 3)
    unit = "standard deviation" if abs(shift) == 1 else "standard deviations"
    return f"{abs(shift):.2g} {unit} ({size}) {'lower' if shift < 0 else 'higher'}"


def _for_a_category(scenarios: _Scenarios, levels: list[str], fitted: Coefficients, each: list[Coefficients]) -> Result:
    moved = scenarios.moved
    turned = [level for level, side in zip(levels, _sides(moved.intervals), strict=True) if side != scenarios.side]
    estimates = np.append(scenarios.as_fitted.estimates, moved.estimates)
    low, high = np.vstack([scenarios.as_fitted.intervals, moved.intervals]).T
    places = np.arange(len(estimates), dtype=float)
    layers = (
        Bars(places, high, f"{100 * moved.confidence:g}% interval", "accent", 0.04, low),
        Points(places, estimates, "Estimate", "text", "circle", 10),
    )
    headings = ("As fitted", *(f"All {level}" for level in levels))
    columns = (then.estimates.tolist() for then in (fitted, *each))
    return Result(
        scenarios.headline(f"all “{turned[0]}”" if turned else None, "are all of one category"),
        "Categories have no higher or lower, so all the gaps are given each category in turn.",
        (
            scenarios.figure(
                Axis(f"Gaps in {scenarios.column}", categories=headings, limits=(-0.5, len(headings) - 0.5)), layers
            ),
        ),
        (Table("Coefficients", ("Term", *headings), tuple(zip(fitted.names, *columns, strict=True))),),
        values={"categories": levels, "tipping_point": turned[0] if turned else None},
    )


TIPPING = Analysis("regress-gaps", "What if the gaps differ", find_tipping, warm_up)
