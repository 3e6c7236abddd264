"""Locates scans by each method of a fitted site."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array, Flags, Integers
from workbench.engine.parallel import parallel_map, spans
from workbench.engine.positioning.fingerprints import Fingerprints, Neighbours
from workbench.engine.positioning.grid import SCANS_AT_ONCE, Estimates, Grid, normalised, summarise
from workbench.engine.positioning.locator import SUMMARIES, Locator
from workbench.engine.positioning.propagation import Likelihood
from workbench.engine.positioning.shift import Shift
from workbench.engine.positioning.survey import Transmitters
from workbench.engine.progress import Progress


@dataclass(frozen=True, eq=False)
class Found:
    """A method's answer. `likelihoods` gives, for some of the scans, their evidence in every cell without any prior.

    Auto alone says which scans are `unlike` the survey, what `shift` it allowed for, the usual `widening` of the
    circles, and the readings' `gaps` from the map at given cells, in standard deviations.
    """

    estimates: Estimates
    likelihoods: Callable[[Integers], Array] | None = None
    summary: str = "median"
    unlike: Flags | None = None
    shift: Shift | None = None
    widening: float = 1.0
    gaps: Callable[[Integers, Integers], Array] | None = None


def hearing_any(readings: Array, usable: Array) -> Integers:
    """A scan that heard none of the `usable` transmitters gets no position."""
    return np.flatnonzero(np.isfinite(readings)[:, usable].any(axis=1))


def shades(posteriors: Array) -> Array:
    """Posteriors as bytes for drawing: the square root of each cell's share of the peak."""
    return np.rint(255 * np.sqrt(posteriors / posteriors.max(axis=1, keepdims=True))).astype(np.uint8)


def by_cell_id(transmitters: Transmitters, readings: Array) -> Estimates:
    rows = hearing_any(readings, transmitters.placed)
    strongest = transmitters.placed[np.nanargmax(readings[rows][:, transmitters.placed], axis=1)]
    floors = np.full(len(rows), np.nan) if transmitters.floors is None else transmitters.floors[strongest]
    found = Estimates(np.column_stack([transmitters.positions[strongest], floors]), np.ones(len(rows)))
    return Estimates.gathered(len(readings), [(rows, found)])


def by_neighbours(locator: Locator, neighbours: Neighbours) -> Estimates:
    found = neighbours.estimates(locator.survey)
    return Estimates(found.points, found.spreads + locator.least_spread)


def by_fingerprints(locator: Locator, prints: Fingerprints, readings: Array, progress: Progress) -> Estimates:
    rows = hearing_any(readings, np.unique(locator.survey.heard[1]))

    def piece(span: tuple[int, int]) -> tuple[Integers, Estimates]:
        some = rows[slice(*span)]
        return some, by_neighbours(locator, prints.neighbours(readings[some], progress))

    return Estimates.gathered(len(readings), parallel_map(piece, spans(len(rows), SCANS_AT_ONCE), progress))


def by_propagation(
    likelihood: Likelihood, grid: Grid, readings: Array, progress: Progress, pictures: Array | None = None
) -> dict[str, Estimates]:
    """By both of the `SUMMARIES`. Also fills `pictures` (first scans, cells) with `shades`."""
    rows = hearing_any(readings, likelihood.placed)
    # Scans with the same weakest reading share the work on their silences.
    rows = rows[np.argsort(np.fmin.reduce(readings[rows][:, likelihood.placed], axis=1), kind="stable")]
    pieces = [rows[slice(*span)] for span in spans(len(rows), SCANS_AT_ONCE)]

    def piece(some: Integers) -> dict[str, Estimates]:
        posteriors = normalised(likelihood(readings[some]))
        if pictures is not None:
            kept = some < len(pictures)
            pictures[some[kept]] = shades(posteriors[kept])
        return {name: summarise(posteriors, grid, summary) for name, summary in SUMMARIES.items()}

    found = parallel_map(piece, pieces, progress)
    return {
        name: Estimates.gathered(len(readings), zip(pieces, (own[name] for own in found), strict=True))
        for name in SUMMARIES
    }


def by_model(locator: Locator, readings: Array, pictures: Array, progress: Progress) -> dict[str, Found]:
    """By the site's propagation model."""
    assert locator.propagation is not None
    likelihood = Likelihood(locator.propagation, locator.transmitters, locator.grid.points)
    found = by_propagation(likelihood, locator.grid, readings, progress, pictures)
    return {
        name: Found(found[name], lambda rows: normalised(likelihood(readings[rows])), summary)
        for name, summary in SUMMARIES.items()
    }
