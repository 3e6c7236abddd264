"""Fits or adapts a hidden Markov model."""

from workbench.analyses.sequences.hmm_fit import HMM, HmmInputs
from workbench.analyses.sequences.hmm_settings import HmmSettings
from workbench.cli.command import Command
from workbench.cli.files import Files
from workbench.cli.series import FORECAST, STEPS, saving_series
from workbench.engine.progress import Progress
from workbench.formats.sequences.hidden_markov import read_model, write_model
from workbench.models.result import Result
from workbench.models.sequences.hidden_markov import HiddenMarkovModel


def _run(files: Files, settings: HmmSettings, progress: Progress) -> Result:
    model = files["adapt"] and files.model("adapt", HiddenMarkovModel, read_model)
    result = saving_series(files, "states", lambda: HMM(HmmInputs(files.table(), model), settings, progress))
    if files["save-model"]:
        write_model(result.outputs["model"], files["save-model"])
    return result


COMMAND = Command(
    HmmSettings,
    _run,
    STEPS,
    {
        "--out": "Where to save the steps with their decoded states.",
        **FORECAST,
        "--save-model": "Where to save the model, as JSON.",
        "--adapt": "A saved model to adapt to this table, in place of a new one.",
    },
)
