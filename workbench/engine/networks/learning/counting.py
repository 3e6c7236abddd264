"""Counts of the cases in which a node and its parents were all observed."""

from collections.abc import Sequence

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.engine.networks.structure import Structure
from workbench.engine.progress import Progress

_EVERY_ROW = slice(None)


def table_entries(structure: Structure, node: int, codes: Integers, rows: Integers | slice = _EVERY_ROW) -> Integers:
    """Where in the node's table each row lies. It means nothing for a row in which one of the family is missing."""
    first, *others = structure.family(node)
    entries = codes[first][rows].astype(np.int32)
    for member in others:
        entries *= structure.sizes[member]
        entries += codes[member][rows]
    return entries


def whole_family_counts(structure: Structure, codes: Integers, weights: Floats | None = None) -> Floats:
    """Flat counts over the rows in which each family is complete."""
    counts = []
    has_gaps = codes.min(axis=1, initial=0) < 0
    for node, cells in enumerate(np.diff(structure.offsets)):
        entries = table_entries(structure, node, codes)
        gappy = [member for member in structure.family(node) if has_gaps[member]]
        whole = codes[gappy].min(axis=0) >= 0 if gappy else _EVERY_ROW
        counts.append(np.bincount(entries[whole], None if weights is None else weights[whole], cells))
    return np.concatenate(counts).astype(float)


def distinct_rows(codes: Integers, sizes: Sequence[int], progress: Progress) -> tuple[Integers, Integers]:
    """The first row of each kind, and each row's kind."""
    rows = codes.shape[1]
    keys = np.zeros(rows, dtype=np.int64)
    most_keys = 1
    for column, size in zip(codes, sizes, strict=True):
        progress.check()
        if most_keys * (size + 1) >= 2**62:
            keys = np.unique(keys, return_inverse=True)[1]
            most_keys = rows
        keys = keys * (size + 1) + column + 1
        most_keys *= size + 1
    _, firsts, kinds = np.unique(keys, return_index=True, return_inverse=True)
    return firsts, kinds
