"""Adds known noise to a clean input, to see how much of it each method removes."""

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.denoise.denoise import METHOD_NAMES, DenoiseSettings
from workbench.analyses.denoise.source import DenoiseInputs, SourceSettings, chosen_recording, complete_planes, middle
from workbench.engine.denoise import methods
from workbench.engine.denoise.methods import Method
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.figures.figure import Axis, Figure, Line
from workbench.models.result import Result, Table
from workbench.wording import number

_NOISE_SHARES = np.array([0.005, 0.01, 0.02, 0.04, 0.07, 0.1, 0.15, 0.2, 0.3, 0.4])
_MOST_SAMPLES = 256 * 256


def run(inputs: DenoiseInputs, settings: SourceSettings, progress: Progress) -> Result:
    recording = chosen_recording(inputs, settings)
    clean = middle(complete_planes(recording.planes, settings.seed), _MOST_SAMPLES).astype(np.float64)
    if not np.ptp(clean):
        raise InputError(f"“{recording.name}” is constant, so there is nothing to recover. Choose another input.")
    levels, random = _NOISE_SHARES * np.ptp(clean), np.random.default_rng(settings.seed)
    errors: dict[str, list[float]] = {title: [] for title in METHOD_NAMES.values()}
    for done, level in enumerate(levels):
        progress.report(done / len(levels))
        noisy = clean + random.normal(0, level, clean.shape)
        for name, title in METHOD_NAMES.items():
            estimate = methods.denoise(noisy, DenoiseSettings.parse({"method": name}).as_method(), progress.inner())
            errors[title].append(float(np.sqrt(np.mean((estimate.planes - clean) ** 2))))

    best = min(errors, key=lambda title: np.log(errors[title]).mean())
    left = np.exp(np.log(errors[best] / levels).mean())
    lines = [Line(levels, np.array(values), title, place) for place, (title, values) in enumerate(errors.items())]
    lines.append(Line(levels, levels, "No denoising", "muted", dashed=True))
    part = "" if clean.size == recording.planes.size else " Only its middle was used."
    own_noise = methods.denoise(clean, Method(), progress.inner()).noise_sd
    warning = (
        f"“{recording.name}” seems to hold noise of its own, of about {number(own_noise, 2)}. Below that level, "
        "removing it counts as error. A cleaner input gives a fairer comparison."
    )
    return Result(
        f"{best} does best here: on average it leaves {number(100 * left, 2)}% of the error.",
        f"Gaussian noise was added to “{recording.name}”, which is taken to be clean.{part} Lower is better; the "
        "wavelet methods use Daubechies 3 without shifts.",
        (
            Figure(
                "Error against noise",
                Axis("Noise added (standard deviation)", "log"),
                Axis("Root mean square error", "log"),
                tuple(lines),
            ),
        ),
        (
            Table(
                "Root mean square error",
                ("Noise added", *errors),
                tuple(zip(levels.tolist(), *errors.values(), strict=True)),
            ),
        ),
        (warning,) if own_noise > levels[0] else (),
    )


COMPARE = Analysis("compare denoising", "Denoising methods compared", run, methods.warm_up)
