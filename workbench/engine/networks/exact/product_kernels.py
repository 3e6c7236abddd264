"""The loops of exact inference: forward to P(evidence), then back for its gradient, which gives the posteriors.

A factor's row of `stats` holds its total, the logarithm of that, a lower bound on its smallest positive value, and
whether it has changed since it was last read. Indices are unsigned, which spares the checks for negative ones.
"""

import math

from workbench.arrays import Array, Floats
from workbench.engine.kernel import summing_kernel

TOTAL, LOG_TOTAL, FLOOR, CHANGED = range(4)
_SMALLEST_SAFE = 1e-280
_REMEASURE_BELOW = 1e-120
_LARGEST_GRADIENT = 1e300


@summing_kernel
def load(
    starts: Array, cells: Array, changes: Array, entries: Array, states: Array, tables: Floats, tables_are_new: bool,
    likelihoods: Floats, values: Floats, stats: Floats,
) -> None:  # fmt: skip
    """Multiplies the likelihoods into the tables, and marks those that come out different from last time."""
    for node in range(len(changes)):
        if tables_are_new or changes[node]:
            total, floor, changed = 0.0, 1.0, changes[node] > 0
            for place in range(starts[node], starts[node] + cells[node]):
                entry, likelihood = tables[entries[place]], likelihoods[states[place]]
                value = entry * likelihood
                changed |= value != values[place]
                values[place] = value
                total += value
                if value < floor and entry > 0.0 and likelihood > 0.0:
                    floor = value
            if changed or floor != stats[node, FLOOR]:
                stats[node, TOTAL], stats[node, LOG_TOTAL] = total, math.log(total)
                stats[node, FLOOR], stats[node, CHANGED] = floor, 1.0


@summing_kernel
def forward(operations: Array, maps: Array, values: Floats, stats: Floats, row: Floats) -> bool:
    """Remakes the messages whose factors changed, each from factors scaled to sum to 1. False if it might underflow."""
    for index in range(len(operations)):
        op = operations[index]
        x, y, z, width, terms, x_step, columns = op.x, op.y, op.z, op.width, op.terms, op.x_step, op.columns
        if stats[x, CHANGED] + stats[y, CHANGED] == 0.0:
            continue
        floor, totals = stats[x, FLOOR] * stats[y, FLOOR], stats[x, TOTAL] * stats[y, TOTAL]
        if floor < _SMALLEST_SAFE:
            return False
        scale = 1.0 / totals if totals > 0.0 else 1.0
        total = stats[z, TOTAL] if op.share else 0.0
        for place in range(width):
            row[place] = 0.0
        for outer in range(op.first, op.last):
            x_at, y_at = op.x_at + maps[op.x_rows + outer], op.y_at + maps[op.y_rows + outer]
            for _ in range(terms):
                if op.paired:
                    for place in range(width):
                        row[place] += values[x_at + place] * values[y_at + place]
                elif values[x_at] != 0.0:
                    factor = values[x_at]
                    for place in range(width):
                        row[place] += factor * values[y_at + place]
                x_at += x_step
                y_at += width
            z_at = op.z_at + maps[op.z_rows + outer]
            for place in range(width):
                values[z_at + maps[columns + place]] = row[place] * scale
            part = 0.0
            for place in range(width):
                part += row[place]
                row[place] = 0.0
            total += part * scale
        stats[z, TOTAL] = total
        if op.share + 1 == op.shares:
            floor *= scale
            if floor < _REMEASURE_BELOW:
                floor = 1.0
                for place in range(op.z_at, op.z_at + op.rows * width):
                    if values[place] < floor and values[place] > 0.0:
                        floor = values[place]
            stats[z, LOG_TOTAL], stats[z, FLOOR], stats[z, CHANGED] = math.log(total), floor, 1.0
            stats[x, CHANGED] = stats[y, CHANGED] = 0.0
    return True


@summing_kernel
def backward(
    operations: Array, maps: Array, cells: Array, values: Floats, gradients: Floats, stats: Floats, row: Floats
) -> None:
    """Finds d log P(evidence) / d value for every positive value; at a zero the gradient means nothing."""
    for index in range(len(operations) - 1, -1, -1):
        op = operations[index]
        width, terms, x_step, columns = op.width, op.terms, op.x_step, op.columns
        scale = 1.0 / (stats[op.x, TOTAL] * stats[op.y, TOTAL])
        if op.share + 1 == op.shares:
            for place in range(op.x_gradient, op.x_gradient + cells[op.x]):
                gradients[place] = 0.0
            for place in range(op.y_gradient, op.y_gradient + cells[op.y]):
                gradients[place] = 0.0
        for outer in range(op.first, op.last):
            z_gradient = op.z_gradient + maps[op.z_rows + outer]
            for place in range(width):
                gradient = gradients[z_gradient + maps[columns + place]] * scale
                row[place] = gradient if gradient < _LARGEST_GRADIENT else _LARGEST_GRADIENT
            x_row, y_row = maps[op.x_rows + outer], maps[op.y_rows + outer]
            x_at, y_at = op.x_at + x_row, op.y_at + y_row
            x_gradient, y_gradient = op.x_gradient + x_row, op.y_gradient + y_row
            for _ in range(terms):
                if op.paired:
                    for place in range(width):
                        gradients[x_gradient + place] += row[place] * values[y_at + place]
                    for place in range(width):
                        gradients[y_gradient + place] += row[place] * values[x_at + place]
                elif values[x_at] != 0.0:
                    factor, product = values[x_at], 0.0
                    for place in range(width):
                        product += row[place] * values[y_at + place]
                        gradients[y_gradient + place] += row[place] * factor
                    gradients[x_gradient] += product
                x_at += x_step
                x_gradient += x_step
                y_at += width
                y_gradient += width


@summing_kernel
def gather(
    starts: Array, cells: Array, targets: Array, groups: Array, values: Floats, gradients: Floats, posteriors: Floats
) -> None:
    """Adds each table value's posterior to its target, and scales each node's group of targets to sum to exactly 1."""
    for node in range(len(groups) - 1):
        for place in range(starts[node], starts[node] + cells[node]):
            if values[place] > 0.0:
                posteriors[targets[place]] += values[place] * gradients[place]
        total = 0.0
        for place in range(groups[node], groups[node + 1]):
            total += posteriors[place]
        for place in range(groups[node], groups[node + 1]):
            posteriors[place] /= total
