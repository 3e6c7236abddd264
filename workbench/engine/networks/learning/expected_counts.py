"""The E-step for a network: set up once for a table of cases, then run under any probabilities."""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Flags, Floats, Integers
from workbench.engine.networks.learning.batches import Batch, arrange, elimination_ranks, work_of
from workbench.engine.networks.learning.counting import whole_family_counts
from workbench.engine.networks.learning.gaps import Families
from workbench.engine.networks.learning.wide_rows import WORK_OF_A_ROW, counts_of_row
from workbench.engine.networks.structure import Structure
from workbench.engine.parallel import cores, parallel_map, spans
from workbench.engine.progress import Progress
from workbench.limits import check_memory

_CELLS_IN_A_BLOCK = 2_000_000
_BATCHES_AT_ONCE = 64


@dataclass(frozen=True, eq=False)
class _Block:
    observed_counts: Floats
    batches: list[Batch]
    impossible_rows: Flags
    wide_rows: Flags


def blocks_of(codes: Integers) -> list[slice]:
    """The rows that are arranged together."""
    return [slice(*span) for span in spans(codes.shape[1], max(1, _CELLS_IN_A_BLOCK // len(codes)))]


class ExpectedCounts:
    """Cases arranged for repeated E-steps.

    `codes` has shape (nodes, rows), with -1 for missing. Rows that no tables within `allowed` (a flag for each entry)
    can explain take no part, and are marked in `impossible_rows`. `observed_counts` are those of whole families.
    """

    def __init__(self, structure: Structure, codes: Integers, weights: Floats, allowed: Flags, progress: Progress):
        self._structure = structure
        self._allowed = allowed
        self._progress = progress
        self._families = Families.of(structure)
        self._rank = elimination_ranks(structure, codes, progress)
        self._counted = np.zeros(len(allowed))
        self._batches: list[Batch] = []
        self.impossible_rows = np.zeros(len(weights), dtype=np.bool_)
        is_wide = np.zeros(len(weights), dtype=np.bool_)
        kept_bytes = 0
        blocks = blocks_of(codes)
        for first, last in spans(len(blocks), cores()):
            progress.report(first / len(blocks), "Arranging the cases")
            wave = blocks[first:last]
            arranged = parallel_map(lambda rows: self._arrange(codes[:, rows], weights[rows]), wave, progress)
            for rows, block in zip(wave, arranged, strict=True):
                self._counted += block.observed_counts
                self.impossible_rows[rows] = block.impossible_rows
                is_wide[rows] = block.wide_rows
                self._batches += block.batches
                kept_bytes += sum(batch.bases.nbytes + 12 * len(batch.weights) for batch in block.batches)
                kept_bytes += block.batches[0].plans.code.nbytes if block.batches else 0
            check_memory(kept_bytes * len(blocks) / last, "Fitting to this many incomplete rows", "Use fewer rows.")
        if not allowed.all():
            for row in np.flatnonzero(is_wide):
                log_support = counts_of_row(structure, allowed.astype(float), codes[:, row], progress)[1]
                self.impossible_rows[row] = np.isinf(log_support)
        is_wide &= ~self.impossible_rows
        self._wide_rows = list(zip(codes[:, is_wide].T, weights[is_wide], strict=True))
        self.observed_counts = self._counted
        if self._wide_rows:
            self.observed_counts = self._counted + whole_family_counts(structure, codes[:, is_wide], weights[is_wide])

    @property
    def has_gaps(self) -> bool:
        """False when counting is enough."""
        return bool(self._batches or self._wide_rows)

    @property
    def work(self) -> float:
        """Of one pass, in reads of a table entry."""
        return work_of(self._batches) + WORK_OF_A_ROW * len(self._wide_rows)

    def __call__(self, tables: Floats) -> tuple[Floats, float]:
        """The expected count of every table entry, and the log-likelihood of what was observed."""
        with np.errstate(divide="ignore"):
            log_tables = np.log(tables)

        def solve(batch: Batch) -> tuple[Floats, float]:
            counts, log_likelihoods = batch.solve(tables, log_tables, len(self._rank))
            return counts, float((log_likelihoods * batch.weights).sum())

        counts = self._counted.copy()
        seen = counts > 0
        log_likelihood = float((counts[seen] * log_tables[seen]).sum())
        for first, last in spans(len(self._batches), _BATCHES_AT_ONCE):
            for batch_counts, batch_log_likelihood in parallel_map(solve, self._batches[first:last], self._progress):
                counts += batch_counts
                log_likelihood += batch_log_likelihood
        for row, weight in self._wide_rows:
            row_counts, row_log_likelihood = counts_of_row(self._structure, tables, row, self._progress)
            counts += weight * row_counts
            log_likelihood += weight * row_log_likelihood
        return counts, log_likelihood

    def _arrange(self, codes: Integers, weights: Floats) -> _Block:
        arranged = arrange(self._families, codes, weights, self._allowed, self._rank, self._progress)
        gaps = arranged.gaps
        impossible = gaps.ruled_out
        if arranged.batches and not self._allowed.all():
            support = self._allowed.astype(float)
            log_support = np.where(self._allowed, 0.0, -np.inf)
            solved = parallel_map(
                lambda batch: batch.solve(support, log_support, len(codes))[1], arranged.batches, self._progress
            )
            impossible_gaps = np.empty(len(arranged.order), dtype=np.bool_)
            impossible_gaps[arranged.order] = np.isinf(np.concatenate(solved))
            impossible[gaps.row_of_use[impossible_gaps[gaps.gap_of_use]]] = True
        if impossible.any():
            possible = np.where(impossible, 0.0, weights)
            arranged = arrange(self._families, codes, possible, self._allowed, self._rank, self._progress)
        return _Block(arranged.gaps.observed_counts, arranged.batches, impossible, arranged.wide_rows)


def warm_up() -> None:
    codes = np.array([[-1], [0]], dtype=np.int16)
    allowed = np.ones(6, dtype=np.bool_)
    ExpectedCounts(Structure((2, 2), ((), (0,))), codes, np.ones(1), allowed, Progress())(np.full(6, 0.5))
