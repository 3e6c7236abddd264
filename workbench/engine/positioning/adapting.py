"""Locates a table of scans with Auto, learning from all of them how they differ from the survey."""

import numpy as np
from scipy.spatial.distance import cdist

from workbench.arrays import Array, Flags, Floats, Integers
from workbench.engine.parallel import parallel_map, spans
from workbench.engine.positioning.agreement import Agreement
from workbench.engine.positioning.auto import Finder
from workbench.engine.positioning.evidence import PROPAGATION
from workbench.engine.positioning.fingerprints import Fingerprints
from workbench.engine.positioning.grid import SCANS_AT_ONCE, Estimates
from workbench.engine.positioning.locator import Locator
from workbench.engine.positioning.methods import Found, hearing_any, shades
from workbench.engine.positioning.propagation import Likelihood
from workbench.engine.positioning.shift import Shift, Sighting, estimate_shift
from workbench.engine.positioning.trial import STATED_COVERAGE
from workbench.engine.positioning.twins import with_twins
from workbench.engine.progress import Progress

_SHIFT_SCANS = 400
"""The shift is estimated from at most this many, spread over the devices."""
_NEIGHBOURHOOD_IN_ERRORS = 3.0
_LEAST_LIKELIHOOD = 1e-9
"""Of a cell that is no candidate, so that a track can pass through it."""
_SCANS_BEHIND_USUAL_DISTANCE = 10
_USUAL_LATER_DISTANCE = 1.05
"""Until scans show otherwise, they are taken to lie a little further from the map than the survey's own."""
_WIDENING_POWER = 1.5
"""Errors grow a little faster than that distance, since more scans are then taken for another place altogether."""
_LEAST_WIDENING = 0.85
"""Scans may agree with the map only because they were made where signals are strong."""
_PLACES_FOR_A_RADIUS = 100


def finder_of(locator: Locator, prints: Fingerprints) -> Finder:
    assert locator.auto is not None
    propagation = None
    if locator.propagation is not None and locator.auto.weights[PROPAGATION] > 0:
        propagation = Likelihood(locator.propagation, locator.transmitters, locator.grid.points)
    return Finder(locator.auto, locator.grid, locator.survey, prints, propagation)


def _distinct(readings: Array, devices: Integers) -> tuple[Integers, Integers]:
    """The first of each set of equal scans, in an order that owes nothing to the table's, and each scan's set.

    Phones repeat their last scan when asked too soon, and a repeat is no further evidence.
    """
    keys = np.einsum("st,t->s", np.fmin(readings, 1e3), np.random.default_rng(0).random(readings.shape[1]))
    keys = (keys * 1e4 % 1) + 1j * devices
    _, firsts, sets = np.unique(keys, return_index=True, return_inverse=True)
    return firsts, sets


def _shift(finder: Finder, readings: Array, devices: Integers, none: Shift, progress: Progress) -> Shift:
    order = np.argsort(devices, kind="stable")
    turns = np.arange(len(order)) - np.searchsorted(devices[order], devices[order])
    sample = order[np.argsort(turns, kind="stable")[:_SHIFT_SCANS]]
    readings = readings[sample]
    devices = devices[sample]
    side = _NEIGHBOURHOOD_IN_ERRORS * finder.auto.usual_error

    def sight(shift: Shift) -> Sighting:
        shifted = finder.allowing_for(shift)
        corrected = shift.corrected(readings, devices)
        pieces = spans(len(readings), SCANS_AT_ONCE)
        found = parallel_map(lambda span: shifted.find(corrected[slice(*span)], progress), pieces, progress)
        squares = np.concatenate([own.estimates.points for own in found]) // (side, side, 1)
        neighbourhoods = np.unique(squares, axis=0, return_inverse=True)[1]
        return Sighting(Agreement.joined([own.agreement for own in found]), neighbourhoods)

    return estimate_shift(readings, devices, none, sight, finder.auto.signals, finder.auto.baseline)


