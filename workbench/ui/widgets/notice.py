"""An inline message, with buttons for the ways out."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QSizePolicy

from workbench.ui.widgets.controls import button, empty_layout, label, mark, row, set_icon, set_role
from workbench.wording import without_flags

_ICONS = {
    "info": ("information-outline", "accent"),
    "warning": ("alert-outline", "evidence"),
    "error": ("alert-circle-outline", "bad"),
}
_MOST_LINES = 6


def _as_list(lines: Sequence[str]) -> str:
    return "\n".join(f"• {line}" if len(lines) > 1 else line for line in lines)


class Notice(QFrame):
    """Hidden while it has nothing to say."""

    def __init__(self) -> None:
        super().__init__()
        self._mark = mark()
        self._label = label(wrap=True)
        self._label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._label.setMinimumWidth(80)
        self._buttons = row(spacing=6)
        layout = row(self._mark, self._label, self._buttons, margins=(6, 5, 8, 5), spacing=4, on=self)
        layout.setStretchFactor(self._label, 1)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.hide()

    @property
    def text(self) -> str:
        return self._label.text()

    def unwrapped_width(self) -> int:
        text = self._label.fontMetrics().horizontalAdvance(self.text)
        return text + self._buttons.sizeHint().width() + self._mark.sizeHint().width() + 40

    def say(self, text: str, level: str = "error", ways_out: Mapping[str, Callable[[], object]] | None = None) -> None:
        self._label.setText(without_flags(text))
        if text:
            set_role(self, level)
            set_icon(self._mark, *_ICONS[level])
            empty_layout(self._buttons)
            for caption, on_click in (ways_out or {}).items():
                self._buttons.addWidget(way_out := button(caption, on_click))
                way_out.show()
        self.setVisible(bool(text))

    def warn(self, warnings: Sequence[str], level: str = "warning") -> None:
        """Several messages, folded if there are many."""
        if len(warnings) <= _MOST_LINES:
            self.say(_as_list(warnings), level)
        else:
            rest = warnings[_MOST_LINES:]
            self.say(
                _as_list(warnings[:_MOST_LINES]), level, {f"Show {len(rest):,} more": lambda: self.warn(rest, level)}
            )

    def clear(self) -> None:
        self.say("")
