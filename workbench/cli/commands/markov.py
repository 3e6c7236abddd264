"""Fits a Markov chain."""

from workbench.analyses.sequences.markov import MARKOV, ChainInputs, ChainSettings
from workbench.cli.command import Command
from workbench.cli.files import Files
from workbench.cli.series import STEPS
from workbench.engine.progress import Progress
from workbench.models.result import Result


def _run(files: Files, settings: ChainSettings, progress: Progress) -> Result:
    return MARKOV(ChainInputs(files.table()), settings, progress)


COMMAND = Command(ChainSettings, _run, STEPS)
