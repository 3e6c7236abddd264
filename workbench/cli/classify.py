"""The command that trains, measures and applies a classifier."""

from workbench.analyses.learning.classify import CLASSIFY, ClassifyInputs, ClassifySettings
from workbench.analyses.learning.predict import PREDICT, PredictInputs, PredictSettings
from workbench.analyses.preparation.replay import with_results
from workbench.cli.command import Command, Files
from workbench.cli.output import with_warnings
from workbench.cli.reading import read_network, read_table
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.tables import TABLES
from workbench.models.result import Result


def _classify(files: Files, settings: ClassifySettings, progress: Progress) -> Result:
    if bool(files["predict"]) != bool(files["out"]):
        raise InputError("--predict and --out go together: the table to classify, and where to save it. Give both.")
    if files["out"]:
        TABLES.check_writable(files["out"])
    tables = {name: read_table(files[name], progress) for name in ("table", "test", "predict") if files[name]}
    opened = [read_network(files[name], progress) for name in ("network", "network-2", "network-3") if files[name]]
    notes = [note for table in tables.values() for note in table.notes]
    notes += [warning for file in opened for warning in file.warnings]
    inputs = ClassifyInputs(tables["table"], tables.get("test"), *(file.document.network for file in opened))
    result = CLASSIFY(inputs, settings, progress)
    if table := tables.get("predict"):
        costs = PredictSettings(positive=settings.positive, miss_cost=settings.miss_cost)
        predicted = PREDICT(PredictInputs(result.outputs["classifier"], table), costs, progress)
        notes += [
            *predicted.warnings,
            *TABLES.write(with_results(table, predicted.outputs["columns"]), files["out"], progress),
        ]
    return with_warnings(result, *notes)


CLASSIFY_COMMAND = Command(
    ClassifySettings,
    _classify,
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
