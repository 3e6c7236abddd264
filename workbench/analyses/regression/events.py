"""Times with a column that says whether each ended in the event, or was only watched that long."""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array, Flags
from workbench.errors import InputError
from workbench.models.matching import folded, match_names
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.roles.clues import sampled_rows, words
from workbench.wording import quoted

_MOST_VALUES = 12
_DURATION_WORDS = frozenset(
    [
        *("time", "futime", "stime", "survtime", "duration", "survival", "lifetime", "life", "tenure", "followup"),
        *("hours", "days", "weeks", "months", "years", "cycles"),
    ]
)
_EVENT_WORDS = frozenset(
    ["event", "died", "dead", "death", "deceased", "failed", "failure", "relapse", "relapsed", "churn", "churned"]
)
_STATUS_WORDS = frozenset(["status", "fustat"])
_CENSORED_WORDS = frozenset(["censored", "alive", "survived", "running", "working", "active", "suspended"])
# Under these names 1 marks the event in some trades, and censoring in others.
_TWO_WAY_WORDS = frozenset(["cen", "cens", "censor", "censoring", "cnsr"])
_TRUE = frozenset(["1", "true", "t", "yes", "y"])
_FALSE = frozenset(["0", "false", "f", "no", "n"])


@dataclass(frozen=True, eq=False)
class Events:
    happened: Flags
    unknown: Flags
    notes: tuple[str, ...]


def read_events(column: Column, wanted: tuple[str, ...]) -> Events:
    keys, labels = _values_of(column)
    if len(labels) > _MOST_VALUES:
        raise InputError(
            f"“{column.name}” has {len(labels):,} different values, but an event column has a few, such as 1 and 0 or "
            "died and alive. Choose another column.",
            "event",
        )
    matches = match_names(wanted, labels)
    if unknown := [value for value in wanted if value not in matches]:
        raise InputError(f"“{column.name}” has no value {quoted(unknown)}. It has {quoted(labels)}.", "event_values")
    chosen = tuple(matches.values()) if wanted else _obvious(column.name, labels)
    if chosen is None:
        raise InputError(
            f"“{column.name}” holds {quoted(labels)}. Say which of them mean that the event happened.", "event_values"
        )
    others = [label for label in labels if label not in chosen]
    notes: tuple[str, ...] = ()
    if len(others) > 1:
        notes = (f"Rows marked {quoted(others)} count as censored: as if the event could still have come.",)
    cells = column.stored if column.kind == "number" else column.categories()[0]
    happened = np.isin(cells, [key for key, label in zip(keys, labels, strict=True) if label in chosen])
    return Events(happened, column.is_missing(), notes)


def _values_of(column: Column) -> tuple[Array, tuple[str, ...]]:
    """Each value as the cells hold it, and its label. Coding every row of a number column would take far longer."""
    if column.kind != "number":
        labels = column.categories()[1]
        return np.arange(len(labels)), labels
    keys = np.unique(column.stored)
    keys = keys[~np.isnan(keys)]
    if len(keys) > _MOST_VALUES:
        return keys, tuple(map(str, keys))
    return keys, column.take(np.array([(column.stored == key).argmax() for key in keys], int)).categories()[1]


def obvious_event_values(column: Column) -> tuple[str, ...]:
    labels = _few_labels(column)
    return (_obvious(column.name, labels) or ()) if labels else ()


def likely_lifetimes(table: Dataset) -> dict[str, str]:
    """Options for a column named as a duration beside one that looks like its events."""
    times = (column for column in table.columns if is_duration(column))
    if (time := next(times, None)) is None or (event := likely_event(table, time, ())) is None:
        return {}
    return {"given_as": "event", "response": time.name, "event": event.name}


def is_duration(column: Column) -> bool:
    return column.kind == "number" and not _DURATION_WORDS.isdisjoint(words(column.name))


def likely_event(table: Dataset, time: Column, taken: tuple[str, ...]) -> Column | None:
    for column in table.columns:
        name = set(words(column.name))
        is_named = bool(name & (_EVENT_WORDS | _STATUS_WORDS | _TWO_WAY_WORDS | {"censored"}))
        if column is time or column.name in taken or not (is_named or column.kind == "category"):
            continue
        values = set(map(_plain, _few_labels(column)))
        # Many outcomes are believed only under a bare name, since “marital status” has as many.
        are_codes = values <= _TRUE | _FALSE or values <= set("01234" if len(name) == 1 else "012")
        if len(values) > 1 and ((is_named and are_codes) or (values & _EVENT_WORDS and values & _CENSORED_WORDS)):
            return column
    return None


def _few_labels(column: Column) -> tuple[str, ...]:
    """Those in a sample of the rows, or none if they are many."""
    sample = column.take(sampled_rows(len(column)))
    if column.kind != "category" and len(np.unique(sample.stored)) > _MOST_VALUES:
        return ()
    labels = sample.categories()[1]
    return labels if len(labels) <= _MOST_VALUES else ()


def _plain(label: str) -> str:
    return folded(label).removesuffix(".0")


def _obvious(column_name: str, labels: tuple[str, ...]) -> tuple[str, ...] | None:
    """The labels that mean the event, or None unless they and the column's name leave no doubt."""
    values = set(map(_plain, labels))
    name = set(words(column_name))
    if values <= _EVENT_WORDS | _CENSORED_WORDS:
        return tuple(label for label in labels if _plain(label) in _EVENT_WORDS)
    if not values <= _TRUE | _FALSE or name & _TWO_WAY_WORDS:
        return None
    happened = _FALSE if name & _CENSORED_WORDS else _TRUE
    return tuple(label for label in labels if _plain(label) in happened)
