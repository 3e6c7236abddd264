"""Finds what a table's columns are for, by their names, and reads numbers and coordinates from them."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from workbench.analyses.positioning.settings import ReadingSettings
from workbench.analyses.tables.role_choices import NONE
from workbench.arrays import Floats
from workbench.errors import InputError
from workbench.models.matching import match_names
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset

_NAMES = {
    "x": "x east easting eastings ecoord xcoord posx xpos",
    "y": "y north northing northings ncoord ycoord posy ypos",
    "lon": "lon lng long longitude",
    "lat": "lat latitude",
    "floor": "floor floorid storey",
    "time": "time timestamp datetime t seconds date",
    "scan": "scan scanid fingerprint fingerprintid sample sampleid message messageid",
    "row id": "id",
    "reading": "rssi rss rsrp rxlev signal signalstrength strength dbm level reading value power",
    "station": "id transmitter tx receiver rx station sensor gateway bssid mac ap accesspoint beacon anchor cell name",
    "device": "device deviceid phone phoneid user userid track trackid",
    "handset": "device deviceid phone phoneid user userid",
    "building": "building buildingid",
    "track": "track trackid",
    "direction": "direction azimuth bearing heading",
    "power": "power txpower eirp",
    "other": "z height altitude alt elevation room space spaceid scene sceneid relativeposition "
    "sampletimes index row point place location label speed accuracy hdop sf",
}
_UNIT = re.compile(r"[ _]*[(\[].*[)\]]$|[ _](m|metres|meters|deg|degrees|dbm|db|s)$")
_DASHES = {"-", "–", "—", "--", "none", "null", "-inf"}


@lru_cache(maxsize=30_000)
def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", _UNIT.sub("", name.casefold().strip()))


def named(table: Dataset, role: str) -> list[Column]:
    """The columns with a usual name for this role, the most usual first."""
    words = _NAMES[role].split()
    words += [f"{word}id" for word in words if role == "station"]
    found = [(words.index(plain), column) for column in table.columns if (plain := _plain(column.name)) in words]
    return [column for _, column in sorted(found, key=lambda entry: entry[0])]


def has_a_role(name: str) -> bool:
    return any(_plain(name) in words.split() for words in _NAMES.values())


def find(table: Dataset, role: str, settings: ReadingSettings) -> Column | None:
    """The column that the settings choose, if this table has it; or else one with a usual name."""
    chosen = getattr(settings, role, None)
    if role == "time" and (chosen == NONE or (not chosen and table.roles.is_declined("time"))):
        return None
    if role == "time" and not chosen:
        chosen = next((time.column for time in table.roles.about("time") if time.status == "chosen"), None)
    if chosen and (match := match_names([chosen], table.names).get(chosen)):
        return table.column(match)
    return next(iter(named(table, role)), None)


def numbers(table: Dataset, column: Column, blank: frozenset[str] = frozenset()) -> Floats:
    """NaN for dashes and for the `blank` marks. Any other text is refused, with its row."""
    if column.kind == "number" and column.limits is None:
        return column.values
    codes, labels = column.categories()
    values = np.full(len(labels) + 1, np.nan)
    for code, label in enumerate(labels):
        if label.strip().casefold() not in _DASHES | blank and np.isnan(value := as_number(label)):
            raise InputError(
                f"“{table.name}”, column “{column.name}”, row {np.argmax(codes == code) + 1:,}: “{label}” is not a "
                "number. Correct it, or list it among the not-heard marks if it is one."
            )
        values[code] = np.nan if label.strip().casefold() in _DASHES | blank else value
    return values[codes]


def as_number(text: str) -> float:
    """NaN if it is none."""
    try:
        value = float(text.replace("−", "-").casefold().removesuffix("dbm"))
    except ValueError:
        return np.nan
    return value if np.isfinite(value) else np.nan


def seconds(table: Dataset, column: Column) -> Floats | None:
    """From dates, seconds, or milliseconds since 1970; None if the column holds something else."""
    if column.kind == "date":
        return np.where(column.is_missing(), np.nan, column.values.astype("datetime64[ms]").astype(np.int64) / 1000)
    if column.kind == "number":
        return column.values / (1000 if np.fmax.reduce(column.values, initial=0) > 1e11 else 1)
    codes, labels = column.categories()
    clocks = [re.fullmatch(r"(\d+):(\d\d)(?::(\d\d(?:\.\d+)?))?", label.strip()) for label in labels]
    if not all(clocks):
        return None
    return np.array([*(np.array(clock.groups("0"), float) @ (3600, 60, 1) for clock in clocks if clock), np.nan])[codes]


@dataclass(frozen=True, eq=False)
class Coordinates:
    """`values` (rows, 2) are east before north, both NaN if either is missing."""

    values: Floats
    in_degrees: bool
    columns: tuple[str, str]


def coordinates(table: Dataset, settings: ReadingSettings, degrees_first: bool = False) -> Coordinates | None:
    pairs = [
        (find(table, east, settings), find(table, north, settings)) for east, north in (("x", "y"), ("lon", "lat"))
    ]
    for east, north in reversed(pairs) if degrees_first else pairs:
        if east is not None and north is not None:
            values = np.column_stack([numbers(table, east), numbers(table, north)])
            values[~np.isfinite(values).all(axis=1)] = np.nan
            in_degrees = east in named(table, "lon") and north in named(table, "lat")
            beyond = (np.abs(values) > (360, 90)).any(axis=1)
            if in_degrees and 0 < beyond.sum() < np.isfinite(values[:, 0]).sum():
                row = int(beyond.argmax())
                raise InputError(
                    f"“{table.name}”, row {row + 1:,}: {values[row, 1]:g}, {values[row, 0]:g} is no latitude and "
                    "longitude. Correct it, or name the columns x and y if they are metres."
                )
            if in_degrees and beyond.any() and np.nanmax(np.abs(values)) <= 180:
                raise InputError(f"“{table.name}”: “{north.name}” goes beyond 90°. Are latitude and longitude swapped?")
            return Coordinates(values, in_degrees and not beyond.any(), (east.name, north.name))
    return None


def _is_mostly_of(table: Dataset, ids: Collection[str]) -> bool:
    """Whether most of its columns are those transmitters' readings."""
    return 2 * len(set(table.names).intersection(ids)) > len(table.columns)


