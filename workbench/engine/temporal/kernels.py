"""Runs a plan over sequences: forward for the likelihood, and back for the posterior mass of every factor's entries.

`values` holds 1, the tables, any likelihoods, each step's message, and room for the products within steps. `masses`
is laid out alike, so it ends up with beliefs where the likelihoods are or, with none, counts where the tables are.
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
Walk = tuple[int, int, int, int, int]
"""A sum's terms: the rows of `places` that list their runs, then each run's length and its strides in x, y and z."""


@leaf_kernel
def _spread(axes: Integers, start: int, stop: int, codes: Integers, first: int, now: int, places: Integers) -> Walk:
    """Lists where the combinations of these variables' possible states lie in x, y and z.

    The last unknown variable makes the runs. Row 0 of `places` is where the first run begins, and the rows from 1 give
    each run's distance from there.
    """
    count = length = 1
    seen_x = seen_y = seen_z = run_x = run_y = run_z = 0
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
        elif length == 1:
            length, run_x, run_y, run_z = axes[axis, 2], x, y, z
        else:
            total = count * axes[axis, 2]
            for earlier in range(1, 1 + total - count):
                new, old = np.uint64(earlier + count), np.uint64(earlier)
                places[new, 0] = places[old, 0] + x
                places[new, 1] = places[old, 1] + y
                places[new, 2] = places[old, 2] + z
            count = total
    places[0, 0], places[0, 1], places[0, 2] = seen_x, seen_y, seen_z
    return count, length, run_x, run_y, run_z


@leaf_kernel
def _sums(values: Floats, x: int, y: int, z: int, cells: Walk, inner: Integers, terms: Walk) -> None:
    """One run of z. Two cells are summed at once, so that neither waits for its own last addition."""
    _, length, x_stride, y_stride, z_stride = cells
    if terms[1] == 1:
        for cell in range(length):
            product = values[np.uint64(x + cell * x_stride)] * values[np.uint64(y + cell * y_stride)]
            values[np.uint64(z + cell * z_stride)] = product
        return
    for cell in range(0, length, 2):
        other = min(cell + 1, length - 1)
        x_apart, y_apart = (other - cell) * x_stride, (other - cell) * y_stride
        one = two = 0.0
        for run in range(np.uint64(1), np.uint64(terms[0] + 1)):
            i, j = x + cell * x_stride + inner[run, 0], y + cell * y_stride + inner[run, 1]
            for _ in range(terms[1]):
                one += values[np.uint64(i)] * values[np.uint64(j)]
                two += values[np.uint64(i + x_apart)] * values[np.uint64(j + y_apart)]
                i += terms[2]
                j += terms[3]
        values[np.uint64(z + cell * z_stride)] = one
        values[np.uint64(z + other * z_stride)] = two


@leaf_kernel
def _share(
    values: Floats, masses: Floats, x: int, y: int, inner: Integers, terms: Walk, ratio: float, is_y_wanted: bool
) -> None:
    for run in range(np.uint64(1), np.uint64(terms[0] + 1)):
        i, j = x + inner[run, 0], y + inner[run, 1]
        for _ in range(terms[1]):
            share = ratio * (values[np.uint64(i)] * values[np.uint64(j)])
            masses[np.uint64(i)] += share
            if is_y_wanted:
                masses[np.uint64(j)] += share
            i += terms[2]
            j += terms[3]


@leaf_kernel
def _share_run(
    values: Floats, masses: Floats, x: int, y: int, z: int, cells: Walk, inner: Integers, terms: Walk, scale: float
) -> None:
    """For a run of z whose cells all have the same terms of x, and a y that wants no mass. Each is added to once."""
    _, length, _, y_stride, z_stride = cells
    for cell in range(length):
        at = np.uint64(z + cell * z_stride)
        masses[at] = masses[at] / (values[at] * scale) if masses[at] else 0.0
    for run in range(np.uint64(1), np.uint64(terms[0] + 1)):
        for term in range(0, terms[1], 2):
            has_other = term + 1 < terms[1]
            i, j, k = x + inner[run, 0] + term * terms[2], y + inner[run, 1] + term * terms[3], z
            other, y_apart = i + has_other * terms[2], has_other * terms[3]
            one = two = 0.0
            for _ in range(length):
                one += masses[np.uint64(k)] * values[np.uint64(j)]
                two += masses[np.uint64(k)] * values[np.uint64(j + y_apart)]
                j += y_stride
                k += z_stride
            masses[np.uint64(i)] += one * values[np.uint64(i)]
            masses[np.uint64(other)] += two * values[np.uint64(other)] * has_other
    for cell in range(length):
        masses[np.uint64(z + cell * z_stride)] = 0


@leaf_kernel
def _log_sums(values: Floats, x: int, y: int, z: int, cells: Walk, inner: Integers, terms: Walk) -> None:
    for cell in range(cells[1]):
        total = -math.inf
        for run in range(1, terms[0] + 1):
            i, j = x + cell * cells[2] + inner[run, 0], y + cell * cells[3] + inner[run, 1]
            for term in range(terms[1]):
                total = np.logaddexp(total, values[i + term * terms[2]] + values[j + term * terms[3]])
        values[z + cell * cells[4]] = total


@leaf_kernel
def _log_share(values: Floats, masses: Floats, x: int, y: int, inner: Integers, terms: Walk, log_ratio: float) -> None:
    for run in range(1, terms[0] + 1):
        for term in range(terms[1]):
            i, j = x + inner[run, 0] + term * terms[2], y + inner[run, 1] + term * terms[3]
            share = math.exp(values[i] + values[j] + log_ratio)
            masses[i] += share
            masses[j] += share


@leaf_kernel
def _forward(
    products: Integers, start: int, stop: int, axes: Integers, codes: Integers, first: int, now: int, bases: Integers,
    values: Floats, outer: Integers, inner: Integers, in_logs: bool,
) -> float:  # fmt: skip
    """The logarithm of what was divided out; -inf if the findings are impossible, and NaN if logarithms are needed."""
    log_scale = 0.0
    for at in range(np.uint64(start), np.uint64(stop)):
        cells = _spread(axes, products[at, 6], products[at, 7], codes, first, now, outer)
        runs, length, _, _, z_stride = cells
        terms = _spread(axes, products[at, 7], products[at, 8], codes, first, now, inner)
        x_base = bases[products[at, 0]] + products[at, 1] + outer[0, 0] + inner[0, 0]
        y_base = bases[products[at, 2]] + products[at, 3] + outer[0, 1] + inner[0, 1]
        z_base = bases[products[at, 4]] + products[at, 5] + outer[0, 2]
        largest = -math.inf
        is_tiny = False
        for run in range(np.uint64(1), np.uint64(runs + 1)):
            x, y, z = x_base + outer[run, 0], y_base + outer[run, 1], z_base + outer[run, 2]
            if in_logs:
                _log_sums(values, x, y, z, cells, inner, terms)
            else:
                _sums(values, x, y, z, cells, inner, terms)
            for cell in range(length):
                total = values[np.uint64(z + cell * z_stride)]
                largest = total if total > largest else largest
                is_tiny |= (total > 0) & (total < SMALLEST)
        if largest == (-math.inf if in_logs else 0.0):
            return -math.inf
        if is_tiny and not in_logs:
            return math.nan
        is_rescaled = in_logs or largest < _RESCALE_BELOW
        values[bases[WORK] + products[at, 9]] = largest if is_rescaled else 1.0
        if is_rescaled:
            log_scale += largest if in_logs else math.log(largest)
            for row in range(1, runs + 1):
                for cell in range(length):
                    z = z_base + outer[row, 2] + cell * z_stride
                    values[z] = values[z] - largest if in_logs else values[z] / largest
    return log_scale


@leaf_kernel
def _backward(
    products: Integers, start: int, stop: int, axes: Integers, codes: Integers, first: int, now: int, bases: Integers,
    values: Floats, masses: Floats, outer: Integers, inner: Integers, in_logs: bool, counts: bool,
) -> None:  # fmt: skip
    """Shares each product's mass among its terms, and leaves its place empty for the next use."""
    for signed in range(stop - 1, start - 1, -1):
        at = np.uint64(signed)
        cells = _spread(axes, products[at, 6], products[at, 7], codes, first, now, outer)
        runs, length, x_stride, y_stride, z_stride = cells
        terms = _spread(axes, products[at, 7], products[at, 8], codes, first, now, inner)
        x_base = bases[products[at, 0]] + products[at, 1] + outer[0, 0] + inner[0, 0]
        y_base = bases[products[at, 2]] + products[at, 3] + outer[0, 1] + inner[0, 1]
        z_base = bases[products[at, 4]] + products[at, 5] + outer[0, 2]
        scale = values[bases[WORK] + products[at, 9]]
        is_y_wanted = counts or products[at, 2] != FIXED
        for run in range(np.uint64(1), np.uint64(runs + 1)):
            x, y, z = x_base + outer[run, 0], y_base + outer[run, 1], z_base + outer[run, 2]
            if x_stride == 0 and length > 1 and terms[1] > 1 and not (is_y_wanted or in_logs):
                _share_run(values, masses, x, y, z, cells, inner, terms, scale)
                continue
            for _ in range(length):
                mass = masses[np.uint64(z)]
                masses[np.uint64(z)] = 0
                if terms[1] == 1:
                    masses[np.uint64(x)] += mass
                    masses[np.uint64(y)] += mass
                elif mass and in_logs:
                    _log_share(values, masses, x, y, inner, terms, math.log(mass) - values[z] - scale)
                elif mass:
                    _share(values, masses, x, y, inner, terms, mass / (values[np.uint64(z)] * scale), is_y_wanted)
                x, y, z = x + x_stride, y + y_stride, z + z_stride


