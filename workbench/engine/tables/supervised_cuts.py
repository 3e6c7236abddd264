"""Cut points that tell a target's classes apart, as `discretisation` describes cuts."""

import math

import numpy as np

from workbench.arrays import Flags, Floats, Integers
from workbench.engine.kernel import kernel
from workbench.engine.tables.discretisation import roundest

_TIE = 1e-9


def fayyad_irani(values: Floats, target: Integers) -> Floats:
    """Splits again and again where the target's entropy falls most, while the MDL rule agrees. May give no cut.

    Rows whose target is -1 are left out.
    """
    known = np.flatnonzero(np.isfinite(values) & (target >= 0))
    order = known[np.argsort(values[known])]
    return cuts_of_sorted(values[order], target[order])


def cuts_of_sorted(values: Floats, target: Integers) -> Floats:
    """For finite values in rising order, each with a class."""
    is_start = np.zeros(len(values), dtype=np.bool_)
    if len(values):
        _split(values, target.astype(np.int32), int(target.max()) + 1, is_start)
    return np.array([roundest(*values[start - 1 : start + 1].tolist()) for start in is_start.nonzero()[0]], dtype=float)


@kernel
def _split(values: Floats, target: Integers, classes: int, is_start: Flags) -> None:
    terms = np.zeros(len(values) + 1)
    for count in range(2, len(terms)):
        terms[count] = count * math.log(count)
    # The ranges that are still to be tried follow one another, so their ends are marked in `is_start` itself.
    first = 0
    stop = len(values)
    counts = np.zeros((3, classes), dtype=np.int64)
    while first < len(values):
        for label in range(classes):
            counts[0, label] = counts[1, label] = 0
        for place in range(first, stop):
            counts[0, target[place]] += 1
        left = right = 0.0
        for label in range(classes):
            right += terms[counts[0, label]]
        best = first
        least = math.inf
        for place in range(first + 1, stop):
            label = target[place - 1]
            passed = counts[1, label]
            counts[1, label] += 1
            left += terms[passed + 1] - terms[passed]
            right += terms[counts[0, label] - passed - 1] - terms[counts[0, label] - passed]
            entropy = terms[place - first] - left + terms[stop - place] - right
            if values[place] > values[place - 1] and entropy < least - _TIE:
                best = place
                least = entropy
        if best > first:
            for label in range(classes):
                counts[1, label] = 0
                counts[2, label] = counts[0, label]
            for place in range(first, best):
                counts[1, target[place]] += 1
                counts[2, target[place]] -= 1
            if _pays_for_itself(counts, terms):
                is_start[best] = True
                stop = best
                continue
        first = stop
        stop += 1
        while stop < len(values) and not is_start[stop]:
            stop += 1


@kernel
def _pays_for_itself(whole_left_right: Integers, terms: Floats) -> bool:
    gain = cost = 0.0
    for part in range(3):
        total = present = 0
        entropy = 0.0
        for count in whole_left_right[part]:
            total += count
            present += count > 0
            entropy -= terms[count]
        entropy += terms[total]
        sign = -1 if part else 1
        gain += sign * entropy
        cost -= sign * present * entropy / total
        if not part:
            cost += math.log(total - 1) + present * math.log(3) + math.log1p(-2 / 3.0**present)
    return gain > max(cost, _TIE)
