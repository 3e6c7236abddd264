"""Fits a linear model to exact, binned and censored responses, or to lifetimes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.inputs import Input
from workbench.analyses.iterative import fit_values, fit_warnings
from workbench.analyses.outputs import Derivation, Derived, Saved
from workbench.analyses.regression import effects
from workbench.analyses.regression.cases import Cases, gather_cases
from workbench.analyses.regression.figures import line_figure
from workbench.analyses.regression.fit_report import FitReport
from workbench.analyses.regression.predict import PREDICT, PredictInputs, PredictSettings
from workbench.analyses.regression.scale import Scaled, choose_scale
from workbench.analyses.regression.settings import RegressionSettings
from workbench.analyses.regression.survival_figure import survival_figure
from workbench.analyses.tables.roles import with_roles_of
from workbench.arrays import Floats
from workbench.engine.progress import Progress
from workbench.engine.regression import turnbull, uncertainty
from workbench.engine.regression.censored import CensoredFit, Estimate, fit_readings, fit_without_censored
from workbench.engine.regression.noise import noise_of
from workbench.engine.regression.uncertainty import Uncertainty, uncertainty_of
from workbench.errors import InputError
from workbench.models.figures.figure import Figure
from workbench.models.matching import match_names
from workbench.models.regression.model import RegressionModel, Scene, Spread
from workbench.models.result import Result, Table
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.row_set import RowSet
from workbench.wording import number

_ROWS_ON_SHOW = 2000


@dataclass(frozen=True)
class RegressionInputs:
    table: Annotated[Dataset, Input("Table", "The readings and their predictors, one case a row.")]
    predict: Annotated[Dataset | None, Input("Rows to predict", "Other rows to predict for.", in_form=False)] = None


@dataclass(frozen=True)
class Regressed:
    model: RegressionModel
    suggests_swap: bool = False


def regress(inputs: RegressionInputs, settings: RegressionSettings, progress: Progress) -> Result[Regressed]:
    cases = gather_cases(inputs.table, settings)
    progress.check()
    scaled, why_this_scale = choose_scale(cases, settings, progress)
    ranges = {name: (float(values.min()), float(values.max())) for name, values in cases.values.items()}
    scene = _scene(cases, scaled, settings, progress)
    found = [each for each in effects.comparisons(scene, ranges) if scene.against in (None, each.predictor)]
    scene = replace(scene, against=_likely_strongest(found, scaled))
    noise = noise_of(scaled.distribution)
    fit = fit_readings(scaled.readings, settings.em_options(), progress, scaled.log_jacobian, scene, noise)
    doubt = uncertainty_of(fit, cases.layout, settings.errors, progress)

    model = RegressionModel(
        f"regression of {cases.response}",
        scene,
        fit.estimate.coefficients,
        fit.estimate.sigma,
        doubt.centred_covariance,
        ranges,
        RowSet.of(inputs.table.row_ids()[cases.rows]),
        fit.readings.means,
        _spread(fit, doubt),
    )
    if found:
        sizes = effects.sizes_of(
            found, model.coefficients, model.covariance[:-1, :-1], doubt.freedom, settings.confidence
        )
        scene = replace(scene, against=found[effects.strongest(sizes)].predictor)
        model = replace(model, scene=scene)
        headline = effects.headline(scene, found, sizes)
    else:
        headline = effects.median_headline(model, doubt.freedom, settings.confidence)
    report = FitReport(cases, scaled, scene, fit, doubt, settings.confidence)
    return Result(
        headline,
        f"{report.rows_sentence()} {why_this_scale} {report.errors_sentence()}",
        (_figure(scene, fit.estimate, model.sigmas),),
        report.tables(),
        tuple(filter(None, (cases.swap_warning, *cases.notes, *fit_warnings(fit.history)))),
        {**fit_values(fit.history), **report.values()},
        Regressed(model, suggests_swap=bool(cases.swap_warning)),
        fit.history,
    )


def passing_result(estimate: Estimate) -> Result:
    """What to show for one iteration of a fit that is being watched or replayed."""
    scene = estimate.scene
    assert isinstance(scene, Scene)
    rows = (*zip(scene.terms.names(), estimate.coefficients.tolist(), strict=True), ("σ", estimate.sigma))
    return Result(
        f"Fitting {scene.response}: σ is {number(estimate.sigma)} at this iteration.",
        "Each pass estimates where the censored readings lie, and fits the line again.",
        (_figure(scene, estimate, lambda design: np.full(len(design), estimate.sigma)),),
        (Table("Coefficients at this iteration", ("Term", "Estimate"), rows),),
    )


def _figure(scene: Scene, estimate: Estimate, sigmas: Callable[[Floats], Floats]) -> Figure:
    if scene.distribution is not None:
        return survival_figure(scene, estimate.coefficients, estimate.sigma)
    return line_figure(scene, estimate.coefficients, sigmas)


def _scene(cases: Cases, scaled: Scaled, settings: RegressionSettings, progress: Progress) -> Scene:
    rows = len(cases.rows)
    shown = np.random.default_rng(settings.seed).choice(rows, min(rows, _ROWS_ON_SHOW), replace=False)
    shown.sort()
    against = None
    if settings.plot_against is not None:
        against = match_names([settings.plot_against], cases.values).get(settings.plot_against)
        if against is None:
            raise InputError(f"“{settings.plot_against}” is not among the predictors.", "plot_against")
    shows_bias = not cases.is_lifetime and not scaled.readings.bounded.all()
    return Scene(
        cases.response,
        scaled.logged,
        cases.terms,
        rows,
        {name: values[shown] for name, values in cases.values.items()},
        cases.lower[shown],
        cases.upper[shown],
        cases.averages,
        against,
        fit_without_censored(scaled.readings, progress) if shows_bias else None,
        scaled.distribution,
    )


def _likely_strongest(found: list[effects.Comparison], scaled: Scaled) -> str | None:
    """By least squares on the stand-ins, so that a running fit has something to be drawn against."""
    if not found:
        return None
    on_slopes = np.array([each.weights for each in found]) @ scaled.readings.basis
    sizes = np.abs(on_slopes @ scaled.readings.naive_slopes) / np.linalg.norm(on_slopes, axis=1).clip(1e-300)
    return found[sizes.argmax()].predictor


def _spread(fit: CensoredFit, doubt: Uncertainty) -> Spread | None:
    if doubt.spread is None:
        return None
    return Spread(doubt.spread.direction @ fit.readings.whitening, doubt.spread.knots, doubt.spread.levels)


def warm_up() -> None:
    uncertainty.warm_up()
    turnbull.warm_up()


def _predictions(
    inputs: RegressionInputs, settings: RegressionSettings, made: Regressed, progress: Progress
) -> Derivation:
    wanted = PredictSettings(subject="table", exceeds=settings.exceeds, confidence=settings.confidence)
    table = inputs.table if inputs.predict is None else with_roles_of(inputs.predict, inputs.table)
    predicted = PREDICT(PredictInputs(made.model, table), wanted, progress)
    return Derivation(predicted.outputs.table, predicted.warnings)


_PREDICTIONS = Derived(
    "predictions",
    Dataset,
    Saved("Where to save the rows with their predictions."),
    _predictions,
    ("predict", "exceeds"),
)
REGRESS = Analysis("regress", "Regression", regress, warm_up, derived=(_PREDICTIONS,))