@leaf_kernel
def _copy(values: Floats, source: int, target: int, cells: int) -> None:
    for cell in range(cells):
        values[np.uint64(target + cell)] = values[np.uint64(source + cell)]


@leaf_kernel
def run_sequences(
    programs: Integers, products: Integers, axes: Integers, layout: Integers, codes: Integers, firsts: Integers,
    lengths: Integers, weights: Floats, values: Floats, masses: Floats, bases: Integers, outer: Integers,
    inner: Integers, in_logs: bool, filters: bool, log_likelihoods: Floats,
) -> None:  # fmt: skip
    """`codes` has shape (steps, nodes), with -1 for unseen. A sequence with no finite log-likelihood adds no counts.

    `layout` gives where the likelihoods, messages and products start, each with its cells a step. All steps work in
    one room, which so stays in the cache, and store it behind; with no cells for that, each is worked out again.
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
            bases[WORK] = layout[4]
            stored = layout[4] + (step + 1) * layout[5]
            now = first + step
            if is_back and layout[5]:
                _copy(values, stored, layout[4], layout[5])
            else:
                scale = _forward(
                    products, start, stop - 1, axes, codes, first, now, bases, values, outer, inner, in_logs
                )
                total += 0.0 if is_back else scale
                if not math.isfinite(total):
                    break
                _copy(values, layout[4], stored, 0 if filters else layout[5])
            if turn == length:
                total += values[bases[OUTGOING]] if in_logs else math.log(values[bases[OUTGOING]])
            if filters or turn == length + 1:
                _forward(products, stop - 1, stop, axes, codes, first, now, bases, values, outer, inner, in_logs)
                masses[bases[WORK] + products[stop - 1, 5]] = weights[sequence]
            elif is_back:
                stop -= 1
            else:
                continue
            counts = layout[1] == 0
            _backward(
                products, start, stop, axes, codes, first, now, bases, values, masses, outer, inner, in_logs, counts
            )
        log_likelihoods[sequence] = total
