"""Sorts scans into tracks."""

import numpy as np

from workbench.analyses.positioning.scans import Scans
from workbench.analyses.tables.roles import role_column
from workbench.arrays import Flags, Integers
from workbench.engine.positioning.tracking import Track
from workbench.errors import InputError
from workbench.models.tables.roles.clues import cell_codes, combined


def track_codes(scans: Scans, column: str | None) -> tuple[Integers, tuple[str, ...]]:
    """Each scan's track, -1 for none, and the tracks' names."""
    if column is None:
        return np.full(len(scans.rows), -1), ()
    tracks = scans.table.column(column, "track").take(scans.rows)
    codes, names = tracks.categories()
    subject = role_column(scans.table, "subject", [tracks.name])
    if subject is None:
        return codes, names
    # Two subjects may each have a walk of one name.
    subject = subject.take(scans.rows)
    tracked = np.flatnonzero(codes >= 0)
    _, firsts, parts = np.unique(
        combined([codes, cell_codes(subject)[0]])[tracked], return_index=True, return_inverse=True
    )
    if len(firsts) == len(np.unique(codes[tracked])):
        return codes, names
    codes = np.full(len(codes), -1)
    codes[tracked] = parts
    return codes, tuple(f"{tracks.cell(row)} ({subject.cell(row)})" for row in tracked[firsts].tolist())


def in_order(scans: Scans, codes: Integers) -> Integers:
    """Track by track, and in time if every tracked scan has one. Other scans keep the table's order."""
    timed = scans.times is not None and np.isfinite(scans.times[codes >= 0]).all()
    times = np.where(codes >= 0, scans.times, 0) if timed and scans.times is not None else np.zeros(len(codes))
    return np.lexsort((times, codes))


def tracks_of(scans: Scans, codes: Integers, located: Flags) -> tuple[list[Track], bool]:
    """The tracks of the scans that have a position, and whether their times were used."""
    order = in_order(scans, codes)
    order = order[codes[order] >= 0]
    timed = scans.times is not None and bool(np.isfinite(scans.times[order]).all())
    times = scans.times[order] if timed and scans.times is not None else np.arange(len(order), dtype=float)
    order, times = order[located[order]], times[located[order]]
    pauses, goes_on = np.diff(times, prepend=0), np.diff(codes[order].astype(int), prepend=-1) == 0
    if not goes_on.any():
        raise InputError(
            "No two located scans share a track. Choose the column that names each walk or drive.", "track"
        )
    moving = pauses[goes_on & (pauses > 0)]
    pauses = np.maximum(pauses / np.median(moving), 0.1) if len(moving) else np.ones(len(order))
    starts = np.flatnonzero(~goes_on)[1:]
    return [Track(*parts) for parts in zip(np.split(order, starts), np.split(pauses, starts), strict=True)], timed
