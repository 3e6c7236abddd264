"""Decodes, scores or simulates with a saved hidden Markov model."""

from workbench.analyses.sequences.hmm_use import USE_HMM, UseInputs, UseSettings
from workbench.cli.command import Command
from workbench.cli.files import Files
from workbench.cli.series import FORECAST, saving_series
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.sequences.hidden_markov import read_model
from workbench.models.result import Result
from workbench.models.sequences.hidden_markov import HiddenMarkovModel


def _run(files: Files, settings: UseSettings, progress: Progress) -> Result:
    def analyse() -> Result:
        return USE_HMM(UseInputs(model, files["table"] and files.table()), settings, progress)

    model = files.model("model", HiddenMarkovModel, read_model)
    if not files["table"] and not files["out"]:
        raise InputError("Give a table to decode, or --out for a simulated one.")
    return saving_series(files, "states" if files["table"] else "simulation", analyse)


COMMAND = Command(
    UseSettings,
    _run,
    {"model": "A model saved by `hmm --save-model`."},
    {
        "table": "The steps to decode and score. Without it, sequences are simulated.",
        "--out": "Where to save the decoded or simulated steps.",
        **FORECAST,
    },
)
