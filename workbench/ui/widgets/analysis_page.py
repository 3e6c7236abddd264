"""One analysis on screen: options on the left, the result on the right, all of it kept in the project."""

import time
import weakref
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, Generic

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QMenu, QProgressBar, QStackedWidget, QWidget

from workbench.analyses.analysis import Analysis
from workbench.analyses.inputs import Source, revisions
from workbench.analyses.settings import ChoiceNeededError, Settings
from workbench.analyses.tables.role_choices import OpenQuestionError
from workbench.errors import InputError
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.network import Network
from workbench.models.result import Made, Result
from workbench.models.tables.dataset import Dataset
from workbench.projects.fits import changed_table
from workbench.projects.pages import PageState
from workbench.projects.state import Item, ProjectState
from workbench.ui.jobs import Job
from workbench.ui.widgets.controls import Choice, action, boxed, button, column, label, row, scrolling, set_role
from workbench.ui.widgets.foldable import Foldable
from workbench.ui.widgets.option_form import Field, OptionForm
from workbench.ui.widgets.progress_bar import show_progress
from workbench.ui.widgets.result_view import ResultView
from workbench.ui.widgets.role_changes import answer_buttons
from workbench.ui.workspace import Workspace

SIDEBAR_WIDTH = 284
_DIM_AFTER_SECONDS = 0.3


class _CancelledError(InputError):
    pass


