"""What is to be denoised: a signal or an image, or a table's column."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np

from workbench import limits
from workbench.analyses.inputs import Input
from workbench.analyses.sequences.timeline import OrderSettings, Timeline, lay_out
from workbench.analyses.settings import Settings, option, seed_option
from workbench.analyses.tables.time_columns import measured_names
from workbench.arrays import Array
from workbench.engine.denoise.gaps import with_gaps_filled
from workbench.errors import InputError
from workbench.models.denoise.recording import Recording
from workbench.models.tables.column import Column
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


def signal_timeline(table: Dataset, settings: SourceSettings) -> tuple[Column, Timeline]:
    """The column to denoise, and its rows: subject after subject, each in the order of its times."""
    names = [settings.column] if settings.column else measured_names(table, ["number"])
    if len(names) != 1:
        found = f"has the number columns {quoted(names)}. Choose one" if names else "has no number column"
        raise InputError(f"“{table.name}” {found}.", "column")
    limits.SIGNAL_SAMPLES.check(table.rows, f"“{table.name}”")
    column = table.column(names[0], "column")
    return column, lay_out(table, OrderSettings(spacing="events"), [column])


def chosen_recording(inputs: DenoiseInputs, settings: SourceSettings) -> Recording:
    """A column comes as a signal named after it. Refuses what is too small to tell noise from signal."""
    recording = inputs.recording
    if inputs.table is not None:
        column, timeline = signal_timeline(inputs.table, settings)
        recording = Recording(column.name, timeline.spread(column.numbers(), np.nan)[None])
        _check_lengths(recording, timeline)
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


def _check_lengths(recording: Recording, timeline: Timeline) -> None:
    present = np.add.reduceat(np.isfinite(recording.planes[0]), timeline.firsts, dtype=np.int64)
    if timeline.sequence is not None and present.min() < _FEWEST_SAMPLES:
        label = timeline.sequence.cell(int(timeline.row_of(timeline.firsts)[present.argmin()]))
        raise InputError(
            f"Each “{timeline.sequence.name}” is a signal of its own, but “{label}” has {present.min()} values, and "
            f"telling noise from signal takes {_FEWEST_SAMPLES}. Filter it out, or set Subject to none in Data "
            "(--group none)."
        )


def complete_planes(planes: Array, seed: int) -> Array:
    if np.isfinite(planes).all():
        return planes
    random = np.random.default_rng(seed)
    return np.stack([with_gaps_filled(plane, random) for plane in planes])


def middle(planes: Array, samples: int) -> Array:
    """The central part of a signal or an image, of about this many samples in each channel."""
    side = round(samples ** (1 / (planes.ndim - 1)))
    return planes[(slice(None), *(slice(max(0, size - side) // 2, (size + side) // 2) for size in planes.shape[1:]))]
