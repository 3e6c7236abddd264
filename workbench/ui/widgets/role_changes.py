"""Changes a table's roles from any panel, as one undoable step."""

from collections.abc import Callable, Mapping
from functools import partial

from workbench.errors import InputError
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.roles.questions import Question
from workbench.models.tables.roles.settling import Changes
from workbench.ui.widgets.table_changes import change_tables
from workbench.ui.workspace import Workspace


def change_roles(
    workspace: Workspace,
    name: str,
    changes: Changes,
    on_done: Callable[[], None] = lambda: None,
    on_error: Callable[[InputError], None] | None = None,
) -> None:
    """Of the project's table of this name, and those that share its rows."""
    # Imported late, since most panels never need the steps.
    from workbench.analyses.tables.preparation.recasting import recast_all, sharing_roles

    tables = workspace.state.of_kind(Dataset)
    table = next((table for table in tables.values() if table.name == name), None)
    if table is None:
        workspace.notified.emit(f"“{name}” is no longer in the project.", "info")
        return
    sharing = sharing_roles(tables, table)
    change_tables(workspace, "Change roles", sharing, partial(recast_all, sharing, table, changes), on_done, on_error)


def answer_buttons(
    workspace: Workspace, name: str, question: Question, then: Callable[[], None] = lambda: None
) -> Mapping[str, Callable[[], None]]:
    answers = question.answers().items()
    return {caption: partial(change_roles, workspace, name, changes, then) for caption, changes in answers}
