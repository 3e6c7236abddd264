"""Runs a plan over sequences: forward for the likelihood, and back for the posterior mass of every factor's entries.

`values` holds 1, the tables, any likelihoods, each step's message, and room for the products within steps. `masses`
is laid out alike, so it ends up with expected counts where the tables are, and beliefs where the likelihoods are.
"""

import math

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.engine.kernel import leaf_kernel

REGIONS = 6
FIXED, WEIGHTS, FIRST_WEIGHTS, INCOMING, OUTGOING, WORK = range(REGIONS)
"""The regions in which a factor can lie."""
ONCE = -1
"""The age of a node that does not repeat. What is seen of it stands at its sequence's first step."""
SMALLEST = 1e-140
"""The product of two smaller numbers might underflow, so a sequence that meets one is done again in logarithms."""
_RESCALE_BELOW = 1e-20


@leaf_kernel
def _spread(axes: Integers, start: int, stop: int, codes: Integers, first: int, now: int, places: Integers) -> int:
    """Counts the combinations of these variables' possible states, and lists where they lie in x, y and z.

    Row 0 of `places` is where the first lies, and the rows from 1 give each one's distance from there.
    """
    count = 1
    seen_x = seen_y = seen_z = 0
    places[1, 0] = places[1, 1] = places[1, 2] = 0
    for signed in range(stop - 1, start - 1, -1):
        axis = np.uint64(signed)
        row = first if axes[axis, 1] == ONCE else now - axes[axis, 1]
        # A step before the first stands in a message as if seen in its first state.
        state = codes[np.uint64(row), np.uint64(axes[axis, 0])] if row >= first else 0
        x, y, z = axes[axis, 3], axes[axis, 4], axes[axis, 5]
        if state >= 0:
            seen_x += state * x
            seen_y += state * y
            seen_z += state * z
            continue
        total = count * axes[axis, 2]
        for earlier in range(1, 1 + total - count):
            new, old = np.uint64(earlier + count), np.uint64(earlier)
            places[new, 0] = places[old, 0] + x
            places[new, 1] = places[old, 1] + y
            places[new, 2] = places[old, 2] + z
        count = total
    places[0, 0], places[0, 1], places[0, 2] = seen_x, seen_y, seen_z
    return count


@leaf_kernel
def _log_sum(values: Floats, x: int, y: int, inner: Integers, terms: int) -> float:
    largest = -math.inf
    for term in range(1, terms + 1):
        largest = max(largest, values[x + inner[term, 0]] + values[y + inner[term, 1]])
    total = 0.0
    for term in range(1, terms + 1):
        total += math.exp(values[x + inner[term, 0]] + values[y + inner[term, 1]] - largest)
    return largest + math.log(total) if largest > -math.inf else largest


@leaf_kernel
def _sum(values: Floats, x: int, y: int, inner: Integers, terms: int) -> float:
    total = 0.0
    for term in range(np.uint64(1), np.uint64(terms + 1)):
        total += values[np.uint64(x + inner[term, 0])] * values[np.uint64(y + inner[term, 1])]
    return total


@leaf_kernel
def _forward(
    products: Integers, start: int, stop: int, axes: Integers, codes: Integers, first: int, now: int, bases: Integers,
    values: Floats, outer: Integers, inner: Integers, in_logs: bool,
) -> float:  # fmt: skip
    """The logarithm of what was divided out; -inf if the findings are impossible, and NaN if logarithms are needed."""
    log_scale = 0.0
    for at in range(np.uint64(start), np.uint64(stop)):
        cells = _spread(axes, products[at, 6], products[at, 7], codes, first, now, outer)
        terms = _spread(axes, products[at, 7], products[at, 8], codes, first, now, inner)
        x_base = bases[products[at, 0]] + products[at, 1] + outer[0, 0] + inner[0, 0]
        y_base = bases[products[at, 2]] + products[at, 3] + outer[0, 1] + inner[0, 1]
        z_base = bases[products[at, 4]] + products[at, 5] + outer[0, 2]
        largest = -math.inf
        is_tiny = False
        for cell in range(np.uint64(1), np.uint64(cells + 1)):
            x, y = x_base + outer[cell, 0], y_base + outer[cell, 1]
            total = _log_sum(values, x, y, inner, terms) if in_logs else _sum(values, x, y, inner, terms)
            values[np.uint64(z_base + outer[cell, 2])] = total
            largest = total if total > largest else largest
            is_tiny |= (total > 0) & (total < SMALLEST)
        if largest == (-math.inf if in_logs else 0.0):
            return -math.inf
        if in_logs:
            log_scale += largest
            for row in range(1, cells + 1):
                values[z_base + outer[row, 2]] -= largest
        elif is_tiny:
            return math.nan
        elif largest < _RESCALE_BELOW:
            log_scale += math.log(largest)
            for row in range(1, cells + 1):
                values[z_base + outer[row, 2]] /= largest
    return log_scale


