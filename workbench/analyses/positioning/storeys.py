"""Puts floors in order from the lowest, since signals lose strength for each floor between."""

import re

import numpy as np

from workbench.arrays import Integers
from workbench.models.tables.column import Column
from workbench.wording import quoted

_ORDINALS = "ground first second third fourth fifth sixth seventh eighth ninth tenth"
_HEIGHTS: dict[str, float] = {
    **{word: height for height, word in enumerate(_ORDINALS.split())},
    "g": 0,
    "lg": -0.5,
    "lowerground": -0.5,
    "ug": 0.25,
    "upperground": 0.25,
    "b": -1,
    "basement": -1,
    "cellar": -1,
    "m": 0.5,
    "mezzanine": 0.5,
    "attic": 1e3,
    "roof": 2e3,
}
_FILLER = re.compile(r"floor|level|storey|story|[\s_]|^(fl|f|l)(?=[\s_]*-?\d)|(?<=[\dg])f$|(?<=\d)(st|nd|rd|th)")


def _height(label: str) -> float:
    """NaN for a name that tells none."""
    plain = _FILLER.sub("", label.casefold().replace("−", "-"))
    if numbered := re.fullmatch(r"(b|basement|-)?(\d+(?:\.\d+)?)", plain):
        return -float(numbered[2]) if numbered[1] else float(numbered[2])
    return _HEIGHTS.get(plain, np.nan)


def stacked(column: Column) -> tuple[Integers, tuple[str, ...]]:
    """Each cell's place among the floors that occur, and their names."""
    codes, labels = column.categories()
    used, codes = np.unique(np.maximum(codes, 0), return_inverse=True)
    names = [labels[code] for code in used if code < len(labels)]
    heights = np.array([_height(name) for name in names])
    if not names or np.isnan(heights).any():
        return codes, tuple(names)
    order = np.argsort(heights, kind="stable")
    return np.argsort(order)[codes], tuple(names[index] for index in order)


def floor_title(name: str) -> str:
    """`Floor 2` or `Floor B1`, but `Ground floor` and `Level 3`."""
    if name.casefold() in _ORDINALS.split():
        return f"{name.capitalize()} floor"
    return name if re.search(r"[^\W\d_]{3}", name) else f"Floor {name}"


def doubts_about(floors: tuple[str, ...]) -> list[str]:
    """Two floors are one apart in either order."""
    if len(floors) < 3 or not any(np.isnan(_height(name)) for name in floors):
        return []
    return [
        f"The floors' names do not tell their order, so it was taken to be {quoted(floors)}. "
        "If that is wrong, number them."
    ]
