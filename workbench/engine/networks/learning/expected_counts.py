"""The E-step for a network: set up once for a table of cases, then run under any probabilities."""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array, Flags, Floats, Integers
from workbench.engine.networks.exact.triangulation import eliminate
from workbench.engine.networks.learning.gap_plans import Plans, plan_shapes
from workbench.engine.networks.learning.gap_solver import solve_gaps
from workbench.engine.networks.learning.gaps import Families, Gaps, find_gaps
from workbench.engine.networks.structure import Structure
from workbench.engine.parallel import cores, parallel_map, spans, spans_by_cost
from workbench.engine.progress import Progress
from workbench.limits import check_memory

_CELLS_IN_A_BLOCK = 2_000_000
_READS_IN_A_BATCH = 1_000_000
_READS_OF_OVERHEAD = 30
_BATCHES_AT_ONCE = 64
_WAY_OUT = "Remove some arcs, or give columns to more of the nodes."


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
        values[: len(tables)], masses[: len(tables)] = tables, 0.0
        log_likelihoods = np.empty(len(self.weights))
        solve_gaps(
            self.plans.code, self.plans.starts, self.shapes, self.bases, self.weights, log_likelihoods,
            len(tables), log_tables, values, masses, np.empty(self.reads + 2 * nodes, dtype=np.uint32),
            np.empty((nodes, 5), dtype=np.uint64), np.empty(2 * nodes, dtype=np.uint64),
        )  # fmt: skip
        return masses[: len(tables)].copy(), log_likelihoods


class ExpectedCounts:
    """Cases arranged for repeated E-steps.

    `codes` has shape (nodes, rows), with -1 for missing. Rows that no tables within `allowed` (a flag for each entry)
    can explain take no part, and are marked in `impossible_rows`.
    """

    def __init__(self, structure: Structure, codes: Integers, weights: Floats, allowed: Flags, progress: Progress):
        self._nodes, self._allowed, self._progress = len(codes), allowed, progress
        self._families = Families.of(structure)
        always_observed = [node for node, column in enumerate(codes) if column.min(initial=0) >= 0]
        self._rank = np.argsort(eliminate(structure, progress, always_observed).order)
        self.observed_counts = np.zeros(len(allowed))
        self.impossible_rows = np.zeros(len(weights), dtype=np.bool_)
        self._batches: list[Batch] = []
        kept_bytes = 0
        blocks = spans(len(weights), max(1, _CELLS_IN_A_BLOCK // len(codes)))
        for first, last in spans(len(blocks), cores()):
            progress.report(first / len(blocks), "Arranging the cases")
            wave = [slice(*block) for block in blocks[first:last]]
            arranged = parallel_map(lambda rows: self._arrange(codes[:, rows], weights[rows]), wave, progress)
            for rows, (counts, batches, impossible) in zip(wave, arranged, strict=True):
                self.observed_counts += counts
                self.impossible_rows[rows] = impossible
                self._batches += batches
                kept_bytes += sum(batch.bases.nbytes + 12 * len(batch.weights) for batch in batches)
                kept_bytes += batches[0].plans.code.nbytes if batches else 0
            check_memory(kept_bytes * len(blocks) / last, "Fitting to this many incomplete rows", "Use fewer rows.")

    @property
    def has_gaps(self) -> bool:
        """False when counting is enough."""
        return bool(self._batches)

    def __call__(self, tables: Floats) -> tuple[Floats, float]:
        """The expected count of every table entry, and the log-likelihood of what was observed."""
        with np.errstate(divide="ignore"):
            log_tables = np.log(tables)

        def solve(batch: Batch) -> tuple[Floats, float]:
            counts, log_likelihoods = batch.solve(tables, log_tables, self._nodes)
            return counts, float((log_likelihoods * batch.weights).sum())

        counts = self.observed_counts.copy()
        seen = counts > 0
        log_likelihood = float((counts[seen] * log_tables[seen]).sum())
        for first, last in spans(len(self._batches), _BATCHES_AT_ONCE):
            for batch_counts, batch_log_likelihood in parallel_map(solve, self._batches[first:last], self._progress):
                counts += batch_counts
                log_likelihood += batch_log_likelihood
        return counts, log_likelihood

    def _arrange(self, codes: Integers, weights: Floats) -> tuple[Floats, list[Batch], Flags]:
        gaps = find_gaps(self._families, codes, weights, self._allowed)
        batches, order = batched(self._families, gaps, self._rank, len(self._allowed), self._progress)
        impossible = gaps.ruled_out
        if batches and not self._allowed.all():
            support, log_support = self._allowed.astype(float), np.where(self._allowed, 0.0, -np.inf)
            solved = parallel_map(
                lambda batch: batch.solve(support, log_support, self._nodes)[1], batches, self._progress
            )
            impossible_gaps = np.empty(len(order), dtype=np.bool_)
            impossible_gaps[order] = np.isinf(np.concatenate(solved))
            impossible[gaps.row_of_use[impossible_gaps[gaps.gap_of_use]]] = True
        if impossible.any():
            gaps = find_gaps(self._families, codes, np.where(impossible, 0.0, weights), self._allowed)
            batches, _ = batched(self._families, gaps, self._rank, len(self._allowed), self._progress)
        return gaps.observed_counts, batches, impossible


def batched(
    families: Families, gaps: Gaps, rank: Integers, table_length: int, progress: Progress
) -> tuple[list[Batch], Array]:
    """The gaps in batches of similar cost, and the order in which they stand there."""
    progress.check()
    plans = plan_shapes(families, gaps, rank)
    working_bytes = (32 * plans.cells + 4 * plans.reads).max(initial=0)
    check_memory(cores() * working_bytes, "Filling in the widest gap in these rows", _WAY_OUT)
    order = np.argsort(gaps.records[gaps.record_starts], kind="stable")
    starts, weights = gaps.record_starts[order], gaps.weights[order]
    shapes = gaps.records[starts]
    widths = (np.diff(gaps.shape_starts) // 2)[shapes]
    bounds = np.concatenate([[0], np.cumsum(widths)])
    bases = gaps.records[np.repeat(starts + 1 - bounds[:-1], widths) + np.arange(bounds[-1])].astype(np.uint32)
    cells, reads = plans.cells[shapes], plans.reads[shapes]
    # Each batch copies the tables and returns counts, so it has to be worth that.
    batch_cost = max(_READS_IN_A_BATCH, 20 * table_length)
    return [
        Batch(
            plans, shapes[first:last], bases[bounds[first] : bounds[last]], weights[first:last],
            int(cells[first:last].max()), int(reads[first:last].max()),
        )
        for first, last in spans_by_cost(reads + _READS_OF_OVERHEAD, batch_cost)
    ], order  # fmt: skip


def warm_up() -> None:
    codes = np.array([[-1], [0]], dtype=np.int16)
    allowed = np.ones(6, dtype=np.bool_)
    ExpectedCounts(Structure((2, 2), ((), (0,))), codes, np.ones(1), allowed, Progress())(np.full(6, 0.5))
