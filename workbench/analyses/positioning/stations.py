"""The fixed stations: their table, their ids in each table, and those placed by hand."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from workbench.analyses.positioning import roles
from workbench.analyses.positioning.settings import ReadingSettings
from workbench.arrays import Floats
from workbench.engine.positioning.survey import Transmitters
from workbench.errors import InputError
from workbench.models.matching import match_names, pair_names
from workbench.models.positioning.frame import Frame
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset


def as_compass(radians: Floats | float) -> Floats:
    """Degrees clockwise from north, from radians anticlockwise from east."""
    return (90 - np.degrees(radians)) % 360


def from_compass(degrees: Floats | float) -> Floats:
    return np.radians(90 - degrees)


def check_same_units(table: Dataset, in_degrees: bool, frame: Frame) -> None:
    if in_degrees != (frame.centre is not None):
        units = ("metres", "latitude and longitude")
        raise InputError(
            f"“{table.name}” is in {units[in_degrees]}, but the survey is in {units[not in_degrees]}. Use one."
        )


def floors_among(column: Column, floors: Sequence[str], other: float) -> Floats:
    """Each cell's place among the survey's `floors`: `other` if it is none of them, and NaN if it is empty."""
    codes, labels = column.categories()
    matches = match_names(labels, floors)
    return np.array([*(floors.index(matches[label]) if label in matches else other for label in labels), np.nan])[codes]


def read_transmitters(
    table: Dataset, frame: Frame, floors: Sequence[str], settings: ReadingSettings
) -> tuple[tuple[str, ...], Transmitters]:
    where = roles.coordinates(table, settings, frame.centre is not None)
    if where is None:
        raise InputError(f"“{table.name}” has no positions. Transmitters need columns id, and x and y or lat and lon.")
    check_same_units(table, where.in_degrees, frame)
    names = next(iter(roles.named(table, "station")), table.columns[0])
    if names.name in where.columns:
        raise InputError(f"“{table.name}” does not name its transmitters. Add a column called id.")
    ids = names.as_text().to_pylist()
    if None in ids:
        raise InputError(f"“{table.name}”, row {ids.index(None) + 1:,} has no id. Fill it in, or remove the row.")
    ids = [name.strip() for name in ids]
    if len(set(ids)) < len(ids):
        repeated = next(name for name in ids if ids.count(name) > 1)
        raise InputError(f"“{table.name}” lists “{repeated}” more than once. Keep one row for each transmitter.")
    directions, powers = (
        roles.numbers(table, found[0]) if (found := roles.named(table, role)) else np.full(table.rows, np.nan)
        for role in ("direction", "power")
    )
    column = roles.find(table, "floor", settings)
    storeys = floors_among(column, floors, np.nan) if floors and column else np.full(table.rows, np.nan)
    return tuple(ids), Transmitters(frame.to_metres(where.values), from_compass(directions), powers, storeys)


def survey_ids_of(
    ids: Sequence[str], known: Sequence[str], same: Mapping[str, str], synonyms: Dataset | None
) -> dict[str, str]:
    """The survey's id for each of `ids` that has one: as the user says, by its spelling, or by the table of ids."""
    chosen = {name: same[key] for name, key in match_names(ids, same).items()}
    spelt = match_names(chosen.values(), known)
    matches = {name: spelt[meant] for name, meant in chosen.items() if meant in spelt}

    def pair_through(aliases: Mapping[str, str]) -> None:
        rest, used = [name for name in ids if name not in matches and name not in chosen], set(matches.values())
        for name, alias in pair_names(rest, aliases).items():
            if aliases[alias] not in used:
                matches[name] = aliases[alias]
                used.add(aliases[alias])

    pair_through({name: name for name in known})
    if synonyms is not None:
        rows = list(zip(*(column.as_text().to_pylist() for column in synonyms.columns), strict=True))
        meant = match_names({cell for row in rows for cell in row if cell}, known)
        pair_through({alias: meant[cell] for row in rows for cell in row if cell in meant for alias in row if alias})
    return matches


def placement(frame: Frame, point: Floats, direction: float) -> str:
    """A position in metres and a direction in radians, as the option `placed` holds them."""
    digits = 2 if frame.centre is None else 7
    parts = [f"{values[0]:.{digits}f}" for values in frame.as_written(frame.from_metres(point[None])).values()]
    return ",".join(parts if np.isnan(direction) else [*parts, f"{as_compass(direction):.0f}"])


def with_placed(
    ids: Sequence[str], transmitters: Transmitters, placed: Mapping[str, str], frame: Frame
) -> Transmitters:
    positions, directions = transmitters.positions.copy(), transmitters.directions.copy()
    for name, match in match_names(placed, ids).items():
        values = [roles.as_number(part) for part in placed[name].split(",")]
        if len(values) not in (2, 3) or np.isnan(values).any():
            raise InputError(
                f"“{name}” is placed at “{placed[name]}”. Give two coordinates, then any direction.", "placed"
            )
        index = ids.index(match)
        positions[index] = frame.to_metres(np.array([values[:2] if frame.centre is None else values[1::-1]]))
        directions[index] = from_compass(values[2]) if len(values) == 3 else np.nan
    return replace(transmitters, positions=positions, directions=directions)
