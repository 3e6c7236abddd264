"""The commands that work on networks."""

from dataclasses import replace

from workbench.analyses.beliefs import BELIEFS, BeliefSettings
from workbench.analyses.fit import FIT, FitInputs, FitSettings
from workbench.analyses.infer import NetworkInputs
from workbench.analyses.sample import SAMPLE, SampleInputs, SampleSettings
from workbench.cli.command import Command, Files
from workbench.cli.output import with_warnings
from workbench.cli.reading import read_network, read_table
from workbench.engine.progress import Progress
from workbench.formats.networks import NETWORKS, NetworkFile
from workbench.formats.tables import TABLES
from workbench.models.result import Result
from workbench.wording import listed


def _infer(files: Files, settings: BeliefSettings, progress: Progress) -> Result:
    opened = read_network(files["network"], progress)
    result = BELIEFS(NetworkInputs(opened.document.network), settings, progress)
    stored = listed(f"{name}={state}" for name, state in opened.document.evidence.items())
    unused = [f"The findings stored in the file ({stored}) count only if given with --evidence."] if stored else []
    return with_warnings(result, *opened.warnings, *unused)


def _fit(files: Files, settings: FitSettings, progress: Progress) -> Result:
    NETWORKS.check_writable(files["out"])
    opened, table = read_network(files["network"], progress), read_table(files["table"], progress)
    result = FIT(FitInputs(opened.document.network, table), settings, progress)
    lost = NETWORKS.write(NetworkFile(opened.document.with_network(result.outputs["network"])), files["out"], progress)
    # The probabilities are in the file, and would bury the verdict on a terminal.
    return with_warnings(replace(result, tables=()), *opened.warnings, *table.notes, *lost)


def _sample(files: Files, settings: SampleSettings, progress: Progress) -> Result:
    TABLES.check_writable(files["out"])
    opened = read_network(files["network"], progress)
    result = SAMPLE(SampleInputs(opened.document.network), settings, progress)
    return with_warnings(result, *opened.warnings, *TABLES.write(result.outputs["table"], files["out"], progress))


_NETWORK = {"network": "The network file."}
INFER_COMMAND = Command(BeliefSettings, _infer, _NETWORK)
FIT_COMMAND = Command(
    FitSettings, _fit, {**_NETWORK, "table": "The cases, one a row.", "--out": "Where to save the fitted network."}
)
SAMPLE_COMMAND = Command(SampleSettings, _sample, {**_NETWORK, "--out": "Where to save the table."})
