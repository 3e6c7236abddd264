"""What the commands on certainty share: counts that are either typed or taken from a table."""

from typing import Any

from workbench.analyses.analysis import Analysis
from workbench.analyses.bounds.confidence import OptionalTable
from workbench.cli.files import Files
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.result import Result


def typed_or_counted(
    analysis: Analysis[OptionalTable, Any], files: Files, settings: Any, progress: Progress, source: str = "dataset"
) -> Result:
    """`source` is the way in which a table is used. A flag that belongs to another way is refused, not ignored."""
    has_table = files["table"] is not None
    settings = settings.model_copy(update={"source": source if has_table else "typed"})
    for name, option in settings.options().items():
        if name in settings.model_fields_set and not option.applies(dict(settings)):
            way_out = "does not go with this use of a table. Change that" if has_table else "needs a table. Name one"
            raise InputError(f"{option.flag} {way_out}, or leave the flag out.")
    return analysis(OptionalTable(files.table() if has_table else None), settings, progress)
