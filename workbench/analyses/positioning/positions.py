"""Locates the scans by each method, and follows their tracks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.analyses.positioning import roles
from workbench.analyses.positioning.evaluation import Score
from workbench.analyses.positioning.scans import Scans
from workbench.analyses.positioning.settings import LocateSettings
from workbench.analyses.positioning.site import Site
from workbench.analyses.positioning.tracks import in_order, track_codes, tracks_of
from workbench.arrays import Integers
from workbench.engine.positioning.adapting import by_auto
from workbench.engine.positioning.fingerprints import Fingerprints
from workbench.engine.positioning.locator import SUMMARIES, Locator
from workbench.engine.positioning.methods import Found, by_cell_id, by_fingerprints, by_model
from workbench.engine.positioning.tracking import follow
from workbench.engine.progress import Progress
from workbench.models.positioning.site_map import Located
from workbench.wording import counted, number

TRACKED = "tracked"
_PICTURE_BYTES = 50_000_000
_FAR_IN_RADII = 2
_MOST_MOVED_SHARE = 0.05
_MOVED_BY_CHANCE = 5


@dataclass(frozen=True, eq=False)
class Positions:
    """`scores` are by method, and under `TRACKED` for the chosen one with tracking. `located` is the final answer.

    `found` is the chosen method's, before any tracking. `devices` gives each scan's place among `device_names`.
    """

    scores: dict[str, Score]
    located: Located
    found: Found
    devices: Integers
    device_names: list[str]
    stride: float | None
    note: str
    warnings: tuple[str, ...]


def locate_scans(
    site: Site,
    locator: Locator,
    prints: Fingerprints,
    methods: Sequence[str],
    settings: LocateSettings,
    progress: Progress,
) -> Positions:
    """The other `methods` are tried only if there are true positions to compare them on."""
    assert site.scans is not None
    readings = site.readings
    method = settings.method
    methods = methods if np.isfinite(site.truth[:, 0]).any() else [method]
    codes, names = track_codes(site.scans, settings.track)
    devices, device_names = _devices(site.scans, settings)
    cells = len(locator.grid.points)
    has_posteriors = method in ("auto", *SUMMARIES) or names
    pictures = np.zeros((min(len(readings), _PICTURE_BYTES // cells) if has_posteriors else 0, cells), np.uint8)
    found: dict[str, Found] = {}
    if "auto" in methods:
        own = pictures if method == "auto" else pictures[:0]
        found["auto"] = by_auto(locator, prints, readings, devices, settings.adapt, own, progress)
    progress.report(0.9, "Locating the scans")
    if "fingerprint" in methods:
        found["fingerprint"] = Found(by_fingerprints(locator, prints, readings, progress))
    if SUMMARIES.keys() & set(methods):
        found |= by_model(locator, readings, pictures if method in SUMMARIES else pictures[:0], progress)
    if "cell-id" in methods:
        found["cell-id"] = Found(by_cell_id(locator.transmitters, readings))
    scores = {
        name: Score(found[name].estimates.points, locator.scales[name] * found[name].estimates.spreads, site.truth)
        for name in methods
    }
    chosen = found[method]
    stride = None
    note = ""
    warnings: tuple[str, ...] = ()
    if settings.track is not None:
        progress.report(0.95, "Following the tracks")
        tracks, timed = tracks_of(site.scans, codes, np.isfinite(chosen.estimates.spreads))
        smooth = settings.tracking == "smoothed"
        scale = locator.scales[method]
        followed, stride = follow(chosen, locator.grid, scale, tracks, smooth, settings.stride, pictures, progress)
        scores[TRACKED] = Score(followed.points, scale * followed.spreads, site.truth)
        note = f"Tracks were {settings.tracking} with moves of about {number(stride, 2)} m between scans"
        note += "." if timed else ", in the table's order, since no times are given."
        warnings = _doubts_about_track(settings.track, scores[method], scores[TRACKED])
    final = scores.get(TRACKED) or scores[method]
    order = in_order(site.scans, codes)
    located = Located(
        "Scan",
        final.estimates,
        final.radii,
        site.truth,
        order,
        codes,
        names,
        site.scans.times,
        locator.grid,
        pictures,
        chosen.unlike,
    )
    return Positions(scores, located, chosen, devices, device_names, stride, note, warnings)


def _doubts_about_track(track: str, alone: Score, tracked: Score) -> tuple[str, ...]:
    """Along a true track, positions move towards the truth, which nine in ten of the scans' own circles hold."""
    located = int(np.isfinite(alone.radii).sum())
    moved = int((Score(alone.estimates, alone.radii, tracked.estimates).errors > _FAR_IN_RADII * alone.radii).sum())
    if moved <= max(_MOST_MOVED_SHARE * located, _MOVED_BY_CHANCE):
        return ()
    return (
        f"Following “{track}” moved {moved:,} of {counted(located, 'scan')} far outside their own circles, "
        "so they may not follow one moving device. Check the track and the times, or choose no track.",
    )


def _devices(scans: Scans, settings: LocateSettings) -> tuple[Integers, list[str]]:
    column = (
        scans.table.column(settings.device, "device")
        if settings.device
        else roles.find(scans.table, "handset", settings)
    )
    if column is None:
        return np.zeros(len(scans.rows), np.intp), [""]
    codes, labels = column.take(scans.rows).categories()
    used, devices = np.unique(codes, return_inverse=True)
    return devices, [labels[code] if code >= 0 else "(empty)" for code in used]
