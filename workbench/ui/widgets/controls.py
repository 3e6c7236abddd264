"""Labels, buttons and layouts in the house style. Text given to them is always shown as plain text."""

import html
from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

from PySide6.QtCore import QObject, QSignalBlocker, QSize, Qt, QTimer
from PySide6.QtGui import QAction, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QBoxLayout,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QTabBar,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from workbench.ui.theme import icon, theme
from workbench.ui.widgets.page_tabs import PageTabs

Shortcut = str | QKeySequence.StandardKey
Part = QWidget | QLayout | int | None
"""In a row or column: a widget, a layout, a gap in pixels, or None for a stretch."""
Margins = int | tuple[int, int, int, int]
Box = TypeVar("Box", bound=QBoxLayout)


def set_role(widget: QWidget, role: str) -> None:
    """Chooses one of the looks in resources/style.qss."""
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def as_tooltip(text: str) -> str:
    return text and "<qt>" + html.escape(text).replace("\n", "<br>") + "</qt>"


def literal(text: str) -> str:
    """For buttons and menus, where & would mark a shortcut."""
    return text.replace("&", "&&")


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("role", role)
    return made


class ElidedLabel(QLabel):
    """One line that gives way with an ellipsis rather than widen the window."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)

    def minimumSizeHint(self) -> QSize:
        return QSize(min(40, self.sizeHint().width()), self.sizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


class _IconKeeper(QObject):
    def __init__(self, target: QAction | QAbstractButton) -> None:
        super().__init__(target)
        self.name, self.role = "", ""
        theme().changed.connect(self.repaint)

    def repaint(self) -> None:
        target = self.parent()
        assert isinstance(target, QAction | QAbstractButton)
        target.setIcon(icon(self.name, self.role))


def set_icon(target: QAction | QAbstractButton, name: str, role: str = "text") -> None:
    """Gives a button or action an icon that follows the theme."""
    keeper = target.findChild(_IconKeeper) or _IconKeeper(target)
    if (keeper.name, keeper.role) != (name, role):
        keeper.name, keeper.role = name, role
        keeper.repaint()


def mark() -> QToolButton:
    """A place for an icon that is only there to be seen."""
    made = QToolButton()
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    made.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
    return made


def menu_button(name: str, icon_name: str, menu: QMenu) -> QToolButton:
    made = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
    made.setToolTip(name)
    made.setAccessibleName(name)
    made.setMenu(menu)
    set_icon(made, icon_name, "muted")
    return made


def drop_down_button(text: str, menu: QMenu, role: str = "") -> QPushButton:
    made = QPushButton(literal(text), autoDefault=False)
    made.setProperty("role", role)
    made.setMenu(menu)
    return made


def context_menu(owner: QWidget) -> QMenu:
    """One that is deleted once it has been shown and closed."""
    made = QMenu(owner)
    made.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return made


def tab_bar(name: str, captions: Iterable[str]) -> QTabBar:
    made = PageTabs()
    made.setAccessibleName(name)
    set_role(made, "pages")
    for caption in captions:
        made.addTab(caption)
    return made


def delayed(owner: QObject, milliseconds: int, call: Callable[[], object]) -> QTimer:
    """Calls once, that long after the timer was last started."""
    made = QTimer(owner, singleShot=True, interval=milliseconds)
    made.timeout.connect(call)
    return made


def button(text: str, on_click: Callable[[], object], role: str = "", tip: str = "") -> QPushButton:
    made = QPushButton(literal(text), autoDefault=False)
    made.setProperty("role", role)
    made.setToolTip(as_tooltip(tip))
    made.clicked.connect(lambda: on_click())
    return made


def action(
    owner: QWidget, text: str, on_trigger: Callable[[], object], shortcut: Shortcut = "", icon_name: str = ""
) -> QAction:
    """An action whose shortcut works while the focus is inside `owner`."""
    made = QAction(text, owner)
    made.setShortcuts([QKeySequence(shortcut)] if isinstance(shortcut, str) else QKeySequence.keyBindings(shortcut))
    made.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
    keys = made.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    made.setToolTip(f"{made.iconText()} ({keys})" if keys else made.iconText())
    made.setIconVisibleInMenu(False)
    if icon_name:
        set_icon(made, icon_name)
    made.triggered.connect(lambda: on_trigger())
    owner.addAction(made)
    return made


def tool_button(shown: QAction, size: int = 20) -> QToolButton:
    made = QToolButton()
    made.setDefaultAction(shown)
    made.setIconSize(QSize(size, size))
    made.setAccessibleName(shown.iconText())
    return made


class Choice(QComboBox):
    """A drop-down list of keys with labels. `activated` fires for the user's choices only."""

    def __init__(self, name: str, choices: Mapping[str, str] | None = None) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(8)
        self.setMaxVisibleItems(16)
        self._choices: list[tuple[str, str]] = []
        self.set_choices(choices or {})

    def set_choices(self, choices: Mapping[str, str]) -> None:
        if list(choices.items()) != self._choices:
            key, self._choices = self.key, list(choices.items())
            with QSignalBlocker(self):
                self.clear()
                for value, text in self._choices:
                    self.addItem(text, value)
                self.setCurrentIndex(max(0, self.findData(key)))

    @property
    def key(self) -> str:
        return self.currentData() or ""

    def choose(self, key: str | None) -> None:
        self.setCurrentIndex(self.findData(key or ""))


def row(*parts: Part, margins: Margins = 0, spacing: int = 8, on: QWidget | None = None) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, margins, spacing, on)


def column(*parts: Part, margins: Margins = 0, spacing: int = 8, on: QWidget | None = None) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, margins, spacing, on)


def _filled(box: Box, parts: Iterable[Part], margins: Margins, spacing: int, on: QWidget | None) -> Box:
    box.setContentsMargins(*((margins,) * 4 if isinstance(margins, int) else margins))
    box.setSpacing(spacing)
    if on is not None:
        on.setLayout(box)
    for part in parts:
        if part is None:
            box.addStretch(1)
        elif isinstance(part, int):
            box.addSpacing(part)
        elif isinstance(part, QWidget):
            box.addWidget(part)
        else:
            box.addLayout(part)
    return box


def boxed(layout: QLayout, role: str = "") -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    if role:
        set_role(widget, role)
    return widget


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    return area


def empty_layout(layout: QLayout) -> None:
    while (item := layout.takeAt(0)) is not None:
        if (widget := item.widget()) is not None:
            widget.hide()
            widget.deleteLater()
