"""The bar above a panel, which takes a second line when one is too short."""

from PySide6.QtCore import QEvent, QSize
from PySide6.QtWidgets import QWidget

from workbench.ui.widgets.controls import Part, column, row, set_role

_HEIGHT, _SECOND_LINE = 44, 34
_SPACING, _MARGINS = 4, (16, 0, 6, 0)
_TITLE_KEPT = 140


class Header(QWidget):
    """Holds a title, tools, a stretch and commands. It is the tools that move to the second line."""

    def __init__(self, title: QWidget) -> None:
        super().__init__()
        set_role(self, "header")
        self._title = title
        self._tools, self._commands, self.buttons = row(spacing=_SPACING), row(spacing=_SPACING), row(spacing=0)
        self._rest = row(self._tools, None, self._commands, spacing=_SPACING)
        self._first = row(title, 8, self._rest, self.buttons, margins=_MARGINS, spacing=_SPACING)
        self._first.setStretchFactor(self._rest, 1)
        self._second = row(None, margins=(10, 0, 6, 0))
        column(self._first, self._second, spacing=0, on=self).setStretchFactor(self._first, 1)
        self._is_wrapped = False
        self.setFixedHeight(_HEIGHT)

    def fill(self, *parts: Part) -> None:
        """The tools, None, then the commands."""
        split = parts.index(None)
        self._tools.addLayout(row(*parts[:split], spacing=_SPACING))
        self._commands.addLayout(row(*parts[split + 1 :], spacing=_SPACING))

    def sizeHint(self) -> QSize:
        """A dock gives its title bar the height of this hint."""
        return QSize(super().sizeHint().width(), self.minimumHeight())

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.minimumHeight())

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self._wrap_if_needed()
        return super().event(event)

    def _wrap_if_needed(self) -> None:
        tools, commands, buttons = (part.minimumSize().width() for part in (self._tools, self._commands, self.buttons))
        title = min(self._title.sizeHint().width(), _TITLE_KEPT)
        needed = title + tools + commands + buttons + sum(_MARGINS) + 8 + 3 * _SPACING
        wrapped = tools > 0 and needed > self.width()
        if wrapped != self._is_wrapped:
            self._is_wrapped = wrapped
            old, new = (self._rest, self._second) if wrapped else (self._second, self._rest)
            old.removeItem(self._tools)
            self._tools.setParent(None)
            new.insertLayout(0, self._tools)
            self.setFixedHeight(_HEIGHT + _SECOND_LINE * wrapped)
