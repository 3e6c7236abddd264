"""Finds the column whose values tie rows together, such as a patient's visits."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from workbench.arrays import Integers
from workbench.models.tables.column import Column
from workbench.models.tables.roles.clues import (
    SAMPLED_ROWS,
    cell_codes,
    combined,
    group_sizes,
    holds_whole_numbers,
    sampled_rows,
    words,
)
from workbench.models.tables.roles.role import Role
from workbench.models.tables.roles.times import TIME_WORDS, could_be_time, is_named_as_time

_INDIVIDUALS = frozenset(
    [
        "patient",
        "pat",
        "pt",
        "subject",
        "subj",
        "participant",
        "person",
        "individual",
        "respondent",
        "volunteer",
        "customer",
        "cust",
        "client",
        "user",
        "member",
        "account",
        "employee",
        "student",
        "pupil",
        "animal",
        "mouse",
        "rat",
        "speaker",
        "donor",
        "proband",
    ]
)
_OWN_IDS = frozenset(["id", "pid", "uid", "sid", "mrn", "usubjid", "ptid"])
_CLUSTERS = frozenset(
    [
        "household",
        "family",
        "school",
        "classroom",
        "hospital",
        "clinic",
        "centre",
        "center",
        "site",
        "station",
        "plot",
        "batch",
        "litter",
        "cluster",
        "store",
        "firm",
        "company",
        "specimen",
        "sample",
        "machine",
        "unit",
    ]
)
_ID_WORDS = frozenset(["id", "no", "nr", "num", "number", "code", "key", "name", "ref", "identifier"])
_DIGITS = re.compile(r"\d+")
_FEWEST_REPEATS = 0.05
"""Fewer rows than this share that repeat an id are slips."""
_FEWEST_NAMELESS = 10
"""With fewer values a column is more likely a category, unless its name or its labels say otherwise."""
_LARGEST_SCATTERED = 10
"""The mean rows of a value beyond which a column that the table is not sorted by is taken for a category."""
_MUCH_ALIKE = 0.8
_ALIKE = 0.5
_SOMEWHAT_ALIKE = 0.2
_STANDARD_ERRORS = 4
_FEWEST_CLASHES = 8
"""Times that would clash by chance, for the lack of any clash to be evidence."""
_MOST_CANDIDATES = 12
_MOST_COMPARED = 30
_ENOUGH_ROWS = 20_000
_ENOUGH_SUBJECTS = 500


@dataclass(frozen=True, eq=False)
class _Candidate:
    column: Column
    codes: Integers
    sizes: Integers

    @classmethod
    def of(cls, column: Column) -> "_Candidate":
        codes = cell_codes(column)[0]
        return cls(column, codes, group_sizes(codes))

    @property
    def repeat_share(self) -> float:
        return 1 - len(self.sizes) / max(1, int(self.sizes.sum())) if len(self.sizes) > 1 else 0.0

    @property
    def is_in_blocks(self) -> bool:
        first = self.codes[:SAMPLED_ROWS]
        return 1 + int(np.count_nonzero(np.diff(first))) <= 1.2 * len(np.unique(first))

    @property
    def has_serial_labels(self) -> bool:
        """Such as P001 and P002, or codes of one length such as 7f3a and c91e."""
        if self.column.kind == "number":
            return False
        rows = np.flatnonzero(self.codes >= 0)
        labels = [self.column.cell(row) or "" for row in rows[:: 1 + len(rows) // 20]]
        if not all(_DIGITS.search(label) and any(map(str.isalnum, label[:1])) for label in labels):
            return False
        stems = {_DIGITS.sub("", label) for label in labels}
        # Bands such as 20-24 are no serial numbers.
        return (len(stems) == 1 or len(set(map(len, labels))) == 1) and not stems & {"-", "–", " to ", " - "}


def find_subject(columns: Sequence[Column]) -> list[Role]:
    rows = sampled_rows(len(columns[0]))
    named = [column for column in columns if _names_individuals(column, rows)]
    if len(named) == 1:
        return [Role("subject", named[0].name, "found", "it is named as one, and its values repeat")]
    if named:
        return [Role("subject", column.name, "asked", "its values repeat") for column in named[:3]]
    found = []
    for column in islice(filter(_could_be_key, columns), _MOST_CANDIDATES):
        candidate = _Candidate.of(column.take(rows))
        if len(candidate.sizes) >= _FEWEST_NAMELESS and candidate.repeat_share >= 1 / 3:
            found += _by_layout(candidate, [other for other in columns if other is not column], rows)
    clear = [role for role in found if role.applies]
    if len(clear) == 1:
        return clear
    return [Role("subject", role.column, "asked", role.reason) for role in (clear or found)[:3]]


def series_key(columns: Sequence[Column], time: Column | None = None) -> Column | None:
    """The column that tells apart several series with the same times, as `shop` does in daily sales by shop."""
    rows = sampled_rows(len(columns[0]))
    clocks = list(_clocks(columns, rows)) if time is None else [cell_codes(time.take(rows))[0]]
    keys = (column for column in columns if column is not time and _could_name_series(column))
    for column in islice(keys, _MOST_CANDIDATES if clocks else 0):
        if TIME_WORDS.isdisjoint(words(column.name)) and _has_each_time_once(_Candidate.of(column.take(rows)), clocks):
            return column
    return None


def is_named_as_individual(name: str) -> bool:
    parts = _id_words(name)
    if len(parts) == 1:
        return parts[0] in _INDIVIDUALS | _OWN_IDS
    return not _INDIVIDUALS.isdisjoint(parts) and set(parts) <= _INDIVIDUALS | _ID_WORDS


def _id_words(name: str) -> tuple[str, ...]:
    """With `patientid` in two."""
    parts = words(name)
    if len(parts) == 1 and parts[0][:-2] in _INDIVIDUALS | _CLUSTERS and parts[0][-2:] in _ID_WORDS:
        return parts[0][:-2], parts[0][-2:]
    return parts


def _is_named_as_id(name: str) -> bool:
    parts = _id_words(name)
    return bool(parts) and (parts[-1] in _OWN_IDS or parts[0] == "id")


def _is_named_as_cluster(name: str) -> bool:
    parts = set(_id_words(name))
    return _is_named_as_id(name) or (bool(parts & _CLUSTERS) and parts <= _CLUSTERS | _ID_WORDS)


def _names_individuals(column: Column, rows: Integers) -> bool:
    if not is_named_as_individual(column.name) or not _holds_labels(column):
        return False
    candidate = _Candidate.of(column.take(rows))
    if candidate.repeat_share and len(rows) < len(column):
        candidate = _Candidate.of(column)
    if candidate.repeat_share < _FEWEST_REPEATS:
        return False
    is_called_id = len(_id_words(column.name)) > 1 or _is_named_as_id(column.name)
    # “Student” may hold yes and no, and “Customer” new and returning.
    numbers_blocks = column.kind == "number" and len(candidate.sizes) > 2 and candidate.is_in_blocks
    return is_called_id or len(candidate.sizes) >= _FEWEST_NAMELESS or candidate.has_serial_labels or numbers_blocks


def _holds_labels(column: Column) -> bool:
    return (column.kind in ("category", "text") and not column.intervals) or holds_whole_numbers(column)


def _could_name_series(column: Column) -> bool:
    return (column.kind == "category" and column.trained_on is None) or _could_be_key(column)


def _could_be_key(column: Column) -> bool:
    if column.trained_on is not None or not TIME_WORDS.isdisjoint(words(column.name)):
        return False
    if column.kind == "category":
        return len(column.states) >= _FEWEST_NAMELESS and not column.intervals
    if column.kind != "number":
        return column.kind == "text"
    first = column.stored[:SAMPLED_ROWS]
    counts_up = len(first) > 1 and first[0] in (0, 1) and first[-1] > first[0] and np.isin(np.diff(first), (0, 1)).all()
    return (bool(counts_up) or _is_named_as_cluster(column.name)) and holds_whole_numbers(column)


def _by_layout(candidate: _Candidate, others: Sequence[Column], rows: Integers) -> list[Role]:
    name = candidate.column.name
    is_named = _is_named_as_cluster(name)
    if _has_each_time_once(candidate, list(_clocks(others, rows))):
        is_clear = is_named or candidate.column.kind != "number"
        return [Role("subject", name, "found" if is_clear else "asked", "each of its values has each time once")]
    has_few_rows_each = candidate.sizes.mean() <= _LARGEST_SCATTERED
    looks_like_ids = candidate.has_serial_labels or candidate.column.kind == "number"
    if looks_like_ids:
        is_possible = has_few_rows_each or candidate.is_in_blocks
    else:
        is_possible = has_few_rows_each and len(candidate.sizes) >= 2 * _FEWEST_NAMELESS
    if not is_named and not is_possible:
        return []
    # Words that go with other words are categories, as a town goes with its county.
    kinds = ("number", "category") if is_named or looks_like_ids else ("number",)
    compared = [other.take(rows) for other in others[:_MOST_COMPARED] if other.kind in kinds]
    likeness = np.array([likeness_within(candidate.codes, other) for other in compared])
    reason = "rows that share its value are alike"
    if np.count_nonzero(likeness >= _MUCH_ALIKE) >= 2 and is_possible and (is_named or candidate.has_serial_labels):
        return [Role("subject", name, "found", reason)]
    if np.count_nonzero(likeness >= _ALIKE) >= 2 or (is_named and (likeness >= _SOMEWHAT_ALIKE).any()):
        return [Role("subject", name, "asked", reason)]
    return []


def _clocks(columns: Sequence[Column], rows: Integers) -> Iterator[Integers]:
    timed = (column for column in columns if could_be_time(column) or is_named_as_time(column.name))
    for column in islice(timed, _MOST_CANDIDATES):
        yield cell_codes(column.take(rows))[0]


def _has_each_time_once(candidate: _Candidate, clocks: Sequence[Integers]) -> bool:
    for times in clocks:
        present = (times >= 0) & (candidate.codes >= 0)
        rows = np.count_nonzero(present)
        if rows < 2 or len(candidate.sizes) < 2:
            continue
        pairs = rows * (rows - 1) / 2
        by_chance = _pairs_within(times[present]) * _pairs_within(candidate.codes[present]) / pairs
        if by_chance < _FEWEST_CLASHES:
            continue
        if _pairs_within(combined([times[present], candidate.codes[present]])) <= by_chance / 50:
            return True
    return False


def _pairs_within(codes: Integers) -> float:
    sizes = group_sizes(codes)
    return float((sizes * (sizes - 1.0)).sum() / 2)


def likeness_within(subjects: Integers, column: Column) -> float:
    """From 0 to 1: how much more two rows of one subject agree than any two do. It is 0 if chance explains that.

    For numbers it is the correlation of their ranks, and for categories Cohen's kappa.
    """
    rows = np.flatnonzero((subjects >= 0) & ~column.is_missing())
    if len(rows) > _ENOUGH_ROWS:
        rows = rows[subjects[rows] % min(len(rows) // _ENOUGH_ROWS, 1 + subjects.max() // _ENOUGH_SUBJECTS) == 0]
    # In random order within a subject, since neighbours in a slow series agree whatever their subject.
    rows = np.random.default_rng(0).permutation(rows)
    rows = rows[np.argsort(subjects[rows], kind="stable")]
    paired = subjects[rows][1:] == subjects[rows][:-1]
    _, values, sizes = np.unique(column.stored[rows], return_inverse=True, return_counts=True)
    if len(sizes) < 2 or not paired.any():
        return 0.0
    if column.kind == "category":
        by_chance = float(np.square(sizes / len(rows)).sum())
        likeness = (np.mean((values[1:] == values[:-1])[paired]) - by_chance) / (1 - by_chance)
    else:
        ranks = (sizes.cumsum() - sizes / 2)[values]
        likeness = 1 - np.mean(np.square(np.diff(ranks))[paired]) / (2 * ranks.var())
    return float(likeness) if likeness > _STANDARD_ERRORS / np.sqrt(paired.sum()) else 0.0
