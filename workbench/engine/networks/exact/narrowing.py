"""Shrinks a product plan to the states that the evidence leaves, so that an observed variable costs nothing.

A variable's row of `windows` holds its first live state, the number of states from there to its last live one, and
what the newest evidence changed. Every factor is stored over those windows alone.
"""

import numpy as np

from workbench.arrays import Array, Floats
from workbench.engine.kernel import kernel
from workbench.engine.networks.exact.product_plan import ProductPlan

FIRST, SIZE, CHANGE = range(3)
SAME, REWEIGHTED, MOVED, RESIZED = range(4)


class Narrowing:
    """Factor f now has `cells[f]` values. A table's value i is flat entry `entries[i]`, and is about state `states[i]`
    of all the network's states. `changes` says for each table what the newest likelihoods did to it."""

    def __init__(self, plan: ProductPlan) -> None:
        self._plan, variables = plan, plan.tree.one
        self.likelihoods = np.ones(plan.state_starts[-1])
        self.windows = np.zeros((variables, 3), dtype=np.uint64)
        self.changes, self._strides = np.zeros((2, variables), dtype=np.uint64)
        self.cells = np.ones(len(plan.tree.scopes), dtype=np.uint64)
        self.entries, self.states = np.zeros((2, plan.starts[variables]), dtype=np.uint32)
        self.maps = np.empty(plan.map_cells, dtype=np.uint32)

    def follow(self, likelihoods: Floats) -> None:
        """Also sets the sizes in the plan's operations."""
        plan = self._plan
        _find_windows(plan.state_starts, likelihoods, self.likelihoods, self.windows)
        _narrow_tables(
            plan.layout_starts, plan.layout_variables, plan.table_strides, plan.starts, plan.state_starts,
            self.windows, self._strides, self.entries, self.states, self.cells, self.changes,
        )  # fmt: skip
        _narrow_operations(
            plan.operations, plan.variables, plan.layout_starts, plan.layout_variables, self.windows, self._strides,
            self.maps, self.cells,
        )  # fmt: skip


@kernel
def _find_windows(state_starts: Array, likelihoods: Floats, previous: Floats, windows: Array) -> None:
    """Also copies the likelihoods to `previous`."""
    for variable in range(len(windows)):
        start, first, last, change = np.int64(state_starts[variable]), -1, 0, SAME
        for state in range(np.int64(state_starts[variable + 1]) - start):
            if likelihoods[start + state] != previous[start + state]:
                previous[start + state], change = likelihoods[start + state], REWEIGHTED
            if likelihoods[start + state] > 0.0:
                first, last = state if first < 0 else first, state
        first = 0 if first < 0 else first
        if first != windows[variable, FIRST]:
            change = MOVED
        if last + 1 - first != windows[variable, SIZE]:
            change = RESIZED
        windows[variable, FIRST], windows[variable, SIZE], windows[variable, CHANGE] = first, last + 1 - first, change


@kernel
def _fill(
    maps: Array, start: np.uint64, base: np.uint64, variables: Array, strides: Array, windows: Array
) -> np.uint64:
    """Lists base + Σ index · stride for every index of the variables, in C order. Gives their number."""
    maps[start], cells = base, np.uint64(1)
    for axis in range(len(variables) - 1, -1, -1):
        size, stride = windows[variables[axis], SIZE], strides[variables[axis]]
        for place in range(start + cells, start + size * cells):
            maps[place] = maps[place - cells] + stride
        cells *= size
    return cells


@kernel
def _narrow_tables(
    layout_starts: Array, layout_variables: Array, table_strides: Array, starts: Array, state_starts: Array,
    windows: Array, strides: Array, entries: Array, states: Array, cells: Array, changes: Array,
) -> None:  # fmt: skip
    """Points each stored table value at its flat entry and at its node's state, and notes how each table changed."""
    for node in range(len(windows)):
        layout = layout_variables[layout_starts[node] : layout_starts[node + 1]]
        changes[node], base = windows[node, CHANGE], starts[node]
        for variable in layout:
            if windows[variable, CHANGE] >= MOVED:
                changes[node] = MOVED
        if changes[node] >= MOVED:
            for axis in range(layout_starts[node], layout_starts[node + 1]):
                strides[layout_variables[axis]] = table_strides[axis]
                base += table_strides[axis] * windows[layout_variables[axis], FIRST]
            cells[node] = _fill(entries, starts[node], base, layout, strides, windows)
            for variable in layout:
                strides[variable] = variable == node
            _fill(states, starts[node], state_starts[node] + windows[node, FIRST], layout, strides, windows)


@kernel
def _narrow_operations(
    operations: Array, variables: Array, layout_starts: Array, layout_variables: Array, windows: Array, strides: Array,
    maps: Array, cells: Array,
) -> None:  # fmt: skip
    """Works out the sizes and index maps of the operations in which a variable was resized."""
    zero, one = np.uint64(0), np.uint64(1)
    for index in range(len(operations)):
        op = operations[index]
        resized, rows, terms, width = op.rows == 0, one, one, one
        for axis in range(op.outer, op.end):
            size = windows[variables[axis], SIZE]
            resized |= windows[variables[axis], CHANGE] == RESIZED
            rows *= size if axis < op.summed else one
            terms *= size if op.summed <= axis < op.row else one
            width *= size if axis >= op.row else one
        if not resized:
            continue
        op.rows, op.terms, op.width, cells[op.z] = rows, terms, width, rows * width
        op.x_step = zero if op.x == len(windows) else width if op.paired else one
        op.first, op.last = rows * op.share // op.shares, rows * (op.share + one) // op.shares
        if op.share == 0:
            for factor, start in ((op.x, op.x_rows), (op.y, op.y_rows), (op.z, op.z_rows)):
                for axis in range(op.outer, op.end):
                    strides[variables[axis]] = 0
                stride = one
                for axis in range(np.int64(layout_starts[factor + one]) - 1, np.int64(layout_starts[factor]) - 1, -1):
                    strides[layout_variables[axis]] = stride
                    stride *= windows[layout_variables[axis], SIZE]
                _fill(maps, start, zero, variables[op.outer : op.summed], strides, windows)
            _fill(maps, op.columns, zero, variables[op.row : op.end], strides, windows)
