"""Recognises the rows of a table in another version of it, so that a model still knows which rows shaped it."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from workbench.analyses.tables.identifiers import is_identifier
from workbench.analyses.tables.preparation.stacking import stacked
from workbench.arrays import Integers
from workbench.engine.progress import Progress
from workbench.engine.tables.overlap import is_beyond_chance
from workbench.models.matching import folded, pair_names
from workbench.models.tables import arrow
from workbench.models.tables.column import Column, recoded
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.roles.copies import copy_codes
from workbench.wording import counted, listed

_MOST_BLOCKS = 8
_SHARED_COLUMNS = 0.75
# A row that occurs once in one sample occurs exactly once in an independent one with a chance of at most 1/e.
_SHARED_ROWS, _FEWEST_SHARED_ROWS = 0.75, 20
_SPARE_IDS = 1 << 28


@dataclass(frozen=True, eq=False)
class Recognised:
    """`table` has the old ids where it has the old rows. `changed` are the ids of those whose cells differ."""

    table: Dataset
    same: int
    changed: Integers
    gone: int

    def summary(self) -> str:
        new = self.table.rows - self.same - len(self.changed)
        others = {"changed": len(self.changed), "new": new, "gone": self.gone}
        return listed([f"{counted(self.same, 'row')} as before", *(f"{n:,} {how}" for how, n in others.items() if n)])


def as_version_of(new: Dataset, old: Dataset, progress: Progress) -> Recognised:
    """A row is an old one if it is equal, differs in one block of columns, or is in its place and half the same.

    A doubtful row counts as an old one, since that can only withhold a guarantee and never give a false one.
    """
    pairs = pair_names(new.names, old.names)
    if len(new.names) == len(old.names):
        renamed = zip(new.names, old.names, strict=True)
        pairs |= {name: was for name, was in renamed if name not in pairs and was not in pairs.values()}
    return _recognised(new, old, *_fingerprints(new, old, pairs, progress), progress)


def as_copy_of_any(new: Dataset, others: Iterable[Dataset], progress: Progress) -> Recognised | None:
    """Only if it shares more rows with one of them than an independent sample could."""
    for old in sorted(others, key=lambda table: -table.rows):
        pairs = pair_names(new.names, old.names)
        if len(pairs) < max(2, _SHARED_COLUMNS * min(len(new.names), len(old.names))):
            continue
        own, theirs = _fingerprints(new, old, pairs, progress)
        # Rows put together from parts of different rows show how many agree by chance, as a counter and a flag do.
        scrambled = np.array([np.roll(block, at * new.rows // len(own)) for at, block in enumerate(own)])
        mine, yours, by_chance = (_singles(blocks.sum(axis=0)) for blocks in (own, theirs, scrambled))
        shared, anyway = (len(np.intersect1d(rows, yours, assume_unique=True)) for rows in (mine, by_chance))
        if shared >= max(_FEWEST_SHARED_ROWS, _SHARED_ROWS * min(len(mine), len(yours)), 1.25 * anyway):
            return _recognised(new, old, own, theirs, progress)
        if found := _partial_copy(new, old, pairs, progress):
            return found
    return None


def _partial_copy(new: Dataset, old: Dataset, pairs: Mapping[str, str], progress: Progress) -> Recognised | None:
    """Rows may have been numbered afresh, so identifiers do not count; nor do counts, whose rows are kinds of case."""
    cases = {name: was for name, was in pairs.items() if not is_identifier(old.column(was))}
    if len(cases) < 2 or old.roles.column_of("count") in cases.values():
        return None
    own, theirs = (blocks.sum(axis=0) for blocks in _fingerprints(new, old, cases, progress))
    if not np.isin(own, theirs).any():
        return None
    if is_beyond_chance(own, theirs) or _hold_copies(new, old, cases):
        return _recognised(new, old, own[None], theirs[None], progress)
    return None


def _hold_copies(new: Dataset, old: Dataset, pairs: Mapping[str, str]) -> bool:
    """A few copies are too few for a permutation test, but may be too exact to be chance."""
    columns = [(new.column(name), old.column(was)) for name, was in pairs.items()]
    codes = copy_codes([stacked(ours, theirs) for ours, theirs in columns if ours.kind == theirs.kind])
    return codes is not None and bool(np.isin(codes[: new.rows], codes[new.rows :]).any())


def group_ids(keys: Sequence[Column]) -> Integers:
    """Offsets from an origin that depend on each row's labels alone."""
    ids: Integers = np.zeros(len(keys[0]), np.uint64)
    for codes, labels in (key.categories() for key in keys):
        ids = mixed(ids + recoded(codes, [zlib.crc32(folded(label).encode()) for label in labels]).astype(np.uint64))
    return (ids >> 4).astype(np.int64)


