"""Locates the scans by each method, follows their tracks, and writes the table of positions."""

from dataclasses import dataclass

import numpy as np

from workbench.analyses.positioning.evaluation import Score
from workbench.analyses.positioning.settings import LocateSettings
from workbench.analyses.positioning.site import Site
from workbench.analyses.positioning.tracks import in_order, track_codes, tracks_of
from workbench.engine.positioning.locator import Locator
from workbench.engine.positioning.methods import locate, radius_scale
from workbench.engine.positioning.tracking import follow
from workbench.engine.progress import Progress
from workbench.models.positioning.site_map import Located
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.wording import number

TRACKED = "tracked"
_PICTURE_BYTES = 50_000_000


@dataclass(frozen=True, eq=False)
class Positions:
    """`scores` are by method, and under `TRACKED` for the chosen one with tracking. `located` is the final answer."""

    scores: dict[str, Score]
    located: Located
    stride: float | None
    note: str


def locate_scans(site: Site, locator: Locator, settings: LocateSettings, progress: Progress) -> Positions:
    assert site.scans is not None
    trial, chosen = locator.trial, locator.methods[settings.method]
    codes, names = track_codes(site.scans, settings.track)
    cells = len(chosen.grid.points)
    kept = min(len(site.readings), _PICTURE_BYTES // cells) if chosen.scores or names else 0
    pictures, scores, stride, note = np.zeros((kept, cells), np.uint8), {}, None, ""
    for name, method in locator.methods.items():
        if method is not chosen and np.isnan(site.truth[:, 0]).all():
            continue
        progress.report(0.9, "Locating the scans")
        scale = radius_scale(
            method.held_out.errors(trial.sample.points), method.held_out.spreads, trial.division.blocks
        )
        found = locate(method, site.readings, pictures if method is chosen else pictures[:0], progress)
        scores[name] = Score(found.points, scale * found.spreads, site.truth)
        if method is chosen and settings.track is not None:
            progress.report(0.95, "Following the tracks")
            tracks, timed = tracks_of(site.scans, codes, np.isfinite(found.spreads))
            smooth = settings.tracking == "smoothed"
            found, stride = follow(
                method, site.readings, found, scale, tracks, smooth, settings.stride, pictures, progress
            )
            scores[TRACKED] = Score(found.points, scale * found.spreads, site.truth)
            note = f"Tracks were {settings.tracking} with moves of about {number(stride, 2)} m between scans"
            note += "." if timed else ", in the table's order for want of times."
    final = scores.get(TRACKED) or scores[settings.method]
    order = in_order(site.scans, codes)
    located = Located(
        "Scan", final.estimates, final.radii, site.truth, order, codes, names, site.scans.times, chosen.grid, pictures
    )
    return Positions(scores, located, stride, note)


def positions_table(site: Site, located: Located, name: str) -> Dataset:
    coordinates = site.frame.from_metres(located.estimates).round(3 if site.frame.centre is None else 8)
    numbers = {**site.frame.as_written(coordinates), "radius_90": located.radii.round(3)}
    columns = [Column.of_numbers(heading, values) for heading, values in numbers.items()]
    if site.floors:
        columns.append(Column.of_categories("floor", np.nan_to_num(located.estimates[:, 2], nan=-1), site.floors))
    if located.track_names:
        columns.append(Column.of_categories("track", located.tracks, located.track_names))
    if site.scans is not None and len(site.scans.rows) < site.scans.table.rows:
        columns.append(Column.of_numbers("first_row", site.scans.rows + 1))
    errors = Score(located.estimates, located.radii, located.truth).errors
    if np.isfinite(errors).any():
        columns.append(Column.of_numbers("error", errors.round(3)))
    if site.scans is not None:
        columns += [label.take(site.scans.rows) for label in site.scans.labels]
    return Dataset(name, tuple(columns))
