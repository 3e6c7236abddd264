"""Fits the wanted methods to a survey."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from workbench.engine.em import EmOptions
from workbench.engine.em_history import EmHistory
from workbench.engine.parallel import parallel_map
from workbench.engine.positioning import methods
from workbench.engine.positioning.auto import Auto, fit_auto
from workbench.engine.positioning.fingerprints import tune_fingerprints
from workbench.engine.positioning.grid import Grid, grid_over
from workbench.engine.positioning.methods import Method, Trial
from workbench.engine.positioning.propagation import Propagation
from workbench.engine.positioning.propagation_fit import Links, Silence, fit_propagation, links_of
from workbench.engine.positioning.survey import Survey, Transmitters, divide
from workbench.engine.progress import Progress
from workbench.engine.regression.readings import NoUniqueFitError

_HELD_OUT_SCANS = 1000
_MOST_LINKS, _MOST_LINKS_IN_A_FOLD = 700_000, 20_000
_SUMMARIES = {"propagation": "mean", "propagation-ml": "mode"}


@dataclass(frozen=True, eq=False)
class PropagationFit:
    """`links` come from `scans` of the survey's rows. `by_fold` are quick fits that each leave one fold out."""

    model: Propagation
    history: EmHistory
    links: Links
    scans: int
    by_fold: list[Propagation]


@dataclass(frozen=True, eq=False)
class Locator:
    """`methods` lacks those that need more transmitter coordinates than there are. `grid` covers the whole survey."""

    trial: Trial
    grid: Grid
    methods: dict[str, Method]
    propagation: PropagationFit | None
    auto: Auto | None


def fit_locator(
    survey: Survey,
    transmitters: Transmitters,
    wanted: Collection[str],
    silence: Silence,
    options: EmOptions,
    progress: Progress,
) -> Locator:
    """The survey needs at least three places, and every row must have heard something."""
    random = np.random.default_rng(options.seed)
    division = divide(survey, random)
    progress.check()
    trial = Trial(survey, transmitters, division, division.sample(_HELD_OUT_SCANS, random))
    grid, fitted = grid_over(survey.points), {}
    fit = auto = None
    hears_placed = np.isfinite(survey.readings[:, transmitters.placed]).any()
    if hears_placed and {"auto", *_SUMMARIES} & set(wanted):
        fit = _fit_propagation(trial, silence, options, random, progress)
    if {"auto", "fingerprint"} & set(wanted):
        progress.report(0.2, "Tuning fingerprints")
        prints, neighbours = tune_fingerprints(survey, trial.rows, division.fold_of_row, progress)
        if "auto" in wanted:
            progress.report(0.3, "Mapping signals")
            auto = fit_auto(trial, prints, [*fit.by_fold, fit.model] if fit else [], random, progress)
            fitted["auto"] = auto.method
        fitted["fingerprint"] = methods.fingerprint(trial, grid, prints, neighbours, progress)
    for name, summary in _SUMMARIES.items():
        if fit is not None and name in wanted:
            fitted[name] = methods.propagation(trial, grid, fit.model, fit.by_fold, summary, progress)
    if hears_placed:
        fitted["cell-id"] = methods.cell_id(trial, grid)
    return Locator(trial, grid, {name: fitted[name] for name in wanted if name in fitted}, fit, auto)


def _fit_propagation(
    trial: Trial, silence: Silence, options: EmOptions, random: np.random.Generator, progress: Progress
) -> PropagationFit | None:
    placed = trial.transmitters.placed
    stations, survey = trial.transmitters.take(placed), Survey(trial.survey.points, trial.survey.readings[:, placed])
    rows, fewer = (
        trial.division.sample(max(50, most // len(placed)), random) for most in (_MOST_LINKS, _MOST_LINKS_IN_A_FOLD)
    )

    def as_stated(model: Propagation) -> Propagation:
        return replace(model, absent=1.0) if silence == "absent" else model

    def without(fold: int) -> Propagation:
        kept = survey.take(fewer[trial.division.fold_of_row[fewer] != fold])
        quick = EmOptions(max_iterations=60, tolerance=2e-3)
        return as_stated(fit_propagation(links_of(kept, stations), silence, quick, progress.inner()).best.parameters)

    try:
        progress.check()
        links = links_of(survey.take(rows), stations)
        fit = fit_propagation(links, silence, options, progress)
        progress.report(0.1, "Refitting with places held out")
        by_fold = parallel_map(without, trial.division.folds, progress)
    except NoUniqueFitError:
        return None
    return PropagationFit(as_stated(fit.best.parameters), fit.history, links, len(rows), by_fold)
