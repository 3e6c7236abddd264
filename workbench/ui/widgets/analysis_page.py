"""One analysis on screen: options on the left, the result on the right, all of it kept in the project."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QMenu, QProgressBar, QStackedWidget, QWidget

from workbench.analyses.analysis import Analysis, revisions
from workbench.analyses.settings import Settings
from workbench.errors import InputError
from workbench.models.result import Result
from workbench.models.tables.dataset import Dataset
from workbench.projects.fits import changed_table
from workbench.projects.state import ProjectState
from workbench.ui.jobs import Job
from workbench.ui.widgets.controls import Choice, action, boxed, button, column, row, scrolling, set_role
from workbench.ui.widgets.foldable import Foldable
from workbench.ui.widgets.option_form import Field, OptionForm
from workbench.ui.widgets.progress_bar import show_progress
from workbench.ui.widgets.result_view import ResultView
from workbench.ui.workspace import Workspace

SIDEBAR_WIDTH = 284
_DIM_AFTER_SECONDS = 0.3


class _CancelledError(InputError):
    pass


@dataclass(frozen=True)
class Source:
    """A project item that the user picks for the input `name`. `needed_if` works like an option's `shown_if`."""

    name: str
    label: str
    kind: type[Any] = Dataset
    optional: bool = False
    needed_if: Mapping[str, tuple[object, ...]] | None = None


