"""Notices signal strengths that have lost their minus signs, which would turn near into far."""

from dataclasses import replace

import numpy as np

from workbench.analyses.positioning.scans import Scans
from workbench.analyses.positioning.settings import SIGNS, ReadingSettings
from workbench.analyses.settings import ChoiceNeededError

_TYPICAL_DBM = -20
_RISING = 0.2
"""A correlation of level with distance that no real signal shows."""
_FEWEST_HEARD = 10
_MOST_LOOKED_AT = 50


def with_signs(scans: Scans, other: Scans | None, settings: ReadingSettings) -> Scans:
    """`other` is the table that these readings are compared with, if there is one."""
    if not np.fmin.reduce(scans.readings, axis=None) >= 0 or settings.signs == "kept":
        return scans
    if settings.signs == "lost":
        note = f"The signal strengths in “{scans.table.name}” were given back their minus signs."
        readings = np.where(scans.readings > 0, -scans.readings, np.nan).astype(scans.readings.dtype)
        return replace(scans, readings=readings, notes=(*scans.notes, note))
    if other is not None and np.fmin.reduce(other.readings, axis=None) < _TYPICAL_DBM:
        evidence = f"those in “{other.table.name}” are negative"
    elif _rise_with_distance(scans):
        evidence = "they rise with distance"
    else:
        return scans
    scan, index = np.argwhere(np.isfinite(scans.readings))[0]
    raise ChoiceNeededError(
        f"The signal strengths in “{scans.table.name}” are all positive, such as {scans.readings[scan, index]:g} for "
        f"“{scans.ids[index]}”, but {evidence}. Have they lost their minus signs?",
        "signs",
        SIGNS,
    )


def _rise_with_distance(scans: Scans) -> bool:
    """From the middle of the places where each transmitter is heard, if it is not heard everywhere."""
    if scans.coordinates is None:
        return False
    places = scans.coordinates.values
    correlations = []
    for levels in scans.readings.T[:_MOST_LOOKED_AT]:
        heard = np.isfinite(levels) & np.isfinite(places[:, 0])
        if _FEWEST_HEARD <= heard.sum() < len(levels):
            distances = np.hypot(*(places[heard] - places[heard].mean(axis=0)).T)
            if np.ptp(distances) and np.ptp(levels[heard]):
                correlations.append(np.corrcoef(distances, levels[heard])[0, 1])
    return bool(correlations) and bool(np.median(correlations) > _RISING)
