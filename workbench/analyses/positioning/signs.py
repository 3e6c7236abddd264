"""Notices signal strengths that have lost their minus signs, which would turn near into far."""

from dataclasses import replace

import numpy as np

from workbench.analyses.positioning.scans import Scans
from workbench.analyses.positioning.settings import SIGNS, ReadingSettings
from workbench.analyses.settings import ChoiceNeededError

_TYPICAL_DBM = -20
_WEAKEST_DBM = -140
_SKEWNESS = -0.2
_FEWEST_READINGS = 100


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
    elif _trail_downwards(scans):
        evidence = "they are spread as negative ones would be"
    else:
        return scans
    scan, index = np.argwhere(np.isfinite(scans.readings))[0]
    raise ChoiceNeededError(
        f"The signal strengths in “{scans.table.name}” are all positive, such as {scans.readings[scan, index]:g} for "
        f"“{scans.ids[index]}”, but {evidence}. Have they lost their minus signs?",
        "signs",
        SIGNS,
    )


def _trail_downwards(scans: Scans) -> bool:
    """Most places are far from a transmitter, so true levels have their long tail on the strong side."""
    levels = scans.readings[np.isfinite(scans.readings)].astype(np.float64)
    if len(levels) < _FEWEST_READINGS or not _TYPICAL_DBM > -np.median(levels) > _WEAKEST_DBM:
        return False
    return bool(np.mean((levels - levels.mean()) ** 3) < _SKEWNESS * levels.std() ** 3)