class AnalysisPage(QWidget, Generic[Made]):
    """Keeps its choices in `state.pages[key]`, and the result under the same key.

    A `live` page reruns as the options change; any other has Run. Options that are not in the form come from the saved
    options, which a panel's own controls set with `edit`. `placeholder` shows until there is a result.
    """

    refreshed = Signal()

    def __init__(
        self,
        workspace: Workspace,
        key: str,
        title: str,
        analysis: Analysis[Any, Any, Made],
        *,
        live: bool = False,
        monitored: bool = False,
        placeholder: QWidget | None = None,
    ) -> None:
        super().__init__()
        self.workspace, self.key, self.title = workspace, key, title
        self.analysis = analysis
        self.sources = sources = {source.name: source for source in self._picked_sources()}
        self._live, self.monitored = live, monitored
        self._attempted: object = None
        self._options_shown: weakref.ref[ProjectState] | None = None
        self._first_look: tuple[Job | None, Result] | None = None
        self.previewed: Result | None = None
        self._part_shown: Result | None = None
        self._stale = self._is_warm = False
        self._failure: tuple[object, InputError] | None = None

        self.pickers = {name: Choice(source.label) for name, source in sources.items()}
        self._picker_fields = {
            name: Field(source.label, self.pickers[name], source.shown.help) for name, source in sources.items()
        }
        self.form = OptionForm[Settings](analysis.settings)
        self.controls = column(self.form, spacing=12)
        for source in sources.values():
            if deciding := [name for name in source.shown.needed_if if name in self.form.fields]:
                self.form.insert_below(deciding[0], self._picker_fields[source.name])
            else:
                self.controls.insertWidget(self.controls.count() - 1, self._picker_fields[source.name])
        self.run_button = button("Run", self.run, "primary", "Runs with these options (Ctrl+Enter).")
        self.cancel_button = button("Cancel", lambda: workspace.jobs.cancel(key))
        self._bar = QProgressBar(textVisible=False)
        options = scrolling(boxed(column(self.controls, None, margins=16)))
        footer = boxed(column(self._bar, row(self.run_button, self.cancel_button), margins=(16, 8, 16, 14)))
        self.sidebar = boxed(column(options, footer, margins=(0, 0, 1, 0), spacing=0))
        self.sidebar.setFixedWidth(SIDEBAR_WIDTH)
        set_role(self.sidebar, "sidebar")
        footer.setVisible(not live)

        self.view = ResultView(workspace)
        self.result_side = QStackedWidget()
        self.result_side.addWidget(scrolling(self.view))
        self._placeholder_place = 0 if placeholder is None else self.result_side.addWidget(placeholder)
        self.waiting = label("Running. The result will appear here.", "muted", wrap=True)
        self.waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.result_side.addWidget(self.waiting)
        self.foldable = Foldable(self.sidebar)
        row(self.foldable, self.result_side, spacing=0, on=self)

        action(self, "Run", self.run, "Ctrl+Return")
        self.form.edited.connect(lambda: self.edit(**self.form.values()))
        for name, picker in self.pickers.items():
            picker.setPlaceholderText("Open one first")
            picker.activated.connect(lambda _, name=name: self.pick(name, self.pickers[name].key))
        workspace.jobs.changed.connect(self.show_job)

    @property
    def result(self) -> Result[Made] | None:
        return self.analysis.own(self.workspace.state.results.get(self.key))

    @property
    def outputs(self) -> Made | None:
        return None if (result := self.result) is None else result.outputs

    @property
    def saved(self) -> PageState:
        return self.workspace.state.page(self.key)

    def _picked_sources(self) -> Iterable[Source]:
        return (source for source in self.analysis.sources if source.shown.in_form)

    def options(self) -> dict[str, Any]:
        """Every option's value as it stands, valid or not."""
        defaults = {name: option.initial for name, option in self.analysis.settings.options().items()}
        return {**defaults, **{name: value for name, value in self.saved.options.items() if name in defaults}}

    def edit(self, **options: Any) -> None:
        self._save({}, options)

    def change(self, step: str, options: Mapping[str, Any]) -> None:
        """Like `edit`, as an undo step of its own with this name."""
        self._save({}, options, step)

    def pick(self, source: str, item_id: str) -> None:
        self._save({source: item_id}, {})

    def items(self) -> dict[str, Any]:
        return {name: self.item_for(name) if self._needs(source) else None for name, source in self.sources.items()}

    def item_for(self, name: str) -> Any:
        """The item in a picker, whether or not the options need it."""
        return self.workspace.state.items.get(self.item_id(name))

    def show_placeholder(self) -> None:
        self.result_side.setCurrentIndex(self._placeholder_place)

    def inputs(self) -> Any:
        """Raises LookupError while an item that is needed is lacking."""
        items = self.items()
        for source in self.sources.values():
            if items[source.name] is None and self._needs(source) and not source.optional:
                raise LookupError(source.label)
        return self.analysis.inputs_from(items)

    def settings(self) -> Settings:
        if self._options_shown is None or self._options_shown() is not self.workspace.state:
            self.show_options()
        in_form = self.form.values()
        return self.form.settings(**{name: value for name, value in self.options().items() if name not in in_form})

    def is_current(self) -> bool:
        """Whether the result comes from the inputs and options as they now stand."""
        result = self.result
        return result is not None and self._is_asked_for((result.inputs, self.analysis.settings.parse(result.settings)))

    def _is_asked_for(self, request: object) -> bool:
        try:
            return request == self._request()
        except (InputError, LookupError):
            return False

    def run(self, watch: bool = False) -> None:
        self.show_options()
        try:
            request, settings = self._request(), self.settings()
        except (InputError, LookupError) as error:
            self.show_problem(error)
            return

        def done(result: Result) -> None:
            state = self.workspace.state.with_result(self.key, result)
            if self._live:
                self.workspace.project.amend(state)
            else:
                self.workspace.project.apply(self.title, self._with_choices_pinned(state))

        def failed(error: InputError) -> None:
            self._failure = (request, error)
            self.refresh()

        def cancelled() -> None:
            if self._live and self._is_asked_for(request) and not self.is_current():
                self._failure = (request, _CancelledError("This update was cancelled."))
            QTimer.singleShot(0, self, self.refresh)

        self._attempted, self._failure = request, None
        if not self._live:
            self.workspace.project.amend(self._with_choices_pinned(self.workspace.state))
            self.show_problem(None)
            self.foldable.uncover()
        self.workspace.analyse(
            self.key, self.title, self.analysis, self.inputs, settings, self.monitored, watch,
            on_done=done, on_error=failed, on_cancelled=cancelled, on_snapshot=self._show_first_look,
        )  # fmt: skip

    def refresh(self) -> None:
        self.show_options()
        result, current = self.result, self.is_current()
        problem: Exception | None = None
        try:
            request = self._request()
            if self._failure and self._failure[0] == request:
                problem = self._failure[1]
            elif self._live and not current and (request != self._attempted or not self.is_running):
                self.run()
            elif self._live and current:
                self.workspace.jobs.cancel(self.key)
        except (InputError, LookupError) as error:
            has_begun = result is not None or (isinstance(error, InputError) and (self._live or self.saved.options))
            problem = error if has_begun else None
        part = self._part_shown = result and self.shown_part(result)
        stale = result is not None and not current and (problem is not None or not self._live)
        if self._first_look and self._first_look[0] is not self.workspace.jobs.running.get(self.key):
            self._first_look = None
        self.view.show_result(self.previewed or (self._first_look[1] if self._first_look else part))
        self._stale = stale and self.view.result is part
        self.show_problem(problem)
        if self._stale and not self._live and not self.is_running and not self.view.notice.text:
            self.view.notice.say("This result is out of date: its inputs or options have changed.", "info")
        if current and result is not None and not self.view.notice.text:
            self._warn_of_old_fits(result)
        self.result_side.setCurrentIndex(self._placeholder_place if self._is_blank else 0)
        self.show_job()
        self._warm_up()
        self.refreshed.emit()

    def shown_part(self, result: Result) -> Result:
        """What the view shows of the result. It should give the same object until there is something else to show."""
        return result

    def preview(self, result: Result | None) -> None:
        """Shows a passing result in place of the real one, for a fit that is being watched or replayed."""
        self.previewed = result
        self.refresh()

    def fill_export_menu(self, menu: QMenu) -> None:
        self.view.fill_export_menu(menu)

    @property
    def is_running(self) -> bool:
        return self.key in self.workspace.jobs.running

    @property
    def _is_blank(self) -> bool:
        return self.view.result is None and not self.view.notice.text

    def _show_first_look(self, snapshot: object) -> None:
        """A slow analysis may publish a provisional `Result`, which shows until its job ends."""
        if isinstance(snapshot, Result):
            self._first_look = (self.workspace.jobs.running.get(self.key), snapshot)
            self.refresh()

    def _warn_of_old_fits(self, result: Result) -> None:
        state = self.workspace.state
        for key, item in state.items.items():
            if item.revision in result.inputs.values() and (table := changed_table(key, state)):
                way_on = {"Show the network": partial(self.workspace.show_item, key)}
                self.view.notice.say(f"“{table}” has changed since “{item.name}” was fitted to it.", "info", way_on)

    def _warm_up(self) -> None:
        """Compiles the analysis's kernels while the user is still choosing options."""
        if (warm_up := self.analysis.warm_up) is not None and not self._is_warm and any(self.items().values()):
            self._is_warm = True
            self.workspace.jobs.start(Job(f"warm up/{self.key}", "", lambda progress: warm_up()))

    def _request(self) -> tuple[Mapping[str, str], Settings]:
        return revisions(self.inputs()), self.settings()

    def _save(self, items: Mapping[str, str], options: Mapping[str, Any], step: str | None = None) -> None:
        state = self._with_choices_pinned(self.workspace.state).with_choices(self.key, items, options)
        self.workspace.project.apply(step or "Change options", state, merge=None if step else self.key)

    def _with_choices_pinned(self, state: ProjectState) -> ProjectState:
        """An item that was only the default becomes the choice, so that opening another does not replace it."""
        items = {name: key for name, source in self.sources.items() if (key := self.item_id(name)) or source.optional}
        return state.with_page(self.key, PageState(items, self.saved.options))

    def _needs(self, source: Source) -> bool:
        return not source.shown.needed_if or source.applies(self.options())

    def _available(self, source: Source) -> Mapping[str, Item]:
        return self.workspace.state.of_kind(NetworkDocument if source.kind is Network else source.kind)

    def item_id(self, name: str) -> str:
        """The id of the item that was chosen for this input. Without a choice, one that is needed is the newest."""
        source = self.sources[name]
        available = self._available(source)
        if (chosen := self.saved.items.get(name, "")) in available:
            return chosen
        return "" if source.optional else next(reversed(list(available)), "")

    def show_options(self) -> None:
        # Weakly, or a page that is out of view would keep a closed project in memory.
        self._options_shown = weakref.ref(self.workspace.state)
        for source in self.sources.values():
            names = {key: item.name for key, item in self._available(source).items()}
            self.pickers[source.name].set_choices({"": "None", **names} if source.optional else names)
            self.pickers[source.name].choose(self.item_id(source.name))
            self._picker_fields[source.name].setVisible(self._needs(source))
        self.form.offer_columns({name: item for name, item in self.items().items() if isinstance(item, Dataset)})
        self.form.set_values(self.options())

    def show_problem(self, problem: Exception | None) -> None:
        if isinstance(problem, LookupError):
            self.form.blame(None)
            ways_out = {"Open…": lambda: self.workspace.open_requested.emit("")}
            self.view.notice.say(f"Open a file for “{problem.args[0]}” first.", "info", ways_out)
            self.result_side.setCurrentIndex(0)
            return
        if isinstance(problem, OpenQuestionError | ChoiceNeededError):
            self._ask(problem)
            return
        assert problem is None or isinstance(problem, InputError)
        beside_its_option = self.form.blame(problem)
        if beside_its_option and problem is not None:
            self.foldable.set_folded(False)
        ways_on = {"Update": self.run} if isinstance(problem, _CancelledError) else {}
        message = "" if problem is None or beside_its_option else str(problem)
        self.view.notice.say(message, "info" if ways_on else "error", ways_on)
        if self.view.notice.text:
            self.result_side.setCurrentIndex(0)

    def _ask(self, problem: OpenQuestionError | ChoiceNeededError) -> None:
        """The analysis runs again as soon as it has its answer."""

        def go_on() -> None:
            if not self._live:
                self.run()

        def choose(value: str) -> None:
            self.edit(**{str(problem.field): value})
            go_on()

        self.form.blame(None)
        if isinstance(problem, OpenQuestionError):
            answers = answer_buttons(self.workspace, problem.table.name, problem.question, go_on)
            self.view.notice.say(problem.question.text, "warning", answers)
        else:
            answers = {caption: partial(choose, value) for value, caption in problem.answers.items()}
            self.view.notice.say(problem.question, "warning", answers)
        self.result_side.setCurrentIndex(0)

    def show_job(self) -> None:
        job = self.workspace.jobs.running.get(self.key)
        shown, hidden = (self.cancel_button, self.run_button) if job else (self.run_button, self.cancel_button)
        shown.show()
        if hidden.hasFocus():
            # The focus would otherwise jump into the result, and scroll it past its headline.
            shown.setFocus()
        hidden.hide()
        show_progress(self._bar, job)
        if job and not self._live and self._is_blank:
            self.result_side.setCurrentWidget(self.waiting)
        elif self.result_side.currentWidget() is self.waiting:
            self.show_placeholder()
        overdue = (
            job is not None
            and self.view.result is self._part_shown
            and time.monotonic() - job.began > _DIM_AFTER_SECONDS
        )
        self.view.set_dimmed(self._stale or overdue)
