"""Finds numbers that stand for no value, such as 999 among ages."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.models.tables.column import Column
from workbench.models.tables.roles.clues import present_numbers, sampled_rows, words
from workbench.models.tables.roles.role import Role, Status

Verdict = Literal["found", "asked"] | None

_NINES = [10**digits - 1 for digits in range(2, 11)]
_WITH_DECIMALS = [round(nines + part, 3) for nines in (9, *_NINES[:4]) for part in (0.9, 0.99, 0.999)]
_REFUSALS = [*(nines - less for nines in _NINES[:4] for less in (1, 2, 3)), 77, 88, 666, 777, 888, 7777, 8888]
_HIGH = frozenset([9, *_NINES, *_WITH_DECIMALS, *_REFUSALS, 32767, 65535, 2**31 - 1, 2**32 - 1])
_LOW = frozenset([-1, -7, -8, -200, -999.25, -32768, -(2**31), *(-code for code in _HIGH)])
_ENORMOUS = 1e20
"""Instruments and grids fill gaps with numbers such as 9.97e36."""
_NOT_HEARD = frozenset([0, 100, 127, 255, -200, -999, -9999])
_WEAKEST_DBM = -150
_STRONGEST_DBM = -10
_TYPICAL_DBM = -45
_SIGNAL_WORDS = frozenset(["rssi", "rss", "rsrp", "dbm"])
_NEVER_ZERO = frozenset(
    ["bmi", "glucose", "cholesterol", "chol", "pressure", "bp", "sbp", "dbp", "pulse", "height", "weight"]
)
_MOST_CODES = 4
_FEWEST_OTHERS = 8
_FEWEST_FOR_A_SPIKE = 15
_FAR = "the other values lie far from it"
_SKEWED = 5
"""Where the largest value is this many times the median, distances are judged as ratios."""


def find_missing_codes(columns: Sequence[Column]) -> list[Role]:
    numbers = [column for column in columns if column.kind == "number" and column.trained_on is None]
    ends = {column.name: (np.fmin.reduce(column.stored), np.fmax.reduce(column.stored)) for column in numbers}
    suspects = [column for column in numbers if any(_is_code(end) or end in _NOT_HEARD for end in ends[column.name])]
    roles = _among_signals(numbers, suspects)
    doubtful = []
    for column in suspects:
        low, high = ends[column.name]
        if column.name in roles:
            continue
        if _is_code(low) or _is_code(high):
            doubtful.append(column)
            roles |= _by_distance(column, frozenset())
        elif low == 0:
            roles |= _impossible_zero(column)
    rows = sampled_rows(len(numbers[0])) if numbers else np.arange(0)
    for column in numbers:
        if column.name not in roles:
            roles |= _lone_spike(column, column.stored[rows])
    # A code that is beyond doubt in one column is the file's habit.
    habits = frozenset(code for role in roles.values() if role.applies for code in role.codes)
    for column in doubtful if habits else ():
        roles |= _by_distance(column, habits)
    return [roles[column.name] for column in numbers if column.name in roles]


def _is_code(value: float) -> bool:
    return value in _HIGH or value in _LOW or _ENORMOUS <= abs(value) < np.inf


def _among_signals(numbers: Sequence[Column], suspects: Sequence[Column]) -> dict[str, Role]:
    """Columns are judged together, since one scan has a single cell in each."""
    if not suspects:
        return {}
    rows = sampled_rows(len(numbers[0]))
    signals = {}
    not_heard = set(_NOT_HEARD)
    for column in numbers:
        levels = column.stored[rows]
        levels = levels[~np.isnan(levels) & ~np.isin(levels, list(_NOT_HEARD))]
        if ((levels >= _WEAKEST_DBM) & (levels <= _STRONGEST_DBM)).all():
            signals[column.name] = levels
        elif _STRONGEST_DBM < levels.max() < 0 and np.median(levels) < _TYPICAL_DBM:
            # Where signals reach right up to 0, it is a reading.
            not_heard.discard(0)
    heard = [levels for levels in signals.values() if len(levels)]
    if not heard or np.median(np.concatenate(heard)) > _TYPICAL_DBM:
        return {}
    roles = {}
    for column in suspects:
        is_named = not _SIGNAL_WORDS.isdisjoint(words(column.name)) or "dbm" in f"{column.name}{column.unit}".lower()
        if column.name in signals and (is_named or len(heard) >= 3):
            codes = tuple(float(code) for code in sorted(not_heard) if (column.stored == code).any())
            # A column of nothing but zeros may as well be a floor's number.
            if codes and (len(signals[column.name]) or 0 not in codes):
                reason = "no signal has that strength"
                roles[column.name] = Role("missing codes", column.name, "found", reason, codes=codes)
    return roles


def _by_distance(column: Column, habits: frozenset[float]) -> dict[str, Role]:
    values, counts = np.unique(present_numbers(column), return_counts=True)
    verdicts: dict[float, Verdict] = {}
    lows = next((place for place, value in enumerate(values[:_MOST_CODES]) if value >= 0 or not _is_code(value)), 0)
    highs = next(
        (place for place, value in enumerate(values[::-1][:_MOST_CODES]) if value < 0 or not _is_code(value)), 0
    )
    for side, most in ((-1, lows), (1, highs)):
        others = slice(0, len(values) - highs) if side < 0 else slice(lows, len(values))
        # Turned so that the codes come last.
        turned = (side * values[others])[::side]
        sizes = counts[others][::side]
        for codes in range(1, most + 1):
            verdict = _verdict(turned, sizes, codes, side, habits)
            if verdict == "found" or (verdict and "found" not in verdicts.values()):
                verdicts |= {float(side * code): verdict for code in turned[-codes:]}
    if not verdicts:
        return {}
    status: Status = "asked" if "asked" in verdicts.values() else "found"
    return {column.name: Role("missing codes", column.name, status, _FAR, codes=tuple(sorted(verdicts)))}


def _verdict(values: Floats, counts: Integers, codes: int, side: int, habits: frozenset[float]) -> Verdict:
    """On the last so many of the rising `values`, which are negated if `side` is −1.

    The `gap` is the distance to the other values, in multiples of their range.
    """
    rest = values[:-codes]
    if len(rest) < 2 or not np.isfinite(rest).all():
        return None
    code = values[-codes]
    cells = counts[-codes:].sum()
    with np.errstate(over="ignore"):
        spread = rest[-1] - rest[0]
        gap = (code - rest[-1]) / spread
    is_only_negative = side < 0 and rest[-1] <= 0
    if side * code in habits and abs(code) >= 9 and (gap >= 0.25 or is_only_negative):
        return "found"
    if counts[:-codes].sum() < _FEWEST_OTHERS or (side > 0 and np.mean(rest % 10 == 9) > 0.5):
        return None
    if is_only_negative and code > 9 and (cells > 1 or gap >= 1):
        return "found"
    if is_only_negative and code == 1:
        is_apart = code - rest[-1] >= 3 * np.median(np.diff(rest))
        stands_out = cells >= 3 and (is_apart or cells > 3 * counts[-codes - 3 : -codes].max())
        return "asked" if stands_out and len(rest) >= 10 else None
    if is_only_negative and code >= 9 and gap < 2:
        return "asked" if gap >= 0.25 and cells > 1 else None
    median = rest[np.searchsorted(counts[:-codes].cumsum(), counts[:-codes].sum() / 2)]
    if side > 0 and rest[0] >= 0 and rest[-1] > max(_SKEWED * median, 10):
        # In a long tail, such as that of incomes, a value may be real or a cap at several times the next.
        ratio = code / rest[-1]
        return "found" if ratio >= 10 and cells > 1 else "asked" if ratio >= 7 else None
    if side < 0 and rest[0] > 0 and code < 100:
        # Among signal strengths, −97 is an ordinary reading.
        return None
    if cells == 1:
        return "found" if gap >= 5 and code >= 99 else "asked" if gap >= 2 else None
    if gap >= 2 and (code > 9 or side < 0):
        return "found"
    is_spike = code >= 999 and gap >= 0.2 and cells >= max(5, 2 * counts[:-codes].max())
    return "asked" if is_spike or (gap >= 0.5 and cells >= 3 and (len(rest) > 2 or gap >= 5)) else None


def _lone_spike(column: Column, sample: Floats) -> dict[str, Role]:
    """An unusual code: one whole number that recurs far from many others, as −127 does from a broken thermometer."""
    values = sample[np.isfinite(sample)]
    for end in (values.min(), values.max()) if len(values) and column.limits is None else ():
        rest = values[values != end]
        if end % 1 or _is_code(end) or len(values) - len(rest) < 3 or len(rest) < _FEWEST_FOR_A_SPIKE:
            continue
        gap = min(abs(end - rest.min()), abs(end - rest.max()))
        if gap <= 2 * np.ptp(rest) or end > rest.max() > _SKEWED * np.median(rest) >= 0:
            continue
        if len(np.unique(rest)) >= _FEWEST_FOR_A_SPIKE:
            status: Status = "found" if end < 0 <= rest.min() else "asked"
            return {column.name: Role("missing codes", column.name, status, _FAR, codes=(float(end),))}
    return {}


def _impossible_zero(column: Column) -> dict[str, Role]:
    if _NEVER_ZERO.isdisjoint(words(column.name)):
        return {}
    values = present_numbers(column)
    rest = values[values > 0]
    if len(rest) < _FEWEST_OTHERS or len(values) - len(rest) < 3 or rest.min() < np.median(rest) / 3:
        return {}
    if len(np.unique(rest)) < _FEWEST_OTHERS:
        return {}
    reason = "such a measurement cannot be zero"
    return {column.name: Role("missing codes", column.name, "asked", reason, codes=(0.0,))}
