"""Finds the column that tells apart the series of a table that has no subject."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from workbench.arrays import Flags
from workbench.models.tables.column import Column
from workbench.models.tables.roles.clues import (
    SAMPLED_ROWS,
    cell_codes,
    sampled_rows,
    words,
)
from workbench.models.tables.roles.keys import (
    FEWEST_NAMELESS,
    MOST_CANDIDATES,
    Candidate,
    could_be_key,
    has_each_time_once,
    holds_labels,
    id_words,
    is_named_as_cluster,
    is_named_as_id,
    time_codes,
)
from workbench.models.tables.roles.role import Role
from workbench.models.tables.roles.times import TIME_WORDS, could_be_time

_SERIES_WORDS = frozenset(
    ["sequence", "seq", "series", "session", "track", "trajectory", "run", "episode", "trip", "journey", "recording"]
)


def series_key(columns: Sequence[Column], time: Column | None = None) -> Column | None:
    """The column that tells apart several series with the same times, as `shop` does in daily sales by shop."""
    rows = sampled_rows(len(columns[0]))
    clocks = list(time_codes(columns, rows)) if time is None else [cell_codes(time.take(rows))[0]]
    keys = (column for column in columns if column is not time and _could_name_series(column))
    for column in islice(keys, MOST_CANDIDATES if clocks else 0):
        if TIME_WORDS.isdisjoint(words(column.name)) and has_each_time_once(Candidate.of(column.take(rows)), clocks):
            return column
    return None


def _could_name_series(column: Column) -> bool:
    return (column.kind == "category" and column.trained_on is None) or could_be_key(column)


def find_series(columns: Sequence[Column], time: Column | None = None) -> list[Role]:
    """For an analysis of sequences, to which even two series matter."""
    if (key := series_key(columns, time)) is not None:
        return [Role("subject", key.name, "found")]
    first = np.arange(min(len(columns[0]), SAMPLED_ROWS))
    labelled = (
        column for column in columns if column.trained_on is None and column is not time and holds_labels(column)
    )
    ordered = [column.take(first) for column in columns if column.kind in ("number", "date")][:MOST_CANDIDATES]
    doubtful = []
    for column in islice(labelled, MOST_CANDIDATES):
        name = set(id_words(column.name))
        is_named = is_named_as_cluster(column.name) or bool(name & _SERIES_WORDS and len(name) <= 2)
        candidate = Candidate.of(column.take(first))
        if candidate.repeat_share < 0.5 or (name & TIME_WORDS and not is_named):
            continue
        goes_on = np.diff(candidate.codes) == 0
        if 1 + np.count_nonzero(~goes_on) > len(candidate.sizes):
            doubtful += [column] if is_named_as_id(column.name) else []
        elif (
            any(_starts_afresh(other, goes_on) for other in ordered if other.name != column.name)
            or name & _SERIES_WORDS
            or (is_named and not any(map(could_be_time, columns)))
        ):
            return [Role("subject", column.name, "found")]
        elif is_named_as_id(column.name) or (candidate.has_serial_labels and not any(map(could_be_time, columns))):
            doubtful.append(column)
    return [Role("subject", column.name, "asked", "each may be a sequence of its own") for column in doubtful[:3]]


def _starts_afresh(column: Column, goes_on: Flags) -> bool:
    """Whether it rises within every block of rows, and falls back between many of them."""
    rises = column.stored[1:] > column.stored[:-1]
    return bool(goes_on.sum() >= FEWEST_NAMELESS and rises[goes_on].all() and np.mean(~rises[~goes_on]) >= 1 / 3)