@leaf_kernel
def _backward(
    products: Integers, start: int, stop: int, axes: Integers, codes: Integers, first: int, now: int, bases: Integers,
    values: Floats, masses: Floats, outer: Integers, inner: Integers, in_logs: bool,
) -> None:  # fmt: skip
    """Shares each product's mass among its terms, and leaves its place empty for the next use."""
    for signed in range(stop - 1, start - 1, -1):
        at = np.uint64(signed)
        cells = _spread(axes, products[at, 6], products[at, 7], codes, first, now, outer)
        terms = _spread(axes, products[at, 7], products[at, 8], codes, first, now, inner)
        x_base = bases[products[at, 0]] + products[at, 1] + outer[0, 0] + inner[0, 0]
        y_base = bases[products[at, 2]] + products[at, 3] + outer[0, 1] + inner[0, 1]
        z_base = bases[products[at, 4]] + products[at, 5] + outer[0, 2]
        for cell in range(np.uint64(1), np.uint64(cells + 1)):
            z = np.uint64(z_base + outer[cell, 2])
            mass = masses[z]
            masses[z] = 0
            x, y = x_base + outer[cell, 0], y_base + outer[cell, 1]
            if terms == 1:
                masses[np.uint64(x)] += mass
                masses[np.uint64(y)] += mass
            elif mass and in_logs:
                total = _log_sum(values, x, y, inner, terms)
                for row in range(1, terms + 1):
                    share = mass * math.exp(values[x + inner[row, 0]] + values[y + inner[row, 1]] - total)
                    masses[x + inner[row, 0]] += share
                    masses[y + inner[row, 1]] += share
            elif mass:
                ratio = mass / _sum(values, x, y, inner, terms)
                for term in range(np.uint64(1), np.uint64(terms + 1)):
                    i, j = np.uint64(x + inner[term, 0]), np.uint64(y + inner[term, 1])
                    share = ratio * (values[i] * values[j])
                    masses[i] += share
                    masses[j] += share


@leaf_kernel
def run_sequences(
    programs: Integers, products: Integers, axes: Integers, layout: Integers, codes: Integers, firsts: Integers,
    lengths: Integers, weights: Floats, values: Floats, masses: Floats, bases: Integers, outer: Integers,
    inner: Integers, in_logs: bool, filters: bool, log_likelihoods: Floats,
) -> None:  # fmt: skip
    """`codes` has shape (steps, nodes), with -1 for unseen. A sequence with no finite log-likelihood adds no counts.

    `layout` gives where the likelihoods, messages and products start, each with its cells a step. With no cells for
    the products, all steps share one room, and each is worked out again on the way back.
    """
    last = len(programs) - 2
    for sequence in range(len(firsts)):
        first, length = firsts[sequence], lengths[sequence]
        total = 0.0
        for turn in range(length + 1 if filters else 2 * length + 2):
            is_back = turn > length
            step = 2 * length + 1 - turn if is_back else turn
            program = last if step == length else min(step, last - 1)
            start, stop = programs[program], programs[program + 1]
            bases[WEIGHTS] = layout[0] + step * layout[1]
            bases[FIRST_WEIGHTS] = layout[0]
            bases[OUTGOING] = layout[2] + step * layout[3]
            bases[INCOMING] = bases[OUTGOING] - layout[3]
            bases[WORK] = layout[4] + step * layout[5]
            now = first + step
            if not (is_back and layout[5]):
                scale = _forward(
                    products, start, stop - 1, axes, codes, first, now, bases, values, outer, inner, in_logs
                )
                total += 0.0 if is_back else scale
                if not math.isfinite(total):
                    break
            if turn == length:
                total += values[bases[OUTGOING]] if in_logs else math.log(values[bases[OUTGOING]])
            if filters or turn == length + 1:
                masses[bases[WORK] + products[stop - 1, 5]] = weights[sequence]
            elif is_back:
                stop -= 1
            else:
                continue
            _backward(products, start, stop, axes, codes, first, now, bases, values, masses, outer, inner, in_logs)
        log_likelihoods[sequence] = total
