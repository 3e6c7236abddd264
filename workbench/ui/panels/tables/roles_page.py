"""Shows a table's roles with their evidence, and changes them."""

from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from workbench.analyses.tables.role_choices import NONE, named_role
from workbench.analyses.tables.role_summary import OF_ROWS, RoleSummary
from workbench.errors import InputError
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.roles.role import OF_CELLS, Role, RoleKind
from workbench.models.tables.roles.wording import cell_notes, codes_text
from workbench.ui.widgets.controls import Choice, ElidedLabel, boxed, button, column, label, row, scrolling
from workbench.ui.widgets.follower import Follower
from workbench.ui.widgets.notice import Notice
from workbench.ui.widgets.option_form import Field
from workbench.ui.widgets.role_changes import answer_buttons, change_roles
from workbench.ui.workspace import Workspace

_AUTOMATIC = ""
_DECLINED = "\n"
"""No column can be named so."""
_HELP: dict[RoleKind, str] = {
    "subject": "The column that says which rows belong together, such as a patient's visits.",
    "count": "The column that says how many cases each row stands for.",
    "time": "The column that says when each row happened.",
    "limit flag": "The column of marks, such as < or true, that says where this number is only a limit.",
    "missing codes": "The numbers that mean missing in this column, with commas between, or none.",
}
_KINDS = {"count": ("number",), "time": ("number", "date")}
_WIDEST = 640


class RolesOnView(QObject):
    """The roles of the table on view, worked out off the GUI thread."""

    changed = Signal()

    def __init__(self, parent: QObject, workspace: Workspace) -> None:
        super().__init__(parent)
        self._follower = Follower[RoleSummary](workspace.jobs, "data/roles", "", self.changed.emit, retries=True)

    @property
    def summary(self) -> RoleSummary | None:
        return self._follower.current

    def ask(self, table: Dataset) -> None:
        if self._follower.ask((table.revision, table.name), lambda progress: RoleSummary.of(table)):
            self.changed.emit()


class _QuestionNotice(Notice):
    """The first of a table's open questions, with its answers."""

    def __init__(self, workspace: Workspace, roles: RolesOnView) -> None:
        super().__init__()
        self._workspace = workspace
        self._roles = roles
        roles.changed.connect(self._show)

    def _show(self) -> None:
        summary = self._roles.summary
        if summary is None or not summary.questions:
            self.clear()
            return
        question = summary.questions[0]
        self.say(question.text, "warning", answer_buttons(self._workspace, summary.table.name, question))


class RolesLine(QWidget):
    """Above the cells. It is hidden while the table has neither a role nor a question."""

    change_requested = Signal()

    def __init__(self, workspace: Workspace, roles: RolesOnView) -> None:
        super().__init__()
        self._roles = roles
        self.question = _QuestionNotice(workspace, roles)
        self.line = ElidedLabel()
        self._named = boxed(row(self.line, button("Change roles", self.change_requested.emit, "link"), None))
        column(self._named, self.question, spacing=4, on=self)
        roles.changed.connect(self._show)
        self.hide()

    def _show(self) -> None:
        if (summary := self._roles.summary) is not None:
            self.line.setText(summary.line())
            self._named.setVisible(bool(summary.line()))
            self.setVisible(bool(summary.line() or summary.questions))


