"""Writes a table of positions as GeoJSON points."""

import json
from pathlib import Path
from typing import BinaryIO

from workbench.engine.progress import Progress
from workbench.formats.registry import Format, Formats
from workbench.formats.tables import TABLES
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset

POSITIONS: Formats[Dataset] = Formats(
    "positions",
    (*TABLES.formats, Format("GeoJSON", (".geojson",), None, "workbench.formats.positioning.geojson:write")),
)


def write(table: Dataset, file: BinaryIO, path: Path, progress: Progress) -> tuple[str, ...]:
    """The table has `lat` and `lon`, or `x` and `y`. A row without them becomes a feature without geometry."""
    axes = ("lon", "lat") if "lat" in table.names else ("x", "y")
    cells = {column.name: _cells(column) for column in table.columns}
    file.write(b'{"type": "FeatureCollection", "features": [')
    for row in range(table.rows):
        progress.check()
        point = [cells[axis][row] for axis in axes]
        feature = {
            "type": "Feature",
            "geometry": None if None in point else {"type": "Point", "coordinates": point},
            "properties": {name: values[row] for name, values in cells.items() if name not in axes},
        }
        file.write(b",\n"[not row :] + json.dumps(feature).encode())
    file.write(b"\n]}\n")
    if axes[0] == "x":
        return ("GeoJSON expects longitude and latitude, and these are metres: tell your GIS their coordinate system.",)
    return ()


def _cells(column: Column) -> list[float | str | None]:
    if column.kind != "number" or column.limits is not None:
        return column.as_text().to_pylist()
    return [
        None if missing else value for value, missing in zip(column.values.tolist(), column.is_missing(), strict=True)
    ]
