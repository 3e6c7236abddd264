"""The E-step for many refits at once, each with its own tables and its own weights for the rows."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from workbench.arrays import Flags, Floats, Integers
from workbench.engine.networks.learning.batches import Batch, arrange, elimination_ranks, work_of
from workbench.engine.networks.learning.counting import table_entries
from workbench.engine.networks.learning.expected_counts import blocks_of
from workbench.engine.networks.learning.gaps import Families
from workbench.engine.networks.learning.wide_rows import WORK_OF_A_ROW, counts_of_row
from workbench.engine.networks.structure import Structure
from workbench.engine.parallel import parallel_map
from workbench.engine.progress import Progress


@dataclass(frozen=True, eq=False)
class Weighted:
    """Each array has a row for each refit: the counts of whole families, and the weights of gaps and of wide rows."""

    whole_counts: Floats
    of_batches: list[Floats]
    of_wide_rows: Floats


class ReweightedCounts:
    """`codes` has shape (nodes, rows), with -1 for missing. Every row must be possible."""

    def __init__(self, structure: Structure, codes: Integers, progress: Progress) -> None:
        self._structure = structure
        self._batches: list[Batch] = []
        self._uses: list[tuple[slice, csr_array]] = []
        families = Families.of(structure)
        rank = elimination_ranks(structure, codes, progress)
        allowed = np.ones(structure.offsets[-1], dtype=np.bool_)
        self._is_wide = np.zeros(codes.shape[1], dtype=np.bool_)
        for rows in blocks_of(codes):
            count = rows.stop - rows.start
            arranged = arrange(families, codes[:, rows], np.ones(count), allowed, rank, progress)
            self._is_wide[rows] = arranged.wide_rows
            places = np.argsort(arranged.order)[arranged.gaps.gap_of_use]
            uses = csr_array((np.ones(len(places)), (places, arranged.gaps.row_of_use)), (len(arranged.order), count))
            first = 0
            for batch in arranged.batches:
                self._batches.append(batch)
                self._uses.append((rows, uses[first : first + len(batch.weights)]))
                first += len(batch.weights)
        self._wide_rows = codes[:, self._is_wide].T
        self._whole = _whole_families(structure, codes, ~self._is_wide, progress)
        self.has_gaps = bool(self._batches or len(self._wide_rows))
        self.work = work_of(self._batches) + WORK_OF_A_ROW * len(self._wide_rows)

    def weighted(self, weights: Floats) -> Weighted:
        """`weights` has shape (refits, rows)."""
        by_row = np.ascontiguousarray(weights.T)
        of_batches = [(uses @ by_row[rows]).T for rows, uses in self._uses]
        return Weighted((self._whole @ by_row).T, of_batches, weights[:, self._is_wide])

    def __call__(
        self, tables: Floats, weighted: Weighted, refits: Integers, progress: Progress
    ) -> tuple[Floats, Floats]:
        """Expected counts and log-likelihoods, for these `refits` of `weighted`. No table may rule a row out."""
        with np.errstate(divide="ignore"):
            log_tables = np.log(tables)
        counts = weighted.whole_counts[refits]
        log_likelihoods = (counts * np.where(counts > 0, log_tables, 0.0)).sum(axis=1)

        def solve(place: int) -> tuple[Floats, Floats]:
            weights = weighted.of_batches[place][refits]
            batch = self._batches[place].repeated(weights, tables.shape[1])
            masses, of_gaps = batch.solve(tables.ravel(), log_tables.ravel(), len(self._structure.sizes))
            return masses.reshape(tables.shape), (of_gaps.reshape(weights.shape) * weights).sum(axis=1)

        for masses, of_batch in parallel_map(solve, range(len(self._batches)), progress):
            counts += masses
            log_likelihoods += of_batch
        for place, refit in enumerate(refits if len(self._wide_rows) else ()):
            for row, weight in zip(self._wide_rows, weighted.of_wide_rows[refit], strict=True):
                row_counts, log_likelihood = counts_of_row(self._structure, tables[place], row, progress)
                counts[place] += weight * row_counts
                log_likelihoods[place] += weight * log_likelihood
        return counts, log_likelihoods


def _whole_families(structure: Structure, codes: Integers, is_used: Flags, progress: Progress) -> csr_array:
    """Of shape (table entries, rows): 1 where a row shows that entry's family whole."""
    entries = []
    rows = []
    for node in range(len(codes)):
        progress.check()
        members = [member for member in structure.family(node) if structure.sizes[member] > 1]
        whole = np.flatnonzero(is_used & (codes[members] >= 0).all(axis=0) & (structure.sizes[node] > 1))
        family_codes = np.maximum(codes, 0) if len(members) <= len(structure.parents[node]) else codes
        entries.append(np.int32(structure.offsets[node]) + table_entries(structure, node, family_codes, whole))
        rows.append(whole.astype(np.int32))
    places = (np.concatenate(entries), np.concatenate(rows))
    return csr_array((np.ones(len(places[0])), places), (structure.offsets[-1], codes.shape[1]))
