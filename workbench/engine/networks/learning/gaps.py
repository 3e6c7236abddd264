"""Splits rows into what EM has to solve.

With a row's observed values fixed, its missing variables fall into independent *gaps*. A gap's *shape* says which
tables it touches and which of their variables are missing; its *bases* say where in those tables the observed values
point. Equal gaps are merged and their weights added. Fully observed families are counted here, once. A missing
variable with no observed descendant sums to one whatever the tables are, so it is left out.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from workbench.arrays import Array, Flags, Floats, Integers
from workbench.engine.kernel import inlined, kernel
from workbench.engine.networks.structure import Structure


class Families(NamedTuple):
    """Node i's family is `members[starts[i]:starts[i + 1]]`, less the variables that have only one state."""

    starts: Integers
    members: Integers
    strides: Integers
    offsets: Integers
    sizes: Integers
    children_first: Integers

    @classmethod
    def of(cls, structure: Structure) -> "Families":
        families = [
            [pair for pair in structure.strides(structure.family(node)).items() if structure.sizes[pair[0]] > 1]
            for node in range(len(structure.sizes))
        ]
        starts = np.cumsum([0, *map(len, families)])
        members, strides = np.array([pair for family in families for pair in family]).reshape(-1, 2).T
        parts = (starts, members, strides, structure.offsets, structure.sizes, structure.topological_order[::-1])
        return cls(*(np.array(part, dtype=np.int64) for part in parts))


@dataclass(frozen=True, eq=False)
class Gaps:
    """Shape s is the (node, mask of missing members) pairs in `shapes[shape_starts[s]:shape_starts[s + 1]]`.

    Gap g is its shape's number and then its bases, from `records[record_starts[g]]`. Gap `gap_of_use[u]` occurs in row
    `row_of_use[u]`. `ruled_out` marks the rows in which a fully observed family has a forbidden entry.
    """

    shapes: Integers
    shape_starts: Integers
    records: Integers
    record_starts: Integers
    weights: Floats
    row_of_use: Integers
    gap_of_use: Integers
    observed_counts: Floats
    ruled_out: Flags


def find_gaps(families: Families, codes: Integers, weights: Floats, allowed: Flags) -> Gaps:
    """`codes` has shape (nodes, rows), with -1 for missing. Rows of weight 0 are passed over."""
    missing = np.count_nonzero(codes < 0) + 1
    slots = 1 << int(2 * missing).bit_length()
    # The pools are sized for the worst case; pages that are never written cost nothing.
    shapes, records = np.empty((2, 2 * codes.size + 1), dtype=np.int32)
    shape_starts, record_starts, row_of_use, gap_of_use = np.zeros((4, missing + 1), dtype=np.int32)
    gap_weights, observed_counts = np.zeros(missing), np.zeros(len(allowed))
    ruled_out = np.zeros(len(weights), dtype=np.bool_)
    shape_count, gap_count, uses = _scan(
        families, np.ascontiguousarray(codes.T, dtype=np.int16), weights, allowed,
        shapes, shape_starts, np.zeros(slots, dtype=np.int32), records, record_starts, np.zeros(slots, dtype=np.int32),
        gap_weights, row_of_use, gap_of_use, observed_counts, ruled_out, np.zeros((6, len(codes)), dtype=np.int64),
    )  # fmt: skip
    return Gaps(
        shapes, shape_starts[: shape_count + 1], records, record_starts[:gap_count], gap_weights[:gap_count],
        row_of_use[:uses], gap_of_use[:uses], observed_counts, ruled_out,
    )  # fmt: skip


@inlined
def _intern(pool: Array, starts: Array, slots: Array, count: int, end: int) -> int:
    """The number of the sequence `pool[starts[count]:end]`, which is `count` if it has not been seen before."""
    begin = starts[count]
    digest = 0
    for index in range(begin, end):
        digest = (digest ^ (digest >> 29) ^ pool[index]) * 0x2545F4914F6CDD1D
    slot = (digest >> 32) & (len(slots) - 1)
    while slots[slot]:
        known = slots[slot] - 1
        if starts[known + 1] - starts[known] == end - begin:
            same = 0
            while begin + same < end and pool[starts[known] + same] == pool[begin + same]:
                same += 1
            if begin + same == end:
                return known
        slot = (slot + 1) & (len(slots) - 1)
    slots[slot] = count + 1
    starts[count + 1] = end
    return count


@inlined
def _root(links: Array, variable: int) -> int:
    while links[variable] != variable:
        links[variable] = links[links[variable]]
        variable = links[variable]
    return variable


@kernel
def _scan(
    families: Families, rows: Array, weights: Floats, allowed: Flags,
    shapes: Array, shape_starts: Array, shape_slots: Array, records: Array, record_starts: Array, record_slots: Array,
    gap_weights: Floats, row_of_use: Array, gap_of_use: Array, observed_counts: Floats, ruled_out: Flags,
    scratch: Array,
) -> tuple[int, int, int]:  # fmt: skip
    starts, members, strides, offsets, _, children_first = families
    needed, links, first_table, next_table = scratch[0], scratch[1], scratch[2], scratch[3]
    masks, bases = scratch[4], scratch[5]
    nodes = len(children_first)
    shape_count = gap_count = uses = 0
    for row in range(len(rows)):
        if weights[row] == 0:
            continue
        for node in range(nodes):
            needed[node] = rows[row, node] >= 0
            links[node] = node
            first_table[node] = -1
        for position in range(nodes):
            node = children_first[position]
            masks[node] = 0
            if not needed[node]:
                continue
            base, mask, anchor = offsets[node], 0, -1
            for index in range(starts[node], starts[node + 1]):
                member = members[index]
                if rows[row, member] >= 0:
                    base += rows[row, member] * strides[index]
                    continue
                needed[member] = 1
                mask |= 1 << (index - starts[node])
                root = _root(links, member)
                if anchor < 0:
                    anchor = root
                links[root] = anchor
            if mask:
                masks[node], bases[node], next_table[node] = mask, base, anchor
            else:
                observed_counts[base] += weights[row]
                if not allowed[base]:
                    ruled_out[row] = True
        for node in range(nodes):
            if masks[node]:
                root = _root(links, next_table[node])
                next_table[node] = first_table[root]
                first_table[root] = node
        for root in range(nodes):
            node = first_table[root]
            if node < 0:
                continue
            shape_end, record_end = shape_starts[shape_count] + 0, record_starts[gap_count] + 1
            while node >= 0:
                shapes[shape_end], shapes[shape_end + 1], records[record_end] = node, masks[node], bases[node]
                shape_end += 2
                record_end += 1
                node = next_table[node]
            shape = _intern(shapes, shape_starts, shape_slots, shape_count, shape_end)
            shape_count += shape == shape_count
            records[record_starts[gap_count]] = shape
            gap = _intern(records, record_starts, record_slots, gap_count, record_end)
            gap_count += gap == gap_count
            gap_weights[gap] += weights[row]
            row_of_use[uses], gap_of_use[uses] = row, gap
            uses += 1
    return shape_count, gap_count, uses
