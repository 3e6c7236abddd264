"""A column of options with a slim strip beside it that folds the column away, to give the result its room."""

from PySide6.QtCore import QEvent, QObject, QRect, QSize, Qt
from PySide6.QtGui import QHideEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QBoxLayout, QSizePolicy, QToolButton, QWidget

from workbench.ui.theme import colour, font
from workbench.ui.widgets.controls import boxed, row, set_icon, set_role

_OPEN_HANDLE, _FOLDED_HANDLE = 14, 20
_LEAST_ROOM_BESIDE = 460


class _Handle(QToolButton):
    """Its `caption` runs up the strip, to say what is folded away there."""

    caption = ""

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            painter.setFont(font(12))
            painter.setPen(colour("accent"))
            painter.translate(0, self.height() // 2 - 12)
            painter.rotate(-90)
            painter.drawText(QRect(0, 0, self.height() // 2, self.width()), Qt.AlignmentFlag.AlignVCenter, self.caption)


class Foldable(QWidget):
    """Stands first in its parent's row, or last if `at_right`. The strip goes while the owner hides `options` itself.

    In a parent too narrow for both, it folds by itself, and then opens over its neighbour, like a drawer.
    """

    def __init__(
        self, options: QWidget, noun: str = "options", at_right: bool = False, least_beside: int = _LEAST_ROOM_BESIDE
    ) -> None:
        super().__init__()
        self._options, self._noun, self._at_right, self._least_beside = options, noun, at_right, least_beside
        self.is_drawer = self._folded_by_choice = False
        self._holder, self.handle = boxed(row(options)), _Handle()
        self.handle.setIconSize(QSize(14, 14))
        self.handle.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Expanding)
        self.handle.clicked.connect(lambda: self.set_folded(not self.is_folded))
        row(*((self.handle, self._holder) if at_right else (self._holder, self.handle)), spacing=0, on=self)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)
        self.setAutoFillBackground(True)
        self.set_folded(False)
        options.installEventFilter(self)

    @property
    def is_folded(self) -> bool:
        return self._holder.isHidden()

    def set_folded(self, folded: bool) -> None:
        if not self.is_drawer:
            self._folded_by_choice = folded
        self._holder.setVisible(not folded)
        self.handle.caption = self._noun.capitalize() if folded else ""
        self.handle.setFixedWidth(_FOLDED_HANDLE if folded else _OPEN_HANDLE)
        self.handle.setAccessibleName(f"{'Show' if folded else 'Hide'} the {self._noun}")
        self.handle.setToolTip(self.handle.accessibleName())
        set_role(self.handle, "folded handle" if folded else "handle")
        arrow = "chevron-right" if folded != self._at_right else "chevron-left"
        set_icon(self.handle, arrow, "accent" if folded else "muted")
        self._place()

    def uncover(self) -> None:
        """Closes it if it is open over its neighbour."""
        if self.is_drawer:
            self.set_folded(True)

    def hideEvent(self, event: QHideEvent) -> None:
        """Or it would cover a result that is reopened here later."""
        if not event.spontaneous():
            self.uncover()

    def minimumSizeHint(self) -> QSize:
        """As if folded, or its parent could never become narrow enough to fold it."""
        return QSize(_FOLDED_HANDLE * (not self._options.isHidden()), super().minimumSizeHint().height())

    def _follow_parent(self, parent: QWidget) -> None:
        is_drawer = parent.width() < self._options.minimumWidth() + _OPEN_HANDLE + self._least_beside
        layout = parent.layout()
        if is_drawer != self.is_drawer and isinstance(layout, QBoxLayout):
            self.is_drawer = is_drawer
            if is_drawer:
                layout.removeWidget(self)
            else:
                layout.insertWidget(-1 if self._at_right else 0, self)
            self.set_folded(is_drawer or self._folded_by_choice)
        if isinstance(layout, QBoxLayout) and layout.count() == 2 and (place := layout.indexOf(self)) >= 0:
            # A neighbour that would like more room must not take it from the options, which would be clipped.
            layout.setStretch(1 - place, 1)
        self._place()

    def _place(self) -> None:
        if (parent := self.parentWidget()) is None or (layout := parent.layout()) is None:
            return
        is_there = self.is_drawer and not self._options.isHidden()
        margins = layout.contentsMargins()
        (margins.setRight if self._at_right else margins.setLeft)(_FOLDED_HANDLE * is_there)
        layout.setContentsMargins(margins)
        width = _FOLDED_HANDLE if self.is_folded else self._options.minimumWidth() + _OPEN_HANDLE
        if self.is_drawer:
            self.setGeometry((parent.width() - width) * self._at_right, 0, width * is_there, parent.height())
            self.raise_()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ParentChange and (parent := self.parentWidget()):
            parent.installEventFilter(self)
        return super().event(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.ShowToParent, QEvent.Type.HideToParent) and watched is self._options:
            self.handle.setVisible(event.type() == QEvent.Type.ShowToParent)
            self._place()
        elif event.type() == QEvent.Type.Resize and (parent := self.parentWidget()) is watched and parent is not None:
            self._follow_parent(parent)
        return False
