"""Reads a response, however the table gives it, as one interval for each row."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.analyses.regression.clues import swap_warning
from workbench.analyses.regression.events import is_duration, likely_event, read_events
from workbench.analyses.regression.reading_cells import cell_intervals
from workbench.analyses.regression.settings import ReadingSettings
from workbench.analyses.tables.roles import check_cells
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
_ABOUT_LIMITS = ("flag", "below", "above", "floor", "ceiling", "bin_width", "empty_is_below")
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
    is_lifetime: bool = False

    def is_silent(self) -> Flags:
        return (self.lower == -np.inf) & (self.upper == np.inf)


class UnusedEventError(InputError):
    """Times would be taken as exact although a column seems to say that some are not."""

    def __init__(self, time: str, event: str) -> None:
        self.question = f"“{event}” seems to say which of the times in “{time}” ended in an event."
        self.event = event
        way_out = "Name it with --event, or add --exact-times if none of the times is cut short."
        super().__init__(f"{self.question} {way_out}")


def response_columns(table: Dataset, settings: ReadingSettings) -> list[str]:
    names = (settings.response, settings.event, settings.lower, settings.upper)
    return [table.column(name).name for name in names if name]


def read_response(table: Dataset, settings: ReadingSettings, others: Sequence[str]) -> Response:
    """`others` are the other columns in use."""
    if settings.lower or settings.upper or settings.given_as == "interval":
        response = _from_two_columns(table, settings)
    elif settings.event or settings.event_values or settings.given_as == "event":
        response = _from_events(table, settings)
    else:
        response = _from_one_column(table, settings)
        _ask_about_events(table, settings, response, others)
    flags = [table.column(name).name for name in (settings.flag, settings.event) if name]
    check_cells(table, [*response_columns(table, settings), *others], flags)
    lower, upper = response.lower, response.upper
    if (wrong := np.flatnonzero((lower > upper) | (lower == np.inf) | (upper == -np.inf))).size:
        others = f", as in {len(wrong) - 1:,} more" if len(wrong) > 1 else ""
        raise InputError(
            f"In row {wrong[0] + 1:,} of “{table.name}” the lower end, {lower[wrong[0]]:.15g}, is above the upper "
            f"end, {upper[wrong[0]]:.15g}{others}. Correct the cells, or swap the two columns if they are reversed."
        )
    return response


def _from_two_columns(table: Dataset, settings: ReadingSettings) -> Response:
    idle = ("response", "event", "event_values", *_ABOUT_LIMITS)
    _refuse(settings, idle, "Lower and upper columns already say all there is about the response.")
    low, high = _chosen(table, settings, "lower"), _chosen(table, settings, "upper")
    first, second = (re.split(r"[\s_.]+", column.name) for column in (low, high))
    name = low.name if low is high else " ".join(word for word in first if word in second) or "response"
    lower = cell_intervals(low, "lower")[0]
    upper = cell_intervals(high, "upper")[1]
    return Response(name, lower, upper, swap_warning=swap_warning(low.name, high.name, lower, upper))


def _refuse(settings: ReadingSettings, options: Sequence[str], message: str) -> None:
    for name in options:
        if getattr(settings, name) != settings.options()[name].default:
            raise InputError(message, name)


def _unflagged(table: Dataset, settings: ReadingSettings, option: str) -> Column:
    """The response without the limits that it has from the column of this option, which is read in its own way."""
    column = _chosen(table, settings, "response")
    for role in table.roles.about("limit flag", column.name):
        if role.applies and getattr(settings, option) and role.flag == _chosen(table, settings, option).name:
            column = without_limits(column, table.column(role.flag))
    return column


def _from_events(table: Dataset, settings: ReadingSettings) -> Response:
    _refuse(settings, _ABOUT_LIMITS, "The event column already says which times are only limits.")
    column = _unflagged(table, settings, "event")
    event = _chosen(table, settings, "event")
    if event.name == column.name:
        raise InputError(f"“{event.name}” holds the times. Choose the column that says how each ended.", "event")
    if column.kind == "date":
        raise InputError(
            f"“{column.name}” holds dates, but a lifetime is a length of time. Subtract its start with a formula in "
            "the Data panel.",
            "response",
        )
    events = read_events(event, settings.event_values)
    lower, upper = cell_intervals(column, "response")
    if (negative := (lower < 0) & np.isfinite(lower)).any():
        raise InputError(f"{column.first_cell(negative)} is a negative time. Correct it, or mark it as missing.")
    upper[np.flatnonzero(~events.happened)] = np.inf
    lower[events.unknown] = -np.inf
    return Response(column.name, lower, upper, events.notes, is_lifetime=True)


def _ask_about_events(table: Dataset, settings: ReadingSettings, response: Response, others: Sequence[str]) -> None:
    time = table.column(response.name)
    if settings.exact_times or settings.flag or not is_duration(time) or time.limits is not None:
        return
    if settings.ceiling is None and (event := likely_event(table, time, tuple(others))) is not None:
        raise UnusedEventError(time.name, event.name)


def _from_one_column(table: Dataset, settings: ReadingSettings) -> Response:
    column = _unflagged(table, settings, "flag")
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


def _chosen(table: Dataset, settings: ReadingSettings, option: str) -> Column:
    if (name := getattr(settings, option)) is None:
        raise InputError(f"Choose a column for “{settings.options()[option].label}”.", option)
    return table.column(name, option)


def _flags(column: Column, settings: ReadingSettings) -> tuple[Flags, Flags, tuple[str, ...]]:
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


def _limited(lower: Floats, upper: Floats, settings: ReadingSettings) -> tuple[Floats, Floats]:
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
