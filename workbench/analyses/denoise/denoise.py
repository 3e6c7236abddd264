"""Removes noise from a signal or an image without being told how much there is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.denoise.figures import model_figures, signal_figures
from workbench.analyses.denoise.source import (
    DenoiseInputs,
    SourceSettings,
    chosen_recording,
    complete_planes,
    middle,
    signal_timeline,
)
from workbench.analyses.outputs import Saved
from workbench.analyses.sequences.timeline import Timeline
from workbench.analyses.settings import option
from workbench.analyses.tables.time_columns import is_called_time
from workbench.arrays import Array
from workbench.engine.denoise import methods
from workbench.engine.denoise.mdl import Refinements
from workbench.engine.denoise.methods import Estimate, Method
from workbench.engine.parallel import parallel_map
from workbench.engine.progress import Progress
from workbench.models.denoise.recording import Recording
from workbench.models.figures.thinning import for_display
from workbench.models.result import Result
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.row_set import RowSet
from workbench.wording import counted, number, unused_name

METHOD_NAMES = {
    "auto": "Auto", "mdl": "MDL with refinements", "mdl-original": "MDL, Rissanen's original",
    "bayesshrink": "BayesShrink", "visushrink": "VisuShrink",
}  # fmt: skip
_WAVELETS = {
    "haar": "Haar",
    "db2": "Daubechies 2",
    "db3": "Daubechies 3",
    "db6": "Daubechies 6",
    "sym6": "Symlet 6",
    "coif2": "Coiflet 2",
}
_BY_HAND = {"method": tuple(name for name in METHOD_NAMES if name != "auto")}
_REFINED = {"method": ("mdl",)}
_UNEVEN = 0.5
_FIRST_LOOK_SAMPLES = 512 * 512
_WHERE = "Where to save the result."
_ASSUMPTION = "The noise is assumed to be equally strong everywhere and independent from one sample to the next."


class DenoiseSettings(SourceSettings):
    method: Literal["auto", "mdl", "mdl-original", "bayesshrink", "visushrink"] = option(
        "auto", "Method", "Auto is the most accurate; the others are there for comparison.", choices=METHOD_NAMES
    )
    index_cost: bool = option(True, "Index cost", "Charges for saying which coefficients are kept.", shown_if=_REFINED)
    subbands: bool = option(True, "Subbands", "Gives each scale and direction its own threshold.", shown_if=_REFINED)
    soft: bool = option(True, "Soft mixture", "Scales coefficients instead of keeping or dropping.", shown_if=_REFINED)
    wavelet: Literal["haar", "db2", "db3", "db6", "sym6", "coif2"] = option(
        "db3", "Wavelet", "Haar suits steps; longer wavelets suit smooth data.", choices=_WAVELETS, shown_if=_BY_HAND
    )
    shifts: Literal["1", "4", "16", "64"] = option(
        "1", "Shifts averaged", "Averaging over shifted copies removes ripples near edges.", shown_if=_BY_HAND
    )

    def as_method(self) -> Method:
        if self.method == "mdl-original":
            return Method("mdl", Refinements(False, False, False), self.wavelet, int(self.shifts))
        return Method(
            self.method, Refinements(self.index_cost, self.subbands, self.soft), self.wavelet, int(self.shifts)
        )


def _extensions(items: Mapping[str, Any]) -> Sequence[str]:
    """A table's column is a plain signal."""
    return items["recording"].extensions if "recording" in items else (".npy",)


@dataclass(frozen=True, kw_only=True)
class Denoised:
    before: Recording
    table: Annotated[Dataset | None, Saved(_WHERE, needs="table", suggested="denoised.csv")] = None
    after: Annotated[Recording, Saved(_WHERE, suggested="denoised{recording.usual_extension}", suits=_extensions)]


def run(inputs: DenoiseInputs, settings: DenoiseSettings, progress: Progress) -> Result[Denoised]:
    recording = chosen_recording(inputs, settings)
    part = middle(recording.planes, _FIRST_LOOK_SAMPLES)
    if progress.is_shown and recording.planes.size > 4 * part.size and np.isfinite(part).mean() > 0.5:
        first_look = _denoised(
            Recording(recording.name, part, recording.depth, rate=recording.rate), settings, progress.inner()
        )
        progress.publish(replace(first_look, headline="A first look at the middle, while the rest is denoised…"))
    if inputs.table is None:
        return _denoised(recording, settings, progress)
    _, timeline = signal_timeline(inputs.table, settings)
    result = _denoised(recording, settings, progress, timeline.firsts[1:].tolist())
    table = _with_column(timeline, recording.name, result.outputs.after)
    warnings = (*_order_notes(timeline), *_uneven_times(timeline, recording.name), *result.warnings)
    return replace(result, warnings=warnings, outputs=replace(result.outputs, table=table))


