"""The dialog in which a step is added or edited. It shows what the step would do while it is being filled in."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from PySide6.QtWidgets import QDialog, QWidget

from workbench.analyses.tables.preparation.replay import OPERATIONS, recipe_of, with_step
from workbench.analyses.tables.preparation.revising import sharing_step, split_parts, with_step_replaced
from workbench.analyses.tables.role_choices import OpenQuestionError
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.tables.dataset import Dataset, Step
from workbench.projects.state import new_id
from workbench.ui.jobs import Job
from workbench.ui.widgets.controls import Choice, Part, column, delayed, label
from workbench.ui.widgets.dialog import Dialog
from workbench.ui.widgets.option_form import Field, OptionForm
from workbench.ui.widgets.table_changes import change_tables
from workbench.ui.workspace import Workspace
from workbench.wording import listed

_AS_BEFORE = "as before"
FORMULA_HELP = (
    'Use + − * / ^, comparisons, and, or, not, as in if([age in years] < 18, "child", "adult"). '
    "A name with spaces needs square brackets, and text needs quotes."
)


@dataclass(frozen=True)
class StepPlace:
    """The step acts on `before`. It replaces the step of `table` at `index`, or without one is added at the end."""

    key: str
    table: Dataset
    before: Dataset
    index: int | None = None


class StepDialog(Dialog):
    def __init__(self, parent: QWidget, workspace: Workspace, place: StepPlace, step: Step) -> None:
        operation = OPERATIONS[step.kind]
        adding = "Make the table" if step.kind == "summarise" else "Add step"
        super().__init__(parent, operation.title, adding if place.index is None else "Apply")
        self.workspace, self.place, self._step = workspace, place, step
        self._preview_job, self._applying = f"step preview/{id(self)}", ""
        self.form, self.outcome = OptionForm(operation), label(role="muted", wrap=True)
        self._others = {_AS_BEFORE: step.other} if step.other else {}
        self._others |= {key: table for key, table in workspace.state.of_kind(Dataset).items() if key != place.key}
        names = {key: table.name + " (as it was)" * (key == _AS_BEFORE) for key, table in self._others.items()}
        self.other = Choice("Other table", names)
        self.other.setPlaceholderText("Open the other table first")
        self.other.activated.connect(lambda: self._offer_columns(self.form.values()))
        if step.kind == "append" and place.index is None and self._others:
            shared = {key: len(set(table.names) & set(place.before.names)) for key, table in self._others.items()}
            self.other.choose(max(reversed(shared), key=shared.__getitem__))
        self._typing = delayed(self, 150, self._preview)
        self.form.edited.connect(self.changed)
        self.finished.connect(self._stop)
        self._offer_columns(step.options)
        self.lay_out(*([Field("Other table", self.other)] if operation.needs_other else []), self.form)
        if step.kind == "rename":
            self.form.fields["name"].control.setFocus()

    def lay_out(self, *controls: Part) -> None:
        self.fill(column(*controls, self.outcome, None, spacing=12))
        self.setMinimumWidth(420)

    def other_options(self) -> Mapping[str, Any]:
        """The options that are not in the form."""
        return {name: value for name, value in self._step.options.items() if name not in self.form.fields}

    def show_outcome(self, table: Dataset) -> None:
        self._say(recipe_of(table).steps[-1].report)

    def _say(self, outcome: str) -> None:
        self.outcome.setText(outcome)
        self._make_room()

    def _make_room(self) -> None:
        """A window does not grow by itself when a label wraps: it squashes the controls instead."""
        if layout := self.layout():
            layout.activate()
            self.resize(self.width(), max(self.height(), layout.totalHeightForWidth(self.width())))

    def changed(self) -> None:
        self.form.blame(None)
        self.notice.clear()
        self._typing.start()

    def show_problem(self, error: InputError) -> None:
        if isinstance(error, OpenQuestionError):
            self.notice.say(f"{error.question.text} Cancel, and answer that above the cells first.", "warning")
        else:
            self.notice.say("" if self.form.blame(error) else str(error))
        self._make_room()

    def accept(self) -> None:
        try:
            step = self._filled_in()
        except InputError as error:
            self.show_problem(error)
            return
        place, title = self.place, self.windowTitle()
        sources = {place.key: place.table}
        if place.index is not None:
            title = "Edit step"
            sources |= sharing_step(self.workspace.state.of_kind(Dataset), place.table, place.index)

        def work(progress: Progress) -> Mapping[str, Dataset]:
            if place.index is not None:
                return {key: with_step_replaced(old, place.index, step, progress) for key, old in sources.items()}
            if step.kind == "split":
                return {new_id(): part for part in split_parts(place.table, step.options)}
            if step.kind == "summarise":
                name = f"{place.table.name} by {listed(step.options['by'], 3)}"
                return {new_id(): with_step(place.table, step).renamed(name)}
            return {place.key: with_step(place.table, step)}

        job = change_tables(self.workspace, title, sources, work, lambda: QDialog.accept(self), self.show_problem)
        self._applying = job.key

    def _filled_in(self) -> Step:
        options = self.form.settings(**self.other_options())
        other = self._others.get(self.other.key) if options.needs_other else None
        # A copy without its recipe, so that the project does not hold that table's history twice.
        return Step(self._step.kind, options.model_dump(), other and replace(other))

    def _offer_columns(self, options: Mapping[str, Any]) -> None:
        table, other = self.place.before, self._others.get(self.other.key)
        self.form.offer_columns({"table": table, "other": other})
        shared = [name for name in table.names if other and name in other.names]
        if self._step.kind == "join" and shared and not options.get("other_key"):
            options = {**options, "key": shared[0], "other_key": shared[0]}
        self.form.set_values(options)
        self.changed()

    def _preview(self) -> None:
        self.outcome.clear()
        try:
            before, step = self.place.before, self._filled_in()
        except InputError:
            return
        job = Job(self._preview_job, "", lambda _: with_step(before, step), self.show_outcome, self._show_doubt)
        self.workspace.jobs.start(job)

    def _show_doubt(self, error: InputError) -> None:
        if not self.notice.text and not any(field.problem.text() for field in self.form.fields.values()):
            self._say(str(error))

    def _stop(self) -> None:
        self._typing.stop()
        for key in (self._preview_job, self._applying):
            self.workspace.jobs.cancel(key)
