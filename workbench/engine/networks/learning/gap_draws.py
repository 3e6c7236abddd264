"""Fills in missing cells by exact draws from their posterior, several times over."""

import numpy as np

from workbench.arrays import Array, Floats, Integers
from workbench.engine.kernel import kernel
from workbench.engine.networks.learning.batches import arrange, elimination_ranks
from workbench.engine.networks.learning.gap_solver import draw_gaps
from workbench.engine.networks.learning.gaps import Families
from workbench.engine.networks.structure import Structure
from workbench.engine.parallel import parallel_map, spans
from workbench.engine.progress import Progress

_SHUFFLES = 512
_DRAWS_IN_A_BLOCK = 1_000_000


def draw_missing(
    structure: Structure, tables: Floats, codes: Integers, copies: int, random: np.random.Generator, progress: Progress
) -> Integers:
    """Of shape (nodes, rows, copies). The copies of a row are spread evenly over each cell's distribution.

    `codes` has shape (nodes, rows), with -1 for missing, and the tables must allow every row. In a row whose gap is
    too wide for the solver, cells are drawn given their parents alone.
    """
    drawn = np.repeat(codes.astype(np.int16)[..., None], copies, axis=2)
    families = Families.of(structure)
    rank = elimination_ranks(structure, codes, progress)
    node_of_entry = structure.per_entry(np.arange(len(codes)))
    meanings = np.array([node_of_entry, structure.state_of_entry - np.array(structure.state_offsets)[node_of_entry]])
    shuffles = random.permuted(np.tile(np.arange(copies, dtype=np.int16), (_SHUFFLES, 1)), axis=1)
    with np.errstate(divide="ignore"):
        log_tables = np.log(tables)
    blocks = spans(codes.shape[1], _DRAWS_IN_A_BLOCK // (len(codes) * copies))

    def fill(block: tuple[tuple[int, int], np.random.Generator]) -> None:
        (first, last), own = block
        allowed = np.ones(len(tables), dtype=np.bool_)
        arranged = arrange(families, codes[:, first:last], np.ones(last - first), allowed, rank, progress, merged=False)
        rows = first + arranged.gaps.row_of_use[arranged.order].astype(np.int64)
        for batch in arranged.batches:
            gaps = (batch.plans.code, batch.plans.starts, batch.shapes, batch.bases, rows[: len(batch.shapes)])
            values = np.append(tables, np.empty(2 * batch.cells))
            seed = own.integers(2**63, dtype=np.uint64)
            draw_gaps(*gaps, log_tables, values, *batch.workspace(len(codes)), meanings, shuffles, seed, drawn)
            rows = rows[len(batch.shapes) :]
        _draw_from_parents(families, tables, first, own.random((2, len(codes), last - first)), shuffles, drawn)

    parallel_map(fill, list(zip(blocks, random.spawn(len(blocks)), strict=True)), progress)
    return drawn


@kernel
def _draw_from_parents(
    families: Families, tables: Floats, first: int, uniforms: Floats, shuffles: Array, drawn: Array
) -> None:
    """The cells that are still missing, in the rows from `first`. Those with no observed descendant are in no gap."""
    starts, members, strides, offsets, sizes, children_first = families
    copies = drawn.shape[2]
    for node in children_first[::-1]:
        for place in range(uniforms.shape[2]):
            row = first + place
            if drawn[node, row, 0] >= 0:
                continue
            shuffle = shuffles[int(uniforms[0, node, place] * len(shuffles))]
            for copy in range(copies):
                entry = offsets[node]
                for index in range(starts[node], starts[node + 1]):
                    if members[index] != node:
                        entry += strides[index] * drawn[members[index], row, copy]
                left = (shuffle[copy] + uniforms[1, node, place]) / copies - tables[entry]
                state = 0
                while left >= 0 and state + 1 < sizes[node]:
                    state += 1
                    left -= tables[entry + state]
                drawn[node, row, copy] = state
