"""The table of positions."""

import numpy as np

from workbench.analyses.positioning.evaluation import Score
from workbench.analyses.positioning.scans import Scans
from workbench.analyses.positioning.site import Site
from workbench.arrays import Floats
from workbench.models.positioning.frame import Frame
from workbench.models.positioning.site_map import Located
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset


def coordinate_columns(frame: Frame, points: Floats, prefix: str = "") -> list[Column]:
    coordinates = frame.from_metres(points).round(3 if frame.centre is None else 8)
    return [Column.of_numbers(prefix + heading, values) for heading, values in frame.as_written(coordinates).items()]


def floor_columns(floors: tuple[str, ...], points: Floats, name: str = "floor") -> list[Column]:
    """None for a site with one floor."""
    return [Column.of_categories(name, np.nan_to_num(points[:, 2], nan=-1), floors)] if floors else []


def positions_table(site: Site, located: Located) -> Dataset:
    scans = site.scans
    columns = coordinate_columns(site.frame, located.estimates)
    columns.append(Column.of_numbers("radius_90", located.radii.round(3)))
    columns += floor_columns(site.floors, located.estimates)
    if located.track_names:
        columns.append(Column.of_categories("track", located.tracks, located.track_names))
    if scans is not None and len(scans.rows) < scans.table.rows:
        columns.append(Column.of_numbers("first_row", scans.rows + 1))
    errors = Score(located.estimates, located.radii, located.truth).errors
    if np.isfinite(errors).any():
        columns.append(Column.of_numbers("error", errors.round(3)))
    if scans is not None:
        columns += [label.take(scans.rows) for label in scans.labels]
    if located.unlike is not None:
        flags = np.where(np.isfinite(located.radii), located.unlike, -1)
        columns.append(Column.of_categories("unlike_survey", flags, ("no", "yes")))
    if np.isfinite(located.truth[:, 0]).any():
        columns += coordinate_columns(site.frame, located.truth, "true_")
    if scans is None:
        assert site.surveyed is not None
        columns += floor_columns(site.floors, located.truth, "true_floor")
        return Dataset(f"{site.surveyed.table.name} located", tuple(columns))
    return Dataset(f"{scans.table.name} located", _with_their_own(columns, scans))


def _with_their_own(columns: list[Column], scans: Scans) -> tuple[Column, ...]:
    """The scans' other columns follow. One whose name is taken is marked as theirs."""
    if scans.floors is not None:
        columns.append(scans.floors.renamed("true_floor"))
    taken = {column.name.casefold() for column in columns}
    for column in scans.others:
        name = column.name
        while name.casefold() in taken:
            name = f"scans_{name}"
        taken.add(name.casefold())
        columns.append(column.take(scans.rows).renamed(name))
    return tuple(columns)
