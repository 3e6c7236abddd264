"""The inputs and options of positioning."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from workbench.analyses.inputs import Input
from workbench.analyses.iterative import tolerance_option
from workbench.analyses.settings import Settings, option, seed_option
from workbench.models.positioning.fitted_site import FittedSite
from workbench.models.tables.dataset import Dataset

METHODS = {
    "auto": "Auto",
    "fingerprint": "Fingerprints",
    "propagation": "Propagation, posterior mean",
    "propagation-ml": "Propagation, most likely",
    "cell-id": "Cell-ID",
}
SIGNS = {"lost": "Lost: put them back", "kept": "Right as they are"}

_SCANS = "The signal strengths to find positions for. Without them, parts of the survey are held out and located."
_SITE = "A site that was fitted and saved earlier, in place of a survey."
_TRANSMITTERS = "The fixed stations: an id and a position, and any floor, direction and power."
_IDS = "If your tables name transmitters differently: a table with a row of names for each transmitter."


@dataclass(frozen=True)
class LocateInputs:
    """Either a `survey` or a `site`. Each row of `ids` lists names that mean the same transmitter."""

    survey: Annotated[Dataset | None, Input("Survey", "Signal strengths measured at known positions.", "survey")] = None
    scans: Annotated[Dataset | None, Input("Scans to locate", _SCANS, "scans")] = None
    transmitters: Annotated[Dataset | None, Input("Transmitters (or fixed receivers)", _TRANSMITTERS)] = None
    ids: Annotated[Dataset | None, Input("Other names of transmitters", _IDS)] = None
    site: Annotated[FittedSite | None, Input("Fitted site", _SITE, "survey")] = None


def _column(label: str, help: str, role: str = "") -> Any:
    help += " By default it is found by its name."
    return option(None, label, help, columns=(), of="survey", advanced=True, role=role)


def placed_option() -> Any:
    help = "Puts a transmitter at x,y (or lat,lon), facing a compass direction in degrees if one follows."
    return option({}, "Placed transmitters", help, flag="place", metavar="ID=X,Y[,DIRECTION]", in_form=False)


class ReadingSettings(Settings):
    """How the tables are read."""

    not_heard: tuple[str, ...] = option(
        ("100", "-200"), "Not-heard marks", "Values that stand for no reading, as an empty cell does.", advanced=True
    )
    signs: Literal["lost", "kept"] | None = option(
        None,
        "Minus signs",
        "Whether signal strengths that are all positive have lost their minus signs.",
        choices=SIGNS,
        blank="Ask if in doubt",
        advanced=True,
    )
    x: str | None = _column("X or longitude", "The column of metres east, or of longitude.")
    y: str | None = _column("Y or latitude", "The column of metres north, or of latitude.")
    floor: str | None = _column("Floor", "The column of floors.")
    time: str | None = _column("Time", "The column of dates, or of seconds.", role="time")
    station: str | None = _column("Transmitter id", "With one reading a row, the column that names the fixed station.")
    reading: str | None = _column("Reading", "With one reading a row, the column of signal strengths.")
    scan: str | None = _column("Scan id", "With one reading a row, the column that groups rows into scans.")
    window: float = option(
        1.0,
        "Time window (seconds)",
        "Without a scan id, readings this close together form a scan.",
        gt=0,
        advanced=True,
    )
    same: dict[str, str] = option(
        {},
        "Matched ids",
        "Says which of the survey's ids another table's id means.",
        metavar="ID=SURVEY_ID",
        in_form=False,
    )
    placed: dict[str, str] = placed_option()


class LocateSettings(ReadingSettings):
    method: Literal["auto", "fingerprint", "propagation", "propagation-ml", "cell-id"] = option(
        "auto", "Method", "Auto tunes and combines the others on held-out places of the survey.", choices=METHODS
    )
    track: str | None = option(
        None, "Track", "The column that says which scans follow one moving device.",
        columns=(), of="scans", blank="None: each scan alone", metavar="COLUMN",
    )  # fmt: skip
    by: tuple[str, ...] = option(
        (),
        "Errors by",
        "Columns of the scans to break the errors down by. With none chosen: floor, building, device and track.",
        columns=(),
        of="scans",
        advanced=True,
    )
    adapt: bool = option(
        True,
        "Adapt to the scans",
        "Auto learns from all the scans how they differ from the survey. Without it, each is located by itself.",
        advanced=True,
    )
    device: str | None = option(
        None,
        "Device",
        "The column that names the scans' devices, which may read differently. By default it is found by its name.",
        columns=(),
        of="scans",
        metavar="COLUMN",
        advanced=True,
    )
    tracking: Literal["smoothed", "filtered"] = option(
        "smoothed",
        "Tracks, if any",
        "Smoothed uses the whole track; filtered uses only the scans so far.",
        advanced=True,
    )
    stride: float | None = option(
        None,
        "Move between scans (metres)",
        "How far a tracked device usually moves along each axis.",
        gt=0,
        advanced=True,
    )
    silence: Literal["auto", "weak", "absent"] = option(
        "auto", "In the propagation model, not heard means", "A weak signal is censored; an absent one says nothing.",
        choices={"auto": "Either: estimate the mix", "weak": "Too weak", "absent": "Absent"}, advanced=True,
    )  # fmt: skip
    compare: bool = option(True, "Compare all methods", "Also tries the other methods, side by side.", advanced=True)
    max_iterations: int = option(
        1000, "Most iterations", "The most passes of EM for the propagation model.", ge=1, le=10_000_000, advanced=True
    )
    tolerance: float = tolerance_option(1e-4)
    seed: int = seed_option()
