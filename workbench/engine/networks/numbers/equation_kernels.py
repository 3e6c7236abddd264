"""From a network's equations to Gaussians, from their moments back to each family's, and the M-step.

A family's moments are the expected sums of v vᵀ, where v is (1, its numeric parents, itself), each less its origin.
"""

import math
from typing import NamedTuple

import numpy as np

from workbench.arrays import Flags, Floats, Integers
from workbench.engine.kernel import kernel

_LOG_TWO_PI = math.log(2 * math.pi)
_COLLINEAR = 1e-11
"""A parent with no more than this share of its sum of squares left says nothing that the others do not."""


class Members(NamedTuple):
    """The families of a group. Member m's parents and then itself are `columns[starts[m]:starts[m + 1]]`.

    Under component k it uses row `rows[k, m]` of all the network's rows. `origins` is by column, `floors` by member.
    """

    starts: Integers
    columns: Integers
    rows: Integers
    origins: Floats
    floors: Floats


class Rows(NamedTuple):
    """Where each row of all the equations starts in the flat equations, and in the flat moments."""

    starts: Integers
    moment_starts: Integers


@kernel
def build(members: Members, rows: Rows, flat: Floats, centres: Floats, roots: Floats, log_peaks: Floats) -> None:
    """Fills the last three, of which `roots` must start as zeros."""
    for component in range(len(centres)):
        for column in range(centres.shape[1]):
            centres[component, column] = members.origins[column]
        log_peaks[component] = 0.0
        for member in range(len(members.floors)):
            first = members.starts[member]
            parents = members.starts[member + 1] - first - 1
            start = rows.starts[members.rows[component, member]]
            variance = max(flat[start + parents + 1], members.floors[member])
            root = 1 / math.sqrt(variance)
            mean = flat[start]
            for parent in range(parents):
                column = members.columns[first + parent]
                mean += flat[start + 1 + parent] * centres[component, column]
                roots[component, member, column] = -root * flat[start + 1 + parent]
            own = members.columns[first + parents]
            centres[component, own] = mean
            roots[component, member, own] = root
            log_peaks[component] -= (_LOG_TWO_PI + math.log(variance)) / 2


@kernel
def gather(members: Members, rows: Rows, centres: Floats, products: Floats, moments: Floats) -> None:
    """Adds the components' `products`, which are about their `centres`, to the families' `moments`."""
    for component in range(len(centres)):
        weight = products[component, 0, 0]
        for member in range(len(members.floors)):
            first = members.starts[member]
            width = members.starts[member + 1] - first + 1
            start = rows.moment_starts[members.rows[component, member]]
            moments[start] += weight
            for one in range(1, width):
                column = members.columns[first + one - 1]
                shift = centres[component, column] - members.origins[column]
                total = products[component, 0, column + 1] + weight * shift
                moments[start + one] += total
                moments[start + one * width] += total
                for two in range(1, width):
                    other = members.columns[first + two - 1]
                    moments[start + one * width + two] += (
                        products[component, column + 1, other + 1]
                        + shift * products[component, 0, other + 1]
                        + total * (centres[component, other] - members.origins[other])
                    )


@kernel
def maximise(
    rows: Rows, moments: Floats, prior: Floats, strengths: Floats, floors: Floats, free: Flags, centred: Floats
) -> float:
    """Least squares for each `free` row, in place of the `centred` equations. Returns the old ones' log prior.

    The prior is imaginary cases, with the moments `prior`, that count as `strengths` for the variance. `moments` is
    used up.
    """
    log_prior = 0.0
    for row in range(len(free)):
        first = rows.starts[row]
        width = rows.starts[row + 1] - first
        last = width - 1
        start = rows.moment_starts[row]
        cases = moments[start] + strengths[row]
        if not (free[row] and cases > 0):
            continue
        squares = 0.0
        for one in range(width):
            for two in range(width):
                left = -centred[first + one] if one < last else 1.0
                right = -centred[first + two] if two < last else 1.0
                squares += left * right * prior[start + one * width + two]
                moments[start + one * width + two] += prior[start + one * width + two]
        if strengths[row] > 0:
            log_prior -= (strengths[row] * math.log(centred[first + last]) + squares / centred[first + last]) / 2

        for one in range(last):
            centred[first + one] = moments[start + one * width + one]
        for one in range(last):
            pivot = moments[start + one * width + one]
            if not pivot > _COLLINEAR * centred[first + one]:
                moments[start + one * width + one] = 0.0
                continue
            for below in range(one + 1, width):
                share = moments[start + one * width + below] / pivot
                for two in range(below, width):
                    moments[start + below * width + two] -= share * moments[start + one * width + two]
        for one in range(last - 1, -1, -1):
            total = moments[start + one * width + last]
            for two in range(one + 1, last):
                total -= moments[start + one * width + two] * centred[first + two]
            pivot = moments[start + one * width + one]
            centred[first + one] = total / pivot if pivot > 0 else 0.0
        centred[first + last] = np.maximum(floors[row], moments[start + last * width + last] / cases)
    return log_prior
