"""Reads a table of scans, whether it has a column for each transmitter or one reading a row."""

from dataclasses import dataclass, replace

import numpy as np

from workbench import limits
from workbench.analyses.positioning import roles
from workbench.analyses.positioning.roles import Coordinates
from workbench.analyses.positioning.settings import ReadingSettings
from workbench.analyses.tables.roles import bookkeeping_columns, check_cells, refuse_counts
from workbench.arrays import Array, Floats, Integers
from workbench.engine.positioning.survey import distinct
from workbench.errors import InputError
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.wording import counted, quoted

_PLAUSIBLE_DB = 300


@dataclass(frozen=True, eq=False)
class Scans:
    """`readings` are (scans, ids), NaN where not heard. `rows` gives each scan's first row in `table`.

    `labels` are the table's columns that tell its scans apart, renamed `time` and `scan`. `others` are the rest of
    those that hold neither readings nor positions.
    """

    table: Dataset
    ids: tuple[str, ...]
    readings: Array
    rows: Integers
    coordinates: Coordinates | None
    times: Floats | None
    floors: Column | None
    notes: tuple[str, ...]
    labels: tuple[Column, ...]
    others: tuple[Column, ...] = ()


def read_scans(
    table: Dataset, settings: ReadingSettings, is_survey: bool, degrees_first: bool = False, track: str | None = None
) -> Scans:
    if not table.rows:
        raise InputError(f"“{table.name}” has no rows. Choose a table with readings.")
    refuse_counts(table, "Positioning")
    time, floors = roles.find(table, "time", settings), roles.find(table, "floor", settings)
    where = roles.coordinates(table, settings, degrees_first)
    times = None if time is None else roles.seconds(table, time)
    reading, station = roles.find(table, "reading", settings), _station_column(table, settings)
    scan_id = roles.find(table, "scan", settings)
    if scan_id is None and reading is None:
        scan_id = next(iter(roles.named(table, "row id")), None)
    labels = tuple(column.renamed(name) for name, column in (("time", time), ("scan", scan_id)) if column is not None)
    scans = Scans(table, (), np.empty(0), np.arange(table.rows), where, times, floors, (), labels)
    tracks = [table.column(track, "track")] if track else []
    taken = {*(where.columns if where else ()), *(part.name for part in (time, floors, *tracks) if part is not None)}
    if reading is not None and station is not None:
        if tracks and tracks[0].name in (reading.name, station.name):
            raise not_a_track(tracks[0].name, "signal strengths" if tracks[0].name == reading.name else "transmitters")
        scans = _from_long(scans, station, reading, tracks, settings, is_survey)
        taken.update((station.name, reading.name))
    else:
        passed_over = {*taken, *bookkeeping_columns(table), getattr(settings, "device", None)}
        scans = _from_wide(scans, [column for column in table.columns if column.name not in passed_over], settings)
        taken.update(scans.ids)
    return replace(
        scans, others=tuple(column for column in table.columns if column.name not in taken and column is not scan_id)
    )


def not_a_track(name: str, holds: str) -> InputError:
    return InputError(
        f"“{name}” holds {holds}, so it cannot be the track. Choose the column that names each walk or drive, or none.",
        "track",
    )


def _station_column(table: Dataset, settings: ReadingSettings) -> Column | None:
    """Of a log's two ends, the fixed stations are the many; a column that numbers the rows is neither."""
    if settings.station:
        return roles.find(table, "station", settings)
    sized = [(len(column.categories()[1]), column) for column in roles.named(table, "station")]
    return max(sized, key=lambda entry: (entry[0] < table.rows, entry[0]))[1] if sized else None


def _levels(table: Dataset, column: Column, settings: ReadingSettings) -> Array:
    values = roles.numbers(table, column, frozenset(mark.casefold() for mark in settings.not_heard))
    marks = [roles.as_number(mark) for mark in settings.not_heard]
    doubted = (role for role in table.roles.about("missing codes", column.name) if role.status == "asked")
    if any(not set(role.codes) <= set(marks) for role in doubted):
        check_cells(table, table.names)
    return np.where(np.isin(values, marks) | np.isinf(values), np.nan, values).astype(np.float32)


def _is_mostly_numbers(column: Column) -> bool:
    if column.kind in ("number", "date"):
        return column.kind == "number"
    labels = column.categories()[1][:200]
    return 2 * sum(np.isfinite(roles.as_number(label)) for label in labels) >= len(labels)


