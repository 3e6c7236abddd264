"""The commands that say how far a result can be trusted."""

from pathlib import Path
from typing import Any

from workbench.analyses.analysis import Analysis
from workbench.analyses.bayes.hypotheses import UPDATE, UpdateSettings
from workbench.analyses.bayes.hypothesis_table import cells_of
from workbench.analyses.bounds.confidence import OptionalTable
from workbench.analyses.bounds.held_out import HELD_OUT, HeldOutSettings
from workbench.analyses.bounds.unseen import UNSEEN, UnseenSettings
from workbench.cli.command import Command, Files
from workbench.cli.output import with_warnings
from workbench.cli.reading import read_table
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.result import Result


def _run(analysis: Analysis[OptionalTable, Any], path: Path | None, settings: Any, progress: Progress) -> Result:
    """Counts come from the table if there is one. A flag that belongs to the other way is refused, not ignored."""
    source = "typed" if path is None else "column" if analysis is UNSEEN and settings.column else "dataset"
    settings = settings.model_copy(update={"source": source})
    for name, option in settings.options().items():
        if name in settings.model_fields_set and not option.applies(dict(settings)):
            way_out = "needs a table. Name one" if path is None else "does not go with this use of a table. Change that"
            raise InputError(f"{option.flag} {way_out}, or leave the flag out.")
    table = None if path is None else read_table(path, progress)
    return with_warnings(analysis(OptionalTable(table), settings, progress), *(table.notes if table else ()))


def _update(files: Files, settings: UpdateSettings, progress: Progress) -> Result:
    table = read_table(files["hypotheses"], progress)
    try:
        result = _run(UPDATE, files["table"], settings.model_copy(update={"hypotheses": cells_of(table)}), progress)
    except InputError as error:
        if error.field != "hypotheses":
            raise
        raise InputError(f"{files['hypotheses']}: {error}") from None
    return with_warnings(result, *table.notes)


BOUND_COMMAND = Command(
    HeldOutSettings,
    lambda files, settings, progress: _run(HELD_OUT, files["table"], settings, progress),
    optional_files={"table": "A table with --truth and --prediction columns, in place of --errors and --trials."},
)
UNSEEN_COMMAND = Command(
    UnseenSettings,
    lambda files, settings, progress: _run(UNSEEN, files["table"], settings, progress),
    optional_files={"table": "The cases, in place of --rows and --repetitions."},
)
UPDATE_COMMAND = Command(
    UpdateSettings,
    _update,
    {"hypotheses": "A table with the columns hypothesis, prior and one for each outcome."},
    {"--table": "A table whose --column holds the observations, in place of --observed."},
)
