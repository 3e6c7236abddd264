"""The command that locates scans."""

from workbench.analyses.positioning.locate import LOCATE
from workbench.analyses.positioning.settings import LocateInputs, LocateSettings
from workbench.cli.command import Command, Files
from workbench.cli.output import with_warnings
from workbench.cli.reading import read_table
from workbench.engine.progress import Progress
from workbench.formats.geojson import POSITIONS
from workbench.models.result import Result


def _locate(files: Files, settings: LocateSettings, progress: Progress) -> Result:
    POSITIONS.check_writable(files["out"])
    tables = {name: read_table(path, progress) for name, path in files.items() if path and name != "out"}
    result = LOCATE(LocateInputs(**tables), settings, progress)
    lost = POSITIONS.write(result.outputs["positions"], files["out"], progress)
    return with_warnings(result, *(note for table in tables.values() for note in table.notes), *lost)


LOCATE_COMMAND = Command(
    LocateSettings,
    _locate,
    {
        "survey": "Readings at known positions.",
        "scans": "The readings to locate, with true positions if they are to be scored.",
        "--out": "Where to save the positions, as a table or .geojson.",
    },
    {
        "--transmitters": "The fixed stations: id, position, and optionally direction and power.",
        "--ids": "A table whose rows each list the different names of one transmitter.",
    },
)
