"""Extremely randomised trees (Geurts, Ernst and Wehenkel 2006), each grown on half of the known rows.

No tree is kept. The other half and the gaps follow each split as it is made, and take their leaf's mean.
"""

import numpy as np

from workbench.arrays import Array, Floats, Integers
from workbench.engine.kernel import inlined, summing_kernel

_SMALLEST_LEAF = 2
_SMALLEST_SPLIT = 8
_ROWS_THAT_JUDGE = 160
"""A split of more rows is judged by a sample of them."""


def forest_predictions(
    features: Floats, slots: Integers, amounts: Floats, outputs: int, trees: int, random: np.random.Generator
) -> Floats:
    """`features` (features, rows) has the known rows first. Each has its `amounts` in the output at its `slots`, and 0
    in the others. The answer (rows, outputs) predicts a known row only by the trees that were grown without it."""
    known = len(slots)
    rows = features.shape[1]
    features = np.ascontiguousarray(features, dtype=np.float32)
    # numba need not test an unsigned index for a count from the end.
    slots = slots.astype(np.uint32)
    sums = np.zeros((rows, outputs))
    tried = min(len(features), 2 + len(features) // 2, 16)
    for _ in range(trees // 2):
        halves = np.array_split(random.permutation(known).astype(np.uint32), 2)
        for grown, left_out in (halves, halves[::-1]):
            riders = np.concatenate([left_out, np.arange(known, rows, dtype=np.uint32)])
            _grow(features, slots, amounts, grown.copy(), riders, tried, int(random.integers(1, 2**62)), sums)
    sums[:known] *= 2
    return sums / (trees // 2 * 2)


@inlined
def _next(state: Array, below: int) -> int:
    """A linear congruential generator, whose high bits serve."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.int64(((state[0] >> np.uint64(32)) * np.uint64(below)) >> np.uint64(32))  # type: ignore[return-value]


@inlined
def _partition(rows: Integers, first: int, stop: int, values: Floats, cut: float) -> int:
    middle = first
    for place in range(first, stop):
        row = rows[place]
        rows[place] = rows[middle]
        rows[middle] = row
        middle += values[row] <= cut
    return middle


@summing_kernel
def _grow(
    features: Floats,
    slots: Integers,
    amounts: Floats,
    grown: Integers,
    riders: Integers,
    tried: int,
    seed: int,
    sums: Floats,
) -> None:
    state = np.full(1, seed, dtype=np.uint64)
    outputs = sums.shape[1]
    totals = np.empty(outputs)
    lefts = np.empty(outputs)
    judges = np.empty(_ROWS_THAT_JUDGE, dtype=np.uint32)
    their_slots = np.empty(_ROWS_THAT_JUDGE, dtype=np.uint32)
    goes_left = np.empty(_ROWS_THAT_JUDGE, dtype=np.int32)
    their_amounts = np.empty(_ROWS_THAT_JUDGE)
    pending = [(0, len(grown), 0, len(riders))]
    while pending:
        first, stop, first_rider, stop_rider = pending.pop()
        if first_rider == stop_rider or first == stop:
            continue
        stride = 1 + (stop - first) // _ROWS_THAT_JUDGE
        size = (stop - first + stride - 1) // stride
        totals[:] = 0.0
        squares = 0.0
        for judge in range(size):
            row = judges[judge] = grown[first + judge * stride]
            their_slots[judge] = slots[row]
            their_amounts[judge] = amounts[row]
            totals[slots[row]] += amounts[row]
            squares += amounts[row] ** 2
        best = 0.0
        for output in range(outputs):
            best += totals[output] ** 2 / size
        chosen, chosen_cut = -1, 0.0
        is_mixed = stride > 1 or squares > best * (1 + 1e-9)
        for _ in range(tried if size >= _SMALLEST_SPLIT and is_mixed else 0):
            # The first feature is the linear prediction, which sums up the others and deserves more tries.
            feature = max(0, _next(state, len(features) + len(features) // 5) - len(features) // 5)
            cut = (features[feature, judges[_next(state, size)]] + features[feature, judges[_next(state, size)]]) / 2
            left = 0
            amount_left = 0.0
            for judge in range(size):
                goes_left[judge] = features[feature, judges[judge]] <= cut
                left += goes_left[judge]
                amount_left += their_amounts[judge] * goes_left[judge]
            if min(left, size - left) < _SMALLEST_LEAF:
                continue
            lefts[0] = amount_left
            if outputs > 1:
                lefts[:] = 0.0
                for judge in range(size):
                    lefts[their_slots[judge]] += their_amounts[judge] * goes_left[judge]
            score = 0.0
            for output in range(outputs):
                score += lefts[output] ** 2 / left + (totals[output] - lefts[output]) ** 2 / (size - left)
            if score > best:
                best, chosen, chosen_cut = score, feature, cut
        if chosen >= 0:
            middle = _partition(grown, first, stop, features[chosen], chosen_cut)
            middle_rider = _partition(riders, first_rider, stop_rider, features[chosen], chosen_cut)
            pending.append((first, middle, first_rider, middle_rider))
            pending.append((middle, stop, middle_rider, stop_rider))
            continue
        for output in range(outputs):
            if totals[output]:
                for place in range(first_rider, stop_rider):
                    sums[riders[place], output] += totals[output] / size
