"""Fits the methods to a survey, locates scans, and says how far to trust the positions."""

from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np
from scipy.spatial import KDTree

from workbench.analyses.analysis import Analysis
from workbench.analyses.iterative import fit_values, fit_warnings
from workbench.analyses.outputs import Saved
from workbench.analyses.positioning import roles
from workbench.analyses.positioning.evaluation import Score, comparison_table, error_curves, error_map, metres
from workbench.analyses.positioning.layout import Mapped, bare_map
from workbench.analyses.positioning.positions import TRACKED, locate_scans, positions_table
from workbench.analyses.positioning.propagation_report import attenuation_figure, propagation_values, transmitter_table
from workbench.analyses.positioning.settings import METHODS, LocateInputs, LocateSettings
from workbench.analyses.positioning.site import Site, read_site
from workbench.arrays import Flags
from workbench.engine.em import EmOptions
from workbench.engine.positioning import evidence
from workbench.engine.positioning.locator import Locator, fit_locator
from workbench.engine.positioning.methods import held_out_radii
from workbench.engine.positioning.survey import distinct
from workbench.engine.progress import Progress
from workbench.engine.regression import censored
from workbench.errors import InputError
from workbench.models.positioning.site_map import Located, Signals
from workbench.models.result import Result, Table
from workbench.models.tables.dataset import Dataset
from workbench.wording import counted, percent

_WHERE = "Where to save the positions, as a table or .geojson."
_HARDLY_HEARD = 0.1
_COINCIDENCES = 0.05


@dataclass(frozen=True)
class Locations(Mapped):
    positions: Annotated[Dataset, Saved(_WHERE, suggested="positions.csv", formats="positions")]


def run(inputs: LocateInputs, settings: LocateSettings, progress: Progress) -> Result[Locations]:
    progress.report(None, "Reading the tables")
    site = read_site(inputs, settings, progress, settings.track)
    locator = _fit(site, settings, progress)
    sample, has_floors = locator.trial.sample, bool(site.floors)
    held_out = {
        name: Score(method.held_out.points, held_out_radii(method, locator.trial), sample.points)
        for name, method in locator.methods.items()
    }
    notes, warnings = list(site.notes), list(site.warnings)
    tables = [comparison_table("Errors at held-out survey places", held_out, settings.method, has_floors)]
    values: dict[str, Any] = {"method": settings.method, "held_out": _values(held_out, has_floors)}
    judged, chosen, where = held_out, str(settings.method), "at held-out survey places"
    if site.scans is None:
        own, count = held_out[chosen], len(sample.points)
        located = Located("Held-out scan", own.estimates, own.radii, own.truth, np.arange(count), np.full(count, -1))
    else:
        positions = locate_scans(site, locator, settings, progress)
        located, fair = positions.located, _fair_scans(site, warnings)
        notes.append(positions.note or _tracking_advice(inputs))
        values |= {"scans": len(located.radii), "located": int(np.isfinite(located.estimates[:, 0]).sum())}
        values |= {} if positions.stride is None else {"stride": positions.stride}
        if lost := values["scans"] - values["located"]:
            warnings.append(f"{counted(lost, 'scan')} heard nothing that this method knows, and got no position.")
        final = TRACKED if TRACKED in positions.scores else chosen
        scores = {name: Score(s.estimates[fair], s.radii[fair], s.truth[fair]) for name, s in positions.scores.items()}
        if np.isfinite(site.truth[:, 0]).any():
            values |= {**scores[final].values(has_floors), "methods": _values(scores, has_floors)}
        if values.get("scored"):
            judged, chosen, where = scores, final, f"on {counted(values['scored'], 'scan')}"
            tables.insert(0, comparison_table("Errors on the scans", scores, final, has_floors))
    progress.check()
    drawn = bare_map(site)
    drawn = replace(
        drawn, located=located, errors=error_map(judged[chosen], drawn.area), signals=_signals(site, locator, settings)
    )
    result = Result(
        _headline(judged[chosen], where, values),
        " ".join(filter(None, [_assumption(judged[chosen], has_floors), *notes])),
        (error_curves(f"Errors {where}", judged),),
        tuple(tables),
        tuple(warnings),
        values,
        Locations(drawn, positions_table(site, located, f"{(inputs.scans or inputs.survey).name} located")),
    )
    return _with_models(result, site, locator, progress)


