"""Scans that resemble each other far more than any of the survey's were made at one spot, and can share an estimate."""

import numpy as np
from scipy.spatial import KDTree

from workbench.arrays import Array, Floats, Integers
from workbench.engine.kernel import summing_kernel
from workbench.engine.positioning.grid import Estimates
from workbench.engine.positioning.survey import floors_apart

_RIVALS = 24
"""Each scan is compared with this many whose estimates are nearest."""
_TWIN_SHARE = 0.8
"""A scan is a full twin within this share of the distance to the likest fingerprint of the survey.

Any more, and scans that are all from different places would lose over 3% of their accuracy.
"""
_FADING = 16
_REACH_IN_SPREADS = 2.0
"""Scans whose estimates lie further apart than this are alike by chance."""


@summing_kernel
def _distances(powed: Array, others: Integers, distances: Floats) -> None:
    for scan in range(len(others)):
        own = powed[scan]
        for rival in range(others.shape[1]):
            other = powed[others[scan, rival]]
            apart = total = np.float32(1e-12)
            for transmitter in range(len(own)):
                apart += abs(own[transmitter] - other[transmitter])
                total += own[transmitter] + other[transmitter]
            distances[scan, rival] = apart / total


def with_twins(found: Estimates, powed: Array, nearest: Array, usual: float) -> Estimates:
    """`powed` are the scans' fingerprints, all different, and `nearest` their distances from the survey's.

    Where those exceed the `usual` one of held-out scans, the survey is out of date, which makes no two scans twins.
    """
    nearest = nearest * min(1, usual / np.median(nearest))
    points = floors_apart(found.points)
    gaps, others = KDTree(points).query(points, list(range(1, min(_RIVALS, len(points)) + 1)))
    distances = np.empty(others.shape)
    _distances(powed, others, distances)
    weights = np.minimum(1, _TWIN_SHARE * nearest[:, None] / distances) ** _FADING
    weights *= np.exp(-np.square(gaps / (_REACH_IN_SPREADS * found.spreads[:, None])))
    weights /= np.square(found.spreads[others])
    shared = np.einsum("sr,srd->sd", weights, found.points[others, :2]) / weights.sum(axis=1, keepdims=True)
    return Estimates(np.column_stack([shared, found.points[:, 2]]), found.spreads)
