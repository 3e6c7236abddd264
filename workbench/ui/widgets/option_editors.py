"""One editor for each kind of option."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QLineEdit, QListWidget, QListWidgetItem, QWidget

from workbench.analyses.settings import Option
from workbench.typed_numbers import number_as_typed, typed_number
from workbench.ui.widgets.controls import Choice, boxed, button, column, literal, row


class Editor:
    """`value` is what `Settings.parse` takes, or the text as typed when that makes no sense."""

    widget: QWidget

    def value(self) -> Any:
        raise NotImplementedError

    def show(self, value: Any) -> None:
        raise NotImplementedError

    def offer_columns(self, names: Sequence[str]) -> None:
        """Only the editors of columns care."""


def editor_for(option: Option, edited: Callable[[], None]) -> Editor:
    if option.control == "flag":
        return _Flag(option, edited)
    if (option.shown.columns is not None or option.shown.values_of) and option.control == "names":
        return _Columns(edited)
    if option.shown.columns is not None or option.control == "choice":
        return _OneOf(option, edited)
    return _Typed(option, edited)


class _Flag(Editor):
    def __init__(self, option: Option, edited: Callable[[], None]) -> None:
        self.widget = self._box = QCheckBox(literal(option.label))
        self._box.clicked.connect(lambda: edited())

    def value(self) -> bool:
        return self._box.isChecked()

    def show(self, value: Any) -> None:
        self._box.setChecked(bool(value))


class _OneOf(Editor):
    def __init__(self, option: Option, edited: Callable[[], None]) -> None:
        self._blank = {"": option.shown.blank} if option.optional else {}
        self.widget = self._choice = Choice(option.label, {**self._blank, **option.choices})
        self._choice.setPlaceholderText("Choose…")
        self._choice.activated.connect(lambda: edited())

    def value(self) -> str | None:
        return self._choice.key or None

    def show(self, value: Any) -> None:
        self._choice.choose(value if self._choice.findData(value) >= 0 else None)

    def offer_columns(self, names: Sequence[str]) -> None:
        self._choice.set_choices({**self._blank, **{name: name for name in names}})


class _Columns(Editor):
    def __init__(self, edited: Callable[[], None]) -> None:
        self._list, self._edited = QListWidget(), edited
        links = (button(text, partial(self._tick_all, text == "All"), "link") for text in ("All", "None"))
        self.widget = boxed(column(self._list, row(*links, None), spacing=0))
        self.widget.setFocusProxy(self._list)
        self._list.setUniformItemSizes(True)
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._list.itemChanged.connect(self._note_tick)
        self._list.setFixedHeight(54)
        self._items: dict[str, QListWidgetItem] = {}
        # Kept here, because asking hundreds of items at every refresh would stall the window.
        self._ticked: set[str] = set()

    def value(self) -> tuple[str, ...]:
        return tuple(filter(self._ticked.__contains__, self._items))

    def show(self, value: Any) -> None:
        chosen = self._items.keys() & set(value or ())
        with QSignalBlocker(self._list):
            for name in chosen ^ self._ticked:
                self._items[name].setCheckState(Qt.CheckState.Checked if name in chosen else Qt.CheckState.Unchecked)
        self._ticked = chosen

    def offer_columns(self, names: Sequence[str]) -> None:
        if list(names) != list(self._items):
            ticked, scrolled = self._ticked, self._list.verticalScrollBar().value()
            with QSignalBlocker(self._list):
                self._list.clear()
                self._items, self._ticked = {name: QListWidgetItem(name, self._list) for name in names}, set()
                for item in self._items.values():
                    item.setCheckState(Qt.CheckState.Unchecked)
            self.show(ticked)
            self._list.doItemsLayout()
            self._list.verticalScrollBar().setValue(scrolled)
            self._list.setFixedHeight(6 + max(24, self._list.sizeHintForRow(0)) * min(7, max(2, len(names))))

    def _note_tick(self, item: QListWidgetItem) -> None:
        (self._ticked.add if item.checkState() == Qt.CheckState.Checked else self._ticked.discard)(item.text())
        self._edited()

    def _tick_all(self, ticked: bool) -> None:
        self.show(self._items if ticked else ())
        self._edited()


class _Typed(Editor):
    def __init__(self, option: Option, edited: Callable[[], None]) -> None:
        self._option = option
        self.widget = self._line = QLineEdit(placeholderText=option.shown.blank if option.optional else "")
        self._line.textEdited.connect(lambda: edited())

    def value(self) -> Any:
        text, control = self._line.text().strip(), self._option.control
        if control == "names":
            return tuple(name.strip() for name in text.split(",") if name.strip())
        if control == "text" or not text:
            return text if text or self._option.default == "" else None
        try:
            return typed_number(text, self._option.shown.percent)
        except ValueError:
            return text

    def show(self, value: Any) -> None:
        value = tuple(value) if isinstance(value, list) else value
        if value == self.value():
            return
        if isinstance(value, int | float):
            self._line.setText(number_as_typed(value, self._option.shown.percent))
        else:
            self._line.setText(", ".join(map(str, value)) if isinstance(value, tuple) else value or "")
