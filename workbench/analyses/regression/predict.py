"""Predictions from a fitted regression, in the response's own units."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.inputs import Input
from workbench.analyses.regression.figures import places_on, response_axis, sweep
from workbench.analyses.regression.forecast import Forecast
from workbench.analyses.regression.settings import confidence_option, exceeds_option
from workbench.analyses.regression.survival_figure import SURVIVING
from workbench.analyses.settings import Settings, option
from workbench.arrays import Flags, Floats
from workbench.engine.parallel import spans
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.figures.figure import Axis, Band, Figure, Layer, Line, Points, Rule
from workbench.models.regression.model import RegressionModel
from workbench.models.regression.terms import Bases, Predictor
from workbench.models.result import Result, Table
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.wording import counted, listed, number, percent, quoted, unused_name

_ROWS_IN_THE_TABLE = 200
_STEPS = 200
_CELLS_AT_A_TIME = 1_000_000


class PredictSettings(Settings):
    subject: Literal["case", "table"] = option(
        "case", "Predict for", "One case whose predictors you type, or every row of a table.",
        choices={"case": "A typed case", "table": "Each row of a table"},
    )  # fmt: skip
    case: dict[str, float | str] = option(
        {},
        "Case",
        "The predictors' values; those not given are at their averages.",
        in_form=False,
        shown_if={"subject": ("case",)},
    )
    exceeds: float | None = exceeds_option()
    confidence: float = confidence_option()


@dataclass(frozen=True)
class PredictInputs:
    model: Annotated[RegressionModel, Input("Fit", "A fitted regression.", in_form=False)]
    table: Annotated[Dataset | None, Input("Table", "The rows to predict for.", needed_if={"subject": ("table",)})] = (
        None
    )


@dataclass(frozen=True)
class Predicted:
    table: Dataset | None = None


def predict(inputs: PredictInputs, settings: PredictSettings, progress: Progress) -> Result[Predicted]:
    if inputs.table is None:
        return _predict_case(inputs.model, settings)
    return _predict_rows(inputs.model, inputs.table, settings, progress)


def _predict_case(model: RegressionModel, settings: PredictSettings) -> Result[Predicted]:
    scene = model.scene
    given = [part for part in scene.terms.predictors if part.name in settings.case]
    values = {part.name: _typed_value(part, settings.case[part.name]) for part in given}
    held = {**scene.averages, **{part.name: part.basis(values[part.name]) for part in given}}
    answers = Forecast(model, settings.confidence).answers(scene.terms.design(held, 1), settings.exceeds)
    median, low, high, *chance = cells = tuple(float(numbers[0]) for numbers in answers.values())
    headline = (
        f"The predicted {scene.response} is {number(median, 3)} "
        f"({100 * settings.confidence:g}% interval {number(low, 3)} to {number(high, 3)})"
    )
    headline += f"; the chance of exceeding {settings.exceeds:g} is {percent(chance[0])}." if chance else "."
    if chance and scene.distribution is not None:
        share, least, most = map(percent, chance)
        headline = (
            f"The chance of surviving past {settings.exceeds:g} is {share} "
            f"({100 * settings.confidence:g}% interval {least} to {most})."
        )
    case = (values[scene.against], median) if scene.against in values else None
    figure = _survival_figure(model, held, settings) if scene.distribution else _figure(model, held, settings, case)
    detail = "This is the median of a new reading."
    if scene.distribution is not None:
        detail = f"Half of such cases last past {number(median, 3)}, and {100 * settings.confidence:g}% last from "
        detail += f"{number(low, 3)} to {number(high, 3)}."
    averaged = [name for name in scene.averages if name not in values]
    return Result(
        headline,
        detail + (f" Held at the average: {listed(averaged)}." if averaged else ""),
        (figure,),
        (Table("Prediction", tuple(answers), (cells,), dict.fromkeys(list(answers)[3:], "percent")),),
        _beyond_the_data(model, values),
        outputs=Predicted(),
    )


def _typed_value(predictor: Predictor, typed: float | str) -> Floats:
    name = predictor.name
    if predictor.levels:
        if typed not in predictor.levels:
            raise InputError(f"The fit knows no “{typed}” in “{name}”. Choose another category.")
        return np.array([float(predictor.levels.index(typed))])
    if predictor.is_date:
        try:
            return predictor.values(Column.of_dates(name, np.array([str(typed)])))
        except ValueError:
            raise InputError(f"“{typed}” is not a date. Write “{name}” as in 2024-03-31.") from None
    if isinstance(typed, str) or (predictor.is_logged and typed <= 0):
        raise InputError(f"“{name}” must be a {'positive ' * predictor.is_logged}number, not “{typed}”.")
    return np.array([typed])


def _predict_rows(
    model: RegressionModel, table: Dataset, settings: PredictSettings, progress: Progress
) -> Result[Predicted]:
    scene, terms = model.scene, model.scene.terms
    values = {part.name: part.values(table.column(part.name)) for part in terms.predictors}
    lacking: dict[str, Flags] = {
        part.name: ~np.isfinite(values[part.name]) | (part.is_logged & (values[part.name] <= 0))
        for part in terms.predictors
    }
    rows = np.flatnonzero(~np.logical_or.reduce([np.zeros(table.rows, bool), *lacking.values()]))
    if not len(rows):
        raise InputError(f"No row of “{table.name}” has a usable value of every predictor. Choose another table.")
    forecast = Forecast(model, settings.confidence)
    answers: dict[str, Floats] = {}
    for start, stop in spans(len(rows), _CELLS_AT_A_TIME // terms.count()):
        progress.report(start / len(rows))
        piece = rows[start:stop]
        design = terms.design(terms.bases({name: column[piece] for name, column in values.items()}), len(piece))
        for name, numbers in forecast.answers(design, settings.exceeds).items():
            if name not in answers:
                answers[name] = np.full(table.rows, np.nan)
            answers[name][piece] = numbers
    warnings = _beyond_the_data(model, values)
    if skipped := table.rows - len(rows):
        causes = quoted(name for name, flags in lacking.items() if flags.any())
        warnings += (f"{counted(skipped, 'row')} got no prediction: {causes} is missing, new or has no logarithm.",)
    added = (
        Column(unused_name(name, table.names), "number", numbers, trained_on=model.trained_on)
        for name, numbers in answers.items()
    )
    medians, seen = answers["Median"][rows], int(model.trained_on.contains(table.row_ids()[rows]).sum())
    return Result(
        f"For {counted(len(rows), 'row')}, the predicted median of {scene.response} runs from "
        f"{number(medians.min(), 3)} to {number(medians.max(), 3)}.",
        f"{seen:,} of them shaped the fit, so they are no test of it." if seen else "None of them shaped the fit.",
        (_figure(model, scene.averages, settings),),
        (_first_rows(table, list(values), answers),),
        warnings,
        outputs=Predicted(replace(table, name=f"{table.name} with predictions", columns=(*table.columns, *added))),
    )


def _first_rows(table: Dataset, predictors: list[str], answers: dict[str, Floats]) -> Table:
    count, columns = min(table.rows, _ROWS_IN_THE_TABLE), [table.column(name) for name in predictors[:3]]
    rows = tuple(
        (row + 1, *(column.shown(row) for column in columns), *(float(numbers[row]) for numbers in answers.values()))
        for row in range(count)
    )
    title = "Predictions" if count == table.rows else f"Predictions for the first {count} rows"
    return Table(title, ("Row", *predictors[:3], *answers), rows, dict.fromkeys(list(answers)[3:], "percent"))


def _beyond_the_data(model: RegressionModel, values: dict[str, Floats]) -> tuple[str, ...]:
    ranges = model.ranges
    beyond = [name for name, at in values.items() if ((at < ranges[name][0]) | (at > ranges[name][1])).any()]
    return (f"{quoted(beyond)} goes beyond the range in the fit, where the model may not hold.",) if beyond else ()


def _figure(
    model: RegressionModel, held: Bases, settings: PredictSettings, case: tuple[Floats, float] | None = None
) -> Figure:
    along = sweep(model.scene, held)
    median, low, high = Forecast(model, settings.confidence).answers(along.design, None).values()
    layers: list[Layer] = [
        Band(along.x, low, high, f"{100 * settings.confidence:g}% interval", "accent"),
        Line(along.x, median, "Median", "accent"),
    ]
    if case is not None:
        layers.append(Points(places_on(along.axis, case[0]), np.array([case[1]]), "This case", "text", "diamond", 12))
    if settings.exceeds is not None and (settings.exceeds > 0 or not model.scene.logged):
        layers.append(Rule(settings.exceeds, f"limit {settings.exceeds:g}", "evidence"))
    return Figure(f"Predicted {model.scene.response}", along.axis, response_axis(model.scene), tuple(layers))


def _survival_figure(model: RegressionModel, held: Bases, settings: PredictSettings) -> Figure:
    scene = model.scene
    times = np.linspace(0, max(scene.lower.max(), settings.exceeds or 0), _STEPS)
    share, low, high = Forecast(model, settings.confidence).survival(scene.terms.design(held, _STEPS), times)
    layers: list[Layer] = [
        Band(times, low, high, f"{100 * settings.confidence:g}% interval", "accent"),
        Line(times, share, "This case", "accent"),
    ]
    if settings.exceeds is not None:
        layers.append(Rule(settings.exceeds, f"{settings.exceeds:g}", "evidence", vertical=True))
    return Figure("Predicted survival", Axis(scene.response), SURVIVING, tuple(layers))


PREDICT = Analysis("regression prediction", "Regression prediction", predict)
