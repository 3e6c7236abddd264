"""Forward-backward on many stretches of the data at once, one in each vector lane.

Arrays of shape (states, steps × lanes) hold step t of lane l at t × lanes + l. No probability in the model may be below
`LEAST_PROBABILITY`: the scaled sums then cannot underflow, and a density under e⁻²⁵⁶ of its step's best cannot matter.
"""

import math

import numpy as np

from workbench.arrays import Flags, Floats
from workbench.engine.kernel import inlined, summing_kernel

_LN2 = math.log(2)
_BLOCK = 512


@inlined
def _exp(x: float) -> float:
    """exp(x) for x ≤ 0 to 13 digits, as a power of two times a short series. Unlike the library's, it vectorises."""
    x = x if x > -256.0 else -256.0
    twos = np.floor(x * (1 / _LN2) + 0.5)
    r = x - twos * _LN2
    square = r * r
    even = 1 + square * (1 / 2 + square * (1 / 24 + square * (1 / 720 + square * (1 / 40320 + square * (1 / 3628800)))))
    odd = 1 / 6 + square * (1 / 120 + square * (1 / 5040 + square * (1 / 362880 + square * (1 / 39916800))))
    return (even + r + r * square * odd) * np.int64(np.int64(np.int32(twos) + 1023) << 52).view(np.float64)


@summing_kernel
def relative_densities(densities: Floats) -> float:
    """Turns log densities into multiples of their step's greatest, in place. Returns the sum of those logs."""
    peaks, total, last = np.empty(_BLOCK), 0.0, len(densities) - 1
    for first in range(0, densities.shape[1], _BLOCK):
        peaks[:] = -np.inf
        for state in range(0, len(densities), 2):
            block, other = densities[state, first : first + _BLOCK], densities[min(state + 1, last), first:]
            for step in range(len(block)):
                peaks[step] = max(max(peaks[step], block[step]), other[step])
        for state in range(len(densities)):
            block = densities[state, first : first + _BLOCK]
            for step in range(len(block)):
                block[step] = _exp(block[step] - peaks[step])
        for step in range(min(_BLOCK, densities.shape[1] - first)):
            total += peaks[step]
    return total


@summing_kernel
def _mix(matrix: Floats, source: Floats, target: Floats) -> None:
    """target = matrix @ source, in blocks of 2 × 4. BLAS is no quicker here, and its lock stalls other threads."""
    states, lanes = source.shape
    for row in range(states):
        for lane in range(lanes):
            target[row, lane] = 0.0
    rows, columns = states - states % 2, states - states % 4
    for row in range(0, rows, 2):
        for at in range(0, columns, 4):
            a, b, c, d = matrix[row, at], matrix[row, at + 1], matrix[row, at + 2], matrix[row, at + 3]
            e, f, g, h = matrix[row + 1, at], matrix[row + 1, at + 1], matrix[row + 1, at + 2], matrix[row + 1, at + 3]
            for lane in range(lanes):
                w, x, y, z = source[at, lane], source[at + 1, lane], source[at + 2, lane], source[at + 3, lane]
                target[row, lane] += a * w + b * x + c * y + d * z
                target[row + 1, lane] += e * w + f * x + g * y + h * z
    for row in range(states):
        for other in range(columns if row < rows else 0, states):
            weight = matrix[row, other]
            for lane in range(lanes):
                target[row, lane] += weight * source[other, lane]


@summing_kernel
def _add_products(left: Floats, right: Floats, sums: Floats) -> None:
    """sums += left @ right.T, in blocks of 2 × 4."""
    states, lanes = left.shape
    rows, columns = states - states % 2, states - states % 4
    for row in range(0, rows, 2):
        for at in range(0, columns, 4):
            a = b = c = d = e = f = g = h = 0.0
            for lane in range(lanes):
                upper, lower = left[row, lane], left[row + 1, lane]
                w, x, y, z = right[at, lane], right[at + 1, lane], right[at + 2, lane], right[at + 3, lane]
                a, b, c, d = a + upper * w, b + upper * x, c + upper * y, d + upper * z
                e, f, g, h = e + lower * w, f + lower * x, g + lower * y, h + lower * z
            for place, total in enumerate((a, b, c, d, e, f, g, h)):
                sums[row + place // 4, at + place % 4] += total
    for row in range(states):
        for other in range(columns if row < rows else 0, states):
            a = 0.0
            for lane in range(lanes):
                a += left[row, lane] * right[other, lane]
            sums[row, other] += a


@summing_kernel
def forward(
    densities: Floats, beliefs: Floats, opens: Flags, start: Floats, arrivals: Floats, predicted: Floats
) -> float:
    """Fills `beliefs` (steps, states, lanes) by filtering. `predicted` (states, lanes) is carried to the end."""
    states, lanes = predicted.shape
    totals, products = np.empty(lanes), np.ones(lanes)
    log_likelihood, steps = 0.0, len(opens) // lanes
    for step in range(steps):
        at, filtered = np.uint64(step * lanes), beliefs[step]
        totals[:] = 0.0
        for state in range(states):
            first = start[state]
            for lane in range(lanes):
                carried, place = predicted[state, lane], at + np.uint64(lane)
                joint = (first if opens[place] else carried) * densities[state, place]
                filtered[state, lane] = joint
                totals[lane] += joint
        for lane in range(lanes):
            products[lane] *= totals[lane]
            totals[lane] = 1 / totals[lane]
        for state in range(states):
            for lane in range(lanes):
                filtered[state, lane] *= totals[lane]
        _mix(arrivals, filtered, predicted)
        if step % 8 == 7 or step == steps - 1:
            for lane in range(lanes):
                log_likelihood += math.log(products[lane])
                products[lane] = 1.0
    return log_likelihood


@summing_kernel
def backward(densities: Floats, beliefs: Floats, opens: Flags, transitions: Floats, later: Floats) -> Floats:
    """Turns densities into smoothed probabilities, using up `beliefs`. Gives the expected moves over `transitions`.

    `later`, shape (states, lanes), is the likelihood of all that follows given the next state, up to a factor, or zero
    where a sequence ends. It is carried back to the first step.
    """
    states, lanes = later.shape
    seen, pulled = np.empty((states, lanes)), np.empty((states, lanes))
    totals, goes_on, moves = np.empty(lanes), np.empty(lanes), np.zeros((states, states))
    for step in range(len(beliefs) - 1, -1, -1):
        at, filtered = np.uint64(step * lanes), beliefs[step]
        # The rows lie far apart, and a bare copy fetches them from memory sooner than a loop that also computes.
        for state in range(states):
            for lane in range(lanes):
                seen[state, lane] = densities[state, at + np.uint64(lane)]
        _mix(transitions, later, pulled)
        totals[:] = 0.0
        for state in range(states):
            for lane in range(lanes):
                totals[lane] += filtered[state, lane] * pulled[state, lane]
        for lane in range(lanes):
            totals[lane] = 1 / totals[lane] if totals[lane] > 0 else 0.0
            goes_on[lane] = not opens[at + np.uint64(lane)]
        for state in range(states):
            for lane in range(lanes):
                own, scale = filtered[state, lane], totals[lane]
                share = scale * pulled[state, lane] + (scale == 0)
                filtered[state, lane], pulled[state, lane] = own * scale, share
                densities[state, at + np.uint64(lane)] = own * share
        _add_products(filtered, later, moves)
        for state in range(states):
            for lane in range(lanes):
                later[state, lane] = seen[state, lane] * pulled[state, lane] * goes_on[lane]
    return moves
