"""Updates belief in a table of hypotheses."""

from workbench.analyses.bayes.hypotheses import UPDATE, UpdateSettings
from workbench.analyses.bayes.hypothesis_table import cells_of
from workbench.cli.command import Command
from workbench.cli.counts import typed_or_counted
from workbench.cli.files import Files
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.result import Result


def _run(files: Files, settings: UpdateSettings, progress: Progress) -> Result:
    table = files.table("hypotheses")
    try:
        return typed_or_counted(UPDATE, files, settings.model_copy(update={"hypotheses": cells_of(table)}), progress)
    except InputError as error:
        if error.field != "hypotheses":
            raise
        raise InputError(f"{files['hypotheses']}: {error}") from None


COMMAND = Command(
    UpdateSettings,
    _run,
    {"hypotheses": "A table with the columns hypothesis, prior and one for each outcome."},
    {"--table": "A table whose --column holds the observations, in place of --observed."},
)
