"""Turns each shape of gap into a plan of variable elimination for `gap_solver` to run.

A plan is a run of integers: the number of tables, the number of steps, and then for each step

    axes, inputs, the size of each axis, and for each input its source and its stride along each axis.

A step multiplies its inputs over its axes and sums out the last axis. A source below the number of tables is that
table of the gap; any other is the message of step (source - tables).
"""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array, Floats, Integers
from workbench.engine.kernel import kernel
from workbench.engine.networks.learning.gaps import Families, Gaps

_MOST_AXES = 40
_MOST_REORDERED = 62
_CELLS_WORTH_REORDERING = 300


@dataclass(frozen=True, eq=False)
class Plans:
    """For each shape: where its plan starts, its cliques' cells, and its reads (cells times inputs)."""

    code: Integers
    starts: Integers
    cells: Floats
    reads: Floats


def plan_shapes(families: Families, gaps: Gaps, rank: Integers) -> Plans:
    """Variables are eliminated by rising `rank` unless a shape has a better order. One too wide gets infinite cells."""
    count, nodes = len(gaps.shape_starts) - 1, len(rank)
    starts, cells, reads = np.zeros(count + 1, dtype=np.int64), np.zeros(count), np.zeros(count)
    longest_plan = 2 + 3 * nodes * (_MOST_AXES + 2)
    code = np.empty(8 * int(gaps.shape_starts[-1]) + longest_plan, dtype=np.int32)
    scopes = np.zeros((2, 2 * nodes, _MOST_AXES + 1), dtype=np.int64)
    scratch = np.full((7, 2 * nodes + _MOST_AXES), -1, dtype=np.int64)
    search = np.zeros((4, _MOST_REORDERED), dtype=np.int64)
    done = 0
    while True:
        done = _plan(
            families, gaps.shapes, gaps.shape_starts, rank, done, len(code) - longest_plan,
            code, starts, cells, reads, scopes, scratch, search,
        )  # fmt: skip
        if done == count:
            return Plans(code[: starts[-1]].astype(np.uint32), starts, cells, reads)
        code = np.concatenate([code, np.empty_like(code)])


@kernel
def _plan(
    families: Families, shapes: Array, shape_starts: Array, usual_rank: Array, first_shape: int, room: int,
    code: Array, starts: Array, cells: Floats, reads: Floats, scopes: Array, scratch: Array, search: Array,
) -> int:  # fmt: skip
    """Plans shapes until `code` is filled past `room`, and returns how many are done."""
    family_starts, members, member_strides, _, sizes, _ = families
    scope, strides = scopes[0], scopes[1]
    width, next_factor, bucket, axis_of = scratch[0], scratch[1], scratch[2], scratch[3]
    variables, axes, rank = scratch[4], scratch[5], scratch[6]
    for shape in range(first_shape, len(cells)):
        end = starts[shape] + 2
        if end - 2 > room:
            return shape
        tables = (shape_starts[shape + 1] - shape_starts[shape]) // 2
        # Not a literal 0, for which `_reorder_if_cheaper` would be compiled a second time.
        steps = tables - tables
        for factor in range(tables):
            node, mask = shapes[shape_starts[shape] + 2 * factor], shapes[shape_starts[shape] + 2 * factor + 1]
            width[factor] = 0
            for index in range(family_starts[node], family_starts[node + 1]):
                if mask >> (index - family_starts[node]) & 1:
                    member = members[index]
                    scope[factor, width[factor]], strides[factor, width[factor]] = member, member_strides[index]
                    width[factor] += 1
                    if member == node:
                        place = steps
                        while place and usual_rank[variables[place - 1]] > usual_rank[node]:
                            variables[place] = variables[place - 1]
                            place -= 1
                        variables[place] = node
                        steps += 1
        if 3 < steps <= _MOST_REORDERED:
            _reorder_if_cheaper(variables, steps, scope, width, tables, sizes, rank, search)
        for step in range(steps):
            rank[variables[step]] = step
        for factor in range(tables):
            earliest = scope[factor, 0]
            for index in range(1, width[factor]):
                if rank[scope[factor, index]] < rank[earliest]:
                    earliest = scope[factor, index]
            next_factor[factor], bucket[earliest] = bucket[earliest], factor
        code[end - 2], code[end - 1] = tables, steps

        for step in range(steps):
            variable = variables[step]
            count = inputs = 0
            factor = bucket[variable]
            while factor >= 0:
                inputs += 1
                for index in range(width[factor]):
                    member = scope[factor, index]
                    if member != variable and axis_of[member] < 0:
                        axis_of[member], axes[count] = count, member
                        count += 1
                factor = next_factor[factor]
            if count >= _MOST_AXES:
                cells[shape] = np.inf
                return len(cells)
            axis_of[variable], axes[count] = count, variable
            code[end], code[end + 1] = count + 1, inputs
            end += 2
            message, size, earliest = tables + step, 1.0, -1
            for axis in range(count + 1):
                member = axes[axis]
                code[end + axis] = sizes[member]
                scope[message, axis], strides[message, axis] = member, min(size, 1e9)
                size *= sizes[member]
                if axis < count and (earliest < 0 or rank[member] < rank[earliest]):
                    earliest = member
            end += count + 1
            cells[shape] += size
            reads[shape] += size * inputs
            factor = bucket[variable]
            while factor >= 0:
                code[end] = factor
                for axis in range(count + 1):
                    code[end + 1 + axis] = 0
                for index in range(width[factor]):
                    code[end + 1 + axis_of[scope[factor, index]]] = strides[factor, index]
                end += count + 2
                factor = next_factor[factor]
            for axis in range(count + 1):
                axis_of[axes[axis]] = -1
            bucket[variable], width[message] = -1, count
            if count:
                next_factor[message], bucket[earliest] = bucket[earliest], message
        starts[shape + 1] = end
    return len(cells)


@kernel
def _reorder_if_cheaper(
    variables: Array, count: int, scope: Array, width: Array, tables: int, sizes: Array, place_of: Array, search: Array
) -> None:
    """Tries eliminating the variable with the smallest clique first. Sets are bit masks over `variables`."""
    joined, neighbours, states, order = search[0], search[1], search[2], search[3]
    for place in range(count):
        place_of[variables[place]], joined[place], states[place] = place, 0, sizes[variables[place]]
    for table in range(tables):
        members = 0
        for index in range(width[table]):
            members |= 1 << place_of[scope[table, index]]
        for index in range(width[table]):
            joined[place_of[scope[table, index]]] |= members

    given_cells = 0.0
    for greedy in range(2):
        for place in range(count):
            neighbours[place] = joined[place]
        left, total = (1 << count) - 1, 0.0
        for step in range(count):
            chosen, least = step, np.inf
            for candidate in range(0 if greedy else step, count if greedy else step + 1):
                if left >> candidate & 1:
                    cells, members, place = 1.0, neighbours[candidate] & left, 0
                    while members and cells < least:
                        cells *= states[place] if members & 1 else 1
                        members >>= 1
                        place += 1
                    if cells < least:
                        chosen, least = candidate, cells
            left &= ~(1 << chosen)
            for place in range(count):
                if neighbours[chosen] >> place & 1:
                    neighbours[place] |= neighbours[chosen]
            total += least
            order[step] = variables[chosen]
        if not greedy:
            given_cells = total
        if given_cells < _CELLS_WORTH_REORDERING or total > given_cells:
            return
    for step in range(count):
        variables[step] = order[step]
