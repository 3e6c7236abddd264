"""Finds the column whose values tie rows together, such as a patient's visits."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from workbench.arrays import Integers
from workbench.models.tables.column import Column
from workbench.models.tables.roles.clues import (
    cell_codes,
    combined,
    holds_whole_numbers,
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
    is_named_as_individual,
    time_codes,
)
from workbench.models.tables.roles.role import Role
from workbench.models.tables.roles.times import TIME_WORDS

_FEWEST_REPEATS = 0.05
"""Fewer rows than this share that repeat an id are slips."""
_LARGEST_SCATTERED = 10
"""The mean rows of a value beyond which a column that the table is not sorted by is taken for a category."""
_MUCH_ALIKE = 0.8
_ALIKE = 0.5
_SOMEWHAT_ALIKE = 0.2
_STANDARD_ERRORS = 4
_MOST_COMPARED = 30
_FEWEST_BLOCKS = 5
_MOSTLY_PRESENT = 0.9
_POSITION_WORDS = TIME_WORDS | {"row", "line", "index"}
_REASON = "rows that share its value are alike"
_ENOUGH_ROWS = 20_000
_ENOUGH_SUBJECTS = 500


def find_subject(columns: Sequence[Column]) -> list[Role]:
    rows = sampled_rows(len(columns[0]))
    named = [column for column in columns if _names_individuals(column, rows)]
    if len(named) == 1 and (cluster := _numbered_within(named[0], columns, rows)):
        reason = f"“{named[0].name}” may only number the rows within each “{cluster}”, which are alike"
        return [Role("subject", cluster, "asked", reason), Role("subject", named[0].name, "asked", "its values repeat")]
    if len(named) == 1:
        return [Role("subject", named[0].name, "found", "it is named as one, and its values repeat")]
    if named:
        return [Role("subject", column.name, "asked", "its values repeat") for column in named[:3]]
    found = []
    keys = list(islice(filter(could_be_key, columns), MOST_CANDIDATES))
    numbers = islice(
        (column for column in columns if column not in keys and _could_be_numbered(column)), MOST_CANDIDATES
    )
    for column in (*keys, *numbers):
        candidate = Candidate.of(column.take(rows))
        others = [other for other in columns if other is not column]
        if candidate.repeat_share < 1 / 3:
            continue
        if column in keys and len(candidate.sizes) >= FEWEST_NAMELESS:
            found += _by_layout(candidate, others, rows)
        else:
            found += _by_likeness_alone(candidate, others, rows)
    clear = [role for role in found if role.applies]
    if len(clear) == 1:
        return clear
    return [Role("subject", role.column, "asked", role.reason) for role in (clear or found)[:3]]


def _names_individuals(column: Column, rows: Integers) -> bool:
    if not is_named_as_individual(column.name) or not holds_labels(column):
        return False
    candidate = Candidate.of(column.take(rows))
    if candidate.repeat_share and len(rows) < len(column):
        candidate = Candidate.of(column)
    if candidate.repeat_share < _FEWEST_REPEATS:
        return False
    is_called_id = len(id_words(column.name)) > 1 or is_named_as_id(column.name)
    # “Student” may hold yes and no, and “Customer” new and returning.
    numbers_blocks = column.kind == "number" and len(candidate.sizes) > 2 and candidate.is_in_blocks
    return is_called_id or len(candidate.sizes) >= FEWEST_NAMELESS or candidate.has_serial_labels or numbers_blocks


def _numbered_within(individual: Column, columns: Sequence[Column], rows: Integers) -> str | None:
    """The cluster in each of which the individuals seem to be numbered afresh, as pupils are in their schools."""
    named = (column for column in columns if column is not individual and is_named_as_cluster(column.name))
    codes = cell_codes(individual.take(rows))[0]
    for cluster in islice(filter(could_be_key, named), MOST_CANDIDATES):
        candidate = Candidate.of(cluster.take(rows))
        if len(candidate.sizes) < FEWEST_NAMELESS or not has_each_time_once(candidate, [codes]):
            continue
        others = (column for column in columns[:_MOST_COMPARED] if column not in (individual, cluster))
        compared = [other.take(rows) for other in others if other.kind in ("number", "category")]
        by_individual, by_cluster = (
            max((likeness_within(owners, other) for other in compared), default=0.0)
            for owners in (codes, candidate.codes)
        )
        if by_individual < _SOMEWHAT_ALIKE <= by_cluster:
            return cluster.name
    return None


def _could_be_numbered(column: Column) -> bool:
    if column.kind == "category":
        return len(column.states) >= _FEWEST_BLOCKS and not column.intervals and column.trained_on is None
    if column.kind != "number" or not _POSITION_WORDS.isdisjoint(words(column.name)):
        return False
    first = column.take(np.arange(min(len(column), 100)))
    return holds_whole_numbers(first) and bool(np.mean(first.stored >= 0) >= _MOSTLY_PRESENT)


def _by_likeness_alone(candidate: Candidate, others: Sequence[Column], rows: Integers) -> list[Role]:
    """For a few serial labels in blocks, or for whole numbers that could as well be measurements."""
    column = candidate.column
    if column.kind == "category":
        is_possible = candidate.is_in_blocks and candidate.has_serial_labels
    else:
        is_possible = len(candidate.sizes) >= 2 * FEWEST_NAMELESS and (
            candidate.sizes.mean() <= _LARGEST_SCATTERED or candidate.is_in_blocks
        )
    if not is_possible:
        return []
    compared = [other.take(rows) for other in others[:_MOST_COMPARED] if other.kind == "number"]
    alike = [other for other in compared if likeness_within(candidate.codes, other) >= _MUCH_ALIKE]
    if column.kind == "number":
        alike = [other for other in alike if not _varies_smoothly(other, column)]
    if len(alike) < 2:
        return []
    # Copied rows are alike by any column.
    kinds = combined([candidate.codes, *(cell_codes(other)[0] for other in alike)]).max() + 1
    return [Role("subject", column.name, "asked", _REASON)] if kinds >= 1.5 * len(candidate.sizes) else []


def _varies_smoothly(column: Column, along: Column) -> bool:
    """Rows with neighbouring values of a measurement are alike too, and those with neighbouring ids are not."""
    ranks = np.unique(along.stored, return_inverse=True)[1]
    firsts = np.unique(ranks, return_index=True)[1]
    return likeness_within(np.arange(len(firsts)) // 2, column.take(firsts), 0) >= _ALIKE


def _by_layout(candidate: Candidate, others: Sequence[Column], rows: Integers) -> list[Role]:
    name = candidate.column.name
    is_named = is_named_as_cluster(name)
    if has_each_time_once(candidate, list(time_codes(others, rows))):
        is_clear = is_named or candidate.column.kind != "number"
        return [Role("subject", name, "found" if is_clear else "asked", "each of its values has each time once")]
    has_few_rows_each = candidate.sizes.mean() <= _LARGEST_SCATTERED
    looks_like_ids = candidate.has_serial_labels or candidate.column.kind == "number"
    if looks_like_ids:
        is_possible = has_few_rows_each or candidate.is_in_blocks
    else:
        is_possible = has_few_rows_each and len(candidate.sizes) >= 2 * FEWEST_NAMELESS
    if not is_named and not is_possible:
        return []
    # Words that go with other words are categories, as a town goes with its county.
    kinds = ("number", "category") if is_named or looks_like_ids else ("number",)
    compared = [other.take(rows) for other in others[:_MOST_COMPARED] if other.kind in kinds]
    likeness = np.array([likeness_within(candidate.codes, other) for other in compared])
    if np.count_nonzero(likeness >= _MUCH_ALIKE) >= 2 and is_possible and (is_named or candidate.has_serial_labels):
        return [Role("subject", name, "found", _REASON)]
    if np.count_nonzero(likeness >= _ALIKE) >= 2 or (is_named and (likeness >= _SOMEWHAT_ALIKE).any()):
        return [Role("subject", name, "asked", _REASON)]
    return []


def likeness_within(subjects: Integers, column: Column, standard_errors: float = _STANDARD_ERRORS) -> float:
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
    return float(likeness) if likeness > standard_errors / np.sqrt(paired.sum()) else 0.0
