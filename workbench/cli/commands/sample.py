"""Draws cases from a network."""

from workbench.analyses.networks.sample import SAMPLE, SampleInputs, SampleSettings
from workbench.cli.command import Command
from workbench.cli.files import Files
from workbench.engine.progress import Progress
from workbench.formats.tables import TABLES
from workbench.models.result import Result


def _run(files: Files, settings: SampleSettings, progress: Progress) -> Result:
    files.will_save("out", TABLES)
    result = SAMPLE(SampleInputs(files.network()), settings, progress)
    files.save("out", result.outputs["table"])
    return result


COMMAND = Command(SampleSettings, _run, {"network": "The network file.", "--out": "Where to save the table."})
