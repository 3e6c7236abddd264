"""What the commands on sequences share: saving the steps with their states, and the forecast."""

from collections.abc import Callable

from workbench.cli.files import Files
from workbench.errors import InputError
from workbench.formats.tables import TABLES
from workbench.models.result import Result

STEPS = {"table": "The steps, one a row."}
FORECAST = {"--forecast-out": "Where to save the forecast, as a table."}


def saving_series(files: Files, output: str, analyse: Callable[[], Result]) -> Result:
    files.will_save("out", TABLES)
    files.will_save("forecast-out", TABLES)
    result = analyse()
    if files["forecast-out"] and "forecast" not in result.outputs:
        raise InputError("There is no forecast to save. Say how many steps to look ahead.", "forecast")
    files.save("out", result.outputs[output])
    files.save("forecast-out", result.outputs.get("forecast"))
    return result
