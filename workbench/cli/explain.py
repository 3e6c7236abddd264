"""The command that explains a network's answer."""

from workbench.analyses.explain.everything import EXPLAIN, ExplainSettings
from workbench.analyses.infer import NetworkInputs
from workbench.cli.command import Command, Files
from workbench.cli.output import with_warnings
from workbench.cli.reading import read_network
from workbench.engine.progress import Progress
from workbench.models.result import Result


def _explain(files: Files, settings: ExplainSettings, progress: Progress) -> Result:
    opened = read_network(files["network"], progress)
    return with_warnings(EXPLAIN(NetworkInputs(opened.document.network), settings, progress), *opened.warnings)


EXPLAIN_COMMAND = Command(ExplainSettings, _explain, {"network": "The network file."})
