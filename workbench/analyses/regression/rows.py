"""Which of a table's rows can be used, and how they may be related."""

from collections.abc import Collection, Mapping

import numpy as np

from workbench.analyses.tables.roles import Counts
from workbench.arrays import Flags, Floats, Integers
from workbench.errors import InputError
from workbench.models.tables.dataset import Dataset
from workbench.wording import counted, listed

# Fewer settings than this beyond the terms are the levels of a design, not places or subjects.
_FEWEST_SPARE_SETTINGS = 8
_LEAST_REPEATED = 0.25
_SAMPLE = 20_000


def usable_rows(
    table: Dataset, gaps: Mapping[str, Flags], counts: Counts | None, others_serve: bool = False
) -> tuple[Integers, tuple[str, ...]]:
    """The rows without any of these `gaps`, each as often as its count says, and notes on both."""
    usable = ~np.logical_or.reduce(list(gaps.values()))
    rows: Integers = np.flatnonzero(usable)
    notes = []
    if not others_serve and not 0 < len(rows) == table.rows:
        causes = listed(
            f"{count:,} without “{name}”" for name, missing in gaps.items() if (count := int(missing.sum()))
        )
        notes.append(f"Left out {counted(table.rows - len(rows), 'row')} of {table.rows:,}: {causes}.")
    if counts is not None:
        rows = case_rows(usable, counts)
        notes.append(counts.note)
    if not len(rows):
        causes = listed(f"“{name}”" for name, missing in gaps.items() if missing.any())
        raise InputError(f"“{table.name}” has no row with all of the chosen columns (missing: {causes or 'any row'}).")
    return rows, tuple(notes)


def case_rows(chosen: Flags, counts: Counts | None) -> Integers:
    if counts is None:
        return np.flatnonzero(chosen)
    cases = counts.case_rows()
    return cases[chosen[cases]]


def time_order(table: Dataset, rows: Integers, responses: Collection[str]) -> Integers | None:
    """The places among `rows` in order of the table's time. A doubtful time will do, since the residuals decide."""
    times = (role.column for role in table.roles.about("time") if role.status != "declined")
    name = next((name for name in times if name in table.names and name not in responses), None)
    if name is None or table.column(name).kind == "text":
        return None
    return np.argsort(table.column(name).stored[rows], kind="stable")


def repeat_codes(values: Mapping[str, Floats], rows: int) -> Integers:
    """Equal for rows whose predictors are, from 0 up."""
    return np.unique(_keys(values, rows), return_inverse=True)[1]


def repeated_measurements(values: Mapping[str, Floats], measured: Collection[str], terms: int) -> Integers | None:
    """`repeat_codes`, if many rows repeat another's predictors although a `measured` one takes many values."""
    if not measured:
        return None
    rows = len(next(iter(values.values())))
    if rows > _SAMPLE:
        chosen = np.unique(np.random.default_rng(0).integers(rows, size=_SAMPLE))
        keys = _keys({name: numbers[chosen] for name, numbers in values.items()}, len(chosen))
        # A pair of rows is in the sample with the square of a row's chance.
        if len(keys) - len(np.unique(keys)) < _LEAST_REPEATED * len(keys) ** 2 / rows / 2:
            return None
    codes = repeat_codes(values, rows)
    if codes.max() + 1 > (1 - _LEAST_REPEATED) * rows:
        return None
    settings = max(len(np.unique(values[name])) for name in measured)
    return codes if settings >= terms + _FEWEST_SPARE_SETTINGS else None


def _keys(values: Mapping[str, Floats], rows: int) -> Integers:
    """A 64-bit hash of each row's predictors. A gap is like no other cell."""
    keys = np.zeros(rows, np.uint64)
    for numbers in values.values():
        keys += (numbers + 0.0).view(np.uint64)
        gaps = np.flatnonzero(np.isnan(numbers))
        keys[gaps] += gaps.astype(np.uint64)
        keys ^= keys >> 32
        keys *= 0x9E3779B97F4A7C15
    return keys
