"""Smooths and forecasts a noisy series."""

from workbench.analyses.sequences.kalman import KALMAN, KalmanInputs
from workbench.analyses.sequences.kalman_settings import KalmanSettings
from workbench.cli.command import Command
from workbench.cli.files import Files
from workbench.cli.series import FORECAST, STEPS, saving_series
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.result import Result


def _run(files: Files, settings: KalmanSettings, progress: Progress) -> Result:
    if settings.model != "free":
        for name, option in settings.options().items():
            if "model" in option.shown.shown_if and getattr(settings, name):
                raise InputError(f"“{option.label}” applies only to --model free. Add that, or leave it out.", name)
    return saving_series(files, "smoothed", lambda: KALMAN(KalmanInputs(files.table()), settings, progress))


COMMAND = Command(
    KalmanSettings, _run, STEPS, {"--out": "Where to save the steps with their smoothed states.", **FORECAST}
)
