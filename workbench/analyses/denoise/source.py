"""What is to be denoised: a signal or an image, or a table's column."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np

from workbench import limits
from workbench.analyses.inputs import Input
from workbench.analyses.settings import Settings, option, seed_option
from workbench.analyses.tables.time_columns import measured_names
from workbench.arrays import Array
from workbench.engine.denoise.gaps import with_gaps_filled
from workbench.errors import InputError
from workbench.models.denoise.recording import Recording
from workbench.models.tables.dataset import Dataset
from workbench.wording import quoted

_FILES = "A table, an image, a WAV file or a .npy array."
_FEWEST_SAMPLES, _SHORTEST_SIDE = 16, 8


@dataclass(frozen=True)
class DenoiseInputs:
    recording: Annotated[Recording | None, Input("Image or sound", _FILES, "in", {"source": ("recording",)})] = None
    table: Annotated[Dataset | None, Input("Data", _FILES, "in", {"source": ("table",)})] = None


class SourceSettings(Settings):
    source: Literal["recording", "table"] = option(
        "recording", "Input", "An image or sound file, or a column of a table in the order of its rows.",
        choices={"recording": "An image or a sound", "table": "A table's column"}, in_command=False,
    )  # fmt: skip
    column: str | None = option(
        None, "Column", "The evenly spaced measurements. Automatic is the only number column besides the time.",
        columns=("number",), blank="Automatic", shown_if={"source": ("table",)},
    )  # fmt: skip
    seed: int = seed_option()


def chosen_recording(inputs: DenoiseInputs, settings: SourceSettings) -> Recording:
    """A column comes as a signal named after it. Refuses what is too small to tell noise from signal."""
    recording = inputs.recording
    if (table := inputs.table) is not None:
        names = [settings.column] if settings.column else measured_names(table, ["number"])
        if len(names) != 1:
            found = f"has the number columns {quoted(names)}. Choose one" if names else "has no number column"
            raise InputError(f"“{table.name}” {found}.", "column")
        limits.SIGNAL_SAMPLES.check(table.rows, f"“{table.name}”")
        column = table.column(names[0], "column")
        recording = Recording(column.name, column.numbers()[None])
    if recording is None:
        raise InputError("Name an image, a sound or a table to denoise.")
    if recording.is_image and min(recording.planes.shape[1:]) < _SHORTEST_SIDE:
        raise InputError(
            f"“{recording.name}” is {recording.summary()}; an image needs {_SHORTEST_SIDE} pixels each way. "
            "Give a signal as a table's column or an array with one axis."
        )
    if (present := min(np.count_nonzero(np.isfinite(plane)) for plane in recording.planes)) < _FEWEST_SAMPLES:
        raise InputError(f"“{recording.name}” has {present} values. Telling noise from signal takes {_FEWEST_SAMPLES}.")
    return recording


def complete_planes(planes: Array, seed: int) -> Array:
    if np.isfinite(planes).all():
        return planes
    random = np.random.default_rng(seed)
    return np.stack([with_gaps_filled(plane, random) for plane in planes])


def middle(planes: Array, samples: int) -> Array:
    """The central part of a signal or an image, of about this many samples in each channel."""
    side = round(samples ** (1 / (planes.ndim - 1)))
    return planes[(slice(None), *(slice(max(0, size - side) // 2, (size + side) // 2) for size in planes.shape[1:]))]
