"""What a column looks like whose values name the owners of rows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.models.tables.column import Column
from workbench.models.tables.roles.clues import (
    SAMPLED_ROWS,
    cell_codes,
    combined,
    group_sizes,
    holds_whole_numbers,
    words,
)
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
FEWEST_NAMELESS = 10
"""With fewer values a column is more likely a category, unless its name or its labels say otherwise."""
_FEWEST_CLASHES = 8
"""Times that would clash by chance, for the lack of any clash to be evidence."""
_MOSTLY_IN_TURN = 0.75
MOST_CANDIDATES = 12


@dataclass(frozen=True, eq=False)
class Candidate:
    column: Column
    codes: Integers
    sizes: Integers

    @classmethod
    def of(cls, column: Column) -> "Candidate":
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


def is_named_as_individual(name: str) -> bool:
    parts = id_words(name)
    if len(parts) == 1:
        return parts[0] in _INDIVIDUALS | _OWN_IDS
    return not _INDIVIDUALS.isdisjoint(parts) and set(parts) <= _INDIVIDUALS | _ID_WORDS


def id_words(name: str) -> tuple[str, ...]:
    """With `patientid` in two."""
    parts = words(name)
    if len(parts) == 1 and parts[0][:-2] in _INDIVIDUALS | _CLUSTERS and parts[0][-2:] in _ID_WORDS:
        return parts[0][:-2], parts[0][-2:]
    return parts


def is_named_as_id(name: str) -> bool:
    parts = id_words(name)
    return bool(parts) and (parts[-1] in _OWN_IDS or parts[0] == "id")


def is_named_as_cluster(name: str) -> bool:
    parts = set(id_words(name))
    return is_named_as_id(name) or (bool(parts & _CLUSTERS) and parts <= _CLUSTERS | _ID_WORDS)


def holds_labels(column: Column) -> bool:
    return (column.kind in ("category", "text") and not column.intervals) or holds_whole_numbers(column)


def could_be_key(column: Column) -> bool:
    if column.trained_on is not None or not TIME_WORDS.isdisjoint(words(column.name)):
        return False
    if column.kind == "category":
        return len(column.states) >= FEWEST_NAMELESS and not column.intervals
    if column.kind != "number":
        return column.kind == "text"
    first = column.stored[:SAMPLED_ROWS]
    return (_counts_up(first) or is_named_as_cluster(column.name)) and holds_whole_numbers(column)


def _counts_up(numbers: Floats) -> bool:
    """From 0 or 1, in blocks. Some numbers may be skipped, as those of schools that dropped out are."""
    if len(numbers) < 2 or numbers[0] not in (0, 1):
        return False
    steps = np.diff(numbers)
    changes = steps[steps != 0]
    return bool(len(changes) and (changes > 0).all() and np.mean(changes == 1) >= _MOSTLY_IN_TURN)


def time_codes(columns: Sequence[Column], rows: Integers) -> Iterator[Integers]:
    timed = (column for column in columns if could_be_time(column) or is_named_as_time(column.name))
    for column in islice(timed, MOST_CANDIDATES):
        yield cell_codes(column.take(rows))[0]


def has_each_time_once(candidate: Candidate, clocks: Sequence[Integers]) -> bool:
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
