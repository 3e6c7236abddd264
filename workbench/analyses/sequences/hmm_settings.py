"""The options of fitting a hidden Markov model."""

from typing import Literal

from workbench.analyses.iterative import IterativeSettings
from workbench.analyses.sequences.series import ColumnSettings, ForecastSettings
from workbench.analyses.sequences.timeline import OrderSettings
from workbench.analyses.settings import Settings, option

_NEW = {"begin": ("new",)}


class _ModelSettings(Settings):
    states: int | None = option(
        None,
        "States",
        "How many regimes there are. Automatic weighs fit against size by BIC.",
        ge=1,
        shown_if=_NEW,
    )
    emission: Literal["gaussian", "poisson", "categorical"] | None = option(
        None, "Values are", "The kind of distribution that each state gives its values.",
        choices={"gaussian": "Measurements (Gaussian)", "poisson": "Counts (Poisson)", "categorical": "Categories"},
        blank="As the columns suggest", shown_if=_NEW,
    )  # fmt: skip
    begin: Literal["new", "adapt"] = option(
        "new", "Model", "Adapting moves a model that you already have towards this data.",
        choices={"new": "Fit a new one", "adapt": "Adapt an existing one"}, advanced=True, in_command=False,
    )  # fmt: skip
    prior_weight: float = option(
        10.0, "Weight of the existing model", "How many steps each state of the model being adapted is worth.",
        ge=0, le=1e12, advanced=True, shown_if={"begin": ("adapt",)},
    )  # fmt: skip
    covariance: Literal["diagonal", "full"] = option(
        "diagonal", "Within a state, columns are", "Whether Gaussian columns may move together within a state.",
        choices={"diagonal": "Independent (diagonal)", "full": "Correlated (full)"},
        advanced=True, shown_if={**_NEW, "emission": (None, "gaussian")},
    )  # fmt: skip
    left_to_right: bool = option(
        False, "Left to right", "Sequences begin in the first state, and can only stay or move on to the next.",
        advanced=True, shown_if=_NEW,
    )  # fmt: skip
    labels: str | None = option(
        None, "Known states", "A column that gives the state at some or all steps; with all, the model is counted.",
        columns=(), blank="None: all hidden", advanced=True, shown_if=_NEW,
    )  # fmt: skip
    names: tuple[str, ...] = option(
        (), "State names", "Names for the states, lowest first, with commas between.", advanced=True
    )
    most_states: int = option(
        8, "Most states to try", "Where BIC's search ends at the latest.",
        ge=1, advanced=True, shown_if={**_NEW, "states": (None,)},
    )  # fmt: skip
    allow_trend: bool = option(
        False, "Allow a trend or a season", "Looks for regimes even in a series that a Kalman model describes better.",
        advanced=True, shown_if={**_NEW, "states": (None,)},
    )  # fmt: skip
    training: Literal["baum-welch", "viterbi"] = option(
        "baum-welch", "Training", "Baum-Welch weighs every path of states; Viterbi training counts only the likeliest.",
        choices={"baum-welch": "Baum-Welch"}, advanced=True,
    )  # fmt: skip


class HmmSettings(IterativeSettings, ForecastSettings, _ModelSettings, OrderSettings, ColumnSettings):
    pass
