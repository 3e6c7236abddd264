"""What the positioning map draws. Points are x and y in metres, then a floor counted from 0."""

from dataclasses import dataclass

from workbench.arrays import Array, Floats, Integers
from workbench.engine.positioning.grid import Grid
from workbench.engine.positioning.survey import Transmitters
from workbench.models.positioning.frame import Frame


@dataclass(frozen=True, eq=False)
class Signals:
    """Predicted dB (transmitters, cells), NaN where a transmitter is hardly ever heard."""

    grid: Grid
    levels: Array


@dataclass(frozen=True, eq=False)
class Located:
    """Scans with their `estimates`, 90% `radii` and `truth`, NaN where unknown.

    `order` lists the scans track by track and in time, and `tracks` gives each scan's track or -1. `pictures` are the
    posteriors of the first scans on `grid`, as bytes.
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


@dataclass(frozen=True, eq=False)
class SiteMap:
    """`errors` are the expected or observed errors in metres in each cell of `area`.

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
