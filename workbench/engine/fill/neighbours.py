"""What a subject's other rows, and the rows just before and after in time, say about a cell."""

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.engine.fill.variables import Rows


def from_related_rows(values: Floats, rows: Rows) -> list[Floats]:
    """Columns that never draw on a row's own cell, and are NaN where no related row has a value."""
    found = []
    if rows.subjects is not None:
        found.append(_mean_of_others(values, rows.subjects))
    if rows.times is not None:
        subjects = np.zeros(len(values), dtype=np.int64) if rows.subjects is None else rows.subjects
        found.append(_interpolated(values, subjects, rows.times))
    return [column for column in found if not np.isnan(column).all()]


def _mean_of_others(values: Floats, subjects: Integers) -> Floats:
    is_known = ~np.isnan(values)
    own = np.nan_to_num(values)
    others = np.bincount(subjects, is_known)[subjects] - is_known
    return (np.bincount(subjects, own)[subjects] - own) / np.where(others > 0, others, np.nan)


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
