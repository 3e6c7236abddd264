"""The message for the whole window."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtWidgets import QBoxLayout, QWidget

from workbench.ui.widgets.controls import delayed, set_role
from workbench.ui.widgets.notice import Notice

_NEWS_MILLISECONDS, _OFFER_MILLISECONDS = 6000, 12_000
_WIDEST, _ABOVE_BOTTOM, _SIDES = 860, 1, 70


class WindowNotice(Notice):
    """A problem stays in `home` until it is dismissed. News floats over the status bar for a while."""

    def __init__(self, window: QWidget, home: QBoxLayout) -> None:
        super().__init__()
        self._window, self._home = window, home
        self._timer = delayed(self, 0, self.clear)
        home.addWidget(self)

    def tell(self, message: str, level: str, ways_on: Mapping[str, Callable[[], object]] | None = None) -> None:
        self.hide()
        self._timer.stop()
        self._home.removeWidget(self)
        if level == "info":
            self.setParent(self._window)
            self._timer.start(_OFFER_MILLISECONDS if ways_on else _NEWS_MILLISECONDS)
        else:
            self._home.addWidget(self)
        buttons = {caption: partial(self._take, way_on) for caption, way_on in (ways_on or {}).items()}
        self.say(message, level, {**buttons, "Dismiss": self.clear})
        if level == "info":
            set_role(self, "news")
        self.keep_in_place()

    def keep_in_place(self) -> None:
        """Call when the window's size or the panel on top changes."""
        if self.parentWidget() is self._window and self.text:
            room = self._window.rect()
            width = min(self.unwrapped_width(), _WIDEST, room.width() - 2 * _SIDES)
            height = self.heightForWidth(width)
            left = (room.width() - width) // 2
            self.setGeometry(left, room.height() - _ABOVE_BOTTOM - height, width, height)
            self.raise_()

    def _take(self, way_on: Callable[[], object]) -> None:
        self.clear()
        way_on()
