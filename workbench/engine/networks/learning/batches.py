"""Arranges a block of rows for the solver: their gaps in batches, less the rows whose gaps are too wide for it."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.arrays import Array, Flags, Floats, Integers
from workbench.engine.networks.exact.triangulation import eliminate
from workbench.engine.networks.learning.gap_plans import Plans, plan_shapes
from workbench.engine.networks.learning.gap_solver import solve_gaps
from workbench.engine.networks.learning.gaps import Families, Gaps, find_gaps
from workbench.engine.networks.structure import Structure
from workbench.engine.parallel import spans_by_cost
from workbench.engine.progress import Progress
from workbench.limits import memory_budget

_MOST_NODES_TO_ORDER = 500
"""Ordering more takes seconds. Unless some are hidden, the gaps are small parts that find better orders themselves."""
_READS_IN_A_BATCH = 1_000_000
_READS_OF_OVERHEAD = 30
_MOST_BYTES_FOR_A_GAP = 200_000_000
"""The solver holds whole cliques, and the junction tree only the messages between them."""
_GAPS_IN_THE_BUDGET = 8
"""Each core solves one at a time."""


@dataclass(frozen=True, eq=False)
class Batch:
    """Gaps that are solved in one call, sorted by shape."""

    plans: Plans
    shapes: Integers
    bases: Integers
    weights: Floats
    cells: int
    reads: int

    def solve(self, tables: Floats, log_tables: Floats, nodes: int) -> tuple[Floats, Floats]:
        """Expected counts, and each gap's log-likelihood."""
        values, masses = np.empty((2, len(tables) + 2 * self.cells))
        values[: len(tables)] = tables
        masses[: len(tables)] = 0.0
        log_likelihoods = np.empty(len(self.weights))
        gaps = (self.plans.code, self.plans.starts, self.shapes, self.bases, self.weights)
        solve_gaps(*gaps, log_likelihoods, len(tables), log_tables, values, masses, *self.workspace(nodes))
        return masses[: len(tables)].copy(), log_likelihoods

    def workspace(self, nodes: int) -> tuple[Array, Array, Array]:
        """The solver's maps, steps and places."""
        maps = np.empty(self.reads + 2 * nodes, dtype=np.uint32)
        return maps, np.empty((nodes, 5), dtype=np.uint64), np.empty(2 * nodes, dtype=np.uint64)

    def repeated(self, weights: Floats, table_length: int) -> "Batch":
        """Once for each row of `weights`, and as many sets of tables laid end to end."""
        shifts = table_length * np.arange(len(weights), dtype=np.uint32)
        bases = (self.bases + shifts[:, None]).ravel()
        return replace(self, shapes=np.tile(self.shapes, len(weights)), bases=bases, weights=weights.ravel())


@dataclass(frozen=True, eq=False)
class Arrangement:
    """The `wide_rows` have no part in the `gaps`. `order` lists the gaps as they stand in the `batches`."""

    gaps: Gaps
    batches: list[Batch]
    order: Integers
    wide_rows: Flags


def elimination_ranks(structure: Structure, codes: Integers, progress: Progress) -> Integers:
    """Each node's turn in the order that the gaps of these cases start from."""
    if len(codes) > _MOST_NODES_TO_ORDER and codes.max(axis=1, initial=-1).min() >= 0:
        return np.argsort(structure.topological_order[::-1])
    always_observed = [node for node, column in enumerate(codes) if column.min(initial=0) >= 0]
    return np.argsort(eliminate(structure, progress, always_observed).order)


def arrange(
    families: Families,
    codes: Integers,
    weights: Floats,
    allowed: Flags,
    rank: Integers,
    progress: Progress,
    merged: bool = True,
) -> Arrangement:
    """Unless they are `merged`, equal gaps stand once for each of their uses, and `order` lists the uses."""
    gaps = find_gaps(families, codes, weights, allowed)
    progress.check()
    plans = plan_shapes(families, gaps, rank)
    most_bytes = min(_MOST_BYTES_FOR_A_GAP, memory_budget() / _GAPS_IN_THE_BUDGET)
    is_wide = 32 * plans.cells + 4 * plans.reads > most_bytes
    wide_rows = np.zeros(len(weights), dtype=np.bool_)
    if is_wide.any():
        shape_of_use = gaps.records[gaps.record_starts[gaps.gap_of_use]]
        wide_rows[gaps.row_of_use[is_wide[shape_of_use]]] = True
        gaps = find_gaps(families, codes, np.where(wide_rows, 0.0, weights), allowed)
        plans = plan_shapes(families, gaps, rank)
    listed = slice(None) if merged else gaps.gap_of_use
    starts = gaps.record_starts[listed]
    order = np.argsort(gaps.records[starts], kind="stable")
    batches = _batches(gaps, plans, starts[order], gaps.weights[listed][order], len(allowed))
    return Arrangement(gaps, batches, order, wide_rows)


def _batches(gaps: Gaps, plans: Plans, starts: Integers, weights: Floats, table_length: int) -> list[Batch]:
    """Of similar cost, from the gaps whose records have these `starts`."""
    shapes = gaps.records[starts]
    widths = (np.diff(gaps.shape_starts) // 2)[shapes]
    bounds = np.concatenate([[0], np.cumsum(widths)])
    bases = gaps.records[np.repeat(starts + 1 - bounds[:-1], widths) + np.arange(bounds[-1])].astype(np.uint32)
    cells = plans.cells[shapes]
    reads = plans.reads[shapes]

    def batch(first: int, last: int) -> Batch:
        part = slice(first, last)
        own_bases = bases[bounds[first] : bounds[last]]
        return Batch(plans, shapes[part], own_bases, weights[part], int(cells[part].max()), int(reads[part].max()))

    # Each batch copies the tables and returns counts, so it has to be worth that.
    batch_cost = max(_READS_IN_A_BATCH, 20 * table_length)
    return [batch(*span) for span in spans_by_cost(reads + _READS_OF_OVERHEAD, batch_cost)]


def work_of(batches: list[Batch]) -> float:
    """About how many table entries one pass over them reads."""
    return sum(
        float(batch.plans.reads[batch.shapes].sum()) + _READS_OF_OVERHEAD * len(batch.shapes) for batch in batches
    )
