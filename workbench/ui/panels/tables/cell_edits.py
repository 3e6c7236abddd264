"""Makes steps of what is typed over cells."""

from workbench.analyses.tables.preparation.edit_cell import edit_step
from workbench.analyses.tables.preparation.replay import with_step
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.tables.dataset import Dataset
from workbench.ui.widgets.table_changes import change_tables
from workbench.ui.workspace import Workspace


class CellEdits:
    """One edit is applied at a time. The others wait, so that quick typing in a large table loses none."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._waiting: list[tuple[str, int, str, str]] = []

    def add(self, key: str, row: int, name: str, text: str) -> None:
        if self._waiting and f"prepare/{self._waiting[0][0]}" not in self._workspace.jobs.running:
            # Any that are left were cancelled.
            self._waiting.clear()
        self._waiting.append((key, row, name, text))
        if len(self._waiting) == 1:
            self._start()

    def _start(self) -> None:
        key, row, name, text = self._waiting[0]
        table = self._workspace.state.items.get(key)
        if not isinstance(table, Dataset):
            self._next()
            return

        def work(progress: Progress) -> dict[str, Dataset]:
            return {key: with_step(table, edit_step(table, row, name, text))}

        change_tables(self._workspace, "Type over a cell", {key: table}, work, self._next, self._refused)

    def _refused(self, error: InputError) -> None:
        self._workspace.notified.emit(str(error), "error")
        self._next()

    def _next(self) -> None:
        del self._waiting[:1]
        if self._waiting:
            self._start()
