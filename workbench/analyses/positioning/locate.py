"""Fits the methods to a survey or takes a fitted site, locates scans, and says how far to trust the positions."""

from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.outputs import Saved
from workbench.analyses.positioning import roles
from workbench.analyses.positioning.breakdown import errors_by
from workbench.analyses.positioning.evaluation import Score, comparison_table, error_curves, error_map, metres
from workbench.analyses.positioning.exported import positions_table
from workbench.analyses.positioning.fit_report import with_models
from workbench.analyses.positioning.layout import Mapped, bare_map, signals_of
from workbench.analyses.positioning.positions import TRACKED, Positions, locate_scans
from workbench.analyses.positioning.settings import METHODS, LocateInputs, LocateSettings
from workbench.analyses.positioning.shift_report import with_shift
from workbench.analyses.positioning.site import Site, read_site
from workbench.analyses.positioning.surveyed import at_surveyed_points
from workbench.engine.em import EmOptions
from workbench.engine.positioning import warming
from workbench.engine.positioning.fingerprints import Fingerprints
from workbench.engine.positioning.fitting import Fit, fit_locator
from workbench.engine.positioning.methods import by_fingerprints
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.positioning.fitted_site import Figures, FittedSite
from workbench.models.positioning.site_map import Located
from workbench.models.result import Result
from workbench.models.tables.dataset import Dataset
from workbench.wording import counted, percent

_POSITIONS = "Where to save the positions, as a table or .geojson."
_SITE = "Where to save the fitted site, to locate more scans from it."
_HELD_OUT = "at held-out survey places"
_ASSUMPTION = "Positions are sought in and around the surveyed area."
_FIRST_LOOK_SCANS = 1000


@dataclass(frozen=True)
class Locations(Mapped):
    positions: Annotated[Dataset, Saved(_POSITIONS, formats="positions")]
    site: Annotated[FittedSite | None, Saved(_SITE, "--save-site")] = None


def run(inputs: LocateInputs, settings: LocateSettings, progress: Progress) -> Result[Locations]:
    progress.report(None, "Reading the tables")
    site = read_site(inputs, settings, progress, settings.track)
    _check_ids(site)
    if inputs.site is not None:
        return _from_fitted(site, inputs.site, settings, progress)
    assert inputs.survey is not None
    fit = _fit(site, settings, progress)
    truth = fit.trial.sample.points
    held_out = {name: Score(found.points, fit.trial.radii(name, found), truth) for name, found in fit.held_out.items()}
    figures = _figures(held_out, site)
    fitted = FittedSite(f"{inputs.survey.name} site", site.frame, site.ids, site.floors, fit.locator, figures)
    if site.scans is None:
        result = _of_held_out(site, fitted, fit, held_out, settings)
    else:
        positions = locate_scans(site, fit.locator, fit.prints, list(held_out), settings, progress)
        result = _of_scans(site, fitted, positions, held_out, settings)
    return with_models(result, site, fit, progress)


def _check_ids(site: Site) -> None:
    if site.scans is not None and site.scans.ids and not any(site.matches[name] for name in site.scans.ids):
        raise InputError(
            f"The scans name their transmitters like “{site.scans.ids[0]}” and the survey like “{site.ids[0]}”, "
            "and none match. Match the ids, or give a table that lists each transmitter's names."
        )


def _from_fitted(site: Site, fitted: FittedSite, settings: LocateSettings, progress: Progress) -> Result[Locations]:
    locator = fitted.locator
    if site.scans is None:
        raise InputError(f"“{fitted.name}” is fitted already. Give scans to locate with it.")
    if settings.method not in locator.scales:
        raise InputError(
            f"“{fitted.name}” was fitted without the method “{settings.method}”. Choose "
            f"{' or '.join(locator.scales)}, or fit the survey again.",
            "method",
        )
    prints = Fingerprints(locator.survey, locator.powing, locator.neighbours)
    positions = locate_scans(site, locator, prints, [settings.method], settings, progress)
    return _of_scans(site, fitted, positions, {}, settings)


def _fit(site: Site, settings: LocateSettings, progress: Progress) -> Fit:
    needs_coordinates = InputError(
        f"{METHODS[settings.method]} needs the positions of transmitters, heard at several places of the survey. "
        "Give a table of transmitters whose ids match the survey's, or choose Auto.",
        "method",
    )
    if settings.method not in ("auto", "fingerprint") and not len(site.transmitters.placed):
        raise needs_coordinates

    def first_look(fit: Fit) -> None:
        if progress.is_shown:
            progress.publish(_first_look(site, fit, progress))

    wanted = list(METHODS) if settings.compare else [settings.method]
    options = EmOptions(1, settings.max_iterations, settings.tolerance, settings.seed)
    fit = fit_locator(site.survey, site.transmitters, wanted, settings.silence, options, progress, first_look)
    if settings.method not in fit.held_out:
        raise needs_coordinates
    return fit


def _first_look(site: Site, fit: Fit, progress: Progress) -> Result[Mapped]:
    found = fit.held_out["fingerprint"]
    truth = fit.trial.sample.points
    if site.scans is not None:
        found = by_fingerprints(fit.locator, fit.prints, site.readings[:_FIRST_LOOK_SCANS], progress)
        truth = site.truth[:_FIRST_LOOK_SCANS]
    located = _untracked("Scan", Score(found.points, found.spreads * fit.locator.scales["fingerprint"], truth))
    return Result("A first look, by fingerprints alone.", outputs=Mapped(replace(bare_map(site), located=located)))


