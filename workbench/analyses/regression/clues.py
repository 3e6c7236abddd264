"""What a table's names and cells say about where its response is, and whether its two ends were mixed up."""

import re

import numpy as np

from workbench.analyses.regression.events import likely_lifetimes
from workbench.arrays import Floats
from workbench.models.tables.dataset import Dataset

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_OPPOSITES = {"lower": "upper", "low": "high", "lo": "hi", "left": "right", "min": "max"}
# A table may well hold a day's min and max, or a left and a right hand, without their being one response's ends.
_SURE_ENDS = ("lower", "low", "lo")
_FEWEST_LIMITS, _WRONG_SIDE = 5, 0.7


def likely_response(table: Dataset) -> dict[str, str]:
    """Options for a pair of columns named like `lower` and `upper`, lifetimes, or for cells such as <0.5."""
    numbers = {_words(column.name): column for column in table.columns if column.kind == "number"}
    for words, low in numbers.items():
        if set(words) & set(_SURE_ENDS) and (high := numbers.get(_opposite(words))):
            return {"given_as": "interval", "lower": low.name, "upper": high.name}
    if lifetimes := likely_lifetimes(table):
        return lifetimes
    censored = next((column for column in table.columns if column.limits is not None and not column.banded), None)
    return {"given_as": "cells", "response": censored.name} if censored else {}


def swap_warning(low: str, high: str, lower: Floats, upper: Floats) -> str:
    """With limits on one side only, swapping the two columns gives a valid table that means the opposite."""
    above, below = (end[np.isfinite(end) & np.isinf(other)] for end, other in ((lower, upper), (upper, lower)))
    if low == high or not len(above) + len(below):
        return ""
    if _opposite(_words(high)) == _words(low) != _words(high):
        return f"“{low}” is used as the lower end and “{high}” as the upper end. Are the two swapped?"
    if (len(above) and len(below)) or _opposite(_words(low)) == _words(high) != _words(low):
        return ""
    bounded = np.isfinite(lower) & np.isfinite(upper)
    measured = np.sort(lower[bounded] / 2 + upper[bounded] / 2)
    if min(len(measured), len(above) + len(below)) < _FEWEST_LIMITS:
        return ""
    beyond = (
        len(measured) - np.searchsorted(measured, above, "right") if len(above) else np.searchsorted(measured, below)
    )
    if beyond.mean() < _WRONG_SIDE * len(measured):
        return ""
    side, limits = ("above", "lowest") if len(above) else ("below", "highest")
    return (
        f"{len(beyond):,} readings are taken to lie {side} limits that are among the {limits} values. "
        f"Are “{low}” and “{high}” swapped?"
    )


def _words(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(name)) or (name,)


def _opposite(words: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(_OPPOSITES.get(word, word) for word in words)
