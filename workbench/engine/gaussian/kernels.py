"""The E-step's inner loops. What every row needs runs along the rows, where it vectorises.

Only the block of the precision matrix that belongs to a run's gaps is inverted. Indices are unsigned, which spares the
checks for negative ones.
"""

import math

import numpy as np

from workbench.arrays import Array, Flags, Floats
from workbench.engine.gaussian.blocks import Layout
from workbench.engine.kernel import inlined, summing_kernel

_TILE = np.uint64(128)
"""Rows taken at once, so that all their columns stay in the first cache."""
_LOG_TWO_PI = math.log(2 * math.pi)
_ZERO = np.uint64(0)
_ONE = np.uint64(1)
_SAFE_PRODUCT = 1e100


@summing_kernel
def condition(
    values: Floats,
    layout: Layout,
    centres: Floats,
    roots: Floats,
    precisions: Floats,
    log_peaks: Floats,
    deviations: Floats,
    covariances: Floats,
    log_densities: Floats,
    scratch: Floats,
) -> None:
    """Writes each slot's expected x - centre, each run's covariance, each slot's density."""
    columns = np.uint64(len(values))
    for segment in range(len(layout.components)):
        component = np.uint64(layout.components[segment])
        first_run = np.uint64(layout.first_runs[segment])
        stop_run = np.uint64(layout.stop_runs[segment])
        first_row = np.uint64(layout.run_starts[first_run])
        rows = np.uint64(layout.run_starts[stop_run]) - first_row
        first_slot = np.uint64(layout.slot_starts[segment])
        has_gaps = layout.gap_starts[stop_run] > layout.gap_starts[first_run]
        for done in range(_ZERO, rows, _TILE):
            row = first_row + np.uint64(done)
            slot = first_slot + np.uint64(done)
            size = min(_TILE, rows - np.uint64(done))
            for column in range(columns):
                centre = centres[component, column]
                for at in range(size):
                    value = values[column, row + at]
                    deviations[column, slot + at] = value - centre if value == value else 0.0
            for at in range(size):
                log_densities[slot + at] = log_peaks[component]
            _whiten(roots, component, deviations, slot, size, scratch, log_densities)
            if has_gaps:
                _pull_on_gaps(roots, component, scratch, values, row, size, deviations, slot)

        start = np.uint64(layout.covariance_starts[segment])
        for run in range(first_run, stop_run):
            first_gap = np.uint64(layout.gap_starts[run])
            width = np.uint64(layout.gap_starts[run + _ONE]) - first_gap
            if width:
                log_volume = _invert(precisions, component, layout.gaps, first_gap, width, covariances, start)
                first = first_slot + np.uint64(layout.run_starts[run]) - first_row
                stop = first_slot + np.uint64(layout.run_starts[run + _ONE]) - first_row
                for each in range(first, stop):
                    slot = np.uint64(each)
                    gain = _fill(layout.gaps, first_gap, width, covariances, start, deviations, slot, scratch)
                    log_densities[slot] += log_volume + gain
                start += width * width


def scratch_for(columns: int, equations: int) -> Floats:
    return np.empty((equations + 1, max(int(_TILE), columns)))


@inlined
def _whiten(
    roots: Floats,
    component: np.uint64,
    deviations: Floats,
    slot: np.uint64,
    size: np.uint64,
    residuals: Floats,
    log_densities: Floats,
) -> None:
    """Leaves each equation's residuals, with every gap at its centre, and takes half their squares off the density."""
    for equation in range(np.uint64(roots.shape[1])):
        for at in range(size):
            residuals[equation, at] = 0.0
        for column in range(np.uint64(roots.shape[2])):
            root = roots[component, equation, column]
            if root != 0.0:
                for at in range(size):
                    residuals[equation, at] += root * deviations[column, slot + at]
        for at in range(size):
            log_densities[slot + at] -= 0.5 * residuals[equation, at] * residuals[equation, at]


@inlined
def _pull_on_gaps(
    roots: Floats,
    component: np.uint64,
    residuals: Floats,
    values: Floats,
    row: np.uint64,
    size: np.uint64,
    deviations: Floats,
    slot: np.uint64,
) -> None:
    """Puts the gradient of the log density in each gap. The last line of `residuals` is spare."""
    spare = np.uint64(roots.shape[1])
    for column in range(np.uint64(roots.shape[2])):
        for at in range(size):
            residuals[spare, at] = 0.0
        for equation in range(spare):
            root = roots[component, equation, column]
            if root != 0.0:
                for at in range(size):
                    residuals[spare, at] -= root * residuals[equation, at]
        for at in range(size):
            value = values[column, row + at]
            deviations[column, slot + at] += 0.0 if value == value else residuals[spare, at]


