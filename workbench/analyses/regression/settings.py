"""The options of a censored regression."""

from typing import Any, Literal

from workbench.analyses.iterative import IterativeSettings, tolerance_option
from workbench.analyses.settings import option
from workbench.models.regression.terms import SHAPES

_ONE_COLUMN = {"given_as": ("cells", "flag", "limits")}
_FLAGGED = {"given_as": ("flag",)}
_LIMITED = {"given_as": ("limits",)}
_TWO_COLUMNS = {"given_as": ("interval",)}


def exceeds_option(in_form: bool = True) -> Any:
    help = "Gives the probability of a reading above this limit."
    return option(None, "Chance of exceeding", help, blank="No limit", in_form=in_form)


def confidence_option() -> Any:
    help = "How often an interval should hold the true value."
    return option(0.95, "Confidence", help, gt=0, lt=1, percent=True, advanced=True)


def _column_option(label: str, help: str, blank: str = "Choose…", **details: Any) -> Any:
    return option(None, label, help, columns=(), blank=blank, metavar="COLUMN", **details)


class RegressionSettings(IterativeSettings):
    """Only the panel chooses the scale unasked, so that a script's coefficients never change units with the data."""

    given_as: Literal["cells", "limits", "flag", "interval"] = option(
        "cells",
        "Readings are given as",
        "How the table says which readings are only limits or ranges.",
        in_command=False,
        choices={
            "cells": "Numbers, or cells like <0.5",
            "limits": "Values with limits or bins",
            "flag": "Values with a flag column",
            "interval": "Lower and upper columns",
        },
    )
    response: str | None = _column_option(
        "Response", "The column to explain; cells such as <0.5 and >800 are censored.", shown_if=_ONE_COLUMN
    )
    lower: str | None = _column_option(
        "Lower end", "The least that the response can be; empty means no lower limit.", shown_if=_TWO_COLUMNS
    )
    upper: str | None = _column_option(
        "Upper end", "The most that the response can be; empty means no upper limit.", shown_if=_TWO_COLUMNS
    )
    flag: str | None = _column_option(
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
    predictors: tuple[str, ...] = option((), "Predictors", "The columns that may explain the response.", columns=())
    shapes: dict[str, str] = option(
        {}, "Shapes", f"How a predictor enters the model: {', '.join(SHAPES)}.",
        in_form=False, flag="shape", metavar="COLUMN=SHAPE",
    )  # fmt: skip
    interactions: tuple[str, ...] = option(
        (), "Interactions", "Pairs of predictors that change each other's effect.", in_form=False, metavar="A:B"
    )
    scale: Literal["auto", "raw", "log"] = option(
        "raw", "Scale", "Fits the response itself (raw) or its logarithm (log); auto takes whichever fits better.",
        choices={"auto": "Whichever fits better", "log": "Logarithmic"}, first="auto",
    )  # fmt: skip
    group: str | None = _column_option(
        "Group rows by",
        "Rows that share this column's value may be alike; errors then allow for it.",
        "The table's Subject, if any",
        role="subject",
    )
    group_repeats: bool = option(
        False, "Group repeated predictor rows", "Treats rows with the same predictor values as one group."
    )
    plot_against: str | None = option(None, "Plot against", "The predictor along the plot.", in_form=False)
    confidence: float = confidence_option()
    exceeds: float | None = exceeds_option(in_form=False)
    tolerance: float = tolerance_option(1e-8)
