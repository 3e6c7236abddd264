"""Trains, measures and applies a classifier."""

from workbench.analyses.classify.compare import CLASSIFY, ClassifyInputs, ClassifySettings
from workbench.analyses.classify.predict import PREDICT, PredictInputs, PredictSettings
from workbench.analyses.tables.preparation.replay import with_results
from workbench.cli.command import Command
from workbench.cli.files import Files
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.tables import TABLES
from workbench.models.result import Result


def _run(files: Files, settings: ClassifySettings, progress: Progress) -> Result:
    if bool(files["predict"]) != bool(files["out"]):
        raise InputError("--predict and --out go together: the table to classify, and where to save it. Give both.")
    files.will_save("out", TABLES)
    table, test, cases = (files[name] and files.table(name) for name in ("table", "test", "predict"))
    networks = (files.network(name) for name in ("network", "network-2", "network-3") if files[name])
    result = CLASSIFY(ClassifyInputs(table, test, *networks), settings, progress)
    if cases:
        costs = PredictSettings(positive=settings.positive, miss_cost=settings.miss_cost)
        predicted = PREDICT(PredictInputs(result.outputs["classifier"], cases), costs, progress)
        files.notes += predicted.warnings
        files.save("out", with_results(cases, predicted.outputs["columns"]))
    return result


COMMAND = Command(
    ClassifySettings,
    _run,
    {"table": "The training cases, one a row."},
    {
        "--test": "Cases to measure the error on, in place of cross-validation.",
        "--network": "A network to compare too.",
        "--network-2": "A second one.",
        "--network-3": "A third one.",
        "--predict": "A table to classify.",
        "--out": "Where to save that table with its predictions.",
    },
)
