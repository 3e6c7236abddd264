"""Fits the wanted methods to a survey, and tries each on held-out places."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from workbench.arrays import Integers
from workbench.engine.em import EmOptions
from workbench.engine.em_history import EmHistory
from workbench.engine.positioning.auto_fit import fit_auto
from workbench.engine.positioning.fingerprints import Fingerprints, tune_fingerprints
from workbench.engine.positioning.grid import Estimates, grid_near
from workbench.engine.positioning.locator import SUMMARIES, Locator
from workbench.engine.positioning.methods import by_cell_id, by_neighbours, by_propagation
from workbench.engine.positioning.path_loss import source_points
from workbench.engine.positioning.propagation import Likelihood, Propagation
from workbench.engine.positioning.propagation_fit import Links, Silence, fit_propagation, links_of
from workbench.engine.positioning.survey import Survey, Transmitters
from workbench.engine.positioning.trial import Trial, trial_of
from workbench.engine.progress import Progress
from workbench.engine.regression.readings import NoUniqueFitError

_MOST_LINKS = 700_000
_MOST_LINKS_IN_A_HALF = 30_000
_FEWEST_SCANS = 50
_REACH_IN_GAPS = 1.5
_CELLS_IN_AN_ERROR = 4.5
"""Finer cells than the fingerprints' mean error over this would change no position that matters."""
_USEFUL_PROPAGATION = 1.0
"""Auto consults the propagation model where its mean error is within this multiple of the fingerprints'."""


@dataclass(frozen=True, eq=False)
class PropagationFit:
    """`links` come from `scans` of the survey's rows. `halves` are quick fits without the even and the odd folds."""

    model: Propagation
    history: EmHistory
    links: Links
    scans: int
    halves: list[Propagation]


@dataclass(frozen=True, eq=False)
class Fit:
    """`held_out` are the answers for the trial. They lack the methods that need more coordinates than there are."""

    locator: Locator
    trial: Trial
    held_out: dict[str, Estimates]
    propagation: PropagationFit | None
    prints: Fingerprints


def fit_locator(
    survey: Survey,
    transmitters: Transmitters,
    wanted: Collection[str],
    silence: Silence,
    options: EmOptions,
    progress: Progress,
    first_look: Callable[[Fit], None] = lambda fit: None,
) -> Fit:
    """The survey needs at least three places, and every row must have heard something.

    `first_look` is given the fingerprints alone, which are ready long before the rest.
    """
    random = np.random.default_rng(options.seed)
    trial = trial_of(survey, transmitters, random)
    places = trial.division.places
    if places.points[:, 2].any():
        transmitters = replace(transmitters, floors=source_points(places, transmitters)[:, 2])
    hears_placed = places.heard[:, transmitters.placed].any()
    propagation = None
    if hears_placed and {"auto", *SUMMARIES} & set(wanted):
        propagation = _fit_propagation(trial, transmitters, silence, options, progress)
    progress.report(0.2, "Tuning fingerprints")
    powing, neighbours = tune_fingerprints(trial, progress)
    prints = Fingerprints(survey, powing, neighbours.rows.shape[1])
    rough_error = float(neighbours.estimates(survey).errors(trial.sample.points).mean())
    gaps = trial.division.gaps
    grid = grid_near(places.points, _REACH_IN_GAPS * float(np.quantile(gaps, 0.9)), rough_error / _CELLS_IN_AN_ERROR)
    least_spread = float(gaps.mean()) + grid.step
    locator = Locator(survey, transmitters, grid, powing, neighbours.rows.shape[1], least_spread, None, None, {})
    held_out = {"fingerprint": by_neighbours(locator, neighbours)}

    def so_far(names: Collection[str]) -> Fit:
        tried = {name: held_out[name] for name in names if name in held_out}
        scales = {name: trial.radius_scale(name, found) for name, found in tried.items()}
        return Fit(replace(locator, scales=scales), trial, tried, propagation, prints)

    first_look(so_far(["fingerprint"]))
    halves: list[Likelihood] = []
    if hears_placed:
        held_out["cell-id"] = by_cell_id(transmitters, trial.sample.readings)
    if propagation is not None:
        locator = replace(locator, propagation=propagation.model)
        halves = [Likelihood(model, transmitters, grid.points) for model in propagation.halves]
        held_out |= _try_propagation(trial, locator, halves, progress)
        if not np.nanmean(held_out["propagation"].errors(trial.sample.points)) < _USEFUL_PROPAGATION * rough_error:
            halves = []
    if "auto" in wanted:
        progress.report(0.3, "Mapping signals")
        auto, held_out["auto"] = fit_auto(trial, grid, prints, neighbours, halves, random, progress)
        locator = replace(locator, auto=auto)
    return so_far(wanted)


def _try_propagation(
    trial: Trial, locator: Locator, halves: list[Likelihood], progress: Progress
) -> dict[str, Estimates]:
    rows = [np.flatnonzero(trial.folds % 2 == half) for half in (0, 1)]
    found = [by_propagation(halves[half], locator.grid, trial.sample.readings[rows[half]], progress) for half in (0, 1)]
    return {
        name: Estimates.gathered(len(trial.rows), zip(rows, (own[name] for own in found), strict=True))
        for name in SUMMARIES
    }


def _fit_propagation(
    trial: Trial, transmitters: Transmitters, silence: Silence, options: EmOptions, progress: Progress
) -> PropagationFit | None:
    placed = transmitters.placed
    stations = transmitters.take(placed)

    def sample(most_links: int, folds: range | None = None) -> Integers:
        scans = max(_FEWEST_SCANS, most_links // len(placed))
        return trial.division.sample(scans, np.random.default_rng(options.seed), folds)

    def links_in(rows: Integers) -> Links:
        return links_of(Survey(trial.survey.points[rows], trial.survey.readings[rows][:, placed]), stations)

    def as_stated(model: Propagation) -> Propagation:
        return replace(model, absent=1.0) if silence == "absent" else model

    def without(half: int, start: Propagation) -> Propagation:
        """A small survey may need all its places to settle the model."""
        rows = sample(_MOST_LINKS_IN_A_HALF, trial.division.folds[1 - half :: 2])
        quick = EmOptions(max_iterations=60, tolerance=2e-3)
        with suppress(NoUniqueFitError):
            return fit_propagation(links_in(rows).pooled(), silence, quick, progress.inner(), start).best.parameters
        return start

    rows = sample(_MOST_LINKS)
    links = links_in(rows)
    try:
        fit = fit_propagation(links.pooled(), silence, options, progress)
    except NoUniqueFitError:
        return None
    progress.report(0.1, "Refitting with places held out")
    model = fit.best.parameters
    halves = [as_stated(without(half, model)) for half in (0, 1)]
    return PropagationFit(as_stated(model), fit.history, links, len(rows), halves)