def _order_notes(timeline: Timeline) -> list[str]:
    notes = []
    if timeline.sequence is not None:
        notes.append(f"Each “{timeline.sequence.name}” was denoised by itself. The plot shows them end to end.")
    if timeline.rows is not None and timeline.found_time:
        notes.append(f"The rows were taken in the order of “{timeline.found_time}”.")
    if lost := timeline.table.rows - len(timeline):
        notes.append(f"Left out {counted(lost, 'row')} with no time or subject.")
    return notes


def _uneven_times(timeline: Timeline, signal: str) -> list[str]:
    """A table that has times, none of which goes in even steps, is not a signal as it stands."""
    times = [column for column in timeline.table.columns if is_called_time(column) and column.name != signal]
    for column in times:
        steps = np.diff(np.where(column.is_missing(), np.nan, column.stored.astype(float))[timeline.taken_rows()])
        steps = steps[~timeline.opens[1:] & ~np.isnan(steps)]
        if not len(steps) or np.ptp(steps) < _UNEVEN * abs(steps.mean()):
            return []
    return [
        f"“{column.name}” does not go in even steps, but the rows were taken as evenly spaced. "
        "Use Kalman in Sequences, which allows for skipped times."
        for column in times[:1]
    ]


def _denoised(
    before: Recording, settings: DenoiseSettings, progress: Progress, breaks: Sequence[int] = ()
) -> Result[Denoised]:
    """A signal starts afresh at each of the `breaks`."""
    gaps = ~np.isfinite(before.planes)
    planes = complete_planes(before.planes, settings.seed)
    name = f"{before.name} denoised"
    if all(plane.min() == plane.max() for plane in planes):
        outputs = Denoised(before=before, after=before.with_planes(name, before.planes))
        return Result(
            f"“{before.name}” is constant: there is no noise to remove.", values={"noise_sd": 0.0}, outputs=outputs
        )
    estimate = _estimate(planes, breaks, settings, progress)
    cleaned = estimate.planes if estimate.noise_sd else planes.astype(estimate.planes.dtype)
    cleaned[gaps] = before.planes[gaps]
    after = before.with_planes(name, cleaned)
    series, for_zooming = for_display([] if before.is_image else list(signal_figures(before, after)))
    warning = f"{counted(gaps.sum(), 'gap')} stayed empty; the values around were denoised as usual."
    share = 100 * estimate.noise_sd / (float(planes.max()) - float(planes.min()))
    size = f"{number(estimate.noise_sd, 3)} ({number(share, 2)}% of the range)"
    return Result(
        f"Removed noise from “{before.name}”, with a standard deviation of about {size}."
        if estimate.noise_sd
        else f"Found no noise in “{before.name}”, and left it as it is.",
        f"{_what_was_done(settings, estimate, before.is_image)} {_ASSUMPTION}",
        (*series, *model_figures(estimate, settings.method == "auto")),
        warnings=(warning,) if gaps.any() else (),
        values={"noise_sd": estimate.noise_sd, "wavelet": estimate.wavelet},
        outputs=Denoised(before=before, after=after),
        full_figures=for_zooming,
    )


def _estimate(planes: Array, breaks: Sequence[int], settings: DenoiseSettings, progress: Progress) -> Estimate:
    """Of several signals, it has the model of the longest, and their pooled noise."""
    if not breaks:
        return methods.denoise(planes, settings.as_method(), progress)
    parts = np.split(planes, breaks, axis=1)
    estimates = parallel_map(
        lambda part: methods.denoise(part, settings.as_method(), progress.inner()), parts, progress
    )
    lengths = [part.size for part in parts]
    variance = np.average([estimate.noise_sd**2 for estimate in estimates], weights=lengths)
    joined = np.hstack([estimate.planes for estimate in estimates])
    return replace(estimates[int(np.argmax(lengths))], planes=joined, noise_sd=float(np.sqrt(variance)))


def _what_was_done(settings: DenoiseSettings, estimate: Estimate, is_image: bool) -> str:
    wavelet = f"the {_WAVELETS[estimate.wavelet]} wavelet"
    if settings.method != "auto":
        return f"{METHOD_NAMES[settings.method]}, using {wavelet} and {counted(int(settings.shifts), 'shift')}."
    if is_image:
        return "Auto removed the noise roughly (MDL), then found patches that look alike and filtered those together."
    return f"Auto removed the noise roughly (MDL) with {wavelet}, which suited best, then finely (Wiener filters)."


def _with_column(timeline: Timeline, source: str, after: Recording) -> Dataset:
    table = timeline.table
    values = np.full(table.rows, np.nan)
    values[timeline.taken_rows()] = after.planes[0]
    column = Column.of_numbers(unused_name(f"{source} denoised", table.names), values)
    column = replace(column, trained_on=RowSet.of(table.row_ids()))
    return replace(table, name=f"{table.name} denoised", columns=(*table.columns, column), notes=())


DENOISE = Analysis("denoise", "Noise removed", run, methods.warm_up)
