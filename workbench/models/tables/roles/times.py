"""Finds the column that says when each row happened."""

from collections.abc import Sequence

import numpy as np

from workbench.arrays import Integers
from workbench.models.tables.column import Column
from workbench.models.tables.roles.clues import SAMPLED_ROWS, cell_codes, combined, words
from workbench.models.tables.roles.role import Role

TIME_WORDS = frozenset(
    [
        "time",
        "timestamp",
        "datetime",
        "date",
        "year",
        "yr",
        "quarter",
        "month",
        "week",
        "day",
        "hour",
        "minute",
        "t",
        "period",
        "step",
        "wave",
        "visit",
        "session",
        "round",
        "epoch",
        "cycle",
        "timepoint",
        "yyyymm",
        "yyyymmdd",
        "datum",
        "jahr",
        "monat",
        "fecha",
    ]
)
_QUALIFIERS = frozenset(
    [
        "no",
        "nr",
        "num",
        "number",
        "id",
        "index",
        "key",
        "of",
        "s",
        "ms",
        "sec",
        "seconds",
        "utc",
        "local",
        "elapsed",
        "fiscal",
        "study",
    ]
)
_FEWEST_ROWS = 3
_MOST_REPEATS = 0.05
"""The share of times that may occur twice, as slips."""
_MOSTLY = 0.9
MOST_STEPS_A_ROW = 4
"""Times that would leave more gaps than this are not clearly regular."""


def is_named_as_time(name: str) -> bool:
    """As `Month` and `visit_no` are, and `reaction time` is not."""
    parts = set(words(name))
    return bool(parts & TIME_WORDS) and parts <= TIME_WORDS | _QUALIFIERS


def could_be_time(column: Column) -> bool:
    return column.kind == "date" or (column.kind == "number" and not column.limits and is_named_as_time(column.name))


def find_time(columns: Sequence[Column], owner: Column | None) -> list[Role]:
    """`owner` tells apart the series that the table holds, if there are several."""
    first = np.arange(min(len(columns[0]), SAMPLED_ROWS))
    owners = np.zeros(len(first), dtype=np.int8) if owner is None else cell_codes(owner.take(first))[0]
    in_order = []
    directions = set()
    on_steps = []
    for column in columns:
        if column is owner or not could_be_time(column):
            continue
        times = column.take(first)
        if direction := _direction(times, owners):
            in_order.append(times)
            directions.add(direction)
        elif _fills_steps(times, owners):
            on_steps.append(times)
    if len(directions) > 1:
        return []
    if in_order:
        finest = max(in_order, key=lambda times: cell_codes(times)[1])
        return [Role("time", finest.name, "found", "the rows follow its order")]
    if len(on_steps) == 1:
        return [Role("time", on_steps[0].name, "found", "it gives each row a step of its own")]
    return []


def _repeat_share(times: Column, owners: Integers) -> float:
    present = ~times.is_missing()
    steps = combined([owners[present], cell_codes(times)[0][present]])
    return 1 - (int(steps.max()) + 1) / len(steps)


def _direction(times: Column, owners: Integers) -> int:
    """1 if the times rise with the rows, −1 if they fall, and 0 if they do neither."""
    present = np.flatnonzero(~times.is_missing())
    if len(present) < max(_FEWEST_ROWS, len(times) / 2):
        return 0
    rows = present[np.argsort(owners[present], kind="stable")]
    values = times.stored[rows]
    goes_on = np.diff(owners[rows]) == 0
    rises = int(np.count_nonzero(goes_on & (values[1:] > values[:-1])))
    falls = int(np.count_nonzero(goes_on & (values[1:] < values[:-1])))
    if max(rises, falls) < _MOSTLY * (rises + falls):
        return 0
    # Hours of the day also rise nearly always, but they come round again.
    if rises and falls and _repeat_share(times, owners) > _MOST_REPEATS:
        return 0
    return int(np.sign(rises - falls))


def _fills_steps(times: Column, owners: Integers) -> bool:
    if len(times) < _FEWEST_ROWS or times.missing > _MOST_REPEATS * len(times):
        return False
    if _repeat_share(times, owners) > _MOST_REPEATS:
        return False
    distinct = np.unique(times.stored[~times.is_missing()]).astype(float)
    intervals = np.diff(distinct)
    if not len(intervals) or not np.isfinite(intervals).all():
        return False
    # Months differ in length by a tenth.
    is_usual = intervals <= 1.15 * intervals.min()
    return bool(is_usual.mean() >= 0.5 and intervals.sum() <= MOST_STEPS_A_ROW * len(distinct) * intervals.min())
