"""Beliefs about the missing cells of many rows at once, by the E-step's own machinery.

Each wanted node gets a *probe*: an observed child with one state, whose table is all ones. It changes no probability,
and its expected counts are the node's posterior. Giving every gap private copies of its probes keeps those apart.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.engine.networks.learning.batches import Arrangement, arrange, elimination_ranks
from workbench.engine.networks.learning.gaps import Families
from workbench.engine.networks.learning.wide_rows import beliefs_of_row
from workbench.engine.networks.structure import Structure
from workbench.engine.parallel import cores, parallel_map, spans
from workbench.engine.progress import Progress
from workbench.limits import check_memory

_CELLS_IN_A_BLOCK = 1_000_000


@dataclass(frozen=True, eq=False)
class RowBeliefs:
    """`log_likelihoods` is ln P(observed cells) for each row.

    For each wanted node, `posteriors` has one line for each row in which it is missing; NaN if the row is impossible.
    """

    log_likelihoods: Floats
    posteriors: Sequence[Floats]


def row_beliefs(
    structure: Structure, tables: Floats, codes: Integers, wanted: Sequence[int], progress: Progress
) -> RowBeliefs:
    """`codes` has shape (nodes, rows), with -1 for missing."""
    cells = sum(int(np.count_nonzero(codes[node] < 0)) * structure.sizes[node] for node in wanted)
    check_memory(16 * cells, "Beliefs about this many missing cells", "Use fewer rows or nodes.")
    solver = _Solver(structure, tables, codes, wanted, progress)
    blocks = spans(codes.shape[1], _CELLS_IN_A_BLOCK // (len(codes) + len(wanted))) or [(0, 0)]
    parts: list[RowBeliefs] = []
    for first, last in spans(len(blocks), 2 * cores()):
        progress.report(first / len(blocks))
        parts += parallel_map(lambda block: solver.solve(codes[:, slice(*block)]), blocks[first:last], progress)
    return RowBeliefs(
        np.concatenate([part.log_likelihoods for part in parts]),
        [np.concatenate(pieces) for pieces in zip(*(part.posteriors for part in parts), strict=True)],
    )


class _Solver:
    def __init__(
        self, structure: Structure, tables: Floats, codes: Integers, wanted: Sequence[int], progress: Progress
    ) -> None:
        self._structure, self._wanted, self._progress = structure, wanted, progress
        self._probed = Structure(
            structure.sizes + (1,) * len(wanted), structure.parents + tuple((node,) for node in wanted)
        )
        self._families, self._tables = Families.of(self._probed), tables
        with np.errstate(divide="ignore"):
            self._log_tables = np.log(tables)
        probe_ranks = np.arange(len(codes), len(self._probed.sizes))
        self._rank = np.append(elimination_ranks(structure, codes, progress), probe_ranks)
        self._sizes = np.array([structure.sizes[node] for node in wanted], dtype=np.int64)

    def solve(self, codes: Integers) -> RowBeliefs:
        rows, length = codes.shape[1], int(self._probed.offsets[-1])
        probed_codes = np.vstack([codes, np.zeros((len(self._wanted), rows), dtype=codes.dtype)])
        allowed = np.ones(length, dtype=np.bool_)
        arranged = arrange(self._families, probed_codes, np.ones(rows), allowed, self._rank, self._progress)
        gaps = arranged.gaps
        gap_log_likelihoods, gap_of_probe, probes, masses = self._solve_gaps(arranged)
        log_likelihoods = self._observed_families(codes)
        log_likelihoods += np.bincount(gaps.row_of_use, gap_log_likelihoods[gaps.gap_of_use], rows)

        # Every use of a gap takes all of that gap's probes, which lie side by side.
        counts = np.bincount(gap_of_probe, minlength=len(gaps.weights))
        firsts = np.zeros(len(counts), dtype=np.int64)
        firsts[gap_of_probe[::-1]] = np.arange(len(probes))[::-1]
        taken = counts[gaps.gap_of_use]
        used = np.repeat(firsts[gaps.gap_of_use] - (np.cumsum(taken) - taken), taken) + np.arange(taken.sum())
        starts = np.empty((len(self._wanted), rows), dtype=np.int64)
        sizes = self._sizes[probes]
        starts[probes[used], np.repeat(gaps.row_of_use, taken)] = (np.cumsum(sizes) - sizes)[used]

        # A wide row's beliefs follow those of the probes.
        offsets = np.array(self._structure.state_offsets)
        wide_beliefs = np.zeros((np.count_nonzero(arranged.wide_rows), offsets[-1]))
        for place, row in enumerate(np.flatnonzero(arranged.wide_rows)):
            found = beliefs_of_row(self._structure, self._tables, codes[:, row], self._progress)
            log_likelihoods[row] = found.log_probability
            wide_beliefs[place, : len(found.flat)] = found.flat
            starts[:, row] = len(masses) + place * offsets[-1] + offsets[list(self._wanted)]
        masses = np.append(masses, wide_beliefs)

        posteriors = []
        for node, size, places in zip(self._wanted, self._sizes, starts, strict=True):
            missing = np.flatnonzero(codes[node] < 0)
            beliefs = masses[places[missing, None] + np.arange(size)] if size > 1 else np.ones((len(missing), 1))
            beliefs[np.isinf(log_likelihoods[missing])] = np.nan
            posteriors.append(beliefs)
        return RowBeliefs(log_likelihoods, posteriors)

    def _solve_gaps(self, arranged: Arrangement) -> tuple[Floats, Integers, Integers, Floats]:
        """Each gap's log-likelihood; each probe's gap and place among the wanted nodes; and all their posteriors."""
        order = arranged.order
        widths, own = np.diff(arranged.gaps.shape_starts) // 2, len(self._tables)
        probe_at = np.repeat(np.arange(len(self._wanted)), self._sizes)
        log_likelihoods, done = np.empty(len(order)), 0
        nothing = np.zeros(0, dtype=np.int64)
        found: list[tuple[Integers, Integers, Floats]] = [(nothing, nothing, np.zeros(0))]
        for batch in arranged.batches:
            self._progress.check()
            members = order[done : done + len(batch.weights)]
            done += len(members)
            is_probe, bases = batch.bases >= own, batch.bases.copy()
            probes = probe_at[bases[is_probe] - own]
            sizes = self._sizes[probes]
            bases[is_probe] = own + np.cumsum(sizes) - sizes
            ones = np.ones(sizes.sum())
            masses, log_likelihoods[members] = replace(batch, bases=bases, weights=np.ones(len(members))).solve(
                np.concatenate([self._tables, ones]), np.concatenate([self._log_tables, 0 * ones]), len(self._rank)
            )
            found.append((np.repeat(members, widths[batch.shapes])[is_probe], probes, masses[own:]))
        gap_of_probe, probes, masses = map(np.concatenate, zip(*found, strict=True))
        return log_likelihoods, gap_of_probe, probes, masses

    def _observed_families(self, codes: Integers) -> Floats:
        """The part of each row's log-likelihood that belongs to no gap."""
        structure, total = self._structure, np.zeros(codes.shape[1])
        for node in range(len(codes)):
            entries, whole = np.full(len(total), structure.offsets[node]), np.ones(len(total), dtype=np.bool_)
            for member, stride in structure.strides(structure.family(node)).items():
                if structure.sizes[member] > 1:
                    entries += codes[member] * np.int64(stride)
                    whole &= codes[member] >= 0
            total += np.where(whole, self._log_tables.take(entries, mode="clip"), 0.0)
        return total