@inlined
def _invert(
    precisions: Floats,
    component: np.uint64,
    gaps: Array,
    first_gap: np.uint64,
    width: np.uint64,
    out: Floats,
    start: np.uint64,
) -> float:
    """Writes the gaps' covariance, growing it by one gap at a time, and returns ln of the volume that they span."""
    log_determinant = 0.0
    determinant = 1.0
    for new in range(width):
        column = gaps[first_gap + new]
        line = start + new * width
        pivot = precisions[component, column, column]
        for other in range(new):
            out[line + other] = 0.0
        for old in range(new):
            link = precisions[component, column, gaps[first_gap + old]]
            if link != 0.0:
                for other in range(new):
                    out[line + other] += link * out[start + old * width + other]
        for old in range(new):
            pivot -= out[line + old] * precisions[component, column, gaps[first_gap + old]]
        variance = 1 / pivot
        for old in range(new):
            share = out[line + old] * variance
            if share != 0.0:
                for other in range(new):
                    out[start + old * width + other] += share * out[line + other]
            out[start + old * width + new] = -share
        for old in range(new):
            out[line + old] *= -variance
        out[line + new] = variance
        determinant *= pivot
        if not 1 / _SAFE_PRODUCT < determinant < _SAFE_PRODUCT:
            log_determinant += np.log(determinant)
            determinant = 1.0
    return 0.5 * (width * _LOG_TWO_PI - log_determinant - np.log(determinant))


@inlined
def _fill(
    gaps: Array,
    first_gap: np.uint64,
    width: np.uint64,
    covariances: Floats,
    start: np.uint64,
    deviations: Floats,
    slot: np.uint64,
    scratch: Floats,
) -> float:
    """Turns the gradients in a slot's gaps into their means, and returns how far the log density rises there."""
    for gap in range(width):
        scratch[0, gap] = deviations[gaps[first_gap + gap], slot]
    gain = 0.0
    for gap in range(width):
        mean = 0.0
        for other in range(width):
            mean += covariances[start + gap * width + other] * scratch[0, other]
        deviations[gaps[first_gap + gap], slot] = mean
        gain += mean * scratch[0, gap]
    return 0.5 * gain


@summing_kernel
def accumulate(
    layout: Layout,
    deviations: Floats,
    covariances: Floats,
    weights: Floats,
    wanted: Flags,
    products: Floats,
    scratch: Floats,
) -> None:
    """Adds the slots' weighted moments to `products`. Only the `wanted` pairs of columns mean anything afterwards."""
    columns = np.uint64(len(deviations))
    for segment in range(len(layout.components)):
        component = np.uint64(layout.components[segment])
        first_slot = np.uint64(layout.slot_starts[segment])
        stop_slot = np.uint64(layout.slot_starts[segment + 1])
        for first in range(first_slot, stop_slot, _TILE):
            slot = np.uint64(first)
            size = min(_TILE, stop_slot - slot)
            total = 0.0
            for at in range(size):
                total += weights[slot + at]
            products[component, 0, 0] += total
            for column in range(columns):
                total = 0.0
                for at in range(size):
                    scratch[0, at] = weights[slot + at] * deviations[column, slot + at]
                    total += scratch[0, at]
                products[component, column + _ONE, 0] += total
                for other in range(column + _ONE):
                    if wanted[column, other]:
                        total = 0.0
                        for at in range(size):
                            total += scratch[0, at] * deviations[other, slot + at]
                        products[component, column + _ONE, other + _ONE] += total

        slot = first_slot
        start = np.uint64(layout.covariance_starts[segment])
        for run in range(np.uint64(layout.first_runs[segment]), np.uint64(layout.stop_runs[segment])):
            first_gap = np.uint64(layout.gap_starts[run])
            width = np.uint64(layout.gap_starts[run + _ONE]) - first_gap
            stop = slot + np.uint64(layout.run_starts[run + _ONE] - layout.run_starts[run])
            total = 0.0
            for each in range(slot, stop):
                total += weights[each]
            for gap in range(width):
                one = np.uint64(layout.gaps[first_gap + gap]) + _ONE
                for other in range(gap + _ONE):
                    two = np.uint64(layout.gaps[first_gap + other]) + _ONE
                    products[component, max(one, two), min(one, two)] += (
                        total * covariances[start + gap * width + other]
                    )
            slot = stop
            start += width * width

    for each in range(len(products)):
        for column in range(columns + _ONE):
            for other in range(column):
                products[each, other, column] = products[each, column, other]


@summing_kernel
def narrow(covariances: Floats, entries: Array, columns: Array, crossed: Floats, bent: Floats) -> None:
    """Takes `bent @ crossed.T` off the covariance of each limited slot."""
    for slot in range(len(entries)):
        for gap in range(columns.shape[1]):
            for other in range(columns.shape[1]):
                if columns[slot, gap] >= 0 and columns[slot, other] >= 0:
                    for limit in range(crossed.shape[2]):
                        covariances[entries[slot, gap, 0] + other] -= (
                            bent[slot, gap, limit] * crossed[slot, other, limit]
                        )
