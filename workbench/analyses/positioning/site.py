"""Brings the survey, the scans and the transmitters onto one map and one list of ids."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from workbench import limits
from workbench.analyses.positioning.scans import Scans, not_a_track, read_scans
from workbench.analyses.positioning.settings import LocateInputs, ReadingSettings
from workbench.analyses.positioning.signs import with_signs
from workbench.analyses.positioning.stations import check_same_units, read_transmitters, survey_ids_of, with_placed
from workbench.analyses.tables.role_choices import NONE
from workbench.arrays import Array, Floats
from workbench.engine.positioning.survey import Survey, Transmitters, squares
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.matching import match_names
from workbench.models.positioning.frame import Frame
from workbench.models.tables.column import Column
from workbench.wording import counted, quoted

_FEWEST_PLACES = 4


@dataclass(frozen=True, eq=False)
class Site:
    """`readings` are the scans' in the order of `ids`, and `truth` (scans, 3) their true positions or NaN.

    `matches` gives, for each id in the scans and the transmitter table, the survey's id or None.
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


def read_site(inputs: LocateInputs, settings: ReadingSettings, progress: Progress, track: str | None = None) -> Site:
    for role in ("x", "y", "floor", "time", "station", "reading", "scan"):
        if (name := getattr(settings, role)) and (role, name) != ("time", NONE):
            tables = [table for table in (inputs.scans, inputs.survey) if table and match_names([name], table.names)]
            (tables[0] if tables else inputs.survey).column(name, role)
    surveyed = with_signs(read_scans(inputs.survey, settings, is_survey=True), None, settings)
    warnings: list[str] = []
    progress.check()
    frame, floors, survey = _survey(surveyed, warnings)
    progress.check()
    ids, matches = surveyed.ids, dict[str, str | None]()

    def columns_of(others: tuple[str, ...], table: str) -> tuple[list[int], list[int]]:
        """The places of the matched ids in the other table, and in the survey."""
        found = survey_ids_of(others, ids, settings.same, inputs.ids)
        matches.update({name: found.get(name) for name in others})
        if unknown := [name for name in others if name not in found and settings.same.get(name) != ""]:
            warnings.append(
                f"The survey has no match for {counted(len(unknown), 'id')} in “{table}”: {quoted(unknown, 4)}."
            )
        index = {name: place for place, name in enumerate(ids)}
        return [place for place, name in enumerate(others) if name in found], [
            index[found[name]] for name in others if name in found
        ]

    positions, directions, powers = np.full((len(ids), 2), np.nan), *np.full((2, len(ids)), np.nan)
    if inputs.transmitters is not None:
        listed, given = read_transmitters(inputs.transmitters, frame, settings)
        theirs, ours = columns_of(listed, inputs.transmitters.name)
        positions[ours], directions[ours], powers[ours] = (
            given.positions[theirs],
            given.directions[theirs],
            given.powers[theirs],
        )
    powers[np.isnan(powers)] = np.nanmedian(powers) if np.isfinite(powers).any() else 0
    transmitters = with_placed(ids, Transmitters(positions, directions, powers), settings.placed, frame)
    if strangers := [name for name in settings.placed if not match_names([name], ids)]:
        warnings.append(f"{quoted(strangers)} cannot be placed: the survey has no such id.")

    scans, readings, truth = None, np.empty((0, len(ids)), np.float32), np.empty((0, 3))
    if inputs.scans is not None:
        if track and survey_ids_of((inputs.scans.column(track, "track").name,), ids, settings.same, inputs.ids):
            raise not_a_track(track, "the signal strengths of a transmitter in the survey")
        scans = read_scans(inputs.scans, settings, False, frame.centre is not None, track)
        # Only now can a positive survey be seen to differ from the scans.
        with_signs(surveyed, scans, settings)
        scans = with_signs(scans, surveyed, settings)
        theirs, ours = columns_of(scans.ids, inputs.scans.name)
        limits.TABLE_CELLS.check(
            len(scans.rows) * len(ids), "The scans by the survey's transmitters", "Split the scans."
        )
        readings = np.full((len(scans.rows), len(ids)), np.nan, np.float32)
        readings[:, ours] = scans.readings[:, theirs]
        truth = _truth(scans, frame, floors)
    notes = (*surveyed.notes, *(scans.notes if scans else ()))
    return Site(frame, ids, floors, survey, transmitters, scans, readings, truth, matches, notes, tuple(warnings))


def _survey(scans: Scans, warnings: list[str]) -> tuple[Frame, tuple[str, ...], Survey]:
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
    codes, floors = (np.zeros(len(rows)), ()) if scans.floors is None else _floors(scans.floors.take(rows))
    limits.SURVEY_TRANSMITTERS.check(len(scans.ids), f"The survey “{name}”", "Leave out those that are seldom heard.")
    limits.SURVEY_FLOORS.check(len(floors), f"The survey “{name}”", "Check which column holds the floor.")
    frame = Frame.around(where.values[rows]) if where.in_degrees and len(rows) else Frame()
    points = np.column_stack([frame.to_metres(where.values[rows]), codes])
    if len(rows):
        _check_strays(scans, rows, points)
    if not len(rows) or squares(points * (1, 1, 0), 200).max() + 1 < _FEWEST_PLACES:
        raise InputError(
            f"The survey “{name}” needs readings from at least {_FEWEST_PLACES} different places. Add more, and check "
            "that no position lies far from all the others."
        )
    return frame, floors if len(floors) > 1 else (), Survey(points, scans.readings[rows])


def _check_strays(scans: Scans, rows: Array, points: Floats) -> None:
    """One position such as 0, 0 from a receiver without a fix would make every cell of the map far too large."""
    distances = np.hypot(*(points[:, :2] - np.median(points[:, :2], axis=0)).T)
    usual = np.quantile(np.unique(distances), 0.9, method="lower")
    if distances.max() > 30 * usual > 0:
        raise InputError(
            f"“{scans.table.name}”, row {scans.rows[rows[distances.argmax()]] + 1:,} lies {distances.max():,.0f} m "
            f"from the rest of the survey, which is mostly within {usual:,.0f} m. Correct or empty its position."
        )


def _floors(column: Column) -> tuple[Array, tuple[str, ...]]:
    codes, labels = column.categories()
    return np.maximum(codes, 0), labels


def _truth(scans: Scans, frame: Frame, floors: tuple[str, ...]) -> Floats:
    truth = np.full((len(scans.rows), 3), np.nan)
    if scans.coordinates is not None and np.isfinite(scans.coordinates.values).any():
        check_same_units(scans.table, scans.coordinates.in_degrees, frame)
        truth[:, :2] = frame.to_metres(scans.coordinates.values)
    if not floors:
        truth[:, 2] = 0
    elif scans.floors is not None:
        codes, labels = scans.floors.categories()
        matches = match_names(labels, floors)
        truth[:, 2] = np.array(
            [*(floors.index(matches[label]) if label in matches else -1 for label in labels), np.nan]
        )[codes]
    return truth
