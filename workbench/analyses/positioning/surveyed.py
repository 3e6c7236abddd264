"""Notices scans that were made at the survey's own points, which flatter any method."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from workbench.analyses.positioning.site import Site
from workbench.arrays import Flags
from workbench.engine.positioning.survey import distinct
from workbench.wording import counted

_SAME_POINT_METRES = 0.005
_COINCIDENCES = 0.05
"""A smaller share of the scans hardly moves their mean error."""


@dataclass(frozen=True)
class Surveyed:
    """`remark` ends the headline."""

    count: int
    remark: str
    warnings: tuple[str, ...]


def at_surveyed_points(site: Site, scored: Flags) -> Surveyed:
    truth = site.truth[scored]
    axes = 3 if np.isfinite(truth[:, 2]).all() else 2
    repeated = KDTree(distinct(site.survey.points[:, :axes])).query(truth[:, :axes])[0] < _SAME_POINT_METRES
    count = int(repeated.sum())
    if count <= _COINCIDENCES * len(truth):
        return Surveyed(count, "", ())
    remark = ", made at surveyed points" if count == len(truth) else f", {count:,} of them made at surveyed points"
    known = {np.nan_to_num(row).tobytes() for row in site.survey.readings}
    copies = sum(np.nan_to_num(row).tobytes() in known for row in site.readings[scored][repeated])
    if copies <= _COINCIDENCES * len(truth):
        return Surveyed(count, remark, ())
    warning = (
        f"The survey itself holds the readings of {counted(copies, 'scan')}, so their errors are no test. "
        "Go by the errors at held-out survey places."
    )
    return Surveyed(count, remark, (warning,))
