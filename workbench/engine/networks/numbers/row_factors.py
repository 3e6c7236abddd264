"""The discrete gaps of many rows, when each row also has factors of its own over some of its missing variables.

Each scope gets a *probe*: an observed child of those variables that has one state. Every use of a gap then reads its
own row's values in place of the probe's table, and the probe's expected counts are that row's posterior.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from workbench.arrays import Flags, Floats, Integers
from workbench.engine.gaussian.blocks import starts_of
from workbench.engine.networks.learning.batches import Batch, arrange
from workbench.engine.networks.learning.gaps import Families
from workbench.engine.networks.structure import Structure
from workbench.engine.progress import Progress

Scope = tuple[int, ...]
_LEAST_FACTOR = -160.0
"""In logarithms, below a factor's largest value. The solver can multiply a few such without reaching 0."""


class RowFactors:
    """`scopes` flags the rows that have a factor over each, all of whose variables must be missing there.

    The factors' cells lie end to end, by scope and then by row, each in C order. Rows without a factor take no part.
    The `wide_rows` could not be arranged, and their posteriors are 0.
    """

    def __init__(
        self,
        structure: Structure,
        rank: Integers,
        codes: Integers,
        weights: Floats,
        scopes: Mapping[Scope, Flags],
        progress: Progress,
    ) -> None:
        probed = Structure(structure.sizes + (1,) * len(scopes), structure.parents + tuple(scopes))
        self._length = int(structure.offsets[-1])
        self._nodes = len(probed.sizes)
        is_used = np.array(list(scopes.values()))
        self.rows = np.asarray(is_used.any(axis=0))
        self._lengths = np.repeat(np.diff(probed.offsets)[len(codes) :], is_used.sum(axis=1))
        self._starts = starts_of(self._lengths)
        firsts = np.zeros(is_used.shape, dtype=np.int32)
        firsts[is_used] = self._starts[:-1]
        self._scope_starts = dict(zip(scopes, starts_of(is_used.sum(axis=1)).tolist(), strict=False))
        self._scopes = scopes
        arranged = arrange(
            Families.of(probed),
            np.vstack([codes, is_used.astype(codes.dtype) - 1]),
            weights * self.rows,
            np.ones(probed.offsets[-1], dtype=np.bool_),
            np.concatenate([rank, np.arange(len(codes), self._nodes)]),
            progress,
            merged=False,
        )
        gaps = arranged.gaps
        self.wide_rows = arranged.wide_rows
        self.observed_counts = gaps.observed_counts[: self._length].copy()
        self._row_of_factor = np.nonzero(is_used)[1].astype(np.int32)
        self._batches: list[tuple[Batch, Integers]] = []
        widths = np.diff(gaps.shape_starts) // 2
        done = 0
        for batch in arranged.batches:
            rows = gaps.row_of_use[arranged.order[done : done + len(batch.shapes)]]
            done += len(rows)
            is_probe = batch.bases >= self._length
            probes = np.searchsorted(probed.offsets, batch.bases[is_probe]) - len(codes)
            bases = batch.bases.copy()
            bases[is_probe] = self._length + firsts[probes, np.repeat(rows, widths[batch.shapes])[is_probe]]
            self._batches.append((replace(batch, bases=bases, weights=weights[rows]), rows))

    @property
    def cells(self) -> int:
        return int(self._starts[-1])

    def firsts(self, scope: Scope) -> Integers:
        """For each row that has this factor, in order, its first cell."""
        start = self._scope_starts[scope]
        return self._starts[start : start + np.count_nonzero(self._scopes[scope])]

    def scaled(self, logarithms: Floats) -> tuple[Floats, Floats]:
        """The factors, each over its largest value, and for each row the logarithm of what they were divided by."""
        tops = np.maximum.reduceat(logarithms, self._starts[:-1])
        factors = np.exp(np.maximum(logarithms - np.repeat(tops, self._lengths), _LEAST_FACTOR))
        return factors, np.bincount(self._row_of_factor, tops, len(self.rows)).astype(float)

    def solve(self, tables: Floats, factors: Floats) -> tuple[Floats, Floats, Floats]:
        """The tables' expected counts in the gaps, each row's gaps' log-likelihood, and each cell's expected count."""
        values = np.concatenate([tables, factors])
        with np.errstate(divide="ignore"):
            logarithms = np.log(values)
        masses = np.zeros(len(values))
        log_likelihoods = np.zeros(len(self.rows))
        for batch, rows in self._batches:
            own_masses, of_gaps = batch.solve(values, logarithms, self._nodes)
            masses += own_masses
            log_likelihoods += np.bincount(rows, of_gaps, len(self.rows))
        return masses[: self._length], log_likelihoods, masses[self._length :]
