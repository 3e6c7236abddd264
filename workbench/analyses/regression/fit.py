"""Fits a linear model to exact, binned and censored responses, or to lifetimes."""

from dataclasses import dataclass, replace
from itertools import islice
from typing import Annotated

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.inputs import Input
from workbench.analyses.outputs import Derivation, Derived, Saved
from workbench.analyses.regression.cases import observed_cases
from workbench.analyses.regression.fitting import Regressed, fit_first, ranges_of, scene_of, with_the_rest
from workbench.analyses.regression.gap_report import GapReport
from workbench.analyses.regression.imputed import impute
from workbench.analyses.regression.predict import PREDICT, PredictInputs, PredictSettings
from workbench.analyses.regression.scale import choose_scale
from workbench.analyses.regression.settings import RegressionSettings
from workbench.analyses.tables.roles import with_roles_of
from workbench.engine.progress import Progress
from workbench.engine.regression import turnbull, uncertainty
from workbench.models.result import Result
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.row_set import RowSet


@dataclass(frozen=True)
class RegressionInputs:
    table: Annotated[Dataset, Input("Table", "The readings and their predictors, one case a row.")]
    predict: Annotated[Dataset | None, Input("Rows to predict", "Other rows to predict for.", in_form=False)] = None


def regress(inputs: RegressionInputs, settings: RegressionSettings, progress: Progress) -> Result[Regressed]:
    cases = observed_cases(inputs.table, settings, keeps_gaps=settings.gaps == "impute")
    progress.check()
    if not cases.gaps:
        scaled, why_this_scale = choose_scale(cases, settings, progress)
        fitted = fit_first(
            cases, scaled, scene_of(cases, scaled, settings, progress), settings.errors, settings, progress
        )
        return fitted.result(RowSet.of(inputs.table.row_ids()[cases.rows]), why_this_scale)

    imputed = impute(cases, settings, progress)
    first = imputed.first.cases
    scene = replace(scene_of(first, imputed.scaled, settings, progress, cases.gaps), complete=imputed.complete)
    fitted = fit_first(first, imputed.scaled, scene, imputed.errors, settings, progress)
    fitted = with_the_rest(fitted, (each.cases for each in islice(imputed.each(progress), 1, None)), progress)
    report = replace(fitted.report, gaps=GapReport.of(cases, first, imputed.count, fitted.report.findings))
    ranges = ranges_of(cases)
    rows = RowSet.of(inputs.table.row_ids()[np.append(cases.rows, cases.unanswered_rows)])
    return replace(fitted, report=report, ranges=ranges).result(rows, imputed.why_this_scale)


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
