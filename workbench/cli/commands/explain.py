"""Explains a network's answer."""

from workbench.analyses.explain.everything import EXPLAIN, ExplainSettings
from workbench.analyses.networks.infer import NetworkInputs
from workbench.cli.command import Command
from workbench.cli.files import Files
from workbench.engine.progress import Progress
from workbench.models.result import Result


def _run(files: Files, settings: ExplainSettings, progress: Progress) -> Result:
    return EXPLAIN(NetworkInputs(files.network()), settings, progress)


COMMAND = Command(ExplainSettings, _run, {"network": "The network file."})
