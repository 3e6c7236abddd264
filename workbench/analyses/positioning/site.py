"""Brings the survey, the scans and the transmitters onto one map and one list of ids."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from workbench import limits
from workbench.analyses.positioning.scans import Scans, not_a_track, read_scans
from workbench.analyses.positioning.settings import LocateInputs, ReadingSettings
from workbench.analyses.positioning.signs import with_signs
from workbench.analyses.positioning.stations import (
    check_same_units,
    floors_among,
    read_transmitters,
    survey_ids_of,
    with_placed,
)
from workbench.analyses.positioning.storeys import doubts_about, stacked
from workbench.analyses.tables.role_choices import NONE
from workbench.arrays import Array, Floats, Integers
from workbench.engine.positioning.survey import Survey, Transmitters, squares
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.matching import match_names
from workbench.models.positioning.fitted_site import FittedSite
from workbench.models.positioning.frame import Frame
from workbench.models.tables.dataset import Dataset
from workbench.wording import counted, quoted

_FEWEST_PLACES = 4


@dataclass(frozen=True, eq=False)
class Site:
    """`readings` are the scans' in the order of `ids`, and `truth` (scans, 3) their true positions or NaN.

    `matches` gives, for each id in the scans and the transmitter table, the survey's id or None. The `survey`
    is the `used` scans of `surveyed`, which a site that was fitted earlier lacks.
    """

    frame: Frame
    ids: tuple[str, ...]
    floors: tuple[str, ...]
    survey: Survey
    transmitters: Transmitters
    scans: Scans | None
    readings: Array
    truth: Floats
    matches: Mapping[str, str | None]
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    surveyed: Scans | None
    used: Integers


def read_site(inputs: LocateInputs, settings: ReadingSettings, progress: Progress, track: str | None = None) -> Site:
    _check_chosen_columns([table for table in (inputs.scans, inputs.survey) if table is not None], settings)
    if inputs.site is not None:
        site = _fitted_site(inputs.site, inputs, settings)
    elif inputs.survey is not None:
        site = _surveyed_site(with_signs(read_scans(inputs.survey, settings, is_survey=True), None, settings))
        progress.check()
        site = _with_transmitters(site, inputs, settings)
    else:
        raise InputError("Positioning needs a survey, or a site that was fitted earlier. Choose one.")
    progress.check()
    return site if inputs.scans is None else _with_scans(site, inputs.scans, inputs.ids, settings, track)


def _check_chosen_columns(tables: list[Dataset], settings: ReadingSettings) -> None:
    for role in ("x", "y", "floor", "time", "station", "reading", "scan"):
        if tables and (name := getattr(settings, role)) and (role, name) != ("time", NONE):
            next((table for table in tables if match_names([name], table.names)), tables[-1]).column(name, role)


def _without_scans(frame: Frame, ids: tuple[str, ...], floors: tuple[str, ...], survey: Survey) -> Site:
    unknown = np.full(len(ids), np.nan)
    nowhere = Transmitters(np.full((len(ids), 2), np.nan), unknown, np.zeros(len(ids)))
    readings = np.empty((0, len(ids)), np.float32)
    return Site(
        frame, ids, floors, survey, nowhere, None, readings, np.empty((0, 3)), {}, (), (), None, np.empty(0, int)
    )


def _fitted_site(fitted: FittedSite, inputs: LocateInputs, settings: ReadingSettings) -> Site:
    if inputs.survey is not None or inputs.transmitters is not None or settings.placed:
        raise InputError(
            f"“{fitted.name}” has its survey and transmitters already. Leave them out, or fit the survey again."
        )
    site = _without_scans(fitted.frame, fitted.ids, fitted.floors, fitted.locator.survey)
    return replace(site, transmitters=fitted.locator.transmitters)


def _matched(
    site: Site, others: tuple[str, ...], table: str, synonyms: Dataset | None, settings: ReadingSettings
) -> tuple[Site, list[int], list[int]]:
    """The site with these ids noted, and the places of the matched ones in the other table and in the survey."""
    found = survey_ids_of(others, site.ids, settings.same, synonyms)
    site = replace(site, matches={**site.matches, **{name: found.get(name) for name in others}})
    if unknown := [name for name in others if name not in found and settings.same.get(name) != ""]:
        warning = f"The survey has no match for {counted(len(unknown), 'id')} in “{table}”: {quoted(unknown, 4)}."
        site = replace(site, warnings=(*site.warnings, warning))
    index = {name: place for place, name in enumerate(site.ids)}
    theirs = [place for place, name in enumerate(others) if name in found]
    return site, theirs, [index[found[others[place]]] for place in theirs]


def _with_transmitters(site: Site, inputs: LocateInputs, settings: ReadingSettings) -> Site:
    positions = np.full((len(site.ids), 2), np.nan)
    directions, powers, floors = np.full((3, len(site.ids)), np.nan)
    if inputs.transmitters is not None:
        listed, given = read_transmitters(inputs.transmitters, site.frame, site.floors, settings)
        site, theirs, ours = _matched(site, listed, inputs.transmitters.name, inputs.ids, settings)
        given = given.take(np.array(theirs, int))
        positions[ours] = given.positions
        directions[ours] = given.directions
        powers[ours] = given.powers
        floors[ours] = given.floors
    powers[np.isnan(powers)] = np.nanmedian(powers) if np.isfinite(powers).any() else 0
    transmitters = Transmitters(positions, directions, powers, floors if site.floors else None)
    site = replace(site, transmitters=with_placed(site.ids, transmitters, settings.placed, site.frame))
    if strangers := [name for name in settings.placed if not match_names([name], site.ids)]:
        warning = f"{quoted(strangers)} cannot be placed: the survey has no such id."
        site = replace(site, warnings=(*site.warnings, warning))
    return site


def _with_scans(
    site: Site, table: Dataset, synonyms: Dataset | None, settings: ReadingSettings, track: str | None
) -> Site:
    if track and survey_ids_of((table.column(track, "track").name,), site.ids, settings.same, synonyms):
        raise not_a_track(track, "the signal strengths of a transmitter in the survey")
    scans = read_scans(table, settings, False, site.frame.centre is not None, track)
    if site.surveyed is not None:
        # Only now can a positive survey be seen to differ from the scans.
        with_signs(site.surveyed, scans, settings)
    compared = site.surveyed or replace(scans, table=table.renamed("the fitted site"), readings=site.survey.readings)
    scans = with_signs(scans, compared, settings)
    site, theirs, ours = _matched(site, scans.ids, table.name, synonyms, settings)
    limits.TABLE_CELLS.check(
        len(scans.rows) * len(site.ids), "The scans by the survey's transmitters", "Split the scans."
    )
    readings = np.full((len(scans.rows), len(site.ids)), np.nan, np.float32)
    readings[:, ours] = scans.readings[:, theirs]
    truth = _truth(scans, site.frame, site.floors)
    return replace(site, scans=scans, readings=readings, truth=truth, notes=(*site.notes, *scans.notes))


def _surveyed_site(scans: Scans) -> Site:
    warnings = []
    name, where = scans.table.name, scans.coordinates
    if where is None:
        raise InputError(
            f"The survey “{name}” has no positions. It needs columns x and y in metres, or lat and lon; "
            f"it has {quoted(scans.table.names, 8)}.",
            "x",
        )
    usable = np.isfinite(where.values[:, 0])
    if scans.floors is not None and scans.floors.missing < len(scans.floors):
        usable &= ~scans.floors.is_missing()
    heard = np.isfinite(scans.readings).any(axis=1)
    for count, lack in (((~usable).sum(), "no position"), ((usable & ~heard).sum(), "no reading")):
        if count:
            warnings.append(f"{counted(count, 'survey scan')} with {lack} went unused.")
    rows = np.flatnonzero(usable & heard)
    codes, floors = (np.zeros(len(rows)), ()) if scans.floors is None else stacked(scans.floors.take(rows))
    warnings += doubts_about(floors)
    limits.SURVEY_TRANSMITTERS.check(len(scans.ids), f"The survey “{name}”", "Leave out those that are seldom heard.")
    limits.SURVEY_FLOORS.check(len(floors), f"The survey “{name}”", "Check which column holds the floor.")
    frame = Frame.around(where.values[rows]) if where.in_degrees and len(rows) else Frame()
    points = np.column_stack([frame.to_metres(where.values[rows]), codes]).astype(float)
    if len(rows):
        _check_strays(scans, rows, points)
    if not len(rows) or squares(points * (1, 1, 0), 200).max() + 1 < _FEWEST_PLACES:
        raise InputError(
            f"The survey “{name}” needs readings from at least {_FEWEST_PLACES} different places. Add more, and check "
            "that no position lies far from all the others."
        )
    site = _without_scans(frame, scans.ids, floors if len(floors) > 1 else (), Survey(points, scans.readings[rows]))
    return replace(site, notes=scans.notes, warnings=tuple(warnings), surveyed=scans, used=rows)


def _check_strays(scans: Scans, rows: Array, points: Floats) -> None:
    """One position such as 0, 0 from a receiver without a fix would make every cell of the map far too large."""
    distances = np.hypot(*(points[:, :2] - np.median(points[:, :2], axis=0)).T)
    usual = np.quantile(np.unique(distances), 0.9, method="lower")
    if distances.max() > 30 * usual > 0:
        raise InputError(
            f"“{scans.table.name}”, row {scans.rows[rows[distances.argmax()]] + 1:,} lies {distances.max():,.0f} m "
            f"from the rest of the survey, which is mostly within {usual:,.0f} m. Correct or empty its position."
        )


def _truth(scans: Scans, frame: Frame, floors: tuple[str, ...]) -> Floats:
    truth = np.full((len(scans.rows), 3), np.nan)
    if scans.coordinates is not None and np.isfinite(scans.coordinates.values).any():
        check_same_units(scans.table, scans.coordinates.in_degrees, frame)
        truth[:, :2] = frame.to_metres(scans.coordinates.values)
    if not floors:
        truth[:, 2] = 0
    elif scans.floors is not None:
        truth[:, 2] = floors_among(scans.floors, floors, -1)
    return truth
