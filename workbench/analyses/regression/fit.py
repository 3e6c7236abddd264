"""Fits a linear model to exact, binned and censored responses."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.inputs import Input
from workbench.analyses.iterative import fit_values, fit_warnings
from workbench.analyses.outputs import Derivation, Derived, Saved
from workbench.analyses.regression.cases import Cases, gather_cases, row_keys
from workbench.analyses.regression.coefficients import Coefficients, coefficient_table, headline
from workbench.analyses.regression.figures import fit_figure
from workbench.analyses.regression.predict import PREDICT, PredictInputs, PredictSettings
from workbench.analyses.regression.scale import Scaled, choose_scale
from workbench.analyses.regression.settings import RegressionSettings
from workbench.analyses.tables.roles import with_roles_of
from workbench.engine.progress import Progress
from workbench.engine.regression.censored import CensoredFit, Estimate, fit_readings, fit_without_censored, warm_up
from workbench.errors import InputError
from workbench.models.matching import match_names
from workbench.models.regression.model import RegressionModel, Scene
from workbench.models.result import Cell, Result, Table
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.row_set import RowSet
from workbench.wording import counted, listed, number

_ROWS_ON_SHOW = 2000
_FEW_GROUPS = 20


@dataclass(frozen=True)
class RegressionInputs:
    table: Annotated[Dataset, Input("Table", "The readings and their predictors, one case a row.")]
    predict: Annotated[Dataset | None, Input("Rows to predict", "Other rows to predict for.", in_form=False)] = None


@dataclass(frozen=True)
class Regressed:
    model: RegressionModel
    suggests_groups: bool = False
    suggests_swap: bool = False


def regress(inputs: RegressionInputs, settings: RegressionSettings, progress: Progress) -> Result[Regressed]:
    cases = gather_cases(inputs.table, settings)
    grouping_warnings = _check_groups(cases, settings)
    progress.check()
    scaled, why_this_scale = choose_scale(cases, settings.scale, progress)
    scene = _scene(cases, scaled, settings, progress)
    fit = fit_readings(scaled.readings, settings.em_options(), progress, scaled.log_jacobian, scene)
    model = RegressionModel(
        f"regression of {cases.response}",
        scene,
        fit.estimate.coefficients,
        fit.estimate.sigma,
        fit.covariance(cases.groups),
        {name: (float(values.min()), float(values.max())) for name, values in cases.values.items()},
        RowSet.of(inputs.table.row_ids()[cases.rows]),
    )
    coefficients, counts = Coefficients.of(cases, model, settings.confidence), _counts(cases)
    criteria, suggestion = _criteria(fit, scene), _suggest_groups(cases)
    errors = "Rows are taken to be independent."
    if cases.groups is not None:
        errors = f"Errors allow for {counted(cases.groups.max() + 1, 'group')} of related rows."
    kinds = listed(f"{count:,} {kind}" for kind, count in counts.items() if count)
    scale = "log" if scene.logged else "raw"
    warnings = (cases.swap_warning, *cases.notes, *fit_warnings(fit.history), *grouping_warnings, suggestion)
    return Result(
        headline(model, coefficients, settings.confidence),
        f"{counted(scene.rows, 'row')}: {kinds}. {why_this_scale or f'Fitted on the {scale} scale.'} {errors}",
        (fit_figure(scene, model.coefficients, model.sigma),),
        (coefficient_table(coefficients, scene, settings.confidence), _summary_table(fit, model, criteria)),
        tuple(filter(None, warnings)),
        {
            **fit_values(fit.history),
            "coefficients": coefficients.by_name(coefficients.estimates),
            "standard_errors": coefficients.by_name(coefficients.errors),
            "intervals": coefficients.by_name(np.column_stack([coefficients.low, coefficients.high])),
            "p_values": coefficients.by_name(coefficients.p_values),
            "sigma": model.sigma,
            "log_sigma_standard_error": float(np.sqrt(model.covariance[-1, -1])),
            **criteria,
            "scale": scale,
            "rows_used": scene.rows,
            "counts": dict(zip(("exact", "binned", "below", "above"), counts.values(), strict=True)),
            "groups": None if cases.groups is None else int(cases.groups.max()) + 1,
            "without_censored": None if scene.biased is None else coefficients.by_name(scene.biased),
        },
        Regressed(model, suggests_groups=bool(suggestion), suggests_swap=bool(cases.swap_warning)),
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
        (fit_figure(scene, estimate.coefficients, estimate.sigma),),
        (Table("Coefficients at this iteration", ("Term", "Estimate"), rows),),
    )


def _scene(cases: Cases, scaled: Scaled, settings: RegressionSettings, progress: Progress) -> Scene:
    rows, predictors = len(cases.rows), cases.terms.predictors
    shown = np.random.default_rng(settings.seed).choice(rows, min(rows, _ROWS_ON_SHOW), replace=False)
    shown.sort()
    against = next((part.name for part in sorted(predictors, key=lambda part: part.shape == "category")), None)
    if settings.plot_against is not None:
        against = match_names([settings.plot_against], cases.values).get(settings.plot_against)
        if against is None:
            raise InputError(f"“{settings.plot_against}” is not among the predictors.", "plot_against")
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
        None if scaled.readings.bounded.all() else fit_without_censored(scaled.readings, progress),
    )


def _counts(cases: Cases) -> dict[str, int]:
    tests = (cases.lower == cases.upper, np.isinf(cases.lower), np.isinf(cases.upper))
    exact, below, above = (int(np.count_nonzero(test)) for test in tests)
    binned = len(cases.rows) - exact - below - above
    return {"exact": exact, "binned": binned, "below a limit": below, "above a limit": above}


def _criteria(fit: CensoredFit, scene: Scene) -> dict[str, float]:
    parameters, deviance = len(fit.information), -2 * fit.log_likelihood
    return {"aic": deviance + 2 * parameters, "bic": deviance + parameters * float(np.log(scene.rows))}


def _check_groups(cases: Cases, settings: RegressionSettings) -> list[str]:
    if cases.groups is None:
        return []
    groups, terms = int(cases.groups.max()) + 1, cases.terms.count()
    if groups <= terms:
        raise InputError(
            f"{counted(groups, 'group')} cannot give errors for {counted(terms, 'term')}. Group more finely, "
            "or take the rows as independent by setting Subject to none in Data (--group none).",
            "group_repeats" if settings.group_repeats else "group",
        )
    return [f"With only {groups} groups, the errors may be too small."] if groups < _FEW_GROUPS else []


def _suggest_groups(cases: Cases) -> str:
    if cases.groups is not None or not cases.values or (np.diff(cases.rows) == 0).any():
        return ""
    keys = np.sort(row_keys(cases.values, len(cases.rows)))
    distinct = 1 + int(np.count_nonzero(keys[1:] != keys[:-1]))
    if not cases.terms.count() < distinct <= len(keys) / 2:
        return ""
    return (
        f"The {len(keys):,} rows have only {distinct:,} different sets of predictor values. If they are repeated "
        "readings of the same places or subjects, these errors are too small: group the rows."
    )


def _summary_table(fit: CensoredFit, model: RegressionModel, criteria: dict[str, float]) -> Table:
    cells: tuple[Cell, ...] = (model.sigma, fit.log_likelihood, *criteria.values())
    return Table("The whole fit", ("σ", "Log-likelihood", "AIC", "BIC"), (cells,))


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
