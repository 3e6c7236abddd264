"""The loops of an expectation tree. All its tables and messages are slots in one flat array.

A row of `slots` says where a slot's weights and utilities start (-1 for none), how many cells it has, and which of the
`members` are its axes. A row of `cliques` gives its axes and then its slots among the `members`, and last the slot
of its message to or from the clique above. Utilities come in `channels`, one after the other.
"""

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.engine.kernel import inlined, kernel, summing_kernel

_FIRST_AXIS, _AXES, _WEIGHTS, _UTILITIES, _CELLS = range(5)
_FIRST_SLOT, _SLOTS, _MESSAGE = range(2, 5)
_LEAST_BLOCK = 48
_TINY = float(np.finfo(float).tiny)


@inlined
def _strides(members: Integers, sizes: Integers, slot: Integers, scope: Integers, strides: Integers) -> None:
    stride = 1
    for member in range(slot[_FIRST_AXIS] + slot[_AXES] - 1, slot[_FIRST_AXIS] - 1, -1):
        for axis in range(len(scope)):
            if scope[axis] == members[member]:
                strides[axis] = stride
        stride *= sizes[members[member]]


@inlined
def _offsets(strides: Integers, scope: Integers, sizes: Integers, split: int, offsets: Integers) -> None:
    """Of a slot's cells, for each cell of the block that the axes from `split` on make."""
    filled = 1
    offsets[0] = 0
    for axis in range(len(scope) - 1, split - 1, -1):
        for state in range(1, sizes[scope[axis]]):
            for cell in range(filled):
                offsets[state * filled + cell] = offsets[cell] + state * strides[axis]
        filled *= sizes[scope[axis]]


@summing_kernel
def marginal(
    values: Floats,
    slots: Integers,
    cliques: Integers,
    members: Integers,
    sizes: Integers,
    channels: int,
    clique: int,
    onto: int,
    result: Floats,
) -> None:
    """Combines the clique's slots but `onto`, and gives weights and then expected utilities on that one's axes.

    The clique is walked in blocks. A slot is taken once for all blocks, once a block or once a cell, as it varies.
    """
    row = cliques[clique]
    scope = members[row[_FIRST_AXIS] : row[_FIRST_AXIS] + row[_AXES]]
    split, block = len(scope), 1
    while split and block < _LEAST_BLOCK:
        split -= 1
        block *= sizes[scope[split]]
    strides = np.zeros((row[_SLOTS] + 1, len(scope)), dtype=np.int64)
    offsets = np.empty((row[_SLOTS] + 1, block), dtype=np.uint32)
    varying = np.empty(row[_SLOTS] + 1, dtype=np.int64)
    varying[0] = onto
    _strides(members, sizes, slots[onto], scope, strides[0])
    _offsets(strides[0], scope, sizes, split, offsets[0])
    fixed = np.zeros((1 + channels, block))
    fixed[0] = 1
    count = 1
    for slot in members[row[_FIRST_SLOT] : row[_FIRST_SLOT] + row[_SLOTS]]:
        if slot == onto:
            continue
        strides[count] = 0
        _strides(members, sizes, slots[slot], scope, strides[count])
        _offsets(strides[count], scope, sizes, split, offsets[count])
        if strides[count, :split].any():
            varying[count] = slot
            count += 1
        else:
            _take_in(values, slots, slot, 0, offsets, count, fixed)
    cells = slots[onto, _CELLS]
    result[: (1 + channels) * cells] = 0
    states = np.zeros(split + 1, dtype=np.int64)
    starts = np.zeros(count, dtype=np.int64)
    work = np.empty((1 + channels, block))
    scalars = np.empty((1 + channels, 1))
    axis = 0
    while axis >= 0:
        for channel in range(1 + channels):
            scalars[channel, 0] = channel == 0
        for place in range(1, count):
            if not offsets[place, block - 1]:
                _take_in(values, slots, varying[place], starts[place], offsets, place, scalars)
        scale = scalars[0, 0]
        if scale:
            for cell in range(block):
                work[0, cell] = fixed[0, cell] * scale
            for channel in range(1, 1 + channels):
                shift = scalars[channel, 0]
                for cell in range(block):
                    work[channel, cell] = fixed[channel, cell] + shift
            for place in range(1, count):
                if offsets[place, block - 1]:
                    _take_in(values, slots, varying[place], starts[place], offsets, place, work)
            _add_up(work, offsets, result, starts[0], cells)
        axis = split - 1
        while axis >= 0:
            states[axis] += 1
            wraps = states[axis] == sizes[scope[axis]]
            for place in range(count):
                starts[place] += strides[place, axis] * (1 - states[axis] if wraps else 1)
            if not wraps:
                break
            states[axis] = 0
            axis -= 1
    for channel in range(1, 1 + channels):
        for cell in range(cells):
            result[channel * cells + cell] /= max(result[cell], _TINY)


@inlined
def _take_in(
    values: Floats, slots: Integers, slot: int, start: int, offsets: Integers, place: int, work: Floats
) -> None:
    """Weights multiply and utilities add. Unsigned indexes spare numba the check for negative ones."""
    if slots[slot, _WEIGHTS] >= 0:
        first = np.uint64(slots[slot, _WEIGHTS] + start)
        for cell in range(work.shape[1]):
            work[0, cell] *= values[first + offsets[place, cell]]
    for channel in range(1, len(work) if slots[slot, _UTILITIES] >= 0 else 0):
        first = np.uint64(slots[slot, _UTILITIES] + (channel - 1) * slots[slot, _CELLS] + start)
        for cell in range(work.shape[1]):
            work[channel, cell] += values[first + offsets[place, cell]]


@inlined
def _add_up(work: Floats, offsets: Integers, result: Floats, start: int, cells: int) -> None:
    block = work.shape[1]
    for channel in range(len(work) - 1, -1, -1):
        first = np.uint64(channel * cells + start)
        if channel:
            for cell in range(block):
                work[channel, cell] *= work[0, cell]
        if offsets[0, block - 1]:
            for cell in range(block):
                result[first + offsets[0, cell]] += work[channel, cell]
        else:
            total = 0.0
            for cell in range(block):
                total += work[channel, cell]
            result[first] += total


@kernel
def send(
    values: Floats, slots: Integers, cliques: Integers, members: Integers, sizes: Integers, channels: int, way: Integers
) -> None:
    """Each row of `way` is a clique and its neighbour. Messages are rescaled, so that findings cannot underflow."""
    for step in range(len(way)):
        source, target = way[step]
        slot = cliques[min(source, target), _MESSAGE]
        message = values[slots[slot, _WEIGHTS] :]
        marginal(values, slots, cliques, members, sizes, channels, source, slot, message)
        weights = message[: slots[slot, _CELLS]]
        weights /= max(weights.max(), _TINY)
