"""What the positioning map draws. Points are x and y in metres, then a floor counted from 0."""

from dataclasses import dataclass

from workbench.arrays import Array, Flags, Floats, Integers
from workbench.checks import Checked, check_indices, check_shapes
from workbench.engine.positioning.grid import Grid
from workbench.engine.positioning.survey import Transmitters
from workbench.models.positioning.frame import Frame


@dataclass(frozen=True, eq=False)
class Signals(Checked):
    """Predicted dB (transmitters, cells), NaN where a transmitter is hardly ever heard."""

    grid: Grid
    levels: Array

    def check(self) -> None:
        check_shapes((self.levels, "n cells"), (self.grid.points, "cells 3"))


@dataclass(frozen=True, eq=False)
class Located(Checked):
    """Scans with their `estimates`, 90% `radii` and `truth`, NaN where unknown.

    `order` lists the scans track by track and in time, and `tracks` gives each scan's track or -1. `pictures` are the
    posteriors of the first scans on `grid`, as bytes. `unlike` marks those that are unlike anything surveyed.
    """

    noun: str
    estimates: Floats
    radii: Floats
    truth: Floats
    order: Integers
    tracks: Integers
    track_names: tuple[str, ...] = ()
    times: Floats | None = None
    grid: Grid | None = None
    pictures: Array | None = None
    unlike: Flags | None = None

    def check(self) -> None:
        check_shapes(
            (self.estimates, "n 3"),
            (self.radii, "n"),
            (self.truth, "n 3"),
            (self.order, "n"),
            (self.tracks, "n"),
            (self.times, "n"),
            (self.unlike, "n"),
        )
        check_indices(self.order, len(self.order))


@dataclass(frozen=True, eq=False)
class Outlook(Checked):
    """A plan for a site: the `suggested` survey points, best first, and the transmitters that are `off`.

    The last `added` transmitters of the map are new. `changes` are the metres of error that all this adds in each cell.
    """

    suggested: Floats
    added: int
    off: Integers
    changes: Array | None

    def check(self) -> None:
        check_shapes((self.suggested, "n 3"), (self.off, "off"))


@dataclass(frozen=True, eq=False)
class SiteMap(Checked):
    """`errors` are the expected or observed errors in metres in each cell of `error_grid`, or else of `area`.

    `strengths` are a weak and a strong reading, which fix the colours of predicted signal.
    """

    frame: Frame
    ids: tuple[str, ...]
    transmitters: Transmitters
    survey: Floats
    area: Grid
    strengths: tuple[float, float]
    floors: tuple[str, ...] = ()
    signals: Signals | None = None
    located: Located | None = None
    errors: Array | None = None
    error_grid: Grid | None = None
    outlook: Outlook | None = None

    def check(self) -> None:
        check_shapes(
            (self.ids, "n"),
            (self.transmitters.powers, "n"),
            (self.survey, "scans 3"),
            (self.strengths, "2"),
        )
        changes = self.outlook.changes if self.outlook else None
        check_shapes((self.errors, "cells"), (changes, "cells"), ((self.error_grid or self.area).points, "cells 3"))
        if self.outlook is not None:
            check_indices(self.outlook.off, len(self.ids))
