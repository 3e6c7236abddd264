"""The options that say how a table gives its readings, and those of a regression."""

from typing import Any, Literal

from workbench.analyses.iterative import IterativeSettings, tolerance_option
from workbench.analyses.settings import Settings, option
from workbench.models.regression.model import DISTRIBUTIONS
from workbench.models.regression.terms import SHAPES

ONE_COLUMN = {"given_as": ("cells", "event", "flag", "limits")}
WITH_EVENTS = {"given_as": ("event",)}
_WITHOUT_EVENTS = {"given_as": ("cells", "flag", "limits", "interval")}
_FLAGGED = {"given_as": ("flag",)}
_LIMITED = {"given_as": ("limits",)}
_TWO_COLUMNS = {"given_as": ("interval",)}


def exceeds_option(in_form: bool = True) -> Any:
    help = "Gives the probability of a reading above this limit, or of surviving past this time."
    return option(None, "Limit to exceed, or time to survive", help, blank="None", in_form=in_form)


def confidence_option() -> Any:
    help = "How often an interval should hold the true value."
    return option(0.95, "Confidence", help, gt=0, lt=1, percent=True, advanced=True)


def column_option(label: str, help: str, blank: str = "Choose…", **details: Any) -> Any:
    return option(None, label, help, columns=(), blank=blank, metavar="COLUMN", **details)


def group_option(label: str, advanced: bool = False) -> Any:
    help = "Rows that share this column's value may be alike; errors then allow for it."
    return column_option(label, help, "The table's Subject, if any", role="subject", advanced=advanced)


class ReadingSettings(Settings):
    given_as: Literal["cells", "event", "limits", "flag", "interval"] = option(
        "cells",
        "Readings are given as",
        "How the table says which readings are only limits or ranges.",
        in_command=False,
        choices={
            "cells": "Numbers, or cells like <0.5",
            "event": "Times with an event column",
            "limits": "Values with limits or bins",
            "flag": "Values with a flag column",
            "interval": "Lower and upper columns",
        },
    )
    response: str | None = column_option(
        "Response", "The column to explain; cells such as <0.5 and >800 are censored.", shown_if=ONE_COLUMN
    )
    event: str | None = column_option(
        "Event column", "Says whether each time ended in the event, or only the watching did.", shown_if=WITH_EVENTS
    )
    event_values: tuple[str, ...] = option(
        (),
        "Values that mean the event happened",
        "Rows with any other value lasted at least as long as their time.",
        shown_if=WITH_EVENTS,
        values_of="event",
    )
    exact_times: bool = option(
        False, "Times are exact", "Ignores a column that looks like an event column.", in_form=False
    )
    lower: str | None = column_option(
        "Lower end", "The least that the response can be; empty means no lower limit.", shown_if=_TWO_COLUMNS
    )
    upper: str | None = column_option(
        "Upper end", "The most that the response can be; empty means no upper limit.", shown_if=_TWO_COLUMNS
    )
    flag: str | None = column_option(
        "Flag column", "Marks the rows whose value is only a limit, as with <, > or ND.", shown_if=_FLAGGED
    )
    below: tuple[str, ...] = option(
        (), "Flags for “below the value”", "Flags, such as 1, of rows that lie below their value.", shown_if=_FLAGGED
    )
    above: tuple[str, ...] = option(
        (), "Flags for “above the value”", "Flags, such as 1, of rows that lie above their value.", shown_if=_FLAGGED
    )
    floor: float | None = option(
        None, "Floor", "A reading at or below this only means “this or less”.", blank="None", shown_if=_LIMITED
    )
    ceiling: float | None = option(
        None, "Ceiling", "A reading at or above this only means “this or more”.", blank="None", shown_if=_LIMITED
    )
    bin_width: float | None = option(
        None, "Bin width", "Readings were rounded to the nearest step of this size.",
        gt=0, blank="Not rounded", shown_if=_LIMITED,
    )  # fmt: skip
    empty_is_below: bool = option(
        False, "Empty cells are below the floor", "For readings too weak to be reported.", shown_if=_LIMITED
    )


def errors_option(default: str) -> Any:
    choices = {
        "auto": "Chosen for the case",
        "classical": "Independent rows, equal spread",
        "robust": "Unequal spread",
        "serial": "Carry-over from row to row",
    }
    help = "What the intervals allow for; auto decides by the table's subjects and the residuals."
    return option(default, "Standard errors", help, choices=choices, advanced=True)


class ModelSettings(IterativeSettings, ReadingSettings):
    """Only the panel chooses the scale unasked, so that a script's coefficients never change units with the data."""

    predictors: tuple[str, ...] = option((), "Predictors", "The columns that may explain the response.", columns=())
    shapes: dict[str, str] = option(
        {}, "Shapes", f"How a predictor enters the model: {', '.join(SHAPES)}.",
        in_form=False, flag="shape", metavar="COLUMN=SHAPE",
    )  # fmt: skip
    interactions: tuple[str, ...] = option(
        (), "Interactions", "Pairs of predictors that change each other's effect.", in_form=False, metavar="A:B"
    )
    scale: Literal["auto", "raw", "log"] = option(
        "raw",
        "Scale",
        "Fits the response itself (raw) or its logarithm (log); auto takes the logarithm if it fits clearly better.",
        choices={"auto": "Whichever fits better", "log": "Logarithmic"},
        first="auto",
        shown_if=_WITHOUT_EVENTS,
    )
    distribution: Literal["auto", "weibull", "lognormal", "loglogistic"] = option(
        "auto",
        "Distribution",
        "The shape of the lifetimes' distribution; auto takes the likeliest.",
        choices={"auto": "The likeliest", **{name: title.capitalize() for name, title in DISTRIBUTIONS.items()}},
        shown_if=WITH_EVENTS,
    )
    group: str | None = group_option("Group rows by")
    group_repeats: bool = option(
        False,
        "Group repeated predictor rows",
        "Treats rows with the same predictor values as one group.",
        advanced=True,
    )
    errors: Literal["auto", "classical", "robust", "serial"] = errors_option("auto")
    plot_against: str | None = option(
        None, "Plot against", "The predictor that the plot and the opening sentence are about.", in_form=False
    )
    confidence: float = confidence_option()
    tolerance: float = tolerance_option(1e-8)


class GapSettings(ModelSettings):
    imputations: int | None = option(
        None, "Imputations", "How many times missing predictors are drawn.", ge=2, le=1000, advanced=True
    )


class RegressionSettings(GapSettings):
    gaps: Literal["impute", "drop"] = option(
        "impute",
        "Rows that lack a predictor",
        "Keeps them by multiple imputation (impute), or leaves them out (drop), which can bias the fit.",
        choices={"impute": "Are kept, by imputation", "drop": "Are left out"},
        advanced=True,
    )
    exceeds: float | None = exceeds_option(in_form=False)