def guess_scans(tables: Mapping[str, Dataset], ids: Collection[str], site: str) -> str:
    """The newest table of a fitted site's readings, other than the survey that it is named after."""
    later = (key for key in reversed(list(tables)) if not site.startswith(f"{tables[key].name} site"))
    return next((key for key in later if _is_mostly_of(tables[key], ids)), "")


def guess_inputs(tables: Mapping[str, Dataset]) -> dict[str, str]:
    """Which table is likely to be the survey, the scans, the transmitters and the ids: a first choice for the panel."""
    guesses, readings = {}, []
    placed = (table for table in tables.values() if named(table, "x") or named(table, "lat"))
    surveyed = {name for table in placed for name in table.names if not has_a_role(name)}
    for key, table in tables.items():
        is_placed = bool(named(table, "x") or named(table, "lat"))
        is_log = any(column not in named(table, "power") for column in named(table, "reading"))
        if not is_log and named(table, "station") and len(table.columns) < 9:
            guesses["transmitters" if is_placed else "ids"] = key
        elif is_placed or re.search("scan|test", table.name, re.IGNORECASE) or _is_mostly_of(table, surveyed):
            readings.append((is_placed, bool(re.search("survey|train", table.name, re.IGNORECASE)), table.rows, key))
    return guesses | dict(zip(("survey", "scans"), (key for *_, key in sorted(readings, reverse=True)), strict=False))