def _fit(site: Site, settings: LocateSettings, progress: Progress) -> Locator:
    if site.scans is not None and site.scans.ids and not any(site.matches[name] for name in site.scans.ids):
        raise InputError(
            f"The scans name their transmitters like “{site.scans.ids[0]}” and the survey like “{site.ids[0]}”, "
            "and none match. Match the ids, or give a table that lists each transmitter's names."
        )
    needs_coordinates = InputError(
        f"{METHODS[settings.method]} needs the positions of transmitters, heard at several places of the survey. "
        "Give a table of transmitters whose ids match the survey's, or choose Auto.",
        "method",
    )
    if settings.method not in ("auto", "fingerprint") and not len(site.transmitters.placed):
        raise needs_coordinates
    wanted = list(METHODS) if settings.compare else [settings.method]
    options = EmOptions(1, settings.max_iterations, settings.tolerance, settings.seed)
    locator = fit_locator(site.survey, site.transmitters, wanted, settings.silence, options, progress)
    if settings.method not in locator.methods:
        raise needs_coordinates
    return locator


def _tracking_advice(inputs: LocateInputs) -> str:
    tracks = roles.named(inputs.scans, "track") if inputs.scans else []
    return f"Each scan was located alone; following “{tracks[0].name}” as the track may do better." if tracks else ""


def _values(scores: dict[str, Score], has_floors: bool) -> dict[str, Any]:
    return {name: score.values(has_floors) for name, score in scores.items()}


def _fair_scans(site: Site, warnings: list[str]) -> Flags:
    """The scans that can be scored. Those from surveyed points are no test, unless they are rare coincidences."""
    known = np.isfinite(site.truth[:, 0])
    truth, surveyed = site.truth[known], site.survey.points
    axes = 3 if np.isfinite(truth[:, 2]).all() else 2
    repeated = KDTree(distinct(surveyed[:, :axes])).query(truth[:, :axes])[0] < 0.005
    if repeated.sum() > _COINCIDENCES * len(truth):
        known[known] = ~repeated
        warnings.append(
            f"{counted(repeated.sum(), 'scan')} came from points of the survey. They were located but not scored, "
            "since finding a surveyed point again is no test."
        )
    return known


def _signals(site: Site, locator: Locator, settings: LocateSettings) -> Signals | None:
    if (auto := locator.auto) is not None and not settings.method.startswith("propagation"):
        levels = np.where(auto.chances > _HARDLY_HEARD, auto.levels, np.nan)
        return Signals(auto.method.grid, levels.astype(np.float16))
    if locator.propagation is None:
        return None
    levels = locator.propagation.model.levels(site.transmitters, locator.grid.points)
    return Signals(locator.grid, levels.astype(np.float16))


def _headline(score: Score, where: str, values: dict[str, Any]) -> str:
    error = f"mean error is {metres(score.values(False)['mean_error'] or 0)} {where}."
    if "scans" in values and not values.get("scored"):
        return f"Located {counted(values['located'], 'scan')}; the {error}"
    return f"The {error}"


def _assumption(score: Score, has_floors: bool) -> str:
    values = score.values(has_floors)
    floor = "" if (right := values.get("floor_accuracy")) is None else f", and the floor was right {percent(right)}"
    return (
        f"The 90% circles held the true position {percent(values['coverage_90'] or 0)} of the time{floor}. "
        "Positions are sought in and around the surveyed area."
    )


def _with_models(result: Result[Locations], site: Site, locator: Locator, progress: Progress) -> Result[Locations]:
    """Adds what the fitted models have to say for themselves."""
    if (fit := locator.propagation) is not None:
        sampled = f" The propagation model was fitted to {fit.scans:,} of the survey's scans, spread over its places."
        result = replace(
            result,
            detail=result.detail + sampled * (fit.scans < len(site.survey.points)),
            figures=(*result.figures, attenuation_figure(fit, bool(site.transmitters.powers.any()), progress)),
            tables=(*result.tables, transmitter_table(site, fit, progress)),
            warnings=(*result.warnings, *(f"Propagation model: {text}" for text in fit_warnings(fit.history))),
            values={**result.values, **fit_values(fit.history), "propagation": propagation_values(fit)},
            history=fit.history,
        )
    if locator.auto is not None:
        weights = dict(zip(evidence.USUAL_WEIGHTS, locator.auto.weights.round(3).tolist(), strict=True))
        table = Table(
            "What Auto weighs", ("Evidence", "Weight"), tuple(zip(weights, locator.auto.weights.tolist(), strict=True))
        )
        result = replace(result, tables=(*result.tables, table), values={**result.values, "weights": weights})
    return result


def _warm_up() -> None:
    censored.warm_up()
    evidence.warm_up()


LOCATE = Analysis("locate", "Positioning", run, _warm_up)
