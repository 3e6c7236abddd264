"""A panel made of analysis pages, with tabs if there are several, and the result's buttons in the usual place."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QStackedWidget

from workbench.features import Example
from workbench.models.result import Result
from workbench.projects.pages import PageId
from workbench.ui.widgets.analysis_page import AnalysisPage
from workbench.ui.widgets.controls import column, tab_bar
from workbench.ui.widgets.panel import Panel
from workbench.ui.widgets.result_buttons import ResultButtons
from workbench.ui.workspace import Workspace

if TYPE_CHECKING:
    from workbench.projects.questions import Question


class AnalysisPanel(Panel):
    """`pages` are by tab title."""

    def __init__(self, workspace: Workspace, name: str, title: str, pages: Mapping[str, AnalysisPage]) -> None:
        super().__init__(workspace, title)
        self._name = name
        self.pages = list(pages.values())
        self.tabs, self._stack = tab_bar(f"{title} pages", pages), QStackedWidget()
        for page in self.pages:
            self._stack.addWidget(page)
        self._offered: Result | None = None
        self.result_buttons = ResultButtons(
            workspace, lambda: self._offered, lambda menu: self.page.fill_export_menu(menu)
        )
        self.copy, self.export_menu = self.result_buttons.copy, self.result_buttons.export_menu
        for page in self.pages:
            page.refreshed.connect(self._offer_result)
        self.fill_header(self.tabs, None, self.result_buttons)
        self.tabs.setVisible(len(pages) > 1)
        self.tabs.currentChanged.connect(self._on_tab_chosen)
        column(self._stack, on=self)

    @property
    def page(self) -> AnalysisPage:
        wanted = self.workspace.state.page_on_view(self._name)
        return next((page for page in self.pages if page.key == wanted), self.pages[0])

    @property
    def asked_item(self) -> str | None:
        """The id of an item of this panel that was just opened, or clicked in the navigator."""
        key = self.workspace.state.view.get(self._name)
        return key if key in self.workspace.state.items else None

    def refresh(self) -> None:
        self._stack.setCurrentWidget(self.page)
        self.tabs.setCurrentIndex(self._stack.currentIndex())
        self.setFocusProxy(self.page)
        self.page.refresh()
        self._offer_result()

    def id_of(self, page: AnalysisPage) -> PageId:
        return PageId(self._name, page.key)

    def _offer_result(self) -> None:
        """A result that is out of date must not find its way into a report."""
        self._offered = self.page.result if self.page.is_current() else None
        self.result_buttons.refresh()

    def start_example(self, example: Example) -> None:
        self.page.run(watch=True)

    def answer(self, question: "Question") -> None:
        self.page.run()

    def _on_tab_chosen(self, index: int) -> None:
        if self.pages[index] is not self.page:
            key, state = self.pages[index].key, self.workspace.state
            if key in state.results and state.results[key].history and not self.workspace.is_fitting:
                state = state.with_view("monitor", key).with_view(f"fit of {self._name}", key)
            self.workspace.project.amend(state.handed_over(self.id_of(self.pages[index])))
