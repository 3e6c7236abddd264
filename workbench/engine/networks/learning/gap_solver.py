"""The E-step's inner loop: runs the plans of `gap_plans` forwards for the likelihood and backwards for the counts."""

import math

import numpy as np

from workbench.arrays import Array, Floats
from workbench.engine.kernel import inlined, kernel

# A product of more factors than this may underflow, so it is taken in logarithms.
_MOST_PLAIN_FACTORS = 24
_RESCALE_BELOW = 1e-8
_ZERO, _ONE, _TWO = np.uint64(0), np.uint64(1), np.uint64(2)
_MULTIPLIER = np.uint64(6364136223846793005)
"""Of Knuth's linear congruential generator."""


@kernel
def solve_gaps(
    code: Array, plan_starts: Array, gap_shapes: Array, bases: Array, weights: Floats, log_likelihoods: Floats,
    table_length: int, log_tables: Floats, values: Floats, masses: Floats, maps: Array, steps: Array, places: Array,
) -> None:  # fmt: skip
    """Fills in each gap's log-likelihood and adds its weighted posterior to `masses`. Gaps come sorted by shape.

    `values` starts with the tables and `masses` with their expected counts. Cliques and messages follow in `values`,
    and the messages' posteriors at the same places in `masses`, so tables and messages are treated alike. Indices are
    unsigned, which spares the checks for negative ones.
    """
    next_base = tables = step_count = _ZERO
    for gap in range(len(weights)):
        if gap == 0 or gap_shapes[gap] != gap_shapes[gap - 1]:
            start = np.uint64(plan_starts[gap_shapes[gap]])
            tables, step_count = np.uint64(code[start]), np.uint64(code[start + _ONE])
            _lay_out(code, start + _TWO, tables, step_count, np.uint64(table_length), maps, steps, places)
        for table in range(tables):
            places[table] = bases[next_base + table]
        next_base += tables

        log_scale, total = _forward(tables, step_count, log_tables, values, masses, maps, steps, places)
        if not total > 0.0:
            log_likelihoods[gap] = -np.inf
            continue
        log_likelihoods[gap] = log_scale + math.log(total)

        masses[places[tables + step_count - _ONE]] = weights[gap]
        for done in range(step_count):
            back = step_count - _ONE - done
            cursor = steps[back, 4]
            clique, cells, kept, inputs = steps[back, 0], steps[back, 1], steps[back, 2], steps[back, 3]
            message = clique + cells
            for entry in range(kept):
                subtotal = values[message + entry]
                ratio = masses[message + entry] / subtotal if subtotal > 1e-290 else 0.0
                cell = clique + entry
                while cell < message:
                    values[cell] *= ratio
                    cell += kept
            for _ in range(inputs):
                base = places[maps[cursor]]
                cursor += _ONE
                for cell in range(cells):
                    masses[base + maps[cursor + cell]] += values[clique + cell]
                cursor += cells


@kernel
def draw_gaps(
    code: Array,
    plan_starts: Array,
    gap_shapes: Array,
    bases: Array,
    rows: Array,
    log_tables: Floats,
    values: Floats,
    maps: Array,
    steps: Array,
    places: Array,
    meanings: Array,
    shuffles: Array,
    seed: np.uint64,
    drawn: Array,
) -> None:
    """Draws each gap from its posterior into `drawn[:, its row, :]`, of shape (nodes, rows, copies).

    `meanings` has the node and the state of each table entry. Each of the `shuffles` is an order of the copies: every
    variable takes one, and its draws then come from different parts of its distribution.
    """
    copies = drawn.shape[2]
    masses = np.empty(len(values))
    entries = np.zeros((len(places), copies), dtype=np.uint32)
    next_base = tables = step_count = _ZERO
    for gap in range(len(rows)):
        if gap == 0 or gap_shapes[gap] != gap_shapes[gap - 1]:
            start = np.uint64(plan_starts[gap_shapes[gap]])
            tables = np.uint64(code[start])
            step_count = np.uint64(code[start + _ONE])
            _lay_out(code, start + _TWO, tables, step_count, np.uint64(len(log_tables)), maps, steps, places)
        for table in range(tables):
            places[table] = bases[next_base + table]
        next_base += tables
        _forward(tables, step_count, log_tables, values, masses, maps, steps, places)

        for copy in range(copies):
            entries[tables + step_count - _ONE, copy] = 0
        for done in range(step_count):
            back = step_count - _ONE - done
            clique, cells, kept, inputs = steps[back, 0], steps[back, 1], steps[back, 2], steps[back, 3]
            seed = seed * _MULTIPLIER + _ONE
            shuffle = shuffles[(seed >> np.uint64(40)) % np.uint64(len(shuffles))]
            seed = seed * _MULTIPLIER + _ONE
            jitter = (seed >> np.uint64(11)) / 2.0**53
            chosen = entries[tables + back]
            for copy in range(copies):
                cell = np.uint64(chosen[copy])
                left = values[clique + cells + cell] * (shuffle[copy] + jitter) / copies - values[clique + cell]
                while left >= 0 and cell + kept < cells:
                    cell += kept
                    left -= values[clique + cell]
                chosen[copy] = cell
            cursor = steps[back, 4]
            for _ in range(inputs):
                source = maps[cursor]
                cursor += _ONE
                for copy in range(copies):
                    entries[source, copy] = maps[cursor + chosen[copy]]
                cursor += cells
        for table in range(tables):
            states = drawn[meanings[0, places[table]], rows[gap]]
            for copy in range(copies if states[0] < 0 else 0):
                states[copy] = meanings[1, places[table] + entries[table, copy]]


