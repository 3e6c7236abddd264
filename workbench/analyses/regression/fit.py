"""Fits a linear model to exact, binned and censored responses, or to lifetimes."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.inputs import Input
from workbench.analyses.outputs import Derivation, Derived, Saved
from workbench.analyses.regression.cases import observed_cases
from workbench.analyses.regression.fitting import Regressed, fit_cases
from workbench.analyses.regression.predict import PREDICT, PredictInputs, PredictSettings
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
    rows = np.append(cases.rows, cases.unanswered_rows) if cases.gaps else cases.rows
    return fit_cases(cases, settings, progress).result(RowSet.of(inputs.table.row_ids()[rows]))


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
