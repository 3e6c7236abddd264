"""Rows arranged so that those with the same gaps share one factorisation under each component."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from workbench.arrays import Array, Floats, Integers
from workbench.engine.gaussian.cells import KNOWN, LIMITED, Cells

_COST_OF_A_BLOCK = 250_000
"""In numbers written. So many stay in the processor's cache, and outweigh the cost of a call."""


class Segments(NamedTuple):
    """Each pairs a component with the rows from `first_rows` up to `stop_rows`. No two may overlap in part."""

    components: Integers
    first_rows: Integers
    stop_rows: Integers

    @classmethod
    def every(cls, components: int, rows: int) -> "Segments":
        """Every row under every component, so that the slots have the shape (components, rows)."""
        return cls(np.arange(components), np.zeros(components, dtype=np.int64), np.full(components, rows))


class Layout(NamedTuple):
    """What the kernels walk. A *run* is rows with the same gaps, and a *slot* is one row under one component.

    Run r is the rows from `run_starts[r]`, and lacks the columns `gaps[gap_starts[r]:gap_starts[r + 1]]`, the limited
    ones first. Segment s has the runs from `first_runs[s]` up to `stop_runs[s]`, and the slots from `slot_starts[s]`.
    Its runs' covariances follow each other from `covariance_starts[s]`.
    """

    run_starts: Integers
    gap_starts: Integers
    gaps: Array
    components: Integers
    first_runs: Integers
    stop_runs: Integers
    slot_starts: Integers
    covariance_starts: Integers


class SlotGaps(NamedTuple):
    """The gaps of some slots, padded to one width. Shapes are (slots, width) and (slots, width, width).

    `entries` are the places of their covariances. Padding has the column -1 and the entry -1.
    """

    slots: Integers
    columns: Integers
    entries: Integers


@dataclass(frozen=True, eq=False)
class Block:
    """`values` has shape (columns, rows). `limit_counts` is for each row."""

    cells: Cells
    values: Floats
    layout: Layout
    limit_counts: Integers

    @classmethod
    def of(cls, cells: Cells, segments: Segments) -> "Block":
        """Rows stay in their order, which should put like patterns together. A row with limits is a run by itself."""
        patterns = cells.patterns()
        limit_counts = (patterns == LIMITED).sum(axis=0, dtype=np.int16)
        begins_run = np.ones(cells.rows + 1, dtype=np.bool_)
        begins_run[1:-1] = (patterns[:, 1:] != patterns[:, :-1]).any(axis=0) | (limit_counts[1:] > 0)
        begins_run[segments.first_rows] = True
        begins_run[segments.stop_rows] = True
        run_starts = np.flatnonzero(begins_run)
        run_patterns = patterns[:, run_starts[:-1]].T
        runs, gaps = np.nonzero(run_patterns != KNOWN)
        if limit_counts.any():
            gaps = gaps[np.lexsort([run_patterns[runs, gaps] != LIMITED, runs])]
        widths = np.bincount(runs, minlength=len(run_patterns))
        first_runs = np.searchsorted(run_starts, segments.first_rows)
        stop_runs = np.searchsorted(run_starts, segments.stop_rows)
        squares = starts_of(widths**2)
        layout = Layout(
            run_starts,
            starts_of(widths),
            gaps.astype(np.uint16),
            segments.components.astype(np.int64),
            first_runs,
            stop_runs,
            starts_of(segments.stop_rows - segments.first_rows),
            starts_of(squares[stop_runs] - squares[first_runs]),
        )
        values = np.array(cells.columns, dtype=np.float64)
        return cls(Cells(list(values), cells.limits), values, layout, limit_counts)

    @property
    def slots(self) -> int:
        return int(self.layout.slot_starts[-1])

    def slot_segments(self) -> Integers:
        lengths = np.diff(self.layout.slot_starts)
        return np.repeat(np.arange(len(lengths)), lengths)

    def slot_rows(self) -> Integers:
        layout = self.layout
        return ranges(layout.run_starts[layout.first_runs], np.diff(layout.slot_starts))

    def gaps_of(self, slots: Integers) -> SlotGaps:
        layout = self.layout
        segments = self.slot_segments()[slots]
        runs = np.searchsorted(layout.run_starts, self.slot_rows()[slots], side="right") - 1
        run_widths = np.diff(layout.gap_starts)
        squares = starts_of(run_widths**2)
        starts = layout.covariance_starts[segments] + squares[runs] - squares[layout.first_runs[segments]]
        widths = run_widths[runs, None]
        places = np.arange(widths.max(initial=0))
        is_gap = places < widths
        columns = layout.gaps.take(layout.gap_starts[runs, None] + places, mode="clip").astype(np.int32)
        entries = (starts[:, None] + places * widths)[:, :, None] + places
        are_gaps = is_gap[:, :, None] & is_gap[:, None, :]
        return SlotGaps(slots, np.where(is_gap, columns, -1), np.where(are_gaps, entries, -1))

    @cached_property
    def limited(self) -> "LimitedSlots | None":
        if not self.limit_counts.any():
            return None
        rows = self.slot_rows()
        gaps = self.gaps_of(np.flatnonzero(self.limit_counts[rows]))
        rows = rows[gaps.slots]
        most = int(self.limit_counts.max())
        columns = np.where(np.arange(most) < self.limit_counts[rows, None], gaps.columns[:, :most], -1)
        lower = np.full(columns.shape, -np.inf)
        upper = np.full(columns.shape, np.inf)
        for column, (lows, highs) in self.cells.limits.items():
            slots, places = np.nonzero(columns == column)
            lower[slots, places] = lows[rows[slots]]
            upper[slots, places] = highs[rows[slots]]
        components = self.layout.components[self.slot_segments()[gaps.slots]]
        entries = gaps.entries[:, :, :most].astype(np.int32)
        return LimitedSlots(gaps.slots, components, gaps.columns, entries, lower, upper)


class LimitedSlots(NamedTuple):
    """As `SlotGaps`, with the `entries` of the first few gaps only. Those have the limits `lower` and `upper`."""

    slots: Integers
    components: Integers
    columns: Integers
    entries: Integers
    lower: Floats
    upper: Floats


def row_costs(patterns: Array) -> Floats:
    """About how many numbers each row takes under one component."""
    return len(patterns) + np.square((patterns != KNOWN).sum(axis=0, dtype=np.float64))


def block_spans(costs: Floats) -> list[tuple[int, int]]:
    """Ranges of rows of equal cost. There is one, or an even number, so that two cores end together."""
    totals = np.cumsum(costs)
    if not len(totals):
        return []
    pairs = round(totals[-1] / _COST_OF_A_BLOCK / 2 + 0.25)
    cuts = np.searchsorted(totals, np.linspace(0, totals[-1], max(1, 2 * pairs) + 1)[1:-1])
    return list(pairwise(sorted({0, *cuts.tolist(), len(totals)})))


def starts_of(lengths: Integers) -> Integers:
    """Where each of these lengths begins when they are laid end to end, then their total."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def ranges(firsts: Integers, lengths: Integers) -> Integers:
    """These ranges of whole numbers, end to end."""
    starts = starts_of(lengths)
    return np.repeat(firsts - starts[:-1], lengths) + np.arange(starts[-1])
