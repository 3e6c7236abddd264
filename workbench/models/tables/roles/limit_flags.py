"""Finds a column of marks, such as `<` or true, which says that the number beside it is only a limit."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Flags
from workbench.errors import InputError
from workbench.models.matching import folded
from workbench.models.tables.censoring import Bounds
from workbench.models.tables.column import Column
from workbench.models.tables.roles.clues import cell_codes, sampled_rows, words
from workbench.models.tables.roles.role import Role
from workbench.wording import quoted

_BELOW = frozenset(
    [
        *("<", "<=", "≤", "nd", "n.d.", "n/d", "bdl", "<lod", "<loq", "<dl", "<mdl", "<rl", "blq", "bql"),
        *("non-detect", "nondetect", "non detect", "not detected", "below lod", "below detection limit", "less than"),
    ]
)
_ABOVE = frozenset([">", ">=", "≥", ">uloq", "alq", "greater than"])
# These are limits only in a column that is named as flags: elsewhere U is “unknown”, and “left” a hand.
_BELOW_IF_NAMED = frozenset(["u", "uj", "lt", "below", "left"])
_ABOVE_IF_NAMED = frozenset(["gt", "above", "right"])
_MEASURED = frozenset(["=", "-", "d", "j", "e", "b", "ok", "exact", "measured", "detected", "detect", "none", "no"])
_TRUE = frozenset(["true", "t", "yes", "y", "1", "x"])
_FALSE = frozenset(["false", "f", "no", "n", "0"])
_FLAG_WORDS = frozenset(
    ["flag", "qual", "qualifier", "letter", "remark", "sign", "symbol", "operator", "cen", "cens", "censored", "censor"]
)
_CENSORED_WORDS = frozenset(["cen", "cens", "censored", "censor", "censoring"])
_BELOW_WORDS = frozenset(["nd", "nondetect", "nondetects", "bdl", "blq", "lod", "loq", "mdl", "undetected"])
_ABOVE_WORDS = frozenset(["above", "over", "right", "uloq", "saturated", "topcoded"])
_DETECTED_WORDS = frozenset(["detect", "detected", "detection", "quantified"])
_LIMIT_NAMES = frozenset(["dl", "mdl", "rl", "lod", "loq", "lloq", "limit"])
_DURATION_WORDS = frozenset(["time", "days", "months", "years", "weeks", "hours", "duration", "survival"])
_MOST_MARKS = 8
_FEWEST_MARKED = 3
_FEWEST_VALUES = 8


@dataclass(frozen=True, eq=False)
class _Marks:
    """`unsided` rows are limits, but the flag does not say on which side. Signs `speak` for themselves."""

    below: Flags
    above: Flags
    unsided: Flags
    speak: bool

    @property
    def rows(self) -> Flags:
        return self.below | self.above | self.unsided


def find_limit_flags(columns: Sequence[Column]) -> list[Role]:
    roles: dict[str, list[Role]] = {}
    flags = [(place, marks) for place, flag in enumerate(columns) if (marks := _marks(flag, is_given=False))]
    flagged = {place for place, _ in flags}
    for place, marks in flags:
        flag = columns[place]
        # The nearest first, and of two the one on the left.
        nearby = sorted(range(len(columns)), key=lambda other: abs(other - place))
        numbers = [columns[at] for at in nearby if at not in flagged and _could_be_qualified(columns[at], flag)]
        numbers = [column for column in numbers if column.name not in roles]
        for role in _partners(flag, marks, numbers):
            roles.setdefault(role.column, []).append(role)
    return [role for answers in roles.values() for role in answers]


def with_limits(column: Column, flag: Column, columns: Sequence[Column]) -> Column:
    """A marked row with an empty cell takes its limit from a column such as `LOD` among `columns`, or states none."""
    marks = _marks(flag, is_given=True)
    if marks is None:
        raise InputError(
            f"“{flag.name}” holds {quoted(flag.categories()[1]) or 'nothing'}, but a limit flag holds marks such as <, "
            "> and ND, or true and false. Choose another column."
        )
    is_above = _piled_side(column, marks.unsided) == "above" or not _DURATION_WORDS.isdisjoint(words(column.name))
    below = marks.below | (marks.unsided & (not is_above))
    above = marks.above | (marks.unsided & is_above)
    stated = [other for other in columns if other.kind == "number" and _is_named_as_limit(other.name)]
    limits = column.stored
    if len(stated) == 1:
        limits = np.where(np.isnan(limits) | (limits == 0), stated[0].stored, limits)
    marked = Bounds.between(np.where(below, -np.inf, limits), np.where(above, np.inf, limits))
    return column.with_bounds(marked.where((below | above) & ~column.is_limit(), column.as_bounds()))


def without_limits(column: Column, flag: Column) -> Column:
    """Takes back `with_limits`, for an analysis that reads the flag in its own way."""
    marks = _marks(flag, is_given=True)
    if marks is None:
        return column
    bounds = column.as_bounds()
    return column.with_bounds(Bounds.exactly(column.stored).where(marks.rows & ~bounds.is_unstated(), bounds))


def _marks(flag: Column, is_given: bool) -> _Marks | None:
    """Unless it `is_given` as a flag, its name or its marks must say that it is one."""
    name = set(words(flag.name))
    says_detected = bool(name & _DETECTED_WORDS)
    says_below = bool(name & _BELOW_WORDS) or (says_detected and bool(name & {"non", "not", "below"}))
    is_named = is_given or says_below or says_detected or bool(name & (_CENSORED_WORDS | {"topcoded", "saturated"}))
    if flag.kind == "category":
        if len(flag.states) > _MOST_MARKS:
            return None
    elif flag.kind != "number" or not is_named or cell_codes(flag.take(sampled_rows(len(flag))))[1] > 2:
        return None
    codes, labels = flag.categories()
    labels = tuple(folded(label).removesuffix(".0") for label in labels)

    def rows_with(marks: frozenset[str]) -> Flags:
        return np.array([*(label in marks for label in labels), False])[codes]

    is_flag = is_named or bool(name & _FLAG_WORDS)
    below = _BELOW | _BELOW_IF_NAMED if is_flag else _BELOW
    above = _ABOVE | _ABOVE_IF_NAMED if is_flag else _ABOVE
    if set(labels) & (below | above) and (is_flag or set(labels) <= below | above | _MEASURED):
        return _Marks(rows_with(below), rows_with(above), rows_with(frozenset()), speak=True)
    if not is_named or not labels or not set(labels) <= _TRUE | _FALSE:
        return None
    nowhere = rows_with(frozenset())
    if name & _ABOVE_WORDS:
        return _Marks(nowhere, rows_with(_TRUE), nowhere, speak=False)
    if says_below or "left" in name or "below" in name:
        return _Marks(rows_with(_TRUE), nowhere, nowhere, speak=False)
    if says_detected:
        return _Marks(rows_with(_FALSE), nowhere, nowhere, speak=False)
    return _Marks(nowhere, nowhere, rows_with(_TRUE), speak=False)


def _is_named_as_limit(name: str) -> bool:
    return bool(words(name)) and words(name)[-1] in _LIMIT_NAMES


def _could_be_qualified(column: Column, flag: Column) -> bool:
    return column.kind == "number" and column is not flag and not _is_named_as_limit(column.name)


def _partners(flag: Column, marks: _Marks, numbers: Sequence[Column]) -> list[Role]:
    if not marks.rows.any():
        return []
    vocabulary = _FLAG_WORDS | _BELOW_WORDS | _DETECTED_WORDS | _ABOVE_WORDS
    stem = set(words(flag.name)) - vocabulary
    namesakes = [column for column in numbers if stem & set(words(column.name))]
    likely = namesakes if len(namesakes) == 1 else numbers
    piled = [column for column in likely if _piled_side(column, marks.rows)]
    if len(piled) == 1 or (piled and len(namesakes) > 1):
        return [Role("limit flag", piled[0].name, "found", "the marked rows share a few extreme values", flag.name)]
    if marks.speak and len(likely) == 1:
        return [Role("limit flag", likely[0].name, "found", "its marks are those of limits", flag.name)]
    name = set(words(flag.name))
    # “Fraud detected” is an outcome.
    if not marks.speak and name & _DETECTED_WORDS and name - vocabulary - {"non", "not", "is"} and not namesakes:
        return []
    if not marks.speak:
        likely = [column for column in likely if not _DURATION_WORDS.isdisjoint(words(column.name))] or likely
    reason = "its marks are those of limits" if marks.speak else "it is named as one"
    return [Role("limit flag", column.name, "asked", reason, flag.name) for column in (piled or likely)[:2]]


def _piled_side(column: Column, marked: Flags) -> str:
    """The end of the column at which the marked rows pile up on a few values, as limits do, or lack a value."""
    limits = column.stored[marked][:10_000]
    measured = column.stored[~marked][:10_000]
    measured = measured[~np.isnan(measured)]
    if len(limits) < _FEWEST_MARKED or len(np.unique(measured)) < _FEWEST_VALUES:
        return ""
    if np.isnan(limits).all():
        return "below"
    limits = limits[~np.isnan(limits)]
    as_many = measured[:: max(1, len(measured) // len(limits))][: len(limits)]
    if len(np.unique(limits)) / len(limits) > len(np.unique(as_many)) / len(as_many) / 2:
        return ""
    share_below = np.mean(measured < np.median(limits))
    return "below" if share_below <= 0.35 else "above" if share_below >= 0.65 else ""
