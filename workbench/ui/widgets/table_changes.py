"""Computes new versions of tables off the GUI thread, and makes them one undoable step."""

from collections.abc import Callable, Mapping

from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.tables.dataset import Dataset
from workbench.ui.jobs import Job
from workbench.ui.workspace import Workspace


def change_tables(
    workspace: Workspace,
    label: str,
    sources: Mapping[str, Dataset],
    work: Callable[[Progress], Mapping[str, Dataset]],
    on_done: Callable[[], None] = lambda: None,
    on_error: Callable[[InputError], None] | None = None,
) -> Job:
    """`work` gives tables by id. They land only if the `sources` are still as they were."""

    def counted_work(progress: Progress) -> Mapping[str, Dataset]:
        tables = work(progress)
        for table in tables.values():
            table.summary()  # Counts the missing cells here rather than on the GUI thread.
        return tables

    def land(tables: Mapping[str, Dataset]) -> None:
        state = workspace.state
        if all(key in state.items and state.items[key].revision == old.revision for key, old in sources.items()):
            for key, table in tables.items():
                state = state.with_item(key, table.renamed(state.items[key].name) if key in sources else table)
            added = [key for key in tables if key not in sources]
            workspace.project.apply(label, state.with_view("data", added[0]) if added else state)
            on_done()
        else:
            problem = InputError(f"“{label}” was dropped, since the table changed meanwhile. Do it again.")
            on_error(problem) if on_error else workspace.notified.emit(str(problem), "info")

    return workspace.jobs.start(Job(f"prepare/{' '.join(sources)}", label, counted_work, land, on_error))