def _recognised(new: Dataset, old: Dataset, own: Integers, theirs: Integers, progress: Progress) -> Recognised:
    partners, free = np.full(new.rows, -1), np.ones(old.rows, dtype=bool)
    own_sums, their_sums = own.sum(axis=0), theirs.sum(axis=0)

    def pair_equal(own_keys: Integers, their_keys: Integers) -> None:
        progress.check()
        here, there = np.flatnonzero(partners < 0), np.flatnonzero(free)
        found, at = _equal_keys(own_keys[here], their_keys[there])
        partners[here[found]], free[there[at]] = there[at], False

    pair_equal(own_sums, their_sums)
    same = partners >= 0
    for block in range(len(own)) if len(own) > 1 else ():
        pair_equal(own_sums - own[block], their_sums - theirs[block])
    here = np.flatnonzero(partners < 0)
    anchors = np.maximum.accumulate(np.where(partners >= 0, np.arange(new.rows), -1))[here]
    there = np.where(anchors >= 0, partners[anchors], -1) + here - anchors
    here, there = here[there < old.rows], there[there < old.rows]
    alike = free[there] & (2 * (own[:, here] == theirs[:, there]).sum(axis=0) >= max(1, len(own)))
    there, firsts = np.unique(there[alike], return_index=True)
    partners[here[alike][firsts]], free[there] = there, False

    known = partners >= 0
    ids = np.where(known, old.row_ids()[partners], new.row_ids())
    while (taken := ~known & np.isin(ids, ids[known])).any():
        ids[taken] += _SPARE_IDS
    positions = None if np.array_equal(ids - old.origin, np.arange(new.rows)) else ids - old.origin
    table = replace(new, origin=old.origin, positions=positions)
    return Recognised(table, int(same.sum()), ids[known & ~same], int(free.sum()))


def _equal_keys(own: Integers, theirs: Integers) -> tuple[Integers, Integers]:
    """The places that pair up: the nth of equal keys on one side with the nth on the other."""
    own_order, their_order = np.argsort(own, kind="stable"), np.argsort(theirs, kind="stable")
    own, theirs = own[own_order], theirs[their_order]
    places = np.searchsorted(theirs, own) + np.arange(len(own)) - np.searchsorted(own, own)
    found = places < np.searchsorted(theirs, own, "right")
    return own_order[found], their_order[places[found]]


def _singles(keys: Integers) -> Integers:
    distinct, counts = np.unique(keys, return_counts=True)
    return distinct[counts == 1]


def _fingerprints(
    new: Dataset, old: Dataset, pairs: Mapping[str, str], progress: Progress
) -> tuple[Integers, Integers]:
    """For each table a hash of each row's cells in each block of neighbouring columns: (blocks, rows)."""
    blocks = np.zeros((min(_MOST_BLOCKS, len(pairs)), new.rows + old.rows), np.uint64)
    if not pairs:
        return np.zeros((1, new.rows), np.uint64), np.ones((1, old.rows), np.uint64)
    for index, (name, was) in enumerate(pairs.items()):
        progress.report(index / len(pairs), "Recognising the rows")
        salt = mixed(np.array([index + 1], np.uint64))
        blocks[index * len(blocks) // len(pairs)] += mixed(_cell_keys(new.column(name), old.column(was)) + salt)
    return blocks[:, : new.rows], blocks[:, new.rows :]


def _cell_keys(first: Column, second: Column) -> Integers:
    """Equal for equal cells, through both columns."""
    if first.kind == second.kind == "number":
        # Single precision forgives the digits that a spreadsheet drops, but would merge long identifiers.
        values = np.nan_to_num(np.concatenate([first.stored, second.stored]), nan=-1e30) + 0.0
        with np.errstate(over="ignore"):
            return np.where(values == values.round(), values, values.astype(np.float32)).view(np.uint64)
    if first.kind == second.kind == "category":
        index: dict[str, int] = {}
        codes = [
            recoded(column.values, [index.setdefault(folded(state), len(index)) for state in column.states])
            for column in (first, second)
        ]
        return np.concatenate(codes).astype(np.uint64)
    cells = pa.chunked_array([*first.as_text().chunks, *second.as_text().chunks], pa.string())
    return arrow.to_numpy(cells.dictionary_encode().combine_chunks().indices, null=-1).astype(np.uint64)


def mixed(keys: Integers) -> Integers:
    """A hash of each unsigned 64-bit key."""
    for _ in range(2):
        keys = (keys ^ (keys >> 32)) * 0x9E3779B97F4A7C15
    return keys ^ (keys >> 32)
