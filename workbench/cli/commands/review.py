"""Suggests arcs for a network, and compares it with others."""

from workbench.analyses.structure.review import REVIEW, ReviewInputs, ReviewSettings
from workbench.cli.command import Command
from workbench.cli.files import Files
from workbench.engine.progress import Progress
from workbench.models.result import Result


def _run(files: Files, settings: ReviewSettings, progress: Progress) -> Result:
    rivals = (files.network(name) for name in ("rival", "rival-2", "rival-3") if files[name])
    return REVIEW(ReviewInputs(files.network(), files.table(), *rivals), settings, progress)


COMMAND = Command(
    ReviewSettings,
    _run,
    {"network": "The network file.", "table": "The cases, one a row."},
    {"--rival": "A network to compare it with.", "--rival-2": "A second one.", "--rival-3": "A third one."},
)
