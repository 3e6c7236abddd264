"""Removes noise from a column, a sound or an image."""

from workbench.analyses.denoise.denoise import DENOISE, DenoiseSettings
from workbench.analyses.denoise.source import DenoiseInputs
from workbench.cli.command import Command
from workbench.cli.files import Files
from workbench.engine.progress import Progress
from workbench.formats.denoise import RECORDINGS
from workbench.formats.files import extension
from workbench.formats.tables import TABLES
from workbench.models.denoise.recording import Recording
from workbench.models.result import Result
from workbench.models.tables.dataset import Dataset


def _run(files: Files, settings: DenoiseSettings, progress: Progress) -> Result:
    item: object = files.in_project("in", (Dataset, Recording))
    from_table = extension(files["in"]) in TABLES.readable if item is None else isinstance(item, Dataset)
    to_table = from_table and extension(files["out"]) != ".npy"
    files.will_save("out", TABLES if to_table else RECORDINGS)
    if from_table:
        inputs = DenoiseInputs(table=files.table("in"))
    else:
        inputs = DenoiseInputs(files.model("in", Recording, RECORDINGS.read))
    result = DENOISE(inputs, settings, progress)
    files.save("out", result.outputs["table" if to_table else "after"])
    return result


COMMAND = Command(
    DenoiseSettings,
    _run,
    {"in": "A table, an image, a WAV file or a .npy array.", "--out": "Where to save the result."},
)
