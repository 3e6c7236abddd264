"""A first look at the inputs, before anything is fitted."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.positioning.settings import LocateInputs, ReadingSettings
from workbench.analyses.positioning.site import Site, read_site
from workbench.arrays import Array
from workbench.engine.positioning.grid import grid_over
from workbench.engine.positioning.locator import SUMMARIES, Locator
from workbench.engine.positioning.survey import distinct
from workbench.engine.progress import Progress
from workbench.models.positioning.site_map import Signals, SiteMap
from workbench.models.result import Result
from workbench.wording import counted

_HARDLY_HEARD = 0.1


@dataclass(frozen=True)
class Mapped:
    map: SiteMap


@dataclass(frozen=True)
class Layout(Mapped):
    matches: Mapping[str, str | None]


def strengths_of(readings: Array) -> tuple[float, float]:
    weak, strong = np.quantile(readings[np.isfinite(readings)], (0.05, 0.995)).round()
    return float(weak), float(max(strong, weak + 1))


def bare_map(site: Site) -> SiteMap:
    spots = distinct(site.survey.points)
    return SiteMap(
        site.frame,
        site.ids,
        site.transmitters,
        spots,
        grid_over(spots),
        strengths_of(site.survey.heard[2]),
        site.floors,
    )


def signals_of(locator: Locator, method: str) -> Signals | None:
    if locator.auto is not None and method not in SUMMARIES:
        signals = locator.auto.signals
        levels = np.where(signals.chances > _HARDLY_HEARD, signals.levels, np.nan)
    elif locator.propagation is not None:
        levels = locator.propagation.levels(locator.transmitters, locator.grid.points)
    else:
        return None
    return Signals(locator.grid, levels.astype(np.float16))


def run(inputs: LocateInputs, settings: ReadingSettings, progress: Progress) -> Result[Layout]:
    site = read_site(inputs, settings, progress)
    drawn = bare_map(site)
    headline = (
        f"The survey has {counted(len(site.survey.points), 'scan')} of {counted(len(site.ids), 'transmitter')} "
        f"at {counted(len(drawn.survey), 'point')}."
    )
    aim = f"locate {counted(len(site.readings), 'scan')}" if site.scans else "see how well held-out places are found"
    needs_scans = inputs.site is not None and site.scans is None
    detail = " ".join(["Choose scans to locate with it." if needs_scans else f"A run will {aim}.", *site.notes])
    return Result(headline, detail, warnings=site.warnings, outputs=Layout(drawn, site.matches))


LAYOUT = Analysis("survey layout", "The survey", run)
