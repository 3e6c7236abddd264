"""The command that fits a censored regression."""

from workbench.analyses.regression.fit import REGRESS, RegressionInputs
from workbench.analyses.regression.predict import PREDICT, PredictInputs, PredictSettings, exceeds_option
from workbench.analyses.regression.settings import RegressionSettings
from workbench.cli.command import Command, Files
from workbench.cli.output import with_warnings
from workbench.cli.reading import read_table
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.tables import TABLES
from workbench.models.result import Result


class _CommandSettings(RegressionSettings):
    exceeds: float | None = exceeds_option()


def _regress(files: Files, settings: _CommandSettings, progress: Progress) -> Result:
    if files["out"] is not None:
        TABLES.check_writable(files["out"])
    elif files["predict"] is not None or settings.exceeds is not None:
        raise InputError("Predictions are written to a table. Name it with --out.")
    table = read_table(files["table"], progress)
    result = with_warnings(REGRESS(RegressionInputs(table), settings, progress), *table.notes)
    if files["out"] is None:
        return result
    cases = table if files["predict"] is None else read_table(files["predict"], progress)
    wanted = PredictSettings(subject="table", exceeds=settings.exceeds, confidence=settings.confidence)
    predicted = PREDICT(PredictInputs(result.outputs["model"], cases), wanted, progress)
    lost = TABLES.write(predicted.outputs["table"], files["out"], progress)
    return with_warnings(result, *cases.notes, *predicted.warnings, *lost)


REGRESS_COMMAND = Command(
    _CommandSettings,
    _regress,
    {"table": "The readings and their predictors, one case a row."},
    {"--out": "Where to save the rows with their predictions.", "--predict": "Other rows to predict for."},
)
