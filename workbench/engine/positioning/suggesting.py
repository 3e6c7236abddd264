"""Where to survey next: the points that bring the survey nearest to wherever a device may be.

A sparse survey's largest errors come from the parts of the site that it missed, so the points may extend it.
"""

import numpy as np
from scipy.spatial import KDTree
from scipy.special import ndtri

from workbench.arrays import Flags, Floats
from workbench.engine.positioning.survey import floors_apart
from workbench.engine.progress import Progress

_DEVICES = 4096
_NEIGHBOURS = 8
_WIDTH = 1.5
"""Devices scatter about a place by this multiple of the mean distance to its neighbours."""
_EVEN_STEPS = np.array([0.7548776662, 0.5698402910])
"""Their multiples, less whole numbers, fill the unit square evenly (the R2 sequence)."""
_DIRECTIONS = 32
"""The survey's outline is its reach in each of these."""
_OUTSIDE_FOR_A_CORNER = 2
"""A new place lies outside the outline about as often as a surveyed one is a corner of it (Efron, 1965).

Errors there are larger, so it counts for more.
"""


def suggested_points(places: Floats, spacing: float, count: int, progress: Progress) -> Floats:
    """(count, 3), best first. Each most shortens the mean way from a device to the nearest place or earlier point."""
    gaps, spreads = _to_neighbours(places, spacing)
    devices = _devices(places, spreads)
    ways = KDTree(floors_apart(places)).query(floors_apart(devices))[0]
    # An even survey was laid out to cover its site and ends near the walls. A patchy one may have missed much more.
    unevenness = gaps.max() / np.median(gaps)
    weights = _weights(places, devices, ways < unevenness * gaps.max())
    devices, ways, weights = (part[weights > 0] for part in (devices, ways, weights))
    apart = floors_apart(devices)
    nearer = KDTree(apart).query_ball_point(apart, ways)
    device = np.repeat(np.arange(len(devices)), list(map(len, nearer)))
    point = np.concatenate(nearer)
    distances = np.hypot(*(devices[device, :2] - devices[point, :2]).T)
    chosen = []
    for _ in range(min(count, len(devices))):
        progress.check()
        helps = distances < ways[device]
        device, point, distances = device[helps], point[helps], distances[helps]
        chosen.append(np.bincount(point, weights[device] * (ways[device] - distances)).argmax())
        served = point == chosen[-1]
        ways[device[served]] = distances[served]
    return devices[chosen]


def _to_neighbours(places: Floats, spacing: float) -> Floats:
    """(2, places): the distance to the nearest other on the floor and the mean to several, or else `spacing`."""
    distances = np.full((2, len(places)), spacing)
    for floor in np.unique(places[:, 2]):
        here = places[:, 2] == floor
        if others := min(_NEIGHBOURS, int(here.sum()) - 1):
            nearest = KDTree(places[here]).query(places[here], others + 1)[0][:, 1:]
            distances[:, here] = nearest[:, 0], nearest.mean(axis=1)
    return distances


def _devices(places: Floats, spreads: Floats) -> Floats:
    """Even draws from a kernel density of the places, whose kernels are wider where the survey is thin."""
    widths = _WIDTH * np.sqrt(spreads * spreads.mean())
    draws = np.arange(1, _DEVICES + 1)
    about = (draws - 1) * len(places) // _DEVICES
    devices = places[about]
    devices[:, :2] += widths[about, None] * ndtri(draws[:, None] * _EVEN_STEPS % 1)
    return devices


def _weights(places: Floats, devices: Floats, is_near: Flags) -> Floats:
    """Devices outside their floor's outline count only if near, and for no more than their due share in all."""
    angles = 2 * np.pi * (np.arange(_DIRECTIONS) + 0.5) / _DIRECTIONS
    directions = np.array([np.cos(angles), np.sin(angles)])
    weights = np.ones(len(devices))
    for floor in np.unique(places[:, 2]):
        reaches = places[places[:, 2] == floor, :2] @ directions
        here = devices[:, 2] == floor
        outside = here & (devices[:, :2] @ directions > reaches.max(axis=0)).any(axis=1)
        weights[outside] = is_near[outside]
        share = _OUTSIDE_FOR_A_CORNER * len(np.unique(reaches.argmax(axis=0))) / len(reaches)
        if weights[outside].sum() > share * weights[here].sum():
            inside = max(1, int((here & ~outside).sum()))
            weights[outside] *= share / (1 - share) * inside / weights[outside].sum()
    return weights
