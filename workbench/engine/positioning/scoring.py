"""The loops that score each scan in its candidate cells."""

import numpy as np

from workbench.arrays import Array, Integers
from workbench.engine.kernel import kernel, summing_kernel

_MOST_LEVELS = 40
"""Only a scan's strongest readings have their levels compared. Their product of factors then cannot overflow."""
_DEGREES_OF_FREEDOM = 6.0
"""Of Student's t, under which a few wild readings cannot dominate."""
_EMPHASIS_DB = 12.0
"""Where the strongest readings are stressed, one this much weaker counts 1/e as much: it is three times as far."""
_OFFSET_DB = 6.0
"""How far a whole scan may lie above or below the map, through its device or the body that holds it."""
_STRONG_OFFSET_DB = 3.0
"""The same where few readings count, which could not tell a large offset from distance."""


@summing_kernel
def _add_student(gaps: Array, precisions: Array, offsets: Array, emphases: Array, prior: float, scores: Array) -> None:
    """Adds the log-likelihood of the gaps (readings, cells) less their cell's offset, whose precision is `prior`."""
    products = 1 + offsets.astype(np.float64) ** 2 * (prior / _DEGREES_OF_FREEDOM)
    for reading in range(len(gaps)):
        emphasis = np.float32(emphases[reading] / _DEGREES_OF_FREEDOM)
        for cell in range(len(scores)):
            gap = gaps[reading, cell] - offsets[cell]
            products[cell] *= np.float32(1) + gap * gap * precisions[reading, cell] * emphasis
    for cell in range(len(scores)):
        scores[cell] -= (_DEGREES_OF_FREEDOM + 1) / 2 * np.log(products[cell])


@summing_kernel
def _whiten(deviations: Array, transmitters: Integers, correlations: Array) -> None:
    """Replaces each row (readings, cells) by what the rows above it do not predict, by Cholesky's factor."""
    count = len(transmitters)
    factor = np.zeros((count, count), np.float32)
    for row in range(count):
        explained = 0.0
        for column in range(row):
            entry = correlations[transmitters[row], transmitters[column]]
            for earlier in range(column):
                entry -= factor[row, earlier] * factor[column, earlier]
            factor[row, column] = entry / factor[column, column]
            explained += factor[row, column] ** 2
        factor[row, row] = np.sqrt(1 - explained)
        own = deviations[row]
        for column in range(row):
            weight = factor[row, column]
            other = deviations[column]
            for cell in range(len(own)):
                own[cell] -= weight * other[cell]
        scale = np.float32(1) / factor[row, row]
        for cell in range(len(own)):
            own[cell] *= scale


@kernel
def score_levels(
    readings: Array,
    strongest: Integers,
    cells: Array,
    levels: Array,
    variances: Array,
    correlations: Array,
    scores: Array,
) -> None:
    """Adds to `scores` (scans, 4, cells) the log-likelihoods of the levels.

    They are: with correlations; less the scan's offset; stressing the strongest; and those less their offset.
    `strongest` lists each scan's transmitters from the strongest down, and those not heard last.
    """
    width = cells.shape[1]
    all_gaps = np.empty((_MOST_LEVELS, width), np.float32)
    all_precisions = np.empty_like(all_gaps)
    ones = np.ones_like(all_gaps)
    evenly = np.ones(_MOST_LEVELS, np.float32)
    no_offsets = np.zeros(width, np.float32)
    for scan in range(len(readings)):
        count = 0
        while count < min(_MOST_LEVELS, strongest.shape[1]) and not np.isnan(readings[scan, strongest[scan, count]]):
            count += 1
        gaps = all_gaps[:count]
        precisions = all_precisions[:count]
        emphases = np.empty(count, np.float32)
        pulls = np.zeros(width, np.float32)
        totals = np.zeros(width, np.float32)
        heights = np.ones(width)
        own_cells = cells[scan]
        for rank in range(count):
            transmitter = strongest[scan, rank]
            reading = readings[scan, transmitter]
            emphases[rank] = np.exp((reading - readings[scan, strongest[scan, 0]]) / _EMPHASIS_DB)
            level = levels[transmitter]
            variance = variances[transmitter]
            gap = gaps[rank]
            precision = precisions[rank]
            for cell in range(width):
                gap[cell] = reading - level[own_cells[cell]]
                precision[cell] = variance[own_cells[cell]]
            for cell in range(width):
                precision[cell] = np.float32(1) / precision[cell]
                pulls[cell] += gap[cell] * precision[cell]
                totals[cell] += precision[cell]
                heights[cell] *= precision[cell]
        offsets = np.empty(width, np.float32)
        strong_offsets = np.empty(width, np.float32)
        for cell in range(width):
            offsets[cell] = pulls[cell] / (totals[cell] + _OFFSET_DB**-2)
            strong_offsets[cell] = pulls[cell] / (totals[cell] + _STRONG_OFFSET_DB**-2)
            scores[scan, 0, cell] = scores[scan, 1, cell] = np.log(heights[cell]) / 2
        _add_student(gaps, precisions, offsets, evenly, _OFFSET_DB**-2, scores[scan, 1])
        _add_student(gaps, precisions, no_offsets, emphases, 0.0, scores[scan, 2])
        _add_student(gaps, precisions, strong_offsets, emphases, _STRONG_OFFSET_DB**-2, scores[scan, 3])
        for rank in range(count):
            for cell in range(width):
                gaps[rank, cell] *= np.sqrt(precisions[rank, cell])
        _whiten(gaps, strongest[scan, :count], correlations)
        _add_student(gaps, ones[:count], no_offsets, evenly, 0.0, scores[scan, 0])


@kernel
def sum_over_heard(readings: Array, cells: Array, table: Array, sums: Array) -> None:
    """Adds to `sums` (scans, cells) the `table` (transmitters, all cells) of each transmitter that was heard."""
    for scan in range(len(readings)):
        own_cells = cells[scan]
        total = sums[scan]
        for transmitter in range(len(table)):
            if not np.isnan(readings[scan, transmitter]):
                row = table[transmitter]
                for cell in range(len(total)):
                    total[cell] += row[own_cells[cell]]


@summing_kernel
def sum_around(points: Array, weights: Array, candidates: Array, sums: Array) -> None:
    """Adds a bump of width 1 about each of the `points` (scans, n, 3) to the `candidates` (3, scans, cells)."""
    for scan in range(len(points)):
        east = candidates[0, scan]
        north = candidates[1, scan]
        floors = candidates[2, scan]
        total = sums[scan]
        for neighbour in range(points.shape[1]):
            x, y, floor = points[scan, neighbour]
            weight = weights[scan, neighbour]
            for cell in range(len(total)):
                square = np.float32(1) + (east[cell] - x) ** 2 + (north[cell] - y) ** 2 + (floors[cell] - floor) ** 2
                total[cell] += weight / (square * square)
