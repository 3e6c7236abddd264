"""The options and the wording that every statement of confidence shares."""

from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from typing import Any

import numpy as np

from workbench.analyses.settings import option
from workbench.arrays import Floats
from workbench.errors import InputError
from workbench.models.result import Style

MOST_CASES = 10**12
AT_LEAST, AT_MOST = "True error at least", "True error at most"
BOUND_STYLES: dict[str, Style] = {AT_LEAST: "lower bound", AT_MOST: "upper bound", "Penalty": "upper bound"}


def confidence_option() -> Any:
    help = "How sure the statement must be; it may be wrong for the remaining share of samples."
    return option(0.95, "Confidence", help, ge=0.5, lt=1, percent=True)


def delta_option() -> Any:
    help = "The chance that the statement may be wrong, such as 1e-12; if given, it replaces the confidence."
    return option(None, "Risk δ", help, ge=1e-24, le=0.5, advanced=True, blank="1 − confidence")


def models_option() -> Any:
    help = "How many models were scored on these same cases; the best of many looks better than it is."
    return option(1, "Models compared on these cases", help, ge=1)


def risk(settings: Any) -> float:
    """δ. The subtraction is decimal, so that 99.9999999999% leaves exactly 1e-12."""
    return getattr(settings, "delta", None) or float(1 - Decimal(str(settings.confidence)))


def confidence_level(delta: float) -> str:
    return f"{((1 - Decimal(str(delta))) * 100).normalize():f}%"


def with_confidence(delta: float) -> str:
    return f"With {confidence_level(delta)} confidence"


def guarantee(delta: float, subject: str, bound: float) -> str:
    if bound >= 1:
        return f"The bound on {subject} is 100%, which is uninformative."
    return f"{with_confidence(delta)}, {subject} is at most {rounded_up(bound)}."


def rounded_up(probability: float) -> str:
    """A percentage with three digits, or as many as keep it under 100%."""
    return _rounded(probability, ROUND_CEILING)


def rounded_down(probability: float) -> str:
    return _rounded(probability, ROUND_FLOOR)


def _rounded(probability: float, rounding: str) -> str:
    if probability in (0, 1):
        return f"{probability:.0%}"
    exact = Decimal(f"{100 * probability:.15g}")
    last_digit = min(exact.adjusted() - 2, (100 - exact).adjusted())
    return f"{exact.quantize(Decimal(1).scaleb(last_digit), rounding):{'f' if last_digit > -16 else 'g'}}%"


def needed(settings: Any, name: str) -> Any:
    """The value of an option that may be blank only while it does not apply."""
    if (value := getattr(settings, name)) is None:
        declared = settings.options()[name]
        request = "Enter a value" if declared.shown.columns is None else "Choose a column"
        raise InputError(f"{request} for “{declared.label}”.", name)
    return value


def check_errors(errors: float, trials: int, field: str = "errors") -> None:
    if errors > trials:
        raise InputError(f"{errors:,.0f} errors cannot occur in {trials:,} cases. Enter at most {trials:,}.", field)


def sizes_around(cases: int) -> Floats:
    """Sample sizes for a curve, from a third of `cases` to a hundred times as many."""
    return np.union1d(np.geomspace(max(1, cases / 3), 100 * cases, 60).round(), cases)
