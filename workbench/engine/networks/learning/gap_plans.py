"""Turns each shape of gap into a plan of variable elimination for `gap_solver` to run.

A plan is a run of integers: the number of tables, the number of steps, and then for each step

    axes, inputs, the size of each axis, and for each input its source and its stride along each axis.

A step multiplies its inputs over its axes and sums out the last axis. A source below the number of tables is that
table of the gap; any other is the message of step (source - tables).
"""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array, Floats, Integers
from workbench.engine.kernel import inlined, kernel, lowest_bit
from workbench.engine.networks.learning.gaps import Families, Gaps

_MOST_AXES = 40
_MOST_CELLS = 2.0**32
"""A plan's indices reach no further. That also keeps a step within `_MOST_AXES`."""
_CELLS_WORTH_REORDERING = 300
_ONE = np.uint64(1)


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
    scratch = np.full((8, 2 * nodes + _MOST_AXES), -1, dtype=np.int64)
    links = np.zeros((2, nodes, -(-nodes // 64)), dtype=np.uint64)
    cliques = np.zeros(nodes)
    done = 0
    while True:
        done = _plan(
            families, gaps.shapes, gaps.shape_starts, rank, done, len(code) - longest_plan,
            code, starts, cells, reads, scopes, scratch, links, cliques,
        )  # fmt: skip
        if done == count:
            return Plans(code[: starts[-1]].astype(np.uint32), starts, cells, reads)
        code = np.concatenate([code, np.empty_like(code)])


@kernel
def _plan(
    families: Families, shapes: Array, shape_starts: Array, usual_rank: Array, first_shape: int, room: int,
    code: Array, starts: Array, cells: Floats, reads: Floats, scopes: Array, scratch: Array, links: Array,
    cliques: Floats,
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
        if steps > 3:
            total = _reorder_if_cheaper(variables, steps, scope, width, tables, sizes, rank, links, cliques, scratch[7])
            if total > _MOST_CELLS:
                cells[shape] = np.inf
                starts[shape + 1] = starts[shape]
                continue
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


@inlined
def _clique_cells(neighbours: Array, words: int, variables: Array, sizes: Array) -> float:
    cells = 1.0
    for word in range(words):
        members = neighbours[word]
        while members:
            cells *= sizes[variables[64 * word + lowest_bit(members)]]
            members &= members - _ONE
    return cells


@kernel
def _reorder_if_cheaper(
    variables: Array,
    count: int,
    scope: Array,
    width: Array,
    tables: int,
    sizes: Array,
    place_of: Array,
    links: Array,
    cliques: Floats,
    order: Array,
) -> float:
    """Tries eliminating the variable with the smallest clique first, and returns the cells of the order that it leaves.

    Sets are bits over the places in `variables`, and each variable is its own neighbour.
    """
    joined = links[0]
    neighbours = links[1]
    words = (count + 63) // 64
    for place in range(count):
        place_of[variables[place]] = place
        for word in range(words):
            joined[place, word] = 0
    for table in range(tables):
        for index in range(width[table]):
            place = place_of[scope[table, index]]
            for other in range(width[table]):
                joined[place_of[scope[table, other]], place // 64] |= _ONE << np.uint64(place % 64)

    given_cells = total = 0.0
    for greedy in range(2):
        for place in range(count):
            for word in range(words):
                neighbours[place, word] = joined[place, word]
            cliques[place] = _clique_cells(neighbours[place], words, variables, sizes)
        total = 0.0
        for step in range(count):
            chosen = step
            for candidate in range(count if greedy else 0):
                if cliques[candidate] < cliques[chosen]:
                    chosen = candidate
            total += cliques[chosen]
            if total > _MOST_CELLS:
                break
            cliques[chosen] = np.inf
            order[step] = variables[chosen]
            neighbours[chosen, chosen // 64] ^= _ONE << np.uint64(chosen % 64)
            for word in range(words):
                members = neighbours[chosen, word]
                while members:
                    near = 64 * word + lowest_bit(members)
                    members &= members - _ONE
                    for other in range(words):
                        neighbours[near, other] |= neighbours[chosen, other]
                    neighbours[near, chosen // 64] ^= _ONE << np.uint64(chosen % 64)
                    cliques[near] = _clique_cells(neighbours[near], words, variables, sizes)
        if not greedy:
            given_cells = total
        if given_cells < _CELLS_WORTH_REORDERING or (total > given_cells and given_cells <= _MOST_CELLS):
            return given_cells
    for step in range(count if total <= _MOST_CELLS else 0):
        variables[step] = order[step]
    return total