def _from_wide(scans: Scans, columns: list[Column], settings: ReadingSettings) -> Scans:
    table, notes = scans.table, []
    candidates = [column for column in columns if not roles.has_a_role(column.name) and _is_mostly_numbers(column)]
    levels = {column.name: _levels(table, column, settings) for column in candidates}
    lowest = {name: np.fmin.reduce(values) for name, values in levels.items()}
    # Beside columns of negative dBm, one that is never negative counts or names something else.
    if 2 * sum(low < 0 for low in lowest.values()) > sum(low >= 0 for low in lowest.values()):
        if others := [name for name, low in lowest.items() if low >= 0]:
            notes.append(f"In “{table.name}”, {quoted(others)} did not look like signal strengths.")
        levels = {name: values for name, values in levels.items() if name not in others}
    if not levels:
        raise InputError(
            f"“{table.name}” has no readings. It needs a column of signal strengths for each transmitter, or columns "
            "such as “transmitter” and “rssi” with one reading a row."
        )
    readings = np.column_stack(list(levels.values()))
    if not any(table.column(name).missing for name in levels) and not np.isnan(readings).any():
        for filler in (readings.min(), readings.max()):
            if readings.size >= 50 and 0.3 < np.mean(readings == filler) < 1:
                readings[readings == filler] = np.nan
                notes.append(f"In “{table.name}”, {filler:g} fills so many cells that it was taken to mean not heard.")
    return _checked(replace(scans, ids=tuple(levels), readings=readings, notes=tuple(notes)))


def _checked(scans: Scans) -> Scans:
    wild = np.argwhere(np.abs(scans.readings) > _PLAUSIBLE_DB)
    if len(wild):
        scan, index = wild[0]
        raise InputError(
            f"“{scans.table.name}”, row {scans.rows[scan] + 1:,}: {scans.readings[scan, index]:g} for "
            f"“{scans.ids[index]}” is no signal strength in dB. Correct it, or add it to the not-heard marks.",
            "not_heard",
        )
    return scans


def _from_long(
    scans: Scans, station: Column, reading: Column, tracks: list[Column], settings: ReadingSettings, is_survey: bool
) -> Scans:
    table, where = scans.table, scans.coordinates
    keys: list[Array] = [column.categories()[0] for column in (*tracks, *roles.named(table, "device"))]
    if (scan_id := roles.find(table, "scan", settings)) is not None:
        keys.append(scan_id.categories()[0])
        rule = f"“{scan_id.name}”"
    elif scans.times is not None and np.isfinite(scans.times).any():
        if np.isnan(scans.times).any():
            raise InputError(f"“{table.name}”, row {np.isnan(scans.times).argmax() + 1:,} has no time. Fill it in.")
        keys.append((scans.times - scans.times.min() + 1e-6) // settings.window)
        rule = f"windows of {settings.window:g} s"
        if is_survey and where and len(distinct(np.nan_to_num(where.values))) < table.rows / 3:
            keys += list(np.nan_to_num(where.values).T)
    elif is_survey and where:
        keys, rule = [*keys, *np.nan_to_num(where.values).T], "position"
    else:
        raise InputError(f"“{table.name}” has one reading a row, but no scan id or time to group them by.", "scan")
    rows, scan = _groups(keys)
    codes, ids = station.categories()
    limits.TABLE_CELLS.check(
        len(rows) * len(ids), f"“{table.name}”, as scans by transmitters,", "Widen the time window."
    )
    levels = _levels(table, reading, settings)
    used = np.isfinite(levels) & (codes >= 0)
    cells, cell = np.unique(scan[used] * len(ids) + codes[used], return_inverse=True)
    readings = np.full((len(rows), len(ids)), np.nan, np.float32)
    readings.flat[cells] = np.bincount(cell, levels[used]) / np.bincount(cell)
    if where:
        known, first = np.isfinite(where.values[:, 0]), np.nan_to_num(where.values[rows])
        with np.errstate(invalid="ignore"):
            shifts = [np.bincount(scan[known], axis[known], len(rows)) for axis in (where.values - first[scan]).T]
            where = replace(where, values=first + (shifts / np.bincount(scan[known], minlength=len(rows))).T)
    note = f"“{table.name}”: {counted(table.rows, 'row')} were grouped by {rule} into {counted(len(rows), 'scan')}."
    if unnamed := int(np.count_nonzero(codes < 0)):
        note += f" {counted(unnamed, 'row')} named no transmitter."
    times = None if scans.times is None else scans.times[rows]
    floors = None if scans.floors is None else scans.floors.take(rows)
    return _checked(Scans(table, ids, readings, rows, where, times, floors, (note,), scans.labels))


def _groups(keys: list[Array]) -> tuple[Integers, Integers]:
    """The first row of each distinct combination of keys, in the table's order, and each row's group."""
    combined = np.zeros(len(keys[0]), np.int64)
    for key in keys:
        values, codes = np.unique(key, return_inverse=True)
        _, firsts, combined = np.unique(combined * len(values) + codes, return_index=True, return_inverse=True)
    return np.sort(firsts), np.argsort(np.argsort(firsts))[combined]
