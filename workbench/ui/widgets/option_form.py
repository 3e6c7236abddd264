"""The form made from an analysis's `Settings`."""

from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any, Generic, TypeVar

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QToolButton, QVBoxLayout, QWidget

from workbench.analyses.settings import Settings
from workbench.errors import InputError
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.ui.widgets.controls import as_tooltip, boxed, column, label, literal, set_icon, set_role
from workbench.ui.widgets.option_editors import editor_for
from workbench.wording import without_flags

Chosen = TypeVar("Chosen", bound=Settings)
# A column of measurements may be chosen by mistake, and listing all of its values would stall the window.
_ROWS_LISTED = 200_000
_MOST_VALUES = 50


class Field(QWidget):
    """A control under its caption, with room for a problem beneath."""

    def __init__(self, caption: str, control: QWidget, help: str = "", show_caption: bool = True) -> None:
        super().__init__()
        self.control, self.problem = control, label(role="problem", wrap=True)
        for named in (control, control.focusProxy() or control):
            named.setAccessibleName(caption)
        self.setToolTip(as_tooltip(help))
        (control.focusProxy() or control).setAccessibleDescription(help)
        above = [label(literal(caption), "caption", wrap=True)] if show_caption else []
        for text in above:
            # On Linux a screen reader names a drop-down list by its label alone.
            text.setBuddy(control)
        column(*above, control, self.problem, spacing=4, on=self)
        self.problem.hide()

    def blame(self, message: str) -> None:
        if message != self.problem.text():
            self.problem.setText(message)
            self.problem.setVisible(bool(message))
            set_role(self.control, "invalid" if message else "")


class OptionForm(QWidget, Generic[Chosen]):
    edited = Signal()

    def __init__(self, settings: type[Chosen]) -> None:
        super().__init__()
        self._settings = settings
        self._options = {
            name: option
            for name, option in settings.options().items()
            if option.shown.in_form and option.control != "pairs"
        }
        self._editors = {name: editor_for(option, self._on_edit) for name, option in self._options.items()}
        self._given: Mapping[str, Any] = {}
        self._columns: dict[str, list[str]] = {}
        self._tables: Mapping[str, Dataset | None] = {}
        self._values_offered: dict[str, Column | None] = {}
        self._apart: dict[str, Sequence[str]] = {}
        self.fields = {
            name: Field(option.label, self._editors[name].widget, option.help, option.control != "flag")
            for name, option in self._options.items()
        }
        advanced = [field for name, field in self.fields.items() if self._options[name].shown.advanced]
        self._advanced = boxed(column(*advanced, spacing=12))
        self.fold = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.fold.setText("Advanced")
        self.fold.setCheckable(True)
        set_role(self.fold, "fold")
        self.fold.toggled.connect(self._unfold)
        usual = (field for field in self.fields.values() if field not in advanced)
        column(*usual, self.fold, self._advanced, spacing=12, on=self)
        self._unfold(False)
        self.set_values({})

    def add_field(self, name: str, control: QWidget) -> Field:
        """Gives an option that is not `in_form` the panel's own control, in the option's declared place."""
        options = self._settings.options()
        option = self._options[name] = options[name]
        field = Field(option.label, control, option.help)
        earlier = [other for other in takewhile(name.__ne__, options) if other in self.fields]
        peers = [other for other in earlier if options[other].shown.advanced == option.shown.advanced]
        if peers:
            self.insert_below(peers[-1], field)
        else:
            self._box(self._advanced if option.shown.advanced else self).insertWidget(0, field)
        self.fields[name] = field
        self._show_what_applies()
        return field

    def keep_apart(self, name: str, others: Sequence[str]) -> None:
        """The list of columns `name` then leaves out the columns that are chosen for these options."""
        self._apart[name] = others

    def insert_below(self, name: str, widget: QWidget) -> None:
        box = self._box(self.fields[name].parentWidget())
        place = box.indexOf(self.fields[name]) + 1
        inserted = {box.indexOf(field) for field in self.findChildren(Field) if field not in self.fields.values()}
        while place in inserted:
            place += 1
        box.insertWidget(place, widget)

    @staticmethod
    def _box(holder: QWidget | None) -> QVBoxLayout:
        box = holder and holder.layout()
        assert isinstance(box, QVBoxLayout)
        return box

    def values(self) -> dict[str, Any]:
        """As they stand, valid or not, in a form that can be saved."""
        return {name: editor.value() for name, editor in self._editors.items()}

    def set_values(self, values: Mapping[str, Any]) -> None:
        """Options that are not given take their defaults."""
        self._given = values
        self._narrow_lists({name: values.get(name, option.initial) for name, option in self._options.items()})
        for name, editor in self._editors.items():
            editor.show(values.get(name, self._options[name].initial))
        self._show_what_applies()

    def offer_columns(self, tables: Mapping[str, Dataset | None]) -> None:
        """Fills the column pickers from the inputs of these names. Call `set_values` afterwards."""
        self._tables = tables
        for name, option in self._options.items():
            if (kinds := option.shown.columns) is not None and name in self._editors:
                columns = table.columns if (table := tables.get(option.shown.of)) else ()
                self._columns[name] = [part.name for part in columns if not kinds or part.kind in kinds]
                if name not in self._apart:
                    self._editors[name].offer_columns(self._columns[name])

    def settings(self, **others: Any) -> Chosen:
        """Raises InputError. `others` are the options that are not in the form. Hidden options take their defaults."""
        values = {**self.values(), **others}
        options = self._settings.options()
        return self._settings.parse({name: value for name, value in values.items() if options[name].applies(values)})

    def blame(self, error: InputError | None) -> bool:
        """Shows the error beside its option, and says whether there is such an option. None clears."""
        at_fault = error.field if error and error.field in self.fields else None
        for name, field in self.fields.items():
            field.blame(without_flags(str(error)) if name == at_fault else "")
        if at_fault and self._options[at_fault].shown.advanced:
            self.fold.setChecked(True)
        return at_fault is not None

    def _narrow_lists(self, values: Mapping[str, Any]) -> None:
        values = {**self._given, **values}
        for name, others in self._apart.items():
            taken = [values.get(other) for other in others if self._options[other].applies(values)]
            self._editors[name].offer_columns([part for part in self._columns.get(name, ()) if part not in taken])
        for name, option in self._options.items():
            if option.shown.values_of:
                self._offer_values(name, self._tables.get(option.shown.of), values.get(option.shown.values_of))

    def _offer_values(self, name: str, table: Dataset | None, column_name: str | None) -> None:
        chosen = table.column(column_name) if table and column_name and column_name in table.names else None
        if chosen is not self._values_offered.get(name):
            self._values_offered[name] = chosen
            labels = () if chosen is None else chosen.take(np.arange(min(len(chosen), _ROWS_LISTED))).categories()[1]
            self._editors[name].offer_columns(labels[:_MOST_VALUES])

    def _on_edit(self) -> None:
        self._narrow_lists(self.values())
        self._show_what_applies()
        self.edited.emit()

    def _show_what_applies(self) -> None:
        values = {**self._given, **self.values()}
        applying = {name for name, option in self._options.items() if option.applies(values)}
        for name, field in self.fields.items():
            field.setVisible(name in applying)
        self.fold.setVisible(any(self._options[name].shown.advanced for name in applying))

    def _unfold(self, unfolded: bool) -> None:
        self._advanced.setVisible(unfolded)
        set_icon(self.fold, "chevron-down" if unfolded else "chevron-right", "muted")
