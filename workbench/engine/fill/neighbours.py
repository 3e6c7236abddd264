"""What a subject's other rows, and the rows just before and after in time, say about a cell."""

import numpy as np

from workbench.arrays import Flags, Floats, Integers
from workbench.engine.fill.variables import Rows, Variable

_SHARES_OF_A_SUBJECT = 5
_FEWEST_AGREEING_SUBJECTS = 8


def from_related_rows(values: Floats, rows: Rows) -> list[Floats]:
    """Columns that draw neither on a row's own cell nor on rows of no weight. NaN where no related row has a value."""
    is_gap = np.isnan(values)
    values = np.where(rows.weights > 0, values, np.nan)
    found = []
    if rows.subjects is not None:
        found.append(_mean_of_others(values, rows.subjects))
    if rows.times is not None:
        subjects = np.zeros(len(values), dtype=np.int64) if rows.subjects is None else rows.subjects
        found.append(_interpolated(values, subjects, rows.times))
    return [column for column in found if not np.isnan(column[is_gap]).all()]


def has_known_relative(variable: Variable, subjects: Integers) -> Flags:
    """For each gap."""
    return np.bincount(subjects, ~variable.is_gap)[subjects[variable.is_gap]] > 0


def leading_rows(variable: Variable, subjects: Integers | None) -> Integers | None:
    """If the variable never changes within a subject, each row's subject's first row that has it, or else its first."""
    if subjects is None or variable.limits is not None:
        return None
    order = np.lexsort((variable.is_gap, subjects))
    leaders = order[np.searchsorted(subjects[order], subjects)]
    is_known = ~variable.is_gap
    agree = (variable.values == variable.values[leaders])[is_known].all()
    repeated = np.count_nonzero(np.bincount(subjects, is_known) > 1)
    return leaders if agree and repeated >= _FEWEST_AGREEING_SUBJECTS else None


def _mean_of_others(values: Floats, subjects: Integers) -> Floats:
    """A row leaves out a fifth of its subject. Were it only itself, a tree could tell its value from the mean."""
    order = np.lexsort((np.random.default_rng(0).random(len(values)), subjects))
    shares = subjects.astype(np.int64) * _SHARES_OF_A_SUBJECT
    shares[order] += np.arange(len(values)) % _SHARES_OF_A_SUBJECT

    def of_others(amounts: Floats) -> Floats:
        return (np.bincount(subjects, amounts)[subjects] - np.bincount(shares, amounts)[shares]).astype(float)

    others = of_others(1.0 - np.isnan(values))
    return of_others(np.nan_to_num(values)) / np.where(others > 0, others, np.nan)


def _interpolated(values: Floats, subjects: Integers, times: Floats) -> Floats:
    """Between the subject's nearest known cells on either side, or the nearest if there is only one."""
    order = np.lexsort((times, subjects))
    values, subjects, times = values[order], subjects[order], times[order]
    known = np.flatnonzero(~np.isnan(values) & ~np.isnan(times))
    if not len(known):
        return np.full(len(values), np.nan)
    places = np.arange(len(values))
    sides = np.array([np.searchsorted(known, places) - 1, np.searchsorted(known, places, side="right")])
    nearest = known[np.clip(sides, 0, len(known) - 1)]
    exists = (sides >= 0) & (sides < len(known)) & (subjects[nearest] == subjects) & ~np.isnan(times)
    pulls = np.where(exists, 1 / np.maximum(np.abs(times[nearest] - times), 1e-12), 0)
    found = np.empty(len(values))
    found[order] = (pulls * values[nearest]).sum(axis=0) / np.where(exists.any(axis=0), pulls.sum(axis=0), np.nan)
    return found
