"""What to do next on a fitted site: where to survey, and what a transmitter more or less would change."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.inputs import Input
from workbench.analyses.outputs import Saved
from workbench.analyses.positioning import roles
from workbench.analyses.positioning.evaluation import metres
from workbench.analyses.positioning.exported import coordinate_columns, floor_columns
from workbench.analyses.positioning.layout import Mapped, strengths_of
from workbench.analyses.settings import Settings, option
from workbench.arrays import Flags, Floats
from workbench.engine.positioning.grid import grid_over
from workbench.engine.positioning.planning import (
    calibrated_trust,
    cell_shares,
    errors_as_planned,
    expected_errors,
    planned,
)
from workbench.engine.positioning.suggesting import suggested_points
from workbench.engine.positioning.survey import Transmitters, distinct
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.matching import match_names
from workbench.models.positioning.fitted_site import FittedSite
from workbench.models.positioning.site_map import Outlook, SiteMap
from workbench.models.result import Result, Table
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.wording import counted, listed, quoted

_MOST_POINTS = 200
_FARTHEST_IN_SITES = 10
_HEADINGS = {"rank": "Rank", "x": "x (m)", "y": "y (m)", "floor": "Floor", "expected_error": "Expected error (m)"}
_ASSUMPTION = (
    "The numbered points fill the survey's gaps and extend it. If one is out of reach, survey as near as you can. "
    "The map is scaled to the error at held-out places; scans from another day or device are usually harder."
)


@dataclass(frozen=True)
class PlanInputs:
    site: Annotated[FittedSite, Input("Fitted site", "A site that Locate has fitted and saved.")]


class PlanSettings(Settings):
    points: int = option(10, "Survey points to suggest", "How many new places to survey.", ge=0, le=_MOST_POINTS)
    added: dict[str, str] = option(
        {},
        "Added transmitters",
        "Tries a new transmitter at x,y (or lat,lon), and on a floor if the site has several.",
        flag="add",
        metavar="NAME=X,Y[,FLOOR]",
        in_form=False,
    )
    off: tuple[str, ...] = option((), "Switched off", "Tries the site without these transmitters.", in_form=False)


@dataclass(frozen=True)
class Plan(Mapped):
    suggestions: Annotated[Dataset, Saved("Where to save the suggested survey points.", formats="positions")]


def run(inputs: PlanInputs, settings: PlanSettings, progress: Progress) -> Result[Plan]:
    site = inputs.site
    grid = site.locator.grid
    if (auto := site.locator.auto) is None:
        raise InputError(f"“{site.name}” was fitted without Auto, whose map planning needs. Fit the survey with Auto.")
    off = _switched_off(site, settings.off)
    added = np.array([_point(site, name, text) for name, text in settings.added.items()]).reshape(-1, 3)
    if not len(added) and not (auto.signals.known & ~off).any():
        raise InputError("Every transmitter is switched off. Switch one on again.", "off")
    trust = calibrated_trust(auto, grid)
    shares = cell_shares(auto)
    before = expected_errors(planned(auto, grid, np.zeros_like(off), added[:0]), auto, grid, trust, progress)
    is_changed = off.any() or len(added)
    after = expected_errors(planned(auto, grid, off, added), auto, grid, trust, progress) if is_changed else before
    scale = auto.usual_error / (shares @ before)
    before = scale * before
    after = errors_as_planned(before, scale * after)
    points = suggested_points(auto.places, settings.points, progress)
    suggestions = _suggestions(site, points, after[grid.nearest(points)])
    rows = tuple(zip(*(_cells(column) for column in suggestions.columns), strict=True))
    by_floor = _by_floor(site, shares, before, after)
    values: dict[str, Any] = {
        "expected_error": float(shares @ after),
        "expected_error_before": float(shares @ before),
        "floors": {floor: {"expected_error_before": old, "expected_error": new} for floor, old, new in by_floor},
        "suggestions": [dict(zip(suggestions.names, row, strict=True)) for row in rows],
    }
    headings = tuple(_HEADINGS.get(name, name) for name in suggestions.names)
    tables = [Table("Where to survey next", headings, rows)] if rows else []
    if by_floor:
        tables.append(Table("Expected error by floor", ("Floor", "As it stands (m)", "As planned (m)"), by_floor))
    outlook = Outlook(points, len(added), np.flatnonzero(off), after - before if is_changed else None)
    detail = _ASSUMPTION
    if len(added):
        detail += " A new transmitter is taken to be a typical one of this site, and to be surveyed before it is used."
    return Result(
        _headline(values, len(added), int(off.sum())),
        detail,
        tables=tuple(tables),
        values=values,
        outputs=Plan(_map(site, tuple(settings.added), added, after, outlook), suggestions),
    )


def _switched_off(site: FittedSite, names: tuple[str, ...]) -> Flags:
    matches = match_names(names, site.ids)
    if unknown := [name for name in names if name not in matches]:
        raise InputError(f"The site has no transmitter {quoted(unknown)}. It has {quoted(site.ids, 6)}.", "off")
    return np.isin(site.ids, list(matches.values()))


def _point(site: FittedSite, name: str, text: str) -> Floats:
    if match_names([name], site.ids):
        raise InputError(f"The site has a transmitter “{name}” already. Give the new one another name.", "added")
    parts = [part.strip() for part in text.split(",", 2)]
    coordinates = [roles.as_number(part) for part in parts[:2]]
    floors = match_names(parts[2:], site.floors)
    if len(parts) != 2 + bool(site.floors) or np.isnan(coordinates).any() or len(floors) < len(parts[2:]):
        floor = f", then one of the floors {listed(site.floors)}" if site.floors else ""
        raise InputError(f"“{name}” is added at “{text}”. Give two coordinates{floor}.", "added")
    point = site.frame.to_metres(np.array([coordinates if site.frame.centre is None else coordinates[::-1]]))[0]
    cells = site.locator.grid.points[:, :2]
    if not np.abs(point - cells.mean(axis=0)).max() < _FARTHEST_IN_SITES * np.ptp(cells, axis=0).max():
        order = ", ".join(site.frame.as_written(cells))
        raise InputError(f"“{name}” is added at “{text}”, far from the site. Give {order} as in the survey.", "added")
    return np.append(point, site.floors.index(floors[parts[2]]) if site.floors else 0)


def _suggestions(site: FittedSite, points: Floats, errors: Floats) -> Dataset:
    columns = [Column.of_numbers("rank", np.arange(1, len(points) + 1)), *coordinate_columns(site.frame, points)]
    columns += [*floor_columns(site.floors, points), Column.of_numbers("expected_error", errors.round(3))]
    return Dataset(f"{site.name} suggestions", tuple(columns))


def _cells(column: Column) -> list[Any]:
    return column.values.tolist() if column.kind == "number" else column.as_text().to_pylist()


def _by_floor(site: FittedSite, shares: Floats, before: Floats, after: Floats) -> tuple[tuple[str, float, float], ...]:
    floors = site.locator.grid.points[:, 2].astype(int)
    old, new = (np.bincount(floors, shares * errors) / np.bincount(floors, shares) for errors in (before, after))
    return tuple(zip(site.floors, old.tolist(), new.tolist(), strict=False))


def _headline(values: dict[str, Any], added: int, off: int) -> str:
    expected = metres(values["expected_error"])
    changes = [f"{counted(count, 'transmitter')} {how}" for count, how in ((added, "added"), (off, "off")) if count]
    if not changes:
        return f"Expect a mean error of {expected} for scans like the survey's."
    change = f"{values['expected_error'] / values['expected_error_before'] - 1:+.1%}".replace("-", "−")
    return f"With {listed(changes)}, expect a mean error of {expected} ({change})."


def _map(site: FittedSite, names: tuple[str, ...], added: Floats, errors: Floats, outlook: Outlook) -> SiteMap:
    locator = site.locator
    old = locator.transmitters
    transmitters = Transmitters(
        np.vstack([old.positions, added[:, :2]]),
        np.append(old.directions, np.full(len(added), np.nan)),
        np.append(old.powers, np.zeros(len(added))),
        None if old.floors is None else np.append(old.floors, added[:, 2]),
    )
    spots = distinct(locator.survey.points)
    return SiteMap(
        site.frame,
        (*site.ids, *names),
        transmitters,
        spots,
        grid_over(np.vstack([spots, outlook.suggested])),
        strengths_of(locator.survey.heard[2]),
        site.floors,
        errors=errors,
        error_grid=locator.grid,
        outlook=outlook,
    )


PLAN = Analysis("plan-site", "Site plan", run)