class RolesPage(QWidget):
    def __init__(self, workspace: Workspace, roles: RolesOnView) -> None:
        super().__init__()
        self._workspace = workspace
        self._roles = roles
        self.question = _QuestionNotice(workspace, roles)
        self.choices = {kind: Choice(kind.capitalize()) for kind in (*OF_ROWS, "limit flag")}
        self.number = Choice("Number column")
        self.codes = QLineEdit()
        controls: dict[RoleKind, QWidget] = {**self.choices, "missing codes": self.codes}
        self.fields = {kind: Field(kind.capitalize(), control, _HELP[kind]) for kind, control in controls.items()}
        self.effects = {kind: label(role="muted", wrap=True) for kind in OF_ROWS}
        self.cell_effects = label(role="muted", wrap=True)
        self._lay_out()
        for kind, choice in self.choices.items():
            choice.activated.connect(partial(self._choose, kind))
        self.number.activated.connect(lambda: self._show_cell_roles())
        self.codes.editingFinished.connect(self._set_codes)
        roles.changed.connect(self._show)

    def _lay_out(self) -> None:
        of_rows = (column(self.fields[kind], self.effects[kind], spacing=4) for kind in OF_ROWS)
        number = Field("Number column", self.number, "The column whose limit flag and missing codes are shown.")
        beside = (column(field, None) for field in (number, *(self.fields[kind] for kind in OF_CELLS)))
        editors = row(*beside)
        for place in range(editors.count()):
            editors.setStretch(place, 1)
        self._of_cells = boxed(column(label("What numbers mean", "strong"), editors, self.cell_effects))
        parts = (self.question, label("What rows are", "strong"), *of_rows, 4, self._of_cells, None)
        form = boxed(column(*parts, margins=(26, 14, 26, 14), spacing=12))
        form.setMaximumWidth(_WIDEST)
        column(scrolling(form), on=self)

    def _show(self) -> None:
        if (summary := self._roles.summary) is None:
            return
        table = summary.table
        for kind in OF_ROWS:
            names = [part.name for part in table.columns if part.kind in _KINDS.get(kind, (part.kind,))]
            self._offer(kind, table.roles.about(kind), names)
            self.effects[kind].setText(summary.effects[kind])
        numbers = [part.name for part in table.columns if part.kind == "number"]
        qualified = [role.column for role in table.roles.entries if role.kind in OF_CELLS and role.column in numbers]
        shown = self.number.key if self.number.key in numbers else next(iter(qualified or numbers), "")
        self.number.set_choices({name: name for name in numbers})
        self.number.choose(shown)
        self._of_cells.setVisible(bool(numbers))
        self.cell_effects.setText("\n".join(cell_notes(summary.applied)) or "Every number is taken as it stands.")
        self._show_cell_roles()

    def _show_cell_roles(self) -> None:
        if (summary := self._roles.summary) is None:
            return
        name = self.number.key
        others = [other for other in summary.table.names if other != name]
        self._offer("limit flag", summary.table.roles.about("limit flag", name), others)
        role = next(iter(summary.table.roles.about("missing codes", name)), None)
        codes = ", ".join(codes_text(role.codes)) if role else ""
        self.codes.setText((codes or NONE) if role and role.is_settled_by_user else "")
        self.codes.setPlaceholderText(_automatic(role, codes))
        self.fields["missing codes"].blame("")

    def _offer(self, kind: RoleKind, roles: list[Role], names: list[str]) -> None:
        role = next(iter(roles), None)
        name = (role.flag if kind in OF_CELLS else role.column) if role else ""
        columns = {part: part for part in (*names, *([name] if role and role.status == "chosen" else []))}
        self.choices[kind].set_choices({_AUTOMATIC: _automatic(role, name), _DECLINED: "None", **columns})
        self.choices[kind].choose((name or _DECLINED) if role and role.is_settled_by_user else _AUTOMATIC)
        self.fields[kind].blame("")

    def _choose(self, kind: RoleKind, _: int) -> None:
        key = self.choices[kind].key
        number = self.number.key if kind in OF_CELLS else ""
        role = None
        if key == _DECLINED:
            role = Role(kind, number, "declined")
        elif key != _AUTOMATIC:
            role = Role(kind, number, "chosen", flag=key) if number else Role(kind, key, "chosen")
        self._change(kind, number, role)

    def _set_codes(self) -> None:
        if not self.codes.isModified() or (summary := self._roles.summary) is None:
            return
        self.codes.setModified(False)
        text = self.codes.text().strip()
        try:
            role = named_role(summary.table, "missing codes", self.number.key, "", text) if text else None
        except InputError as error:
            self.fields["missing codes"].blame(str(error))
        else:
            self._change("missing codes", self.number.key, role)

    def _change(self, kind: RoleKind, number: str, role: Role | None) -> None:
        def failed(error: InputError) -> None:
            self._show()
            self.fields[kind].blame(str(error))

        if shown := self._workspace.state.shown("data", Dataset):
            change_roles(self._workspace, shown[1].name, {(kind, number): role}, on_error=failed)


def _automatic(role: Role | None, found: str) -> str:
    if role is None:
        return "Automatic: none"
    return {"found": f"Automatic: {found}", "asked": "Automatic: in doubt"}.get(role.status, "Automatic")
