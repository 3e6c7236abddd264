"""Fits a censored regression."""

from workbench.analyses.regression.fit import REGRESS, RegressionInputs
from workbench.analyses.regression.predict import PREDICT, PredictInputs, PredictSettings, exceeds_option
from workbench.analyses.regression.settings import RegressionSettings
from workbench.cli.command import Command
from workbench.cli.files import Files
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.tables import TABLES
from workbench.models.result import Result


class _CommandSettings(RegressionSettings):
    exceeds: float | None = exceeds_option()


def _run(files: Files, settings: _CommandSettings, progress: Progress) -> Result:
    if not files["out"] and (files["predict"] or settings.exceeds is not None):
        raise InputError("Predictions are written to a table. Name it with --out.")
    files.will_save("out", TABLES)
    table = files.table()
    result = REGRESS(RegressionInputs(table), settings, progress)
    if files["out"]:
        cases = files.table("predict") if files["predict"] else table
        wanted = PredictSettings(subject="table", exceeds=settings.exceeds, confidence=settings.confidence)
        predicted = PREDICT(PredictInputs(result.outputs["model"], cases), wanted, progress)
        files.notes += predicted.warnings
        files.save("out", predicted.outputs["table"])
    return result


COMMAND = Command(
    _CommandSettings,
    _run,
    {"table": "The readings and their predictors, one case a row."},
    {"--out": "Where to save the rows with their predictions.", "--predict": "Other rows to predict for."},
)
