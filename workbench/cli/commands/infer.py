"""Computes a network's beliefs."""

from workbench.analyses.networks.beliefs import BELIEFS, BeliefSettings
from workbench.analyses.networks.infer import NetworkInputs
from workbench.cli.command import Command
from workbench.cli.files import Files
from workbench.engine.progress import Progress
from workbench.models.result import Result
from workbench.wording import listed


def _run(files: Files, settings: BeliefSettings, progress: Progress) -> Result:
    document = files.document()
    if stored := listed(
        f"{name}={state}" for name, state in document.scenario.observed_states.items() if name not in settings.evidence
    ):
        files.notes.append(f"The findings stored in the file ({stored}) count only if given with --evidence.")
    return BELIEFS(NetworkInputs(document.finished_network()), settings, progress)


COMMAND = Command(BeliefSettings, _run, {"network": "The network file."})
