"""Locates scans."""

from workbench.analyses.positioning.locate import LOCATE
from workbench.analyses.positioning.settings import LocateInputs, LocateSettings
from workbench.cli.command import Command
from workbench.cli.files import Files
from workbench.engine.progress import Progress
from workbench.formats.positioning.geojson import POSITIONS
from workbench.models.result import Result


def _run(files: Files, settings: LocateSettings, progress: Progress) -> Result:
    files.will_save("out", POSITIONS)
    tables = {name: files.table(name) for name in ("survey", "scans", "transmitters", "ids") if files[name]}
    result = LOCATE(LocateInputs(**tables), settings, progress)
    files.save("out", result.outputs["positions"])
    return result


COMMAND = Command(
    LocateSettings,
    _run,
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