def _untracked(noun: str, score: Score) -> Located:
    count = len(score.radii)
    return Located(noun, score.estimates, score.radii, score.truth, np.arange(count), np.full(count, -1))


def _figures(scores: dict[str, Score], site: Site) -> dict[str, Figures]:
    return {name: score.values(bool(site.floors)) for name, score in scores.items()}


def _outputs(site: Site, fitted: FittedSite, located: Located, judged: Score | None, method: str) -> Locations:
    grid = fitted.locator.grid
    drawn = replace(
        bare_map(site),
        transmitters=fitted.locator.transmitters,
        located=located,
        signals=signals_of(fitted.locator, method),
        errors=None if judged is None else error_map(judged, grid),
        error_grid=grid,
    )
    return Locations(drawn, positions_table(site, located), fitted)


def _of_held_out(
    site: Site, fitted: FittedSite, fit: Fit, held_out: dict[str, Score], settings: LocateSettings
) -> Result[Locations]:
    assert site.surveyed is not None
    score = held_out[settings.method]
    figures = fitted.held_out[settings.method]
    rows = site.surveyed.rows[site.used[fit.trial.rows]]
    tables, groups = errors_by(site.surveyed.table, rows, score, bool(site.floors), settings)
    return Result(
        f"The mean error is {metres(figures['mean_error'] or 0)} {_HELD_OUT}.",
        " ".join(
            [_circles(figures, ""), "Scans from another day or device are usually harder.", _ASSUMPTION, *site.notes]
        ),
        (error_curves(f"Errors {_HELD_OUT}", held_out),),
        (comparison_table(f"Errors {_HELD_OUT}", fitted.held_out, settings.method), *tables),
        site.warnings,
        {"method": settings.method, "held_out": fitted.held_out, "errors_by": groups},
        _outputs(site, fitted, _untracked("Held-out scan", score), score, settings.method),
    )


def _of_scans(
    site: Site, fitted: FittedSite, positions: Positions, held_out: dict[str, Score], settings: LocateSettings
) -> Result[Locations]:
    """Scans that have true positions are scored, and that leads. `held_out` is empty for a site fitted earlier."""
    assert site.scans is not None
    final = TRACKED if TRACKED in positions.scores else settings.method
    score = positions.scores[final]
    located = int(np.isfinite(score.estimates[:, 0]).sum())
    values: dict[str, Any] = {"method": settings.method, "held_out": fitted.held_out}
    values |= {"scans": len(score.radii), "located": located}
    values["expected_error"] = _expected_error(positions.located, fitted.held_out[settings.method])
    if positions.stride is not None:
        values["stride"] = positions.stride
    warnings = [*site.warnings, *positions.warnings]
    if lost := len(score.radii) - located:
        warnings.append(f"{counted(lost, 'scan')} heard nothing that this method knows, and got no position.")
    if np.isfinite(site.truth[:, 0]).any():
        values |= {**score.values(bool(site.floors)), "methods": _figures(positions.scores, site)}
    tables = [comparison_table(f"Errors {_HELD_OUT}", fitted.held_out, settings.method)]
    if values.get("scored"):
        surveyed = at_surveyed_points(site, np.isfinite(score.errors))
        where = f"on {counted(values['scored'], 'scan')}"
        headline = f"The mean error is {metres(values['mean_error'])} {where}{surveyed.remark}."
        detail = _circles(values, "")
        by_column, values["errors_by"] = errors_by(
            site.scans.table, site.scans.rows, score, bool(site.floors), settings
        )
        values["at_surveyed_points"] = surveyed.count
        warnings += surveyed.warnings
        tables[:0] = [comparison_table("Errors on the scans", values["methods"], final), *by_column]
        curves = [error_curves(f"Errors {where}", positions.scores)]
        judged: Score | None = score
    else:
        if settings.by:
            warnings.append("The scans have no true positions, so there are no errors to break down.")
        expected = values["expected_error"]
        outlook = f"; expect a mean error of about {metres(expected, 2)}" if expected else ""
        headline = f"Located {counted(located, 'scan')}{outlook}."
        detail = _circles(fitted.held_out[settings.method], f" {_HELD_OUT}")
        curves = [error_curves(f"Errors {_HELD_OUT}", held_out)] if held_out else []
        judged = held_out.get(settings.method)
    result = Result(
        headline,
        detail,
        tuple(curves),
        tuple(tables),
        tuple(warnings),
        values,
        _outputs(site, fitted, positions.located, judged, settings.method),
    )
    result = with_shift(result, site, positions)
    notes = [result.detail, positions.note or _tracking_advice(site.scans.table), _ASSUMPTION, *site.notes]
    return replace(result, detail=" ".join(filter(None, notes)))


def _expected_error(located: Located, held_out: Figures) -> float | None:
    """Errors are taken to be the same share of their circles as at held-out places."""
    usual = np.isfinite(located.radii) & (True if located.unlike is None else ~located.unlike)
    if not usual.any() or not held_out["mean_radius"]:
        return None
    return float(located.radii[usual].mean()) * (held_out["mean_error"] or 0) / held_out["mean_radius"]


def _circles(figures: Figures, where: str) -> str:
    floor = "" if (right := figures.get("floor_accuracy")) is None else f", and {percent(right)} had the right floor"
    return f"The 90% circles held {percent(figures['coverage_90'] or 0)} of the true positions{where}{floor}."


def _tracking_advice(scans: Dataset) -> str:
    tracks = roles.named(scans, "track")
    return f"Following “{tracks[0].name}” as the track may do better." if tracks else ""


LOCATE = Analysis("locate", "Positioning", run, warming.warm_up)
