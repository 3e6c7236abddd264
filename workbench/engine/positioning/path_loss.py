"""The terms of each transmitter's own trend: distance, bearing and floors between."""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array, Floats
from workbench.engine.parallel import spans
from workbench.engine.positioning.survey import Places, Transmitters

TERMS = ("constant", "log distance", "floors between", "east", "north")
"""`east` and `north` are the bearing's cosine and sine, which stand for an antenna of unknown direction."""

_FREE_SPACE_SLOPE_DB = -20 / np.log(10)
"""For each unit of ln(distance): 20 dB a decade."""
_USUAL_FLOOR_LOSS_DB = -8.0
"""For each floor between: more than wood takes, and less than reinforced concrete."""
_PLACES_BEHIND_USUAL_SLOPES = 3.0
"""Those two count as this many places, so they decide only what a survey leaves open."""
_USUAL_SHADOWING_DB = 5.0
_PLACES_BEHIND_USUAL_SHADOWING = 4
"""The standard deviation about a trend is drawn to the usual one, since a tiny survey could put it at 0."""
_LEAST_OFFSET_VARIANCE_DB2 = 2.0
"""Even transmitters of one make differ by a decibel or so."""
_SOURCE_FADING_DB = 3.0
"""A place this much weaker than the strongest counts 1/e as much towards where a transmitter is."""
_LEAST_USUAL_SHARE_OF_SITE = 1 / 30
"""Keeps the usual distance from 0 where each transmitter was heard at one place."""
_LEAST_USUAL_METRES = 1e-3
_SOFTENING_IF_PLACED = 1 / 8
"""As a share of the usual distance: an antenna 2 m overhead, where signals carry 16 m."""
_SOFTENING_IF_GUESSED = 1 / 3
"""A guessed position is vague, so its trend must not have a sharp peak."""
_TRANSMITTERS_AT_ONCE = 16
"""Their terms then fit in the processor's cache."""


@dataclass(frozen=True, eq=False)
class Sources:
    """Where each signal comes from (transmitters, 3); x is NaN if it was neither placed nor heard.

    `softening` and `usual_distance` are metres.
    """

    points: Floats
    softening: float
    usual_distance: float

    def terms(self, points: Floats) -> Array:
        """(transmitters, TERMS, points). Distance is softened as if the antenna hung above the device."""
        # Single precision is enough only near the origin, and coordinates may run to millions.
        origin = points[0] if len(points) else 0
        apart = np.ascontiguousarray((points - origin).T, np.float32)
        east, north, floors = apart[:, None] - np.nan_to_num(self.points - origin).T.astype(np.float32)[..., None]
        distances = np.sqrt(east * east + north * north + np.float32(self.softening**2))
        terms = np.empty((len(self.points), len(TERMS), len(points)), np.float32)
        terms[:, 0] = 1
        np.log(distances / np.float32(self.usual_distance), out=terms[:, 1])
        np.abs(floors, out=terms[:, 2])
        np.divide(east, distances, out=terms[:, 3])
        np.divide(north, distances, out=terms[:, 4])
        terms[np.isnan(self.points[:, 0]), 1:] = 0
        return terms

    def at(self, points: Floats) -> "Sources":
        """Others on the same site."""
        return Sources(points, self.softening, self.usual_distance)

    def trends(self, coefficients: Array, points: Floats) -> Array:
        """(transmitters, trends, points), from coefficients (transmitters, trends, TERMS)."""
        trends = np.empty((*coefficients.shape[:2], len(points)), np.float32)
        for span in spans(len(self.points), _TRANSMITTERS_AT_ONCE):
            some = slice(*span)
            trends[some] = coefficients[some].astype(np.float32) @ self.at(self.points[some]).terms(points)
        return trends


def source_points(places: Places, transmitters: Transmitters) -> Floats:
    """A transmitter without coordinates, or without a floor, is taken to be amid the places where it is strongest."""
    place, transmitter = np.nonzero(places.heard)
    count = len(transmitters.powers)
    levels = places.levels[place, transmitter]
    strongest = np.full(count, -np.inf)
    np.maximum.at(strongest, transmitter, levels)
    shares = places.heard[place, transmitter] / places.rows[place]
    weights = shares * np.exp((levels - strongest[transmitter]) / _SOURCE_FADING_DB)
    sums = np.column_stack([np.bincount(transmitter, weights * axis, count) for axis in places.points[place].T])
    with np.errstate(invalid="ignore"):
        points = sums / np.bincount(transmitter, weights, count)[:, None]
    points[:, 2] = np.nan_to_num(points[:, 2]).round()
    points[transmitters.placed, :2] = transmitters.positions[transmitters.placed]
    if transmitters.floors is not None:
        points[:, 2] = np.where(np.isnan(transmitters.floors), points[:, 2], transmitters.floors)
    return points


def find_sources(places: Places, transmitters: Transmitters) -> Sources:
    points = source_points(places, transmitters)
    place, transmitter = np.nonzero(places.heard)
    distances = np.hypot(*(places.points[place, :2] - points[transmitter, :2]).T)
    extent = np.ptp(places.points[:, :2], axis=0).max()
    usual = max(float(np.median(distances)), float(extent) * _LEAST_USUAL_SHARE_OF_SITE, _LEAST_USUAL_METRES)
    softening = _SOFTENING_IF_PLACED if len(transmitters.placed) else _SOFTENING_IF_GUESSED
    return Sources(points, usual * softening, usual)


@dataclass(frozen=True, eq=False)
class SharedTrend:
    """`coefficients` of the TERMS, the `variance` about them, and the variance of transmitters' own offsets (dB²)."""

    coefficients: Floats
    variance: float
    offset_variance: float


def shared_trend(places: Places, terms: Array) -> SharedTrend:
    """What all transmitters have in common. `terms` are theirs at the places."""
    place, transmitter = np.nonzero(places.heard)
    columns = np.column_stack([terms[transmitter, 1:3, place], places.levels[place, transmitter]])
    _, own, counts = np.unique(transmitter, return_inverse=True, return_counts=True)
    means = np.column_stack([np.bincount(own, column) / counts for column in columns.T])
    centred = columns - means[own]
    within = centred[:, :2]
    usual = np.array([_FREE_SPACE_SLOPE_DB, _USUAL_FLOOR_LOSS_DB])
    precision = within.T @ within + _PLACES_BEHIND_USUAL_SLOPES * np.eye(2)
    slopes = usual + np.linalg.solve(precision, within.T @ (centred[:, 2] - within @ usual))
    squares = np.square(centred[:, 2] - within @ slopes).sum()
    squares += _PLACES_BEHIND_USUAL_SHADOWING * _USUAL_SHADOWING_DB**2
    variance = float(squares / (len(centred) - len(counts) + _PLACES_BEHIND_USUAL_SHADOWING))
    offsets = means[:, 2] - means[:, :2] @ slopes
    offset_variance = max(offsets.var() - np.mean(variance / counts), _LEAST_OFFSET_VARIANCE_DB2)
    return SharedTrend(np.array([offsets.mean(), *slopes, 0, 0]), variance, float(offset_variance))