class AnalysisPage(QWidget):
    """Keeps the form in `state.settings[key]` as {"items": ids, "options": values}, and the result under the same key.

    A `live` page reruns as the options change; any other has Run. `make_inputs` gets each source's item, or None, by
    name. Options that are not in the form come from the saved options, which a panel's own controls set with `edit`.
    `placeholder` shows until there is a result.
    """

    refreshed = Signal()

    def __init__(
        self,
        workspace: Workspace,
        key: str,
        title: str,
        analysis: Analysis[Any, Any],
        sources: Sequence[Source] = (),
        make_inputs: Callable[..., Any] = lambda: None,
        live: bool = False,
        monitored: bool = False,
        placeholder: QWidget | None = None,
    ) -> None:
        super().__init__()
        self.workspace, self.key, self.title = workspace, key, title
        self._analysis, self.sources, self._make_inputs = analysis, sources, make_inputs
        self._live, self.monitored = live, monitored
        self._attempted: object = None
        self._options_shown: ProjectState | None = None
        self._first_look: tuple[Job | None, Result] | None = None
        self.previewed: Result | None = None
        self._part_shown: Result | None = None
        self._stale = self._is_warm = False
        self._failure: tuple[object, InputError] | None = None

        self.pickers = {source.name: Choice(source.label) for source in sources}
        self._picker_fields = {source.name: Field(source.label, self.pickers[source.name]) for source in sources}
        self.form = OptionForm[Settings](analysis.settings)
        self.controls = column(self.form, spacing=12)
        for source in sources:
            if deciding := [name for name in source.needed_if or () if name in self.form.fields]:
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
        if placeholder is not None:
            self.result_side.addWidget(placeholder)
        self.foldable = Foldable(self.sidebar)
        row(self.foldable, self.result_side, spacing=0, on=self)

        action(self, "Run", self.run, "Ctrl+Return")
        self.form.edited.connect(lambda: self.edit(**self.form.values()))
        for name, picker in self.pickers.items():
            picker.setPlaceholderText("Open one first")
            picker.activated.connect(lambda _, name=name: self.pick(name, self.pickers[name].key))
        workspace.jobs.changed.connect(self.show_job)

    @property
    def result(self) -> Result | None:
        return self.workspace.state.results.get(self.key)

    def options(self) -> dict[str, Any]:
        """Every option's value as it stands, valid or not."""
        defaults = {name: option.initial for name, option in self._analysis.settings.options().items()}
        return {**defaults, **{name: value for name, value in self.saved("options").items() if name in defaults}}

    def edit(self, **options: Any) -> None:
        self._save("options", options)

    def change(self, step: str, options: Mapping[str, Any]) -> None:
        """Like `edit`, as an undo step of its own with this name."""
        self._save("options", options, step)

    def pick(self, source: str, item_id: str) -> None:
        self._save("items", {source: item_id})

    def items(self) -> dict[str, Any]:
        items = self.workspace.state.items
        return {
            source.name: items.get(self.item_id(source)) if self._needs(source) else None for source in self.sources
        }

    def item_for(self, name: str) -> Any:
        """The item in a picker, whether or not the options need it."""
        source = next(source for source in self.sources if source.name == name)
        return self.workspace.state.items.get(self.item_id(source))

    def show_placeholder(self) -> None:
        self.result_side.setCurrentIndex(self.result_side.count() - 1)

    def inputs(self) -> Any:
        """Raises LookupError while an item that is needed is lacking."""
        items = self.items()
        for source in self.sources:
            if items[source.name] is None and self._needs(source) and not source.optional:
                raise LookupError(source.label)
        return self._make_inputs(**items)

    def settings(self) -> Settings:
        if self._options_shown is not self.workspace.state:
            self.show_options()
        in_form = self.form.values()
        return self.form.settings(**{name: value for name, value in self.options().items() if name not in in_form})

    def is_current(self) -> bool:
        """Whether the result comes from the inputs and options as they now stand."""
        result = self.result
        return result is not None and self._is_asked_for(
            (result.inputs, self._analysis.settings.parse(result.settings))
        )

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
        self.workspace.analyse(
            self.key, self.title, self._analysis, self.inputs, settings, self.monitored, watch,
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
            has_begun = result is not None or (isinstance(error, InputError) and (self._live or self.saved("options")))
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
        self.result_side.setCurrentIndex(
            self.result_side.count() - 1 if self.view.result is None and not self.view.notice.text else 0
        )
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
        if (warm_up := self._analysis.warm_up) is not None and not self._is_warm and any(self.items().values()):
            self._is_warm = True
            self.workspace.jobs.start(Job(f"warm up/{self.key}", "", lambda progress: warm_up()))

    def _request(self) -> tuple[Mapping[str, str], Settings]:
        return revisions(self.inputs()), self.settings()

    def saved(self, part: str) -> Mapping[str, Any]:
        return self.workspace.state.settings.get(self.key, {}).get(part, {})

    def _save(self, part: str, changes: Mapping[str, Any], step: str | None = None) -> None:
        state = self._with_choices_pinned(self.workspace.state)
        saved = state.settings[self.key]
        state = state.with_settings(self.key, {**saved, part: {**saved.get(part, {}), **changes}})
        self.workspace.project.apply(step or "Change options", state, merge=None if step else self.key)

    def _with_choices_pinned(self, state: ProjectState) -> ProjectState:
        """An item that was only the default becomes the choice, so that opening another does not replace it."""
        items = {source.name: key for source in self.sources if (key := self.item_id(source)) or source.optional}
        return state.with_settings(self.key, {"options": self.saved("options"), "items": items})

    def _needs(self, source: Source) -> bool:
        options = self.options()
        return all(options[name] in wanted for name, wanted in (source.needed_if or {}).items())

    def item_id(self, source: Source) -> str:
        available, chosen = self.workspace.state.of_kind(source.kind), self.saved("items").get(source.name, "")
        return chosen if chosen in available else "" if source.optional else next(reversed(available), "")

    def show_options(self) -> None:
        self._options_shown = self.workspace.state
        for source in self.sources:
            names = {key: self.workspace.state.items[key].name for key in self.workspace.state.of_kind(source.kind)}
            self.pickers[source.name].set_choices({"": "None", **names} if source.optional else names)
            self.pickers[source.name].choose(self.item_id(source))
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
        assert problem is None or isinstance(problem, InputError)
        beside_its_option = self.form.blame(problem)
        if beside_its_option and problem is not None:
            self.foldable.set_folded(False)
        ways_on = {"Update": self.run} if isinstance(problem, _CancelledError) else {}
        message = "" if problem is None or beside_its_option else str(problem)
        self.view.notice.say(message, "info" if ways_on else "error", ways_on)
        if self.view.notice.text:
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
        overdue = (
            job is not None
            and self.view.result is self._part_shown
            and time.monotonic() - job.began > _DIM_AFTER_SECONDS
        )
        self.view.set_dimmed(self._stale or overdue)