def by_auto(
    locator: Locator,
    prints: Fingerprints,
    readings: Array,
    devices: Integers,
    adapt: bool,
    pictures: Array,
    progress: Progress,
) -> Found:
    """`devices` number the scans' devices from 0. Also fills `pictures` (first scans, cells) with `shades`."""
    finder = finder_of(locator, prints)
    auto = finder.auto
    shift = Shift.none(auto.baseline, int(devices.max(initial=0)) + 1, readings.shape[1])
    rows = hearing_any(readings, auto.signals.known)
    unlike = np.zeros(len(readings), bool)
    if not len(rows):
        return Found(Estimates.gathered(len(readings), []), unlike=unlike)
    firsts, sets = _distinct(readings[rows], devices[rows])
    firsts = rows[firsts]
    if adapt:
        progress.report(0.85, "Comparing the scans with the survey")
        shift = _shift(finder, readings[firsts], devices[firsts], shift, progress)
        finder = finder.allowing_for(shift)
    progress.report(0.9, "Locating the scans")
    # Scans with one strongest transmitter need the same parts of the map, which then stay in the processor's cache.
    strongest = np.argmax(readings == np.fmax.reduce(readings, axis=1, keepdims=True), axis=1)
    order = np.argsort(strongest[firsts], kind="stable")
    firsts = firsts[order]
    sets = np.argsort(order)[sets]

    def corrected(some: Integers) -> Array:
        return np.where(finder.evidence.known, shift.corrected(readings[some], devices[some]), np.float32(np.nan))

    powed = np.empty((len(firsts), readings.shape[1]), np.float32)

    def piece(span: tuple[int, int]) -> tuple[Estimates, Agreement, Array]:
        some = firsts[slice(*span)]
        own = corrected(some)
        found = finder.find(own, progress)
        kept = some < len(pictures)
        pictures[some[kept, None], found.posteriors.cells[kept]] = shades(found.posteriors.chances[kept])
        powed[slice(*span)] = prints.powing(own)
        return found.estimates, found.agreement, found.nearest

    estimates, agreements, nearest = zip(*parallel_map(piece, spans(len(firsts), SCANS_AT_ONCE), progress), strict=True)
    found = Estimates.joined(estimates)
    agreed = Agreement.joined(agreements)
    is_unlike = auto.baseline.is_unlike(agreed)
    widening = np.full(len(firsts), _USUAL_LATER_DISTANCE**_WIDENING_POWER)
    if adapt:
        found = with_twins(found, powed, np.concatenate(nearest), auto.usual_nearest)
        widening = _widening(agreed.distance / auto.baseline.distance, devices[firsts], ~is_unlike)
        # With fewer transmitters, some cell matches more easily.
        widening = np.maximum(widening, _USUAL_LATER_DISTANCE**_WIDENING_POWER * shift.lost.any())
    found = Estimates(found.points, found.spreads * widening)
    found.spreads[is_unlike] = np.maximum(
        found.spreads[is_unlike], _radii_over_site(found.points[is_unlike], auto.places) / locator.scales["auto"]
    )
    unlike[rows] = is_unlike[sets]
    repeats = (rows < len(pictures)) & (rows != firsts[sets])
    pictures[rows[repeats]] = pictures[firsts[sets[repeats]]]

    def likelihoods(some: Integers) -> Array:
        posteriors = finder.find(corrected(some), progress).posteriors
        evidence = posteriors.everywhere(len(auto.log_prior)) * np.exp(-auto.log_prior)
        evidence[unlike[some]] = 1
        return evidence / evidence.sum(axis=1, keepdims=True) + _LEAST_LIKELIHOOD

    def gaps(some: Integers, cells: Integers) -> Array:
        return (corrected(some) - auto.signals.levels.T[cells]) / np.sqrt(auto.signals.variances.T[cells])

    everyone = Estimates.gathered(len(readings), [(rows, Estimates(found.points[sets], found.spreads[sets]))])
    return Found(everyone, likelihoods, "median", unlike, shift if adapt else None, float(widening.mean()), gaps)


def _widening(distances: Floats, devices: Integers, usable: Flags) -> Floats:
    """What no correction takes away pushes positions off, in step with the scans' `distances` from the map.

    Those are multiples of the held-out scans'. Each device's mean is drawn towards that of all, and that to the usual.
    """
    behind = _SCANS_BEHIND_USUAL_DISTANCE
    overall = (distances @ usable + behind * _USUAL_LATER_DISTANCE) / (usable.sum() + behind)
    own = (np.bincount(devices, distances * usable) + behind * overall) / (np.bincount(devices, usable) + behind)
    return np.maximum(own[devices] ** _WIDENING_POWER, _LEAST_WIDENING)


def _radii_over_site(points: Floats, places: Floats) -> Floats:
    """A scan that the map cannot explain could be anywhere, so its circle holds 90% of the survey."""
    sample = places[:: 1 + len(places) // _PLACES_FOR_A_RADIUS]
    return np.quantile(cdist(points[:, :2], sample[:, :2]), STATED_COVERAGE, axis=1)
