"""Reads a response, however the table gives it, as one interval for each row."""

import re
from dataclasses import dataclass

import numpy as np

from workbench.analyses.regression.clues import swap_warning
from workbench.analyses.regression.reading_cells import cell_intervals
from workbench.analyses.regression.settings import RegressionSettings
from workbench.arrays import Flags, Floats
from workbench.errors import InputError
from workbench.models.matching import folded, match_names
from workbench.models.tables.cells.limits import NOT_DETECTED
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.roles.limit_flags import without_limits
from workbench.wording import quoted

_BELOW = re.compile(f"<=?|≤|below|left|{NOT_DETECTED}")
_ABOVE = (">", ">=", "≥", "above", "right")
_EMPTY_FLAG = "(empty)"
_MEASURED = ("=", "exact", "measured", "detected", _EMPTY_FLAG)


@dataclass(frozen=True, eq=False)
class Response:
    """Open ends are ±inf, so a row that says nothing has two of them."""

    name: str
    lower: Floats
    upper: Floats
    notes: tuple[str, ...] = ()
    swap_warning: str = ""


def response_columns(table: Dataset, settings: RegressionSettings) -> list[str]:
    return [table.column(name).name for name in (settings.response, settings.lower, settings.upper) if name]


def read_response(table: Dataset, settings: RegressionSettings) -> Response:
    in_two_columns = settings.lower or settings.upper or settings.given_as == "interval"
    response = _from_two_columns(table, settings) if in_two_columns else _from_one_column(table, settings)
    lower, upper = response.lower, response.upper
    if (wrong := np.flatnonzero((lower > upper) | (lower == np.inf) | (upper == -np.inf))).size:
        others = f", as in {len(wrong) - 1:,} more" if len(wrong) > 1 else ""
        raise InputError(
            f"In row {wrong[0] + 1:,} of “{table.name}” the lower end, {lower[wrong[0]]:.15g}, is above the upper "
            f"end, {upper[wrong[0]]:.15g}{others}. Correct the cells, or swap the two columns if they are reversed."
        )
    return response


def _from_two_columns(table: Dataset, settings: RegressionSettings) -> Response:
    for name in ("response", "flag", "below", "above", "floor", "ceiling", "bin_width", "empty_is_below"):
        if getattr(settings, name) != settings.options()[name].default:
            raise InputError("Lower and upper columns already say all there is about the response.", name)
    low, high = _chosen(table, settings, "lower"), _chosen(table, settings, "upper")
    first, second = (re.split(r"[\s_.]+", column.name) for column in (low, high))
    name = low.name if low is high else " ".join(word for word in first if word in second) or "response"
    lower, upper = cell_intervals(low, "lower")[0], cell_intervals(high, "upper")[1]
    return Response(name, lower, upper, swap_warning=swap_warning(low.name, high.name, lower, upper))


def _from_one_column(table: Dataset, settings: RegressionSettings) -> Response:
    column = _chosen(table, settings, "response")
    for role in table.roles.about("limit flag", column.name):
        if role.applies and settings.flag and role.flag == _chosen(table, settings, "flag").name:
            column = without_limits(column, table.column(role.flag))
    lower, upper = cell_intervals(column, "response", settings.floor, settings.ceiling)
    notes: tuple[str, ...] = ()
    if settings.flag or settings.below or settings.above or settings.given_as == "flag":
        below, above, notes = _flags(_chosen(table, settings, "flag"), settings)
        lower, upper = np.where(below, -np.inf, lower), np.where(above, np.inf, upper)
    if settings.empty_is_below:
        if settings.floor is None:
            raise InputError("Enter the floor that empty cells lie below.", "floor")
        upper = np.where((lower == -np.inf) & (upper == np.inf), settings.floor, upper)
    return Response(column.name, *_limited(lower, upper, settings), notes)


def _chosen(table: Dataset, settings: RegressionSettings, option: str) -> Column:
    if (name := getattr(settings, option)) is None:
        raise InputError(f"Choose a column for “{settings.options()[option].label}”.", option)
    return table.column(name, option)


def _flags(column: Column, settings: RegressionSettings) -> tuple[Flags, Flags, tuple[str, ...]]:
    """Signs speak for themselves. Whether 1 means censored or measured differs by trade, so that is never guessed."""
    codes, labels = column.categories()
    labels = (*labels, _EMPTY_FLAG)
    sides = {label: "below" for label in labels if _BELOW.fullmatch(folded(label))}
    sides |= {label: "above" for label in labels if folded(label) in _ABOVE}
    if both := set(settings.below) & set(settings.above):
        raise InputError(f"{quoted(both)} cannot mean both below and above. Keep one.", "above")
    for side, marks in (("below", settings.below), ("above", settings.above)):
        matches = match_names(marks, labels)
        if unknown := [mark for mark in marks if mark not in matches]:
            raise InputError(f"“{column.name}” has no flag {quoted(unknown)}. It has {quoted(labels)}.", side)
        sides |= dict.fromkeys(matches.values(), side)
    others = [label for label in labels if label not in sides and folded(label) not in _MEASURED]
    if others and not sides:
        raise InputError(f"“{column.name}” holds {quoted(others)}. Enter those that mark a censored row.", "below")
    notes = (f"Rows flagged {quoted(others)} count as measured.",) if others else ()
    below, above = (np.array([sides.get(label) == side for label in labels])[codes] for side in ("below", "above"))
    return below, above, notes


def _limited(lower: Floats, upper: Floats, settings: RegressionSettings) -> tuple[Floats, Floats]:
    """Applies the floor, the ceiling and the bins. With bins, a limit takes in the whole of its own bin."""
    if settings.floor is None and settings.ceiling is None and settings.bin_width is None:
        return lower, upper
    floor = -np.inf if settings.floor is None else settings.floor
    ceiling = np.inf if settings.ceiling is None else settings.ceiling
    if floor >= ceiling:
        raise InputError("The ceiling must be above the floor.", "ceiling")
    # A cell with a tighter limit of its own keeps it.
    below = (upper == floor) | ((upper < floor) & (lower > -np.inf))
    above = (lower == ceiling) | ((lower > ceiling) & (upper < np.inf))
    if width := settings.bin_width:
        points = lower == upper
        origin = lower[np.argmax(points & ~below & ~above)] if (points & ~below & ~above).any() else 0.0
        floor = origin + width * (np.floor((floor - origin) / width + 1e-9) + 0.5)
        ceiling = origin + width * (np.ceil((ceiling - origin) / width - 1e-9) - 0.5)
        lower, upper = lower - points * width / 2, upper + points * width / 2
    lower = np.where(below, -np.inf, np.where(above, ceiling, lower))
    return lower, np.where(above, np.inf, np.where(below, floor, upper))
