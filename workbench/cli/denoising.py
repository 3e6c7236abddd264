"""The `denoise` command."""

from typing import Any

from workbench.analyses.denoising.denoise import DENOISE, DenoiseSettings
from workbench.analyses.denoising.source import DenoiseInputs
from workbench.cli.command import Command, Files
from workbench.cli.output import with_warnings
from workbench.cli.reading import project_item
from workbench.engine.progress import Progress
from workbench.formats.files import extension
from workbench.formats.recordings import RECORDINGS
from workbench.formats.tables import TABLES
from workbench.models.dataset import Dataset
from workbench.models.recording import Recording
from workbench.models.result import Result


def _denoise(files: Files, settings: DenoiseSettings, progress: Progress) -> Result:
    source, out = files["in"], files["out"]
    item: Any = project_item(source, progress, (Dataset, Recording))
    from_table = extension(source) in TABLES.readable if item is None else isinstance(item, Dataset)
    to_table = from_table and extension(out) != ".npy"
    (TABLES if to_table else RECORDINGS).check_writable(out)
    item = item or (TABLES if from_table else RECORDINGS).read(source, progress)
    inputs = DenoiseInputs(table=item) if from_table else DenoiseInputs(item)
    result = DENOISE(inputs, settings, progress)
    if to_table:
        lost = TABLES.write(result.outputs["table"], out, progress)
    else:
        lost = RECORDINGS.write(result.outputs["after"], out, progress)
    return with_warnings(result, *(inputs.table.notes if inputs.table else ()), *lost)


DENOISE_COMMAND = Command(
    DenoiseSettings,
    _denoise,
    {"in": "A table, an image, a WAV file or a .npy array.", "--out": "Where to save the result."},
)
