"""Where to survey next: the points that bring the survey nearest to wherever a device may be.

A sparse survey's largest errors come from the parts of the site that it missed, so the points may extend it.
"""

import numpy as np
from scipy.spatial import KDTree

from workbench.arrays import Flags, Floats
from workbench.engine.positioning.survey import floors_apart
from workbench.engine.progress import Progress

_DEVICES = 4096
_NEIGHBOURS = 8
_NEIGHBOURS_FOR_A_FURTHER_FLOOR = 2
"""Some are then right above or below, and say nothing of the site's shape."""
_WIDTH = 2.0
"""Devices scatter about a place this many times as far as its neighbours do."""
_DIRECTIONS = 32
"""The survey's outline is its reach in each of these."""
_OUTSIDE_FOR_A_CORNER = 2
"""A new place lies outside the outline about as often as a surveyed one is a corner of it (Efron, 1965).

Errors there are larger, so it counts for more.
"""
_STEPS_ACROSS = np.array([1, 2, 4])
"""Where to look for the far side of a gap, in multiples of the way to its near side."""


def suggested_points(places: Floats, count: int, progress: Progress) -> Floats:
    """(count, 3), best first. Each most shortens the mean way from a device to the nearest place or earlier point."""
    surveyed = KDTree(floors_apart(places))
    devices = _devices(places)
    ways = surveyed.query(floors_apart(devices))[0]
    gaps = surveyed.query(surveyed.data, 2)[0][:, 1]
    # An even survey was laid out to cover its site and ends near the walls. A patchy one may have missed much more.
    unevenness = gaps.max() / np.median(gaps)
    is_near = ways < unevenness * gaps.max()
    weights = _weights(places, devices, is_near) * (is_near | _is_between(surveyed, floors_apart(devices)))
    devices, ways, weights = (part[weights > 0] for part in (devices, ways, weights))
    apart = floors_apart(devices)
    nearer = KDTree(apart).query_ball_point(apart, ways)
    device = np.repeat(np.arange(len(devices)), list(map(len, nearer)))
    point = np.concatenate(nearer)
    distances = np.hypot(*(devices[device, :2] - devices[point, :2]).T)
    chosen: list[int] = []
    while len(chosen) < count and (helps := distances < ways[device]).any():
        progress.check()
        device, point, distances = device[helps], point[helps], distances[helps]
        chosen.append(int(np.bincount(point, weights[device] * (ways[device] - distances)).argmax()))
        served = point == chosen[-1]
        ways[device[served]] = distances[served]
    return devices[chosen]


def _devices(places: Floats) -> Floats:
    """Draws from a kernel density of the places. A kernel has the shape of the neighbours, so it follows a corridor.

    Floors tend to share a plan, so neighbours are taken from all of them, and a device is on the floor of any one.
    """
    random = np.random.default_rng(0)
    flat = places[:, :2]
    count = min(_NEIGHBOURS + _NEIGHBOURS_FOR_A_FURTHER_FLOOR * (len(np.unique(places[:, 2])) - 1), len(places) - 1)
    distances, neighbours = KDTree(flat).query(flat, count + 1)
    # A lone place's kernel is wider than a crowded one's, but not in full proportion.
    spreads = np.maximum(distances.mean(axis=1), 1e-9)
    widths = _WIDTH * np.sqrt(spreads.mean() / spreads / count)
    about = np.arange(_DEVICES) * len(places) // _DEVICES
    steps = (flat[neighbours] - flat[:, None]) * widths[:, None, None]
    offsets = np.einsum("dn,dna->da", random.normal(size=(_DEVICES, count + 1)), steps[about])
    floors = places[neighbours[about, random.integers(count + 1, size=_DEVICES)], 2]
    return np.column_stack([flat[about] + offsets, floors])


def _is_between(surveyed: KDTree, devices: Floats) -> Flags:
    """Whether going straight away from the nearest place leads to others: so in a gap, but not in the bend of an L."""
    ways, nearest = surveyed.query(devices)
    onward = devices + _STEPS_ACROSS[:, None, None] * (devices - surveyed.data[nearest])
    return (surveyed.query(onward)[0] < ways / 2).any(axis=0)


def _weights(places: Floats, devices: Floats, is_near: Flags) -> Floats:
    """Devices outside the survey's outline count only if near, and for no more than their due share in all."""
    angles = 2 * np.pi * (np.arange(_DIRECTIONS) + 0.5) / _DIRECTIONS
    directions = np.array([np.cos(angles), np.sin(angles)])
    reaches = places[:, :2] @ directions
    is_inside = (devices[:, :2] @ directions <= reaches.max(axis=0)).all(axis=1)
    weights = (is_inside | is_near).astype(float)
    share = _OUTSIDE_FOR_A_CORNER * len(np.unique(reaches.argmax(axis=0))) / len(places)
    if (outside := weights[~is_inside].sum()) > share * weights.sum():
        weights[~is_inside] *= share / (1 - share) * max(1, int(is_inside.sum())) / outside
    return weights
