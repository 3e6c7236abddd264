"""Turns the rows of a collation into variants, so that one slip of the pen counts once however long it is."""

import numpy as np

from workbench.arrays import Flags, Integers
from workbench.engine.parallel import spans
from workbench.engine.stemma import LOST, OMITTED

_CELLS_AT_ONCE = 200_000


def varies(rows: Integers) -> Flags:
    """Which of the rows (rows, witnesses) hold two different readings."""
    highest = rows.max(axis=1, keepdims=True)
    return ((rows != highest) & (rows != LOST)).any(axis=1)


def ranked(rows: Integers) -> Integers:
    """Each row's readings as 0, 1, 2… from the commonest down; ties go to the earlier witness."""
    ranks, witnesses = np.empty(rows.shape, np.int16), rows.shape[1]
    for first, stop in spans(len(rows), _CELLS_AT_ONCE // witnesses):
        order = np.argsort(rows[first:stop], axis=1, kind="stable")
        readings = np.take_along_axis(rows[first:stop], order, axis=1)
        starts = np.flatnonzero(np.diff(readings, axis=1, prepend=LOST - 1))
        row, counts, is_lost = starts // witnesses, np.diff(starts, append=order.size), readings.flat[starts] == LOST
        places = np.argsort(np.lexsort((order.flat[starts], -counts, is_lost, row))) - np.searchsorted(row, row)
        spread = np.repeat(np.where(is_lost, LOST, places), counts).reshape(order.shape)
        np.put_along_axis(ranks[first:stop], order, spread, axis=1)
    return ranks


def variants(rows: Integers) -> Integers:
    """Shape (witnesses, variants), ranked: changes of wording, additions, and omitted passages.

    A witness says nothing about the wording of what it omits. Neighbouring rows that divide the witnesses in the same
    way, as a transposition does, are one variant.
    """
    written, omitted = rows > OMITTED, rows == OMITTED
    is_usual = written.sum(axis=1) >= np.maximum(1, omitted.sum(axis=1))
    parts = [
        _once(np.where(written, rows, LOST)),
        _once(np.where(is_usual[:, None], LOST, np.sign(rows))),
        _omitted_passages(rows[is_usual]),
    ]
    return np.ascontiguousarray(np.concatenate(parts).T)


def _once(rows: Integers) -> Integers:
    places = np.flatnonzero(varies(rows))
    ranks = ranked(rows[places])
    is_new = np.ones(len(places), dtype=bool)
    is_new[1:] = (np.diff(places) > 1) | (ranks[1:] != ranks[:-1]).any(axis=1)
    return ranks[is_new]


def _omitted_passages(rows: Integers) -> Integers:
    """One variant for each stretch that someone omits. It is unknown in a witness with a larger gap around it."""
    sharing: dict[tuple[int, int], list[int]] = {}
    for witness, readings in enumerate(rows.T):
        ends = np.flatnonzero(np.diff(readings == OMITTED, prepend=False, append=False))
        for start, stop in ends.reshape(-1, 2).tolist():
            sharing.setdefault((start, stop), []).append(witness)
    passages = np.zeros((len(sharing), rows.shape[1]), np.int16)
    for passage, ((start, stop), witnesses) in zip(passages, sharing.items(), strict=True):
        passage[(rows[start:stop] <= OMITTED).all(axis=0)] = LOST
        passage[witnesses] = 1
    return ranked(passages[varies(passages)])
