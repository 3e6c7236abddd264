"""What a command can ask of the window: to show a panel or a help page, or to open something."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMainWindow, QMenuBar

from workbench.engine.progress import Progress
from workbench.features import Example
from workbench.features.catalogue import PANELS
from workbench.formats.files import extension
from workbench.lazy import resolve
from workbench.projects.pages import PageState
from workbench.projects.state import ProjectState
from workbench.ui.jobs import Job
from workbench.ui.shell.docks import Docks
from workbench.ui.shell.help.window import HelpWindow
from workbench.ui.shell.navigator import Navigator
from workbench.ui.shell.project_files import PROJECT_EXTENSION, ProjectFiles
from workbench.ui.shell.recent import remember_file
from workbench.ui.shell.status_bar import StatusBar
from workbench.ui.shell.window_notice import WindowNotice
from workbench.ui.theme import apply_theme, follow_theme
from workbench.ui.widgets.controls import boxed, column
from workbench.ui.widgets.file_dialogs import ask_files_to_open
from workbench.ui.widgets.notice import Notice
from workbench.ui.workspace import Workspace
from workbench.wording import listed

if TYPE_CHECKING:
    from workbench.projects.questions import Question


class WindowFrame(QMainWindow):
    """The main window without its menus and search, which are built on this."""

    def __init__(self) -> None:
        super().__init__()
        self.workspace = workspace = Workspace(self)
        apply_theme(str(workspace.preferences.value("theme", "system")))
        follow_theme(self)
        self.menu_bar = QMenuBar()
        self.recovery_notice = Notice()
        top = column(self.menu_bar, self.recovery_notice, spacing=0)
        self.notice = WindowNotice(self, top)
        self.navigator = Navigator(workspace)
        self.status = StatusBar(workspace)
        self.docks = Docks(self, workspace)
        self.files = ProjectFiles(self, workspace, self.recovery_notice)
        self.help: HelpWindow | None = None
        self.setMenuWidget(boxed(top))

    def show_panel(self, name: str, take_focus: bool = True) -> None:
        if name in self.docks.docks:
            self.docks.show(name, take_focus)

    def show_page(self, name: str, number: int) -> None:
        if (tabs := self.docks.show(name).page_tabs()) is not None:
            tabs.setCurrentIndex(number)

    def show_help(self, topic: str) -> None:
        if self.help is None:
            self.help = HelpWindow(self.size())
            self.destroyed.connect(self.help.deleteLater)
            self.help.file_requested.connect(self.open_files)
            self.help.file_requested.connect(self._come_forward)
        self.help.open(topic)

    def notify(self, message: str, level: str) -> None:
        self.notice.tell(message, level)

    def ask_to_open(self, panel: str = "") -> None:
        filters = {} if panel else {"Projects": [PROJECT_EXTENSION]}
        for entry in PANELS:
            if entry.formats and panel in ("", entry.name):
                formats = resolve(entry.formats)
                filters[formats.noun.capitalize()] = list(formats.readable)
        everything = {} if panel else {"All supported files": [suffix for kind in filters.values() for suffix in kind]}
        self.open_files(ask_files_to_open(self, self.workspace, {**everything, **filters}), panel)

    def open_files(self, paths: Sequence[Path], panel: str = "") -> None:
        """Opens each file in `panel`, or else in a panel that reads its format, preferring the one on view."""
        if project := next((path for path in paths if extension(path) == PROJECT_EXTENSION), None):
            others = [path for path in paths if extension(path) != PROJECT_EXTENSION]
            self.files.open(project, then=lambda: self.open_files(others, panel))
            return
        entries = sorted(PANELS, key=lambda entry: entry.name != self.docks.current)
        for path in paths:
            formats = {entry.name: resolve(entry.formats) for entry in entries if entry.formats}
            claims = {name: of_panel.claim_on(path) for name, of_panel in formats.items()}
            best = max(claims, key=claims.__getitem__)
            if name := panel or (best if claims[best] else ""):
                self.notice.clear()
                if path.is_file():
                    remember_file(self.workspace, path)
                self.docks.panel(name).open_file(path)
            else:
                known = dict.fromkeys(
                    [PROJECT_EXTENSION, *(suffix for kind in formats.values() for suffix in kind.readable)]
                )
                self.notify(f"{path.name} is not a kind of file that can be opened. Use {listed(known, 60)}.", "error")

    def open_example(self, example: Example) -> None:
        """Adds the example to the project, beside whatever is there already."""

        def add(built: ProjectState) -> None:
            self.workspace.project.apply(f"Open the example “{example.title}”", self.workspace.state.joined(built))
            self.docks.show(example.panel).start_example(example)

        def build(progress: Progress) -> ProjectState:
            resolve(next(entry.build for entry in PANELS if entry.name == example.panel))
            return resolve(example.build)()

        self.workspace.jobs.start(Job("example", f"Opening “{example.title}”", build, add))

    def answer(self, table: str, question: "Question") -> None:
        """Whatever was chosen on its page before is set aside, since it may be for another table or question."""
        page = question.page
        state = self.workspace.state.with_page(page.key, PageState({"table": table}, question.options))
        self.workspace.project.apply(f"Ask “{question.caption}”", state.handed_over(page))
        self.docks.show(page.panel).answer(question)

    def _come_forward(self) -> None:
        self.raise_()
        self.activateWindow()