@inlined
def _forward(
    tables: np.uint64,
    step_count: np.uint64,
    log_tables: Floats,
    values: Floats,
    masses: Floats,
    maps: Array,
    steps: Array,
    places: Array,
) -> tuple[float, float]:
    """Makes one gap's cliques and messages. Its likelihood is the second number times e to the first."""
    log_scale, total = 0.0, 1.0
    for step in range(step_count):
        clique, cells, kept, inputs = steps[step, 0], steps[step, 1], steps[step, 2], steps[step, 3]
        cursor, message = steps[step, 4], clique + cells
        if inputs > _MOST_PLAIN_FACTORS:
            log_scale += _multiply_in_logarithms(
                clique, cells, inputs, cursor, tables, log_tables, values, maps, places
            )
        else:
            base = places[maps[cursor]]
            cursor += _ONE
            for cell in range(cells):
                values[clique + cell] = values[base + maps[cursor + cell]]
            for _ in range(_ONE, inputs):
                base = places[maps[cursor + cells]]
                cursor += cells + _ONE
                for cell in range(cells):
                    values[clique + cell] *= values[base + maps[cursor + cell]]
        total = 0.0
        for entry in range(kept):
            cell, subtotal = clique + entry, 0.0
            while cell < message:
                subtotal += values[cell]
                cell += kept
            values[message + entry], masses[message + entry] = subtotal, 0.0
            total += subtotal
        if 0.0 < total < _RESCALE_BELOW or total > 1 / _RESCALE_BELOW:
            log_scale += math.log(total)
            for cell in range(clique, message + kept):
                values[cell] /= total
            total = 1.0
    return log_scale, total


@inlined
def _lay_out(
    code: Array, position: np.uint64, tables: np.uint64, step_count: np.uint64, free: np.uint64,
    maps: Array, steps: Array, places: Array,
) -> None:  # fmt: skip
    """Places a shape's cliques and messages, and writes for each input its source and its index at every cell."""
    cursor = _ZERO
    for step in range(step_count):
        axes, inputs = np.uint64(code[position]), np.uint64(code[position + _ONE])
        sizes = position + _TWO
        position = sizes + axes
        steps[step, 4] = cursor
        cells = kept = _ONE
        for _ in range(inputs):
            maps[cursor] = code[position]
            cursor += _ONE
            position += _ONE
            maps[cursor], cells = 0, _ONE
            for axis in range(axes):
                kept, stride = cells, code[position + axis]
                cells *= code[sizes + axis]
                source, target = cursor, cursor + kept
                while target < cursor + cells:
                    maps[target] = maps[source] + stride
                    source += _ONE
                    target += _ONE
            cursor += cells
            position += axes
        steps[step, 0], steps[step, 1], steps[step, 2], steps[step, 3] = free, cells, kept, inputs
        places[tables + step] = free + cells
        free += cells + kept


@kernel
def _multiply_in_logarithms(
    clique: np.uint64, cells: np.uint64, inputs: np.uint64, cursor: np.uint64, tables: np.uint64,
    log_tables: Floats, values: Floats, maps: Array, places: Array,
) -> float:  # fmt: skip
    """Leaves the product divided by its largest entry, and returns that entry's logarithm."""
    for cell in range(cells):
        values[clique + cell] = 0.0
    for _ in range(inputs):
        source = maps[cursor]
        cursor += _ONE
        for cell in range(cells):
            entry = places[source] + maps[cursor + cell]
            values[clique + cell] += log_tables[entry] if source < tables else np.log(values[entry])
        cursor += cells
    largest = -1e300
    for cell in range(cells):
        largest = max(largest, values[clique + cell])
    for cell in range(cells):
        values[clique + cell] = math.exp(values[clique + cell] - largest)
    return largest
