"""Brings tables into the project: from a file, from the clipboard, and again from the same file."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from workbench.analyses.tables.importing import ImportSettings
from workbench.analyses.tables.preparation.replay import recipe_of
from workbench.analyses.tables.preparation.revising import from_same_source, left_out, newly_opened, reloaded
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.tables import TABLES, idle_options
from workbench.formats.tables.opening import Opened, open_pasted, open_table
from workbench.formats.tables.parsed import ImportOptions
from workbench.models.tables.dataset import Dataset, Recipe
from workbench.ui.jobs import Job
from workbench.ui.panels.tables.import_dialog import ImportDialog, Options, Reader
from workbench.ui.widgets.file_dialogs import ask_files_to_open
from workbench.ui.widgets.table_changes import change_tables
from workbench.ui.workspace import Workspace


class Importing:
    def __init__(self, parent: QWidget, workspace: Workspace, previewed: Callable[[tuple[str, ...]], None]) -> None:
        """`previewed` is told the notes that the user has accepted in a preview."""
        self._parent, self._workspace, self._previewed = parent, workspace, previewed
        self._found: dict[str, Path] = {}

    def open_file(self, path: Path) -> None:
        def add(opened: Opened, options: Options) -> None:
            self._add("Open table", Recipe(opened.table, (), str(path.absolute()), options))

        self._read(path, {}, add, key=str(path))

    def paste(self) -> None:
        if not (text := QGuiApplication.clipboard().text()).strip():
            self._workspace.notified.emit("The clipboard is empty. Copy cells in a spreadsheet first.", "warning")
            return
        self._read(text, {}, lambda got, _: self._add("Paste table", Recipe(got.table)))

    def reload(self, table: Dataset, preview: bool, then: Callable[[], object] = lambda: None) -> None:
        """Replays the steps of every table that came from the file in the same way, such as both parts of a split."""
        for needed in (*self._left_out(table), table):
            if (old := recipe_of(needed).path) is None:
                problem = f"“{needed.name}” came from no file, and its dropped columns were not saved. Add it again."
                self._workspace.notified.emit(problem, "warning")
                return
            if not (path := self._found.get(old, Path(old))).is_file():
                find = partial(self._find, old, partial(self.reload, table, preview, then))
                why = " It is needed, since dropped columns are not saved." * (recipe_of(table).withheld is not None)
                problem = f"{path.name} is no longer in {path.parent}.{why}"
                self._workspace.offered.emit(problem, {"Find the file…": find})
                return
        self._replay(table, path, preview, then)

    def replace_file(self, table: Dataset) -> None:
        if path := self._ask_for_file():
            self._replay(table, path, False, lambda: None)

    def _left_out(self, table: Dataset) -> list[Dataset]:
        same = from_same_source(self._workspace.state.of_kind(Dataset), table)
        return [other for related in same.values() for other in left_out(related)]

    def _find(self, old: str, then: Callable[[], object]) -> None:
        if path := self._ask_for_file():
            self._found[old] = path
            then()

    def _ask_for_file(self) -> Path | None:
        paths = ask_files_to_open(self._parent, self._workspace, {"Tables": tuple(TABLES.readable)})
        return paths[0].absolute() if paths else None

    def _replay(self, table: Dataset, path: Path, preview: bool, then: Callable[[], object]) -> None:
        old = recipe_of(table)

        def replay_all(opened: Opened, options: Options) -> None:
            same, rows = from_same_source(self._workspace.state.of_kind(Dataset), table), []

            def work(progress: Progress) -> Mapping[str, Dataset]:
                def reread(recipe: Recipe) -> Dataset:
                    source = recipe.path or ""
                    return _reader(self._found.get(source, Path(source)))(recipe.reading, progress).table

                tables, summary = reloaded(same, Recipe(opened.table, (), str(path), options), progress, reread)
                rows.append(summary)
                return tables

            def say() -> None:
                self._workspace.notified.emit(f"Read {path.name}: {rows[0]}.", "info")
                then()

            if same:
                change_tables(self._workspace, "Reload table", same, work, say)

        self._read(path, old.reading, replay_all, preview, old.source)

    def _add(self, step: str, recipe: Recipe) -> None:
        others = list(self._workspace.state.of_kind(Dataset).values())

        def work(progress: Progress) -> Dataset:
            table = newly_opened(recipe, others, progress)
            table.summary()  # Counts the missing cells here rather than on the GUI thread.
            return table

        add = partial(self._workspace.add_item, step, opened_from=Path(recipe.path) if recipe.path else None)
        self._workspace.jobs.start(Job(f"open/{recipe.base.revision}", f"Opening {recipe.base.name}", work, add))

    def _read(
        self,
        source: Path | str,
        options: Options,
        then: Callable[[Opened, Options], object],
        preview: bool = False,
        earlier: Dataset | None = None,
        key: str = "",
    ) -> None:
        """A file that raises no new question is taken without a preview."""
        read = _reader(source)
        name = source.name if isinstance(source, Path) else "the pasted block"
        idle = idle_options(source) if isinstance(source, Path) else {"sheet", "encoding"}

        def accepted(opened: Opened, chosen: Options) -> None:
            self._previewed(opened.table.notes)
            then(opened, chosen)

        def dialog() -> ImportDialog:
            made = ImportDialog(self._parent, self._workspace, name, read, options, accepted, idle)
            made.open()
            return made

        def done(opened: Opened) -> None:
            # A saved project lacks the notes on dropped columns, but the same content raises the same questions.
            is_known = earlier is not None and earlier.origin == opened.table.origin
            if preview or (not is_known and set(opened.questions).difference(earlier.notes if earlier else ())):
                dialog().show_opened(opened)
            else:
                then(opened, options)

        def failed(error: InputError) -> None:
            if error.field:
                dialog().show_problem(error)
            else:
                self._workspace.notified.emit(str(error), "error")

        job = Job(f"open/{key or name}", f"Opening {name}", lambda progress: read(options, progress), done, failed)
        self._workspace.jobs.start(job)


def _reader(source: Path | str) -> Reader:
    def read(options: Options, progress: Progress) -> Opened:
        chosen = ImportOptions(**ImportSettings.parse(options).model_dump())
        opened = (
            open_table(source, chosen, progress) if isinstance(source, Path) else open_pasted(source, chosen, progress)
        )
        opened.table.summary()  # Counts the missing cells here rather than on the GUI thread.
        return opened

    return read
