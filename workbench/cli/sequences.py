"""The commands that work on sequences."""

from collections.abc import Callable

from workbench.analyses.sequences.hmm_fit import HMM, HmmInputs
from workbench.analyses.sequences.hmm_settings import HmmSettings
from workbench.analyses.sequences.hmm_use import USE_HMM, UseInputs, UseSettings
from workbench.analyses.sequences.kalman import KALMAN, KalmanInputs
from workbench.analyses.sequences.kalman_settings import KalmanSettings
from workbench.analyses.sequences.markov import MARKOV, ChainInputs, ChainSettings
from workbench.cli.command import Command, Files
from workbench.cli.output import with_warnings
from workbench.cli.reading import read_model, read_table
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats import hidden_markov
from workbench.formats.tables import TABLES
from workbench.models.dataset import Dataset
from workbench.models.hidden_markov import HiddenMarkovModel
from workbench.models.result import Result


def _on_table(files: Files, output: str, analyse: Callable[[Dataset], Result], progress: Progress) -> Result:
    """Reads the table, and writes the dataset `output` and the forecast where they are wanted."""
    wanted = {name: files[key] for name, key in ((output, "out"), ("forecast", "forecast-out")) if files.get(key)}
    for path in wanted.values():
        TABLES.check_writable(path)
    table = read_table(files["table"], progress)
    result = analyse(table)
    if not wanted.keys() <= result.outputs.keys():
        raise InputError("There is no forecast to save. Say how many steps to look ahead.", "forecast")
    lost = [note for name, path in wanted.items() for note in TABLES.write(result.outputs[name], path, progress)]
    return with_warnings(result, *table.notes, *lost)


def _markov(files: Files, settings: ChainSettings, progress: Progress) -> Result:
    return _on_table(files, "", lambda table: MARKOV(ChainInputs(table), settings, progress), progress)


def _hmm(files: Files, settings: HmmSettings, progress: Progress) -> Result:
    model = files["adapt"] and read_model(HiddenMarkovModel, hidden_markov.read_model, files["adapt"], progress)
    result = _on_table(files, "states", lambda table: HMM(HmmInputs(table, model), settings, progress), progress)
    if files["save-model"]:
        hidden_markov.write_model(result.outputs["model"], files["save-model"])
    return result


def _use_hmm(files: Files, settings: UseSettings, progress: Progress) -> Result:
    model = read_model(HiddenMarkovModel, hidden_markov.read_model, files["model"], progress)
    if files["table"]:
        return _on_table(files, "states", lambda table: USE_HMM(UseInputs(model, table), settings, progress), progress)
    if not files["out"]:
        raise InputError("Give a table to decode, or --out for a simulated one.")
    TABLES.check_writable(files["out"])
    result = USE_HMM(UseInputs(model), settings, progress)
    return with_warnings(result, *TABLES.write(result.outputs["simulation"], files["out"], progress))


def _kalman(files: Files, settings: KalmanSettings, progress: Progress) -> Result:
    if settings.model != "free":
        for name, option in settings.options().items():
            if "model" in option.shown.shown_if and getattr(settings, name):
                raise InputError(f"“{option.label}” applies only to --model free. Add that, or leave it out.", name)
    return _on_table(files, "smoothed", lambda table: KALMAN(KalmanInputs(table), settings, progress), progress)


_TABLE = {"table": "The steps, one a row."}
_FORECAST = {"--forecast-out": "Where to save the forecast, as a table."}
MARKOV_COMMAND = Command(ChainSettings, _markov, _TABLE)
HMM_COMMAND = Command(
    HmmSettings,
    _hmm,
    _TABLE,
    {
        "--out": "Where to save the steps with their decoded states.",
        **_FORECAST,
        "--save-model": "Where to save the model, as JSON.",
        "--adapt": "A saved model to adapt to this table, in place of a new one.",
    },
)
USE_HMM_COMMAND = Command(
    UseSettings,
    _use_hmm,
    {"model": "A model saved by `hmm --save-model`."},
    {
        "table": "The steps to decode and score. Without it, sequences are simulated.",
        "--out": "Where to save the decoded or simulated steps.",
        **_FORECAST,
    },
)
KALMAN_COMMAND = Command(
    KalmanSettings, _kalman, _TABLE, {"--out": "Where to save the steps with their smoothed states.", **_FORECAST}
)
