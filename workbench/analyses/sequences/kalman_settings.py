"""The options of fitting a Kalman model."""

from typing import Any, Literal

from workbench.analyses.iterative import IterativeSettings
from workbench.analyses.sequences.series import ForecastSettings
from workbench.analyses.sequences.timeline import OrderSettings
from workbench.analyses.settings import REQUIRED, Settings, option

_FREE = {"model": ("free",)}


def _matrix_option(label: str, help: str) -> Any:
    syntax = " Write rows with ; between, and ? for an entry to learn (0.9? starts it at 0.9): 1, 1; 0, ?"
    return option(
        None, label, help + syntax, shown_if=_FREE, blank="Automatic, or such as 1, 1; 0, ?", metavar="MATRIX"
    )


class _NumberColumns(Settings):
    columns: tuple[str, ...] = option(REQUIRED, "Columns", "What was measured at each step.", columns=("number",))


class _ModelSettings(Settings):
    model: Literal["auto", "level", "trend", "seasonal", "velocity", "free"] = option(
        "auto",
        "Model",
        "How the quantity behind the noise moves. Automatic adds a trend and seasons where they clearly fit better.",
        choices={
            "auto": "Automatic",
            "level": "Local level: it drifts",
            "trend": "Local trend: level and slope",
            "seasonal": "With a season",
            "velocity": "Constant velocity",
            "free": "Free: your own matrices",
        },
        exclusive=True,
    )
    period: float | None = option(
        None,
        "Length of the season",
        "After how many steps the pattern repeats, such as 12 for months.",
        ge=2,
        le=1_000_000,
        blank="From the calendar or the data",
        shown_if={"model": ("auto", "seasonal")},
        metavar="N",
    )
    scale: Literal["auto", "linear", "log"] = option(
        "auto",
        "Scale",
        "On a log scale, growth, seasons and noise are shares of the level. Automatic takes it where it is likelier.",
        choices={"auto": "Automatic", "linear": "The column's own", "log": "Logarithms"},
        shown_if={"model": ("auto", "level", "trend", "seasonal", "velocity")},
        advanced=True,
    )
    names: tuple[str, ...] = option(
        (), "State variables", "Names of the hidden quantities, with commas between; they also set how many there are.",
        shown_if=_FREE,
    )  # fmt: skip
    transition: str | None = _matrix_option("Transition matrix", "Takes the state to the next step's.")
    observation: str | None = _matrix_option("Observation matrix", "Takes the state to the columns, one a row.")
    state_covariance: str | None = _matrix_option("State noise covariance", "The random push at each step.")
    observation_covariance: str | None = _matrix_option("Observation noise covariance", "The measurement error.")
    outlier_threshold: float = option(
        3.0,
        "Mark outliers beyond",
        "How far a value lies from its one-step forecast, in standard deviations.",
        ge=0.5,
        le=30,
        advanced=True,
    )


class KalmanSettings(IterativeSettings, ForecastSettings, _ModelSettings, OrderSettings, _NumberColumns):
    pass
